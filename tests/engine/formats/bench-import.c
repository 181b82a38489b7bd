/* Measures `drawtime import` on a large generated log of each tool. */
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define TRACE_DRAWS 50 /* in a frame */

static void write_mangohud(FILE *log, GRand *random, int frames)
{
    fputs("os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,CPU,GPU,16000000,6.9,Mesa,\n"
          "fps,frametime,cpu_load,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,"
          "gpu_vram_used,gpu_power,ram_used,elapsed\n",
          log);
    double elapsed_ns = 0;
    for (int frame = 0; frame < frames; frame++) {
        const double time_ms = g_rand_double_range(random, 6, 8);
        const int load = g_rand_int_range(random, 80, 100);
        elapsed_ns += time_ms * 1e6;
        fprintf(log, "%g,%g,%d,%d,%d,%d,%d,1000,%g,%d,%g,%.0f\n", 1000 / time_ms, time_ms, load / 3,
                load, load - 30, load - 20, load * 25, load / 17.0, load * 2, load / 13.0,
                elapsed_ns);
    }
}

static void write_presentmon(FILE *log, GRand *random, int frames)
{
    fputs("Application,ProcessID,SwapChainAddress,PresentRuntime,SyncInterval,PresentFlags,"
          "AllowsTearing,PresentMode,TimeInMs,MsBetweenPresents,MsBetweenDisplayChange,"
          "MsInPresentAPI,MsRenderPresentLatency,MsUntilDisplayed,CPUStartTimeInMs,MsCPUBusy,"
          "MsCPUWait,MsGPULatency,MsGPUTime,MsGPUBusy,MsGPUWait,MsVideoBusy,MsAnimationError,"
          "MsAllInputToPhotonLatency,MsClickToPhotonLatency\n",
          log);
    double now_ms = 0;
    for (int frame = 0; frame < frames; frame++) {
        const double time_ms = g_rand_double_range(random, 6, 8);
        const double gpu_ms = g_rand_double_range(random, 4, 6);
        now_ms += time_ms;
        fprintf(log,
                "game.exe,1268,0x224B280A1C0,DXGI,0,512,1,Hardware: Independent Flip,%.4f,%.14f,"
                "%.14f,%.14f,%.14f,%.4f,%.4f,%.4f,0.1,0.8529,%.4f,%.4f,0.0000,0.0000,NA,NA,NA\n",
                now_ms, time_ms, time_ms, 0.1, gpu_ms, gpu_ms + 1, now_ms - time_ms, time_ms - 0.1,
                gpu_ms, gpu_ms);
    }
}

static void write_event(FILE *log, const char *category, const char *name, char phase,
                        double time_us, const char *arguments)
{
    fprintf(log,
            ",\n{%s\"cat\":\"%s\",\"name\":\"%s\",\"ph\":\"%c\",\"pid\":0,"
            "\"tid\":\"VkQueue 0x000056324435E070\",\"ts\":%.10f}",
            arguments, category, name, phase, time_us);
}

static void write_trace(FILE *log, GRand *random, int frames)
{
    fputs("{\"displayTimeUnit\":\"ns\",\n\"otherData\":{},\n\"traceEvents\":[\n"
          "{\"cat\":\"API\",\"name\":\"vkQueueSubmit\",\"ph\":\"i\",\"pid\":0,"
          "\"tid\":\"Thread 1\",\"ts\":0}",
          log);
    double now_us = 0;
    for (int frame = 1; frame <= frames; frame++) {
        g_autofree char *name = g_strdup_printf("Frame #%d", frame);
        const char *const levels[][2] = {{"Frames", name},
                                         {"Command buffers", "VkCommandBuffer 0x1"},
                                         {"Render passes", "Scene"},
                                         {"Pipelines", "Material"}};
        for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
            write_event(log, levels[i][0], levels[i][1], 'B', now_us, "");
        for (int draw = 0; draw < TRACE_DRAWS; draw++) {
            write_event(log, "Drawcalls", "vkCmdDraw", 'B', now_us,
                        "\"args\":{\"firstInstance\":0,\"firstVertex\":0,\"instanceCount\":1,"
                        "\"vertexCount\":3},");
            now_us += g_rand_double_range(random, 5, 100);
            write_event(log, "Drawcalls", "vkCmdDraw", 'E', now_us, "");
        }
        for (size_t i = G_N_ELEMENTS(levels); i--;)
            write_event(log, levels[i][0], levels[i][1], 'E', now_us, "");
        now_us += 500;
    }
    fputs("]}\n", log);
}

static const struct {
    const char *tool;
    void (*write)(FILE *log, GRand *random, int frames);
    int frames;
} logs[] = {
    {"VulkanProfiler", write_trace, 10000},
    {"MangoHud", write_mangohud, 500000},
    {"PresentMon", write_presentmon, 300000},
};

static struct rusage import(const char *log, const char *session)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    GPid pid;
    g_assert_true(
        g_spawn_async(NULL, (char **)DRT_STRV(drawtime, "import", log, "-o", session, "--force"),
                      NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid, NULL));
    int status;
    struct rusage usage;
    g_assert_cmpint(wait4(pid, &status, 0, &usage), ==, pid);
    g_assert_cmpint(status, ==, 0);
    return usage;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "game.log", NULL);
    g_autofree char *session = g_build_filename(folder, "game.drawtime", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        FILE *log = g_fopen(path, "we");
        g_assert_nonnull(log);
        logs[i].write(log, random, logs[i].frames);
        const long size_bytes = ftell(log);
        g_assert_cmpint(fclose(log), ==, 0);

        const struct rusage usage = import(path, session);
        g_autoptr(JsonObject) report = drt_test_report(session, NULL);
        g_assert_cmpint(json_object_get_int_member(report, "frames"), ==, logs[i].frames);
        printf("%-14s %4.0f MB, %6d frames: %.2f s of CPU time, %ld MB of memory\n", logs[i].tool,
               (double)size_bytes / 1e6, logs[i].frames,
               (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
               usage.ru_maxrss / 1000);
    }
    return 0;
}

/* Other tools' logs of text. The seeds include what the project reads as the tools write it, and
 * as spreadsheets save it. */
#include "tests/fuzz/engine.h"

#define NAME "game_2026-03-04_05-06-07.log"

static bool run_mangohud(const uint8_t *bytes, size_t size_bytes)
{
    return fuzz_import(&drt_mangohud_format, NAME, bytes, size_bytes);
}

static bool run_presentmon(const uint8_t *bytes, size_t size_bytes)
{
    return fuzz_import(&drt_presentmon_format, NAME, bytes, size_bytes);
}

static bool run_vulkanprofiler(const uint8_t *bytes, size_t size_bytes)
{
    return fuzz_import(&drt_vulkanprofiler_format, NAME, bytes, size_bytes);
}

static void prepare_mangohud(GPtrArray *seeds)
{
    static const char whole[] =
        "v1\n0.8.1\n---SYSTEM INFO---\nos,cpu,gpu,ram,kernel,driver,cpuscheduler\n"
        "Arch,Zen,Navi,16000,6.9,Mesa 24,\n---FRAME METRICS---\n"
        "fps,frametime,cpu_load,gpu_load,gpu_temp,gpu_core_clock,gpu_vram_used,gpu_power,elapsed\n"
        "80,12.5,9,70,60,1500,1.5,90,12500000\n40,25,8,99,61,1600,1.5,95,37500000\n"
        "50,20,8,99,61,1600,1.5,95,57500000\n40,2";
    fuzz_add_text_seed(seeds, whole);
    fuzz_add_text_seed(seeds, "fps,cpu_load,elapsed\n80,0,12500\n40,0,37500\n");
    fuzz_add_text_seed(seeds, "fps,frametime,elapsed\n100,10,100000000\n100,10,200000000\n"
                              "8,125,400000000\n8,125,500000000\n");
    fuzz_add_text_seed(seeds, "\xef\xbb\xbfRun;;\r\n\r\nFPS;FrameTime;GPU Core Clock;Elapsed\r\n"
                              "80;12,5;1.500;12.500.000\r\n;;;\r\n\"40\";25;1 600;3,75E+07\r\n"
                              "Total;37,5;;\r\n");
    size_t size_bytes;
    g_autofree char *wide = g_convert(whole, -1, "UTF-16", "UTF-8", NULL, &size_bytes, NULL);
    fuzz_add_seed(seeds, wide, size_bytes);
}

#define CHAIN "Application,ProcessID,SwapChainAddress,"

static void prepare_presentmon(GPtrArray *seeds)
{
    fuzz_add_text_seed(seeds,
                       CHAIN "Runtime,Dropped,TimeInSeconds,msBetweenPresents,msGPUActive,"
                             "msUntilDisplayed\na.exe,7,0x1,DXGI,0,5.010,10,4,3\n"
                             "b.exe,8,0x1,DXGI,1,5.025,20,9,0\na.exe,7,0x1,DXGI,0,5.030,20,NA,4\n");
    fuzz_add_text_seed(seeds, CHAIN "CPUStartQPC,FrameTime,GPUBusy,GPUPower\n"
                                    "a,7,0x1,70000000,10,4,90\na,7,0x1,70100000,20,NA,95\n");
    fuzz_add_text_seed(seeds, CHAIN "CPUStartTime,CPUBusy,CPUWait,GPULatency,GPUTime,GPUBusy\n"
                                    "a,7,0x1,70,9,1,1,5,4\na,7,0x1,80,20,0,2,6,5\n");
    fuzz_add_text_seed(seeds, CHAIN "TimeInMs,MsBetweenPresents,CPUStartTimeInMs,MsGPUBusy\n"
                                    "a,7,0x1,10,10,1,4\na,7,0x1,30,20,11,NA\n");
    fuzz_add_text_seed(seeds, CHAIN "TimeInQPC,MsBetweenPresents\na,7,0x1,1.8579E+12,10\n"
                                    "b,8,0x1,1.858E+12,20\n");
}

static void prepare_vulkanprofiler(GPtrArray *seeds)
{
    static const char *const events[][4] = {
        {"B", "Frames", "Frame #1"},
        {"i", "API", "vkQueueSubmit"},
        {"B", "Command buffers", "VkCommandBuffer 0x2"},
        {"B", "Debug", "\\u00e4\\ud83d\\ude00"},
        {"B", "Render passes", "VkRenderPass 0x3"},
        {"X", "Drawcalls", "vkCmdBeginRenderPass", "\"dur\":0.5,"},
        {"B", "Pipelines", "Sky"},
        {"B", "Drawcalls", "vkCmdDraw", "\"args\":{\"vertexCount\":3,\"a\":[null,true]},"},
        {"E", "Drawcalls", "vkCmdDraw"},
        {"C", "", "", "\"args\":{\"Hit rate\":0.5},"},
        {"E", "Pipelines", "Sky"},
        {"E", "Render passes", ""},
        {"E", "Debug", ""},
        {"C", "", "", "\"args\":{\"Hit rate\":0},"},
        {"E", "Command buffers", ""},
        {"i", "API", "vkQueuePresentKHR"},
        {"E", "Frames", "Frame #1"},
    };
    g_autoptr(GString) json = g_string_new("{\"otherData\":{\"a\":[1]},\"traceEvents\":[");
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(events); i++) {
        const char *const *event = events[i % G_N_ELEMENTS(events)];
        g_string_append_printf(json,
                               "%s{%s\"cat\":\"%s\",\"name\":\"%s\",\"ph\":\"%s\","
                               "\"tid\":\"VkQueue 0x1\",\"ts\":%zu.25e1}",
                               i ? ",\n" : "", event[3] ? event[3] : "", event[1], event[2],
                               event[0], i);
    }
    fuzz_add_text_seed(seeds, g_string_append(json, "]}\n")->str);
}

const FuzzTarget fuzz_mangohud = {"mangohud", prepare_mangohud, run_mangohud, 300};
const FuzzTarget fuzz_presentmon = {"presentmon", prepare_presentmon, run_presentmon, 300};
const FuzzTarget fuzz_vulkanprofiler = {"vulkanprofiler", prepare_vulkanprofiler,
                                        run_vulkanprofiler, 300};

/* drawtime-bench-dormant: what a dormant agent adds to each command, and how often its thread
 * wakes.
 *
 * One process has a bare device and one with the agent. They take turns at recording a short run of
 * the command, and the quickest run of each counts, which leaves out all that the machine does
 * beside. */
#include "engine/agent/clock.h"
#include "engine/wire/message.h"
#include "tests/bench/rig.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#define RUN 250
#define TURNS 400
#define FRAMES 200

typedef struct {
    Kit kit;
    Rig graphics;
    Rig compute;
    VkCommandPool pool;
    VkCommandBuffer commands;
} Side;

static void draw(const Side *side, uint32_t i)
{
    vkCmdDraw(side->commands, 3, 1, 0, 0);
}

static void dispatch(const Side *side, uint32_t i)
{
    vkCmdDispatch(side->commands, 1, 1, 1);
}

static void bind_pipeline(const Side *side, uint32_t i)
{
    vkCmdBindPipeline(side->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      side->graphics.pipelines[i % side->graphics.pipeline_count]);
}

static void bind_set(const Side *side, uint32_t i)
{
    vkCmdBindDescriptorSets(side->commands, VK_PIPELINE_BIND_POINT_COMPUTE, side->compute.layout, 0,
                            1, &side->compute.set.handle, 0, NULL);
}

static void bind_vertices(const Side *side, uint32_t i)
{
    vkCmdBindVertexBuffers(side->commands, 0, 1, &side->graphics.results.handle,
                           &(VkDeviceSize){i % 2 * 16});
}

static void barrier_and_dispatch(const Side *side, uint32_t i)
{
    kit_barrier(side->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
    dispatch(side, i);
}

static void labelled_draw(const Side *side, uint32_t i)
{
    kit_begin_label(&side->kit, side->commands, "Terrain, nearest cascade");
    draw(side, i);
    kit_end_label(&side->kit, side->commands);
}

static void pass(const Side *side, uint32_t i)
{
    rig_begin_pass(&side->graphics, side->commands);
    vkCmdEndRenderPass(side->commands);
}

static const struct Case {
    const char *name;
    void (*record)(const Side *side, uint32_t i);
    int commands;
    bool is_in_pass;
} cases[] = {
    {"draw", draw, 1, true},
    {"dispatch", dispatch, 1},
    {"bind a pipeline", bind_pipeline, 1, true},
    {"bind a descriptor set", bind_set, 1},
    {"bind vertex buffers", bind_vertices, 1, true},
    {"barrier, dispatch", barrier_and_dispatch, 2},
    {"label, draw, end label", labelled_draw, 3, true},
    {"begin pass, end pass", pass, 2},
};

static int64_t time_run(const Side *side, const struct Case *what, uint32_t count)
{
    KIT_CHECK(vkResetCommandPool(side->kit.device, side->pool, 0));
    kit_begin(side->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdBindPipeline(side->commands, VK_PIPELINE_BIND_POINT_COMPUTE, side->compute.pipelines[0]);
    vkCmdPushConstants(side->commands, side->compute.layout, VK_SHADER_STAGE_ALL, 0,
                       sizeof(WorkloadConstants), &(WorkloadConstants){0});
    bind_set(side, 0);
    bind_pipeline(side, 0);
    kit_set_viewport(side->commands, (VkRect2D){.extent = side->graphics.target.extent});
    if (what->is_in_pass)
        rig_begin_pass(&side->graphics, side->commands);

    int64_t start_ns = drt_now_ns();
    for (uint32_t i = 0; i < count; i++)
        what->record(side, i);
    int64_t duration_ns = drt_now_ns() - start_ns;

    if (what->is_in_pass)
        vkCmdEndRenderPass(side->commands);
    KIT_CHECK(vkEndCommandBuffer(side->commands));
    return duration_ns;
}

static void open_side(Side *side, bool has_agent)
{
    g_setenv(DRT_ENV_ENABLE, has_agent ? "1" : "0", TRUE);
    kit_open(&side->kit, &(KitOptions){.name = "Drawtime bench"});
    if (!vkGetDeviceProcAddr(side->kit.device, "vkGetDrawtimeApi") == has_agent)
        kit_fail("The agent is %s. Start this with \"drawtime run\".",
                 has_agent ? "missing" : "in both");
    rig_init(&side->graphics, &side->kit, false, WORKLOAD_MATERIALS);
    rig_init(&side->compute, &side->kit, true, 1);
    side->pool = kit_create_command_pool(&side->kit, side->kit.queues[0].family);
    side->commands = kit_allocate_commands(&side->kit, side->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static void close_side(Side *side)
{
    vkDestroyCommandPool(side->kit.device, side->pool, NULL);
    rig_finish(&side->compute);
    rig_finish(&side->graphics);
    kit_close(&side->kit);
}

/* How often the agent's thread has gone to sleep. */
static uint64_t count_sleeps(void)
{
    static const char key[] = "\nvoluntary_ctxt_switches:";
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    for (const char *id; threads && (id = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename("/proc/self/task", id, "status", NULL);
        g_autofree char *status = NULL;
        if (g_file_get_contents(path, &status, NULL, NULL) &&
            g_str_has_prefix(status, "Name:\tdrawtime\n") && strstr(status, key))
            return g_ascii_strtoull(strstr(status, key) + strlen(key), NULL, 10);
    }
    kit_fail("The agent's thread was not found.");
}

static void print_wakes(const Side *side)
{
    g_usleep(G_USEC_PER_SEC); /* it stays up for a moment after the device is made */
    uint64_t before = count_sleeps();
    g_usleep(G_USEC_PER_SEC);
    uint64_t idle = count_sleeps();
    VkFence fence = kit_create_fence(&side->kit, false);
    for (int i = 0; i < FRAMES; i++) {
        time_run(side, &cases[0], 10);
        kit_submit(side->kit.queue, 1, &side->commands, fence);
        kit_wait_and_reset(&side->kit, fence);
    }
    vkDestroyFence(side->kit.device, fence, NULL);
    if (before == 0)
        printf("This kernel does not count a thread's wakes.\n");
    else
        printf("The agent's thread woke %" G_GUINT64_FORMAT
               " times in an idle second, and %" G_GUINT64_FORMAT " times in %d frames.\n",
               idle - before, count_sleeps() - idle, FRAMES);
}

int main(void)
{
    Side sides[2];
    open_side(&sides[0], false);
    open_side(&sides[1], true);
    printf("A dormant agent on %s, in ns a command:\n  %-24s%10s%10s\n",
           sides[0].kit.properties.deviceName, "", "bare", "added");
    for (const struct Case *what = cases; what < cases + G_N_ELEMENTS(cases); what++) {
        int64_t best_ns[2] = {INT64_MAX, INT64_MAX};
        for (int turn = 0; turn < 2 * TURNS; turn++) {
            int64_t duration_ns = time_run(&sides[turn % 2], what, RUN);
            best_ns[turn % 2] = MIN(best_ns[turn % 2], duration_ns);
        }
        double count = (double)RUN * what->commands;
        printf("  %-24s%10.1f%+10.1f\n", what->name, (double)best_ns[0] / count,
               (double)(best_ns[1] - best_ns[0]) / count);
    }
    print_wakes(&sides[1]);
    close_side(&sides[1]);
    close_side(&sides[0]);
    return 0;
}

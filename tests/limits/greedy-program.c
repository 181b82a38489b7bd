/* Usage: greedy-program WHAT COUNT
 * The real agent on a device that does nothing, in a program that has so many of something. */
#include "engine/agent/pump.h"
#include "engine/agent/worker.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#define DRAW DRT_COMMAND_FIRST_OWN
#define MAX_QUEUES 128

typedef struct {
    DrtSubmission base;
    uint64_t ticks[2];
} Work;

static DrtStream stream;
static DrtQueue queues[MAX_QUEUES];
static _Atomic uint32_t released;
static _Atomic gulong stall_us;

static bool poll_work(DrtSubmission *submission)
{
    Work *work = (Work *)submission;
    g_usleep(atomic_exchange(&stall_us, 0));
    submission->ticks = work->ticks;
    return true;
}

static void release(DrtSubmission *submission)
{
    drt_submission_finish(submission);
    g_free(submission);
    released++;
}

static bool calibrate(DrtStream *from, DrtCalibration *calibration)
{
    const int64_t now_ns = drt_now_ns();
    *calibration = (DrtCalibration){now_ns, now_ns};
    return true;
}

static void read_counters(const DrtSubmission *submission, const DrtPart *part, uint32_t reading,
                          double *values)
{
    for (size_t i = 0; i < part->recording->state.options.counter_pass->counters.count; i++)
        values[i] = 1;
}

static uint32_t write_timestamp(DrtRecording *recording)
{
    return DRT_NO_SLOT;
}

static void ignore(DrtRecording *recording)
{
}

static DrtRecording *begin(void)
{
    static const DrtRecordingClass class = {write_timestamp, ignore, ignore,
                                            (void (*)(DrtRecording *))g_free};
    DrtRecording *recording = g_new0(DrtRecording, 1);
    drt_recording_init(recording, &class);
    drt_recording_begin(recording,
                        (DrtRecordingOptions){DRT_MODE_DRAWCALL,
                                              .counter_pass = drt_stream_get_counter_pass(&stream)},
                        1);
    return recording;
}

static DrtRecording *draw(DrtRecording *recording, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        DrtRecord *record = drt_recording_begin_command(recording, DRAW, DRT_KIND_DRAW, 0);
        drt_recording_end_command(recording, record);
    }
    return recording;
}

/* It takes the recording, and lasts from `start_ns` until now. */
static void submit_on(uint32_t queue, DrtRecording *recording, int64_t start_ns)
{
    Work *work = g_new(Work, 1);
    *work =
        (Work){{.queue = &queues[queue], .submitted_ns = start_ns}, {start_ns, drt_now_ns() + 1}};
    drt_recording_end(recording);
    drt_stream_begin_submission(&stream, &work->base);
    g_assert_true(drt_submission_add(&work->base, recording));
    drt_recording_unref(recording);
    drt_stream_add_submission(&stream, &work->base, 0);
}

static void submit(DrtRecording *recording)
{
    submit_on(0, recording, drt_now_ns());
}

static void wait_for_release(uint32_t count)
{
    while (released < count)
        g_usleep(1000);
}

static void use_label(uint32_t size_bytes)
{
    g_autofree char *text = g_strnfill(size_bytes, 'x');
    DrtRecording *recording = begin();
    drt_recording_begin_label(recording, text, false);
    drt_recording_end_label(draw(recording, 1), false);
    submit(recording);
}

static void use_labels(uint32_t count)
{
    DrtRecording *recording = begin();
    for (uint32_t i = 0; i < count; i++)
        drt_recording_begin_label(recording, "Deep", false);
    submit(draw(recording, 1));
}

static void use_buffers(uint32_t count)
{
    DrtRecording *inner = draw(begin(), 1);
    for (uint32_t i = 1; i < count; i++) {
        DrtRecording *outer = draw(begin(), 1);
        drt_recording_end(inner);
        const bool is_timed = drt_recording_times_secondary(outer, inner);
        drt_recording_execute(outer, inner);
        if (is_timed)
            drt_recording_end_execute(outer);
        drt_recording_unref(inner);
        inner = outer;
    }
    submit(inner);
}

static void use_draws(uint32_t count)
{
    submit(draw(begin(), count));
    wait_for_release(1);
}

/* The worker is held up while it has them before it. */
static void use_records(uint32_t count)
{
    DrtRecording *recording = draw(begin(), count);
    stall_us = 600000;
    submit(recording);
    wait_for_release(1);
}

/* Each from a queue of its own, or they would be one arrow. */
static void use_semaphores(uint32_t count)
{
    for (uint32_t i = 1; i <= count; i++) {
        submit_on(i, draw(begin(), 1), drt_now_ns());
        drt_stream_add_sync(&stream, &(DrtSyncItem){&queues[i], {i, 1}, true});
        drt_stream_add_sync(&stream, &(DrtSyncItem){queues, {i, 1}});
    }
    submit(draw(begin(), 1));
}

static gpointer wait_once(gpointer unused)
{
    drt_stream_end_span(&stream, drt_stream_begin_span(&stream), DRT_KIND_CPU_WAIT, DRAW, 0);
    return NULL;
}

static void use_threads(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        g_thread_join(g_thread_new("Job", wait_once, NULL));
    use_draws(1);
}

static void use_spans(uint32_t count)
{
    const int64_t start_ns = drt_now_ns();
    use_draws(1);
    for (uint32_t i = 0; i < count; i++)
        drt_stream_end_span(&stream, start_ns, DRT_KIND_CPU_WAIT, DRAW, 0);
}

static void use_lanes(uint32_t count)
{
    queues->lanes = (DrtLanes){true};
    const int64_t start_ns = drt_now_ns();
    for (uint32_t i = 0; i < count; i++)
        submit_on(0, draw(begin(), 1), start_ns);
}

/* An agent that ends waits for only a second. */
static void wait_until_sent(void)
{
    for (drt_worker_flush(&stream); stream.pump->connection->out.count; drt_worker_flush(&stream))
        g_usleep(1000);
}

static void wait_for_file(const char *name)
{
    while (!g_file_test(name, G_FILE_TEST_EXISTS))
        g_usleep(1000);
}

/* So many MiB of noise and then a submit, once the script has stopped its reader. It says whether
 * it still has a recorder. */
static void use_flood(uint32_t size_mib)
{
    use_draws(1);
    wait_until_sent();
    g_assert_true(g_file_set_contents("ready", "", 0, NULL));
    wait_for_file("stopped");
    g_autofree uint64_t *noise = g_malloc(1 << 20);
    for (uint64_t i = 1, state = 1; i <= size_mib; i++) {
        for (size_t word = 0; word < (1 << 20) / sizeof *noise; word++)
            noise[word] = state = drt_hash_add(state, word);
        DrtRow row = {DRT_TABLE_SHADER_CODE, (int64_t)i};
        drt_row_set_blob(&row, DRT_CODE_SPIRV, noise, 1 << 20);
        drt_stream_send_row(&stream, &row);
        drt_worker_flush(&stream);
    }
    submit(draw(begin(), 1));
    wait_for_release(2);
    g_assert_true(g_file_set_contents("flooded", stream.has_recorder ? "stays" : "left", -1, NULL));
}

static void rest(uint32_t unused)
{
    pause();
}

static const struct {
    const char *name;
    void (*use)(uint32_t count);
    uint32_t counters;
} kinds[] = {
    {"label", use_label},     {"labels", use_labels},         {"buffers", use_buffers},
    {"draws", use_draws},     {"records", use_records},       {"values", use_draws, 256},
    {"threads", use_threads}, {"semaphores", use_semaphores}, {"spans", use_spans},
    {"lanes", use_lanes},     {"flood", use_flood},           {"rest", rest},
};

static bool takes_turns(DrtCounting *counting, uint32_t number)
{
    return false;
}

static void start(uint32_t counters)
{
    static const DrtCommand commands[] = {{"Draw", ""}};
    static const DrtBackend backend = {commands, 1, poll_work, release, calibrate, read_counters};
    static DrtCounting counting = {takes_turns};
    g_assert_true(drt_counting_init(&counting));
    for (uint32_t i = 0; i < counters; i++) {
        g_autofree char *id = g_strdup_printf("hw.c%u", i);
        g_assert_true(drt_counting_offer(&counting, &(DrtCounter){id, id, "", "", ""}));
    }
    for (uint32_t i = 0; i < MAX_QUEUES; i++) {
        queues[i] = (DrtQueue){i, .default_name = "Queue"};
        drt_clock_init(&queues[i].clock, 1, 64);
    }
    DrtConfig config;
    drt_config_init(&config);
    config.values[DRT_SETTING_SAMPLING_MODE] = DRT_MODE_DRAWCALL;
    const DrtStreamInfo info = {"Vulkan", "1", "GPU", "", "", "", .counting = &counting};
    g_assert_true(drt_stream_init(&stream, &backend, &info, &config));
    g_assert_true(!counters || drt_counting_choose(&counting, "hw.*", true));
}

int main(int argc, char **argv)
{
    size_t kind = 0;
    while (argc == 3 && kind < G_N_ELEMENTS(kinds) && !g_str_equal(kinds[kind].name, argv[1]))
        kind++;
    g_assert_true(argc == 3 && kind < G_N_ELEMENTS(kinds));
    start(kinds[kind].counters);
    kinds[kind].use(g_ascii_strtoull(argv[2], NULL, 10));
    drt_stream_add_boundary(&stream, DRT_DELIMITER_SUBMIT);
    wait_until_sent();
    drt_stream_finish(&stream);
    return 0;
}

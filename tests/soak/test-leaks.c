/* Memory, descriptors and threads stay flat, in the program and in the recorder: over many
 * attachments from one process, as the window makes them, and over a long recording. Caches fill in
 * the first half of a run, and the second half is judged by its lows: the recorder's memory rises
 * and falls by some MB as its blocks fill and are written. */
#include "tests/soak/subject.h"

#define SAMPLES 10
#define SLACK_KIB 1024

typedef struct {
    int64_t memory_kib; /* resident, and no file's */
    int64_t descriptors;
    int64_t threads;
} Usage;

static int64_t read_field(const char *status, const char *name)
{
    const char *line = strstr(status, name);
    g_assert_nonnull(line);
    return g_ascii_strtoll(line + strlen(name), NULL, 10);
}

/* The least of a few looks, since a sensor's file or a thread that is ending may be in one. */
static Usage measure(int pid)
{
    g_autofree char *status_path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *folder_path = g_strdup_printf("/proc/%d/fd", pid);
    Usage least = {INT64_MAX, INT64_MAX, INT64_MAX};
    for (int look = 0; look < 5; look++) {
        g_usleep(7 * G_TIME_SPAN_MILLISECOND);
        g_autofree char *status = NULL;
        g_assert_true(g_file_get_contents(status_path, &status, NULL, NULL));
        g_autoptr(GDir) folder = g_dir_open(folder_path, 0, NULL);
        int64_t descriptors = 0;
        while (g_dir_read_name(folder))
            descriptors++;
        least = (Usage){MIN(least.memory_kib, read_field(status, "RssAnon:")),
                        MIN(least.descriptors, descriptors),
                        MIN(least.threads, read_field(status, "Threads:"))};
    }
    return least;
}

static void assert_flat(const char *who, const Usage *samples)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Usage early = {0};                 /* the most of the first half */
    Usage late = samples[SAMPLES - 1]; /* the least of the last three */
    for (int i = 0; i < SAMPLES; i++) {
        const Usage *now = &samples[i];
        g_string_append_printf(text, " %d/%d/%d", (int)now->memory_kib, (int)now->descriptors,
                               (int)now->threads);
        if (i < SAMPLES / 2)
            early =
                (Usage){MAX(early.memory_kib, now->memory_kib),
                        MAX(early.descriptors, now->descriptors), MAX(early.threads, now->threads)};
        else if (i >= SAMPLES - 3)
            late =
                (Usage){MIN(late.memory_kib, now->memory_kib),
                        MIN(late.descriptors, now->descriptors), MIN(late.threads, now->threads)};
    }
    g_test_message("%s, KiB/descriptors/threads:%s", who, text->str);
    g_assert_cmpint(late.descriptors, <=, early.descriptors);
    g_assert_cmpint(late.threads, <=, early.threads);
    /* A quick run ends before the caches are full. */
    if (g_test_thorough())
        g_assert_cmpint(late.memory_kib, <=, early.memory_kib + SLACK_KIB);
}

/* A recorder's thread ends a moment after it has finished. */
static bool has_recorder_thread(void)
{
    g_autoptr(GDir) folder = g_dir_open("/proc/self/task", 0, NULL);
    for (const char *thread; (thread = g_dir_read_name(folder));) {
        g_autofree char *path = g_strdup_printf("/proc/self/task/%s/comm", thread);
        g_autofree char *name = NULL;
        if (g_file_get_contents(path, &name, NULL, NULL) && g_str_has_prefix(name, "drt-"))
            return true;
    }
    return false;
}

static void test_attaching(gconstpointer data)
{
    const Subject *subject = data;
    const int cycles = !g_test_thorough() ? SAMPLES : subject == subjects ? 500 : 100;
    g_autofree char *folder = drt_test_make_folder();
    g_autoptr(DrtTestRun) run = subject_start(subject, folder, DRT_STRV("run"));
    Usage program[SAMPLES];
    Usage recorder[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (int i = 0; i < cycles / SAMPLES; i++)
            subject_assert_draws(run->pid);
        drt_test_wait_until(!has_recorder_thread());
        program[sample] = measure(run->pid);
        recorder[sample] = measure(getpid());
    }
    subject_end(run->pid);
    g_test_message("%d cycles", cycles);
    assert_flat("The program", program);
    assert_flat("The recorder", recorder);
}

static void test_long_recording(gconstpointer mode)
{
    const int64_t length_us = (g_test_thorough() ? 600 : 2) * G_TIME_SPAN_SECOND;
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "long.drawtime", NULL);
    g_autoptr(DrtTestRun) run =
        subject_start(subjects, folder, DRT_STRV("record", "-o", path, "--mode", mode));
    drt_test_wait_until(count_frames(path) > 0);
    const int pid = subject_read_pid(folder);
    Usage program[SAMPLES];
    Usage recorder[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        g_usleep(length_us / SAMPLES);
        program[sample] = measure(pid);
        recorder[sample] = measure(run->pid);
    }
    subject_end(pid);
    drt_test_finish(run);
    drt_test_assert_status(run, 128 + SIGKILL);

    g_autoptr(DrtSessionInfo) info = read_session(path);
    g_assert_cmpint(info->streams->end_ns / 1000, >=, length_us);
    g_test_message("%u frames in %d KiB", count_frames(path), (int)(info->size_bytes >> 10));
    assert_flat("The program", program);
    assert_flat("The recorder", recorder);
}

int main(int argc, char **argv)
{
    subjects_init(&argc, &argv);
    /* Half of a long run must hold several rises and falls, of about 26,000 frames each. */
    if (g_test_thorough())
        g_setenv("DRT_HURRY", "1", TRUE);
    for (int i = 0; i < (g_test_thorough() ? SUBJECT_COUNT : 1); i++) {
        g_autofree char *path = g_strconcat("/attaching/", subjects[i].api, NULL);
        g_test_add_data_func(path, &subjects[i], test_attaching);
    }
    g_test_add_data_func("/long/drawcall", "drawcall", test_long_recording);
    if (g_test_thorough())
        g_test_add_data_func("/long/auto", "auto", test_long_recording);
    return g_test_run();
}

/* SIGKILL for the program, the recorder or both, at a random moment. The session must open whole,
 * with every frame that a reader had seen, and the program must outlive its profiler.
 *
 * Each round has its own seed, and is a test of its own: "-m thorough -p /kills/117". */
#include "engine/formats/export.h"
#include "engine/formats/report.h"
#include "tests/soak/subject.h"
#include "tests/support/targets.h"

#define THOROUGH_ROUNDS 200
#define QUICK_ROUNDS 4

typedef enum {
    BY_RECORD,
    BY_WINDOW, /* which holds the program's output too */
    BY_ATTACH,
    WAY_COUNT
} Way;

typedef enum {
    VICTIM_PROGRAM,
    VICTIM_RECORDER,
    VICTIM_BOTH, /* the recorder while it finishes the file */
} Victim;

/* What the random wait is counted from. */
typedef enum {
    FROM_RECORDER,
    FROM_PROGRAM,
    FROM_FRAMES,
} Moment;

static const int longest_waits_ms[] = {60, 300, 1200};

typedef struct {
    const Subject *subject;
    Way way;
    Victim victim;
    Moment moment;
    const char *mode;
    int wait_us;
    int second_wait_us;
} Round;

static Round draw_round(uint32_t number)
{
    static const int apis[] = {SUBJECT_VULKAN, SUBJECT_VULKAN, SUBJECT_OPENGL, SUBJECT_VULKAN,
                               SUBJECT_OPENCL};
    static const Victim victims[] = {VICTIM_PROGRAM, VICTIM_RECORDER, VICTIM_RECORDER, VICTIM_BOTH};
    g_autoptr(GRand) random = g_rand_new_with_seed(number);
    Round round = {&subjects[apis[number % G_N_ELEMENTS(apis)]], number % WAY_COUNT,
                   victims[number % G_N_ELEMENTS(victims)]};
    const int moment = g_rand_int_range(random, 0, 5);
    round.moment = MIN(moment, FROM_FRAMES);
    round.mode = g_rand_boolean(random) ? "auto" : "drawcall";
    round.wait_us = g_rand_int_range(random, 0, longest_waits_ms[round.moment] * 1000);
    round.second_wait_us = g_rand_int_range(random, 0, 40000);
    return round;
}

static int record_as_window(char **arguments)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("sh", DRT_STRV("-c", arguments[2]));
    uint32_t mode;
    g_assert_true(drt_setting_parse(DRT_SETTING_SAMPLING_MODE, arguments[1], &mode));
    launch->settings[DRT_SETTING_SAMPLING_MODE] = (int)mode;
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtRecorder) recorder = drt_test_record_launch(
        launch, &(DrtRecorderOptions){arguments[0], .capture_output = TRUE}, &error);
    g_assert_no_error(error);
    wait_until_finished(recorder);
    return 0;
}

static DrtTestRun *start_recorder(const Round *round, const char *folder, const char *path)
{
    if (round->way == BY_RECORD)
        return subject_start(round->subject, folder,
                             DRT_STRV("record", "-o", path, "--mode", round->mode));
    if (round->way == BY_WINDOW) {
        g_autofree char *script = subject_dup_script(round->subject, folder);
        return drt_test_start(DRT_STRV("/proc/self/exe", "--window", path, round->mode, script),
                              NULL);
    }
    drt_test_wait_until(subject_read_pid(folder));
    subject_wait_for_agent(subject_read_pid(folder));
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *pid = g_strdup_printf("%d", subject_read_pid(folder));
    return drt_test_start(DRT_STRV(drawtime, "attach", pid, "-o", path, "--mode", round->mode),
                          NULL);
}

static void assert_reads_whole(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(path, &error);
    g_assert_no_error(error);
    g_assert_cmpint(drt_session_get_info(session)->state, !=, DRT_SESSION_RECORDING);
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, &error);
    g_assert_no_error(error);
    g_free(drt_report_to_json(report, session, &error));
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    if (report->stream && !error)
        drt_export(session, &(DrtExportOptions){0}, out, NULL, &error);
    g_assert_no_error(error);
}

static bool has_frames(const char *path)
{
    g_usleep(50 * G_TIME_SPAN_MILLISECOND);
    return count_frames(path) > 0;
}

static void test_round(gconstpointer number)
{
    const Round round = draw_round(GPOINTER_TO_UINT(number));
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "killed.drawtime", NULL);
    G_GNUC_UNUSED g_autoptr(DrtTestRun) dormant =
        round.way == BY_ATTACH ? subject_start(round.subject, folder, DRT_STRV("run")) : NULL;
    g_autoptr(DrtTestRun) recorder = start_recorder(&round, folder, path);
    if (round.moment != FROM_RECORDER || round.victim != VICTIM_RECORDER)
        drt_test_wait_until(subject_read_pid(folder));
    if (round.moment == FROM_FRAMES)
        drt_test_wait_until(has_frames(path));
    g_usleep(round.wait_us);

    const uint32_t seen_frames = round.moment == FROM_FRAMES ? count_frames(path) : 0;
    if (round.victim != VICTIM_RECORDER) {
        g_assert_true(is_alive(subject_read_pid(folder)));
        kill(subject_read_pid(folder), SIGKILL);
        g_usleep(round.second_wait_us);
    }
    if (round.victim != VICTIM_PROGRAM)
        g_subprocess_force_exit(recorder->process);
    drt_test_finish(recorder);
    if (round.victim == VICTIM_PROGRAM && seen_frames)
        drt_test_assert_status(recorder, round.way == BY_RECORD ? 128 + SIGKILL : 0);

    const int pid = subject_settle_pid(folder);
    if (pid && round.victim == VICTIM_RECORDER)
        subject_assert_draws(pid);
    if (pid)
        subject_end(pid);

    const bool has_session = g_file_test(path, G_FILE_TEST_EXISTS);
    if (has_session)
        assert_reads_whole(path);
    const uint32_t frames = count_frames(path);
    g_assert_cmpuint(frames, >=, seen_frames);
    g_test_message("%s: %s, %u frames, of which %u were seen before", round.subject->api,
                   has_session ? "a session" : "no session yet", frames, seen_frames);
}

int main(int argc, char **argv)
{
    if (argc == 5 && g_str_equal(argv[1], "--window"))
        return record_as_window(argv + 2);
    subjects_init(&argc, &argv);
    for (uint32_t i = 0; i < (g_test_thorough() ? THOROUGH_ROUNDS : QUICK_ROUNDS); i++) {
        g_autofree char *path = g_strdup_printf("/kills/%u", i);
        g_test_add_data_func(path, GUINT_TO_POINTER(i), test_round);
    }
    return g_test_run();
}

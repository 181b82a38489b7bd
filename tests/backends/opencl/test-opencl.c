#include "engine/analysis/units.h"
#include "tests/backends/opencl/play.h"

#define QUEUED 0
#define START 2
#define END 3

/* The same on every run and every machine, so that comparisons can match kernels. */
#define STIR_HASH "52fa5dfbfa352cb1"

static const DrtNode *get_command_node(const PlayCommand *command)
{
    return &command->tree->nodes[command->submit->end - 1];
}

/* Each command was queued during its call, which ties the device's clock to the CPU's. */
static void check_clock(const Play *play)
{
    guint checked = 0;
    for (guint frame = 0; frame < play->frames; frame++) {
        g_autoptr(DrtTree) spans =
            drt_tree_load(play->session, play->stream->id, frame, DRT_TREE_CPU, NULL);
        for (uint32_t i = 0; i < spans->node_count; i++) {
            const DrtEvent *span = &spans->nodes[i].event;
            if (!g_str_has_prefix(spans->nodes[i].name, "clEnqueue"))
                continue;
            const PlayCommand *row = play_get(play->rows, checked++);
            g_assert_cmpint(row->times_ns[START], >=, span->start_ns);
            g_assert_cmpint(row->times_ns[QUEUED], <=, span->start_ns + span->duration_ns + 50000);
            g_assert_cmpint(row->times_ns[END], <=, spans->frame.time.end_ns + 50000);
        }
    }
    g_assert_cmpuint(checked, >, 0);
}

/* A frame's GPU time is the length of the union of its commands. */
static void check_busy_times(const Play *play)
{
    for (guint frame = 0; frame < play->frames; frame++) {
        int64_t busy_ns = 0;
        for (int64_t at_ns = INT64_MIN;;) {
            const PlayCommand *next = NULL;
            for (guint i = 0; i < play->rows->len; i++) {
                const PlayCommand *row = play_get(play->rows, i);
                if (row->frame == frame && row->times_ns[END] > at_ns &&
                    (!next || row->times_ns[START] < next->times_ns[START]))
                    next = row;
            }
            if (!next)
                break;
            busy_ns += next->times_ns[END] - MAX(next->times_ns[START], at_ns);
            at_ns = next->times_ns[END];
        }
        g_assert_cmpint(drt_frame_list_get(play->stream->frames, frame).gpu_busy_ns, ==, busy_ns);
    }
}

static void test_kernels(void)
{
    g_autoptr(Play) play = play_record("kernels", NULL, "far");
    play_check_commands(play, true);
    play_check_note(play, NULL);
    check_clock(play);
    check_busy_times(play);
    g_assert_cmpint(play->stream->delimiter, ==, DRT_DELIMITER_WAIT);
    g_assert_cmpstr(get_command_node(play_get(play->commands, 1))->pipeline, ==, "grind");
    play_assert_query(play, "SELECT DISTINCT mode, flags & 24 FROM frames", 2, "0|0");
    play_assert_query(play, "SELECT name, executions FROM pipelines", 2, "stir|9\ngrind|9");
    play_assert_query(play, "SELECT shader_hash FROM pipelines WHERE name = 'stir'", 1, STIR_HASH);
    play_assert_query(play, "SELECT count(*) FROM shader_code", 1, "1");
    play_assert_query(play, "SELECT text LIKE 'Build options_%LAB=1%' FROM pipeline_states", 1,
                      "1");

    g_autoptr(DrtTestRun) code =
        drt_test_run_drawtime(DRT_STRV("pipelines", play->path, "grind", "--code", "source"), NULL);
    drt_test_assert_status(code, 0);
    drt_test_assert_contains(code->out, "kernel void grind(global uint *words, uint rounds)\n{");
}

static void test_modes(void)
{
    static const struct {
        const char *mode;
        const char *kinds;
    } modes[] = {{"pipeline", "submit pass pipeline"},
                 {"renderpass", "submit pass"},
                 {"submit", "submit"},
                 {"frame", ""}};
    g_setenv("DRAWTIME_SHADERS", "none", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Play) play = play_record("kernels", modes[i].mode, NULL);
        const DrtTree *tree = play->trees->pdata[1];
        g_autoptr(GString) kinds = g_string_new(NULL);
        for (uint32_t node = 0; tree->node_count && node < tree->nodes[0].end; node++)
            g_string_append_printf(kinds, "%s%s", node ? " " : "",
                                   drt_kind_name(tree->nodes[node].event.kind));
        g_assert_cmpstr(kinds->str, ==, modes[i].kinds);
        g_assert_cmpint(tree->frame.time.gpu_busy_ns, >, 0);
        g_assert_cmpuint(drt_totals_get(&play->stream->counts, DRT_KIND_DISPATCH), ==, 24);
        play_assert_query(play, "SELECT count(*) FROM shader_code", 1, "0");
    }
    g_unsetenv("DRAWTIME_SHADERS");
}

static void test_programs(void)
{
    g_autoptr(Play) play = play_record("programs", NULL, NULL);
    play_check_commands(play, true);
    play_assert_query(
        play,
        "SELECT name, length(stages) - length(replace(stages, 'OpenCL C', 'OpenCL ')),"
        " compile_ns > 0 FROM pipelines JOIN pipeline_details USING (stream, id)",
        3, "stir|1|1\ngrind|1|1\nlinked|2|1\nstir|0|1\ntuned|1|1");
    play_assert_query(play, "SELECT count(*) FROM compiles WHERE duration_ns > 0", 1, "7");
    /* A program that is built again has the time of its last build. */
    play_assert_query(play,
                      "SELECT compile_ns <= (SELECT duration_ns FROM compiles ORDER BY id DESC)"
                      " FROM pipeline_details ORDER BY id DESC LIMIT 1",
                      1, "1");
}

static void test_transfers(void)
{
    g_autoptr(Play) play = play_record("transfers", NULL, NULL);
    play_check_commands(play, true);
    play_check_facts(play, "transfers");
    play_check_note(play, NULL);
    g_assert_cmpuint(drt_totals_get(&play->stream->counts, DRT_KIND_TRANSFER), ==, play->rows->len);

    const PlayCommand *write = play_get(play->commands, 0);
    const int64_t *ns = write->times_ns;
    g_auto(GStrv) facts = drt_tree_dup_timing(write->tree, write->submit->end - 1);
    g_autofree char *text = g_strjoinv("|", facts);
    g_autofree char *expected = g_strdup_printf(
        "Bandwidth|%s|Queued|%s earlier",
        drt_format_counter(16384e9 / (double)(ns[END] - ns[START]), DRT_UNIT_BYTES_PER_SECOND).text,
        drt_format_duration(ns[START] - ns[QUEUED]).text);
    drt_test_assert_contains(text, expected);
}

/* A migration that has no times leaves its frame the time of the rest. */
static void test_idle(void)
{
    g_autoptr(Play) play = play_record("transfers", NULL, "idle");
    play_check_note(play, NULL);
    g_assert_false(play_get(play->rows, 6)->has_times);
    play_assert_query(play, "SELECT gpu_busy_ns > 0 FROM frames", 1, "1");
}

static void test_memory(void)
{
    g_autoptr(Play) play = play_record("memory", NULL, NULL);
    play_assert_query(
        play,
        "SELECT r.size_bytes, r.kind, p.kind, r.offset_bytes, format, r.width, r.height, r.depth,"
        " r.destroyed_ns > (SELECT end_ns FROM frames WHERE number = 0), usage LIKE '%SVM%'"
        " FROM resources r JOIN resources p ON p.id = r.parent"
        " JOIN resource_types t ON t.id = r.type ORDER BY r.id",
        10,
        "16384|1|0|0|||||1|0\n"
        "3145728|1|0|0||||||0\n"
        "1048576|1|0|0|||||1|0\n"
        "8192|1|1|65536|||||1|0\n"
        "8192|2|0|0|RGBA UNORM_INT8|32|16|4|1|0\n"
        "40000|1|0|0|||||1|1");
    play_assert_query(play,
                      "SELECT usage FROM resources r JOIN resource_types t ON t.id = r.type"
                      " WHERE destroyed_ns IS NULL AND kind = 1",
                      1, "READ_ONLY | HOST_NO_ACCESS");
    play_assert_query(play, "SELECT max(peak_bytes) FROM heap_samples", 1, "4258880");
}

static void test_frames(void)
{
    g_autoptr(Play) play = play_record("frames", NULL, NULL);
    play_check_commands(play, true);
    play_assert_query(play, "SELECT count(*) FROM frames WHERE flags & 2 = 0", 1, "8");
}

static JsonObject *find_hitch(JsonObject *report, guint frame)
{
    JsonArray *hitches = json_object_get_array_member(report, "hitches");
    for (guint i = 0; i < json_array_get_length(hitches); i++) {
        JsonObject *hitch = json_array_get_object_element(hitches, i);
        if (json_object_get_int_member(hitch, "frame") == frame)
            return hitch;
    }
    g_error("Frame %u is no hitch", frame);
}

static void test_planted(void)
{
    g_autoptr(Play) play = play_record("planted", NULL, NULL);
    play_check_commands(play, true);
    g_autoptr(JsonObject) report = drt_test_report(play->path, NULL);
    JsonObject *heavy = find_hitch(report, play->frames - 80);
    g_assert_cmpstr(json_object_get_string_member(heavy, "cause"), ==, "gpu");
    drt_test_assert_contains(json_object_get_string_member(heavy, "detail"), "\"grind\"");
    g_assert_cmpstr(json_object_get_string_member(find_hitch(report, play->frames - 40), "cause"),
                    ==, "pipeline-compile");
    play_assert_query(play, "SELECT name FROM pipelines ORDER BY max_ns DESC LIMIT 1", 1, "grind");
}

static void test_hidden(void)
{
    g_autoptr(Play) play = play_record("hidden", NULL, NULL);
    play_check_commands(play, true);
    play_check_facts(play, "hidden");
    drt_test_assert_contains(play->facts, "profiling_result\t7\n");
    for (guint i = 0; i < play->rows->len; i++)
        g_assert_true(play_get(play->rows, i)->has_times);
}

static void test_links(void)
{
    g_autoptr(Play) play = play_record("queues", NULL, NULL);
    play_check_commands(play, true);
    check_busy_times(play);
    g_assert_cmpuint(drt_totals_get(&play->stream->counts, DRT_KIND_BARRIER), ==, play->frames);
    g_assert_cmpint(play_get(play->commands, 2)->submit[1].event.kind, ==, DRT_KIND_BARRIER);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (guint i = 0; i + 1 < 3 * play->frames; i++) {
        const DrtEvent *signal = &play_get(play->commands, i)->submit->event;
        const DrtEvent *wait = &play_get(play->commands, i + 1)->submit->event;
        if (i % 3 < 2)
            g_string_append_printf(expected, "%s%" G_GINT64_FORMAT "|%" G_GINT64_FORMAT,
                                   i ? "\n" : "", signal->start_ns + signal->duration_ns,
                                   wait->start_ns);
    }
    play_assert_query(play, "SELECT signal_ns, wait_ns FROM links ORDER BY 1", 2, expected->str);
}

static void test_out_of_order(gconstpointer fault)
{
    g_autoptr(Play) play = play_record("overlap", NULL, fault);
    play_check_commands(play, false);
    play_check_note(play, NULL);
    check_busy_times(play);
    /* The six kernels of the last frame are all queued before any ends. */
    if (fault)
        play_assert_query(play, "SELECT count(*), max(name) FROM tracks WHERE kind = 0", 2,
                          "6|Queue 0, lane 6");
}

static void test_threads(void)
{
    g_autoptr(Play) play = play_record("threads", NULL, NULL);
    play_check_note(play, NULL);
    g_assert_cmpuint(play->rows->len, ==, play->commands->len);
    guint shared = 0;
    for (guint i = 0; i < play->rows->len; i++) {
        g_assert_true(play_get(play->rows, i)->has_times);
        shared += play_get(play->rows, i)->queue == 0;
    }
    g_assert_cmpuint(shared, ==, 101);
    play_assert_query(play, "SELECT count(*) FROM tracks WHERE kind = 1", 1, "5");
    play_assert_query(play, "SELECT count(*) FROM pipelines", 1, "2");
}

static void test_devices(void)
{
    g_setenv("POCL_DEVICES", "pthread pthread", TRUE);
    g_autoptr(Play) play = play_record("devices", NULL, NULL);
    g_unsetenv("POCL_DEVICES");
    g_assert_cmpuint(play->info->stream_count, ==, 2);
    for (uint32_t i = 0; i < play->info->stream_count; i++) {
        g_assert_cmpuint(drt_totals_get(&play->info->streams[i].counts, DRT_KIND_DISPATCH), ==,
                         i + 1);
        g_assert_cmpint(play->info->streams[i].gpu_busy_ns, >, 0);
    }
    play_check_note(play, "under its first device");
    play_assert_query(play, "SELECT stream, count(*) FROM pipelines GROUP BY 1", 2, "1|2\n2|2");
}

static void test_no_times(gconstpointer fault)
{
    g_autoptr(Play) play = play_record("frames", NULL, fault);
    play_check_commands(play, true);
    play_check_note(play, g_str_equal(fault, "unprofiled") ? "could not be turned on" : "rusticl");
    for (guint i = 0; i < play->rows->len; i++)
        g_assert_false(play_get(play->rows, i)->has_times);
    play_assert_query(play, "SELECT count(gpu_busy_ns) FROM frames", 1, "0");
}

/* On an in-order queue, a command that starts early has only the time that it adds. */
static void test_early(void)
{
    g_autoptr(Play) play = play_record("kernels", NULL, "early");
    play_assert_query(play, "SELECT count(*) FROM tracks WHERE kind = 0", 1, "1");
    for (guint i = 1; i < play->commands->len; i++) {
        const PlayCommand *own = play_get(play->commands, i);
        const PlayCommand *row = play_get(play->rows, i);
        if (own->has_times && own[-1].has_times)
            g_assert_cmpint(row->times_ns[END] - row->times_ns[START], ==,
                            own->times_ns[END] - MAX(own->times_ns[START], own[-1].times_ns[END]));
    }
}

static void test_failures(void)
{
    g_autoptr(Play) play = play_record("failures", NULL, NULL);
    play_check_commands(play, true);
    play_check_facts(play, "failures");
    play_check_note(play, "Some commands failed");
    g_assert_true(play_get(play->rows, 0)->has_times);
    g_assert_false(play_get(play->rows, 1)->has_times);
}

static void test_abandoned(void)
{
    g_autoptr(Play) play = play_record("abandoned", NULL, NULL);
    play_check_commands(play, true);
    play_check_note(play, "had not finished");
    g_assert_cmpstr(play->facts, ==, "fact\tchild\t1792\n");
    for (guint i = 0; i < play->rows->len; i++)
        g_assert_cmpint(play_get(play->rows, i)->has_times, ==,
                        play_get(play->rows, i)->queue == 0);
}

static bool has_printed(const DrtTestRun *run, const char *text)
{
    g_autofree char *out = NULL;
    return g_file_get_contents(run->out_path, &out, NULL, NULL) && strstr(out, text);
}

static void test_attach(void)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *workload = dup_workload_path();
    g_autofree char *end = drt_test_dup_temp_path("end");
    g_autoptr(DrtTestRun) run = drt_test_start(
        DRT_STRV(drawtime, "run", "--shaders", "--", workload, "endless", end), NULL);
    drt_test_wait_until(has_printed(run, "frame\n"));
    g_autofree char *pid = g_strdup_printf("%d", run->pid);
    for (int i = 0; i < 2; i++) {
        char *path = drt_test_dup_temp_path(i ? "second.drawtime" : "first.drawtime");
        g_autoptr(DrtTestRun) attach =
            drt_test_run_drawtime(DRT_STRV("attach", pid, "-o", path, "--frames", "5"), NULL);
        drt_test_assert_status(attach, 0);
        g_autoptr(Play) play = play_load(path);
        play_assert_query(play, "SELECT name, executions >= 4 FROM pipelines", 2,
                          "stir|1\ngrind|1");
        play_assert_query(play,
                          "SELECT DISTINCT dispatches, gpu_busy_ns > 0 FROM frames"
                          " WHERE number BETWEEN 2 AND 5",
                          2, "2|1");
        play_assert_query(play, "SELECT size_bytes FROM resources WHERE kind = 1", 1, "16384");
        play_assert_query(play, "SELECT count(*) FROM shader_code", 1, "1");
    }
    g_assert_true(g_file_set_contents(end, "", 0, NULL));
    drt_test_finish(run);
    drt_test_assert_status(run, 0);
}

/* The system's loader, with the name of its variable spoilt. */
static void test_no_layers(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *forced = drt_test_dup_built_path("tests/backends/opencl/workload-with-rpath");
    const char *script =
        "cd \"$1\" && sed s/OPENCL_LAYERS/OPENCL_NOTHIN/g "
        "$(ldd \"$0\" | grep -o '/.*libOpenCL.so.1') >libOpenCL.so.1 && cp \"$0\" workload";
    g_autoptr(DrtTestRun) made = drt_test_run(DRT_STRV("sh", "-c", script, forced, folder), NULL);
    drt_test_assert_status(made, 0);

    g_setenv("LD_LIBRARY_PATH", folder, TRUE);
    g_autoptr(Play) play = play_record("transfers", NULL, NULL);
    play_check_commands(play, true);
    g_unsetenv("LD_LIBRARY_PATH");

    /* A program's own RPATH comes before the stand-in. */
    g_autofree char *copy = g_build_filename(folder, "workload", NULL);
    g_autofree char *path = drt_test_dup_temp_path("none.drawtime");
    g_autoptr(DrtTestRun) run =
        drt_test_run_drawtime(DRT_STRV("record", "-o", path, "--", copy, "memory"), NULL);
    drt_test_assert_status(run, 125);
    g_autofree char *reason = g_strconcat(folder, "/libOpenCL.so.1 takes no layers", NULL);
    drt_test_assert_contains(run->err, reason);
}

/* Its figures differ from run to run. */
static char *dup_without_numbers(const char *text)
{
    g_autoptr(GRegex) numbers = g_regex_new("[0-9.]+", 0, 0, NULL);
    return g_regex_replace_literal(numbers, text, -1, 0, "#", 0, NULL);
}

static void test_clpeak(void)
{
    if (!g_test_thorough()) {
        g_test_skip("It compiles for too long, unless the tests are thorough");
        return;
    }
    char *path = drt_test_dup_temp_path("clpeak.drawtime");
    g_autoptr(DrtTestRun) bare = drt_test_run(DRT_STRV("clpeak", "--kernel-latency"), NULL);
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
        DRT_STRV("record", "-o", path, "--", "clpeak", "--kernel-latency"), NULL);
    drt_test_assert_status(run, 0);
    g_autofree char *expected = dup_without_numbers(bare->out);
    g_autofree char *printed = dup_without_numbers(run->out);
    g_assert_cmpstr(printed, ==, expected);
    g_autoptr(Play) play = play_load(path);
    play_assert_query(play, "SELECT sum(dispatches), count(gpu_busy_ns) FROM frames", 2,
                      "20002|20001");
}

int main(int argc, char **argv)
{
    plays_init(&argc, &argv);
    g_test_add_func("/work/kernels", test_kernels);
    g_test_add_func("/work/modes", test_modes);
    g_test_add_func("/work/programs", test_programs);
    g_test_add_func("/work/transfers", test_transfers);
    g_test_add_func("/work/memory", test_memory);
    g_test_add_func("/work/frames", test_frames);
    g_test_add_func("/work/planted", test_planted);
    g_test_add_func("/work/clpeak", test_clpeak);
    g_test_add_func("/queues/hidden", test_hidden);
    g_test_add_func("/queues/links", test_links);
    g_test_add_data_func("/queues/out-of-order", NULL, test_out_of_order);
    g_test_add_data_func("/queues/lanes", "early", test_out_of_order);
    g_test_add_func("/queues/threads", test_threads);
    g_test_add_func("/drivers/devices", test_devices);
    g_test_add_data_func("/drivers/zeros", "zeros", test_no_times);
    g_test_add_data_func("/drivers/counting", "counting", test_no_times);
    g_test_add_data_func("/drivers/unprofiled", "unprofiled", test_no_times);
    g_test_add_func("/drivers/idle", test_idle);
    g_test_add_func("/drivers/early", test_early);
    g_test_add_func("/drivers/no-layers", test_no_layers);
    g_test_add_func("/process/failures", test_failures);
    g_test_add_func("/process/abandoned", test_abandoned);
    g_test_add_func("/process/attach", test_attach);
    return g_test_run();
}

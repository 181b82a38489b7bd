/* Other tools' logs, read back as the tables that they export. */
#include "engine/analysis/counters.h"
#include "engine/formats/export.h"
#include "engine/formats/import.h"
#include "tests/support/support.h"

static char *write_log(const char *text, gssize size_bytes)
{
    g_autofree char *folder = drt_test_make_folder();
    char *path = g_build_filename(folder, "game_2026-03-04_05-06-07.log", NULL);
    g_assert_true(g_file_set_contents_full(path, text, size_bytes, 0, 0644, NULL));
    return path;
}

static DrtSession *open_path(const char *path)
{
    g_autoptr(GError) error = NULL;
    DrtSession *session = drt_open_any(path, NULL, &error);
    g_assert_no_error(error);
    return session;
}

static DrtSession *open_text(const char *text)
{
    g_autofree char *path = write_log(text, -1);
    return open_path(path);
}

/* The columns of a table, with a space between cells and a semicolon after each row. */
static char *dup_cells(DrtSession *session, uint32_t stream, DrtCsvTable table, const char *names)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    g_assert_true(
        drt_export(session, &(DrtExportOptions){.table = table, stream}, out, NULL, NULL));
    g_assert_cmpint(g_output_stream_write(out, "", 1, NULL, NULL), ==, 1);
    g_autoptr(DrtTestCsv) csv =
        drt_test_csv_parse(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(out)));
    g_auto(GStrv) columns = g_strsplit(names, " ", -1);
    GString *cells = g_string_new(NULL);
    for (guint row = 0; row < csv->rows->len; row++) {
        for (GStrv column = columns; *column; column++) {
            const char *cell = drt_test_csv_get(csv, row, *column);
            g_string_append_printf(cells, "%s%c", *cell ? cell : "-", column[1] ? ' ' : ';');
        }
    }
    return g_string_free(cells, FALSE);
}

static void assert_cells(DrtSession *session, uint32_t stream, DrtCsvTable table, const char *names,
                         const char *expected)
{
    g_autofree char *cells = dup_cells(session, stream, table, names);
    g_assert_cmpstr(cells, ==, expected);
}

static void assert_note(DrtSession *session, const char *part)
{
    g_assert_cmpuint(drt_session_get_info(session)->note_count, >, 0);
    drt_test_assert_contains(drt_session_get_info(session)->notes[0].text, part);
}

#define MANGOHUD_HEAD                                                                              \
    "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nArch,Zen,Navi,16000,6.9,Mesa 24,\n"
#define MANGOHUD_COLUMNS "fps,frametime,gpu_temp,gpu_core_clock,elapsed\n"
#define MANGOHUD MANGOHUD_HEAD MANGOHUD_COLUMNS "80,12.5,0,1500,12500000\n40,25,0,1600,37500000\n"

static void test_mangohud(void)
{
    static const char *const logs[] = {
        (MANGOHUD),
        (MANGOHUD_COLUMNS "80,12500,0,1500,12500000\n40,25000,0,1600,37500000\n"),
        "fps,cpu_load,gpu_core_clock,elapsed\n80,0,1500,12500\n40,0,1600,37500\n",
        ("v1\n0.8.1\n---SYSTEM INFO---\n" MANGOHUD_HEAD "---FRAME METRICS---\n" MANGOHUD_COLUMNS
         "5.4e-05,1.8e+07,0,0,100\n80,12.5,0,1500,12500000\n40,25,0,1600,37500000\n40,2"),
        ("\xef\xbb\xbfMy run;;\r\n\r\nFPS;FrameTime;GPU Temp;GPU Core Clock;Elapsed\r\n"
         "80;12,5;NA;1.500;12.500.000\r\n;;;;\r\n\"40\";25;;1 600;3,75E+07\r\nTotal;37,5;;;\r\n"),
        ("elapsed\tfps\tframetime\tgpu_core_clock\r12,500,000\t80\t12.5\t1,500\r"
         "37500000\t40\t25\t1600"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        g_autoptr(DrtSession) session = open_text(logs[i]);
        assert_cells(session, 0, DRT_CSV_FRAMES, "start_ns duration_ns gpu_busy_ns draws",
                     "0 12500000 - -;12500000 25000000 - -;");
        assert_cells(session, 0, DRT_CSV_COUNTERS, "counter value",
                     "gpu.clock 1500000000;gpu.clock 1600000000;");
    }
    gsize size_bytes;
    g_autofree char *wide = g_convert(MANGOHUD, -1, "UTF-16", "UTF-8", NULL, &size_bytes, NULL);
    g_autofree char *path = write_log(wide, (gssize)size_bytes);
    g_autoptr(DrtSession) session = open_path(path);
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_true(info->is_log);
    g_assert_cmpstr(info->program, ==, "game");
    g_assert_cmpstr(info->processor, ==, "Zen");
    g_assert_cmpstr(info->streams->about.device, ==, "Navi");
    g_assert_true(g_str_has_prefix(info->date, "2026-03-04T05:06:07"));

    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(g_dir_read_name(files));
    g_assert_null(g_dir_read_name(files));
}

static void test_sampled(void)
{
    g_autoptr(DrtSession) session =
        open_text("fps,frametime,elapsed\n100,10,100000000\n100,10,200000000\n8,125,400000000\n"
                  "8,125,500000000\n100,10,900000000\n");
    assert_cells(session, 0, DRT_CSV_FRAMES, "start_ns duration_ns",
                 "0 10000000;100000000 10000000;185000000 125000000;800000000 10000000;");
    assert_note(session, "log_interval=0");
}

#define CHAIN "Application,ProcessID,SwapChainAddress,"

static void test_presentmon(void)
{
    static const char *const logs[] = {
        CHAIN "TimeInSeconds,msBetweenPresents,msGPUActive\n"
              "a.exe,7,0x1,5.010,10,4\nb.exe,8,0x1,5.025,20,9\na.exe,7,0x1,5.030,20,NA\n",
        CHAIN "CPUStartQPC,FrameTime,GPUBusy\n"
              "a.exe,7,0x1,70000000,10,4\nb.exe,8,0x1,70050000,20,9\na.exe,7,0x1,70100000,20,NA\n",
        CHAIN "CPUStartTime,CPUBusy,CPUWait,GPUBusy\n"
              "a.exe,7,0x1,70,9,1,4\nb.exe,8,0x1,75,15,5,9\na.exe,7,0x1,80,20,0,NA\n",
        CHAIN "TimeInMs,MsBetweenPresents,CPUStartTimeInMs,MsGPUBusy\n"
              "a.exe,7,0x1,10,10,1,4\nb.exe,8,0x1,25,20,6,9\na.exe,7,0x1,30,20,11,NA\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        g_autoptr(DrtSession) session = open_text(logs[i]);
        const char *columns = "start_ns duration_ns gpu_busy_ns process.gpu_busy";
        assert_cells(session, 1, DRT_CSV_FRAMES, columns,
                     "0 10000000 4000000 40;10000000 20000000 - -;");
        assert_cells(session, 2, DRT_CSV_FRAMES, columns, "5000000 20000000 9000000 45;");
        g_assert_cmpstr(drt_session_get_info(session)->program, ==, "b.exe");
    }
    g_autoptr(DrtSession) rounded = open_text(
        CHAIN "TimeInQPC,MsBetweenPresents\na,7,0x1,1.8579E+12,10\nb,8,0x1,1.858E+12,20\n");
    assert_cells(rounded, 2, DRT_CSV_FRAMES, "start_ns duration_ns", "0 20000000;");
    assert_note(rounded, "no exact clock");
}

static void test_mean_latency(void)
{
    g_autoptr(DrtSession) session = open_text(
        CHAIN "MsBetweenPresents,MsUntilDisplayed\na,1,0x1,10,2\na,1,0x1,90,4\na,1,0x1,10,0\n");
    g_autoptr(DrtCounters) counters = drt_counters_load(session, 1, NULL, NULL);
    DrtCounterSummary summary;
    g_assert_true(drt_counters_read_summary(counters, session, *counters->recorded, 0, 110000000,
                                            &summary, NULL));
    g_assert_cmpfloat(summary.mean, ==, 3e6);
}

/* Each line is "PHASE MICROSECONDS CATEGORY|NAME|MORE JSON". */
static char *make_trace(const char *lines)
{
    GString *json = g_string_new("{\"otherData\":{\"a\":[1]},\"traceEvents\":[");
    g_auto(GStrv) events = g_strsplit(lines, "\n", -1);
    for (GStrv event = events; *event; event++) {
        g_auto(GStrv) words = g_strsplit(*event, " ", 3);
        g_auto(GStrv) parts = g_strsplit(words[2], "|", 3);
        g_string_append_printf(json,
                               "%s\n{%s\"cat\":\"%s\",\"name\":\"%s\",\"ph\":\"%s\",\"tid\":"
                               "\"VkQueue 0x1\",\"ts\":%s}",
                               event == events ? "" : ",", parts[2] ? parts[2] : "", parts[0],
                               parts[1], words[0], words[1]);
    }
    return g_string_free(g_string_append(json, "]}\n"), FALSE);
}

/* A label ends inside a pass, two draws overlap, the CPU's clock wraps, and a time is missing. */
static const char odd_events[] =
    "B 1 Frames|Frame #1\ni 0 API|vkQueueSubmit\nB 1 Command buffers|VkCommandBuffer 0x2\n"
    "B 2 Debug|\\u00e4\\ud83d\\ude00\nB 3 Render passes|VkRenderPass 0x3\n"
    "X 3 Drawcalls|vkCmdBeginRenderPass|\"dur\":1,\nB 4 Pipelines|Sky\n"
    "B 4 Drawcalls|vkCmdDraw|\"args\":{\"vertexCount\":3},\nE 6 Drawcalls|vkCmdDraw\nE 6 Debug|\n"
    "B 5 Drawcalls|vkCmdDraw\nE 7 Drawcalls|vkCmdDraw\nE 7 Pipelines|Sky\nE 8 Render passes|\n"
    "C 2 ||\"args\":{\"Hit rate\":0.5},\nC 8 ||\"args\":{\"Hit rate\":0},\n"
    "E 9 Command buffers|\ni 10 API|vkQueuePresentKHR\nE 9 Frames|Frame #1\n"
    "B 18446750 Frames|Frame #2\nB 18446750 Command buffers|Last\nE 1.8e16 Command buffers|\n"
    "i 15.926 API|vkQueuePresentKHR\nE 1.8e16 Frames|Frame #2";

static void test_vulkanprofiler(void)
{
    g_autofree char *trace = make_trace(odd_events);
    g_autoptr(DrtSession) session = open_text(trace);
    assert_cells(session, 0, DRT_CSV_EVENTS, "depth name pipeline start_ns duration_ns",
                 "0 Submit - 1000 8000;1 Command buffer - 1000 8000;2 ä\U0001F600 - 2000 4000;"
                 "3 Render pass - 3000 3000;4 Sky Sky 4000 2000;5 vkCmdDraw Sky 4000 2000;"
                 "2 Render pass - 6000 2000;3 Sky Sky 6000 1000;4 vkCmdDraw Sky 6000 1000;"
                 "0 Submit - - -;1 Last - - -;");
    assert_cells(session, 0, DRT_CSV_FRAMES, "state duration_ns gpu_busy_ns draws",
                 "first - 8000 2;frame 18446750000 - 0;");
    assert_cells(session, 0, DRT_CSV_COUNTERS, "counter start_ns duration_ns value",
                 "hw.hit_rate 2000 6000 0.5;");

    *strstr(trace, "Last") = '\0';
    g_autoptr(DrtSession) cut = open_text(trace);
    assert_cells(cut, 0, DRT_CSV_FRAMES, "state draws", "first 2;");
    assert_note(cut, "cut short");
}

static void test_namesakes(void)
{
    g_autofree char *trace =
        make_trace("B 1 Frames|Frame #1\nC 2 ||\"args\":{\"Hits\":40,\"Hits %\":5,\"%\":7},\n"
                   "C 8 ||\"args\":{\"Hits\":0,\"Hits %\":0,\"%\":0},\nE 9 Frames|Frame #1");
    g_autoptr(DrtSession) session = open_text(trace);
    assert_cells(session, 0, DRT_CSV_COUNTERS, "counter value",
                 "hw.hits 40;hw.hits_2 5;hw.counter 7;");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"a,b\n1,2\n", "neither"},
        {"PK\3\4", "workbook"},
        {"1% Min FPS,Average FPS\n50,60\n", "summary"},
        {MANGOHUD_COLUMNS, "no frames"},
        {"fps;frametime;elapsed\n60;16,667;1\n", "\"16,667\" in row 2, column frametime, may have"},
        {"fps,frametime,elapsed\r\n\r\n#DIV/0!,1,1\r\n",
         "\"#DIV/0!\" in row 3, column fps, is not"},
        {"fps,frametime,elapsed\n80,12,5,1\n", "row 2 has 4 cells"},
        {"fps,frametime,elapsed\n80,-12.5,1\n", "negative"},
        {"fps,frametime,elapsed\n80,\"12.5,1\n40,25,2\n", "quotation mark"},
        {"fps,fps,frametime,elapsed\n80,80,12.5,1\n", "two columns"},
        {"frametime,gpu_load\n12.5,1\n", "unit of frametime"},
        {"fps,frametime,elapsed\n50,20,9\n50,20,5\n50,20,1\n", "backwards"},
        {CHAIN "FrameTime\na,1,0x1,1e300\n", "months"},
        {CHAIN "FrameTime\na,1,0x1,5\nSumme,,,5\n", "a total"},
        {"Application,TimeInMs,msBetweenPresents\na,10,10\na,20,10\na,30,10\na,31,30\n",
         "run together"},
        {"{\"a\":1}", "traceEvents"},
        {"[{\"ph\":\"X\",\"ts\":1}]", "not VulkanProfiler"},
        {"[\n{\"ts\":1}?]", "line 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = write_log(cases[i][0], -1);
        g_autofree char *session = drt_test_dup_temp_path("out.drawtime");
        g_autoptr(GError) error = NULL;
        g_assert_false(drt_import(path, session, &(DrtImportOptions){0}, NULL, &error));
        drt_test_assert_contains(error->message, cases[i][1]);
        g_assert_false(g_file_test(session, G_FILE_TEST_EXISTS));
    }
}

/* Whatever a damaged log gives, it is an error or a session that can be read. */
static void test_damage(void)
{
    g_autofree char *trace = make_trace(odd_events);
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int i = 0; i < (g_test_thorough() ? 1000 : 30); i++) {
        g_auto(GStrv) lines = g_strsplit(i % 3 ? trace : MANGOHUD, "\n", -1);
        int count = (int)g_strv_length(lines) - 1;
        for (int change = g_rand_int_range(random, 0, 4); change >= 0; change--) {
            char **line = &lines[g_rand_int_range(random, 1, count)];
            char *other = g_strdup(lines[g_rand_int_range(random, 1, count)]);
            if (g_rand_int_range(random, 0, 4) == 0)
                other[g_rand_int_range(random, 0, (int)strlen(other))] = "9-,\"{"[change];
            g_free(*line);
            *line = other;
        }
        g_autofree char *text = g_strjoinv("\n", lines);
        g_autofree char *path = write_log(text, -1);
        g_autoptr(GError) error = NULL;
        g_autoptr(DrtSession) session = drt_open_any(path, NULL, &error);
        g_assert_true(!session != !error);
        if (session)
            g_free(dup_cells(session, 0, DRT_CSV_EVENTS, "name"));
    }
}

static void test_real_logs(void)
{
    static const struct {
        const char *name;
        uint32_t streams;
        uint32_t frames;
        uint64_t draws;
    } logs[] = {
        {"mangohud/vkcube_2027-01-02_07-01-05.csv", 1, 343},
        {"presentmon/test_case_0.csv", 10, 357},
        {"presentmon/test_case_0_v1.csv", 10, 368},
        {"presentmon/test_case_0_v2.csv", 10, 357},
        {"presentmon/test_case_1.csv", 4, 50},
        {"vulkanprofiler-trace.json", 1, 5, 80},
    };
    const char *folder = g_getenv("DRT_FIXTURES");
    if (!folder)
        g_test_skip("DRT_FIXTURES names no folder of recorded data");
    for (size_t i = 0; folder && i < G_N_ELEMENTS(logs); i++) {
        g_autofree char *path = g_build_filename(folder, logs[i].name, NULL);
        g_autoptr(DrtSession) session = open_path(path);
        const DrtSessionInfo *info = drt_session_get_info(session);
        uint32_t frames = 0;
        for (uint32_t stream = 0; stream < info->stream_count; stream++)
            frames += drt_frame_list_get_counted(info->streams[stream].frames);
        g_assert_cmpuint(info->stream_count, ==, logs[i].streams);
        g_assert_cmpuint(frames, ==, logs[i].frames);
        g_assert_cmpuint(drt_totals_get(&info->streams->counts, DRT_KIND_DRAW), ==, logs[i].draws);
        g_assert_cmpuint(info->note_count, ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/import/mangohud", test_mangohud);
    g_test_add_func("/import/sampled", test_sampled);
    g_test_add_func("/import/presentmon", test_presentmon);
    g_test_add_func("/import/mean-latency", test_mean_latency);
    g_test_add_func("/import/vulkanprofiler", test_vulkanprofiler);
    g_test_add_func("/import/namesakes", test_namesakes);
    g_test_add_func("/import/refusals", test_refusals);
    g_test_add_func("/import/damage", test_damage);
    g_test_add_func("/import/real-logs", test_real_logs);
    return g_test_run();
}

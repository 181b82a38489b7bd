#include "engine/formats/export.h"
#include "tests/engine/session/fixture.h"
#include "tests/engine/session/generate.h"

#define EVENTS_HEADER "frame,queue,depth,kind,name,pipeline,start_ns,duration_ns\n"

static char *export(DrtSession *session, DrtCsvTable table)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    g_autoptr(GError) error = NULL;
    drt_export(session, &(DrtExportOptions){.table = table}, out, NULL, &error);
    g_assert_no_error(error);
    GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM(out);
    return g_strndup(g_memory_output_stream_get_data(memory),
                     g_memory_output_stream_get_data_size(memory));
}

static void test_tables(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_add(fixture, OTHER_QUEUE, "0 submit -10 100\n1 transfer 0 0 =Staging");
    fixture_add(fixture, QUEUE,
                "0 submit 0 1000\n1 pass 9 99 w8\n2 pipeline 10 9 p2\n3 draw - - p2");
    fixture_add(fixture, THREAD, "0 cpu-wait 0 5");
    fixture_end_frame(fixture, 2000, 0, 1000);
    fixture_end_frame(fixture, 500, 0, DRT_UNMEASURED);
    fixture_add(fixture, QUEUE, "0 submit 0 7");
    fixture->frames++;
    fixture_add(fixture, THREAD, "0 cpu-wait 0 5");

    g_autofree char *events = export(fixture_finish(fixture), DRT_CSV_EVENTS);
    g_assert_cmpstr(events, ==,
                    EVENTS_HEADER "0,0,0,submit,vkQueueSubmit,,0,1000\n"
                                  "0,0,1,pass,Render pass 8×8,,9,99\n"
                                  "0,0,2,pipeline,Pipeline 2,Pipeline 2,10,9\n"
                                  "0,0,3,draw,vkCmdDraw,Pipeline 2,,\n"
                                  "0,1,0,submit,vkQueueSubmit,,-10,100\n"
                                  "0,1,1,transfer,vkCmdCopyBuffer,,0,0\n"
                                  "2,0,0,submit,vkQueueSubmit,,2500,7\n");
    g_autofree char *frames = export(fixture->session, DRT_CSV_FRAMES);
    g_assert_cmpstr(strchr(frames, '\n') + 1, ==,
                    "0,first,drawcall,0,,0,1000,1000,2,1,0,0,0,1,0,0,0,plain\n"
                    "1,frame,drawcall,2000,500,,,,0,0,0,0,0,0,0,0,0,plain\n"
                    "2,unfinished,,2500,,,,,1,0,0,0,0,0,0,0,0,\n");
    g_autoptr(DrtTestCsv) parsed = drt_test_csv_parse(frames);
    g_assert_cmpint(drt_test_csv_get_int(parsed, 0, "transfers"), ==, 1);
}

static void test_timing(void)
{
    static const uint8_t flags[] = {0, DRT_FRAME_DETAIL, DRT_FRAME_DISTURBED};
    static const char *const words[] = {"plain", "detail", "disturbed"};
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < G_N_ELEMENTS(flags); i++)
        drt_writer_add_frame(fixture->writer, STREAM,
                             &(DrtFrameMessage){i, i + 1, .number = i, flags[i], DRT_MODE_AUTO});
    g_autofree char *frames = export(fixture_finish(fixture), DRT_CSV_FRAMES);
    g_autoptr(DrtTestCsv) csv = drt_test_csv_parse(frames);
    for (guint i = 0; i < G_N_ELEMENTS(words); i++)
        g_assert_cmpstr(drt_test_csv_get(csv, i, "timing"), ==, words[i]);
}

static void test_text(void)
{
    static const char *const names[][2] = {
        {"a,\"b\"\nc", "a,\"b\"\nc"},
        {" padded ", " padded "},
        {"=SUM(A1,A2)", "'=SUM(A1,A2)"},
        {"  @x", "'  @x"},
        {"+1", "'+1"},
        {"-1", "'-1"},
        {"\t=1", "'\t=1"},
        {"a-b", "a-b"},
        {"\033[2J", "\\x1b[2J"},
        {"\xff日本", "\uFFFD日本"},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        drt_writer_add_events(fixture->writer, STREAM, &(DrtEventsMessage){QUEUE, 0, 1},
                              &(DrtEvent){.name = fixture_add_string(fixture, names[i][0])});
    g_autofree char *text = export(fixture_finish(fixture), DRT_CSV_EVENTS);
    g_autoptr(DrtTestCsv) csv = drt_test_csv_parse(text);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(drt_test_csv_get(csv, i, "name"), ==, names[i][1]);
}

static void test_large(void)
{
    g_autofree char *path = drt_test_dup_temp_path("large.drawtime");
    drt_generate_session(
        path, &(DrtGenerateOptions){.frames = 5000, .draws = 40, .label_each_draw = true});
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autofree char *text = export(session, DRT_CSV_EVENTS);
    uint32_t objects = 0;
    for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
        const char *label = memmem(line, strcspn(line, "\n"), ",label,Object ", 14);
        if (label) {
            g_assert_cmpuint(strtoul(line, NULL, 10), ==, objects / 40);
            g_assert_cmpuint(strtoul(label + 14, NULL, 10), ==, objects++);
        }
    }
    g_assert_cmpuint(objects, ==, 5000 * 40);
    g_autofree char *frames = export(session, DRT_CSV_FRAMES);
    g_autoptr(DrtTestCsv) csv = drt_test_csv_parse(frames);
    g_assert_cmpuint(drt_test_csv_count(csv, "draws", "40"), ==, 5000);

    char small[1000];
    g_autoptr(GOutputStream) full = g_memory_output_stream_new(small, sizeof small, NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_false(
        drt_export(session, &(DrtExportOptions){.table = DRT_CSV_EVENTS}, full, NULL, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/csv/tables", test_tables);
    g_test_add_func("/csv/timing", test_timing);
    g_test_add_func("/csv/text", test_text);
    g_test_add_func("/csv/large", test_large);
    return g_test_run();
}

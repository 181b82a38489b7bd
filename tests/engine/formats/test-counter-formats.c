/* Counters in the report and in the CSV tables. */
#include "engine/formats/export.h"
#include "engine/formats/report.h"
#include "tests/engine/session/counter-fixture.h"

/* The first frame is far slower and larger than the two that follow. */
static Fixture *record(void)
{
    Fixture *fixture = fixture_new_with_counters();
    drt_writer_add_request(fixture->writer, "Vertex reuse,hw.hits");
    uint32_t level = fixture_add_streaming(fixture, "s.level", DRT_AGGREGATE_MEAN, 50);
    const int shaded[] = {6000, 10, 30};
    for (int frame = 0; frame < 3; frame++) {
        int count = shaded[frame];
        fixture_add_values(fixture, "1 60 60 60\n2 %d %d %d\n4 - %d.5 -", count, count, count,
                           frame);
        fixture_add(fixture, QUEUE, "0 submit 0 80\n1 pass 0 %d =Main\n2 draw 0 8", frame ? 8 : 80);
        drt_writer_add_sample(fixture->writer, STREAM, level, frame * 100, frame * 100 + 50, frame);
        drt_writer_add_sample(fixture->writer, STREAM, level, 0, frame * 100 + 100, frame);
        fixture_end_frame(fixture, 100, 0, 80);
    }
    drt_writer_add_gap(fixture->writer, STREAM, "Sensor", 300, DRT_UNMEASURED, "It \033 is gone.");
    fixture_finish(fixture);
    return fixture;
}

static void assert_table(Fixture *fixture, DrtCsvTable table, const char *const *parts)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    g_assert_true(
        drt_export(fixture->session, &(DrtExportOptions){.table = table}, out, NULL, NULL));
    g_assert_cmpint(g_output_stream_write(out, "", 1, NULL, NULL), ==, 1);
    for (; *parts; parts++)
        drt_test_assert_contains(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(out)),
                                 *parts);
}

static void test_csv(void)
{
    g_autoptr(Fixture) fixture = record();
    assert_table(fixture, DRT_CSV_EVENTS,
                 DRT_STRV("duration_ns,pipeline.input_vertices,pipeline.vertex_invocations,hw.hits,"
                          "vertex_reuse\n",
                          "\n0,0,1,pass,Main,,0,80,60,6000,0.5,0.01\n",
                          "\n2,0,2,draw,vkCmdDraw,,200,8,60,30,,2\n"));
    assert_table(
        fixture, DRT_CSV_FRAMES,
        DRT_STRV("hw.hits,s.level,vertex_reuse,timing\n", ",0,60,10,,1,6,plain\n2,frame,"));
    assert_table(fixture, DRT_CSV_COUNTERS,
                 DRT_STRV("counter,unit,start_ns,duration_ns,value\ns.level,count,0,50,0\n",
                          "\ns.level,count,250,50,2\n"));
}

static void test_report(void)
{
    g_autoptr(Fixture) fixture = record();
    g_autoptr(DrtReport) report = drt_report_new(fixture->session, 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpint(report->passes[0].mean_ns, ==, 8);

    g_autofree char *text = drt_report_to_text(report, fixture->session, NULL);
    drt_test_assert_contains(text, "2.00        3.00        6.00  Vertex reuse (vertex_reuse)\n");
    drt_test_assert_contains(text, "  1  Main\n");
    drt_test_assert_contains(text, " 1.5–2.5 %  hw.hits\n");
    drt_test_assert_contains(text, "1        1.50           2  s.level (s.level)\n");
    drt_test_assert_contains(text, "Sensor, from 300 ns on: It \\x1b is gone.\n");

    g_autofree char *json = drt_report_to_json(report, fixture->session, NULL);
    const char *const queries[][2] = {
        {"$.counters[1].mean", "[20]"},
        {"$.counters[1].id", "[\"pipeline.vertex_invocations\"]"},
        {"$.passes[0].counters.vertex_reuse.mean", "[3]"},
        {"$.counter_gaps[0].end_ms", "[null]"},
    };
    g_autoptr(JsonNode) root = json_from_string(json, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        g_autoptr(JsonNode) found = json_path_query(queries[i][0], root, NULL);
        g_autofree char *found_text = json_to_string(found, FALSE);
        g_assert_cmpstr(found_text, ==, queries[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/counter-formats/csv", test_csv);
    g_test_add_func("/counter-formats/report", test_report);
    return g_test_run();
}

/* Traces for Perfetto and Chrome, and what all exports share. */
#include "engine/formats/export.h"
#include "engine/formats/outfile.h"
#include "tests/engine/session/counter-fixture.h"
#include "tests/engine/session/generate.h"

#define ODD_NAME "a\"\\\033ä"
#define LONG_NAME_BYTES 200

static Fixture *record(void)
{
    Fixture *fixture = fixture_new_with_counters();
    uint32_t level = fixture_add_streaming(fixture, "s.level", DRT_AGGREGATE_MEAN, 50);
    g_autofree char *long_name = g_strnfill(LONG_NAME_BYTES, 'x');
    for (int64_t frame = 0; frame < 3; frame++) {
        int64_t start_ns = frame * 1001;
        fixture_add_values(fixture, "1 60 60 20 40 -");
        fixture_add(fixture, QUEUE,
                    "0 submit 1 80\n1 pass 1 80 =%s\n2 draw 1 8 p1\n2 draw 9 72 p3\n2 draw - -",
                    ODD_NAME);
        fixture_add(fixture, OTHER_QUEUE, "0 submit 90 10\n1 label 90 10 =%s", long_name);
        fixture_add(fixture, THREAD, "0 cpu-record 0 50\n1 cpu-wait 40 20");
        drt_writer_add_link(fixture->writer, STREAM,
                            &(DrtLinkMessage){start_ns + 81, start_ns + 90, QUEUE, OTHER_QUEUE});
        drt_writer_add_sample(fixture->writer, STREAM, level, start_ns, start_ns + 1001,
                              0.5 + (double)frame);
        fixture_end_frame(fixture, 1001, 1, 90);
    }
    DrtRow mark = {DRT_TABLE_MARKS, 1};
    drt_row_set(&mark, DRT_MARK_TIME, 1500);
    drt_row_set_text(&mark, DRT_MARK_TEXT, "Boss");
    drt_writer_add_row(fixture->writer, 0, &mark);
    fixture_finish(fixture);
    return fixture;
}

static GBytes *export(DrtSession *session, DrtExportOptions options)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    g_assert_true(drt_export(session, &options, out, NULL, NULL));
    g_assert_true(g_output_stream_close(out, NULL, NULL));
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(out));
}

static void test_chrome(void)
{
    g_autoptr(Fixture) fixture = record();
    g_autoptr(GBytes) bytes =
        export(fixture->session, (DrtExportOptions){DRT_EXPORT_CHROME, .first_frame = 1, 1});
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_assert_null(strchr(text, '\033'));
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonArray *events = json_object_get_array_member(json_node_get_object(root), "traceEvents");
    g_autoptr(GString) seen = g_string_new(NULL);
    for (guint i = 0; i < json_array_get_length(events); i++) {
        JsonObject *event = json_array_get_object_element(events, i);
        if (json_object_has_member(event, "ts"))
            g_string_append_printf(
                seen, "%s %.9s %d+%d;", json_object_get_string_member(event, "ph"),
                json_object_get_string_member(event, "name"),
                (int)(1000 * json_object_get_double_member(event, "ts")),
                (int)(1000 * json_object_get_double_member_with_default(event, "dur", 0)));
    }
    g_assert_true(
        g_str_has_prefix(seen->str, "i Boss 1500+0;X Frame 1001+1001;C Frame tim 1001+0;"));
    drt_test_assert_contains(
        seen->str,
        "X " ODD_NAME " 1002+80;X vkCmdDraw 1002+8;X vkCmdDraw 1010+72;X vkQueueSu 1091+10;");
    drt_test_assert_contains(seen->str,
                             "X Signal 1082+0;X Wait 1091+0;C pipeline. 1001+0;C s.level 1001+0;");
    g_assert_true(g_str_has_suffix(seen->str, "C s.level 1001+0;"));
    drt_test_assert_contains(text, "\"pipeline\":\"Glass\"");
    drt_test_assert_contains(text, "\"pipeline.input_vertices\":40");
}

static uint64_t read_varint(const uint8_t **at)
{
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        value |= (uint64_t)(**at & 0x7f) << shift;
        if (!(*(*at)++ & 0x80))
            return value;
    }
}

/* Spells a message out as "FIELD=NUMBER", "FIELD:TEXT" and "FIELD{...}". */
static void decode(GString *to, const uint8_t *at, const uint8_t *end, const char *path)
{
    static const char *const messages[] = {".1",      ".1.11",   ".1.11.4", ".1.12",
                                           ".1.12.1", ".1.12.2", ".1.12.3", ".1.12.29",
                                           ".1.60",   ".1.60.3", ".1.60.8", NULL};
    while (at < end) {
        unsigned key = read_varint(&at);
        g_autofree char *inner = g_strdup_printf("%s.%u", path, key >> 3);
        uint64_t value = (key & 7) == 1 ? 8 : read_varint(&at);
        g_string_append_printf(to, " %u", key >> 3);
        if ((key & 7) == 0) {
            g_string_append_printf(to, "=%lu", (gulong)value);
            continue;
        }
        if (g_strv_contains(messages, inner)) {
            decode(g_string_append_c(to, '{'), at, at + value, inner);
            g_string_append_c(to, '}');
        } else if ((key & 7) == 2) {
            g_string_append_printf(to, ":%.*s", (int)value, at);
        }
        at += value;
    }
    g_assert_true(at == end);
}

static guint count(const char *text, const char *part)
{
    g_auto(GStrv) pieces = g_strsplit(text, part, -1);
    return g_strv_length(pieces) - 1;
}

static void test_perfetto(void)
{
    g_autoptr(Fixture) fixture = record();
    g_autoptr(GBytes) bytes = export(fixture->session, (DrtExportOptions){DRT_EXPORT_PERFETTO});
    const uint8_t *data = g_bytes_get_data(bytes, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    decode(text, data, data + g_bytes_get_size(bytes), "");
    g_assert_cmpuint(count(text->str, "11{ 9=1 "), ==, 27);
    g_assert_cmpuint(count(text->str, "11{ 9=2 "), ==, 27);
    g_assert_cmpuint(count(text->str, ":vkCmdDraw}"), ==, 1);
    drt_test_assert_contains(text->str, ":" ODD_NAME "}");
    g_assert_cmpuint(count(text->str, " 8=1082 11{ 9=2 "), ==, 3);
    g_assert_cmpuint(count(text->str, " 47}"), ==, 3);
    g_assert_cmpuint(count(text->str, " 48}"), ==, 3);
    drt_test_assert_contains(text->str, " 8=1500 11{ 9=3 ");
}

static void test_perfettos_reader(void)
{
    const char *reader = g_getenv("DRT_TEST_TRACE_READER");
    if (!reader) {
        g_test_skip("DRT_TEST_TRACE_READER names no program that runs SQL on a trace");
        return;
    }
    g_autoptr(Fixture) fixture = record();
    for (DrtExportFormat format = DRT_EXPORT_PERFETTO; format <= DRT_EXPORT_CHROME; format++) {
        g_autoptr(GBytes) bytes = export(fixture->session, (DrtExportOptions){format});
        g_autofree char *path = drt_test_dup_temp_path("trace");
        g_assert_true(g_file_set_contents(path, g_bytes_get_data(bytes, NULL),
                                          (gssize)g_bytes_get_size(bytes), NULL));
        const char *sql =
            "SELECT 'is ' || (SELECT count(*) FROM slice) || ' ' ||"
            " (SELECT sum(dur) FROM slice WHERE category = 'draw' AND depth = 2) || ' ' ||"
            " (SELECT count(*) FROM flow) || ' ' ||"
            " (SELECT sum(value) FROM counter c JOIN counter_track t ON t.id = track_id"
            "  WHERE name LIKE 's.level%') || ' ' ||"
            " (SELECT max(length(name)) FROM slice) || ' ' ||"
            " (SELECT ts FROM slice WHERE name = 'Boss') || ' ' ||"
            " (SELECT count(DISTINCT string_value) FROM args WHERE key LIKE '%.pipeline')"
            " || ' ' || (SELECT count(*) FROM stats WHERE value > 0 AND severity != 'info') AS x";
        g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV(reader, path, sql), NULL);
        drt_test_assert_contains(run->out, "is 34 240 3 4.5 200 1500 2 0");
    }
}

static void cancel_half_way(double fraction, void *cancellable)
{
    g_assert_cmpfloat(fraction, <, 0.9);
    if (fraction > 0.3)
        g_cancellable_cancel(cancellable);
}

static void test_cancelling(void)
{
    g_autofree char *path = drt_test_dup_temp_path("large.drawtime");
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 200, .draws = 500});
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *old = g_build_filename(folder, "old", NULL);
    g_assert_true(g_file_set_contents(old, "good", -1, NULL));
    for (DrtExportFormat format = 0; format < DRT_EXPORT_FORMAT_COUNT; format++) {
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        g_autoptr(GError) error = NULL;
        DrtOutfile file;
        g_assert_true(drt_outfile_open(&file, old, TRUE, path, NULL));
        drt_export(session, &(DrtExportOptions){format, .progress = cancel_half_way, cancellable},
                   file.stream, cancellable, &error);
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
        g_assert_false(drt_outfile_close(&file, error, NULL));
    }
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(old, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, "good");
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    g_assert_cmpstr(g_dir_read_name(files), ==, "old");
    g_assert_null(g_dir_read_name(files));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/traces/chrome", test_chrome);
    g_test_add_func("/traces/perfetto", test_perfetto);
    g_test_add_func("/traces/perfettos-reader", test_perfettos_reader);
    g_test_add_func("/traces/cancelling", test_cancelling);
    return g_test_run();
}

#include "engine/formats/report.h"
#include "engine/wire/tables.h"
#include "tests/engine/session/fixture.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#define ODD_NAME "<b>\"%s\"\033[2J\x1f\xc2\x9b"

static DrtReport *make_report(Fixture *fixture)
{
    for (int i = 0; i < 11; i++) {
        fixture_add(fixture, QUEUE,
                    "0 submit 0 1500000\n1 pass 0 1500000 =%s\n2 draw 0 500000 p1\n2 draw - - p1\n"
                    "2 dispatch - -",
                    ODD_NAME);
        fixture_end_frame(fixture, i == 5 ? 50 * MS : 10 * MS, 0, 1500000);
    }
    DrtRow mark = {DRT_TABLE_MARKS, 1};
    drt_row_set(&mark, DRT_MARK_TIME, 35 * MS);
    drt_row_set_text(&mark, DRT_MARK_TEXT, "Boss");
    drt_writer_add_row(fixture->writer, 0, &mark);
    drt_writer_add_note(fixture->writer, STREAM, "Ours");
    drt_writer_add_stream(fixture->writer, 2, &(DrtStreamDescription){"helper"});
    drt_writer_add_note(fixture->writer, 2, "Theirs");
    return drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
}

static void assert_no_controls(const char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (; *text; text = g_utf8_next_char(text))
        g_assert_true(*text == '\n' || !g_unichar_iscntrl(g_utf8_get_char(text)));
}

static JsonObject *parse_report(const DrtReport *report, DrtSession *session)
{
    g_autofree char *text = drt_report_to_json(report, session, NULL);
    assert_no_controls(text);
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    return json_node_dup_object(root);
}

static JsonObject *get_first(JsonObject *object, const char *name)
{
    return json_array_get_object_element(json_object_get_array_member(object, name), 0);
}

static void test_json(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(DrtReport) report = make_report(fixture);
    g_autoptr(JsonObject) json = parse_report(report, fixture->session);
    g_assert_cmpint(json_object_get_int_member(json, "frames"), ==, 11);
    g_assert_cmpint(json_object_get_int_member(json, "draws"), ==, 22);
    g_assert_cmpint(json_object_get_int_member(json, "dispatches"), ==, 11);
    g_assert_cmpint(json_object_get_int_member(json, "dropped_events"), ==, 0);
    JsonObject *times = json_object_get_object_member(json, "frame_ms");
    g_assert_cmpfloat(json_object_get_double_member(times, "mean"), ==, 14);
    g_assert_cmpfloat(json_object_get_double_member(times, "median"), ==, 10);
    g_assert_cmpfloat(json_object_get_double_member(times, "p99"), ==, 50);
    g_assert_cmpint(json_object_get_int_member(get_first(json, "marks"), "frame"), ==, 3);
    JsonObject *hitch = get_first(json, "hitches");
    g_assert_cmpint(json_object_get_int_member(hitch, "frame"), ==, 5);
    g_assert_cmpfloat(json_object_get_double_member(hitch, "ms"), ==, 50);
    g_assert_cmpstr(json_object_get_string_member(hitch, "cause"), ==, "unknown");
    g_assert_cmpstr(json_object_get_string_member(hitch, "detail"), !=, "");
    g_assert_cmpfloat(json_object_get_double_member(get_first(json, "passes"), "mean_ms"), ==, 1.5);
    g_assert_cmpstr(json_object_get_string_member(get_first(json, "passes"), "name"), ==,
                    "<b>\"%s\"\033[2J \xc2\x9b");
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(json, "notes")), ==, 1);
}

static void test_text(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(DrtReport) report = make_report(fixture);
    g_autofree char *text = drt_report_to_text(report, fixture->session, NULL);
    assert_no_controls(text);
    const char *const parts[] = {
        "/opt/game --level 3\n",
        "exited with status 3",
        "Draws        22\n",
        "     14.0 ms     10.0 ms     50.0 ms     50.0 ms     50.0 ms  Frame\n",
        "      500 µs     100.0 %           1      500 µs           1  000000000000000a  Opaque\n",
        "<b>\"%s\"\\x1b[2J",
        "unknown: ",
        " 3  Boss\n",
        "helper",
        "  Ours\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        drt_test_assert_contains(text, parts[i]);
}

static void test_no_gpu_work(void)
{
    g_autofree char *path = drt_test_dup_temp_path("empty.drawtime");
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){0}, NULL);
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_EXITED, 0, NULL));
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_autoptr(JsonObject) json = parse_report(report, session);
    g_assert_cmpint(json_object_get_int_member(json, "frames"), ==, 0);
    g_assert_true(
        json_object_get_null_member(json_object_get_object_member(json, "frame_ms"), "mean"));
    g_autofree char *text = drt_report_to_text(report, session, NULL);
    drt_test_assert_contains(text, "no GPU work");
    g_assert_null(drt_report_new(session, 1, 0, UINT32_MAX, NULL, NULL));
}

static void test_without_draws(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < 3; i++) {
        fixture_add(fixture, QUEUE, "0 submit 0 1000\n1 pass 0 1000\n2 dispatch 0 1000 p1");
        fixture_end_frame(fixture, 10 * MS, 0, 1000);
    }
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    g_autofree char *text = drt_report_to_text(report, fixture->session, NULL);
    g_assert_null(strstr(text, "overdraw"));
}

static void overwrite_table(const char *path, const char *table)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = '%s'",
        table);
    sqlite3 *database;
    sqlite3_stmt *query;
    g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_prepare_v2(database, sql, -1, &query, NULL), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_step(query), ==, SQLITE_ROW);
    off_t offset = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(database);

    int file = open(path, O_WRONLY | O_CLOEXEC);
    g_assert_cmpint(pwrite(file, "", 1, offset), ==, 1);
    close(file);
}

static void test_damaged(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(DrtReport) report = make_report(fixture);
    overwrite_table(fixture->path, "pipeline_details");
    g_assert_null(drt_report_to_text(report, fixture->session, NULL));
    g_assert_null(drt_report_to_json(report, fixture->session, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/report/json", test_json);
    g_test_add_func("/report/text", test_text);
    g_test_add_func("/report/no-gpu-work", test_no_gpu_work);
    g_test_add_func("/report/without-draws", test_without_draws);
    g_test_add_func("/report/damaged", test_damaged);
    return g_test_run();
}

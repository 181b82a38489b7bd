#include "tests/support/support.h"

#include <csv.h>

static DrtTestRun *run_verb(const char *const *arguments, const char *const *options)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)arguments);
    if (options)
        g_strv_builder_addv(builder, (const char **)options);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    DrtTestRun *run = drt_test_run_drawtime((const char *const *)all, NULL);
    drt_test_assert_status(run, 0);
    return run;
}

JsonObject *drt_test_report(const char *session, const char *const *options)
{
    g_autoptr(DrtTestRun) run = run_verb(DRT_STRV("report", "--json", session), options);
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(run->out, &error);
    g_assert_no_error(error);
    return json_node_dup_object(root);
}

DrtTestCsv *drt_test_export(const char *session, const char *const *options)
{
    g_autoptr(DrtTestRun) run = run_verb(DRT_STRV("export", session, "--format", "csv"), options);
    return drt_test_csv_parse(run->out);
}

typedef struct {
    DrtTestCsv *csv;
    GStrvBuilder *cells;
} Parse;

static void on_cell(void *text, size_t length, void *data)
{
    Parse *parse = data;
    g_autofree char *cell = g_strndup(text ? text : "", length);
    g_strv_builder_add(parse->cells, cell);
}

static void on_row(int terminator, void *data)
{
    Parse *parse = data;
    GStrv row = g_strv_builder_end(parse->cells);
    if (parse->csv->header) {
        g_assert_cmpuint(g_strv_length(row), ==, g_strv_length(parse->csv->header));
        g_ptr_array_add(parse->csv->rows, row);
    } else {
        parse->csv->header = row;
    }
}

static int is_never_space(unsigned char character)
{
    return 0;
}

DrtTestCsv *drt_test_csv_parse(const char *text)
{
    DrtTestCsv *csv = g_new0(DrtTestCsv, 1);
    csv->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    Parse parse = {csv, cells};

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_space_func(&parser, is_never_space);
    size_t length = strlen(text);
    g_assert_cmpuint(csv_parse(&parser, text, length, on_cell, on_row, &parse), ==, length);
    g_assert_cmpint(csv_fini(&parser, on_cell, on_row, &parse), ==, 0);
    csv_free(&parser);
    g_assert_nonnull(csv->header);
    return csv;
}

const char *drt_test_csv_get(const DrtTestCsv *csv, guint row, const char *column)
{
    g_assert_cmpuint(row, <, csv->rows->len);
    for (guint i = 0; csv->header[i]; i++) {
        if (g_str_equal(csv->header[i], column))
            return ((GStrv)csv->rows->pdata[row])[i];
    }
    g_error("There is no column \"%s\"", column);
    return NULL;
}

gint64 drt_test_csv_get_int(const DrtTestCsv *csv, guint row, const char *column)
{
    g_autoptr(GError) error = NULL;
    gint64 value = 0;
    g_ascii_string_to_signed(drt_test_csv_get(csv, row, column), 10, G_MININT64, G_MAXINT64, &value,
                             &error);
    g_assert_no_error(error);
    return value;
}

guint drt_test_csv_count(const DrtTestCsv *csv, const char *column, const char *value)
{
    guint count = 0;
    for (guint row = 0; row < csv->rows->len; row++)
        count += g_str_equal(drt_test_csv_get(csv, row, column), value);
    return count;
}

void drt_test_csv_free(DrtTestCsv *csv)
{
    g_strfreev(csv->header);
    g_ptr_array_unref(csv->rows);
    g_free(csv);
}

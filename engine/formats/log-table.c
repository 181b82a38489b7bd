#include "engine/formats/log-table.h"

#include "engine/formats/log-number.h"

#include <csv.h>
#include <glib/gi18n.h>
#include <math.h>

#define QUOTED_CHARACTERS 40
#define MAX_ROW_BYTES (1u << 20)

struct DrtLogTable {
    DrtLog *log;
    const char *const *wanted;
    char separator;
    char decimal_mark;   /* or 0 if the log does not show it */
    unsigned marks_seen; /* a bit for the point, and one for the comma */
    uint64_t header_row; /* rows count from 1, as in a spreadsheet */
    GPtrArray *names;    /* of the header's columns, or of the last row above it */
    GPtrArray *titles;   /* the header as it is written */
    GHashTable *facts;

    void (*on_row)(DrtLogTable *self);
    void (*take_row)(void *data);
    void *data;
    uint64_t row;
    int last_end; /* the character that ended the last row, or -1 at the end of the file */
    size_t open_bytes;
    GString *cells; /* each with its NUL */
    GArray *offsets;
};

static char *dup_name(const char *text)
{
    GString *name = g_string_new(NULL);
    for (; *text; text++) {
        if (g_ascii_isalnum(*text))
            g_string_append_c(name, g_ascii_tolower(*text));
    }
    return g_string_free(name, FALSE);
}

const char *drt_log_table_get_text(const DrtLogTable *self, int column)
{
    return (guint)column < self->offsets->len
               ? self->cells->str + g_array_index(self->offsets, size_t, column)
               : "";
}

static void add_cell(void *text, size_t size_bytes, void *data)
{
    DrtLogTable *self = data;
    g_array_append_val(self->offsets, self->cells->len);
    if (size_bytes)
        g_string_append_len(self->cells, text, (gssize)size_bytes);
    g_string_append_c(self->cells, '\0');
}

static void end_row(int end, void *data)
{
    DrtLogTable *self = data;
    self->row += !(end == '\n' && self->last_end == '\r' && !self->offsets->len);
    self->last_end = end;
    if (self->cells->len > self->offsets->len && !self->log->error)
        self->on_row(self);
    self->open_bytes = 0;
    g_string_truncate(self->cells, 0);
    g_array_set_size(self->offsets, 0);
}

static void begin_parsing(DrtLogTable *self, struct csv_parser *parser,
                          void (*on_row)(DrtLogTable *self))
{
    csv_init(parser, CSV_REPALL_NL);
    csv_set_delim(parser, self->separator);
    g_string_truncate(self->cells, 0);
    g_array_set_size(self->offsets, 0);
    self->on_row = on_row;
    self->row = 0;
    self->last_end = 0;
    self->open_bytes = 0;
}

static int find(const DrtLogTable *self, const char *names, guint from)
{
    g_auto(GStrv) choices = g_strsplit(names, "|", -1);
    for (GStrv name = choices; *name; name++) {
        for (guint i = from; i < self->names->len; i++) {
            if (g_str_equal(*name, self->names->pdata[i]))
                return (int)i;
        }
    }
    return DRT_NO_COLUMN;
}

int drt_log_table_find(DrtLogTable *self, const char *names)
{
    int column = find(self, names, 0);
    if (column != DRT_NO_COLUMN && find(self, self->names->pdata[column], column + 1) > column)
        drt_log_fail(self->log, _("two columns are named \"%s\". Remove one of them."),
                     (char *)self->titles->pdata[column]);
    return column;
}

static void survey_row(DrtLogTable *self)
{
    if (self->header_row) {
        for (int i = 0; i < (int)self->offsets->len; i++) {
            char mark = drt_log_number_find_mark(drt_log_table_get_text(self, i));
            self->marks_seen |= (mark == '.') | (mark == ',') << 1;
        }
        return;
    }
    for (guint i = 0; i < self->names->len; i++)
        g_hash_table_insert(self->facts, g_strdup(self->names->pdata[i]),
                            g_strdup(drt_log_table_get_text(self, (int)i)));
    g_ptr_array_set_size(self->names, 0);
    g_ptr_array_set_size(self->titles, 0);
    for (int i = 0; i < (int)self->offsets->len; i++) {
        g_ptr_array_add(self->names, dup_name(drt_log_table_get_text(self, i)));
        g_ptr_array_add(self->titles, g_strdup(drt_log_table_get_text(self, i)));
    }
    const char *const *wanted = self->wanted;
    while (*wanted && find(self, *wanted, 0) != DRT_NO_COLUMN)
        wanted++;
    self->header_row = *wanted ? 0 : self->row;
}

DrtLogTable *drt_log_table_new(DrtLog *log, const char *const *columns)
{
    g_autoptr(DrtLogTable) self = g_new(DrtLogTable, 1);
    *self = (DrtLogTable){
        log,
        columns,
        .names = g_ptr_array_new_with_free_func(g_free),
        .titles = g_ptr_array_new_with_free_func(g_free),
        .facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .cells = g_string_new(NULL),
        .offsets = g_array_new(FALSE, FALSE, sizeof(size_t)),
    };
    for (const char *separator = ",;\t|"; *separator && !self->header_row; separator++) {
        struct csv_parser parser;
        self->separator = *separator;
        g_hash_table_remove_all(self->facts);
        g_ptr_array_set_size(self->names, 0);
        begin_parsing(self, &parser, survey_row);
        csv_parse(&parser, log->head->str, log->head->len, add_cell, end_row, self);
        if (!self->header_row)
            csv_fini(&parser, add_cell, end_row, self);
        csv_free(&parser);
    }
    if (self->marks_seen == 2)
        self->decimal_mark = ',';
    else if (self->marks_seen == 1 || (!self->marks_seen && self->separator == ','))
        self->decimal_mark = '.';
    return self->header_row ? g_steal_pointer(&self) : NULL;
}

void drt_log_table_free(DrtLogTable *self)
{
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->titles);
    g_hash_table_unref(self->facts);
    g_string_free(self->cells, TRUE);
    g_array_unref(self->offsets);
    g_free(self);
}

const char *drt_log_table_get_fact(const DrtLogTable *self, const char *name)
{
    const char *text = g_hash_table_lookup(self->facts, name);
    return text ? text : "";
}

/* A header that is repeated, as on each page of a printed sheet. */
static bool is_header(const DrtLogTable *self)
{
    guint last = MIN(self->titles->len, self->offsets->len) - 1;
    for (guint i = 0; i <= last; i++) {
        if (!g_str_equal(drt_log_table_get_text(self, (int)i), self->titles->pdata[i]))
            return false;
    }
    return last > 0;
}

static bool is_total(const DrtLogTable *self)
{
    static const char *const words[] = {"total", "totals", "sum", "average",
                                        "mean",  "min",    "max", NULL};
    const char *first = self->cells->str;
    while (!*first && first < self->cells->str + self->cells->len)
        first++;
    g_autofree char *word = g_ascii_isalpha(*first) && !strchr(first, '.') ? dup_name(first) : NULL;
    return word && g_strv_contains(words, word);
}

static void check_row(DrtLogTable *self)
{
    if (self->row <= self->header_row || is_header(self) ||
        g_str_has_prefix(self->cells->str, "# "))
        return;
    if (is_total(self)) {
        drt_log_add_note(self->log, _("Row %lu sums up the log, and was left out."),
                         (gulong)self->row);
        return;
    }
    guint columns = self->titles->len;
    while (!*(char *)self->titles->pdata[columns - 1])
        columns--;
    if (self->last_end < 0 && self->offsets->len < columns) {
        drt_log_add_note(self->log, _("The log’s last row is cut short, and was left out."));
        return;
    }
    for (guint i = self->titles->len; i < self->offsets->len; i++) {
        if (*drt_log_table_get_text(self, (int)i))
            drt_log_fail(self->log,
                         ngettext("row %lu has %u cell, but the header has %u. If a number or a "
                                  "name there holds \"%c\", put it in quotes.",
                                  "row %lu has %u cells, but the header has %u. If a number or a "
                                  "name there holds \"%c\", put it in quotes.",
                                  self->offsets->len),
                         (gulong)self->row, self->offsets->len, self->titles->len, self->separator);
    }
    if (!self->log->error)
        self->take_row(self->data);
}

void drt_log_table_read(DrtLogTable *self, void (*take_row)(void *data), void *data)
{
    struct csv_parser parser;
    begin_parsing(self, &parser, check_row);
    self->take_row = take_row;
    self->data = data;
    drt_log_rewind(self->log);
    size_t size_bytes;
    do {
        const char *text = drt_log_read(self->log, &size_bytes);
        csv_parse(&parser, text, size_bytes, add_cell, end_row, self);
        self->open_bytes += size_bytes;
    } while (size_bytes && self->open_bytes < MAX_ROW_BYTES);
    csv_set_opts(&parser, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
    if (size_bytes || csv_fini(&parser, add_cell, end_row, self) != 0)
        drt_log_fail(self->log, _("row %lu does not end. Look there for a stray quotation mark."),
                     (gulong)self->row + 1);
    csv_free(&parser);
}

static double fail_cell(DrtLogTable *self, int column, const char *format)
{
    g_autofree char *text = g_utf8_make_valid(drt_log_table_get_text(self, column), -1);
    if (g_utf8_strlen(text, -1) > QUOTED_CHARACTERS)
        *g_utf8_offset_to_pointer(text, QUOTED_CHARACTERS) = '\0';
    drt_log_fail(self->log, format, text, (gulong)self->row, (char *)self->titles->pdata[column]);
    return NAN;
}

double drt_log_table_get_number(DrtLogTable *self, int column)
{
    double value;
    if (column == DRT_NO_COLUMN)
        return NAN;
    switch (
        drt_log_number_parse(drt_log_table_get_text(self, column), self->decimal_mark, &value)) {
    case DRT_NUMBER_AMBIGUOUS:
        return fail_cell(
            self, column,
            _("\"%s\" in row %lu, column %s, may have decimals or grouped thousands. Save the log "
              "without grouping, with commas between cells and points before decimals."));
    case DRT_NUMBER_INVALID:
        return fail_cell(
            self, column,
            _("\"%s\" in row %lu, column %s, is not a number. Correct it, or remove the row."));
    default:
        return value;
    }
}

double drt_log_table_get_duration(DrtLogTable *self, int column)
{
    double value = drt_log_table_get_number(self, column);
    return value < 0
               ? fail_cell(
                     self, column,
                     _("\"%s\" in row %lu, column %s, is negative. Correct it, or remove the row."))
               : value;
}

void drt_log_table_fail_row(DrtLogTable *self, const char *fault)
{
    drt_log_fail(self->log, _("in row %lu, %s"), (gulong)self->row, fault);
}

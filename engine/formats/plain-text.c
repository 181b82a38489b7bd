#include "engine/formats/plain-text.h"

#include "engine/analysis/units.h"

#define LABEL_COLUMNS 12
#define NUMBER_COLUMNS 12
#define LINE_COLUMNS 96

int drt_text_get_width(const char *text, int columns)
{
    return columns + (int)(strlen(text) - g_utf8_strlen(text, -1));
}

void drt_text_add_heading(GString *out, const char *heading)
{
    g_string_append_c(out, '\n');
    drt_append_line(out, "%s", heading);
}

void drt_text_add_fact(GString *out, const char *label, const char *text)
{
    if (*text)
        drt_append_line(out, "%-*s %s", drt_text_get_width(label, LABEL_COLUMNS), label, text);
}

void drt_text_add_row(GString *out, const char *const *cells, const char *text)
{
    g_autoptr(GString) row = g_string_new(NULL);
    for (; *cells; cells++)
        g_string_append_printf(row, " %*s", drt_text_get_width(*cells, NUMBER_COLUMNS - 1), *cells);
    drt_append_line(out, "%s%s%s", row->str, *text ? "  " : "", text);
}

void drt_text_add_listed(GString *list, const char *text)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", text);
}

void drt_text_add_paragraph(GString *out, int indent, const char *text)
{
    while (*text) {
        const char *end = text + strcspn(text, " ");
        while (*end) {
            const char *next = end + 1 + strcspn(end + 1, " ");
            /* A number stays with its unit. */
            if (indent + g_utf8_strlen(text, next - text) > LINE_COLUMNS &&
                (end == text || !g_ascii_isdigit(end[-1])))
                break;
            end = next;
        }
        drt_append_line(out, "%*s%.*s", indent, "", (int)(end - text), text);
        text = end + (*end == ' ');
    }
}

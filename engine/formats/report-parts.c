#include "engine/formats/report-parts.h"

#include <math.h>

#define LABEL_COLUMNS 12
#define NUMBER_COLUMNS 12
#define LINE_COLUMNS 96

/* The width for printf, which counts bytes, that takes up so many columns. */
static int get_width(const char *text, int columns)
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
        drt_append_line(out, "%-*s %s", get_width(label, LABEL_COLUMNS), label, text);
}

void drt_text_add_row(GString *out, const char *const *cells, const char *text)
{
    g_autoptr(GString) row = g_string_new(NULL);
    for (; *cells; cells++)
        g_string_append_printf(row, " %*s", get_width(*cells, NUMBER_COLUMNS - 1), *cells);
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

void drt_text_add_sample(GString *out, DrtFrameSample sample)
{
    g_autofree char *text = drt_frame_sample_describe(sample);
    if (drt_frame_sample_is_partial(sample))
        drt_text_add_paragraph(out, 2, text);
}

void drt_json_add_null(JsonBuilder *json, const char *name)
{
    json_builder_add_null_value(json_builder_set_member_name(json, name));
}

void drt_json_add_integer(JsonBuilder *json, const char *name, int64_t value)
{
    if (value == DRT_UNMEASURED)
        drt_json_add_null(json, name);
    else
        json_builder_add_int_value(json_builder_set_member_name(json, name), value);
}

void drt_json_add_number(JsonBuilder *json, const char *name, double value)
{
    if (isfinite(value))
        json_builder_add_double_value(json_builder_set_member_name(json, name), value);
    else
        drt_json_add_null(json, name);
}

void drt_json_add_boolean(JsonBuilder *json, const char *name, bool value)
{
    json_builder_add_boolean_value(json_builder_set_member_name(json, name), value);
}

void drt_json_add_text(JsonBuilder *json, const char *name, const char *text)
{
    if (text)
        json_builder_add_string_value(json_builder_set_member_name(json, name), text);
    else
        drt_json_add_null(json, name);
}

void drt_json_add_ms(JsonBuilder *json, const char *name, int64_t duration_ns)
{
    drt_json_add_number(json, name,
                        duration_ns == DRT_UNMEASURED ? NAN : (double)duration_ns / 1e6);
}

void drt_json_add_distribution(JsonBuilder *json, const char *name, const DrtDistribution *times)
{
    drt_json_begin_object(json, name);
    drt_json_add_ms(json, "mean", times->mean_ns);
    drt_json_add_ms(json, "median", times->median_ns);
    drt_json_add_ms(json, "p95", times->p95_ns);
    drt_json_add_ms(json, "p99", times->p99_ns);
    drt_json_add_ms(json, "min", times->min_ns);
    drt_json_add_ms(json, "max", times->max_ns);
    drt_json_add_integer(json, "samples", times->samples);
    json_builder_end_object(json);
}

void drt_json_add_sample(JsonBuilder *json, const char *name, DrtFrameSample sample)
{
    drt_json_begin_object(json, name);
    drt_json_add_integer(json, "read", sample.read);
    drt_json_add_integer(json, "of", sample.eligible);
    json_builder_end_object(json);
}

void drt_json_begin_object(JsonBuilder *json, const char *name)
{
    json_builder_begin_object(json_builder_set_member_name(json, name));
}

void drt_json_begin_array(JsonBuilder *json, const char *name)
{
    json_builder_begin_array(json_builder_set_member_name(json, name));
}

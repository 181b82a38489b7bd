#include "engine/formats/json-text.h"

#include "engine/wire/event.h"

#include <math.h>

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

void drt_json_add_nonzero(JsonBuilder *json, const char *name, uint64_t value)
{
    drt_json_add_integer(json, name, value ? (int64_t)value : DRT_UNMEASURED);
}

void drt_json_add_known_text(JsonBuilder *json, const char *name, const char *text)
{
    drt_json_add_text(json, name, text && *text ? text : NULL);
}

void drt_json_add_ms(JsonBuilder *json, const char *name, int64_t duration_ns)
{
    drt_json_add_number(json, name,
                        duration_ns == DRT_UNMEASURED ? NAN : (double)duration_ns / 1e6);
}

void drt_json_begin_object(JsonBuilder *json, const char *name)
{
    json_builder_begin_object(json_builder_set_member_name(json, name));
}

void drt_json_begin_array(JsonBuilder *json, const char *name)
{
    json_builder_begin_array(json_builder_set_member_name(json, name));
}

/* JSON-GLib 1.6 writes U+001F as it is, which JSON forbids, and the C1 controls, which terminals
 * obey. They can only be inside strings. */
static char *escape_remaining_controls(const char *text)
{
    GString *escaped = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character != '\n' && g_unichar_iscntrl(character))
            g_string_append_printf(escaped, "\\u%04x", character);
        else
            g_string_append_unichar(escaped, character);
    }
    return g_string_free(g_string_append_c(escaped, '\n'), FALSE);
}

char *drt_json_dup_text(JsonBuilder *json)
{
    g_autoptr(JsonNode) root = json_builder_get_root(json);
    g_autofree char *text = json_to_string(root, TRUE);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return escape_remaining_controls(valid);
}

#include "engine/formats/json-text.h"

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

char *drt_json_dup_text(JsonNode *root)
{
    g_autofree char *text = json_to_string(root, TRUE);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return escape_remaining_controls(valid);
}

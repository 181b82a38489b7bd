/* Reads what the program wrote, as text that is safe to show. */
#include "engine/session/reader.h"
#include "engine/session/writer.h"

static void read_output(DrtSession *self, GString *output)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->database, "SELECT data FROM output ORDER BY end_byte");
    while (output->len < 2 * DRT_MAX_OUTPUT_BYTES && drt_query_step(&query)) {
        size_t size_bytes;
        const char *bytes = drt_query_read_blob(&query, &size_bytes);
        if (bytes)
            g_string_append_len(output, bytes, size_bytes);
    }
    if (output->len > DRT_MAX_OUTPUT_BYTES)
        g_string_erase(output, 0, output->len - DRT_MAX_OUTPUT_BYTES);
}

/* Takes what follows an escape character, and returns where its sequence ends. */
static const char *skip_escape(const char *text)
{
    if (*text == ']') /* a title, which a bell or another escape ends */
        return text + strcspn(text, "\a\033\n");
    bool has_parameters = *text == '[';
    text += has_parameters;
    while (*text >= ' ' && *text <= (has_parameters ? '?' : '/'))
        text++;
    return text + g_ascii_isgraph(*text);
}

static bool has_open_line(const GString *text)
{
    return text->len && text->str[text->len - 1] != '\n';
}

char *drt_session_dup_output(DrtSession *self, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    drt_session_begin(self);
    read_output(self, output);
    if (!drt_session_end(self, error))
        return NULL;

    g_autofree char *valid = g_utf8_make_valid(output->str, output->len);
    g_string_truncate(output, 0);
    for (const char *at = valid; *at;) {
        gunichar character = g_utf8_get_char(at);
        at = g_utf8_next_char(at);
        if (character == '\033')
            at = skip_escape(at);
        else if (character == '\r' && *at != '\n' && has_open_line(output)) /* redraws progress */
            g_string_append_c(output, '\n');
        else if (!g_unichar_iscntrl(character) || character == '\n' || character == '\t')
            g_string_append_unichar(output, character);
    }
    return g_string_free(g_steal_pointer(&output), FALSE);
}

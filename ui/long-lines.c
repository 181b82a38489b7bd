#include "ui/long-lines.h"

#define MAX_LINE_CHARACTERS 1000

gboolean drt_append_in_lines(GString *to, const char *text, size_t max_bytes)
{
    guint column = 0;
    for (const char *at = text; *at; at++) {
        const gboolean starts_character = (*at & 0xc0) != 0x80;
        if (starts_character && to->len >= max_bytes)
            return FALSE;
        column = *at == '\n' ? 0 : column + starts_character;
        if (column > MAX_LINE_CHARACTERS) {
            g_string_append_c(to, '\n');
            column = 1;
        }
        g_string_append_c(to, *at);
    }
    return TRUE;
}

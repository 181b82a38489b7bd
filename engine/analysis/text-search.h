/* Finds what the user typed in a name, whatever its case. Any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Folded, and without space around it. */
static inline char *drt_text_dup_needle(const char *typed)
{
    g_autofree char *valid = g_utf8_make_valid(typed, -1);
    return g_utf8_casefold(g_strstrip(valid), -1);
}

/* The text may be any bytes. */
static inline bool drt_text_has(const char *text, const char *needle)
{
    /* Not strcasestr(), for which "I" and "i" differ in Turkish. */
    if (g_str_is_ascii(text)) {
        const size_t length = strlen(needle);
        while (*text && ((*text ^ *needle) & ~0x20 || g_ascii_strncasecmp(text, needle, length)))
            text++;
        return *text || !length;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    return strstr(folded, needle);
}

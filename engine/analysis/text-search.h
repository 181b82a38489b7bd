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
    if (g_str_is_ascii(text))
        return strcasestr(text, needle);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    return strstr(folded, needle);
}

#include "engine/agent/text.h"

#include "engine/wire/message.h"

#include <stdarg.h>
#include <stdio.h>

void drt_lines_add(DrtLines *text, const char *bytes, size_t size_bytes)
{
    if (!size_bytes)
        return;
    char *room = drt_array_add(&text->bytes, size_bytes);
    if (room)
        memcpy(room, bytes, size_bytes);
    text->has_failed |= !room;
}

void drt_lines_print(DrtLines *text, const char *format, ...)
{
    char words[128];
    va_list args;
    va_start(args, format);
    vsnprintf(words, sizeof words, format, args);
    va_end(args);
    drt_lines_put(text, words);
}

void drt_lines_add_field(DrtLines *text, const char *words, char end)
{
    size_t first = text->bytes.count;
    drt_lines_add(text, words, words ? strnlen(words, DRT_MAX_TEXT_BYTES) : 0);
    for (size_t i = first; i < text->bytes.count; i++) {
        if (text->bytes.at[i] == '\t' || text->bytes.at[i] == '\n')
            text->bytes.at[i] = ' ';
    }
    drt_lines_add(text, &end, 1);
}

/* The program's locale may have any decimal sign. */
void drt_lines_add_real(DrtLines *text, double value)
{
    char number[48];
    snprintf(number, sizeof number, "%g", value);
    size_t whole = strspn(number, "+-0123456789einfa");
    drt_lines_add(text, number, whole);
    if (number[whole])
        drt_lines_print(text, ".%s", number + whole + strcspn(number + whole, "0123456789"));
}

void drt_text_append(char *text, size_t text_bytes, const char *separator, const char *word)
{
    size_t length = strlen(text);
    snprintf(text + length, text_bytes - length, "%s%s", length && *word ? separator : "", word);
}

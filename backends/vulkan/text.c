#include "backends/vulkan/text.h"

#include "backends/vulkan/arguments.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void drt_vk_text_add(DrtVkText *text, const char *bytes, size_t size_bytes)
{
    if (!size_bytes)
        return;
    char *room = drt_array_add(&text->bytes, size_bytes);
    if (room)
        memcpy(room, bytes, size_bytes);
    text->has_failed |= !room;
}

void drt_vk_text_print(DrtVkText *text, const char *format, ...)
{
    char words[128];
    va_list args;
    va_start(args, format);
    vsnprintf(words, sizeof words, format, args);
    va_end(args);
    drt_vk_text_put(text, words);
}

void drt_vk_text_add_field(DrtVkText *text, const char *words, char end)
{
    size_t first = text->bytes.count;
    drt_vk_text_add(text, words, words ? strnlen(words, DRT_MAX_TEXT_BYTES) : 0);
    for (size_t i = first; i < text->bytes.count; i++) {
        if (text->bytes.at[i] == '\t' || text->bytes.at[i] == '\n')
            text->bytes.at[i] = ' ';
    }
    drt_vk_text_add(text, &end, 1);
}

/* The program's locale may have any decimal sign. */
void drt_vk_text_add_real(DrtVkText *text, double value)
{
    char number[48];
    snprintf(number, sizeof number, "%g", value);
    size_t whole = strspn(number, "+-0123456789einfa");
    drt_vk_text_add(text, number, whole);
    if (number[whole])
        drt_vk_text_print(text, ".%s", number + whole + strcspn(number + whole, "0123456789"));
}

void drt_vk_text_add_name(DrtVkText *text, const DrtVkName *names, size_t count, uint64_t value)
{
    const char *name = drt_vk_find_name(names, count, value);
    if (name)
        drt_vk_text_put(text, name);
    else
        drt_vk_text_print(text, "%" PRIu64, value);
}

void drt_vk_text_add_bits(DrtVkText *text, const DrtVkName *names, size_t count, uint64_t bits)
{
    for (; bits; bits &= bits - 1) {
        drt_vk_text_add_name(text, names, count, bits & -bits);
        if (bits & (bits - 1))
            drt_vk_text_put(text, " | ");
    }
}

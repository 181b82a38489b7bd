#include "backends/vulkan/text.h"

#include "engine/wire/resource.h"

#include <inttypes.h>
#include <stdio.h>

#define NUMBER_BYTES 24

static const char *get_word(const DrtVkName *names, uint64_t value, char number[NUMBER_BYTES])
{
    for (; names->name; names++) {
        if (names->value == value)
            return names->name;
    }
    snprintf(number, NUMBER_BYTES, "%" PRIu64, value);
    return number;
}

void drt_vk_append_name(char *text, size_t text_bytes, const char *separator,
                        const DrtVkName *names, uint64_t value)
{
    char number[NUMBER_BYTES];
    drt_text_append(text, text_bytes, separator, get_word(names, value, number));
}

void drt_vk_append_bits(char *text, size_t text_bytes, const DrtVkName *names, uint64_t bits)
{
    for (; bits; bits &= bits - 1)
        drt_vk_append_name(text, text_bytes, DRT_STAGE_SEPARATOR, names, bits & -bits);
}

void drt_vk_append_format(char *text, size_t text_bytes, VkFormat format)
{
    drt_vk_append_name(text, text_bytes, ", ", drt_vk_format_names, format);
}

void drt_vk_text_add_name(DrtLines *text, const DrtVkName *names, uint64_t value)
{
    char number[NUMBER_BYTES];
    drt_lines_put(text, get_word(names, value, number));
}

void drt_vk_text_add_bits(DrtLines *text, const DrtVkName *names, uint64_t bits)
{
    for (; bits; bits &= bits - 1) {
        drt_vk_text_add_name(text, names, bits & -bits);
        if (bits & (bits - 1))
            drt_lines_put(text, DRT_STAGE_SEPARATOR);
    }
}

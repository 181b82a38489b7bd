#include "backends/vulkan/text.h"

#include "backends/vulkan/arguments.h"

#include <inttypes.h>

void drt_vk_text_add_name(DrtLines *text, const DrtVkName *names, size_t count, uint64_t value)
{
    const char *name = drt_vk_find_name(names, count, value);
    if (name)
        drt_lines_put(text, name);
    else
        drt_lines_print(text, "%" PRIu64, value);
}

void drt_vk_text_add_bits(DrtLines *text, const DrtVkName *names, size_t count, uint64_t bits)
{
    for (; bits; bits &= bits - 1) {
        drt_vk_text_add_name(text, names, count, bits & -bits);
        if (bits & (bits - 1))
            drt_lines_put(text, " | ");
    }
}

/* Adds the names of Vulkan's values to the text of a row.
 *
 * A text is used by one thread at a time. */
#pragma once

#include "backends/vulkan/tables.h"
#include "engine/agent/text.h"

/* Both give a number where the table has no name. */
void drt_vk_text_add_name(DrtLines *text, const DrtVkName *names, size_t count, uint64_t value);
void drt_vk_text_add_bits(DrtLines *text, const DrtVkName *names, size_t count, uint64_t bits);

/* Puts Vulkan's values into words, by the tables of names. One that has no name gives its number.
 *
 * A text is used by one thread at a time. */
#pragma once

#include "backends/vulkan/dispatch.h"
#include "engine/agent/text.h"

/* To a list in a fixed buffer. */
void drt_vk_append_name(char *text, size_t text_bytes, const char *separator,
                        const DrtVkName *names, uint64_t value);
void drt_vk_append_bits(char *text, size_t text_bytes, const DrtVkName *names, uint64_t bits);
void drt_vk_append_format(char *text, size_t text_bytes, VkFormat format);

/* To the text of a row. */
void drt_vk_text_add_name(DrtLines *text, const DrtVkName *names, uint64_t value);
void drt_vk_text_add_bits(DrtLines *text, const DrtVkName *names, uint64_t bits);

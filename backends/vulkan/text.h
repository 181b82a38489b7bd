/* Builds the text of rows: lines of fields with tabs between them, alike in every locale.
 *
 * A text is used by one thread at a time. */
#pragma once

#include "backends/vulkan/tables.h"

typedef struct {
    DrtBytes bytes; /* without a NUL */
    bool has_failed;
} DrtVkText;

void drt_vk_text_add(DrtVkText *text, const char *bytes, size_t size_bytes);
/* For a few numbers and words, up to 127 bytes. */
__attribute__((format(printf, 2, 3))) void drt_vk_text_print(DrtVkText *text, const char *format,
                                                             ...);
/* The program's or the driver's words, with spaces for what would end the field, and then `end`. */
void drt_vk_text_add_field(DrtVkText *text, const char *words, char end);
void drt_vk_text_add_real(DrtVkText *text, double value);

/* Both give a number where the table has no name. */
void drt_vk_text_add_name(DrtVkText *text, const DrtVkName *names, size_t count, uint64_t value);
void drt_vk_text_add_bits(DrtVkText *text, const DrtVkName *names, size_t count, uint64_t bits);

static inline void drt_vk_text_put(DrtVkText *text, const char *words)
{
    drt_vk_text_add(text, words, strlen(words));
}

/* Leaves the column unset if the text is empty or memory ran out. */
static inline void drt_vk_set_text(DrtRow *row, unsigned column, const DrtVkText *text)
{
    if (text->bytes.count && !text->has_failed)
        drt_row_set_blob(row, column, text->bytes.at, (int64_t)text->bytes.count);
}

/* Builds text, alike in every locale: lists of words, and for rows lines of fields with tabs
 * between them.
 *
 * A text is used by one thread at a time. */
#pragma once

#include "engine/agent/array.h"
#include "engine/wire/tables.h"

/* Appends a word to a list in a fixed buffer, unless it is empty. */
void drt_text_append(char *text, size_t text_bytes, const char *separator, const char *word);

typedef struct {
    DrtBytes bytes; /* without a NUL */
    bool has_failed;
} DrtLines;

void drt_lines_add(DrtLines *text, const char *bytes, size_t size_bytes);
/* For a few numbers and words, up to 127 bytes. */
__attribute__((format(printf, 2, 3))) void drt_lines_print(DrtLines *text, const char *format, ...);
/* The program's or the driver's words, with spaces for what would end the field, and then `end`. */
void drt_lines_add_field(DrtLines *text, const char *words, char end);
void drt_lines_add_real(DrtLines *text, double value);

static inline void drt_lines_put(DrtLines *text, const char *words)
{
    drt_lines_add(text, words, strlen(words));
}

/* Leaves the column unset if the text is empty or memory ran out. */
static inline void drt_row_set_lines(DrtRow *row, unsigned column, const DrtLines *text)
{
    if (text->bytes.count && !text->has_failed)
        drt_row_set_blob(row, column, text->bytes.at, (int64_t)text->bytes.count);
}

#include "backends/opengl/arguments.h"

#include "engine/agent/text.h"
#include "engine/wire/resource.h"

#include <stdio.h>

static int compare_values(const void *value, const void *name)
{
    GLenum a = *(const GLenum *)value;
    GLenum b = ((const DrtGlName *)name)->value;
    return (a > b) - (a < b);
}

void drt_gl_append_word(char *text, size_t text_bytes, GLenum value)
{
    const DrtGlName *found =
        bsearch(&value, drt_gl_words, drt_gl_word_count, sizeof *found, compare_values);
    char number[16];
    snprintf(number, sizeof number, "0x%x", value);
    drt_text_append(text, text_bytes, ", ", found ? found->name : number);
}

static void describe_word(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    drt_gl_append_word(text, text_bytes, *(const GLenum *)data);
}

uint32_t drt_gl_word_arg(DrtGlBatch *batch, GLenum value)
{
    typeof(*batch->words) *word = &batch->words[(value ^ value >> 9) % DRT_COUNT(batch->words)];
    if (!word->detail || word->value != value)
        *word = (typeof(*word)){
            value, drt_recording_detail(&batch->recording, describe_word, &value, sizeof value)};
    return word->detail;
}

static void append_bits(char *text, size_t text_bytes, const DrtGlName *names, size_t count,
                        GLbitfield bits)
{
    for (size_t i = count; i--;) {
        if (bits == names[i].value) {
            drt_text_append(text, text_bytes, "", names[i].name);
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if ((bits & names[i].value) == names[i].value)
            drt_text_append(text, text_bytes, DRT_STAGE_SEPARATOR, names[i].name);
    }
}

static void describe_clears(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    append_bits(text, text_bytes, drt_gl_clears, drt_gl_clear_count, *(const GLbitfield *)data);
}

uint32_t drt_gl_clears_arg(DrtGlBatch *batch, GLbitfield bits)
{
    return drt_recording_detail(&batch->recording, describe_clears, &bits, sizeof bits);
}

static void describe_barriers(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    append_bits(text, text_bytes, drt_gl_barriers, drt_gl_barrier_count, *(const GLbitfield *)data);
}

uint32_t drt_gl_barriers_arg(DrtGlBatch *batch, GLbitfield bits)
{
    return drt_recording_detail(&batch->recording, describe_barriers, &bits, sizeof bits);
}

static void describe_text(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    snprintf(text, text_bytes, "%.*s", (int)size_bytes, (const char *)data);
}

uint32_t drt_gl_text_arg(DrtRecording *recording, const char *text)
{
    return drt_recording_detail(recording, describe_text, text, strlen(text));
}

uint32_t drt_gl_sum(const GLsizei *counts, GLsizei count)
{
    uint32_t sum = 0;
    for (GLsizei i = 0; counts && i < count; i++)
        sum += counts[i];
    return sum;
}

size_t drt_gl_copy_text(char *copy, size_t size_bytes, const char *text, GLsizei length)
{
    size_t most_bytes = length < 0 ? size_bytes - 1 : DRT_MIN((size_t)length, size_bytes - 1);
    size_t copied_bytes = text ? strnlen(text, most_bytes) : 0;
    if (copied_bytes)
        memcpy(copy, text, copied_bytes);
    copy[copied_bytes] = '\0';
    return copied_bytes;
}

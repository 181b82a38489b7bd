/* The args of commands, and the names of OpenGL's constants. Text is left to the worker.
 *
 * Those that take a batch are for its context's thread; the rest for any. */
#pragma once

#include "backends/opengl/batch.h"

/* Each gives the value for a string arg. */
uint32_t drt_gl_word_arg(DrtGlBatch *batch, GLenum value);
uint32_t drt_gl_clears_arg(DrtGlBatch *batch, GLbitfield bits);
uint32_t drt_gl_barriers_arg(DrtGlBatch *batch, GLbitfield bits);
uint32_t drt_gl_text_arg(DrtRecording *recording, const char *text);

/* A pointer may be an offset in a bound buffer. One into memory differs in each run, so it is 0. */
static inline bool drt_gl_is_offset(const void *pointer)
{
    return (uintptr_t)pointer < 1u << 27;
}

static inline uint32_t drt_gl_offset(const void *pointer)
{
    return drt_gl_is_offset(pointer) ? (uintptr_t)pointer : 0;
}

uint32_t drt_gl_sum(const GLsizei *counts, GLsizei count);

/* Of a format, a primitive, a type or a target, without "GL_"; or else its number. */
void drt_gl_append_word(char *text, size_t text_bytes, GLenum value);

/* Copies what fits of the program's text, which may be NULL, and returns the copy's length. A
 * length below 0 is that of text with a NUL. */
size_t drt_gl_copy_text(char *copy, size_t size_bytes, const char *text, GLsizei length);

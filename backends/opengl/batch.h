/* A batch: a context's commands from one flush to the next, which the tree shows as a submit with
 * one command buffer.
 *
 * It opens at the first command or label, with the level of detail that holds then. Once handed
 * over it is shared: the context's thread reads its queries (read-back.h), which no other can, and
 * the worker waits for that. Whichever lets go last puts it by for reuse.
 *
 * For the context's thread, unless a function says otherwise. */
#pragma once

#include "backends/opengl/context.h"

struct DrtGlBatch {
    DrtRecording recording;
    DrtSubmission submission;
    DrtGlContext *context; /* not for the worker */
    DrtGlDevice *device;
    DrtGlBatch *next; /* among the context's pending ones, or the spare ones */
    _Atomic unsigned holders;
    _Atomic bool is_read;

    uint32_t recorder_serial;
    uint32_t frame; /* in which it was opened */
    int64_t ended_ns;
    bool is_untimed; /* a timestamp is missing or unsound */
    bool is_detail;
    DRT_ARRAY(uint32_t) queries; /* a name for each slot */
    size_t returned_queries;     /* the first so many are back in the pool */
    DRT_ARRAY(uint64_t) ticks;
    DrtGlReadings readings;
    struct {
        GLenum value;
        uint32_t detail;
    } words[16]; /* the last few that were args */
};

DrtGlBatch *drt_gl_open_batch(DrtGlContext *context);

/* NULL if memory has run out. */
static inline DrtGlBatch *drt_gl_get_batch(DrtGlContext *context)
{
    return context->batch ?: drt_gl_open_batch(context);
}

/* Before the first command of a batch that is timed only as a whole. */
void drt_gl_batch_mark_start(DrtGlBatch *batch);
/* So that a program which never flushes takes bounded memory. */
bool drt_gl_batch_is_full(const DrtGlBatch *batch);

/* Ends the open batch and hands it over, if it has work. */
void drt_gl_submit(DrtGlContext *context);
/* Forgets the open batch, if there is one. */
void drt_gl_discard_batch(DrtGlContext *context);
/* Puts its queries up to `end` back in the pool. */
void drt_gl_return_queries(DrtGlBatch *batch, size_t end);
/* The context is done with one that it has handed over. */
void drt_gl_retire_batch(DrtGlBatch *batch);

/* The back end's functions, for the worker. */
bool drt_gl_batch_poll(DrtSubmission *submission);
void drt_gl_batch_release(DrtSubmission *submission);

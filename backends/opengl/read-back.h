/* Reads the queries of a context's batches.
 *
 * Only the thread on which a context is current can ask for a result, and asking stops a threaded
 * driver until it has caught up. So the agent asks after calls that flush or wait anyway, at most
 * every few milliseconds, about batches that have had time to finish, and reads only what is there.
 *
 * For the context's thread, unless a function says otherwise. */
#pragma once

#include "backends/opengl/batch.h"

#define DRT_GL_GPU_DISJOINT 0x8fbb /* only the headers of OpenGL ES have it */

void drt_gl_await_batch(DrtGlContext *context, DrtGlBatch *batch);

static inline bool drt_gl_has_unread(const DrtGlContext *context)
{
    return context->pending.oldest && drt_stream_is_timing(&context->device->stream);
}

/* Before a batch that times every command. A query may take a kilobyte in the driver, so those that
 * have finished are read first. False if many of an earlier detail frame's are still out. */
bool drt_gl_reclaim_queries(DrtGlContext *context);
/* When there is no spare timestamp query, and making more would stop the driver anyway. If there
 * are very many, it frees the first of an earlier batch that the GPU is still at work on. */
void drt_gl_read_early(DrtGlContext *context);

/* Reads those that have finished, if it is time to ask. With `is_idle` it always is. */
void drt_gl_collect(DrtGlContext *context, bool is_idle);

/* The context has ended. Any thread, and no call to OpenGL. */
void drt_gl_abandon_batches(DrtGlContext *context);
/* Any thread. */
void drt_gl_note_unread(DrtStream *stream);

/* OpenGL ES has one flag that says that the timers jumped, and reading clears it. The first reads
 * it for the agent; the second gives what the program should get, having read this. */
bool drt_gl_take_disjoint(DrtGlContext *context);
bool drt_gl_share_disjoint(DrtGlContext *context, bool is_disjoint);

/* Reads the queries of a context's batches, and ends its frames.
 *
 * Only the thread on which a context is current can ask for a result, and asking stops a threaded
 * driver until it has caught up. So the agent asks after calls that flush or wait anyway, at most
 * every few milliseconds, about batches that have had time to finish, and reads only what is
 * there. It waits only when the context is about to go.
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

/* After a call before which drt_gl_submit() was called. With `is_idle`, as after one that
 * waited for all the work, it reads whatever has finished, however recently. */
void drt_gl_settle(DrtGlContext *context, bool is_idle);

/* Before a call that ends the frames of programs which never swap. Others make such calls many
 * times in a pass, which would fall to pieces. */
static inline void drt_gl_submit_offscreen(DrtGlContext *context)
{
    if (!context->has_swapped)
        drt_gl_submit(context);
}

static inline void drt_gl_settle_offscreen(DrtGlContext *context)
{
    if (context->has_submitted)
        drt_gl_settle(context, false);
}

/* After a call that has read pixels into the program's memory, or into a buffer. */
void drt_gl_end_reading(DrtGlContext *context, const void *pixels);

void drt_gl_begin_swap(DrtGlContext *context);
void drt_gl_end_swap(DrtGlContext *context);
/* The program says that its frame has ended. */
void drt_gl_mark_frame(DrtGlContext *context);

/* The context is about to stop being current, in favour of another or of none. Never waits. */
void drt_gl_release(DrtGlContext *context, bool leaves_none);
/* It is about to end. Waits for its work, for a second at most. */
void drt_gl_drain(DrtGlContext *context);
/* It has ended. Any thread, and no call to OpenGL. */
void drt_gl_abandon_batches(DrtGlContext *context);
/* Any thread. */
void drt_gl_note_unread(DrtStream *stream);

/* OpenGL ES has one flag that says that the timers jumped, and reading clears it. The first reads
 * it for the agent; the second gives what the program should get, having read this. */
bool drt_gl_take_disjoint(DrtGlContext *context);
bool drt_gl_share_disjoint(DrtGlContext *context, bool is_disjoint);

/* What happens around the calls that flush, wait, swap or let go of a context: its batches are
 * read (read-back.h), and its frames end. The agent waits only when the context is about to go.
 *
 * For the context's thread. */
#pragma once

#include "backends/opengl/batch.h"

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

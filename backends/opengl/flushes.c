#include "backends/opengl/flushes.h"

#include "backends/opengl/arguments.h"
#include "backends/opengl/read-back.h"
#include "engine/agent/api.h"
#include "engine/agent/worker.h"

#define DRAIN_NS (1000 * DRT_MS)
#define DRAIN_STEP_NS 200000

static bool synchronise(DrtGlContext *context, DrtSync when)
{
    const DrtStream *stream = &context->device->stream;
    bool waits = stream->settings[DRT_SETTING_SYNC_MODE] == when && drt_stream_is_timing(stream) &&
                 !context->hold;
    if (waits)
        context->gl.Finish();
    return waits;
}

void drt_gl_settle(DrtGlContext *context, bool is_idle)
{
    bool has_submitted = context->has_submitted;
    context->has_submitted = false;
    drt_gl_collect(context, (has_submitted && synchronise(context, DRT_SYNC_SUBMIT)) || is_idle);
    if (context->has_swapped && context->pending.oldest)
        atomic_store_explicit(&context->queue->resting_ns, drt_now_ns(), memory_order_relaxed);
    if (has_submitted)
        drt_stream_add_boundary(&context->device->stream, DRT_DELIMITER_SUBMIT);
}

void drt_gl_end_reading(DrtGlContext *context, const void *pixels)
{
    if (context->has_swapped && drt_gl_is_offset(pixels))
        return;
    drt_gl_submit(context);
    drt_gl_settle(context, false);
}

/* Labels alone make no batch, and none outlives a frame. */
static void submit_frame(DrtGlContext *context)
{
    drt_gl_submit(context);
    if (!context->hold)
        drt_gl_discard_batch(context);
}

void drt_gl_begin_swap(DrtGlContext *context)
{
    context->has_swapped = true;
    drt_stream_offer_delimiter(&context->device->stream, DRT_DELIMITER_PRESENT);
    submit_frame(context);
}

void drt_gl_end_swap(DrtGlContext *context)
{
    drt_gl_settle(context, synchronise(context, DRT_SYNC_PRESENT));
    drt_stream_add_boundary(&context->device->stream, DRT_DELIMITER_PRESENT);
}

void drt_gl_mark_frame(DrtGlContext *context)
{
    drt_stream_offer_delimiter(&context->device->stream, DRT_DELIMITER_BOUNDARY);
    drt_gl_submit(context);
    drt_gl_settle(context, false);
    drt_api_mark_frame(&context->device->stream);
}

void drt_gl_drain(DrtGlContext *context)
{
    drt_gl_submit(context);
    context->has_submitted = false;
    if (!context->pending.oldest || context->hold || drt_worker_is_exiting())
        return;
    context->gl.Flush();
    int64_t limit_ns = drt_now_ns() + DRAIN_NS;
    for (drt_gl_collect(context, true); context->pending.oldest && drt_now_ns() < limit_ns;
         drt_gl_collect(context, true))
        drt_sleep_ns(DRAIN_STEP_NS);
}

/* It may be long before it is current again, so all that has finished is read. The release itself
 * flushes, and stops a threaded driver. */
void drt_gl_release(DrtGlContext *context, bool leaves_none)
{
    drt_gl_submit(context);
    drt_gl_settle(context, leaves_none);
}

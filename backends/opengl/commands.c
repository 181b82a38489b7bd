#include "backends/opengl/commands.h"

#include "backends/opengl/arguments.h"
#include "backends/opengl/flushes.h"
#include "backends/opengl/targets.h"

#define MIN_SPAN_NS 10000
#define MAX_DEFERRED_BYTES (1u << 20)

/* A deferred label is one of these, then its text with a NUL. */
typedef enum {
    BEGIN_LABEL,
    BEGIN_SAMPLE,
    END_LABEL,
    END_SAMPLE,
    INSERT_LABEL,
} LabelOp;

static void record_label(DrtRecording *recording, LabelOp op, const char *text)
{
    if (op == INSERT_LABEL)
        drt_recording_insert_label(recording, text);
    else if (op >= END_LABEL)
        drt_recording_end_label(recording, op == END_SAMPLE);
    else
        drt_recording_begin_label(recording, text, op == BEGIN_SAMPLE);
}

static void record_deferred_labels(DrtGlContext *context)
{
    DrtBytes *labels = &context->deferred_labels;
    for (size_t at = 0; at < labels->count; at += strlen(labels->at + at + 1) + 2)
        record_label(&context->batch->recording, labels->at[at], labels->at + at + 1);
    labels->count = 0;
}

static void end_pass(DrtRecording *recording)
{
    drt_recording_leave_pass(recording);
    drt_recording_after_pass(recording, 0);
}

void drt_gl_suspend_pass(DrtGlContext *context)
{
    DrtRecording *recording = &context->batch->recording;
    context->pass.is_suspended = drt_recording_is_in_pass(recording);
    context->pass.frame = context->device->stream.frame_count;
    if (context->pass.is_suspended)
        end_pass(recording);
    record_deferred_labels(context);
}

static bool has_new_targets(const DrtGlContext *context)
{
    return context->pass.is_stale || context->pass.framebuffer != context->draw_framebuffer;
}

static void begin_pass(DrtGlContext *context, DrtRecording *recording)
{
    DrtPassInfo pass = drt_gl_describe_targets(context, recording);
    pass.continues = context->pass.is_suspended && !has_new_targets(context) &&
                     context->pass.frame == context->device->stream.frame_count;
    context->pass = (typeof(context->pass)){context->draw_framebuffer};
    drt_recording_before_pass(recording, &pass);
    drt_recording_enter_subpass(recording, false);
}

static void follow_passes(DrtGlContext *context, DrtRecording *recording, DrtGlRole role)
{
    if (drt_recording_is_in_pass(recording) &&
        (role == DRT_GL_COPY || role == DRT_GL_DISPATCH || has_new_targets(context)))
        end_pass(recording);
    record_deferred_labels(context);
    if (!drt_recording_is_in_pass(recording) && (role == DRT_GL_DRAW || role == DRT_GL_CLEAR))
        begin_pass(context, recording);
}

/* The open batch, or a new one if that is full. */
static DrtGlBatch *get_room(DrtGlContext *context)
{
    if (context->batch && drt_gl_batch_is_full(context->batch) && !context->hold) {
        drt_gl_submit(context);
        drt_gl_discard_batch(context);
        drt_gl_settle(context, false);
    }
    return drt_gl_get_batch(context);
}

DrtRecord *drt_gl_add_command(DrtGlContext *context, uint8_t command, DrtGlRole role)
{
    DrtGlBatch *batch = context->hold ? NULL : get_room(context);
    if (!batch)
        return NULL;
    DrtRecording *recording = &batch->recording;
    const DrtRecordingOptions *options = &recording->state.options;
    uint32_t pipeline = 0;
    if (options->level <= DRT_MODE_RENDERPASS) {
        follow_passes(context, recording, role);
        if (role == DRT_GL_DRAW || role == DRT_GL_DISPATCH)
            pipeline = drt_gl_get_pipeline(context, role == DRT_GL_DRAW ? DRT_PIPELINE_GRAPHICS
                                                                        : DRT_PIPELINE_COMPUTE);
    } else if (!options->is_dormant) {
        record_deferred_labels(context);
        if (options->level > DRT_MODE_COMMANDBUFFER)
            drt_gl_batch_mark_start(batch);
    }
    /* llvmpipe starts on each command as it comes, and has been idle since the last. */
    if (context->can.cure == DRT_GL_FLUSH && options->level == DRT_MODE_DRAWCALL)
        recording->state.is_marked = false;
    DrtRecord *record =
        drt_recording_begin_command(recording, command, drt_gl_get_kind(role), pipeline);
    if (context->may_use_first && (role == DRT_GL_DRAW || role == DRT_GL_DISPATCH))
        drt_gl_begin_first_use(context);
    if (!context->may_use_first)
        context->quick = recording;
    return record;
}

/* A label that was open before the pass began mostly ends with it, which shows only at the next
 * command. Until then it waits, and so do those after it. */
static bool must_defer(const DrtGlContext *context, const DrtRecording *recording, LabelOp op)
{
    return context->hold || context->deferred_labels.count ||
           ((op == END_LABEL || op == END_SAMPLE) && drt_recording_is_in_pass(recording) &&
            !recording->state.pass_labels);
}

static void add_label(DrtGlContext *context, LabelOp op, const char *given, GLsizei length)
{
    DrtGlBatch *batch = drt_stream_is_timing(&context->device->stream) ? get_room(context) : NULL;
    if (!batch || batch->recording.state.options.is_dormant)
        return;
    char entry[1 + DRT_MAX_TEXT_BYTES];
    entry[0] = op;
    size_t size_bytes = 2 + drt_gl_copy_text(entry + 1, sizeof entry - 1, given, length);
    DrtBytes *deferred = &context->deferred_labels;
    if (!must_defer(context, &batch->recording, op)) {
        record_label(&batch->recording, op, entry + 1);
        return;
    }
    char *room = deferred->count < MAX_DEFERRED_BYTES ? drt_array_add(deferred, size_bytes) : NULL;
    if (room)
        memcpy(room, entry, size_bytes);
    drt_gl_interrupt(context);
}

void drt_gl_begin_label(DrtGlContext *context, const char *text, GLsizei length, bool is_sample)
{
    add_label(context, is_sample ? BEGIN_SAMPLE : BEGIN_LABEL, text, length);
}

void drt_gl_end_label(DrtGlContext *context, bool is_sample)
{
    add_label(context, is_sample ? END_SAMPLE : END_LABEL, NULL, 0);
}

void drt_gl_insert_label(DrtGlContext *context, const char *text, GLsizei length)
{
    add_label(context, INSERT_LABEL, text, length);
}

void drt_gl_end_rare_span(DrtGlContext *context, int64_t start_ns, DrtKind kind, uint8_t command)
{
    if (start_ns && drt_now_ns() - start_ns >= MIN_SPAN_NS)
        drt_stream_end_span(&context->device->stream, start_ns, kind, command, 0);
}

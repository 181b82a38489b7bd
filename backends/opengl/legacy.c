#include "backends/opengl/legacy.h"

#include "backends/opengl/arguments.h"
#include "backends/opengl/commands.h"

static void hold(DrtGlContext *context, DrtGlHold reason, DrtRecord *record)
{
    context->hold = reason;
    context->held.record = record;
    context->held.quick = context->quick;
    drt_gl_interrupt(context);
}

static void let_go(DrtGlContext *context)
{
    context->hold = DRT_GL_NOT_HELD;
    drt_gl_end_command(context, context->held.record);
}

/* After such a list, nothing tells whether a primitive is open. */
static void split_primitive(DrtGlContext *context)
{
    if (!atomic_exchange(&context->group->lists_split_primitives, true))
        drt_stream_note(&context->device->stream,
                        "A display list has a glBegin or a glEnd without the other, so a query "
                        "might fall inside a primitive. From then on, the commands of the contexts "
                        "that share it are counted but not timed.");
}

void drt_gl_begin_primitive(DrtGlContext *context, GLenum mode)
{
    if (context->hold == DRT_GL_IN_LIST)
        context->held.has_begun = true;
    if (context->hold || !context->can.is_compatible || mode > GL_PATCHES)
        return;
    DrtRecord *record = drt_gl_begin_command(context, DRT_GL_Begin, DRT_GL_DRAW);
    if (record)
        record->args[0] = drt_gl_word_arg(context->batch, mode);
    hold(context, DRT_GL_IN_PRIMITIVE, record);
    if (context->group->lists_split_primitives)
        let_go(context);
}

void drt_gl_end_primitive(DrtGlContext *context)
{
    if (context->hold == DRT_GL_IN_LIST) {
        if (!context->held.has_begun)
            split_primitive(context);
        context->held.has_begun = false;
    } else if (context->hold) {
        let_go(context);
        /* Only labels can have changed in a valid program, and some draw a million of these. */
        if (!context->deferred_labels.count)
            context->quick = context->held.quick;
    }
}

void drt_gl_new_list(DrtGlContext *context, GLuint list, GLenum mode)
{
    if (context->hold || !context->can.is_compatible || !list ||
        (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE))
        return;
    DrtRecord *record =
        mode == GL_COMPILE ? NULL : drt_gl_begin_command(context, DRT_GL_NewList, DRT_GL_DRAW);
    if (record)
        record->args[0] = list;
    context->held.has_begun = false;
    hold(context, DRT_GL_IN_LIST, record);
}

void drt_gl_end_list(DrtGlContext *context)
{
    if (context->hold != DRT_GL_IN_LIST)
        return;
    if (context->held.has_begun)
        split_primitive(context);
    let_go(context);
    drt_gl_end_call_list(context);
}

void drt_gl_end_call_list(DrtGlContext *context)
{
    if (context->group->lists_use_programs)
        drt_gl_lose_program(context);
}

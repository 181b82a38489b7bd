/* What the generated hooks use to count or record a command, and the passes and labels around it.
 *
 * OpenGL has no passes. One opens at the first draw or clear, and lasts until work comes that is
 * for another framebuffer, or needs none. Uploads stay in whatever pass is open.
 *
 * For the context's thread. */
#pragma once

#include "backends/opengl/uses.h"

typedef enum {
    DRT_GL_DRAW,
    DRT_GL_CLEAR,
    DRT_GL_DISPATCH,
    DRT_GL_BARRIER,
    DRT_GL_UPLOAD,
    DRT_GL_COPY,
} DrtGlRole;

static inline DrtKind drt_gl_get_kind(DrtGlRole role)
{
    return role == DRT_GL_DRAW       ? DRT_KIND_DRAW
           : role == DRT_GL_DISPATCH ? DRT_KIND_DISPATCH
           : role == DRT_GL_BARRIER  ? DRT_KIND_BARRIER
                                     : DRT_KIND_TRANSFER;
}

/* Counts a command that needs no more. A clear must also find a render pass open, as it is where
 * draws are only counted, and a copy may end one, so it is quick only while dormant. */
static inline bool drt_gl_count_quickly(DrtGlContext *context, DrtGlRole role)
{
    DrtKind kind = drt_gl_get_kind(role);
    unsigned needed = role == DRT_GL_COPY    ? UINT16_MAX
                      : role == DRT_GL_CLEAR ? 1u << kind | 1u << DRT_KIND_DRAW
                                             : 1u << kind;
    struct DrtRecordingState *state = &context->quick->state;
    if ((state->quick_kinds & needed) != needed)
        return false;
    state->counts.of[kind - DRT_KIND_DRAW]++;
    return true;
}

DrtRecord *drt_gl_add_command(DrtGlContext *context, uint8_t command, DrtGlRole role);

/* If it returns a record, fill in the args, issue the command, and end it. */
static inline DrtRecord *drt_gl_begin_command(DrtGlContext *context, uint8_t command,
                                              DrtGlRole role)
{
    return drt_gl_count_quickly(context, role) ? NULL : drt_gl_add_command(context, command, role);
}

static inline void drt_gl_end_command(DrtGlContext *context, DrtRecord *record)
{
    if (context->first_use_ns)
        drt_gl_end_first_use(context);
    if (record)
        drt_recording_end_command(&context->batch->recording, record);
}

/* Ends the open batch's pass and its labels. The next batch of the frame may resume the pass. */
void drt_gl_suspend_pass(DrtGlContext *context);

/* A length below 0 is that of text with a NUL. */
void drt_gl_begin_label(DrtGlContext *context, const char *text, GLsizei length, bool is_sample);
void drt_gl_end_label(DrtGlContext *context, bool is_sample);
void drt_gl_insert_label(DrtGlContext *context, const char *text, GLsizei length);

/* For calls that mostly return at once, and may come by the thousand: only slow ones are shown. */
void drt_gl_end_rare_span(DrtGlContext *context, int64_t start_ns, DrtKind kind, uint8_t command);

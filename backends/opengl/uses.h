/* Which programs a context draws and dispatches with. A bind only notes the name, and the pipeline
 * is looked up when a command is listed or opens a pass.
 *
 * For the context's thread, after the program's call. */
#pragma once

#include "backends/opengl/batch.h"

typedef struct {
    GLenum type;
    GLbitfield bit;
    const char *name;
} DrtGlStage;

/* In the order of a pipeline, with compute last. */
#define DRT_GL_STAGES 8
extern const DrtGlStage drt_gl_stages[DRT_GL_STAGES];

static inline _Atomic bool *drt_gl_get_unused_flag(DrtGlGroup *group, GLuint program)
{
    return &group->may_be_unused[program % DRT_COUNT(group->may_be_unused)];
}

static inline void drt_gl_change_program(DrtGlContext *context)
{
    memset(context->pipelines, 0, sizeof context->pipelines);
    context->may_use_first = *drt_gl_get_unused_flag(context->group, context->program);
    if (context->follows_programs || context->may_use_first)
        drt_gl_interrupt(context);
}

/* A display list may have changed it. */
static inline void drt_gl_lose_program(DrtGlContext *context)
{
    context->is_program_unknown = true;
    drt_gl_change_program(context);
}

static inline void drt_gl_count_bind(DrtGlContext *context, bool is_redundant)
{
    struct DrtRecordingState *state =
        context->follows_programs ? &context->batch->recording.state : NULL;
    if (state && state->options.level == DRT_MODE_DRAWCALL) {
        state->binds++;
        state->redundant_binds += is_redundant;
    }
}

static inline void drt_gl_use_program(DrtGlContext *context, GLuint program)
{
    if (context->hold) {
        context->group->lists_use_programs = true;
        return;
    }
    drt_gl_count_bind(context, program == context->program && !context->is_program_unknown);
    context->program = program;
    context->is_program_unknown = false;
    drt_gl_change_program(context);
}

static inline void drt_gl_bind_program_pipeline(DrtGlContext *context, GLuint name)
{
    drt_gl_count_bind(context, name == context->program_pipeline);
    context->program_pipeline = name;
    drt_gl_change_program(context);
}

void drt_gl_use_program_stages(DrtGlContext *context, GLuint name, GLbitfield stages,
                               GLuint program);
void drt_gl_delete_program_pipelines(DrtGlContext *context, GLsizei count, const GLuint *names);
/* The program has shaders in assembly language, which are not followed. */
void drt_gl_note_assembly(DrtGlContext *context);

/* From KHR_debug or EXT_debug_label, for any type of object. */
void drt_gl_set_label(DrtGlContext *context, GLenum type, GLuint name, const char *text,
                      GLsizei length);

/* Before a draw or dispatch, if `may_use_first`. Drivers finish compiling a program when they know
 * the state that it is used with, so its first command is timed as a compile. */
void drt_gl_begin_first_use(DrtGlContext *context);
void drt_gl_end_first_use(DrtGlContext *context);

uint32_t drt_gl_find_pipeline(DrtGlContext *context, DrtPipelineKind kind);

static inline uint32_t drt_gl_get_pipeline(DrtGlContext *context, DrtPipelineKind kind)
{
    return context->pipelines[kind]
               ?: (context->pipelines[kind] = drt_gl_find_pipeline(context, kind));
}

/* Any thread, once the context has ended. */
void drt_gl_finish_program_uses(DrtGlContext *context);

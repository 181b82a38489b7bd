/* A context's framebuffer objects, and the description of a pass that draws to one or to the
 * window.
 *
 * For the context's thread, after the program's call. */
#pragma once

#include "backends/opengl/context.h"

#define DRT_GL_ALL_LAYERS UINT32_MAX

typedef struct {
    uint64_t image; /* its key; 0 is none */
    uint32_t level;
    uint32_t layer; /* or the face: the first that is drawn to */
    uint32_t layers;
    uint32_t samples; /* where they are the attachment's and not the image's */
} DrtGlAttachment;

static inline void drt_gl_bind_framebuffer(DrtGlContext *context, GLenum target, GLuint name)
{
    if (target == GL_FRAMEBUFFER || target == GL_READ_FRAMEBUFFER)
        context->read_framebuffer = name;
    if ((target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER) &&
        context->draw_framebuffer != name) {
        context->draw_framebuffer = name;
        if (!context->quick->state.options.is_dormant)
            drt_gl_interrupt(context);
    }
}

static inline GLuint drt_gl_get_framebuffer(const DrtGlContext *context, GLenum target)
{
    return target == GL_READ_FRAMEBUFFER ? context->read_framebuffer : context->draw_framebuffer;
}

void drt_gl_attach(DrtGlContext *context, GLuint framebuffer, GLenum point,
                   DrtGlAttachment attachment);
void drt_gl_set_framebuffer_parameter(DrtGlContext *context, GLuint framebuffer, GLenum name,
                                      GLint value);
void drt_gl_name_framebuffer(DrtGlContext *context, GLuint framebuffer, const char *label);
void drt_gl_delete_framebuffers(DrtGlContext *context, GLsizei count, const GLuint *names);

/* Of the framebuffer that is bound for drawing. */
DrtPassInfo drt_gl_describe_targets(DrtGlContext *context, DrtRecording *recording);

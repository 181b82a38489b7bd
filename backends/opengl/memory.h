/* A share group's buffers, textures and renderbuffers, for the Memory page.
 *
 * OpenGL does not say how much memory an object takes, nor where. So there is one heap, and sizes
 * are nominal: what the program asked for, with no padding. Bindings are followed, since asking for
 * one makes a threaded driver stop.
 *
 * For the context's thread, after the program's call, unless a function says otherwise. */
#pragma once

#include "backends/opengl/images.h"

/* For a stream that has just started. */
void drt_gl_add_heap(DrtGlDevice *device, const DrtGlContext *context);
/* For the worker. */
void drt_gl_sample_heap(DrtStream *stream, int64_t now_ns);

/* With 0, the binding is not known. */
static inline void drt_gl_bind_buffer(DrtGlContext *context, GLenum target, GLuint name)
{
    if (target == GL_ARRAY_BUFFER)
        context->buffers.array = name;
    else if (target == GL_ELEMENT_ARRAY_BUFFER)
        context->buffers.element = name;
    else if (target == GL_UNIFORM_BUFFER)
        context->buffers.uniform = name;
    else if (target == GL_PIXEL_UNPACK_BUFFER)
        context->buffers.unpack = name;
    else if (target == GL_SHADER_STORAGE_BUFFER)
        context->buffers.storage = name;
}

static inline void drt_gl_forget_buffers(DrtGlContext *context)
{
    context->buffers = (typeof(context->buffers)){0};
}

/* Without a name it is the one bound to the target. The usage is 0 for immutable storage. */
void drt_gl_define_buffer(DrtGlContext *context, GLenum target, GLuint name, GLsizeiptr size_bytes,
                          GLenum usage);
/* The kind is GL_BUFFER, GL_TEXTURE or GL_RENDERBUFFER. */
void drt_gl_delete_resources(DrtGlContext *context, GLenum kind, GLsizei count,
                             const GLuint *names);
void drt_gl_name_resource(DrtGlContext *context, GLenum kind, GLuint name, const char *text,
                          GLsizei length);

/* With the group's lock, whenever an image's shape is given. Returns its id, or 0. */
uint64_t drt_gl_list_image(DrtGlGroup *group, uint64_t key, const DrtGlImage *image);
/* Any thread, once the group has no context. */
void drt_gl_finish_resources(DrtGlGroup *group);

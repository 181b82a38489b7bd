/* The shapes of a share group's textures and renderbuffers, as the program gave them. OpenGL ES
 * cannot be asked, and OpenGL only by binding.
 *
 * For the context's thread, after the program's call. */
#pragma once

#include "backends/opengl/context.h"

typedef struct {
    GLenum format;
    uint32_t width; /* of level 0 */
    uint32_t height;
    uint32_t depth; /* or layers, or faces */
    uint32_t levels;
    uint32_t samples;
    GLenum target;     /* 0 if no call said */
    uint64_t resource; /* its id on the Memory page, or 0 */
    bool is_immutable;
} DrtGlImage;

/* A target of GL_RENDERBUFFER means one of those, and any other a texture. */
static inline uint64_t drt_gl_image_key(GLenum target, GLuint name)
{
    return (uint64_t)(target == GL_RENDERBUFFER) << 32 | name;
}

void drt_gl_create_textures(DrtGlContext *context, GLenum target, GLsizei count,
                            const GLuint *names);
/* Without a name it is the one bound to the target, and without a target it has the one that it was
 * created with or is bound to. `image` is the shape of that level. */
void drt_gl_define_image(DrtGlContext *context, GLenum target, GLuint name, GLint level,
                         DrtGlImage image);
void drt_gl_define_view(DrtGlContext *context, GLenum target, GLuint name, GLuint original,
                        GLuint level, DrtGlImage view);
/* After mipmaps were generated. Which texture is bound is asked only as often as textures were
 * defined, since some programs generate them in every frame. */
void drt_gl_complete_levels(DrtGlContext *context, GLenum target, GLuint name);
void drt_gl_delete_images(DrtGlContext *context, GLenum target, GLsizei count, const GLuint *names);

/* The shape of one level, with a width of 0 if it is not known. */
DrtGlImage drt_gl_get_image(DrtGlGroup *group, uint64_t key, uint32_t level);

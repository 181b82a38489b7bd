#include "backends/opengl/images.h"

#include "backends/opengl/memory.h"

#define MAX_LEVEL 16

static const struct {
    GLenum target;
    GLenum binding;
    uint32_t version; /* of desktop OpenGL, which alone defines textures by name */
} targets[] = {
    {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
    {GL_RENDERBUFFER, GL_RENDERBUFFER_BINDING},
    {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D},
    {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
    {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY, 30},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, 30},
    {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, 31},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
    {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY, 40},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE, 32},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY, 32},
};

/* 0 for a proxy, which makes no image. */
static GLenum get_binding(GLenum target)
{
    for (size_t i = 0; i < DRT_COUNT(targets); i++) {
        if (targets[i].target == target)
            return targets[i].binding;
    }
    return 0;
}

static void keep(DrtGlGroup *group, uint64_t key, GLint level, DrtGlImage *image, bool has_storage)
{
    pthread_mutex_lock(&group->lock);
    DrtGlImage *known = drt_map_get_pointer(&group->images, key);
    if (known && known->width && level) {
        known->levels = DRT_MAX(known->levels, image->levels);
    } else if (known) {
        image->resource = known->resource;
        *known = *image;
    } else {
        known = drt_map_set_copy(&group->images, key, image, sizeof *image);
    }
    if (known && has_storage)
        known->resource = drt_gl_list_image(group, key, known);
    pthread_mutex_unlock(&group->lock);
}

void drt_gl_create_textures(DrtGlContext *context, GLenum target, GLsizei count,
                            const GLuint *names)
{
    /* With another target, the call may have failed and left the names as they were. */
    for (GLsizei i = 0; names && get_binding(target) && i < count; i++)
        keep(context->group, names[i], 0, &(DrtGlImage){.target = target}, false);
}

/* Asking a texture for its target is an error in some profiles, but it may still be bound. */
static GLenum find_target(DrtGlContext *context, GLuint name)
{
    const bool may_ask = name && context->hold != DRT_GL_IN_PRIMITIVE;
    for (size_t i = 0; may_ask && i < DRT_COUNT(targets); i++) {
        if (targets[i].target != GL_RENDERBUFFER && context->can.version >= targets[i].version &&
            (GLuint)drt_gl_get_integer(context, targets[i].binding) == name)
            return targets[i].target;
    }
    return 0;
}

void drt_gl_define_image(DrtGlContext *context, GLenum target, GLuint name, GLint level,
                         DrtGlImage image)
{
    if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        target = GL_TEXTURE_CUBE_MAP;
    target = target ?: drt_gl_get_image(context->group, name, 0).target ?: find_target(context, name);
    if (!name && get_binding(target) && context->hold != DRT_GL_IN_PRIMITIVE)
        name = drt_gl_get_integer(context, get_binding(target));
    if (!name || level < 0 || level > MAX_LEVEL)
        return;

    /* OpenGL 1.0 gave the number of components. */
    if (image.format >= 1 && image.format <= 4)
        image.format =
            (const GLenum[]){GL_LUMINANCE, GL_LUMINANCE_ALPHA, GL_RGB, GL_RGBA}[image.format - 1];
    image.target = target;
    image.width <<= level;
    image.height <<= level;
    image.depth = target == GL_TEXTURE_CUBE_MAP ? 6
                  : target == GL_TEXTURE_3D     ? image.depth << level
                                                : image.depth;
    image.is_immutable = image.levels > 0;
    image.levels = DRT_MAX(image.levels, (uint32_t)level + 1);
    image.samples = DRT_MAX(image.samples, 1);
    keep(context->group, drt_gl_image_key(target, name), level, &image, true);
    context->new_images += !image.is_immutable && !level && target != GL_RENDERBUFFER;
}

void drt_gl_complete_levels(DrtGlContext *context, GLenum target, GLuint name)
{
    if (!name && context->new_images && get_binding(target) && !context->hold) {
        name = drt_gl_get_integer(context, get_binding(target));
        context->new_images--;
    }
    DrtGlImage image = name ? drt_gl_get_image(context->group, name, 0) : (DrtGlImage){0};
    /* Immutable storage was given its levels, and a view has no storage. */
    if (!image.width || !image.resource || image.is_immutable)
        return;
    const uint32_t sides = image.width | (image.target == GL_TEXTURE_1D_ARRAY ? 0 : image.height) |
                           (image.target == GL_TEXTURE_3D ? image.depth : 0);
    image.levels = 32 - __builtin_clz(sides);
    keep(context->group, name, 1, &image, true);
}

void drt_gl_define_view(DrtGlContext *context, GLenum target, GLuint name, GLuint original,
                        GLuint level, DrtGlImage view)
{
    DrtGlImage image = drt_gl_get_image(context->group, original, level);
    image.format = view.format;
    image.levels = view.levels;
    image.depth = target == GL_TEXTURE_3D ? image.depth : DRT_MIN(view.depth, image.depth);
    image.target = target;
    image.resource = 0;
    if (name)
        keep(context->group, name, 0, &image, false);
}

void drt_gl_delete_images(DrtGlContext *context, GLenum target, GLsizei count, const GLuint *names)
{
    DrtGlGroup *group = context->group;
    pthread_mutex_lock(&group->lock);
    for (GLsizei i = 0; names && i < count; i++) {
        if (names[i])
            free(drt_map_remove_pointer(&group->images, drt_gl_image_key(target, names[i])));
    }
    pthread_mutex_unlock(&group->lock);
}

DrtGlImage drt_gl_get_image(DrtGlGroup *group, uint64_t key, uint32_t level)
{
    pthread_mutex_lock(&group->lock);
    const DrtGlImage *known = drt_map_get_pointer(&group->images, key);
    DrtGlImage image = known && level <= MAX_LEVEL ? *known : (DrtGlImage){0};
    pthread_mutex_unlock(&group->lock);
    if (image.width) {
        image.width = DRT_MAX(image.width >> level, 1);
        image.height = DRT_MAX(image.height >> level, 1);
        if (image.target == GL_TEXTURE_3D)
            image.depth = DRT_MAX(image.depth >> level, 1);
    }
    return image;
}

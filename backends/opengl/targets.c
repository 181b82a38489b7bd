#include "backends/opengl/targets.h"

#include "backends/opengl/arguments.h"
#include "backends/opengl/images.h"
#include "backends/opengl/surface.h"
#include "engine/agent/attachments.h"
#include "engine/agent/text.h"
#include "engine/wire/each.h"

enum {
    DEPTH_POINT = 8, /* after the colours */
    STENCIL_POINT,
    POINTS
};

typedef struct {
    DrtGlAttachment attachments[POINTS];
    uint32_t width; /* where it has none */
    uint32_t height;
    char label[128];
} Framebuffer;

/* It has no padding, so that it can be compared whole. */
typedef struct {
    uint64_t resource;
    GLenum format;
    uint32_t width;
    uint32_t height;
    uint32_t layers;
    uint32_t samples;
    uint16_t level;
    uint8_t role;
    bool is_in_text;
} Target;

_Static_assert(sizeof(Target) == 32, "no padding");

static Framebuffer *get_framebuffer(DrtGlContext *context, GLuint name)
{
    return name ? drt_map_get_pointer(&context->framebuffers, name)
                      ?: drt_map_set_copy(&context->framebuffers, name, &(Framebuffer){0},
                                          sizeof(Framebuffer))
                : NULL;
}

static void change(DrtGlContext *context, GLuint name)
{
    if (name == context->pass.framebuffer) {
        context->pass.is_stale = true;
        drt_gl_interrupt(context);
    }
}

static bool is_at(GLenum point, unsigned index)
{
    if (index < DEPTH_POINT)
        return point == GL_COLOR_ATTACHMENT0 + index;
    return point == GL_DEPTH_STENCIL_ATTACHMENT ||
           point == (index == DEPTH_POINT ? GL_DEPTH_ATTACHMENT : GL_STENCIL_ATTACHMENT);
}

void drt_gl_attach(DrtGlContext *context, GLuint framebuffer, GLenum point,
                   DrtGlAttachment attachment)
{
    Framebuffer *known = get_framebuffer(context, framebuffer);
    if (!(GLuint)attachment.image)
        attachment = (DrtGlAttachment){0};
    for (unsigned i = 0; known && i < POINTS; i++) {
        if (is_at(point, i) &&
            memcmp(&known->attachments[i], &attachment, sizeof attachment) != 0) {
            known->attachments[i] = attachment;
            change(context, framebuffer);
        }
    }
}

void drt_gl_set_framebuffer_parameter(DrtGlContext *context, GLuint framebuffer, GLenum name,
                                      GLint value)
{
    Framebuffer *known = get_framebuffer(context, framebuffer);
    if (known && name == GL_FRAMEBUFFER_DEFAULT_WIDTH)
        known->width = value;
    else if (known && name == GL_FRAMEBUFFER_DEFAULT_HEIGHT)
        known->height = value;
}

void drt_gl_name_framebuffer(DrtGlContext *context, GLuint framebuffer, const char *label)
{
    Framebuffer *known = get_framebuffer(context, framebuffer);
    if (known)
        drt_gl_copy_text(known->label, sizeof known->label, label, -1);
}

void drt_gl_delete_framebuffers(DrtGlContext *context, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; names && i < count; i++) {
        if (!names[i])
            continue;
        free(drt_map_remove_pointer(&context->framebuffers, names[i]));
        change(context, names[i]);
        if (names[i] == context->draw_framebuffer)
            drt_gl_bind_framebuffer(context, GL_DRAW_FRAMEBUFFER, 0);
        if (names[i] == context->read_framebuffer)
            drt_gl_bind_framebuffer(context, GL_READ_FRAMEBUFFER, 0);
    }
}

static size_t list_surface(DrtGlContext *context, Target *targets)
{
    const DrtGlSurface *surface = &context->surface;
    if (surface->drawable)
        drt_gl_update_surface(context);
    if (!surface->is_known)
        return 0;
    const bool has_role[] = {true, surface->has_depth, surface->has_stencil};
    size_t count = 0;
    for (size_t i = 0; i < DRT_COUNT(has_role); i++) {
        if (has_role[i])
            targets[count++] = (Target){0,
                                        surface->formats[i > 0],
                                        surface->width,
                                        surface->height,
                                        1,
                                        DRT_MAX(surface->samples, 1),
                                        0,
                                        DRT_ROLE_COLOUR + i,
                                        i < 2 || !surface->has_depth};
    }
    return count;
}

static size_t list_attachments(DrtGlContext *context, const Framebuffer *framebuffer,
                               Target *targets)
{
    size_t count = 0;
    for (unsigned i = 0; i < POINTS; i++) {
        const DrtGlAttachment *attachment = &framebuffer->attachments[i];
        if (!attachment->image)
            continue;
        DrtGlImage image = drt_gl_get_image(context->group, attachment->image, attachment->level);
        targets[count++] = (Target){
            .resource = image.resource,
            .format = image.format,
            .width = image.width,
            .height = image.height,
            .layers = attachment->layers == DRT_GL_ALL_LAYERS ? image.depth : attachment->layers,
            .samples = attachment->samples ?: image.samples,
            .level = attachment->level,
            .role = i < DEPTH_POINT ? DRT_ROLE_COLOUR : DRT_ROLE_DEPTH + i - DEPTH_POINT,
            /* Depth and stencil may be one image. */
            .is_in_text = i != STENCIL_POINT || attachment->image != attachment[-1].image,
        };
    }
    return count;
}

static void append_format(char *text, size_t text_bytes, GLenum format)
{
    if (format)
        drt_gl_append_word(text, text_bytes, format);
    else
        drt_text_append(text, text_bytes, ", ", "UNKNOWN");
}

static void describe_targets(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    const Target *targets = data;
    for (size_t i = 0; i < size_bytes / sizeof *targets; i++) {
        if (targets[i].is_in_text)
            append_format(text, text_bytes, targets[i].format);
    }
}

static void send_targets(const DrtDetail *detail, DrtStrings *strings, uint32_t id)
{
    const Target *target = (const Target *)detail->data;
    for (size_t i = 0; i < detail->size_bytes / sizeof *target; i++, target++) {
        char format[64] = "";
        append_format(format, sizeof format, target->format);
        drt_attachment_send(strings, id, i,
                            &(DrtAttachmentRow){target->role, target->resource, format,
                                                target->width, target->height, target->layers,
                                                target->level, target->samples});
    }
}

DrtPassInfo drt_gl_describe_targets(DrtGlContext *context, DrtRecording *recording)
{
    const Framebuffer *framebuffer = get_framebuffer(context, context->draw_framebuffer);
    Target targets[POINTS];
    size_t count = framebuffer                 ? list_attachments(context, framebuffer, targets)
                   : context->draw_framebuffer ? 0
                                               : list_surface(context, targets);
    DrtPassInfo pass = {.name = framebuffer ? drt_gl_text_arg(recording, framebuffer->label) : 0};
    /* What is drawn is the part that all of them have. */
    DRT_FOR_EACH (const Target, target, targets, count) {
        if (target->width) {
            pass.width = DRT_MIN(pass.width ?: UINT32_MAX, target->width);
            pass.height = DRT_MIN(pass.height ?: UINT32_MAX, target->height);
        }
    }
    if (!pass.width) {
        bool has_own_size = framebuffer && !count && framebuffer->width;
        pass.width = has_own_size ? framebuffer->width : (uint32_t)context->viewport;
        pass.height = has_own_size ? framebuffer->height : context->viewport >> 32;
    }
    pass.attachments = drt_recording_detail_with_rows(recording, describe_targets, send_targets,
                                                      targets, count * sizeof *targets);
    return pass;
}

#include "backends/opengl/surface.h"

#include "backends/opengl/window-system.h"

#define MEASURE_PERIOD_NS (100 * DRT_MS)

void drt_gl_set_viewport(DrtGlContext *context, GLsizei width, GLsizei height)
{
    DrtGlSurface *surface = &context->surface;
    context->viewport = (uint64_t)(uint32_t)height << 32 | (uint32_t)width;
    uint64_t *seen = &surface->viewports[context->viewport * DRT_GOLDEN_RATIO >> 59];
    surface->may_have_changed |= *seen != context->viewport;
    *seen = context->viewport;
}

/* The bits of red, green, blue, alpha, depth and stencil. Core profiles lack the old way to ask. */
static void read_bits(const DrtGlContext *context, GLint *bits)
{
    if (context->can.is_es || context->can.version < 30) {
        for (int i = 0; i < 6; i++)
            bits[i] = drt_gl_get_integer(context, GL_RED_BITS + i);
        return;
    }
    GLenum colour = drt_gl_get_integer(context, GL_DOUBLEBUFFER) ? GL_BACK_LEFT : GL_FRONT_LEFT;
    for (int i = 0; i < 6; i++) {
        GLenum point = i < 4 ? colour : i == 4 ? GL_DEPTH : GL_STENCIL;
        GLint type = GL_NONE;
        context->gl.GetFramebufferAttachmentParameteriv(
            GL_DRAW_FRAMEBUFFER, point, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &type);
        if (type != GL_NONE)
            context->gl.GetFramebufferAttachmentParameteriv(
                GL_DRAW_FRAMEBUFFER, point, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + i, &bits[i]);
    }
}

static void read_formats(DrtGlContext *context)
{
    static const struct {
        GLint bits[2];
        GLenum format;
    } formats[2][8] = {
        {{{8, 8}, GL_RGBA8},
         {{8, 0}, GL_RGB8},
         {{10, 2}, GL_RGB10_A2},
         {{10, 0}, GL_RGB10},
         {{5, 0}, GL_RGB565},
         {{5, 1}, GL_RGB5_A1},
         {{4, 4}, GL_RGBA4}},
        {{{24, 8}, GL_DEPTH24_STENCIL8},
         {{32, 8}, GL_DEPTH32F_STENCIL8},
         {{16, 0}, GL_DEPTH_COMPONENT16},
         {{24, 0}, GL_DEPTH_COMPONENT24},
         {{32, 0}, GL_DEPTH_COMPONENT32},
         {{0, 8}, GL_STENCIL_INDEX8}},
    };
    DrtGlSurface *surface = &context->surface;
    GLint bits[6] = {0};
    read_bits(context, bits);
    const GLint pairs[2][2] = {{bits[0], bits[3]}, {bits[4], bits[5]}};
    surface->formats[0] = GL_RGBA;
    surface->formats[1] = bits[4] ? GL_DEPTH_COMPONENT : 0;
    surface->has_depth = bits[4];
    surface->has_stencil = bits[5];
    for (size_t part = 0; part < 2; part++) {
        for (size_t i = 0; formats[part][i].format; i++) {
            if (!memcmp(formats[part][i].bits, pairs[part], sizeof pairs[part]))
                surface->formats[part] = formats[part][i].format;
        }
    }
    if (context->can.is_es || context->can.version >= 13)
        surface->samples = drt_gl_get_integer(context, GL_SAMPLES);
}

void drt_gl_update_surface(DrtGlContext *context)
{
    DrtGlSurface *surface = &context->surface;
    if ((surface->is_known && !surface->may_have_changed) || !drt_gl_may_call(context))
        return;
    /* A program whose viewports keep changing is not held up in each frame. */
    int64_t now_ns = drt_now_ns();
    if (surface->is_known && now_ns - surface->measured_ns < surface->quiet_ns)
        return;
    if (!surface->is_known) {
        /* A bind that failed has left some other framebuffer bound. */
        if (context->can.has_framebuffers && drt_gl_get_integer(context, GL_FRAMEBUFFER_BINDING))
            return;
        read_formats(context);
    }
    uint32_t width = 0;
    uint32_t height = 0;
    if (!drt_gl_measure_drawable(context, &width, &height))
        return;
    bool has_changed = width != surface->width || height != surface->height;
    if (has_changed)
        memset(surface->viewports, 0, sizeof surface->viewports);
    surface->quiet_ns =
        has_changed ? 0 : DRT_MIN(4 * surface->quiet_ns + DRT_MS / 8, MEASURE_PERIOD_NS);
    surface->width = width;
    surface->height = height;
    surface->measured_ns = now_ns;
    surface->is_known = true;
    surface->may_have_changed = false;
}

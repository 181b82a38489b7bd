#include "backends/opengl/abilities.h"

#include <stdio.h>

static const char *get_string(const DrtGlContext *context, GLenum name)
{
    return (context->gl.GetString ? (const char *)context->gl.GetString(name) : NULL) ?: "";
}

static void add_extensions(DrtBytes *list, const char *names)
{
    char *room = names ? drt_array_add(list, strlen(names) + 1) : NULL;
    if (room)
        *(char *)mempcpy(room, names, strlen(names)) = ' ';
}

static void read_extensions(DrtGlContext *context)
{
    DrtBytes *list = &context->can.extensions;
    add_extensions(list, "");
    if (context->can.version < 30) {
        add_extensions(list, get_string(context, GL_EXTENSIONS));
        return;
    }
    for (GLint i = 0, count = drt_gl_get_integer(context, GL_NUM_EXTENSIONS); i < count; i++)
        add_extensions(list, (const char *)context->gl.GetStringi(GL_EXTENSIONS, i));
}

bool drt_gl_has_extension(const DrtGlContext *context, const char *name)
{
    const DrtBytes *list = &context->can.extensions;
    char word[128];
    snprintf(word, sizeof word, " %s ", name);
    return list->count && memmem(list->at, list->count, word, strlen(word));
}

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

static void read_desktop_abilities(DrtGlContext *context)
{
    DrtGlAbilities *can = &context->can;
    can->is_compatible =
        can->version >= 32
            ? drt_gl_get_integer(context, GL_CONTEXT_PROFILE_MASK) &
                  GL_CONTEXT_COMPATIBILITY_PROFILE_BIT
            : can->version < 31 || drt_gl_has_extension(context, "GL_ARB_compatibility");
    can->has_framebuffers =
        can->version >= 30 || drt_gl_has_extension(context, "GL_EXT_framebuffer_object");
    can->has_query_buffers = can->version >= 44 ||
                             drt_gl_has_extension(context, "GL_ARB_query_buffer_object") ||
                             drt_gl_has_extension(context, "GL_AMD_query_buffer_object");
    can->has_clock = can->version >= 33 || drt_gl_has_extension(context, "GL_ARB_timer_query");
}

static void read_abilities(DrtGlContext *context, const char *renderer)
{
    static const char *const tilers[] = {"Mali",    "Adreno", "Turnip", "FD3", "FD4",
                                         "FD5",     "FD6",    "FD7",    "V3D", "VC4",
                                         "PowerVR", "Apple",  NULL};
    DrtGlAbilities *can = &context->can;
    read_extensions(context);
    if (can->is_es) {
        can->has_framebuffers = can->version >= 20;
        can->has_disjoint = drt_gl_has_extension(context, "GL_EXT_disjoint_timer_query");
        can->has_clock = can->has_disjoint && can->version >= 30;
    } else {
        read_desktop_abilities(context);
    }
    GLint bits = 0;
    if (can->has_clock || can->has_disjoint)
        context->gl.GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    can->timestamp_bits = DRT_MAX(bits, 0);
    can->is_tiled = has_any(renderer, tilers);
    if (strstr(renderer, "llvmpipe"))
        can->cure = strstr(renderer, "zink") ? DRT_GL_SPARE_QUERY : DRT_GL_FLUSH;
}

static uint32_t find_vendor_id(const char *vendor, const char *renderer)
{
    static const struct {
        const char *word;
        uint32_t id;
    } vendors[] = {{"NVIDIA", 0x10de}, {"nouveau", 0x10de}, {"AMD", 0x1002},
                   {"ATI ", 0x1002},   {"Intel", 0x8086},   {"llvmpipe", 0x10005}};
    for (size_t i = 0; i < DRT_COUNT(vendors); i++) {
        if (strstr(vendor, vendors[i].word) || strstr(renderer, vendors[i].word))
            return vendors[i].id;
    }
    return 0;
}

/* The version is like "4.6 (Core Profile) Mesa 24.2", "4.6.0 NVIDIA 580" or "OpenGL ES 3.2 ...". */
DrtStreamInfo drt_gl_describe_device(const DrtGlContext *context)
{
    const char *renderer = get_string(context, GL_RENDERER);
    const char *version = get_string(context, GL_VERSION);
    version += strcspn(version, "0123456789");
    const char *driver = version + strcspn(version, " ");
    if (!strncmp(driver, " (", 2))
        driver += strcspn(driver, ")");
    DrtStreamInfo info = {
        .api = context->can.is_es ? "OpenGL ES" : "OpenGL",
        .api_version = context->can.version_text,
        .device = renderer,
        .driver = driver + strspn(driver, ") "),
        .program = "",
        .engine = "",
        .vendor_id = find_vendor_id(get_string(context, GL_VENDOR), renderer),
        .may_present = context->surface.drawable,
    };
    if (drt_gl_has_extension(context, "GL_EXT_memory_object"))
        context->gl.GetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, info.address.uuid);
    return info;
}

bool drt_gl_context_examine(DrtGlContext *context, void *(*look_up)(const char *name))
{
    DrtGlAbilities *can = &context->can;
    drt_gl_load_table(&context->gl, look_up, false);
    const char *text = get_string(context, GL_VERSION);
    const char *version = text + strcspn(text, "0123456789");
    if (!version[0] || version[1] != '.' || !version[2])
        return false;
    memcpy(can->version_text, version, strlen("4.6"));
    can->version = (version[0] - '0') * 10 + version[2] - '0';
    can->is_es = !strncmp(text, "OpenGL ES", strlen("OpenGL ES"));
    if (can->is_es)
        drt_gl_load_table(&context->gl, look_up, true);
    const char *renderer = get_string(context, GL_RENDERER);
    read_abilities(context, renderer);
    can->holds_vertices = can->is_compatible && strstr(version, "Mesa");
    context->reader.targets = drt_gl_list_targets(context);
    return true;
}

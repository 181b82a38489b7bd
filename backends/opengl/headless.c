#include "backends/opengl/headless.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <string.h>

#define MAX_DEVICES 32
#define CALL(name) ((typeof(&(name)))get_address(#name))

static PFNEGLGETPROCADDRESSPROC get_address;
static EGLDeviceEXT devices[MAX_DEVICES];
static EGLint device_count;

bool drt_gl_headless_load(void)
{
    void *library = dlopen(DRT_GL_EGL_LIBRARY, RTLD_NOW);
    get_address = library ? (PFNEGLGETPROCADDRESSPROC)dlsym(library, "eglGetProcAddress") : NULL;
    if (!get_address)
        return false;
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)get_address("eglQueryDevicesEXT");
    if (!query || !query(MAX_DEVICES, devices, &device_count))
        device_count = 0;
    return true;
}

void *drt_gl_headless_look_up(const char *name)
{
    return (void *)get_address(name);
}

const char *drt_gl_headless_get_version(void)
{
    return CALL(eglQueryString)(EGL_NO_DISPLAY, EGL_VERSION) ?: "1.4";
}

static bool has_word(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += length) {
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    }
    return false;
}

static bool is_software_device(EGLDeviceEXT device)
{
    PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)get_address("eglQueryDeviceStringEXT");
    return has_word(query(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

/* Without a version it is a compatibility context, which lists its extensions in one string. */
static bool make_current(EGLDisplay display, EGLenum api, const EGLint *version)
{
    EGLContext context = CALL(eglBindAPI)(api)
                             ? CALL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, NULL, version)
                             : NULL;
    return context && CALL(eglMakeCurrent)(display, NULL, NULL, context);
}

bool drt_gl_headless_next(void)
{
    static EGLint next;
    static bool has_found;
    while (next < device_count) {
        EGLDeviceEXT device = devices[next++];
        if (has_found && is_software_device(device))
            continue;
        EGLDisplay display = CALL(eglGetPlatformDisplay)(EGL_PLATFORM_DEVICE_EXT, device, NULL);
        if (display && CALL(eglInitialize)(display, NULL, NULL) &&
            (make_current(display, EGL_OPENGL_API, NULL) ||
             make_current(display, EGL_OPENGL_ES_API,
                          (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE})))
            return has_found = true;
    }
    return false;
}

const char *drt_gl_headless_get_string(unsigned name)
{
    return (const char *)CALL(glGetString)(name) ?: "";
}

bool drt_gl_headless_is_software(void)
{
    const char *renderer = drt_gl_headless_get_string(GL_RENDERER);
    return strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe");
}

bool drt_gl_headless_has_extension(const char *name)
{
    return has_word(drt_gl_headless_get_string(GL_EXTENSIONS), name);
}

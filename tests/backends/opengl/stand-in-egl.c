/* Takes the place of libEGL.so.1, in front of the real one, for what no software driver does. Its
 * queries take three frames, and it ends the process if anyone waits for one before the last frame.
 *
 * DRT_FAULT_RENDERER renames the renderer. DRT_FAULT_DISJOINT sets the flag after the second swap.
 * With DRT_FAULT_INSTANT, the GPU has done all earlier work whenever a timestamp is issued.
 * With DRT_FAULT_LAG, a query is ready once so many more have been issued, and there may be only
 * MAX_NAMES of them. One thread. */
#include "tests/backends/opengl/workload/stage.h"

#include <dlfcn.h>
#include <string.h>

#define LATE_FRAMES 3
#define MAX_POLLS 8
#define MAX_NAMES 13000

#define REAL_EGL(name) ((typeof(&(name)))dlsym(real, #name))
#define REAL(name) ((typeof(&(name)))REAL_EGL(eglGetProcAddress)(#name))

static void *real;
static unsigned swaps, polls, issued, lag;
static unsigned issued_before[MAX_NAMES];
static unsigned ready_at[MAX_NAMES];
static GLuint64 issued_at[MAX_NAMES];
static bool is_disjoint;

/* The program finds the rest of EGL in it. */
__attribute__((constructor)) static void open_real(void)
{
    real = dlopen("libEGL.so", RTLD_NOW | RTLD_GLOBAL);
    lag = strtoul(getenv("DRT_FAULT_LAG") ?: "0", NULL, 10);
}

static void refuse(const char *what)
{
    fprintf(stderr, "The stand-in driver was %s.\n", what);
    _Exit(1);
}

static bool is_ready(GLuint name)
{
    return swaps >= ready_at[name % MAX_NAMES] || polls > MAX_POLLS ||
           (lag && issued - issued_before[name % MAX_NAMES] > lag);
}

static void query_counter(GLuint name, GLenum target)
{
    if (lag && name >= MAX_NAMES)
        refuse("asked for too many queries");
    issued_before[name % MAX_NAMES] = issued++;
    ready_at[name % MAX_NAMES] = swaps + LATE_FRAMES;
    REAL(glGetInteger64v)(GL_TIMESTAMP, (GLint64 *)&issued_at[name % MAX_NAMES]);
    REAL(glQueryCounter)(name, target);
    REAL(glFlush)(); /* or llvmpipe's times are wrong */
}

static void get_availability(GLuint name, GLenum what, GLuint *is_available)
{
    *is_available = is_ready(name);
    polls += !*is_available;
}

static void get_result(GLuint name, GLenum what, GLuint64 *result)
{
    if (!is_ready(name))
        refuse("asked for a result that was not there");
    REAL(glGetQueryObjectui64v)(name, what, result);
    if (getenv("DRT_FAULT_INSTANT"))
        *result = issued_at[name % MAX_NAMES];
}

static void finish(void)
{
    refuse("told to finish");
}

static void get_integer(GLenum name, GLint *value)
{
    REAL(glGetIntegerv)(name, value);
    if (name == GPU_DISJOINT) {
        *value = is_disjoint;
        is_disjoint = false;
    }
}

static const GLubyte *get_string(GLenum name)
{
    return name == GL_RENDERER ? (const GLubyte *)(getenv("DRT_FAULT_RENDERER") ?: "Stand-in")
                               : REAL(glGetString)(name);
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *procname)
{
    static const struct {
        const char *start;
        void *function;
    } own[] = {{"glQueryCounter", query_counter},     {"glGetQueryObjectuiv", get_availability},
               {"glGetQueryObjectui64v", get_result}, {"glFinish", finish},
               {"glGetIntegerv", get_integer},        {"glGetString", get_string}};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
        size_t length = strlen(own[i].start);
        if (!strncmp(procname, own[i].start, length) && procname[length] != 'i')
            return own[i].function;
    }
    return REAL_EGL(eglGetProcAddress)(procname);
}

EGLBoolean eglSwapBuffers(EGLDisplay dpy, EGLSurface surface)
{
    if (polls > MAX_POLLS)
        refuse("asked again and again for a result");
    polls = 0;
    is_disjoint |= ++swaps == 2 && getenv("DRT_FAULT_DISJOINT");
    return REAL_EGL(eglSwapBuffers)(dpy, surface);
}

EGLBoolean eglMakeCurrent(EGLDisplay dpy, EGLSurface draw, EGLSurface read, EGLContext ctx)
{
    if (draw && polls > MAX_POLLS)
        refuse("asked again and again for a result, in a context that came back");
    return REAL_EGL(eglMakeCurrent)(dpy, draw, read, ctx);
}

EGLContext eglGetCurrentContext(void)
{
    return REAL_EGL(eglGetCurrentContext)();
}

EGLBoolean eglQuerySurface(EGLDisplay dpy, EGLSurface surface, EGLint attribute, EGLint *value)
{
    return REAL_EGL(eglQuerySurface)(dpy, surface, attribute, value);
}

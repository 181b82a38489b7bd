/* The small library that is preloaded into every launched process, OpenGL or not. It has no
 * constructor and no state of a thread, and loads the agent (hooks.h) only once it has met a real
 * OpenGL function.
 *
 * Programs that link OpenGL reach its exports. Those have a symbol version that is the first but
 * not the default, which the loader binds to a plain reference and dlsym() does not see. Programs
 * that look functions up reach its dlsym(), which hooks only what the real one finds.
 *
 * Any thread. */
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>

#define DRT_GL_EXPORT __attribute__((visibility("default")))

/* Versions that every glibc has. Trying several would allocate, which dlsym() must not. */
#if defined __x86_64__
#define DRT_GL_DLSYM_VERSION "GLIBC_2.2.5"
#define DRT_GL_DLOPEN_VERSION "GLIBC_2.2.5"
#elif defined __i386__
#define DRT_GL_DLSYM_VERSION "GLIBC_2.0"
#define DRT_GL_DLOPEN_VERSION "GLIBC_2.1"
#elif defined __aarch64__
#define DRT_GL_DLSYM_VERSION "GLIBC_2.17"
#define DRT_GL_DLOPEN_VERSION "GLIBC_2.17"
#else
#define DRT_GL_DLSYM_VERSION "GLIBC_2.34"
#define DRT_GL_DLOPEN_VERSION "GLIBC_2.34"
#endif

typedef void *(*DrtGlDlsym)(void *handle, const char *name);

/* The C library's own. Whatever wraps it has no version. */
static inline DrtGlDlsym drt_gl_get_real_dlsym(void)
{
    return (DrtGlDlsym)dlvsym(RTLD_DEFAULT, "dlsym", DRT_GL_DLSYM_VERSION);
}

/* A library that is loaded already, and stays so until this is closed; or NULL. apitrace's dlopen()
 * would give its own in place of OpenGL's. */
static inline void *drt_gl_open_loaded(const char *name)
{
    typeof(&dlopen) real_dlopen = dlvsym(RTLD_DEFAULT, "dlopen", DRT_GL_DLOPEN_VERSION);
    return real_dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
}

/* Finds and remembers where an export leads. NULL if nothing in the process has the function. */
void *drt_gl_resolve(void *_Atomic *target, const char *name, const void *caller);

/* What the agent exports. The first gives a hook that calls `function`, or `function` itself. */
DRT_GL_EXPORT void *drt_gl_hook_symbol(const char *name, void *function);
DRT_GL_EXPORT const void *drt_gl_open_api(unsigned version);

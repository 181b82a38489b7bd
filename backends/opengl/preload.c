#include "backends/opengl/preload.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AGENT_NAME "libdrawtime-opengl.so"
#define NO_AGENT ((void *)-1)

static void *_Atomic agent;

static struct link_map *find_object(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* This library is preloaded through a link, and the agent lies beside the file itself. */
static void *load_agent(void)
{
    char path[PATH_MAX + sizeof AGENT_NAME];
    const struct link_map *self = find_object(&agent);
    if (!self || !realpath(self->l_name, path))
        return NO_AGENT;
    memcpy(strrchr(path, '/') + 1, AGENT_NAME, sizeof AGENT_NAME);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        fprintf(stderr,
                "drawtime: Cannot load the agent for OpenGL: %s. The program goes on without the "
                "profiler.\n",
                dlerror());
    return library ?: NO_AGENT;
}

static void *find_in_agent(const char *name)
{
    void *library = agent;
    return library && library != NO_AGENT ? drt_gl_get_real_dlsym()(library, name) : NULL;
}

static void *hook(const char *name, void *function)
{
    if (!agent)
        agent = load_agent();
    typeof(&drt_gl_hook_symbol) hook_symbol = find_in_agent("drt_gl_hook_symbol");
    return hook_symbol ? hook_symbol(name, function) : function;
}

/* In a library and what it depends on. If it is there, the library stays loaded. The executable
 * has no path, and is left out: its own entry for a function would lead back here. */
static void *find_in_library(const char *path, const char *name)
{
    void *library = *path ? drt_gl_open_loaded(path) : NULL;
    void *function = library ? drt_gl_get_real_dlsym()(library, name) : NULL;
    if (library && !function)
        dlclose(library);
    return function;
}

static void *find_near(const void *caller, const char *name)
{
    const struct link_map *object = find_object(caller);
    return object ? find_in_library(object->l_name, name) : NULL;
}

typedef struct {
    unsigned skipped;
    char path[PATH_MAX];
} Search;

static int take_path(struct dl_phdr_info *object, size_t size_bytes, void *data)
{
    Search *search = data;
    if (search->skipped--)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

/* One at a time, since dlopen() may not be called while the list is walked. */
static void *find_anywhere(const char *name)
{
    Search search;
    void *function = NULL;
    for (unsigned i = 0; !function && (search.skipped = i, dl_iterate_phdr(take_path, &search));
         i++)
        function = find_in_library(search.path, name);
    return function;
}

/* A plug-in's OpenGL is not among the global libraries, and a tail call hides the plug-in. */
void *drt_gl_resolve(void *_Atomic *target, const char *name, const void *caller)
{
    int saved_errno = errno;
    void *function = drt_gl_get_real_dlsym()(RTLD_NEXT, name)
                         ?: find_near(caller, name)
                         ?: find_anywhere(name);
    if (function)
        *target = function = hook(name, function);
    dlerror();
    errno = saved_errno;
    return function;
}

/* Then what comes next is the same for it as for this library. The kernel's own has no path. */
static bool is_just_before(const void *caller)
{
    const struct link_map *self = find_object(&agent);
    const struct link_map *before = self ? self->l_prev : NULL;
    if (before && before->l_prev && !strchr(before->l_name, '/'))
        before = before->l_prev;
    return before && before == find_object(caller);
}

/* NULL unless it is sure that the caller would get a function which has a hook. */
__attribute__((noinline)) static void *find_hook(DrtGlDlsym next, void *handle, const char *name,
                                                 const void *caller)
{
    int saved_errno = errno;
    void *function = handle != RTLD_NEXT || is_just_before(caller) ? next(handle, name) : NULL;
    if (!function && handle == RTLD_DEFAULT)
        function = find_near(caller, name);
    void *hooked = function ? hook(name, function) : NULL;
    dlerror();
    errno = saved_errno;
    return hooked == function ? NULL : hooked;
}

/* Not by a jump, so as to skip this library: before glibc 2.36, RTLD_NEXT would see its exports. */
__attribute__((noinline)) static void *find_after_self(DrtGlDlsym next, const char *name)
{
    void *volatile function = next(RTLD_NEXT, name);
    return function;
}

static bool is_gl_name(const char *name)
{
    name += *name == 'e';
    return name[0] == 'g' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

__attribute__((noinline)) static DrtGlDlsym get_next_dlsym(void)
{
    static _Atomic DrtGlDlsym next;
    if (!next)
        next = (DrtGlDlsym)drt_gl_get_real_dlsym()(RTLD_NEXT, "dlsym");
    return next;
}

/* Sanitizers and allocators call this before they are ready, so for other names it must use
 * nothing that they replace. It ends in a jump, since RTLD_NEXT and RTLD_DEFAULT depend on who
 * calls. */
DRT_GL_EXPORT void *dlsym(void *restrict handle, const char *restrict name)
{
    DrtGlDlsym next = get_next_dlsym();
    if (is_gl_name(name)) {
        const void *caller = __builtin_return_address(0);
        void *hooked = find_hook(next, handle, name, caller);
        if (hooked)
            return hooked;
        if (handle == RTLD_NEXT && is_just_before(caller))
            return find_after_self(next, name);
    }
    return next(handle, name);
}

/* For drawtime.h. A program with a current context has loaded the agent. */
DRT_GL_EXPORT const void *drawtime_open_gl_api(unsigned version);
const void *drawtime_open_gl_api(unsigned version)
{
    typeof(&drt_gl_open_api) open_api = find_in_agent("drt_gl_open_api");
    return open_api ? open_api(version) : NULL;
}

#include "backends/opengl/hooks.h"

#include "backends/opengl/preload.h"
#include "engine/agent/array.h"
#include "engine/agent/config.h"

#include <limits.h>
#include <string.h>

_Atomic bool drt_gl_lacks_lanes;

static int compare_names(const void *name, const void *proc)
{
    return strcmp(name, ((const DrtGlProc *)proc)->name);
}

static const DrtGlProc *find_proc(const char *name)
{
    return bsearch(name, drt_gl_procs, drt_gl_proc_count, sizeof *drt_gl_procs, compare_names);
}

static void *take_lane(const DrtGlProc *proc, void *function)
{
    size_t end = proc->first_lane + proc->lane_count;
    for (size_t lane = proc->first_lane; lane < end; lane++) {
        void *next = NULL;
        if (function == drt_gl_lanes[lane] ||
            atomic_compare_exchange_strong(&drt_gl_nexts[lane], &next, function) ||
            next == function)
            return drt_gl_lanes[lane];
    }
    drt_gl_lacks_lanes = true;
    return function;
}

void *drt_gl_hook_function(const char *name, void *function)
{
    const DrtGlProc *proc = function && name ? find_proc(name) : NULL;
    return proc ? take_lane(proc, function) : function;
}

/* ANGLE and its like have the same names for objects of their own, and call the system's OpenGL or
 * Vulkan, where they are profiled. A preloaded library only passes calls on. Mesa makes its own
 * library global, so that a plug-in's calls go there. */
static bool is_system_library(const char *path)
{
    static const char *const names[] = {"libGL.so.1",  "libGLX.so.0",    "libOpenGL.so.0",
                                        "libEGL.so.1", "libGLESv2.so.2", "libGLESv1_CM.so.1",
                                        "libGLX_",     "libEGL_"};
    const char *preloaded = secure_getenv("LD_PRELOAD");
    if (preloaded && *basename(path) && strstr(preloaded, basename(path)))
        return true;
    char real[PATH_MAX];
    const char *file = basename(realpath(path, real) ?: path);
    for (size_t i = 0; i < DRT_COUNT(names); i++) {
        if (!strncmp(file, names[i], strlen(names[i])) || !strcmp(basename(path), names[i]))
            return true;
    }
    return false;
}

/* A library that is hooked stays loaded, since lanes point into it for good. */
static bool may_hook(const void *function)
{
    static const void *_Atomic last_accepted;
    Dl_info library;
    if (!dladdr(function, &library))
        return false;
    if (library.dli_fbase == last_accepted)
        return true;
    if (!is_system_library(library.dli_fname) || !drt_gl_open_loaded(library.dli_fname))
        return false;
    last_accepted = library.dli_fbase;
    return true;
}

void *drt_gl_hook_symbol(const char *name, void *function)
{
    const DrtGlProc *proc = find_proc(name);
    return proc && !drt_is_bystander() && may_hook(function) ? take_lane(proc, function) : function;
}

/* Hands out hooks in place of OpenGL's functions.
 *
 * One name may stand for several functions in a process: libGL's, libGLESv2's, an overlay's. So a
 * hook has a few entry points, its *lanes*, and each calls exactly the function that it was handed
 * out for. Only the outermost hook on a thread does anything, which leaves out what overlays,
 * tracers and drivers call from within.
 *
 * Any thread. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    uint16_t first_lane;
    uint16_t lane_count;
} DrtGlProc;

/* Generated. The first is sorted by name; the others have an item for each lane. */
extern const DrtGlProc drt_gl_procs[];
extern const size_t drt_gl_proc_count;
extern void *const drt_gl_lanes[];
extern void *_Atomic drt_gl_nexts[];

/* Whether a function went without its hook, for want of a lane. */
extern _Atomic bool drt_gl_lacks_lanes;

/* For what a hooked *GetProcAddress has found, which may be NULL. */
void *drt_gl_hook_function(const char *name, void *function);

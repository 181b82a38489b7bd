/* Follows GLX and EGL: which contexts exist, which share objects, and which is current on a thread.
 *
 * For the hooks of their functions, on any thread. */
#pragma once

#include "backends/opengl/context.h"

typedef struct DrtGlSystem DrtGlSystem;

extern DrtGlSystem drt_gl_glx;
extern DrtGlSystem drt_gl_egl;

/* Like drt_gl_enter(), for calls that need no current context. False inside another hook. */
bool drt_gl_enter_window_call(void);
void drt_gl_leave_window_call(void);

/* After a call that made one, or gave NULL. */
void drt_gl_add_context(DrtGlSystem *system, void *display, void *handle, void *shared);
/* Before the call. Without a handle, all of the display's are destroyed. */
void drt_gl_destroy_contexts(DrtGlSystem *system, void *display, void *handle);

/* Before a call that makes a context current, or none; and after it, if it succeeded. */
void drt_gl_prepare_switch(DrtGlSystem *system, void *handle, uintptr_t drawable);
void drt_gl_switch(DrtGlSystem *system, void *display, void *handle, uintptr_t drawable);

/* Asks for the size of the current context's drawable, which may take a round trip to a server.
 * Nothing is written if the drawable has gone. False if it cannot ask just now. */
bool drt_gl_measure_drawable(const DrtGlContext *context, uint32_t *width, uint32_t *height);

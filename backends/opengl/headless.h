/* Opens an OpenGL context on each of EGL's devices, with no display, for the probe and the checkup.
 * It opens the library itself, so that they can speak where there is none. One thread. */
#pragma once

#include <stdbool.h>

#define DRT_GL_EGL_LIBRARY "libEGL.so.1"

/* False if the library cannot be loaded. */
bool drt_gl_headless_load(void);
void *drt_gl_headless_look_up(const char *name);
const char *drt_gl_headless_get_version(void);

/* Makes a context of the next device that has one current. False past the last. A software
 * renderer is passed over where there is a GPU, since Mesa always offers one. */
bool drt_gl_headless_next(void);

/* Of the current context. */
const char *drt_gl_headless_get_string(unsigned name); /* never NULL */
bool drt_gl_headless_is_software(void);
bool drt_gl_headless_has_extension(const char *name);

/* The little that the agent asks of Xlib, which it finds through the program's GLX and does not
 * link.
 *
 * Any thread that may use the display, once drt_gl_xlib_load() has returned on it or for its
 * context. */
#pragma once

#include <stdbool.h>

/* `library` is one that depends on Xlib. */
void drt_gl_xlib_load(void *library);

/* Xlib calls the newest of such handlers first, so GLX is still there for this one. */
void drt_gl_xlib_watch_closing(void *display, int (*handler)(void *display, void *codes));

/* An X error ends most programs, so those of this thread's calls between these two reach nobody.
 * If the first returns false, make no such call: it never waits for another thread. */
bool drt_gl_xlib_hide_errors(void *display);
void drt_gl_xlib_show_errors(void *display);

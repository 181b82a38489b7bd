/* The size and the formats of a context's default framebuffer. Asking for the size may take a round
 * trip to a server, so that is done only on a sign of change.
 *
 * For the context's thread. */
#pragma once

#include "backends/opengl/context.h"

/* A size that has not been seen is the sign that the window may have changed its own. */
void drt_gl_set_viewport(DrtGlContext *context, GLsizei width, GLsizei height);

/* Brings the context's `surface` up to date, while that is bound for drawing. */
void drt_gl_update_surface(DrtGlContext *context);

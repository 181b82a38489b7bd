/* What the driver says of a context: its version, its extensions and its device.
 *
 * For the context's thread. */
#pragma once

#include "backends/opengl/context.h"

/* Finds out what the current context can do. False if it gives no version. */
bool drt_gl_context_examine(DrtGlContext *context, void *(*look_up)(const char *name));
/* Its text is the driver's and the context's. */
DrtStreamInfo drt_gl_describe_device(const DrtGlContext *context);

bool drt_gl_has_extension(const DrtGlContext *context, const char *name);

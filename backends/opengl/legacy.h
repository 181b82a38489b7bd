/* Immediate mode and display lists.
 *
 * No query may stand between glBegin and glEnd, nor be compiled into a list. So a primitive is one
 * draw, as is a list that is called, or executed while it is compiled. What is only compiled is not
 * counted.
 *
 * For the context's thread: each goes before or after the call of its name, as commands.txt says.
 */
#pragma once

#include "backends/opengl/context.h"

void drt_gl_begin_primitive(DrtGlContext *context, GLenum mode);
void drt_gl_end_primitive(DrtGlContext *context);
void drt_gl_new_list(DrtGlContext *context, GLuint list, GLenum mode);
void drt_gl_end_list(DrtGlContext *context);
void drt_gl_end_call_list(DrtGlContext *context);

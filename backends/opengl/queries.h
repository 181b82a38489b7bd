/* The agent's query objects, which share a context's names with the program's.
 *
 * A program may use a name that it never asked for, test one or delete one. If that is the agent's,
 * the agent deletes it first, so the call finds what it would without a profiler, and never takes
 * the name again. That is why a name that the agent holds is checked before each later use.
 *
 * For the context's thread. */
#pragma once

#include "backends/opengl/context.h"

/* A query keeps the target of its first use, so each target has a pool. 0 if there are too many
 * already. */
GLuint drt_gl_take_query(DrtGlContext *context, DrtGlQueryPool *pool);
void drt_gl_give_query(DrtGlContext *context, DrtGlQueryPool *pool, GLuint name);

bool drt_gl_owns_query(DrtGlContext *context, GLuint name);

/* A name that was taken, or 0 if the program has claimed it since. */
static inline GLuint drt_gl_check_query(DrtGlContext *context, GLuint name)
{
    return !context->queries.has_yielded || drt_gl_owns_query(context, name) ? name : 0;
}

/* Before a call of the program's that names queries. */
void drt_gl_yield_queries(DrtGlContext *context, GLsizei count, const GLuint *names);

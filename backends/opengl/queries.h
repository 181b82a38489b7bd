/* The agent's query objects, which share a context's names with the program's.
 *
 * A program may use a name that it never asked for, test one or delete one. If that is the agent's,
 * the agent deletes it first, so the call finds what it would without a profiler, and never takes
 * the name again. That is why queries are held by an index, whose name may become 0.
 *
 * For the context's thread. */
#pragma once

#include "backends/opengl/context.h"

/* A query keeps the target of its first use, so each target has a pool. DRT_NO_SLOT if there are
 * too many already. */
uint32_t drt_gl_take_query(DrtGlContext *context, DrtGlQueryPool *pool);
void drt_gl_give_query(DrtGlContext *context, DrtGlQueryPool *pool, uint32_t index);

static inline GLuint drt_gl_get_query_name(const DrtGlContext *context, uint32_t index)
{
    return context->queries.names.at[index];
}

/* Before a call of the program's that names queries. */
void drt_gl_yield_queries(DrtGlContext *context, GLsizei count, const GLuint *names);

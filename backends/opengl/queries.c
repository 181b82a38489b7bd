#include "backends/opengl/queries.h"

/* A threaded driver stops to make names, so they come many at a time. */
#define NAMES_AT_ONCE 128
#define MAX_ROUNDS 64
#define MAX_TAKEN (1u << 19)

/* In place of 1 more than an index. */
#define PROGRAMS_OWN UINT64_MAX

static bool add_name(DrtGlContext *context, DrtGlQueryPool *pool, GLuint name)
{
    typeof(context->queries) *queries = &context->queries;
    return !drt_map_get(&queries->indices, name) && drt_array_push(&queries->names, name) &&
           drt_map_set(&queries->indices, name, queries->names.count) &&
           drt_array_push(pool, queries->names.count - 1);
}

/* The program's names are kept until the end, or the driver might give the same again. */
static void fill(DrtGlContext *context, DrtGlQueryPool *pool)
{
    DRT_ARRAY(GLuint) unwanted = {0};
    for (int round = 0; !pool->count && round < MAX_ROUNDS; round++) {
        GLuint names[NAMES_AT_ONCE] = {0};
        context->gl.GenQueries(NAMES_AT_ONCE, names);
        if (!names[0])
            break;
        for (size_t i = 0; i < NAMES_AT_ONCE; i++) {
            if (!add_name(context, pool, names[i]))
                drt_array_push(&unwanted, names[i]);
        }
    }
    if (unwanted.count)
        context->gl.DeleteQueries(unwanted.count, unwanted.at);
    drt_array_finish(&unwanted);
}

uint32_t drt_gl_take_query(DrtGlContext *context, DrtGlQueryPool *pool)
{
    while (pool->count && !drt_gl_get_query_name(context, pool->at[pool->count - 1]))
        pool->count--;
    if (!pool->count && context->queries.taken < MAX_TAKEN)
        fill(context, pool);
    if (!pool->count)
        return DRT_NO_SLOT;
    context->queries.taken++;
    return pool->at[--pool->count];
}

void drt_gl_give_query(DrtGlContext *context, DrtGlQueryPool *pool, uint32_t index)
{
    context->queries.taken--;
    drt_array_push(pool, index);
}

void drt_gl_yield_queries(DrtGlContext *context, GLsizei count, const GLuint *names)
{
    typeof(context->queries) *queries = &context->queries;
    for (GLsizei i = 0; names && i < count && context->hold != DRT_GL_IN_PRIMITIVE; i++) {
        uint64_t found = drt_map_get(&queries->indices, names[i]);
        bool is_agents = found && found != PROGRAMS_OWN;
        if (is_agents) {
            context->gl.DeleteQueries(1, &names[i]);
            queries->names.at[found - 1] = 0;
        }
        /* A display list uses its names later, without a call that shows them. */
        if (is_agents || (names[i] && context->hold == DRT_GL_IN_LIST))
            drt_map_set(&queries->indices, names[i], PROGRAMS_OWN);
    }
}

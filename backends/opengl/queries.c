#include "backends/opengl/queries.h"

/* A threaded driver stops to make names, so they come many at a time. */
#define NAMES_AT_ONCE 128
#define MAX_ROUNDS 64
#define MAX_TAKEN (1u << 19)

/* Drivers give names in runs, so an entry of the map has two bits for each of a run of names. */
#define RUN_NAMES 32

typedef enum {
    OWNER_NONE,
    OWNER_AGENT,
    OWNER_PROGRAM,
    OWNER_MASK
} Owner;

static uint64_t get_run(DrtGlContext *context, GLuint name)
{
    return drt_map_get(&context->queries.owners, name / RUN_NAMES + 1);
}

static Owner get_owner(DrtGlContext *context, GLuint name)
{
    return get_run(context, name) >> name % RUN_NAMES * 2 & OWNER_MASK;
}

static bool set_owner(DrtGlContext *context, GLuint name, Owner owner)
{
    uint64_t change = (uint64_t)(get_owner(context, name) ^ owner) << name % RUN_NAMES * 2;
    return drt_map_set(&context->queries.owners, name / RUN_NAMES + 1,
                       get_run(context, name) ^ change);
}

bool drt_gl_owns_query(DrtGlContext *context, GLuint name)
{
    return get_owner(context, name) == OWNER_AGENT;
}

static bool add_name(DrtGlContext *context, DrtGlQueryPool *pool, GLuint name)
{
    if (get_owner(context, name) != OWNER_NONE || !drt_array_push(pool, name))
        return false;
    bool is_noted = set_owner(context, name, OWNER_AGENT);
    pool->count -= !is_noted;
    return is_noted;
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

GLuint drt_gl_take_query(DrtGlContext *context, DrtGlQueryPool *pool)
{
    while (pool->count && !drt_gl_check_query(context, pool->at[pool->count - 1]))
        pool->count--;
    if (!pool->count && context->queries.taken < MAX_TAKEN)
        fill(context, pool);
    if (!pool->count)
        return 0;
    context->queries.taken++;
    return pool->at[--pool->count];
}

void drt_gl_give_query(DrtGlContext *context, DrtGlQueryPool *pool, GLuint name)
{
    context->queries.taken--;
    drt_array_push(pool, name);
}

void drt_gl_yield_queries(DrtGlContext *context, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; names && i < count && context->hold != DRT_GL_IN_PRIMITIVE; i++) {
        bool is_agents = drt_gl_owns_query(context, names[i]);
        if (is_agents) {
            context->gl.DeleteQueries(1, &names[i]);
            context->queries.has_yielded = true;
        }
        /* A display list uses its names later, without a call that shows them. */
        if (is_agents || (names[i] && context->hold == DRT_GL_IN_LIST))
            set_owner(context, names[i], OWNER_PROGRAM);
    }
}

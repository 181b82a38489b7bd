/* One run of an OpenGL program under `drawtime record`, with its session.
 *
 * Programs run on llvmpipe, or with DRT_TEST_GL=device on EGL's first device.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/tree.h"
#include "tests/support/support.h"

#define ON_ZINK "MESA_LOADER_DRIVER_OVERRIDE=zink"

typedef struct {
    DrtTestRun *run;
    char *path;
    DrtSession *session;
    const DrtStream *stream;
    uint32_t frame_count;
} GlTake;

void gl_takes_init(int *argc, char ***argv);
/* Marks the test as skipped if so. */
bool skip_on_device(void);

char *gl_dup_program(const char *name);

/* Records a program of this folder. `command` is its name and arguments; the other two lists may be
 * NULL. It must succeed, and the session must have the commands that it says it executed. */
GlTake *gl_take_record(const char *const *command, const char *const *options,
                       const char *const *environment);
/* For a scene of the workload, with a mode. */
GlTake *gl_take_scene(const char *scene, const char *mode, const char *const *environment);
GlTake *gl_take_open(const char *path);
void gl_take_free(GlTake *take);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GlTake, gl_take_free)

/* The program prints the same when it runs bare. */
void gl_take_assert_unchanged(const GlTake *take, const char *const *command,
                              const char *const *environment);
/* The only note has this in it; or with NULL, there is none. */
void gl_take_assert_note(const GlTake *take, const char *part);
/* Every frame with work has a GPU time, and so has every node but an empty label. */
void gl_take_assert_timed(const GlTake *take);

DrtTree *gl_take_load_tree(const GlTake *take, uint32_t frame, DrtTreeSide side);
/* A line for each node from some depth on, indented. A command's has its arguments, a piece that
 * continues another a "+", and what has no time a "?". */
char *gl_take_dup_outline(const GlTake *take, uint32_t frame, unsigned depth);
/* The first column of an SQL query's rows, joined by ", ". */
char *gl_take_dup_column(const GlTake *take, const char *sql);

#define assert_outline(take, frame, depth, expected)                                               \
    do {                                                                                           \
        g_autofree char *outline = gl_take_dup_outline((take), (frame), (depth));                  \
        g_assert_cmpstr(outline, ==, (expected));                                                  \
    } while (0)

#define assert_column(take, sql, expected)                                                         \
    do {                                                                                           \
        g_autofree char *column = gl_take_dup_column((take), (sql));                               \
        g_assert_cmpstr(column, ==, (expected));                                                   \
    } while (0)

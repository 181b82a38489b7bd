/* One run of a scene of drawtime-opencl-workload under `drawtime record`, with its journal and its
 * session. The functions assert. Main thread. */
#pragma once

#include "engine/analysis/tree.h"
#include "engine/session/rows.h"
#include "tests/support/support.h"

/* A command as the journal has it, and as the session does once they are matched. */
typedef struct {
    uint32_t queue;
    uint32_t frame;
    char *text; /* its function, name and arguments, between tabs */
    bool has_times;
    int64_t times_ns[4]; /* queued, submitted, start and end */

    const DrtTree *tree;
    const DrtNode *submit;
} PlayCommand;

typedef struct {
    char *path;
    DrtTestRun *run;
    GArray *commands; /* of PlayCommand, from the journal */
    uint32_t frames;  /* that it says have ended */
    char *facts;

    DrtSession *session;
    const DrtSessionInfo *info;
    const DrtStream *stream; /* the first */
    GPtrArray *trees;        /* of that */
    GArray *rows;            /* of PlayCommand, from those, frame by frame and track by track */
} Play;

/* Initialises GLib's tests and the environment. */
void plays_init(int *argc, char ***argv);
char *dup_workload_path(void);

/* `mode` and `fault` (see faults.c) may be NULL. */
Play *play_record(const char *scene, const char *mode, const char *fault);
/* Takes the path of a session that was made in another way. */
Play *play_load(char *path);
void play_free(Play *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Play, play_free)

/* The session has exactly the journal's commands, each on its queue and in its frame; with
 * `is_ordered`, in its place there. Any that has times of its own has those. */
void play_check_commands(Play *self, bool is_ordered);
/* The scene prints the same facts without a profiler. */
void play_check_facts(const Play *self, const char *scene);
/* The session has one note, which holds the text; or for NULL, none. */
void play_check_note(const Play *self, const char *text);

/* The first row of the answer, with "|" between its columns, and a line for each further row. */
char *play_query(const Play *self, const char *sql, int columns);
#define play_assert_query(play, sql, columns, expected)                                            \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autofree char *answer = play_query(play, sql, columns);                                  \
        g_assert_cmpstr(answer, ==, expected);                                                     \
    }                                                                                              \
    G_STMT_END

static inline const PlayCommand *play_get(const GArray *commands, guint index)
{
    return &g_array_index(commands, PlayCommand, index);
}

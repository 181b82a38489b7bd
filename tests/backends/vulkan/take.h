/* A take: one run of a scene, bare or under `drawtime record`, with all that it left behind.
 *
 * DRT_TEST_ICD names the manifest of a driver to use in place of the usual one. The validation
 * layer is looked for in VK_LAYER_PATH, or else where the system keeps layers. Built files are
 * found from the running test, so a build folder may be copied to another machine.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/tree.h"
#include "tests/backends/vulkan/script.h"
#include "tests/support/support.h"

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

typedef enum {
    SCENE_TEST_LAYER = 1 << 0,    /* it runs on faults/layer.h, as any with a fault does */
    SCENE_NO_VALIDATION = 1 << 1, /* it defeats the validation layer even when bare */
    SCENE_RECENT = 1 << 2,        /* it uses extensions that are newer than Vulkan 1.3.239 */
    SCENE_ODD_LABELS = 1 << 3,    /* the tree cannot have its labels as they were given */
    SCENE_OWN_FRAMES = 1 << 4,    /* its frames are not its calls to submit */
    SCENE_TILED = 1 << 5,         /* commands inside render passes have no times */
    SCENE_UNTIMED = 1 << 6,       /* nothing has */
    SCENE_ANY_TIMES = 1 << 7,     /* whether anything has is left open */
    SCENE_CPU_ONLY = 1 << 8,      /* it is not also played AS_GPU */
} SceneFlags;

typedef struct {
    const char *name;
    SceneFlags flags;
    const char *environment[5]; /* faults and settings */
    const char *note;           /* the pattern of a note that must be there, and of all */
    const char *test_name;      /* if not its own */
} Scene;

/* The agent reads timestamps in another way on a device that is not a CPU. */
#define AS_GPU "DRT_FAULT_DEVICE_TYPE=2"

#define BARE (-1) /* in place of a mode */

typedef struct {
    const DrtTree *tree;
    uint32_t node;
    const DrtTrack *track;
} TakeSubmit;

typedef struct {
    const Scene *scene;
    int mode;
    char *folder; /* of its gates and its session */
    char *path;
    DrtTestRun *run;

    /* Once it is finished: */
    Script *script;
    DrtSession *session; /* this and the rest only if it was recorded */
    const DrtSessionInfo *info;
    const DrtStream *stream; /* the default one */
    GPtrArray *trees;        /* of every frame of every stream */
    GArray *submits;         /* of TakeSubmit: by stream, then by queue, then in order */
} Take;

/* Initialises GLib's tests, such that one failure does not hide the next. */
void takes_init(int *argc, char ***argv);
/* A test for each element of an array of Scenes, or of structures that begin with one. */
#define ADD_SCENES(group, array, test)                                                             \
    add_scenes((group), (array), G_N_ELEMENTS(array), sizeof *(array), (test))
void add_scenes(const char *group, const void *array, size_t count, size_t element_bytes,
                GTestDataFunc test);

char *dup_built_path(const char *relative_path);
/* Whether a sanitizer spoke. */
bool has_complaint(const char *output);

/* The command for a scene, and its environment on top of ours. The folder may be NULL. */
GStrv scene_dup_argv(const Scene *scene, const char *gate_folder);
GStrv scene_dup_environment(const Scene *scene);
bool scene_is_validated(const Scene *scene);

/* Plays a scene with all its gates open. NULL, with the test marked as skipped, if the driver
 * lacks something. */
Take *take_play(const Scene *scene, int mode);
/* Its halves. With has_gates, the scene waits at each gate until it is opened. */
Take *take_start(const Scene *scene, int mode, bool has_gates);
bool take_finish(Take *take);
/* Starts it with gates under `drawtime run`, with an option or NULL. */
Take *take_start_dormant(const Scene *scene, const char *option);
/* Records such a take from that gate on, and finishes it. */
bool take_attach_at(Take *take, const char *gate);
/* The parts of those, for a test that starts or ends the process in its own way. */
Take *take_new(const Scene *scene, int mode);
void take_load(Take *take);
void take_free(Take *take);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Take, take_free)

/* Waits until the scene has printed this, and returns its journal so far. */
Script *take_wait_for(const Take *take, const char *text);
/* Waits until the session, still being recorded, has that many frames. */
void take_wait_for_frames(const Take *take, uint32_t count);
void take_open_gate(const Take *take, const char *name);

/* Runs a verb of drawtime on the session, which must succeed. */
DrtTestRun *take_run_verb(const Take *take, const char *const *arguments);
JsonObject *take_report(const Take *take);
DrtTree *take_load_tree(const Take *take, uint32_t frame, DrtTreeSide side);

/* Fails the test, naming the take, and is false, unless the condition holds. */
#define EXPECT(take, condition, ...) ((condition) ? true : take_fail((take), G_STRLOC, __VA_ARGS__))
#define EXPECT_EQUAL(take, seen, expected)                                                         \
    take_expect_equal((take), G_STRLOC, #seen, (seen), (expected))
#define EXPECT_TEXT(take, seen, expected)                                                          \
    take_expect_text((take), G_STRLOC, #seen, (seen), (expected))
bool take_fail(const Take *take, const char *where, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool take_expect_equal(const Take *take, const char *where, const char *what, gint64 seen,
                       gint64 expected);
bool take_expect_text(const Take *take, const char *where, const char *what, const char *seen,
                      const char *expected);

static inline bool is_measured(const DrtNode *node)
{
    return node->event.duration_ns != DRT_UNMEASURED;
}

static inline int64_t get_end_ns(const DrtNode *node)
{
    return node->event.start_ns + node->event.duration_ns;
}

/* What the agent knows of a context and of its share group, and which one a thread is using.
 *
 * All of it is followed from the program's calls, dormant or not, because asking the driver would
 * make a threaded one stop. Apart from monitors.h, the agent makes no call that could fail, and so
 * never touches the program's errors or its debug log.
 *
 * A context belongs to the thread on which it is current. A group's maps need its lock. */
#pragma once

#include "backends/opengl/device.h"
#include "backends/opengl/dispatch.h"
#include "backends/opengl/readings.h"

typedef struct DrtGlBatch DrtGlBatch;

typedef struct {
    unsigned references; /* under the lock of window-system.c */
    DrtGlDevice *device; /* from its first current context on */
    pthread_mutex_t lock;
    DrtMap programs; /* and shaders */
    DrtMap images;
    DrtMap resources;
    _Atomic uint32_t list_targets;    /* a bit for each counter's target that a display list uses */
    _Atomic bool may_be_unused[1024]; /* a program with such a name, since it was linked */
    _Atomic bool lists_use_programs;
    _Atomic bool lists_split_primitives; /* one has a glBegin or a glEnd without the other */
} DrtGlGroup;

/* Between these pairs of calls the agent can make none of its own. */
typedef enum {
    DRT_GL_NOT_HELD,
    DRT_GL_IN_PRIMITIVE, /* glBegin and glEnd */
    DRT_GL_IN_LIST,      /* glNewList and glEndList */
} DrtGlHold;

/* What a timestamp needs after it to be true. */
typedef enum {
    DRT_GL_NO_CURE,
    DRT_GL_FLUSH,
    DRT_GL_SPARE_QUERY,
} DrtGlCure;

typedef struct {
    uint32_t version; /* 46 for 4.6 */
    char version_text[8];
    bool is_es;
    bool is_compatible; /* it has glBegin and display lists */
    bool holds_vertices;
    bool is_tiled;
    bool has_framebuffers;
    bool has_query_buffers;
    bool has_disjoint;
    bool has_clock;
    uint32_t timestamp_bits; /* 0 without timer queries */
    DrtGlCure cure;
    DrtBytes extensions; /* each between spaces */
} DrtGlAbilities;

/* The default framebuffer. */
typedef struct {
    uintptr_t drawable; /* 0 if there is none */
    bool is_known;
    bool may_have_changed;
    bool has_depth;
    bool has_stencil;
    int64_t measured_ns;
    int64_t quiet_ns; /* for so long after that, it is not measured again */
    uint32_t width;
    uint32_t height;
    uint32_t samples;
    GLenum formats[2];      /* of colour, and of depth and stencil */
    uint64_t viewports[32]; /* sizes seen since its own last changed */
} DrtGlSurface;

typedef struct DrtGlContext {
    /* The open batch's recording while commands may go by its quick_kinds, else an idle one. */
    DrtRecording *quick;
    GLuint program;
    bool follows_programs; /* the open batch lists them */
    bool may_use_first;    /* the next draw or dispatch may be its program's first */
    int64_t first_use_ns;  /* when the command that is under way began, if it is */
    DrtGlHold hold;
    DrtGlBatch *batch; /* the open one, or NULL */

    DrtGlTable gl;
    DrtGlAbilities can;
    DrtGlGroup *group;
    DrtGlDevice *device; /* NULL until it is first current, and if it cannot be profiled */
    DrtGlQueue *queue;
    bool has_swapped;
    bool has_submitted; /* in the call that is under way */

    /* window-system.c's, under its lock. */
    struct DrtGlContext *next;
    struct DrtGlSystem *system;
    void *display;
    void *handle;
    unsigned users;
    bool is_destroyed;

    struct {
        DrtGlBatch *oldest;
        DrtGlBatch *newest;
        uint32_t details; /* how many of them are of detail frames */
        int64_t due_ns;
        DrtCalibration calibration;
        uint32_t starved; /* batches in a row for which the GPU kept pace with the program */
        int64_t calibration_due_ns;
        int64_t reading_ns; /* spent on that since the last batch */
        bool saw_disjoint;  /* the program did, and took the flag */
        bool owes_disjoint; /* the agent did */
    } pending;

    struct {
        DrtMap owners;
        DrtGlQueryPool timestamps;
        size_t taken;
        bool has_yielded; /* the program has claimed one of the agent's names */
    } queries;
    DrtGlReader reader;
    DrtGlMonitors monitors;

    struct {
        GLuint array;
        GLuint element;
        GLuint uniform;
        GLuint unpack;
        GLuint storage;
    } buffers;           /* that are bound, or 0 where that is not known */
    uint32_t new_images; /* that may yet have mipmaps generated */

    struct {
        DrtRecord *record; /* of the primitive or list that holds it, or NULL */
        DrtRecording *quick;
        bool has_begun; /* the list has a glBegin that awaits its glEnd */
    } held;

    DrtMap framebuffers;
    GLuint draw_framebuffer;
    GLuint read_framebuffer;
    DrtGlSurface surface;
    uint64_t viewport; /* its width, and in the high half its height */
    struct {
        GLuint framebuffer;
        bool is_stale;     /* its attachments have changed */
        bool is_suspended; /* by the end of a batch */
        uint32_t frame;    /* in which that was */
    } pass;                /* the open one, or the last */
    DrtBytes deferred_labels;

    DrtMap program_pipelines;
    GLuint program_pipeline;
    bool is_program_unknown;
    struct DrtGlObject *deleted_program;          /* but still in use */
    uint32_t pipelines[DRT_PIPELINE_COMPUTE + 1]; /* 0 until they are looked up */
} DrtGlContext;

typedef struct {
    DrtGlContext *context; /* NULL inside a hook, and if the current one is not profiled */
    DrtGlContext *current;
    bool is_in_window_call;
} DrtGlThread;

extern _Thread_local DrtGlThread drt_gl_thread __attribute__((tls_model("initial-exec")));
extern DrtRecording drt_gl_idle_recording;

/* A hook that gets no context only passes its call on. Otherwise it leaves at its end. */
static inline DrtGlContext *drt_gl_enter(void)
{
    DrtGlContext *context = drt_gl_thread.context;
    drt_gl_thread.context = NULL;
    return context;
}

static inline void drt_gl_leave(DrtGlContext *context)
{
    drt_gl_thread.context = context;
}

/* Makes the next command take the slow way, which looks at what has changed. */
static inline void drt_gl_interrupt(DrtGlContext *context)
{
    context->quick = &drt_gl_idle_recording;
}

/* Whether the agent may call OpenGL beside a command of the program's. */
static inline bool drt_gl_may_call(const DrtGlContext *context)
{
    return !context->hold && !context->group->lists_split_primitives;
}

static inline GLint drt_gl_get_integer(const DrtGlContext *context, GLenum name)
{
    GLint value = 0;
    context->gl.GetIntegerv(name, &value);
    return value;
}

/* `shared` may be NULL. Both need the lock of window-system.c. */
DrtGlContext *drt_gl_context_new(DrtGlContext *shared);
void drt_gl_context_free(DrtGlContext *context);

/* When it is first current. Sets its device, if it can be profiled. */
void drt_gl_context_start(DrtGlContext *context, void *(*look_up)(const char *name));

/* A context's objects for the driver's own counters: AMD's monitors, or Intel's queries.
 *
 * The hardware counts for one of them at a time, and a begin may fail. So these are the agent's
 * only calls that can raise an error: it sets the program's aside first, and gives it back when
 * asked. Once the program makes such an object of its own, the agent deletes all and makes no more.
 *
 * For the context's thread, unless a function says otherwise. */
#pragma once

#include "backends/opengl/offer.h"

typedef struct {
    GLuint handle; /* 0 for none */
    const DrtGlCounterPass *pass;
} DrtGlMonitor;

typedef struct {
    DRT_ARRAY(GLuint) all;
    DRT_ARRAY(DrtGlMonitor) idle;
    DRT_ARRAY(DrtGlMonitor) unwanted; /* begun, but their batches have gone */
    uint32_t busy_count;
    uint32_t busy_set;   /* of Intel's, the one that those are of */
    bool is_set_wanted;  /* another was, so none is begun until those are read */
    const char *refusal; /* why there are none for good, or NULL */
    GLenum program_error;
    DrtBytes results;
} DrtGlMonitors;

DrtGlMonitor drt_gl_begin_monitor(struct DrtGlContext *context, const DrtGlCounterPass *pass);
void drt_gl_end_monitor(struct DrtGlContext *context, DrtGlMonitor monitor);

/* False while its results are not there. Else it is given back, and `values`, which may be NULL,
 * gets one for each of its pass's numbers that the driver gave. */
bool drt_gl_read_monitor(struct DrtGlContext *context, DrtGlMonitor monitor, double *values);
/* In place of reading it. Any thread that has the context; it makes no call. */
void drt_gl_drop_monitor(struct DrtGlContext *context, DrtGlMonitor monitor);

/* Before each batch. Those that it will not need are deleted, which frees the hardware. */
void drt_gl_tidy_monitors(struct DrtGlContext *context, bool are_needed);
/* Before a call by which the program makes one of its own. */
void drt_gl_yield_monitors(struct DrtGlContext *context);
void drt_gl_finish_monitors(DrtGlMonitors *monitors);

/* What the program's glGetError() should give, having got this. */
static inline GLenum drt_gl_restore_error(DrtGlMonitors *monitors, GLenum error)
{
    const GLenum earlier = monitors->program_error;
    monitors->program_error = 0;
    return earlier ? earlier : error;
}

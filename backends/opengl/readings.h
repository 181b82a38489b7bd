/* Takes a batch's counter readings with queries and monitors, and turns their results into values.
 *
 * A target can have one active query, so the agent's gives way to the program's own, and the work
 * inside that has no value.
 *
 * For the context's thread, unless a function says otherwise. */
#pragma once

#include "backends/opengl/monitors.h"
#include "engine/agent/submission.h"

struct DrtGlBatch;

typedef DRT_ARRAY(uint32_t) DrtGlQueryPool; /* see queries.h */

typedef struct {
    uint32_t queries[DRT_GL_TARGETS]; /* a name for each target, or 0 */
    DrtGlMonitor monitor;
} DrtGlReading;

/* A batch's. */
typedef struct {
    DRT_ARRAY(DrtGlReading) taken;
    DRT_ARRAY(double) values; /* for each that has been read, one for each counter of the pass */
    size_t read_count;
    bool is_broken;
} DrtGlReadings;

/* A context's. */
typedef struct {
    DrtGlQueryPool pools[DRT_GL_TARGETS];
    uint32_t targets; /* a bit for each that it has */
    uint32_t active;  /* and for each that the program is using */
    bool is_in_list;
} DrtGlReader;

/* For the batch that is being opened. */
const DrtCounterPass *drt_gl_prepare_readings(struct DrtGlBatch *batch);
void drt_gl_begin_reading(DrtRecording *recording);
void drt_gl_finish_reading(DrtRecording *recording);
/* Ends the open batch's reading, if it has one and that can be done here. */
void drt_gl_close_reading(struct DrtGlContext *context);

/* Takes the results that are there. Returns whether it has them all. */
bool drt_gl_read_counters(struct DrtGlBatch *batch);
/* Gives back its queries. Any thread that has the context; it makes no call. */
void drt_gl_retire_readings(struct DrtGlBatch *batch);
/* For the worker. */
void drt_gl_get_counters(const DrtSubmission *submission, const DrtPart *part, uint32_t reading,
                         double *values);

/* Before the program's calls of these names. */
void drt_gl_before_query(struct DrtGlContext *context, GLenum target, bool is_active);
void drt_gl_before_list(struct DrtGlContext *context, bool is_in_list);

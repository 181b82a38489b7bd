/* One batch of command buffers on its way through a queue: what was submitted, and in the end its
 * timestamps. A back end embeds it in its own state for the execution, and reuses it.
 *
 * The submitting thread fills it in and hands it to the stream; from then on it is the worker's,
 * until that gives it back. */
#pragma once

#include "engine/agent/clock.h"
#include "engine/agent/links.h"
#include "engine/agent/recording.h"

/* The first two ticks are the submit's own. */
enum {
    DRT_TICK_START,
    DRT_TICK_END,
    DRT_TICK_FIRST_PART
};

/* One execution of a recording. A primary is followed by its secondaries, in pre-order. */
typedef struct {
    DrtRecording *recording;
    uint32_t first_tick; /* where its slots are among the ticks, or DRT_NO_SLOT */
    uint32_t first_name; /* where its objects are among the names */
    /* Of a primary that does not time itself, where the back end has: the ticks around it. */
    bool is_bracketed;
    uint32_t start_tick;
    uint32_t end_tick;
} DrtPart;

typedef struct DrtSubmission {
    struct DrtSubmission *next;
    struct DrtQueue *queue;
    int64_t submitted_ns;
    DrtMode level; /* of buffers that are begun now; in auto mode, of plain ones */
    bool is_auto;
    uint32_t timestamp_count;
    uint32_t frame;

    DrtCounts counts; /* of commands that are in no part */
    DRT_ARRAY(DrtPart) parts;
    DRT_ARRAY(DrtSyncPoint) waits; /* the worker fills in these two */
    DRT_ARRAY(DrtSyncPoint) signals;

    /* As things were named when it was submitted: 1 more than an offset in `text`, or 0. There
     * are no names when the program has given none. */
    DRT_ARRAY(uint32_t) names;
    uint32_t name;
    uint32_t queue_name;
    DrtBytes text;

    const uint64_t *ticks; /* once it has finished; NULL if it was not timed; 0 where missing */
    bool was_idle;         /* it has none because the device had nothing to do for it */
    DrtCalibration calibration; /* with them, from a back end that has no `calibrate` */
} DrtSubmission;

/* Adds a primary and its secondaries, holding a reference to each. */
bool drt_submission_add(DrtSubmission *submission, DrtRecording *recording);
/* Whether it wants timestamps from the back end before and after it, having none of its own. */
static inline bool drt_submission_brackets(const DrtSubmission *submission,
                                           const DrtRecording *primary)
{
    return submission->level <= DRT_MODE_COMMANDBUFFER && primary->state.has_work &&
           primary->state.options.level > DRT_MODE_COMMANDBUFFER;
}

/* Empties it for reuse. */
void drt_submission_clear(DrtSubmission *submission);
void drt_submission_finish(DrtSubmission *submission);

DrtCounts drt_submission_count_commands(const DrtSubmission *submission);
size_t drt_submission_count_records(const DrtSubmission *submission);

static inline const char *drt_submission_get_text(const DrtSubmission *submission, uint32_t name)
{
    return name ? submission->text.at + name - 1 : NULL;
}

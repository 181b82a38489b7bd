/* What the agent keeps of one recording of a command buffer, and where it wants timestamps.
 *
 * A recording is a list of fixed-size records with a side arena for text and details, which the
 * worker later turns into a tree (tree.h). It decides from its level where a *mark*, one
 * bottom-of-pipe timestamp, is needed, and has the back end write it. A mark serves as the end of
 * one thing and the start of the next, so none is written unless there was work since the last.
 * Marks that start something wait for the next work, because until then the buffer might turn out
 * to resume a suspended pass, before which nothing may stand.
 *
 * With counters, each command or run of commands also gets a *reading*, which the back end takes
 * with queries around it. A reading ends wherever a mark is due.
 *
 * A dormant recording only counts, and keeps what is needed to time it whole later.
 *
 * One thread records it, without locks. Once ended it does not change, and any thread that holds
 * a reference may read it. */
#pragma once

#include "engine/agent/array.h"
#include "engine/agent/counting.h"
#include "engine/wire/event.h"
#include "engine/wire/settings.h"

#include <stdatomic.h>

#define DRT_NO_SLOT UINT32_MAX

/* Set in a string arg that is an index into `objects`; clear in one that is a detail. */
#define DRT_ARG_OBJECT (UINT32_C(1) << 31)

/* The commands that every back end's table starts with. */
enum {
    DRT_COMMAND_SUBMIT = 1,
    DRT_COMMAND_BUFFER,
    DRT_COMMAND_SECONDARY,
    DRT_COMMAND_LABEL,
    DRT_COMMAND_RUN,
    DRT_COMMAND_RENDER_PASS,
    DRT_COMMAND_COMPUTE_PASS,
    DRT_COMMAND_COPY_PASS,
    DRT_COMMAND_RECORD,
    DRT_COMMAND_FIRST_OWN
};

typedef enum {
    DRT_OP_MARK,
    DRT_OP_WORK, /* one command, or with no command a run of them that gets no rows; if
                    that has a pipeline, its first arg is how many */
    DRT_OP_EDGE, /* like work: a pass's load or store */
    DRT_OP_LABEL_BEGIN,
    DRT_OP_LABEL_END,
    DRT_OP_LABEL_POINT,
    DRT_OP_PASS_BEGIN,
    DRT_OP_PASS_END,
    DRT_OP_EXECUTE,
    DRT_OP_PASS_TOTAL, /* a reading of the whole pass, or of the whole buffer */
    DRT_OP_BUFFER_TOTAL,
} DrtOp;

typedef struct {
    uint8_t op;
    uint8_t command;
    uint8_t kind;
    /* Of a pass, DrtEventFlags. Of a label, whether it is a sample. Of work, whether a reading
     * begins with it. */
    uint8_t flags;
    union {
        uint32_t slot;         /* of the mark that follows it, or DRT_NO_SLOT */
        uint32_t labels_ended; /* by a pass, of those that were open before it */
    };
    union {
        uint32_t pipeline;
        uint32_t name; /* a label's offset in `side`; a pass's object */
    };
    uint32_t args[DRT_EVENT_ARGS];
} DrtRecord;

/* Puts a detail into words, on the worker. */
typedef void (*DrtDescribe)(const void *data, size_t size_bytes, char *text, size_t text_bytes);

struct DrtStrings;
struct DrtDetail;

/* Called when a detail's text has been given an id, to send rows that say more. */
typedef void (*DrtSendRows)(const struct DrtDetail *detail, struct DrtStrings *strings,
                            uint32_t id);

/* In the side arena, at a multiple of 8. It has no padding, so that it can be compared whole. */
typedef struct DrtDetail {
    DrtDescribe describe;
    DrtSendRows send_rows; /* or NULL */
    size_t size_bytes;
    char data[];
} DrtDetail;

typedef struct DrtRecording DrtRecording;

typedef struct {
    /* Writes a timestamp and returns its slot, counting from 0, or DRT_NO_SLOT. */
    uint32_t (*write_timestamp)(DrtRecording *recording);
    /* Readings count from 0, totals among them. */
    void (*begin_reading)(DrtRecording *recording);
    void (*end_reading)(DrtRecording *recording);
    void (*free)(DrtRecording *recording);
} DrtRecordingClass;

typedef struct {
    DrtMode level;
    bool times_edges;     /* lists a pass's load and store */
    bool is_opaque;       /* can hold no timestamps */
    bool is_tiled;        /* can hold none inside a pass */
    bool is_simultaneous; /* may be pending more than once */
    bool inherits_pass;
    bool mixes_transfers;   /* they join an open compute pass */
    bool is_auto;           /* the level was chosen by auto mode */
    bool is_dormant;        /* nobody was profiling */
    uint32_t command_limit; /* if not 0, the level falls from commands to passes after so many */
    const DrtCounterPass *counter_pass; /* or NULL */
} DrtRecordingOptions;

typedef struct {
    uint8_t command; /* the call that begins it */
    bool resumes;
    bool suspends;
    uint32_t name; /* from drt_recording_object(), or 0 */
    uint32_t width;
    uint32_t height;
    uint32_t attachments; /* from drt_recording_detail(), or 0 */
    bool continues;       /* it is shown like one that resumes, but may follow a mark */
} DrtPassInfo;

struct DrtRecording {
    const DrtRecordingClass *class;
    _Atomic unsigned references;
    _Atomic uint32_t submit_count; /* while anyone was profiling */

    DRT_ARRAY(DrtRecord) records;
    DrtBytes side;
    DRT_ARRAY(uint64_t) objects; /* whose names it shows; the first is the buffer itself */
    DRT_ARRAY(DrtRecording *) secondaries;

    struct DrtRecordingState {
        DrtRecordingOptions options;
        DrtCounts counts;    /* with those of its secondaries */
        uint32_t part_count; /* itself and its secondaries, at any depth */
        uint32_t first_pipeline;
        uint32_t binds; /* its own, as the back end counts them */
        uint32_t redundant_binds;
        bool is_broken; /* memory ran out, so only the counts hold */
        bool has_marks;
        bool has_samples;
        bool has_work;
        bool starts_resumed;

        bool is_marked;  /* no work since the last mark */
        bool wants_mark; /* before the next work */
        bool is_blocked; /* no timestamp may stand here */
        bool is_in_run;  /* the last record is unlisted work on run_pipeline */
        bool is_reading;
        bool is_listing; /* the next command in this render pass needs only a record and a mark */
        bool pass_suspends;
        uint8_t pass;         /* the open pass's command, or 0 */
        uint16_t quick_kinds; /* a bit for each kind of command that would only be counted */
        uint32_t run_pipeline;
        uint32_t pass_record;    /* 1 more than its index, or 0 */
        int32_t pass_labels;     /* begun less ended since the pass began */
        uint32_t dormant_labels; /* that are open */
    } state;
    DrtRecord spare; /* written to when memory has run out */
};

void drt_recording_init(DrtRecording *recording, const DrtRecordingClass *class);
void drt_recording_unref(DrtRecording *recording);

static inline DrtRecording *drt_recording_ref(DrtRecording *recording)
{
    atomic_fetch_add_explicit(&recording->references, 1, memory_order_relaxed);
    return recording;
}

/* Forgets what it held. `object` is the command buffer's key among the stream's names. */
void drt_recording_begin(DrtRecording *recording, DrtRecordingOptions options, uint64_t object);
void drt_recording_end(DrtRecording *recording);

/* In place of all the functions for a pass. */
static inline void drt_recording_pass_dormant(DrtRecording *recording, bool resumes, bool suspends)
{
    struct DrtRecordingState *state = &recording->state;
    state->starts_resumed |= resumes && !state->has_work;
    state->is_blocked = suspends;
    state->has_work = true;
}

/* Counts a command that needs no more than that, as most do unless each is timed. In pipeline mode,
 * call drt_recording_change_pipeline() at each bind. */
static inline bool drt_recording_count_quickly(DrtRecording *recording, DrtKind kind)
{
    if (!(recording->state.quick_kinds & 1u << kind))
        return false;
    recording->state.counts.of[kind - DRT_KIND_DRAW]++;
    return true;
}

static inline void drt_recording_change_pipeline(DrtRecording *recording)
{
    recording->state.quick_kinds = 0;
}

DrtRecord *drt_recording_add_command(DrtRecording *recording, uint8_t command, DrtKind kind,
                                     uint32_t pipeline);
uint32_t drt_recording_write_mark(DrtRecording *recording);

/* Goes before any other command. If it returns a record, fill in the args, issue the command, and
 * call drt_recording_end_command(). */
static inline DrtRecord *drt_recording_begin_command(DrtRecording *recording, uint8_t command,
                                                     DrtKind kind, uint32_t pipeline)
{
    struct DrtRecordingState *state = &recording->state;
    if (!state->is_listing || !state->is_marked ||
        recording->records.count == recording->records.capacity)
        return drt_recording_add_command(recording, command, kind, pipeline);
    DrtRecord *record = &recording->records.at[recording->records.count++];
    /* The worker's core read these lines last. */
    __builtin_prefetch(record + 16, true);
    *record = (DrtRecord){DRT_OP_WORK, command, kind, .slot = DRT_NO_SLOT, .pipeline = pipeline};
    state->counts.of[kind - DRT_KIND_DRAW]++;
    state->is_marked = false;
    return record;
}

static inline void drt_recording_end_command(DrtRecording *recording, DrtRecord *record)
{
    if (!recording->state.is_listing) {
        record->slot = drt_recording_write_mark(recording);
        return;
    }
    record->slot = recording->class->write_timestamp(recording);
    recording->state.is_listing = recording->state.is_marked = record->slot != DRT_NO_SLOT;
}

/* Ends the open reading, if there is one. The next command begins another. */
void drt_recording_end_reading(DrtRecording *recording);
/* The back end has taken a reading of the pass that is about to end, or of the ended buffer. */
void drt_recording_add_total(DrtRecording *recording, DrtOp op);

/* Fills the two args that a size or a moment takes. */
static inline void drt_args_set_wide(uint32_t *args, uint64_t value)
{
    args[0] = (uint32_t)value;
    args[1] = (uint32_t)(value >> 32);
}

/* The values for string args. An object's name is looked up at each submit. */
uint32_t drt_recording_object(DrtRecording *recording, uint64_t object);
uint32_t drt_recording_detail(DrtRecording *recording, DrtDescribe describe, const void *data,
                              size_t size_bytes);
uint32_t drt_recording_detail_with_rows(DrtRecording *recording, DrtDescribe describe,
                                        DrtSendRows send_rows, const void *data, size_t size_bytes);

/* A sample is a label that is timed at every level. */
void drt_recording_begin_label(DrtRecording *recording, const char *text, bool is_sample);
void drt_recording_end_label(DrtRecording *recording, bool is_sample);
void drt_recording_insert_label(DrtRecording *recording, const char *text);

/* Each pair brackets the API's own call. */
void drt_recording_before_pass(DrtRecording *recording, const DrtPassInfo *pass);
void drt_recording_enter_pass(DrtRecording *recording, const DrtPassInfo *pass,
                              bool only_secondaries);
void drt_recording_leave_pass(DrtRecording *recording);
void drt_recording_after_pass(DrtRecording *recording, uint8_t command);

void drt_recording_enter_subpass(DrtRecording *recording, bool only_secondaries);

/* Whether a secondary must be executed by a call of its own, for marks to be set around it. */
bool drt_recording_times_secondary(const DrtRecording *recording, const DrtRecording *secondary);
/* Goes before the call; the other after it, for a secondary that this recording times. */
void drt_recording_execute(DrtRecording *recording, DrtRecording *secondary);
void drt_recording_end_execute(DrtRecording *recording);

/* Whether the next thing that is recorded might begin with a mark. */
static inline bool drt_recording_may_mark(const DrtRecording *recording)
{
    const struct DrtRecordingState *state = &recording->state;
    return !state->is_marked && !state->is_blocked && !state->options.is_opaque &&
           (state->options.level <= DRT_MODE_COMMANDBUFFER || state->wants_mark);
}

static inline bool drt_recording_is_in_pass(const DrtRecording *recording)
{
    return recording->state.pass == DRT_COMMAND_RENDER_PASS;
}

/* Whether it has a start and an end mark of its own. */
static inline bool drt_recording_times_itself(const DrtRecording *recording)
{
    return recording->state.has_marks && recording->state.options.level <= DRT_MODE_COMMANDBUFFER;
}

/* Whether it went past its limit, so that only its first commands are listed. */
static inline bool drt_recording_is_cut(const DrtRecording *recording)
{
    const DrtRecordingOptions *options = &recording->state.options;
    return options->command_limit && options->level != DRT_MODE_DRAWCALL;
}

static inline uint32_t drt_counts_total(const DrtCounts *counts)
{
    uint32_t total = 0;
    for (int i = 0; i < DRT_COMMAND_KINDS; i++)
        total += counts->of[i];
    return total;
}

/* Whether any of the commands would have a reading. */
static inline bool drt_counts_has_readable(const DrtCounts *counts)
{
    return drt_counts_total(counts) > counts->of[DRT_KIND_BARRIER - DRT_KIND_DRAW] +
                                          counts->of[DRT_KIND_OTHER - DRT_KIND_DRAW];
}

static inline void drt_counts_add(DrtCounts *counts, const DrtCounts *more)
{
    for (int i = 0; i < DRT_COMMAND_KINDS; i++)
        counts->of[i] += more->of[i];
}

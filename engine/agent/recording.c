#include "engine/agent/recording.h"

#include <string.h>

typedef struct DrtRecordingState State;

static bool times(const DrtRecording *recording, DrtMode level)
{
    return recording->state.options.level <= level;
}

/* Its commands were only counted, so it holds the count at its start until now. */
static void end_run(DrtRecording *recording)
{
    State *state = &recording->state;
    if (state->is_in_run && state->run_pipeline && !state->is_broken) {
        uint32_t *commands = &recording->records.at[recording->records.count - 1].args[0];
        *commands = drt_counts_total(&state->counts) - *commands;
    }
    state->is_in_run = false;
}

static DrtRecord *append(DrtRecording *recording, DrtOp op)
{
    end_run(recording);
    DrtRecord *record = drt_array_add(&recording->records, 1);
    if (!record) {
        recording->state.is_broken = true;
        record = &recording->spare;
    }
    *record = (DrtRecord){.op = op, .slot = DRT_NO_SLOT};
    recording->state.is_listing = false;
    recording->state.quick_kinds = 0;
    return record;
}

static DrtRecord *get_pass(DrtRecording *recording)
{
    const State *state = &recording->state;
    return state->pass_record && !state->is_broken ? &recording->records.at[state->pass_record - 1]
                                                   : &recording->spare;
}

void drt_recording_end_reading(DrtRecording *recording)
{
    if (recording->state.is_reading)
        recording->class->end_reading(recording);
    recording->state.is_reading = false;
    recording->state.quick_kinds = 0;
}

void drt_recording_add_total(DrtRecording *recording, DrtOp op)
{
    append(recording, op);
}

uint32_t drt_recording_write_mark(DrtRecording *recording)
{
    State *state = &recording->state;
    drt_recording_end_reading(recording);
    if (state->is_marked || state->is_blocked || state->options.is_opaque)
        return DRT_NO_SLOT;
    uint32_t slot = recording->class->write_timestamp(recording);
    state->is_marked = slot != DRT_NO_SLOT;
    state->has_marks |= state->is_marked;
    return slot;
}

static void mark(DrtRecording *recording)
{
    uint32_t slot = drt_recording_write_mark(recording);
    if (slot != DRT_NO_SLOT)
        append(recording, DRT_OP_MARK)->slot = slot;
}

/* Ends what came before, if anything did. */
static void mark_end(DrtRecording *recording)
{
    if (recording->state.has_work)
        mark(recording);
}

static void mark_start(DrtRecording *recording, bool is_needed)
{
    if (is_needed || recording->state.wants_mark)
        mark(recording);
    recording->state.wants_mark = false;
}

static DrtRecord *append_work(DrtRecording *recording, DrtOp op)
{
    recording->state.has_work = true;
    recording->state.is_marked = false;
    return append(recording, op);
}

static DrtRecord *append_unlisted(DrtRecording *recording, uint32_t pipeline)
{
    DrtRecord *record = append_work(recording, DRT_OP_WORK);
    record->pipeline = pipeline;
    record->args[0] = pipeline ? drt_counts_total(&recording->state.counts) : 0;
    recording->state.is_in_run = true;
    recording->state.run_pipeline = pipeline;
    return record;
}

static DrtRecord *open_pass(DrtRecording *recording, uint8_t command)
{
    DrtRecord *record = append(recording, DRT_OP_PASS_BEGIN);
    record->command = command;
    record->labels_ended = 0;
    recording->state.pass = command;
    recording->state.pass_record = recording->records.count;
    recording->state.pass_labels = 0;
    record->args[DRT_PASS_COMMANDS] = drt_counts_total(&recording->state.counts);
    return record;
}

static void close_pass(DrtRecording *recording)
{
    if (recording->state.pass_record) {
        uint32_t *commands = &get_pass(recording)->args[DRT_PASS_COMMANDS];
        *commands = drt_counts_total(&recording->state.counts) - *commands;
        mark(recording);
        append(recording, DRT_OP_PASS_END);
    }
    recording->state.pass = 0;
    recording->state.pass_record = 0;
}

/* Ends a compute or copy pass. */
static void close_implied_pass(DrtRecording *recording)
{
    if (!drt_recording_is_in_pass(recording))
        close_pass(recording);
}

static void imply_pass(DrtRecording *recording, DrtKind kind)
{
    if (kind == DRT_KIND_BARRIER || kind == DRT_KIND_OTHER)
        return;
    uint8_t pass = kind == DRT_KIND_TRANSFER ? DRT_COMMAND_COPY_PASS : DRT_COMMAND_COMPUTE_PASS;
    if (pass == recording->state.pass || (recording->state.pass == DRT_COMMAND_COMPUTE_PASS &&
                                          recording->state.options.mixes_transfers))
        return;
    close_pass(recording);
    mark_start(recording, true);
    open_pass(recording, pass);
}

static void note_pipeline(DrtRecording *recording, uint32_t pipeline)
{
    uint32_t *args = get_pass(recording)->args;
    if (!args[DRT_PASS_FIRST_PIPELINE])
        args[DRT_PASS_FIRST_PIPELINE] = pipeline;
    if (!recording->state.first_pipeline)
        recording->state.first_pipeline = pipeline;
}

static void release_secondaries(DrtRecording *recording)
{
    for (size_t i = 0; i < recording->secondaries.count; i++)
        drt_recording_unref(recording->secondaries.at[i]);
    drt_array_clear(&recording->secondaries);
}

void drt_recording_init(DrtRecording *recording, const DrtRecordingClass *class)
{
    *recording = (DrtRecording){.class = class, .references = 1};
}

void drt_recording_unref(DrtRecording *recording)
{
    if (!recording || --recording->references)
        return;
    release_secondaries(recording);
    drt_array_finish(&recording->secondaries);
    drt_array_finish(&recording->records);
    drt_array_finish(&recording->side);
    drt_array_finish(&recording->objects);
    recording->class->free(recording);
}

void drt_recording_begin(DrtRecording *recording, DrtRecordingOptions options, uint64_t object)
{
    release_secondaries(recording);
    drt_array_clear(&recording->records);
    drt_array_clear(&recording->side);
    drt_array_clear(&recording->objects);
    atomic_store_explicit(&recording->submit_count, 0, memory_order_relaxed);
    if (options.is_opaque)
        options.counter_pass = NULL;
    options.is_opaque |= options.inherits_pass && options.is_tiled;
    recording->state = (State){
        .options = options,
        .part_count = 1,
        .wants_mark = options.level <= DRT_MODE_COMMANDBUFFER,
        .pass = options.inherits_pass ? DRT_COMMAND_RENDER_PASS : 0,
    };
    drt_recording_object(recording, object);
}

static DrtRecord *append_label(DrtRecording *recording, DrtOp op, const char *text)
{
    DrtRecord *record = append(recording, op);
    uint32_t stored = drt_bytes_add_text(&recording->side, text ? text : "");
    recording->state.is_broken |= !stored;
    record->name = stored - 1;
    return record;
}

/* Labels that it leaves open go on without a name, so that those of later buffers still pair up. */
static void end_dormant(DrtRecording *recording)
{
    if (recording->state.has_work)
        append_unlisted(recording, 0);
    for (; recording->state.dormant_labels; recording->state.dormant_labels--)
        append_label(recording, DRT_OP_LABEL_BEGIN, NULL);
}

void drt_recording_end(DrtRecording *recording)
{
    if (recording->state.options.is_dormant)
        end_dormant(recording);
    end_run(recording);
    drt_recording_end_reading(recording);
    close_implied_pass(recording);
    if (times(recording, DRT_MODE_COMMANDBUFFER) || recording->state.has_samples)
        mark_end(recording);
}

static bool wants_reading(const DrtRecording *recording, DrtKind kind)
{
    return recording->state.options.counter_pass && !recording->state.is_reading &&
           kind < DRT_KIND_BARRIER;
}

static void begin_reading(DrtRecording *recording, DrtRecord *record, DrtKind kind)
{
    if (wants_reading(recording, kind)) {
        recording->class->begin_reading(recording);
        recording->state.is_reading = true;
        record->flags = true;
    }
}

static bool may_list(const DrtRecording *recording)
{
    const State *state = &recording->state;
    return drt_recording_is_in_pass(recording) && state->has_marks && !state->is_blocked &&
           !state->options.is_opaque && !state->options.counter_pass &&
           !state->options.command_limit;
}

DrtRecord *drt_recording_add_command(DrtRecording *recording, uint8_t command, DrtKind kind,
                                     uint32_t pipeline)
{
    State *state = &recording->state;
    if (state->options.is_dormant) {
        state->has_work = true;
        state->quick_kinds = UINT16_MAX;
        drt_recording_count_quickly(recording, kind);
        return NULL;
    }
    if (state->options.command_limit &&
        drt_counts_total(&state->counts) >= state->options.command_limit)
        state->options.level = DRT_MODE_RENDERPASS;
    if (kind == DRT_KIND_OTHER)
        drt_recording_end_reading(recording);
    if (times(recording, DRT_MODE_RENDERPASS)) {
        if (!drt_recording_is_in_pass(recording))
            imply_pass(recording, kind);
        note_pipeline(recording, pipeline);
    }

    if (times(recording, DRT_MODE_DRAWCALL)) {
        state->counts.of[kind - DRT_KIND_DRAW]++;
        mark_start(recording, true);
        DrtRecord *record = append_work(recording, DRT_OP_WORK);
        record->command = command;
        record->kind = kind;
        record->pipeline = pipeline;
        begin_reading(recording, record, kind);
        state->is_listing = may_list(recording) && pipeline;
        return record;
    }

    bool times_runs = times(recording, DRT_MODE_PIPELINE);
    uint32_t run_pipeline = times_runs ? pipeline : 0;
    if (!state->is_in_run || state->run_pipeline != run_pipeline ||
        wants_reading(recording, kind)) {
        mark_start(recording, times_runs);
        begin_reading(recording, append_unlisted(recording, run_pipeline), kind);
    }
    state->counts.of[kind - DRT_KIND_DRAW]++;
    if (!state->options.counter_pass)
        state->quick_kinds = (times_runs ? 0 : state->quick_kinds) | 1u << kind;
    return NULL;
}

uint32_t drt_recording_object(DrtRecording *recording, uint64_t object)
{
    if (drt_array_push(&recording->objects, object))
        return (recording->objects.count - 1) | DRT_ARG_OBJECT;
    recording->state.is_broken = true;
    return 0;
}

uint32_t drt_recording_detail(DrtRecording *recording, DrtDescribe describe, const void *data,
                              size_t size_bytes)
{
    size_t offset = DRT_ALIGN8(recording->side.count);
    size_t end = offset + sizeof(DrtDetail) + size_bytes;
    if (!size_bytes || !drt_array_add(&recording->side, end - recording->side.count))
        return 0;
    DrtDetail *detail = (DrtDetail *)(recording->side.at + offset);
    *detail = (DrtDetail){describe, .size_bytes = size_bytes};
    memcpy(detail->data, data, size_bytes);
    return offset + 1;
}

uint32_t drt_recording_detail_with_rows(DrtRecording *recording, DrtDescribe describe,
                                        DrtSendRows send_rows, const void *data, size_t size_bytes)
{
    uint32_t detail = drt_recording_detail(recording, describe, data, size_bytes);
    if (detail)
        ((DrtDetail *)(recording->side.at + detail - 1))->send_rows = send_rows;
    return detail;
}

static bool times_labels(const DrtRecording *recording)
{
    return times(recording,
                 drt_recording_is_in_pass(recording) ? DRT_MODE_PIPELINE : DRT_MODE_RENDERPASS);
}

void drt_recording_begin_label(DrtRecording *recording, const char *text, bool is_sample)
{
    if (recording->state.options.is_dormant) {
        recording->state.dormant_labels++;
        return;
    }
    close_implied_pass(recording);
    if (is_sample || times_labels(recording)) {
        mark_end(recording);
        recording->state.wants_mark = true;
    }
    append_label(recording, DRT_OP_LABEL_BEGIN, text)->flags = is_sample;
    recording->state.has_samples |= is_sample;
    recording->state.pass_labels++;
}

void drt_recording_end_label(DrtRecording *recording, bool is_sample)
{
    if (recording->state.dormant_labels) {
        recording->state.dormant_labels--;
        return;
    }
    close_implied_pass(recording);
    if (is_sample || times_labels(recording))
        mark_end(recording);
    append(recording, DRT_OP_LABEL_END);
    if (recording->state.pass_labels > 0)
        recording->state.pass_labels--;
    else
        get_pass(recording)->labels_ended++;
}

void drt_recording_insert_label(DrtRecording *recording, const char *text)
{
    if (times(recording, DRT_MODE_DRAWCALL))
        append_label(recording, DRT_OP_LABEL_POINT, text);
}

static bool times_inside_pass(const DrtRecording *recording)
{
    return times(recording,
                 recording->state.options.times_edges ? DRT_MODE_RENDERPASS : DRT_MODE_PIPELINE);
}

static void append_edge(DrtRecording *recording, uint8_t command, bool is_timed)
{
    if (!recording->state.pass_record) {
        append_unlisted(recording, 0);
        return;
    }
    DrtRecord *record = append_work(recording, DRT_OP_EDGE);
    record->command = recording->state.options.times_edges ? command : 0;
    record->kind = DRT_KIND_OTHER;
    if (is_timed)
        record->slot = drt_recording_write_mark(recording);
}

/* A buffer that is pending twice needs the agent's own commands before its second execution,
 * and they could not stand before one that resumes a pass. */
static void note_resumed_start(DrtRecording *recording)
{
    State *state = &recording->state;
    if (!state->has_work) {
        state->starts_resumed = true;
        if (state->options.is_simultaneous) {
            state->options.is_opaque = true;
            state->options.counter_pass = NULL;
        }
    }
}

void drt_recording_before_pass(DrtRecording *recording, const DrtPassInfo *pass)
{
    State *state = &recording->state;
    drt_recording_end_reading(recording);
    close_pass(recording);
    if (pass->resumes)
        note_resumed_start(recording);
    else
        mark_start(recording, times(recording, DRT_MODE_RENDERPASS));

    if (times(recording, DRT_MODE_RENDERPASS)) {
        DrtRecord *record = open_pass(recording, DRT_COMMAND_RENDER_PASS);
        record->flags = (pass->resumes || pass->continues ? DRT_EVENT_CONTINUED : 0) |
                        (state->options.is_tiled ? DRT_EVENT_OPAQUE : 0);
        record->name = pass->name;
        record->args[DRT_PASS_WIDTH] = pass->width;
        record->args[DRT_PASS_HEIGHT] = pass->height;
        record->args[DRT_PASS_ATTACHMENTS] = pass->attachments;
    }
    state->pass = DRT_COMMAND_RENDER_PASS;
    state->quick_kinds = 0;
    state->pass_suspends = pass->suspends;
}

void drt_recording_enter_subpass(DrtRecording *recording, bool only_secondaries)
{
    recording->state.is_listing = false;
    recording->state.is_blocked = only_secondaries || recording->state.options.is_tiled;
}

void drt_recording_enter_pass(DrtRecording *recording, const DrtPassInfo *pass,
                              bool only_secondaries)
{
    drt_recording_enter_subpass(recording, only_secondaries);
    if (pass->resumes) {
        mark_start(recording, times(recording, DRT_MODE_RENDERPASS));
        recording->state.has_work = true;
    } else {
        append_edge(recording, pass->command, times_inside_pass(recording));
    }
}

void drt_recording_leave_pass(DrtRecording *recording)
{
    const State *state = &recording->state;
    drt_recording_end_reading(recording);
    /* After a suspended pass it is too late to end the pass, the buffer or a sample. */
    if (state->pass_suspends ? times(recording, DRT_MODE_COMMANDBUFFER) || state->has_samples
                             : times_inside_pass(recording))
        mark(recording);
}

void drt_recording_after_pass(DrtRecording *recording, uint8_t command)
{
    State *state = &recording->state;
    state->is_listing = false;
    state->is_blocked = state->pass_suspends;
    if (!state->pass_suspends)
        append_edge(recording, command, true);
    close_pass(recording);
}

bool drt_recording_times_secondary(const DrtRecording *recording, const DrtRecording *secondary)
{
    const State *state = &recording->state;
    return times(recording, DRT_MODE_COMMANDBUFFER) && secondary->state.has_work &&
           !drt_recording_times_itself(secondary) && !state->options.is_opaque &&
           !(state->is_blocked && drt_recording_is_in_pass(recording));
}

void drt_recording_execute(DrtRecording *recording, DrtRecording *secondary)
{
    State *state = &recording->state;
    const State *inner = &secondary->state;
    drt_recording_end_reading(recording);
    close_implied_pass(recording);
    if (inner->starts_resumed)
        note_resumed_start(recording);
    else if (inner->has_work)
        mark_start(recording, times(recording, DRT_MODE_COMMANDBUFFER));

    if (!drt_array_push(&recording->secondaries, secondary)) {
        state->is_broken = true;
        return;
    }
    drt_recording_ref(secondary);
    append(recording, DRT_OP_EXECUTE);
    drt_counts_add(&state->counts, &inner->counts);
    note_pipeline(recording, inner->first_pipeline);
    state->part_count += inner->part_count;
    state->has_samples |= inner->has_samples;
    if (inner->has_work) {
        state->has_work = true;
        state->is_marked = inner->is_marked;
        if (!drt_recording_is_in_pass(recording))
            state->is_blocked = inner->is_blocked;
    }
}

void drt_recording_end_execute(DrtRecording *recording)
{
    if (!recording->state.is_broken)
        recording->records.at[recording->records.count - 1].slot =
            drt_recording_write_mark(recording);
}

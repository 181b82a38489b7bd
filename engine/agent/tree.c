#include "engine/agent/tree.h"

#include <string.h>

/* Leaves depth for the labels, a pass, a run and a command. */
#define MAX_NESTED_BUFFERS 16

_Static_assert(1 + MAX_NESTED_BUFFERS + DRT_MAX_LABELS + 3 < DRT_MAX_DEPTH, "the tree fits");

typedef struct {
    uint32_t event;
    DrtLabel *label;
    bool awaits_start; /* nothing has happened in it yet, so the next mark starts it */
} Node;

typedef struct {
    DrtTree *tree;
    const DrtSubmission *submission;
    DrtLabels *labels;
    const DrtClock *clock;
    const DrtGpuSpan *span;
    bool has_failed;
    DrtEvent spare;

    int64_t cursor_ns;
    bool cursor_holds;
    Node nodes[DRT_MAX_DEPTH];
    uint32_t depth;
    uint32_t run_pipeline; /* if the innermost node is a run */

    uint32_t next_part;
    uint32_t nesting;
    uint32_t next_reading; /* of the part */
    uint32_t buffer_node;
    uint32_t label_floor; /* a secondary cannot end the labels that it did not begin */

    uint32_t pass_node; /* 1 more than the open pass's depth, or 0 */
    bool is_in_render_pass;
    uint32_t pass_labels; /* how many were open around it */
    /* The label inside the pass that all its work has been under so far. */
    bool pass_has_work;
    DrtLabel cover;
} Builder;

void drt_labels_clear(DrtLabels *labels)
{
    while (labels->count)
        free(labels->at[--labels->count].kept_text);
    labels->too_deep = 0;
}

void drt_tree_define_command(DrtTree *tree, uint8_t command, const char *name,
                             const char *signature)
{
    tree->command_names[command] = name;
    for (unsigned arg = 0; *signature; arg++) {
        if (*signature == DRT_ARG_STRING)
            tree->string_args[command] |= 1u << arg;
        arg += drt_arg_is_wide(*signature);
        signature += strcspn(signature, ",");
        signature += *signature == ',';
    }
}

void drt_tree_finish(DrtTree *tree)
{
    drt_array_finish(&tree->events);
    drt_array_finish(&tree->readings);
    drt_array_finish(&tree->totals);
}

void drt_tree_clear(DrtTree *tree)
{
    drt_strings_trim(tree->strings);
    tree->events.count = tree->readings.count = tree->totals.count = 0;
}

static DrtEvent *get_event(Builder *b, uint32_t index)
{
    return b->has_failed ? &b->spare : &b->tree->events.at[index];
}

static DrtEvent *add_event(Builder *b, DrtKind kind, uint8_t command)
{
    DrtEvent *event = drt_array_add(&b->tree->events, 1);
    if (!event) {
        b->has_failed = true;
        event = &b->spare;
    }
    *event = (DrtEvent){
        .start_ns = b->cursor_holds ? b->cursor_ns : DRT_UNMEASURED,
        .kind = kind,
        .command = command,
        .depth = b->depth,
    };
    return event;
}

static void end_event(const Builder *b, DrtEvent *event)
{
    if (b->cursor_holds && event->start_ns != DRT_UNMEASURED)
        event->duration_ns = b->cursor_ns - event->start_ns;
    else
        event->start_ns = event->duration_ns = DRT_UNMEASURED;
}

static DrtEvent *open_node(Builder *b, DrtKind kind, uint8_t command)
{
    DrtEvent *event = add_event(b, kind, command);
    b->nodes[b->depth++] = (Node){b->tree->events.count - 1, NULL, !b->cursor_holds};
    return event;
}

static void close_nodes(Builder *b, uint32_t depth)
{
    while (b->depth > depth) {
        const Node *node = &b->nodes[--b->depth];
        end_event(b, get_event(b, node->event));
        if (node->label)
            node->label->node = 0;
        b->run_pipeline = 0;
    }
}

static void close_run(Builder *b)
{
    if (b->run_pipeline)
        close_nodes(b, b->depth - 1);
}

/* Nodes that await their start are always the innermost ones. */
static void start_nodes(Builder *b, int64_t start_ns)
{
    for (uint32_t i = b->depth; i > 0 && b->nodes[i - 1].awaits_start; i--) {
        b->nodes[i - 1].awaits_start = false;
        get_event(b, b->nodes[i - 1].event)->start_ns = start_ns;
    }
}

static void pass_work(Builder *b)
{
    start_nodes(b, DRT_UNMEASURED);
    b->cursor_holds = false;
}

static void pass_tick(Builder *b, uint32_t tick)
{
    int64_t ns;
    if (!b->span || !drt_clock_convert(b->clock, b->span, b->submission->ticks[tick], &ns))
        return;
    b->cursor_ns = DRT_MAX(b->cursor_ns, ns);
    b->cursor_holds = true;
    start_nodes(b, b->cursor_ns);
}

static void pass_mark(Builder *b, const DrtPart *part, uint32_t slot)
{
    if (slot != DRT_NO_SLOT && part->first_tick != DRT_NO_SLOT)
        pass_tick(b, part->first_tick + slot);
}

static uint32_t intern_arg(Builder *b, const DrtPart *part, uint32_t arg)
{
    const DrtSubmission *submission = b->submission;
    if (!(arg & DRT_ARG_OBJECT)) {
        return arg ? drt_strings_intern_detail(
                         b->tree->strings, (const DrtDetail *)(part->recording->side.at + arg - 1))
                   : 0;
    }
    if (!submission->names.count)
        return 0;
    uint32_t name = submission->names.at[part->first_name + (arg & ~DRT_ARG_OBJECT)];
    return drt_strings_intern(b->tree->strings, drt_submission_get_text(submission, name));
}

static void set_args(Builder *b, const DrtPart *part, const DrtRecord *record, DrtEvent *event)
{
    memcpy(event->args, record->args, sizeof event->args);
    for (unsigned strings = b->tree->string_args[record->command]; strings;
         strings &= strings - 1) {
        int arg = __builtin_ctz(strings);
        event->args[arg] = intern_arg(b, part, record->args[arg]);
    }
}

static bool is_shown(const Builder *b, const DrtPart *part, const DrtLabel *label)
{
    return label->is_sample || part->recording->state.options.level <=
                                   (b->is_in_render_pass ? DRT_MODE_PIPELINE : DRT_MODE_RENDERPASS);
}

/* Gives a node to each of the first `count` labels that should have one. */
static void show_labels(Builder *b, const DrtPart *part, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        DrtLabel *label = &b->labels->at[i];
        if (label->node || !is_shown(b, part, label))
            continue;
        close_run(b);
        DrtEvent *event = open_node(b, DRT_KIND_LABEL, DRT_COMMAND_LABEL);
        event->name = drt_strings_intern(b->tree->strings, label->text);
        event->flags = label->was_shown ? DRT_EVENT_CONTINUED : 0;
        b->nodes[b->depth - 1].label = label;
        label->node = b->depth;
        label->was_shown = true;
    }
}

static void add_empty_label(Builder *b, const char *text)
{
    DrtEvent *event = add_event(b, DRT_KIND_LABEL, DRT_COMMAND_LABEL);
    event->name = drt_strings_intern(b->tree->strings, text);
    event->start_ns = event->duration_ns = DRT_UNMEASURED;
}

/* A label from an earlier submission was left open by mistake if it is begun again, or if such
 * labels fill the stack. Left in place, it would push each frame deeper than the last. */
static void drop_leaked_labels(Builder *b, const char *text)
{
    DrtLabels *labels = b->labels;
    if (b->pass_node || b->nesting > 1 || !labels->count ||
        !labels->at[labels->count - 1].kept_text)
        return;
    uint32_t first = labels->count == DRT_MAX_LABELS ? 0 : labels->count;
    for (uint32_t i = 0; i < first; i++) {
        if (!strcmp(labels->at[i].text, text))
            first = i;
    }
    while (labels->count > first) {
        DrtLabel *label = &labels->at[--labels->count];
        if (label->node)
            close_nodes(b, label->node - 1);
        free(label->kept_text);
    }
}

static void begin_label(Builder *b, const char *text, bool is_sample)
{
    DrtLabels *labels = b->labels;
    drop_leaked_labels(b, text);
    if (labels->count == DRT_MAX_LABELS)
        labels->too_deep++;
    else
        labels->at[labels->count++] =
            (DrtLabel){.text = text, .serial = ++labels->serial, .is_sample = is_sample};
}

static void end_label(Builder *b, const DrtPart *part)
{
    DrtLabels *labels = b->labels;
    if (labels->too_deep) {
        labels->too_deep--;
        return;
    }
    if (labels->count <= b->label_floor)
        return;

    DrtLabel *label = &labels->at[--labels->count];
    if (label->node > b->pass_node) {
        close_nodes(b, label->node - 1);
    } else if (label->node) {
        b->nodes[label->node - 1].label = NULL;
    } else if (!label->was_shown && is_shown(b, part, label)) {
        show_labels(b, part, labels->count);
        close_run(b);
        add_empty_label(b, label->text);
    }
    if (b->cover.serial == label->serial && label->kept_text)
        b->cover.text = NULL;
    free(label->kept_text);
}

static void track_cover(Builder *b)
{
    const DrtLabel *label =
        b->labels->count > b->pass_labels ? &b->labels->at[b->pass_labels] : NULL;
    if (!b->pass_has_work && label && !label->is_sample)
        b->cover = *label;
    else if (!label || label->serial != b->cover.serial)
        b->cover.text = NULL;
    b->pass_has_work = true;
}

static void begin_pass(Builder *b, const DrtPart *part, const DrtRecord *record)
{
    /* The labels that end inside the pass cannot hold it: they go on as pieces within it. */
    DrtLabels *labels = b->labels;
    uint32_t ended = record->labels_ended - DRT_MIN(record->labels_ended, labels->too_deep);
    b->pass_labels = labels->count - DRT_MIN(ended, labels->count - b->label_floor);
    for (uint32_t i = b->pass_labels; i < labels->count; i++) {
        if (labels->at[i].node)
            close_nodes(b, labels->at[i].node - 1);
    }
    close_run(b);
    show_labels(b, part, b->pass_labels);

    DrtEvent *event = open_node(b, DRT_KIND_PASS, record->command);
    event->name = intern_arg(b, part, record->name);
    event->flags = record->flags;
    set_args(b, part, record, event);
    b->pass_node = b->depth;
    b->is_in_render_pass = record->command == DRT_COMMAND_RENDER_PASS;
    b->pass_has_work = false;
    b->cover = (DrtLabel){0};
}

static void end_pass(Builder *b)
{
    if (!b->pass_node)
        return;
    if (b->cover.text && *b->cover.text)
        get_event(b, b->nodes[b->pass_node - 1].event)->name =
            drt_strings_intern(b->tree->strings, b->cover.text);
    close_nodes(b, b->pass_node - 1);
    b->pass_node = 0;
    b->is_in_render_pass = false;
}

static DrtReading make_reading(const Builder *b, const DrtPart *part, bool is_of_last_event,
                               uint32_t index)
{
    return (DrtReading){is_of_last_event ? b->tree->events.count - 1 : b->nodes[b->depth - 1].event,
                        part - b->submission->parts.at, index};
}

static void add_total(Builder *b, const DrtPart *part, uint32_t node)
{
    uint32_t index = b->next_reading++;
    if (!node)
        return;
    close_nodes(b, node);
    b->has_failed |= !drt_array_push(&b->tree->totals, make_reading(b, part, false, index));
}

static void add_work(Builder *b, const DrtPart *part, const DrtRecord *record)
{
    DrtEvent *event = NULL;
    if (record->command) {
        event = add_event(b, record->kind, record->command);
        event->pipeline = record->pipeline;
        set_args(b, part, record, event);
    }
    if (record->flags)
        b->has_failed |=
            !drt_array_push(&b->tree->readings, make_reading(b, part, event, b->next_reading++));
    pass_work(b);
    pass_mark(b, part, record->slot);
    if (event)
        end_event(b, event);
}

static void add_command(Builder *b, const DrtPart *part, const DrtRecord *record)
{
    show_labels(b, part, b->labels->count);
    if (b->is_in_render_pass)
        track_cover(b);
    /* Runs would give a pipeline the time of only some of its commands. */
    if (record->pipeline != b->run_pipeline && !drt_recording_is_cut(part->recording)) {
        close_run(b);
        if (record->pipeline)
            open_node(b, DRT_KIND_PIPELINE, DRT_COMMAND_RUN)->pipeline = record->pipeline;
        b->run_pipeline = record->pipeline;
    }
    if (b->run_pipeline && !record->command)
        get_event(b, b->nodes[b->depth - 1].event)->args[0] += record->args[0];
    add_work(b, part, record);
}

static void add_buffer(Builder *b, const DrtPart *parent, uint32_t end_slot);

static void add_record(Builder *b, const DrtPart *part, const DrtRecord *record)
{
    const char *side = part->recording->side.at;
    switch ((DrtOp)record->op) {
    case DRT_OP_MARK:
        pass_mark(b, part, record->slot);
        break;
    case DRT_OP_WORK:
        add_command(b, part, record);
        break;
    case DRT_OP_EDGE:
        if (b->pass_node)
            close_nodes(b, b->pass_node);
        add_work(b, part, record);
        break;
    case DRT_OP_LABEL_BEGIN:
        begin_label(b, side + record->name, record->flags);
        break;
    case DRT_OP_LABEL_END:
        end_label(b, part);
        break;
    case DRT_OP_LABEL_POINT:
        show_labels(b, part, b->labels->count);
        add_empty_label(b, side + record->name);
        break;
    case DRT_OP_PASS_BEGIN:
        /* Only an invalid program begins a pass in a secondary that runs inside one. */
        if (!b->pass_node)
            begin_pass(b, part, record);
        break;
    case DRT_OP_PASS_END:
        end_pass(b);
        break;
    case DRT_OP_EXECUTE:
        show_labels(b, part, b->labels->count);
        close_run(b);
        add_buffer(b, part, record->slot);
        break;
    case DRT_OP_PASS_TOTAL:
        add_total(b, part, b->pass_node);
        break;
    case DRT_OP_BUFFER_TOTAL:
        add_total(b, part, b->buffer_node);
        break;
    }
}

static void open_buffer(Builder *b, const DrtPart *part, bool is_secondary)
{
    const struct DrtRecordingState *state = &part->recording->state;
    DrtMode mode = DRT_MIN(b->submission->level, DRT_MODE_SUBMIT);
    DrtEvent *event = open_node(b, DRT_KIND_COMMAND_BUFFER,
                                is_secondary ? DRT_COMMAND_SECONDARY : DRT_COMMAND_BUFFER);
    event->name = state->is_broken ? 0 : intern_arg(b, part, DRT_ARG_OBJECT);
    event->args[DRT_BUFFER_COMMANDS] = drt_counts_total(&state->counts);
    event->args[DRT_BUFFER_BINDS] = state->binds;
    event->args[DRT_BUFFER_REDUNDANT_BINDS] = state->redundant_binds;
    if (!state->has_work)
        event->start_ns = DRT_UNMEASURED;
    if (drt_recording_is_cut(part->recording))
        event->flags |= DRT_EVENT_FIRST_COMMANDS;
    if (state->options.is_dormant) {
        event->flags |= DRT_EVENT_BEFORE_ATTACH;
    } else if (DRT_MIN(state->options.level, DRT_MODE_SUBMIT) != mode &&
               !(state->options.is_auto && b->submission->is_auto)) {
        event->flags |= DRT_EVENT_OTHER_MODE;
        event->args[DRT_BUFFER_MODE] = drt_strings_intern(
            b->tree->strings,
            drt_mode_name(state->options.is_auto ? DRT_MODE_AUTO : state->options.level));
    }
    if (state->options.is_opaque || (state->has_marks && part->first_tick == DRT_NO_SLOT))
        event->flags |= DRT_EVENT_OPAQUE;
}

/* Adds the next part. A secondary that its parent times ends at the parent's end_slot. */
static void add_buffer(Builder *b, const DrtPart *parent, uint32_t end_slot)
{
    const DrtPart *part = &b->submission->parts.at[b->next_part];
    const DrtRecording *recording = part->recording;
    const struct DrtRecordingState *state = &recording->state;
    uint32_t end_part = b->next_part++ + state->part_count;
    uint32_t depth = b->depth;
    uint32_t label_floor = b->label_floor;
    uint32_t pass_node = b->pass_node;
    uint32_t next_reading = b->next_reading;
    bool is_too_deep = ++b->nesting > MAX_NESTED_BUFFERS;

    if (!parent || drt_recording_times_itself(recording))
        b->cursor_holds = false;
    if (part->is_bracketed)
        pass_tick(b, part->start_tick);
    if (parent)
        b->label_floor = b->labels->count;
    bool has_row = !is_too_deep &&
                   (state->has_samples ||
                    DRT_MIN(state->options.level, b->submission->level) <= DRT_MODE_COMMANDBUFFER);
    if (has_row)
        open_buffer(b, part, parent);
    if (!parent)
        b->buffer_node = has_row ? b->depth : 0;
    b->next_reading = 0;
    if ((!state->options.counter_pass || state->is_broken || is_too_deep) &&
        drt_counts_has_readable(&state->counts))
        b->has_failed |=
            !drt_array_push(&b->tree->readings, make_reading(b, part, false, DRT_NO_SLOT));

    if (state->is_broken || is_too_deep)
        pass_work(b);
    else
        for (size_t i = 0; i < recording->records.count; i++)
            add_record(b, part, &recording->records.at[i]);

    if (b->pass_node != pass_node)
        end_pass(b);
    if (parent) {
        while (b->labels->count > b->label_floor)
            end_label(b, part);
        close_nodes(b, DRT_MIN(b->depth, depth + has_row));
        pass_mark(b, parent, end_slot);
    } else if (part->is_bracketed) {
        close_nodes(b, DRT_MIN(b->depth, depth + has_row));
        pass_tick(b, part->end_tick);
    }
    close_nodes(b, depth);
    b->label_floor = label_floor;
    b->next_reading = next_reading;
    b->next_part = end_part;
    b->nesting--;
}

static void keep_open_labels(DrtLabels *labels)
{
    for (uint32_t i = 0; i < labels->count; i++) {
        DrtLabel *label = &labels->at[i];
        if (!label->kept_text) {
            label->kept_text = strdup(label->text);
            label->text = label->kept_text ? label->kept_text : "";
        }
    }
}

bool drt_tree_build(DrtTree *tree, const DrtSubmission *submission, DrtLabels *labels,
                    const DrtClock *clock, const DrtGpuSpan *span)
{
    Builder b = {tree, submission, labels, clock, span};
    drt_tree_clear(tree);

    b.cursor_ns = span ? span->start_ns : 0;
    b.cursor_holds = span;
    open_node(&b, DRT_KIND_SUBMIT, DRT_COMMAND_SUBMIT)->name =
        drt_strings_intern(tree->strings, drt_submission_get_text(submission, submission->name));
    uint32_t buffers = 0;
    for (; b.next_part < submission->parts.count; buffers++)
        add_buffer(&b, NULL, DRT_NO_SLOT);

    DrtEvent *submit = get_event(&b, 0);
    submit->args[0] = buffers;
    b.cursor_ns = span ? span->end_ns : 0;
    b.cursor_holds = span;
    close_nodes(&b, 0);
    keep_open_labels(labels);
    return !b.has_failed;
}

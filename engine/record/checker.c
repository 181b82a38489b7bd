#include "config.h"

#include "engine/record/checker.h"

#include "engine/wire/settings.h"

#include <glib/gi18n-lib.h>

/* From a little before the start, for the error of a GPU's clock, to about a year after it. */
#define EARLIEST_NS (-60 * INT64_C(1000000000))
#define LATEST_NS (INT64_C(1) << 55)
#define MAX_TRACKS 65536
/* Ids may have gaps, so this is what bounds how many the writer can come to keep sums for. */
#define MAX_PIPELINE_ID (1u << 24)
#define MAX_FRAMES_AHEAD (1u << 20)

/* Translators: this and the like name what a faulty agent sent. */
#define BAD_ID _("an id that was not defined, or out of turn")
#define BAD_KIND _("an unknown kind or flag")
#define BAD_TIME _("an impossible time")
#define BAD_FRAME _("a frame out of turn")
#define BAD_TREE _("events that form no tree")
#define BAD_SIGNATURE _("a command with malformed arguments")

typedef struct {
    DrtTrackKind kind;
    uint32_t frame;
    int64_t end_ns[DRT_MAX_DEPTH]; /* at each depth, the next measured event starts no earlier */
} Track;

void drt_checker_init(DrtChecker *self, int64_t origin_ns)
{
    *self = (DrtChecker){
        .origin_ns = origin_ns,
        .frame_start_ns = EARLIEST_NS,
        .tracks = g_array_new(FALSE, FALSE, sizeof(Track)),
        .commands[0].is_defined = true,
    };
}

void drt_checker_finish(DrtChecker *self)
{
    g_array_unref(self->tracks);
}

static inline bool move_time(int64_t origin_ns, int64_t *time_ns)
{
    if (*time_ns < origin_ns + EARLIEST_NS || *time_ns > origin_ns + LATEST_NS)
        return false;
    *time_ns -= origin_ns;
    return true;
}

static bool move_span(const DrtChecker *self, int64_t *start_ns, int64_t *end_ns)
{
    return *start_ns <= *end_ns && move_time(self->origin_ns, start_ns) &&
           move_time(self->origin_ns, end_ns);
}

static bool move_optional_span(const DrtChecker *self, int64_t *start_ns, int64_t *end_ns)
{
    return (*start_ns == DRT_UNMEASURED && *end_ns == DRT_UNMEASURED) ||
           move_span(self, start_ns, end_ns);
}

static Track *find_track(const DrtChecker *self, uint32_t id)
{
    return id >= 1 && id <= self->tracks->len ? &g_array_index(self->tracks, Track, id - 1) : NULL;
}

const char *drt_check_stream(DrtChecker *self, DrtStreamMessage *message)
{
    if (message->flags & ~(DRT_STREAM_MAY_PRESENT | DRT_STREAM_ATTACHED | DRT_STREAM_SERVING))
        return BAD_KIND;
    return move_time(self->origin_ns, &message->start_ns) ? NULL : BAD_TIME;
}

const char *drt_check_track(DrtChecker *self, const DrtTrackMessage *message)
{
    if (message->kind > DRT_TRACK_THREAD)
        return BAD_KIND;
    const Track *known = find_track(self, message->id);
    if (known)
        return known->kind == message->kind ? NULL : BAD_KIND;
    if (message->id != self->tracks->len + 1)
        return BAD_ID;
    if (message->id > MAX_TRACKS)
        return _("more than 65,536 queues and threads");

    Track track = {.kind = message->kind};
    for (int depth = 0; depth < DRT_MAX_DEPTH; depth++)
        track.end_ns[depth] = EARLIEST_NS;
    g_array_append_val(self->tracks, track);
    return NULL;
}

const char *drt_check_string(DrtChecker *self, const DrtStringMessage *message)
{
    return message->id != 0 && message->id == ++self->strings ? NULL : BAD_ID;
}

const char *drt_check_command(DrtChecker *self, const DrtCommandMessage *message,
                              const char *signature)
{
    if (message->id >= G_N_ELEMENTS(self->commands) || self->commands[message->id].is_defined)
        return BAD_ID;
    self->commands[message->id].is_defined = true;

    g_auto(GStrv) arguments = g_strsplit(signature, ",", -1);
    int slot = 0;
    for (GStrv argument = arguments; *argument; argument++) {
        char type = **argument;
        int slots = 1 + drt_arg_is_wide(type);
        if (!type || !strchr("uixnbesp", type) || (*argument)[1] != ':' ||
            slot + slots > DRT_EVENT_ARGS)
            return BAD_SIGNATURE;
        self->commands[message->id].string_args |= (type == DRT_ARG_STRING) << slot;
        self->commands[message->id].pipeline_args |= (type == DRT_ARG_PIPELINE) << slot;
        slot += slots;
    }
    return NULL;
}

const char *drt_check_pipeline(DrtChecker *self, const DrtPipelineMessage *message)
{
    if (message->id == 0)
        return BAD_ID;
    if (message->id > MAX_PIPELINE_ID)
        return _("more than 16 million pipelines");
    self->pipelines = MAX(self->pipelines, message->id);
    return message->kind < DRT_PIPELINE_KINDS ? NULL : BAD_KIND;
}

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} Span;

/* An event's shape is its command, kind, depth and flags. Most events come in runs of one shape,
 * which is then checked once. */
static bool has_same_shape(const DrtEvent *a, const DrtEvent *b)
{
    const size_t offset = offsetof(DrtEvent, command);
    return memcmp((const char *)a + offset, (const char *)b + offset, sizeof *a - offset) == 0;
}

/* On a queue, `previous` is the event before it in the tree, or NULL. */
static const char *check_shape(const DrtChecker *self, const DrtEvent *event,
                               const DrtEvent *previous, bool is_queue)
{
    if (event->kind >= DRT_KIND_COUNT || drt_kind_is_cpu(event->kind) == is_queue ||
        event->flags & ~DRT_EVENT_FLAGS)
        return BAD_KIND;
    if (event->depth >= DRT_MAX_DEPTH)
        return BAD_TREE;
    if (is_queue &&
        ((event->kind == DRT_KIND_SUBMIT) != !previous ||
         (previous ? event->depth == 0 || event->depth > previous->depth + 1 : event->depth != 0)))
        return BAD_TREE;
    return self->commands[event->command].is_defined ? NULL : BAD_ID;
}

typedef uint32_t Lanes __attribute__((vector_size(16)));

/* The largest values of an event's last eight words: its name, pipeline, arguments and shape. */
typedef struct {
    Lanes halves[2];
} Limits;

_Static_assert(offsetof(DrtEvent, name) + sizeof(Limits) == sizeof(DrtEvent) && DRT_EVENT_ARGS == 5,
               "the limits lie over the event");

static inline Limits get_limits(const DrtChecker *self, const DrtEvent *event)
{
    const unsigned is_pass = event->kind == DRT_KIND_PASS;
    const uint32_t strings =
        (self->commands[event->command].string_args | is_pass << DRT_PASS_ATTACHMENTS) << 2 | 1;
    const uint32_t pipelines =
        (self->commands[event->command].pipeline_args | is_pass << DRT_PASS_FIRST_PIPELINE) << 2 |
        2;
    Limits limits;
    for (int half = 0; half < 2; half++) {
        const Lanes bits = (Lanes){1, 2, 4, 8} << 4 * half;
        /* A word that stands for both is held to the bits that both limits have. */
        limits.halves[half] = (self->strings | (Lanes)((bits & strings) == 0)) &
                              (self->pipelines | (Lanes)((bits & pipelines) == 0));
    }
    return limits;
}

static inline Lanes find_undefined_ids(const DrtEvent *event, Limits limits)
{
    Limits words;
    memcpy(&words, (const char *)event + offsetof(DrtEvent, name), sizeof words);
    return (Lanes)(words.halves[0] > limits.halves[0]) |
           (Lanes)(words.halves[1] > limits.halves[1]);
}

static const char *check_events(DrtChecker *self, Track *track, DrtEvent *events, uint32_t count)
{
    const bool is_queue = track->kind == DRT_TRACK_QUEUE;
    const int64_t origin_ns = self->origin_ns;
    const DrtEvent *const end = events + count;
    /* For each depth of a queue, the span of the nearest measured ancestor. */
    Span rooms[DRT_MAX_DEPTH + 1];
    rooms[0] = (Span){EARLIEST_NS, LATEST_NS};
    Lanes undefined = {0};

    for (DrtEvent *event = events; event < end;) {
        const DrtEvent *first = event;
        const char *fault = check_shape(self, first, first > events ? first - 1 : NULL, is_queue);
        if (fault)
            return fault;
        const Limits limits = get_limits(self, first);
        const Span room = rooms[is_queue ? first->depth : 0];
        int64_t end_ns = MAX(track->end_ns[first->depth], room.start_ns);

        do {
            undefined |= find_undefined_ids(event, limits);
            if (event->start_ns == DRT_UNMEASURED && event->duration_ns == DRT_UNMEASURED)
                continue;
            if (!move_time(origin_ns, &event->start_ns) || event->duration_ns < 0 ||
                event->duration_ns > LATEST_NS - event->start_ns)
                return BAD_TIME;
            if (event->start_ns >= end_ns && event->start_ns + event->duration_ns <= room.end_ns) {
                end_ns = event->start_ns + event->duration_ns;
            } else {
                event->start_ns = event->duration_ns = DRT_UNMEASURED;
                self->has_disorder = true;
            }
        } while (++event < end && first->depth > 0 && has_same_shape(event, first));

        const DrtEvent *last = event - 1;
        track->end_ns[last->depth] = end_ns;
        rooms[last->depth + 1] =
            last->start_ns == DRT_UNMEASURED ? room : (Span){last->start_ns, end_ns};
    }
    return undefined[0] | undefined[1] | undefined[2] | undefined[3] ? BAD_ID : NULL;
}

static bool is_frame_in_reach(const DrtChecker *self, uint32_t frame)
{
    return frame < (uint64_t)self->frames + MAX_FRAMES_AHEAD;
}

const char *drt_check_events(DrtChecker *self, DrtEventsMessage *message, DrtTrackKind *kind)
{
    Track *track = find_track(self, message->track);
    if (!track)
        return BAD_ID;
    if (message->frame < track->frame || !is_frame_in_reach(self, message->frame))
        return BAD_FRAME;
    if (!move_optional_span(self, &message->start_ns, &message->end_ns))
        return BAD_TIME;
    track->frame = message->frame;
    *kind = track->kind;
    return check_events(self, track, (DrtEvent *)(message + 1), message->event_count);
}

const char *drt_check_row(const DrtChecker *self, const DrtMessageHeader *header, DrtRow *row)
{
    if (!drt_row_unpack(row, header + 1, header->size_bytes - sizeof *header))
        return _("a row that fits no table");
    for (uint32_t rest = row->present; rest; rest &= rest - 1) {
        unsigned column = __builtin_ctz(rest);
        int64_t *time_ns = &row->cells[column].number;
        if (!drt_column_is_time(drt_tables[row->table].columns[column].type) ||
            *time_ns == DRT_UNMEASURED)
            continue;
        /* A program that is attached to may have run since the machine started. */
        if (*time_ns < 0 || *time_ns > self->origin_ns + LATEST_NS)
            return BAD_TIME;
        *time_ns -= self->origin_ns;
    }
    return NULL;
}

const char *drt_check_link(DrtChecker *self, DrtLinkMessage *message)
{
    if (!find_track(self, message->signal_track) || !find_track(self, message->wait_track))
        return BAD_ID;
    return move_time(self->origin_ns, &message->signal_ns) &&
                   move_time(self->origin_ns, &message->wait_ns)
               ? NULL
               : BAD_TIME;
}

const char *drt_check_frame(DrtChecker *self, DrtFrameMessage *message)
{
    if (message->number != self->frames || message->number == UINT32_MAX)
        return BAD_FRAME;
    if (message->flags & ~DRT_FRAME_FLAGS || message->mode >= DRT_MODE_COUNT)
        return BAD_KIND;
    if (!move_span(self, &message->start_ns, &message->end_ns) ||
        message->start_ns < self->frame_start_ns ||
        !move_optional_span(self, &message->gpu_start_ns, &message->gpu_end_ns) ||
        (message->gpu_busy_ns != DRT_UNMEASURED &&
         (message->gpu_busy_ns < 0 || message->gpu_busy_ns > LATEST_NS)))
        return BAD_TIME;
    self->frames++;
    self->frame_start_ns = message->start_ns;
    return NULL;
}

const char *drt_check_delimiter(DrtChecker *self, const DrtDelimiterMessage *message)
{
    if (message->first_frame < self->frames || !is_frame_in_reach(self, message->first_frame))
        return BAD_FRAME;
    return message->delimiter < DRT_DELIMITER_COUNT && message->delimiter != DRT_DELIMITER_AUTO
               ? NULL
               : BAD_KIND;
}

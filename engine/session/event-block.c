/* Frames repeat themselves, so most events are coded as an echo of the event a certain distance
 * back: they have its form and first four arguments, and about its duration. Any other is a
 * literal, coded as its differences from the last event of its kind. A start is the difference from
 * where the tree says that it should be. */
#include "engine/session/block.h"

#include "engine/session/database.h"

#define LAST_ARG (DRT_EVENT_ARGS - 1)

enum {
    COLUMN_SHAPE,
    COLUMN_PLACE,
    COLUMN_START,
    COLUMN_NAME,
    COLUMN_PIPELINE,
    COLUMN_CHANGES, /* of a literal: a bit for each argument, and CHANGED_FORM */
    COLUMN_FORM,
    /* These three are pairs: the low bytes, which are mostly noise, and then the rest. */
    COLUMN_DISTANCE,
    COLUMN_DURATION = COLUMN_DISTANCE + 2,
    COLUMN_JITTER = COLUMN_DURATION + 2, /* an echo's duration, less the original's */
    COLUMN_ARGS = COLUMN_JITTER + 2,
    COLUMNS = COLUMN_ARGS + DRT_EVENT_ARGS
};

enum {
    /* Another distance than the last; 0 for a literal. It lasts unless SHAPE_LAST_ARG is set. */
    SHAPE_DISTANCE = 1 << 0,
    /* These differ from the original's, and are coded from the last event of the kind. */
    SHAPE_NAME = 1 << 1,
    SHAPE_PIPELINE = 1 << 2,
    SHAPE_LAST_ARG = 1 << 3, /* often an instance, which tells uses of one mesh apart */
    SHAPE_PLACE = 1 << 4,    /* the pass or the frame has changed */
    SHAPE_UNMEASURED = 1 << 5,
    SHAPE_START = 1 << 6,
    SHAPE_FILLS = 1 << 7, /* it ends with its parent */
};

#define CHANGED_FORM (1 << LAST_ARG)
#define HASH_BITS 14

G_STATIC_ASSERT(DRT_QUEUE_BLOCK_EVENTS <= UINT16_MAX + 1);

static const DrtStoredEvent nothing;

typedef struct {
    const DrtEvent *of_kind[DRT_KIND_COUNT];
    struct {
        int64_t start_ns; /* where its parent starts, or its last sibling ended */
        int64_t end_ns;   /* its parent's */
    } rooms[DRT_MAX_DEPTH + 1];
} Predictor;

static void predictor_init(Predictor *self)
{
    *self = (Predictor){0};
    for (size_t i = 0; i < G_N_ELEMENTS(self->of_kind); i++)
        self->of_kind[i] = &nothing.event;
}

static inline void predictor_advance(Predictor *self, unsigned depth, int64_t start_ns,
                                     int64_t end_ns)
{
    self->rooms[depth].start_ns = end_ns;
    self->rooms[depth + 1].start_ns = start_ns;
    self->rooms[depth + 1].end_ns = end_ns;
}

/* The command, kind, depth and flags. */
static inline uint32_t get_form(const DrtEvent *event)
{
    uint32_t form;
    memcpy(&form, (const char *)event + offsetof(DrtEvent, command), sizeof form);
    return form;
}

static inline bool is_like(const DrtEvent *a, const DrtEvent *b)
{
    return get_form(a) == get_form(b) && memcmp(a->args, b->args, LAST_ARG * sizeof *a->args) == 0;
}

static inline bool is_same(const DrtEvent *a, const DrtEvent *b)
{
    return a->args[LAST_ARG] == b->args[LAST_ARG] && is_like(a, b);
}

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    return ((hash >> 32 | hash << 32) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

/* A slot holds 16 more bits of the hash, then an index. Returns the distance to it, or 0. Slots
 * come in pairs, or two meshes that share one would push each other out all the time. */
static inline uint32_t swap_slot(uint32_t *slots, uint64_t hash, uint32_t index)
{
    uint32_t *pair = &slots[hash >> (64 - HASH_BITS) & ~1u];
    uint32_t now = (uint32_t)(hash >> 32) << 16 | index;
    bool is_first = !((pair[0] ^ now) >> 16);
    uint32_t before = pair[!is_first];
    pair[1] = pair[is_first];
    pair[0] = now;
    return (before ^ now) >> 16 ? 0 : now - before;
}

typedef struct {
    uint32_t same[1 << HASH_BITS];
    uint32_t like[1 << HASH_BITS];
} Seen;

/* For an event that is not the same as the one at the last distance. 0 if it is a literal. */
static inline uint32_t find_original(Seen *seen, const DrtStoredEvent *stored, uint32_t index,
                                     uint32_t last_distance)
{
    const DrtEvent *event = &stored->event;
    uint64_t words[2];
    memcpy(words, event->args, sizeof words);
    uint64_t hash = mix(mix(mix(0, get_form(event)), words[0]), words[1]);
    uint32_t like = swap_slot(seen->like, hash, index);
    uint32_t same = swap_slot(seen->same, mix(hash, event->args[LAST_ARG]), index);
    if (same && is_same(event, &(stored - same)->event))
        return same;
    if (last_distance && is_like(event, &(stored - last_distance)->event))
        return last_distance;
    return like && is_like(event, &(stored - like)->event) ? like : 0;
}

static inline void put_split(uint8_t **pair, uint64_t value)
{
    *pair[0]++ = (uint8_t)value;
    if (G_LIKELY(value >> 8 < 0x80))
        *pair[1]++ = value >> 8;
    else
        drt_put_unsigned(&pair[1], value >> 8);
}

static inline uint64_t take_split(DrtBlobColumn *pair)
{
    uint64_t rest = drt_take_byte(&pair[1]);
    if (G_UNLIKELY(rest >= 0x80))
        rest = drt_take_unsigned(&pair[1]) << 7 | (rest & 0x7f);
    return rest << 8 | drt_take_byte(&pair[0]);
}

static inline unsigned put_change(uint8_t **cursor, uint32_t value, uint32_t original,
                                  uint32_t last, unsigned bit)
{
    if (value == original)
        return 0;
    drt_put_signed(cursor, (int32_t)(value - last));
    return bit;
}

static inline uint32_t take_change(DrtBlobColumn *column, uint32_t last)
{
    return last + (uint32_t)drt_take_signed(column);
}

static inline void put_literal(uint8_t **to, const DrtEvent *event, const DrtEvent *last)
{
    unsigned changes = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < LAST_ARG; i++)
        changes |=
            put_change(&to[COLUMN_ARGS + i], event->args[i], last->args[i], last->args[i], 1u << i);
    *to[COLUMN_FORM]++ = event->kind;
    if (get_form(event) != get_form(last)) {
        changes |= CHANGED_FORM;
        *to[COLUMN_FORM]++ = event->depth;
        *to[COLUMN_FORM]++ = event->command;
        *to[COLUMN_FORM]++ = event->flags;
    }
    *to[COLUMN_CHANGES]++ = changes;
}

static inline bool take_literal(DrtBlobColumn *from, const Predictor *predictor, DrtEvent *event)
{
    uint8_t kind = drt_take_byte(&from[COLUMN_FORM]);
    if (kind >= DRT_KIND_COUNT)
        return false;
    *event = *predictor->of_kind[kind];
    event->kind = kind;
    event->duration_ns = DRT_UNMEASURED;
    unsigned changes = drt_take_byte(&from[COLUMN_CHANGES]);
#pragma GCC unroll 4
    for (unsigned i = 0; i < LAST_ARG; i++) {
        if (changes >> i & 1)
            event->args[i] = take_change(&from[COLUMN_ARGS + i], event->args[i]);
    }
    if (changes & CHANGED_FORM) {
        event->depth = drt_take_byte(&from[COLUMN_FORM]);
        event->command = drt_take_byte(&from[COLUMN_FORM]);
        event->flags = drt_take_byte(&from[COLUMN_FORM]);
    }
    return event->depth < DRT_MAX_DEPTH;
}

/* usual_ns is the original's duration. Returns the event's bits of its shape. */
static inline unsigned put_times(uint8_t **to, Predictor *predictor, const DrtEvent *event,
                                 int64_t usual_ns)
{
    const unsigned depth = event->depth;
    const int64_t start_ns = event->start_ns;
    const int64_t duration_ns = event->duration_ns;
    if (start_ns == DRT_UNMEASURED) {
        predictor->rooms[depth + 1] = predictor->rooms[depth];
        return SHAPE_UNMEASURED;
    }
    unsigned shape = 0;
    int64_t late_ns = start_ns - predictor->rooms[depth].start_ns;
    if (late_ns) {
        shape = SHAPE_START;
        drt_put_signed(&to[COLUMN_START], late_ns);
    }
    if (start_ns + duration_ns == predictor->rooms[depth].end_ns)
        shape |= SHAPE_FILLS;
    else if (usual_ns == DRT_UNMEASURED)
        put_split(&to[COLUMN_DURATION], duration_ns);
    else
        put_split(&to[COLUMN_JITTER], drt_zigzag(duration_ns - usual_ns));
    predictor_advance(predictor, depth, start_ns, start_ns + duration_ns);
    return shape;
}

/* The event comes with its original's duration. */
static inline void take_times(DrtBlobColumn *from, Predictor *predictor, DrtEvent *event,
                              unsigned shape)
{
    const unsigned depth = event->depth;
    if (shape & SHAPE_UNMEASURED) {
        event->start_ns = event->duration_ns = DRT_UNMEASURED;
        predictor->rooms[depth + 1] = predictor->rooms[depth];
        return;
    }
    int64_t start_ns = predictor->rooms[depth].start_ns;
    if (shape & SHAPE_START)
        start_ns += drt_take_signed(&from[COLUMN_START]);
    start_ns = drt_clamp_time(start_ns);
    uint64_t duration_ns;
    if (shape & SHAPE_FILLS)
        duration_ns = predictor->rooms[depth].end_ns - start_ns;
    else if (event->duration_ns == DRT_UNMEASURED)
        duration_ns = take_split(&from[COLUMN_DURATION]);
    else
        duration_ns = event->duration_ns + drt_unzigzag(take_split(&from[COLUMN_JITTER]));
    event->start_ns = start_ns;
    event->duration_ns = drt_clamp_duration(duration_ns);
    predictor_advance(predictor, depth, start_ns, start_ns + event->duration_ns);
}

#define ECHOED_OFFSET offsetof(DrtEvent, name)

/* Takes a stretch of the commonest events, with little to decide: measured siblings that start as
 * expected, and whose originals differ only in their durations. Returns where it ends. */
static inline const DrtStoredEvent *put_plain_echoes(uint8_t **to, Predictor *predictor,
                                                     const DrtStoredEvent *first,
                                                     const DrtStoredEvent *end, uint32_t distance)
{
    const uint32_t form = get_form(&first->event);
    const unsigned depth = first->event.depth;
    const int64_t parent_end_ns = predictor->rooms[depth].end_ns;
    int64_t time_ns = predictor->rooms[depth].start_ns;
    uint8_t *shapes = to[COLUMN_SHAPE];
    uint8_t *jitter[] = {to[COLUMN_JITTER], to[COLUMN_JITTER + 1]};

    const DrtStoredEvent *at = first;
    for (; at < end; at++) {
        const DrtEvent *original = &(at - distance)->event;
        if (at->event.start_ns != time_ns || get_form(original) != form ||
            original->duration_ns == DRT_UNMEASURED || at->pass != at[-1].pass ||
            at->frame != at[-1].frame ||
            memcmp((const char *)&at->event + ECHOED_OFFSET, (const char *)original + ECHOED_OFFSET,
                   sizeof *original - ECHOED_OFFSET) != 0)
            break;
        time_ns += at->event.duration_ns;
        if (time_ns == parent_end_ns) {
            *shapes++ = SHAPE_FILLS;
        } else {
            put_split(jitter, drt_zigzag(at->event.duration_ns - original->duration_ns));
            *shapes++ = 0;
        }
    }
    if (at > first) {
        to[COLUMN_SHAPE] = shapes;
        to[COLUMN_JITTER] = jitter[0];
        to[COLUMN_JITTER + 1] = jitter[1];
        predictor->of_kind[first->event.kind] = &at[-1].event;
        predictor_advance(predictor, depth, at[-1].event.start_ns, time_ns);
    }
    return at;
}

const GByteArray *drt_block_pack_events(DrtPacker *packer, const DrtStoredEvent *events,
                                        uint32_t count)
{
    /* The loop works on a copy whose address never leaves it, and so stays in registers. */
    uint8_t *cursors[COLUMNS];
    uint8_t *to[COLUMNS];
    drt_packer_begin(packer, cursors, COLUMNS);
    memcpy(to, cursors, sizeof to);
    Predictor predictor;
    predictor_init(&predictor);
    g_autofree Seen *seen = g_new0(Seen, 1);
    const DrtStoredEvent *previous = &nothing;
    uint32_t last_distance = 0;

    for (uint32_t index = 0; index < count; index++) {
        const DrtStoredEvent *stored = &events[index];
        const DrtEvent *event = &stored->event;
        const DrtEvent *last = predictor.of_kind[event->kind];
        const DrtEvent *original = &(stored - last_distance)->event;
        int64_t usual_ns = original->duration_ns;
        unsigned shape = 0;
        if (!last_distance || !is_same(event, original)) {
            uint32_t distance = find_original(seen, stored, index, last_distance);
            original = distance ? &(stored - distance)->event : last;
            usual_ns = distance ? original->duration_ns : DRT_UNMEASURED;
            if (!distance || distance != last_distance) {
                shape = SHAPE_DISTANCE;
                put_split(&to[COLUMN_DISTANCE], distance);
            }
            if (!distance)
                put_literal(to, event, last);
            shape |= put_change(&to[COLUMN_ARGS + LAST_ARG], event->args[LAST_ARG],
                                original->args[LAST_ARG], last->args[LAST_ARG], SHAPE_LAST_ARG);
            if (distance && !(shape & SHAPE_LAST_ARG))
                last_distance = distance;
        }
        shape |= put_change(&to[COLUMN_NAME], event->name, original->name, last->name, SHAPE_NAME);
        shape |= put_change(&to[COLUMN_PIPELINE], event->pipeline, original->pipeline,
                            last->pipeline, SHAPE_PIPELINE);
        if (stored->pass != previous->pass || stored->frame != previous->frame) {
            shape |= SHAPE_PLACE;
            drt_put_unsigned(&to[COLUMN_PLACE], stored->pass);
            drt_put_unsigned(&to[COLUMN_PLACE], stored->frame - previous->frame);
        }
        predictor.of_kind[event->kind] = event;
        shape |= put_times(to, &predictor, event, usual_ns);
        *to[COLUMN_SHAPE]++ = shape;
        if (!shape && index + 1 < count)
            index = put_plain_echoes(to, &predictor, stored + 1, events + count, last_distance) -
                    events - 1;
        previous = &events[index];
    }
    memcpy(cursors, to, sizeof to);
    drt_packer_expect_noise(packer);
    return drt_packer_end(packer, cursors, COLUMNS);
}

bool drt_block_unpack_events(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                             DrtStoredEvent *events, uint32_t count)
{
    DrtBlobColumn from[COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, COLUMNS) ||
        from[COLUMN_SHAPE].size_bytes != count)
        return false;
    const uint8_t *shapes = from[COLUMN_SHAPE].bytes;
    from[COLUMN_SHAPE].at = count;
    Predictor predictor;
    predictor_init(&predictor);
    uint64_t last_distance = 0;
    uint32_t pass = 0;
    uint32_t frame = 0;

    for (uint32_t index = 0; index < count; index++) {
        DrtEvent *event = &events[index].event;
        unsigned shape = shapes[index];
        uint64_t distance =
            shape & SHAPE_DISTANCE ? take_split(&from[COLUMN_DISTANCE]) : last_distance;
        if (distance > index || (!distance && !take_literal(from, &predictor, event)))
            return false;
        if (distance) {
            *event = events[index - distance].event;
            last_distance = shape & SHAPE_LAST_ARG ? last_distance : distance;
        }
        const DrtEvent *last = predictor.of_kind[event->kind];
        predictor.of_kind[event->kind] = event;
        if (shape & SHAPE_LAST_ARG)
            event->args[LAST_ARG] =
                take_change(&from[COLUMN_ARGS + LAST_ARG], last->args[LAST_ARG]);
        if (shape & SHAPE_NAME)
            event->name = take_change(&from[COLUMN_NAME], last->name);
        if (shape & SHAPE_PIPELINE)
            event->pipeline = take_change(&from[COLUMN_PIPELINE], last->pipeline);
        if (shape & SHAPE_PLACE) {
            pass = drt_take_unsigned(&from[COLUMN_PLACE]);
            frame += drt_take_unsigned(&from[COLUMN_PLACE]);
        }
        events[index].pass = pass;
        events[index].frame = frame;
        take_times(from, &predictor, event, shape);
    }
    return drt_columns_are_spent(from, COLUMNS);
}

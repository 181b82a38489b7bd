#include "engine/session/block.h"

#include "engine/session/database.h"

/* Frames repeat themselves, so most events are coded as an echo: all but their times is as in the
 * event a certain distance back. Any other is coded as its differences from the last event of its
 * kind. A start is the difference from where the tree says that it should be. */
enum {
    COLUMN_SHAPE,
    COLUMN_DISTANCE,
    COLUMN_PLACE,
    COLUMN_CHANGES,
    COLUMN_FORM,
    COLUMN_START,
    COLUMN_DURATION_LOW,
    COLUMN_DURATION_HIGH,
    COLUMN_NAME,
    COLUMN_PIPELINE,
    COLUMN_ARGS,
    EVENT_COLUMNS = COLUMN_ARGS + DRT_EVENT_ARGS
};

enum {
    SHAPE_KIND = 0x1f,     /* a kind, or one of these two: */
    SHAPE_ECHO = 0x1f,     /* at the distance of the last echo */
    SHAPE_NEW_ECHO = 0x1e, /* at another distance */
    SHAPE_UNMEASURED = 0x20,
    SHAPE_START = 0x40,
    SHAPE_PLACE = 0x80, /* the pass or the frame has changed */
};

/* The bits below these are the args'. */
enum {
    CHANGED_NAME = 1 << DRT_EVENT_ARGS,
    CHANGED_PIPELINE = CHANGED_NAME << 1,
    CHANGED_FORM = CHANGED_NAME << 2, /* the depth, the command or the flags */
};

#define ECHOED_OFFSET offsetof(DrtEvent, name)
#define ECHOED_BYTES (sizeof(DrtEvent) - ECHOED_OFFSET)
#define ECHO_HASH_BITS 14

G_STATIC_ASSERT((int)DRT_KIND_COUNT <= SHAPE_NEW_ECHO && CHANGED_FORM <= 0x80);
G_STATIC_ASSERT(ECHOED_BYTES == 4 * sizeof(uint64_t));

G_STATIC_ASSERT(DRT_QUEUE_BLOCK_EVENTS <= UINT16_MAX + 1);

static const DrtStoredEvent nothing;

typedef struct {
    const DrtEvent *of_kind[DRT_KIND_COUNT];
    const DrtStoredEvent *previous;
    int64_t next_start_ns[DRT_MAX_DEPTH + 1];
} Predictor;

static void predictor_init(Predictor *self)
{
    *self = (Predictor){.previous = &nothing};
    for (size_t i = 0; i < G_N_ELEMENTS(self->of_kind); i++)
        self->of_kind[i] = &nothing.event;
}

/* A first child starts with its parent, and any other event where its sibling ended. */
static inline void predictor_advance(Predictor *self, const DrtStoredEvent *stored)
{
    const DrtEvent *event = &stored->event;
    if (event->start_ns != DRT_UNMEASURED) {
        self->next_start_ns[event->depth] = event->start_ns + event->duration_ns;
        self->next_start_ns[event->depth + 1] = event->start_ns;
    } else {
        self->next_start_ns[event->depth + 1] = self->next_start_ns[event->depth];
    }
    self->of_kind[event->kind] = event;
    self->previous = stored;
}

static inline unsigned put_change(uint8_t **cursor, uint32_t value, uint32_t before, unsigned bit)
{
    if (value == before)
        return 0;
    drt_put_signed(cursor, (int32_t)(value - before));
    return bit;
}

static inline uint32_t take_change(DrtBlobColumn *column, uint32_t before, unsigned changed)
{
    return changed ? before + (uint32_t)drt_take_signed(column) : before;
}

static inline const char *get_echoed(const DrtEvent *event)
{
    return (const char *)event + ECHOED_OFFSET;
}

static inline bool echoes(const DrtStoredEvent *stored, uint32_t distance)
{
    return distance && memcmp(get_echoed(&stored->event), get_echoed(&(stored - distance)->event),
                              ECHOED_BYTES) == 0;
}

static inline uint32_t hash_echoed(const DrtEvent *event)
{
    uint64_t words[4];
    memcpy(words, get_echoed(event), ECHOED_BYTES);
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        hash = ((hash >> 32 | hash << 32) ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash >> (64 - ECHO_HASH_BITS);
}

static inline void put_changes(uint8_t **to, const DrtEvent *event, const DrtEvent *like)
{
    unsigned changes =
        put_change(&to[COLUMN_NAME], event->name, like->name, CHANGED_NAME) |
        put_change(&to[COLUMN_PIPELINE], event->pipeline, like->pipeline, CHANGED_PIPELINE);
#pragma GCC unroll 5
    for (unsigned i = 0; i < DRT_EVENT_ARGS; i++)
        changes |= put_change(&to[COLUMN_ARGS + i], event->args[i], like->args[i], 1u << i);
    if (event->depth != like->depth || event->command != like->command ||
        event->flags != like->flags) {
        changes |= CHANGED_FORM;
        *to[COLUMN_FORM]++ = event->depth;
        *to[COLUMN_FORM]++ = event->command;
        *to[COLUMN_FORM]++ = event->flags;
    }
    *to[COLUMN_CHANGES]++ = changes;
}

static inline void take_changes(DrtBlobColumn *from, DrtEvent *event, const DrtEvent *like)
{
    unsigned changes = drt_take_byte(&from[COLUMN_CHANGES]);
    event->name = take_change(&from[COLUMN_NAME], like->name, changes & CHANGED_NAME);
    event->pipeline =
        take_change(&from[COLUMN_PIPELINE], like->pipeline, changes & CHANGED_PIPELINE);
#pragma GCC unroll 5
    for (unsigned i = 0; i < DRT_EVENT_ARGS; i++)
        event->args[i] = take_change(&from[COLUMN_ARGS + i], like->args[i], changes & 1u << i);
    bool has_form = changes & CHANGED_FORM;
    event->depth = has_form ? drt_take_byte(&from[COLUMN_FORM]) : like->depth;
    event->command = has_form ? drt_take_byte(&from[COLUMN_FORM]) : like->command;
    event->flags = has_form ? drt_take_byte(&from[COLUMN_FORM]) : like->flags;
}

const GByteArray *drt_block_pack_events(DrtPacker *packer, const DrtStoredEvent *events,
                                        uint32_t count)
{
    /* The loop works on a copy whose address never leaves it, and so stays in registers. */
    uint8_t *cursors[EVENT_COLUMNS];
    uint8_t *to[EVENT_COLUMNS];
    drt_packer_begin(packer, cursors, EVENT_COLUMNS);
    memcpy(to, cursors, sizeof to);
    Predictor predictor;
    predictor_init(&predictor);
    uint16_t last_seen[1 << ECHO_HASH_BITS] = {0}; /* indices, by hash */
    uint32_t distance = 0;

    for (uint32_t index = 0; index < count; index++) {
        const DrtStoredEvent *stored = &events[index];
        const DrtEvent *event = &stored->event;
        unsigned shape = SHAPE_ECHO;
        if (!echoes(stored, distance)) {
            uint16_t *seen = &last_seen[hash_echoed(event)];
            if (echoes(stored, index - *seen)) {
                shape = SHAPE_NEW_ECHO;
                distance = index - *seen;
                drt_put_unsigned(&to[COLUMN_DISTANCE], distance);
            } else {
                shape = event->kind;
                put_changes(to, event, predictor.of_kind[event->kind]);
            }
            *seen = index;
        }

        const DrtStoredEvent *previous = predictor.previous;
        if (stored->pass != previous->pass || stored->frame != previous->frame) {
            shape |= SHAPE_PLACE;
            drt_put_unsigned(&to[COLUMN_PLACE], stored->pass);
            drt_put_unsigned(&to[COLUMN_PLACE], stored->frame - previous->frame);
        }
        if (event->start_ns == DRT_UNMEASURED) {
            shape |= SHAPE_UNMEASURED;
        } else {
            int64_t late_ns = event->start_ns - predictor.next_start_ns[event->depth];
            uint64_t duration_ns = event->duration_ns;
            if (late_ns) {
                shape |= SHAPE_START;
                drt_put_signed(&to[COLUMN_START], late_ns);
            }
            *to[COLUMN_DURATION_LOW]++ = (uint8_t)duration_ns;
            /* Where events are many, they are short. */
            if (G_LIKELY(duration_ns >> 8 < 0x80))
                *to[COLUMN_DURATION_HIGH]++ = duration_ns >> 8;
            else
                drt_put_unsigned(&to[COLUMN_DURATION_HIGH], duration_ns >> 8);
        }
        predictor_advance(&predictor, stored);
        *to[COLUMN_SHAPE]++ = shape;
    }
    memcpy(cursors, to, sizeof to);
    return drt_packer_end(packer, cursors, EVENT_COLUMNS);
}

static inline int64_t clamp_duration(uint64_t duration_ns)
{
    return MIN(duration_ns, (uint64_t)DRT_TIME_LIMIT_NS);
}

bool drt_block_unpack_events(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                             DrtStoredEvent *events, uint32_t count)
{
    DrtBlobColumn from[EVENT_COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, EVENT_COLUMNS))
        return false;
    Predictor predictor;
    predictor_init(&predictor);
    uint64_t distance = 0;

    for (uint32_t index = 0; index < count; index++) {
        DrtStoredEvent *stored = &events[index];
        DrtEvent *event = &stored->event;
        unsigned shape = drt_take_byte(&from[COLUMN_SHAPE]);
        unsigned kind = shape & SHAPE_KIND;
        if (kind == SHAPE_NEW_ECHO)
            distance = drt_take_unsigned(&from[COLUMN_DISTANCE]);
        if (kind >= SHAPE_NEW_ECHO && distance && distance <= index) {
            memcpy((char *)event + ECHOED_OFFSET, get_echoed(&events[index - distance].event),
                   ECHOED_BYTES);
        } else if (kind < DRT_KIND_COUNT) {
            event->kind = kind;
            take_changes(from, event, predictor.of_kind[kind]);
            if (event->depth >= DRT_MAX_DEPTH)
                return false;
        } else {
            return false;
        }

        stored->pass = predictor.previous->pass;
        stored->frame = predictor.previous->frame;
        if (shape & SHAPE_PLACE) {
            stored->pass = drt_take_unsigned(&from[COLUMN_PLACE]);
            stored->frame += drt_take_unsigned(&from[COLUMN_PLACE]);
        }
        if (shape & SHAPE_UNMEASURED) {
            event->start_ns = event->duration_ns = DRT_UNMEASURED;
        } else {
            int64_t late_ns = shape & SHAPE_START ? drt_take_signed(&from[COLUMN_START]) : 0;
            event->start_ns = drt_clamp_time(predictor.next_start_ns[event->depth] + late_ns);
            event->duration_ns =
                clamp_duration(drt_take_unsigned(&from[COLUMN_DURATION_HIGH]) << 8 |
                               drt_take_byte(&from[COLUMN_DURATION_LOW]));
        }
        predictor_advance(&predictor, stored);
    }
    return drt_columns_are_spent(from, EVENT_COLUMNS);
}

enum {
    FRAME_START, /* from the previous end */
    FRAME_DURATION,
    FRAME_BUSY, /* plus 1, or 0 if unmeasured */
    FRAME_FLAGS,
    FRAME_MODE,
    FRAME_COLUMNS
};

const GByteArray *drt_block_pack_frames(DrtPacker *packer, const DrtFrameTime *frames)
{
    uint8_t *to[FRAME_COLUMNS];
    drt_packer_begin(packer, to, FRAME_COLUMNS);
    int64_t end_ns = 0;
    for (const DrtFrameTime *frame = frames; frame < frames + DRT_BLOCK_FRAMES; frame++) {
        drt_put_signed(&to[FRAME_START], frame->start_ns - end_ns);
        drt_put_unsigned(&to[FRAME_DURATION], frame->end_ns - frame->start_ns);
        drt_put_unsigned(&to[FRAME_BUSY],
                         frame->gpu_busy_ns == DRT_UNMEASURED ? 0 : frame->gpu_busy_ns + 1);
        *to[FRAME_FLAGS]++ = frame->flags;
        *to[FRAME_MODE]++ = frame->mode;
        end_ns = frame->end_ns;
    }
    return drt_packer_end(packer, to, FRAME_COLUMNS);
}

bool drt_block_unpack_frames(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                             DrtFrameTime *frames)
{
    DrtBlobColumn from[FRAME_COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, FRAME_COLUMNS))
        return false;
    int64_t end_ns = 0;
    for (DrtFrameTime *frame = frames; frame < frames + DRT_BLOCK_FRAMES; frame++) {
        frame->start_ns = drt_clamp_time(end_ns + drt_take_signed(&from[FRAME_START]));
        end_ns = frame->start_ns + clamp_duration(drt_take_unsigned(&from[FRAME_DURATION]));
        frame->end_ns = end_ns;
        int64_t busy = clamp_duration(drt_take_unsigned(&from[FRAME_BUSY]));
        frame->gpu_busy_ns = busy ? busy - 1 : DRT_UNMEASURED;
        frame->flags = drt_take_byte(&from[FRAME_FLAGS]);
        frame->mode = drt_take_byte(&from[FRAME_MODE]);
        if (frame->mode >= DRT_MODE_COUNT)
            return false;
    }
    return drt_columns_are_spent(from, FRAME_COLUMNS);
}

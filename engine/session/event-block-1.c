/* Reads the event blocks of format 1. */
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

#define KINDS (DRT_KIND_CPU_ALLOCATE + 1)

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

static const DrtStoredEvent nothing;

typedef struct {
    const DrtEvent *of_kind[KINDS];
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

static inline uint32_t take_change(DrtBlobColumn *column, uint32_t before, unsigned changed)
{
    return changed ? before + (uint32_t)drt_take_signed(column) : before;
}

static inline const char *get_echoed(const DrtEvent *event)
{
    return (const char *)event + ECHOED_OFFSET;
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

bool drt_block_unpack_events_1(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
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
        } else if (kind < KINDS) {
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
                drt_clamp_duration(drt_take_unsigned(&from[COLUMN_DURATION_HIGH]) << 8 |
                                   drt_take_byte(&from[COLUMN_DURATION_LOW]));
        }
        predictor_advance(&predictor, stored);
    }
    return drt_columns_are_spent(from, EVENT_COLUMNS);
}

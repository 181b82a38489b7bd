#include "engine/session/block.h"

#include "engine/session/database.h"

/* An event is coded as its differences from the last event of its kind, and its start as the
 * difference from where the tree says that it should be. */
enum {
    COLUMN_SHAPE,
    COLUMN_CHANGES,
    COLUMN_DEPTH,
    COLUMN_RARE,
    COLUMN_START,
    COLUMN_DURATION_LOW,
    COLUMN_DURATION_HIGH,
    COLUMN_NAME,
    COLUMN_PIPELINE,
    COLUMN_ARGS,
    EVENT_COLUMNS = COLUMN_ARGS + DRT_EVENT_ARGS
};

enum {
    SHAPE_KIND = 0x1f,
    SHAPE_UNMEASURED = 0x20,
    SHAPE_START = 0x40,
    SHAPE_RARE = 0x80, /* the command, flags, pass or frame has changed */
};

/* The bits below these are the args'. */
enum {
    CHANGED_NAME = 1 << DRT_EVENT_ARGS,
    CHANGED_PIPELINE = CHANGED_NAME << 1,
    CHANGED_DEPTH = CHANGED_NAME << 2,
};

G_STATIC_ASSERT(DRT_KIND_COUNT <= SHAPE_KIND + 1 && CHANGED_DEPTH <= 0x80);

static const DrtStoredEvent nothing;

typedef struct {
    const DrtEvent *of_kind[SHAPE_KIND + 1];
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

static inline uint32_t take_change(DrtColumn *column, uint32_t before, unsigned changed)
{
    return changed ? before + (uint32_t)drt_take_signed(column) : before;
}

const GByteArray *drt_block_pack_events(DrtPacker *packer, const DrtStoredEvent *events,
                                        uint32_t count)
{
    uint8_t *to[EVENT_COLUMNS];
    drt_packer_begin(packer, to, EVENT_COLUMNS);
    Predictor predictor;
    predictor_init(&predictor);

    for (const DrtStoredEvent *stored = events; stored < events + count; stored++) {
        const DrtEvent *event = &stored->event;
        const DrtEvent *like = predictor.of_kind[event->kind];
        const DrtStoredEvent *previous = predictor.previous;

        unsigned changes =
            put_change(&to[COLUMN_NAME], event->name, like->name, CHANGED_NAME) |
            put_change(&to[COLUMN_PIPELINE], event->pipeline, like->pipeline, CHANGED_PIPELINE) |
            put_change(&to[COLUMN_DEPTH], event->depth, like->depth, CHANGED_DEPTH);
#pragma GCC unroll 5
        for (unsigned i = 0; i < DRT_EVENT_ARGS; i++)
            changes |= put_change(&to[COLUMN_ARGS + i], event->args[i], like->args[i], 1u << i);

        unsigned shape = event->kind;
        if (event->command != like->command || event->flags != like->flags ||
            stored->pass != previous->pass || stored->frame != previous->frame) {
            shape |= SHAPE_RARE;
            *to[COLUMN_RARE]++ = event->command;
            *to[COLUMN_RARE]++ = event->flags;
            drt_put_unsigned(&to[COLUMN_RARE], stored->pass);
            drt_put_unsigned(&to[COLUMN_RARE], stored->frame - previous->frame);
        }
        if (event->start_ns == DRT_UNMEASURED) {
            shape |= SHAPE_UNMEASURED;
        } else {
            int64_t late_ns = event->start_ns - predictor.next_start_ns[event->depth];
            if (late_ns) {
                shape |= SHAPE_START;
                drt_put_signed(&to[COLUMN_START], late_ns);
            }
            *to[COLUMN_DURATION_LOW]++ = (uint8_t)event->duration_ns;
            drt_put_unsigned(&to[COLUMN_DURATION_HIGH], (uint64_t)event->duration_ns >> 8);
        }
        *to[COLUMN_SHAPE]++ = shape;
        *to[COLUMN_CHANGES]++ = changes;
        predictor_advance(&predictor, stored);
    }
    return drt_packer_end(packer, to, EVENT_COLUMNS);
}

static inline int64_t clamp_duration(uint64_t duration_ns)
{
    return MIN(duration_ns, (uint64_t)DRT_TIME_LIMIT_NS);
}

bool drt_block_unpack_events(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                             DrtStoredEvent *events, uint32_t count)
{
    DrtColumn from[EVENT_COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, EVENT_COLUMNS))
        return false;
    Predictor predictor;
    predictor_init(&predictor);

    for (DrtStoredEvent *stored = events; stored < events + count; stored++) {
        unsigned shape = drt_take_byte(&from[COLUMN_SHAPE]);
        unsigned changes = drt_take_byte(&from[COLUMN_CHANGES]);
        const DrtEvent *like = predictor.of_kind[shape & SHAPE_KIND];
        uint32_t depth = take_change(&from[COLUMN_DEPTH], like->depth, changes & CHANGED_DEPTH);
        if ((shape & SHAPE_KIND) >= DRT_KIND_COUNT || depth >= DRT_MAX_DEPTH)
            return false;

        DrtEvent *event = &stored->event;
        event->kind = shape & SHAPE_KIND;
        event->depth = depth;
        event->name = take_change(&from[COLUMN_NAME], like->name, changes & CHANGED_NAME);
        event->pipeline =
            take_change(&from[COLUMN_PIPELINE], like->pipeline, changes & CHANGED_PIPELINE);
#pragma GCC unroll 5
        for (unsigned i = 0; i < DRT_EVENT_ARGS; i++)
            event->args[i] = take_change(&from[COLUMN_ARGS + i], like->args[i], changes & 1u << i);

        event->command = like->command;
        event->flags = like->flags;
        stored->pass = predictor.previous->pass;
        stored->frame = predictor.previous->frame;
        if (shape & SHAPE_RARE) {
            event->command = drt_take_byte(&from[COLUMN_RARE]);
            event->flags = drt_take_byte(&from[COLUMN_RARE]);
            stored->pass = drt_take_unsigned(&from[COLUMN_RARE]);
            stored->frame += drt_take_unsigned(&from[COLUMN_RARE]);
        }
        if (shape & SHAPE_UNMEASURED) {
            event->start_ns = event->duration_ns = DRT_UNMEASURED;
        } else {
            int64_t late_ns = shape & SHAPE_START ? drt_take_signed(&from[COLUMN_START]) : 0;
            event->start_ns = drt_clamp_time(predictor.next_start_ns[depth] + late_ns);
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
    DrtColumn from[FRAME_COLUMNS];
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

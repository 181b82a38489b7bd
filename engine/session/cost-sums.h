/* The runs of passes and pipelines: how they are found among events, summed, and stored as a batch.
 *
 * Private to engine/session. One thread at a time. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/costs.h"

/* One execution of a pass, or one unbroken use of a pipeline; or several of the same that follow
 * each other in a frame, as draws with a label each do. */
typedef struct {
    int64_t total_ns;
    int64_t max_ns;
    uint32_t frame;
    uint32_t id;
    uint32_t commands;
    uint32_t executions; /* not those that only resume one */
    uint8_t kind;        /* DrtCostKind */
} DrtRun;

/* Start it anew for each submit or frame, with only `runs` set. */
typedef struct {
    GArray *runs;
    uint32_t inner_depth; /* of what the pipeline's run holds that is open; or 0 */
} DrtRunFinder;

void drt_run_finder_add_run(DrtRunFinder *self, const DrtEvent *event, uint32_t frame,
                            uint32_t pass);

/* Takes a queue's events in order, stride_bytes apart. Returns how many at the start lie in a
 * pipeline's run. */
static inline uint32_t drt_run_finder_skip(DrtRunFinder *self, const DrtEvent *event,
                                           size_t stride_bytes, uint32_t count)
{
    if (!self->inner_depth)
        return 0;
    uint32_t skipped = 0;
    uint32_t commands = 0;
    for (; skipped < count && event->depth >= self->inner_depth; skipped++) {
        commands += drt_kind_is_command(event->kind);
        event = (const DrtEvent *)((const char *)event + stride_bytes);
    }
    g_array_index(self->runs, DrtRun, self->runs->len - 1).commands += commands;
    self->inner_depth = skipped < count ? 0 : self->inner_depth;
    return skipped;
}

/* Takes each that it does not skip. */
static inline void drt_run_finder_add(DrtRunFinder *self, const DrtEvent *event, uint32_t frame,
                                      uint32_t pass)
{
    if ((event->kind == DRT_KIND_PASS || event->pipeline) && event->start_ns != DRT_UNMEASURED)
        drt_run_finder_add_run(self, event, frame, pass);
}

/* A bit for each DrtCostKind whose figures such a frame would spoil, and which are summed aside. A
 * disturbed frame may be partly a detail frame, and is not summed at all. */
#define DRT_NOT_SUMMED (1 << DRT_COST_KINDS)

static inline uint8_t drt_frame_get_asides(const DrtFrameTime *frame)
{
    if (frame->flags & DRT_FRAME_DETAIL)
        return 1 << DRT_COSTS_OF_PASSES;
    if (frame->flags & DRT_FRAME_DISTURBED)
        return DRT_NOT_SUMMED;
    return frame->mode == DRT_MODE_AUTO ? 1 << DRT_COSTS_OF_PIPELINES : 0;
}

/* Queues run a few frames apart, so frames do not always come in order. */
typedef struct {
    uint64_t recent; /* bit N is set if the frame N before the last was counted */
    uint32_t last;
} DrtFrameSet;

typedef struct {
    DrtCostTally tally;
    DrtFrameSet counted;
    uint32_t id;
    uint32_t above; /* its position in the sums that these are a part of, from 1; or 0 */
    uint8_t kind;
    bool is_aside;
    bool changed; /* for its owner to clear */
} DrtCostSum;

typedef struct {
    GArray *sums;
    /* Positions in `sums`, from 1, by hash. A GHashTable would cost a tenth of writing. */
    uint32_t *slots;
    uint32_t slot_bits;
    uint32_t last;                     /* the position that was last added to */
    uint32_t filled;                   /* how many have had runs since they were emptied */
    DrtCostSum all[DRT_COST_KINDS][2]; /* count the frames with any run, by whether it is aside */
} DrtCostSums;

void drt_cost_sums_init(DrtCostSums *self);
void drt_cost_sums_reset(DrtCostSums *self);
void drt_cost_sums_empty(DrtCostSums *self); /* the same, but quicker to fill with the same ids */
void drt_cost_sums_clear(DrtCostSums *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtCostSums, drt_cost_sums_clear)

/* Adds it to `above` too, which is NULL or always the same, and is reset only along with these. */
void drt_cost_sums_add_run(DrtCostSums *self, DrtCostSums *above, const DrtRun *run,
                           uint8_t asides);

/* Adds a tally of frames that no other has. */
void drt_cost_sums_add_tally(DrtCostSums *self, DrtCostKind kind, bool is_aside, uint32_t id,
                             const DrtCostTally *tally);

/* Adds the sums of other frames. */
void drt_cost_sums_add_all(DrtCostSums *self, const DrtCostSums *other);

/* One pass proved to be another. */
void drt_cost_sums_merge_pass(DrtCostSums *self, uint32_t id, uint32_t into);

/* As costs.h shows it; tally.frames is 0 if there is nothing to show. */
DrtItemCost drt_cost_sums_get(const DrtCostSums *self, DrtCostKind kind, uint32_t id);

#define DRT_MAX_BATCH_SUMS (DRT_MAX_COLUMN_VALUES - 2 * DRT_COST_KINDS)

const GByteArray *drt_cost_sums_pack(const DrtCostSums *self, DrtPacker *packer);

/* Adds a batch. False if it is damaged. */
bool drt_cost_sums_unpack(DrtCostSums *self, DrtUnpacker *unpacker, const void *blob,
                          size_t size_bytes);

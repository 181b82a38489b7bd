#include "engine/session/cost-sums.h"

#include "engine/session/database.h"

#define FIRST_SLOT_BITS 6

static inline DrtRun *continue_run(GArray *runs, uint32_t frame, DrtCostKind kind, uint32_t id)
{
    DrtRun *run = runs->len ? &g_array_index(runs, DrtRun, runs->len - 1) : NULL;
    if (run && run->id == id && run->kind == kind && run->frame == frame)
        return run;
    g_array_set_size(runs, runs->len + 1);
    run = &g_array_index(runs, DrtRun, runs->len - 1);
    *run = (DrtRun){.frame = frame, .id = id, .kind = kind};
    return run;
}

void drt_run_finder_add_run(DrtRunFinder *self, const DrtEvent *event, uint32_t frame,
                            uint32_t pass)
{
    DrtRun *run;
    if (event->kind == DRT_KIND_PASS && pass) {
        run = continue_run(self->runs, frame, DRT_COSTS_OF_PASSES, pass);
        run->commands += event->args[DRT_PASS_COMMANDS];
    } else if (event->kind == DRT_KIND_PIPELINE || drt_kind_is_command(event->kind)) {
        run = continue_run(self->runs, frame, DRT_COSTS_OF_PIPELINES, event->pipeline);
        /* A run's arg counts those of its commands that have no events, as in pipeline mode. */
        run->commands += event->kind == DRT_KIND_PIPELINE ? event->args[0] : 1;
        self->inner_depth = event->depth + 1u;
    } else {
        return;
    }
    run->total_ns += event->duration_ns;
    run->max_ns = MAX(run->max_ns, event->duration_ns);
    run->executions += !(event->flags & DRT_EVENT_CONTINUED);
}

void drt_cost_sums_init(DrtCostSums *self)
{
    *self = (DrtCostSums){g_array_new(FALSE, FALSE, sizeof(DrtCostSum)),
                          g_new0(uint32_t, 1 << FIRST_SLOT_BITS), FIRST_SLOT_BITS};
}

void drt_cost_sums_clear(DrtCostSums *self)
{
    g_array_unref(self->sums);
    g_free(self->slots);
}

void drt_cost_sums_reset(DrtCostSums *self)
{
    g_array_set_size(self->sums, 0);
    memset(self->slots, 0, sizeof *self->slots << self->slot_bits);
    drt_cost_sums_empty(self);
}

void drt_cost_sums_empty(DrtCostSums *self)
{
    for (uint32_t i = 0; i < self->sums->len; i++) {
        DrtCostSum *sum = &g_array_index(self->sums, DrtCostSum, i);
        sum->tally = (DrtCostTally){0};
        sum->counted = (DrtFrameSet){0};
    }
    memset(self->all, 0, sizeof self->all);
    self->filled = 0;
}

static inline bool is_sum_of(const DrtCostSum *sum, DrtCostKind kind, bool is_aside, uint32_t id)
{
    return sum->id == id && sum->kind == kind && sum->is_aside == is_aside;
}

static inline DrtCostSum *get_sum(const DrtCostSums *self, uint32_t position)
{
    return position ? &g_array_index(self->sums, DrtCostSum, position - 1) : NULL;
}

static inline uint32_t *find_slot(const DrtCostSums *self, DrtCostKind kind, bool is_aside,
                                  uint32_t id)
{
    uint64_t key = (uint64_t)id << 2 | kind << 1 | is_aside;
    uint32_t mask = (1u << self->slot_bits) - 1;
    for (uint32_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - self->slot_bits);;
         at = (at + 1) & mask) {
        const DrtCostSum *sum = get_sum(self, self->slots[at]);
        if (!sum || is_sum_of(sum, kind, is_aside, id))
            return &self->slots[at];
    }
}

static DrtCostSum *find_sum(const DrtCostSums *self, DrtCostKind kind, bool is_aside, uint32_t id)
{
    return get_sum(self, *find_slot(self, kind, is_aside, id));
}

static void add_slots(DrtCostSums *self)
{
    g_free(self->slots);
    self->slots = g_new0(uint32_t, (size_t)1 << ++self->slot_bits);
    for (uint32_t position = 1; position <= self->sums->len; position++) {
        const DrtCostSum *sum = &g_array_index(self->sums, DrtCostSum, position - 1);
        *find_slot(self, sum->kind, sum->is_aside, sum->id) = position;
    }
}

/* Returns its position. */
static inline uint32_t make_sum(DrtCostSums *self, DrtCostKind kind, bool is_aside, uint32_t id)
{
    uint32_t *slot = find_slot(self, kind, is_aside, id);
    if (*slot)
        return *slot;
    *slot =
        g_array_append_vals(self->sums, &(DrtCostSum){.id = id, .kind = kind, is_aside}, 1)->len;
    if (self->sums->len >> (self->slot_bits - 1))
        add_slots(self);
    return self->sums->len;
}

static inline DrtCostSum *change_sum(DrtCostSums *self, DrtCostKind kind, bool is_aside,
                                     uint32_t id)
{
    /* Frames tend to use things in the order in which they first did. */
    if (self->last < self->sums->len &&
        is_sum_of(&g_array_index(self->sums, DrtCostSum, self->last), kind, is_aside, id))
        self->last++;
    else
        self->last = make_sum(self, kind, is_aside, id);
    return &g_array_index(self->sums, DrtCostSum, self->last - 1);
}

static inline uint64_t get_recent(DrtFrameSet set, uint32_t last)
{
    return last - set.last < 64 ? set.recent << (last - set.last) : 0;
}

static inline void add_to_sum(DrtCostSum *sum, const DrtCostTally *tally, DrtFrameSet counted)
{
    DrtCostTally *to = &sum->tally;
    sum->changed = true;
    if (tally->max_ns > to->max_ns || !to->frames) {
        to->max_ns = tally->max_ns;
        to->max_frame = tally->max_frame;
    }
    to->total_ns += tally->total_ns;
    to->executions += tally->executions;
    to->commands += tally->commands;
    to->frames += tally->frames;

    uint32_t last = MAX(sum->counted.last, counted.last);
    uint64_t ours = get_recent(sum->counted, last);
    uint64_t theirs = get_recent(counted, last);
    for (uint64_t shared = ours & theirs; shared; shared &= shared - 1)
        to->frames--;
    sum->counted = (DrtFrameSet){ours | theirs, last};
}

static inline void add_run(DrtCostSums *self, DrtCostSum *sum, const DrtRun *run)
{
    const DrtCostTally tally = {
        run->total_ns, run->max_ns, run->executions, run->commands, 1, run->frame,
    };
    self->filled += !sum->tally.frames;
    add_to_sum(sum, &tally, (DrtFrameSet){1, run->frame});
    DrtCostSum *all = &self->all[sum->kind][sum->is_aside];
    if (all->counted.last != run->frame || !all->tally.frames)
        add_to_sum(all, &(DrtCostTally){.frames = 1}, (DrtFrameSet){1, run->frame});
}

void drt_cost_sums_add_run(DrtCostSums *self, DrtCostSums *above, const DrtRun *run, uint8_t asides)
{
    DrtCostSum *sum = change_sum(self, run->kind, asides >> run->kind & 1, run->id);
    add_run(self, sum, run);
    if (!above)
        return;
    if (!sum->above)
        sum->above = make_sum(above, sum->kind, sum->is_aside, sum->id);
    add_run(above, &g_array_index(above->sums, DrtCostSum, sum->above - 1), run);
}

void drt_cost_sums_add_tally(DrtCostSums *self, DrtCostKind kind, bool is_aside, uint32_t id,
                             const DrtCostTally *tally)
{
    DrtCostSum *sum = change_sum(self, kind, is_aside, id);
    add_to_sum(sum, tally, (DrtFrameSet){0});
    DrtCostTally *all = &self->all[kind][is_aside].tally;
    all->frames = MAX(all->frames, sum->tally.frames);
}

void drt_cost_sums_add_all(DrtCostSums *self, const DrtCostSums *other)
{
    for (uint32_t i = 0; i < 2 * DRT_COST_KINDS; i++)
        self->all[i / 2][i % 2].tally.frames += other->all[i / 2][i % 2].tally.frames;
    for (uint32_t i = 0; i < other->sums->len; i++) {
        const DrtCostSum *sum = &g_array_index(other->sums, DrtCostSum, i);
        if (sum->tally.frames)
            drt_cost_sums_add_tally(self, sum->kind, sum->is_aside, sum->id, &sum->tally);
    }
}

void drt_cost_sums_merge_pass(DrtCostSums *self, uint32_t id, uint32_t into)
{
    for (int is_aside = 0; is_aside < 2; is_aside++) {
        DrtCostSum *found = find_sum(self, DRT_COSTS_OF_PASSES, is_aside, id);
        if (!found || !found->tally.frames)
            continue;
        DrtCostSum merged = *found;
        found->tally = (DrtCostTally){0};
        found->changed = true;
        DrtCostSum *sum = change_sum(self, DRT_COSTS_OF_PASSES, is_aside, into);
        add_to_sum(sum, &merged.tally, merged.counted);
        /* Which frames they shared is known only for the last few. */
        sum->tally.frames =
            MIN(sum->tally.frames, self->all[DRT_COSTS_OF_PASSES][is_aside].tally.frames);
    }
}

static DrtCostTally get_tally(const DrtCostSums *self, DrtCostKind kind, bool is_aside, uint32_t id)
{
    const DrtCostSum *sum = find_sum(self, kind, is_aside, id);
    return sum ? sum->tally : (DrtCostTally){0};
}

DrtItemCost drt_cost_sums_get(const DrtCostSums *self, DrtCostKind kind, uint32_t id)
{
    if (kind == DRT_COSTS_OF_PIPELINES)
        return (DrtItemCost){id, get_tally(self, kind, !self->all[kind][0].tally.frames, id)};
    DrtItemCost cost = {id, get_tally(self, kind, false, id), get_tally(self, kind, true, id)};
    return cost.tally.frames ? cost : (DrtItemCost){id, cost.detail};
}

enum {
    COLUMN_GROUP, /* twice the kind, plus 1 if it is aside */
    COLUMN_ID,    /* from the previous one */
    COLUMN_MAX,
    COLUMN_REST, /* the total, less the max */
    COLUMN_EXECUTIONS,
    COLUMN_COMMANDS,
    COLUMN_FRAMES, /* first, those of each group */
    COLUMN_MAX_FRAME,
    COLUMNS
};

const GByteArray *drt_cost_sums_pack(const DrtCostSums *self, DrtPacker *packer)
{
    uint8_t *to[COLUMNS];
    drt_packer_begin(packer, to, COLUMNS);
    for (uint32_t i = 0; i < 2 * DRT_COST_KINDS; i++)
        drt_put_unsigned(&to[COLUMN_FRAMES], self->all[i / 2][i % 2].tally.frames);
    const DrtCostSum *previous = &(DrtCostSum){0};
    for (uint32_t i = 0; i < self->sums->len; i++) {
        const DrtCostSum *sum = &g_array_index(self->sums, DrtCostSum, i);
        const DrtCostTally *tally = &sum->tally;
        if (!tally->frames)
            continue;
        *to[COLUMN_GROUP]++ = 2 * sum->kind + sum->is_aside;
        drt_put_signed(&to[COLUMN_ID], (int32_t)(sum->id - previous->id));
        drt_put_unsigned(&to[COLUMN_MAX], tally->max_ns);
        drt_put_unsigned(&to[COLUMN_REST], tally->total_ns - tally->max_ns);
        drt_put_unsigned(&to[COLUMN_EXECUTIONS], tally->executions);
        drt_put_unsigned(&to[COLUMN_COMMANDS], tally->commands);
        drt_put_unsigned(&to[COLUMN_FRAMES], tally->frames);
        drt_put_signed(&to[COLUMN_MAX_FRAME],
                       (int32_t)(tally->max_frame - previous->tally.max_frame));
        previous = sum;
    }
    return drt_packer_end(packer, to, COLUMNS);
}

bool drt_cost_sums_unpack(DrtCostSums *self, DrtUnpacker *unpacker, const void *blob,
                          size_t size_bytes)
{
    DrtBlobColumn from[COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, COLUMNS))
        return false;
    for (uint32_t i = 0; i < 2 * DRT_COST_KINDS; i++)
        self->all[i / 2][i % 2].tally.frames += drt_take_unsigned(&from[COLUMN_FRAMES]);
    uint32_t id = 0;
    DrtCostTally tally = {0};
    for (size_t i = 0; i < from[COLUMN_GROUP].size_bytes; i++) {
        uint8_t group = drt_take_byte(&from[COLUMN_GROUP]);
        if (group >= 2 * DRT_COST_KINDS)
            return false;
        id += drt_take_signed(&from[COLUMN_ID]);
        tally.max_ns = drt_clamp_duration(drt_take_unsigned(&from[COLUMN_MAX]));
        tally.total_ns = tally.max_ns + drt_clamp_duration(drt_take_unsigned(&from[COLUMN_REST]));
        tally.executions = drt_take_unsigned(&from[COLUMN_EXECUTIONS]);
        tally.commands = drt_take_unsigned(&from[COLUMN_COMMANDS]);
        tally.frames = drt_take_unsigned(&from[COLUMN_FRAMES]);
        tally.max_frame += drt_take_signed(&from[COLUMN_MAX_FRAME]);
        drt_cost_sums_add_tally(self, group / 2, group % 2, id, &tally);
    }
    return drt_columns_are_spent(from, COLUMNS);
}

#include "engine/session/cost-writer.h"

/* A batch is long enough to take little room, and short enough that a range's ends read quickly. */
#define BATCH_EVENTS (128 << 10)
#define BATCH_EVENTS_FOR_A_SUM 16
#define GROUP_BATCHES 8 /* are stored again as one, for long ranges */
#define BATCH_SUMS (DRT_MAX_BATCH_SUMS - 8192)

#define MAX_WAITING_RUNS (512 << 10)
#define RECALLED_FRAMES 1024
#define TOTALS_IN_A_COMMIT 512

struct DrtCostWriter {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;
    const DrtPasses *passes;
    uint32_t merges; /* of passes, that the sums have followed */

    GArray *runs; /* that wait for their frames' ends */
    uint32_t first_new_run;
    uint32_t ended;
    uint32_t frame_limit;            /* one past the highest that has events */
    uint8_t asides[RECALLED_FRAMES]; /* of the last frames, for late work */
    DrtFrameTime last;
    uint32_t early_limit; /* frames below it had runs that could not wait, and are in no batch */

    DrtCostSums total;
    uint32_t total_first;
    uint32_t next_to_save;
    bool has_whole_frames; /* as last saved: some that timed every pipeline */

    DrtCostSums batch;
    uint32_t batch_first;
    uint64_t batch_events;

    DrtCostSums group;
    uint32_t group_first;
    uint32_t group_batches;
};

DrtCostWriter *drt_cost_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                   const DrtPasses *passes)
{
    DrtCostWriter *self = g_new(DrtCostWriter, 1);
    *self = (DrtCostWriter){database, packer, stream, passes,
                            .runs = g_array_new(FALSE, FALSE, sizeof(DrtRun))};
    drt_cost_sums_init(&self->total);
    drt_cost_sums_init(&self->batch);
    drt_cost_sums_init(&self->group);
    return self;
}

void drt_cost_writer_free(DrtCostWriter *self)
{
    g_array_unref(self->runs);
    drt_cost_sums_clear(&self->total);
    drt_cost_sums_clear(&self->batch);
    drt_cost_sums_clear(&self->group);
    g_free(self);
}

static void follow_merges(DrtCostWriter *self)
{
    if (self->merges == drt_passes_count_merges(self->passes))
        return;
    self->merges = drt_passes_count_merges(self->passes);
    for (uint32_t id = 1; id <= drt_passes_count(self->passes); id++) {
        uint32_t into = drt_passes_resolve(self->passes, id);
        if (into != id) {
            drt_cost_sums_merge_pass(&self->total, id, into);
            drt_cost_sums_merge_pass(&self->batch, id, into);
        }
    }
}

static void count_run(DrtCostWriter *self, DrtRun *run, uint8_t asides)
{
    if (run->frame < self->total_first || asides == DRT_NOT_SUMMED)
        return;
    if (run->kind == DRT_COSTS_OF_PASSES)
        run->id = drt_passes_resolve(self->passes, run->id);
    if (run->frame >= self->batch_first)
        drt_cost_sums_add_run(&self->batch, &self->total, run, asides);
    else
        drt_cost_sums_add_run(&self->total, NULL, run, asides);
}

/* Counts the waiting runs, from `first` on, whose frames are below the limit. */
static void count_runs(DrtCostWriter *self, uint32_t first, uint32_t limit, uint8_t asides)
{
    follow_merges(self);
    DrtRun *runs = (DrtRun *)self->runs->data;
    uint32_t kept = first;
    for (uint32_t i = first; i < self->runs->len; i++) {
        if (runs[i].frame < limit)
            count_run(self, &runs[i], asides);
        else
            runs[kept++] = runs[i];
    }
    g_array_set_size(self->runs, kept);
}

/* As readers take a frame that has not ended. */
static void count_open_frames(DrtCostWriter *self)
{
    count_runs(self, 0, UINT32_MAX, drt_frame_get_asides(&(DrtFrameTime){.mode = self->last.mode}));
}

DrtRunFinder drt_cost_writer_begin_submit(DrtCostWriter *self)
{
    self->first_new_run = self->runs->len;
    return (DrtRunFinder){self->runs};
}

static void start_group(DrtCostWriter *self)
{
    drt_cost_sums_reset(&self->group);
    self->group_first = self->batch_first;
    self->group_batches = 0;
}

void drt_cost_writer_end_submit(DrtCostWriter *self, uint32_t frame, uint32_t event_count)
{
    self->batch_events += event_count;
    self->frame_limit = MAX(self->frame_limit, frame + 1);
    if (frame < self->ended && self->runs->len > self->first_new_run) {
        count_runs(self, self->first_new_run, UINT32_MAX, self->asides[frame % RECALLED_FRAMES]);
        /* Readers do without a batch that lacks this work. */
        DRT_RUN(DRT_QUERY(self->database,
                          "DELETE FROM cost_batches WHERE stream = ?1 AND first_frame <= ?2"
                          " AND end_frame > ?2",
                          self->stream, frame));
        if (frame < self->batch_first)
            start_group(self);
    } else if (self->runs->len > MAX_WAITING_RUNS) {
        count_open_frames(self);
        self->early_limit = self->frame_limit;
    }
}

static void write_batch(DrtCostWriter *self, const DrtCostSums *sums, uint32_t first, uint32_t end)
{
    if (sums->sums->len > DRT_MAX_BATCH_SUMS || first >= end)
        return;
    const GByteArray *blob = drt_cost_sums_pack(sums, self->packer);
    DrtQuery query = DRT_QUERY(self->database, "REPLACE INTO cost_batches VALUES (?, ?, ?, ?)",
                               self->stream, first, end);
    drt_query_bind_blob(&query, blob->data, blob->len);
    DRT_RUN(query);
}

static void start_batch(DrtCostWriter *self, uint32_t first)
{
    if (self->batch.sums->len > MIN(4 * self->batch.filled, BATCH_SUMS))
        drt_cost_sums_reset(&self->batch);
    else
        drt_cost_sums_empty(&self->batch);
    self->batch_first = first;
    self->batch_events = 0;
}

void drt_cost_writer_end_frame(DrtCostWriter *self, const DrtFrame *frame)
{
    self->ended = frame->number + 1;
    self->last = frame->time;
    self->asides[frame->number % RECALLED_FRAMES] = drt_frame_get_asides(&frame->time);
    count_runs(self, 0, self->ended, drt_frame_get_asides(&frame->time));

    uint64_t sums = self->batch.filled;
    if (self->ended >= self->early_limit && self->ended > self->batch_first &&
        (self->batch.sums->len > BATCH_SUMS ||
         self->batch_events >= MAX(BATCH_EVENTS, sums * BATCH_EVENTS_FOR_A_SUM))) {
        write_batch(self, &self->batch, self->batch_first, self->ended);
        drt_cost_sums_add_all(&self->group, &self->batch);
        start_batch(self, self->ended);
        if (++self->group_batches == GROUP_BATCHES) {
            write_batch(self, &self->group, self->group_first, self->ended);
            start_group(self);
        }
    }
}

static const char *const updates[DRT_COST_KINDS] = {
#define UPDATE(table)                                                                              \
    "UPDATE " table " SET (total_ns, max_ns, frames, executions) = (?, ?, ?, ?)"                   \
    " WHERE stream = ? AND id = ?"
    [DRT_COSTS_OF_PASSES] = UPDATE("passes"),
    [DRT_COSTS_OF_PIPELINES] = UPDATE("pipelines"),
};

void drt_cost_writer_restart(DrtCostWriter *self, uint32_t first_frame)
{
    for (uint32_t i = 0; i < self->total.sums->len; i++) {
        const DrtCostSum *sum = &g_array_index(self->total.sums, DrtCostSum, i);
        DRT_RUN(DRT_QUERY(self->database, updates[sum->kind], 0, 0, 0, 0, self->stream, sum->id));
    }
    DRT_RUN(DRT_QUERY(self->database, "DELETE FROM cost_batches WHERE stream = ?", self->stream));
    drt_cost_sums_reset(&self->total);
    drt_cost_sums_reset(&self->batch);
    self->total_first = first_frame;
    start_batch(self, first_frame);
    /* What could not wait is gone, so no batch may claim those frames. */
    if (self->early_limit > first_frame)
        self->total_first = self->batch_first = self->early_limit;
    start_group(self);
}

void drt_cost_writer_trim(DrtCostWriter *self, uint32_t first_frame, uint32_t end_frame)
{
    if (self->ended < self->early_limit)
        return;
    DRT_RUN(DRT_QUERY(self->database,
                      "DELETE FROM cost_batches WHERE stream = ?1 AND (first_frame = ?2"
                      " OR first_frame >= ?3 AND end_frame <= ?4)",
                      self->stream, self->total_first, first_frame, end_frame));
    write_batch(self, &self->total, self->total_first, self->ended);
}

static void save_totals(DrtCostWriter *self, uint32_t most)
{
    DrtCostSum *sums = (DrtCostSum *)self->total.sums->data;
    uint32_t count = self->total.sums->len;
    bool has_whole_frames = self->total.all[DRT_COSTS_OF_PIPELINES][0].tally.frames;
    for (uint32_t i = 0; i < count && has_whole_frames != self->has_whole_frames; i++)
        sums[i].changed = true;
    self->has_whole_frames = has_whole_frames;

    for (uint32_t i = 0; i < count && most; i++) {
        DrtCostSum *sum = &sums[self->next_to_save++ % count];
        if (!sum->changed)
            continue;
        DrtCostTally tally = drt_cost_sums_get(&self->total, sum->kind, sum->id).tally;
        DRT_RUN(DRT_QUERY(self->database, updates[sum->kind], tally.total_ns, tally.max_ns,
                          tally.frames, tally.executions, self->stream, sum->id));
        sum->changed = false;
        most--;
    }
}

void drt_cost_writer_save(DrtCostWriter *self, bool is_last)
{
    follow_merges(self);
    if (is_last) {
        count_open_frames(self);
        /* A last trim writes the total again, and must claim the open frames too. */
        self->ended = MAX(self->ended, self->frame_limit);
        write_batch(self, &self->batch, self->batch_first, self->ended);
        write_batch(self, &self->total, self->total_first, self->ended);
    }
    save_totals(self, is_last ? UINT32_MAX : TOTALS_IN_A_COMMIT);
}

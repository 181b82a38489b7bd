#include "engine/session/cost-sums.h"
#include "engine/session/reader.h"

/* With fewer batches than this, a series of them would be too short to tell anything. */
#define ENOUGH_BATCHES 30

typedef struct {
    DrtSession *session;
    const DrtStream *stream;
    DrtCostSums sums;
    GHashTable *merged; /* the pass that each proved to be */
    GArray *runs;
    bool wants_disturbed; /* and no others */
} Sweep;

static void read_merges(Sweep *self)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &self->session->database,
        "SELECT id, merged_into FROM passes WHERE stream = ? AND merged_into", self->stream->id);
    while (drt_query_step(&query)) {
        void *id = GUINT_TO_POINTER(drt_query_read_count(&query));
        g_hash_table_insert(self->merged, id, GUINT_TO_POINTER(drt_query_read_count(&query)));
    }
}

static void add_track(Sweep *self, const DrtTrack *track, uint32_t frame)
{
    DrtEventCursor cursor = {self->session, self->stream->id, track, frame};
    DrtRunFinder finder = {self->runs};
    while (drt_event_cursor_next(&cursor)) {
        const DrtStoredEvent *end = cursor.events + cursor.count;
        for (const DrtStoredEvent *at = cursor.events; at < end; at++) {
            at += drt_run_finder_skip(&finder, &at->event, sizeof *at, end - at);
            if (at == end)
                break;
            drt_run_finder_add(&finder, &at->event, frame, at->pass);
        }
    }
}

static void add_frames(Sweep *self, uint32_t first, uint32_t end)
{
    const DrtStream *stream = self->stream;
    for (uint32_t number = first; number < end && !self->session->database.error; number++) {
        DrtFrameTime frame = drt_frame_list_get(stream->frames, number);
        uint8_t asides = drt_frame_get_asides(&frame);
        if ((asides == DRT_NOT_SUMMED) != self->wants_disturbed)
            continue;
        g_array_set_size(self->runs, 0);
        for (uint32_t i = 0; i < stream->track_count && !(frame.flags & DRT_FRAME_TRIMMED); i++) {
            if (stream->tracks[i].kind == DRT_TRACK_QUEUE)
                add_track(self, &stream->tracks[i], number);
        }
        for (uint32_t i = 0; i < self->runs->len; i++) {
            DrtRun *run = &g_array_index(self->runs, DrtRun, i);
            void *into = run->kind == DRT_COSTS_OF_PASSES
                             ? g_hash_table_lookup(self->merged, GUINT_TO_POINTER(run->id))
                             : NULL;
            run->id = into ? GPOINTER_TO_UINT(into) : run->id;
            drt_cost_sums_add_run(&self->sums, NULL, run, asides);
        }
    }
}

/* Takes the first and longest batch that fits, and the frames before it. Returns where it ends. */
static uint32_t add_batch(Sweep *self, uint32_t first, uint32_t end)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->session->database,
                  "SELECT first_frame, end_frame, data FROM cost_batches WHERE stream = ?1"
                  " AND first_frame BETWEEN ?2 AND ?3 AND end_frame <= ?3"
                  " ORDER BY first_frame, end_frame DESC LIMIT 1",
                  self->stream->id, first, end);
    uint64_t batch_first = end;
    uint64_t batch_end = end;
    if (drt_query_step(&query)) {
        batch_first = drt_query_read_count(&query);
        batch_end = drt_query_read_count(&query);
        size_t size_bytes;
        const void *blob = drt_query_read_blob(&query, &size_bytes);
        if (batch_first < first || batch_end <= batch_first || batch_end > end ||
            !drt_cost_sums_unpack(&self->sums, self->session->unpacker, blob, size_bytes)) {
            drt_session_fail_damaged(self->session);
            return end;
        }
    }
    add_frames(self, first, batch_first);
    return batch_end;
}

/* Format 1 has no batches, but it has the whole stream's totals. */
static void add_tables(Sweep *self)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &self->session->database,
        "SELECT 0, id, total_ns, max_ns, executions, frames FROM passes WHERE stream = ?1 UNION ALL"
        " SELECT 1, id, total_ns, max_ns, executions, frames FROM pipelines WHERE stream = ?1",
        self->stream->id);
    while (drt_query_step(&query)) {
        DrtCostKind kind = drt_query_read_count(&query);
        uint32_t id = drt_query_read_count(&query);
        DrtCostTally tally = {(int64_t)drt_query_read_count(&query), .max_frame = DRT_NO_FRAME};
        tally.max_ns = (int64_t)drt_query_read_count(&query);
        tally.executions = drt_query_read_count(&query);
        tally.frames = drt_query_read_count(&query);
        drt_cost_sums_add_tally(&self->sums, kind, false, id, &tally);
    }
}

static int compare_costs(const void *first, const void *second)
{
    const DrtItemCost *a = first;
    const DrtItemCost *b = second;
    if (a->tally.total_ns != b->tally.total_ns)
        return a->tally.total_ns < b->tally.total_ns ? 1 : -1;
    return (a->id > b->id) - (a->id < b->id);
}

static DrtCostList list_costs(const DrtCostSums *sums, DrtCostKind kind)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(DrtItemCost));
    uint32_t frames = sums->all[kind][0].tally.frames;
    DrtCostList list = {.frames = frames ? frames : sums->all[kind][1].tally.frames};
    for (uint32_t i = 0; i < sums->sums->len; i++) {
        const DrtCostSum *sum = &g_array_index(sums->sums, DrtCostSum, i);
        if (sum->kind != kind || !sum->tally.frames)
            continue;
        DrtItemCost cost = drt_cost_sums_get(sums, kind, sum->id);
        bool is_shown = kind == DRT_COSTS_OF_PASSES ? !cost.detail.frames : !frames;
        if (!sum->is_aside || is_shown) {
            g_array_append_val(items, cost);
            list.total_ns += cost.tally.total_ns;
        }
    }
    g_array_sort(items, compare_costs);
    list.count = items->len;
    list.items = (DrtItemCost *)g_array_free(items, FALSE);
    return list;
}

/* Returns whether it is all that the stream's totals cover. */
static bool fit_range(const DrtStream *stream, uint32_t *first, uint32_t count, uint32_t *end)
{
    uint32_t length = drt_frame_list_get_length(stream->frames);
    uint32_t opening = MIN(stream->startup_frames, length);
    bool drops_opening =
        opening + 1 < length &&
        drt_frame_list_get(stream->frames, opening).flags & DRT_FRAME_FIRST &&
        !(drt_frame_list_get(stream->frames, opening + 1).flags & DRT_FRAME_UNFINISHED);
    *end = MIN((uint64_t)*first + count, length);
    *first = MAX(*first, opening + (drops_opening && *end > opening + 1));
    return *first == opening + drops_opening && *end == length;
}

static DrtCosts *sum_range(DrtSession *self, const DrtStream *stream, uint32_t first, uint32_t end,
                           bool is_whole)
{
    g_autoptr(GHashTable) merged = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(DrtRun));
    Sweep sweep = {self, stream, .merged = merged, runs};
    drt_cost_sums_init(&sweep.sums);
    if (is_whole && self->format == 1) {
        add_tables(&sweep);
    } else {
        read_merges(&sweep);
        for (uint32_t done = first; done < end;)
            done = add_batch(&sweep, done, end);
        sweep.wants_disturbed = true;
        if (!sweep.sums.sums->len)
            add_frames(&sweep, first, end);
    }
    GHashTableIter iter;
    void *id, *into;
    g_hash_table_iter_init(&iter, merged);
    while (g_hash_table_iter_next(&iter, &id, &into))
        drt_cost_sums_merge_pass(&sweep.sums, GPOINTER_TO_UINT(id), GPOINTER_TO_UINT(into));

    DrtCosts *costs = g_atomic_rc_box_new0(DrtCosts);
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS && !self->database.error; kind++)
        costs->of[kind] = list_costs(&sweep.sums, kind);
    drt_cost_sums_clear(&sweep.sums);
    return costs;
}

DrtCosts *drt_session_read_costs(DrtSession *self, uint32_t stream, uint32_t first, uint32_t count)
{
    const DrtStream *from = drt_session_info_get_stream(self->info, stream);
    if (!from || self->database.error)
        return g_atomic_rc_box_new0(DrtCosts);
    uint32_t end;
    bool is_whole = fit_range(from, &first, count, &end);
    if (self->last_costs.costs && self->last_costs.stream == stream &&
        self->last_costs.first == first && self->last_costs.end == end)
        return g_atomic_rc_box_acquire(self->last_costs.costs);

    g_clear_pointer(&self->last_costs.costs, drt_costs_free);
    DrtCosts *costs = sum_range(self, from, first, end, is_whole);
    if (!self->database.error)
        self->last_costs = (DrtLastCosts){g_atomic_rc_box_acquire(costs), stream, first, end};
    return costs;
}

static void costs_clear(void *data)
{
    DrtCosts *self = data;
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++)
        g_free(self->of[kind].items);
}

void drt_costs_free(DrtCosts *self)
{
    g_atomic_rc_box_release_full(self, costs_clear);
}

uint32_t drt_session_split_frames(DrtSession *self, uint32_t stream, uint32_t first, uint32_t count,
                                  uint32_t most, uint32_t *bounds)
{
    const DrtStream *from = drt_session_info_get_stream(self->info, stream);
    uint32_t end = first;
    if (from)
        fit_range(from, &first, count, &end);
    bounds[0] = first;
    if (first >= end)
        return 0;

    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->database,
                  "SELECT DISTINCT first_frame FROM cost_batches WHERE stream = ?"
                  " AND first_frame > ? AND first_frame < ? ORDER BY 1",
                  stream, first, end);
    while (drt_query_step(&query))
        g_array_append_vals(cuts, &(uint32_t){drt_query_read_count(&query)}, 1);

    bool snaps = cuts->len >= MIN(most, ENOUGH_BATCHES);
    uint32_t parts = 0;
    most = MIN(most, end - first);
    for (uint32_t i = 1, next = 0; i <= most; i++) {
        uint32_t cut = first + (uint64_t)(end - first) * i / most;
        while (snaps && next < cuts->len && g_array_index(cuts, uint32_t, next) < cut)
            next++;
        if (snaps)
            cut = next < cuts->len ? MIN(g_array_index(cuts, uint32_t, next), end) : end;
        if (cut > bounds[parts])
            bounds[++parts] = cut;
    }
    return parts;
}

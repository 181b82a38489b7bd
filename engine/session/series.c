#include "engine/session/reader.h"
#include "engine/session/series-block.h"

/* Two for each level, since a range may have an end in each. */
#define KEPT_BLOCKS 2

typedef struct {
    uint64_t number;
    uint32_t count;
    bool is_trimmed;
    DrtSeriesEntry entries[DRT_SERIES_BLOCK];
} Block;

struct DrtSeries {
    DrtSession *session;
    uint32_t stream;
    uint32_t number;
    uint64_t samples;
    Block *blocks[DRT_SERIES_LEVELS][KEPT_BLOCKS];
    /* The entries that none above covers, in order: where every descent begins. */
    GArray *roots;
    GArray *kept; /* in a trimmed stream, the blocks of samples that are left; else NULL */
};

typedef struct {
    uint64_t number;
    int64_t end_ns;
} KeptBlock;

typedef struct {
    DrtSeriesEntry entry;
    uint64_t index;
    uint32_t level;
} Node;

static void read_block(DrtSeries *self, uint32_t level, uint64_t number, Block *block)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->session->database,
                  "SELECT data FROM sample_blocks WHERE stream = ? AND counter = ? AND level = ?"
                  " AND number = ?",
                  self->stream, self->number, level, number);
    size_t size_bytes = 0;
    const void *blob = drt_query_step(&query) ? drt_query_read_blob(&query, &size_bytes) : NULL;
    block->number = number;
    block->is_trimmed = !blob && self->kept;
    block->count =
        blob ? drt_series_unpack(self->session->unpacker, blob, size_bytes, level, block->entries)
             : 0;
}

static const DrtSeriesEntry *get_entry(DrtSeries *self, uint32_t level, uint64_t index)
{
    uint64_t number = index / DRT_SERIES_BLOCK;
    Block **block = &self->blocks[level][number % KEPT_BLOCKS];
    if (!*block || (*block)->number != number) {
        *block = *block ? *block : g_new(Block, 1);
        read_block(self, level, number, *block);
    }
    if (index % DRT_SERIES_BLOCK < (*block)->count)
        return &(*block)->entries[index % DRT_SERIES_BLOCK];
    if (!(*block)->is_trimmed)
        drt_session_fail_damaged(self->session);
    return NULL;
}

static void read_kept(DrtSeries *self)
{
    self->kept = g_array_new(FALSE, FALSE, sizeof(KeptBlock));
    g_auto(DrtQuery) query = DRT_QUERY(&self->session->database,
                                       "SELECT number, end_ns FROM sample_blocks WHERE stream = ?"
                                       " AND counter = ? AND level = 0 ORDER BY number",
                                       self->stream, self->number);
    while (drt_query_step(&query)) {
        KeptBlock block = {drt_query_read_count(&query)};
        block.end_ns = drt_query_read_time(&query);
        g_array_append_val(self->kept, block);
    }
}

DrtSeries *drt_series_open(DrtSession *session, uint32_t stream, uint32_t number)
{
    DrtSeries *self = g_new(DrtSeries, 1);
    *self = (DrtSeries){session, stream, number, .roots = g_array_new(FALSE, FALSE, sizeof(Node))};
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database, "SELECT samples FROM series WHERE stream = ? AND counter = ?",
                  stream, number);
    self->samples = drt_query_step(&query) ? drt_query_read_count(&query) : 0;
    if (self->samples >> DRT_SERIES_LEVELS * DRT_SERIES_FANOUT_BITS) {
        drt_session_fail_damaged(session);
        self->samples = 0;
    }
    if (drt_session_is_trimmed(session, stream))
        read_kept(self);
    for (uint32_t level = DRT_SERIES_LEVELS; level-- > 0;) {
        uint64_t count = self->samples >> level * DRT_SERIES_FANOUT_BITS;
        for (uint64_t i = count - count % DRT_SERIES_FANOUT; i < count; i++) {
            const DrtSeriesEntry *entry = get_entry(self, level, i);
            if (entry)
                g_array_append_vals(self->roots, &(Node){*entry, i, level}, 1);
        }
    }
    return self;
}

void drt_series_free(DrtSeries *self)
{
    for (uint32_t level = 0; level < DRT_SERIES_LEVELS; level++) {
        for (uint32_t i = 0; i < KEPT_BLOCKS; i++)
            g_free(self->blocks[level][i]);
    }
    g_array_unref(self->roots);
    g_clear_pointer(&self->kept, g_array_unref);
    g_free(self);
}

const DrtSeriesEntry *drt_series_get_sample(DrtSeries *self, uint64_t index)
{
    if (self->kept) {
        if (index / DRT_SERIES_BLOCK >= self->kept->len)
            return NULL;
        index = g_array_index(self->kept, KeptBlock, index / DRT_SERIES_BLOCK).number *
                    DRT_SERIES_BLOCK +
                index % DRT_SERIES_BLOCK;
    }
    return index < self->samples ? get_entry(self, 0, index) : NULL;
}

static uint64_t find_kept(DrtSeries *self, int64_t time_ns)
{
    uint64_t low = 0;
    for (uint64_t high = self->kept->len; low + 1 < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (g_array_index(self->kept, KeptBlock, middle - 1).end_ns <= time_ns)
            low = middle;
        else
            high = middle;
    }
    low *= DRT_SERIES_BLOCK;
    for (uint64_t high = low + DRT_SERIES_BLOCK; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        const DrtSeriesEntry *sample = drt_series_get_sample(self, middle);
        if (sample && sample->end_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t drt_series_find(DrtSeries *self, int64_t time_ns)
{
    if (self->kept)
        return find_kept(self, time_ns);
    for (uint32_t i = 0; i < self->roots->len; i++) {
        const Node *root = &g_array_index(self->roots, Node, i);
        if (root->entry.end_ns <= time_ns)
            continue;
        uint64_t index = root->index;
        for (uint32_t level = root->level; level-- > 0;) {
            index *= DRT_SERIES_FANOUT;
            const DrtSeriesEntry *entry = get_entry(self, level, index);
            for (uint32_t child = 1; entry && child < DRT_SERIES_FANOUT && entry->end_ns <= time_ns;
                 child++)
                entry = get_entry(self, level, ++index);
        }
        return index;
    }
    return self->samples;
}

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    int64_t resolution_ns;
    DrtSampleTotal total;
} Sum;

static void add_entry(DrtSeries *self, Sum *sum, const DrtSeriesEntry *entry, uint32_t level,
                      uint64_t index)
{
    int64_t span_ns = entry->end_ns - entry->start_ns;
    int64_t overlap_ns = MIN(entry->end_ns, sum->end_ns) - MAX(entry->start_ns, sum->start_ns);
    if (overlap_ns <= 0)
        return;
    if (overlap_ns < span_ns && span_ns <= sum->resolution_ns) {
        int64_t middle_ns = entry->start_ns + span_ns / 2;
        if (middle_ns >= sum->start_ns && middle_ns < sum->end_ns)
            drt_sample_total_add(&sum->total, &entry->total, 1);
    } else if (overlap_ns == span_ns || !level) {
        drt_sample_total_add(&sum->total, &entry->total, (double)overlap_ns / (double)span_ns);
    } else {
        for (uint64_t i = index * DRT_SERIES_FANOUT; i < (index + 1) * DRT_SERIES_FANOUT; i++) {
            const DrtSeriesEntry *child = get_entry(self, level - 1, i);
            if (!child || child->start_ns >= sum->end_ns)
                break;
            if (child->end_ns > sum->start_ns)
                add_entry(self, sum, child, level - 1, i);
        }
    }
}

DrtSampleTotal drt_series_sum(DrtSeries *self, int64_t start_ns, int64_t end_ns,
                              int64_t resolution_ns)
{
    Sum sum = {drt_clamp_time(start_ns), drt_clamp_time(end_ns), resolution_ns, DRT_NO_SAMPLES};
    for (uint32_t i = 0; i < self->roots->len; i++) {
        const Node *root = &g_array_index(self->roots, Node, i);
        add_entry(self, &sum, &root->entry, root->level, root->index);
    }
    return sum.total;
}

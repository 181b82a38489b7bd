#include "engine/session/block.h"
#include "engine/session/reader.h"

#define MAX_CACHED_EVENTS 400000 /* 22 MB */
#define MAX_CACHED_BLOCKS 256

typedef struct {
    uint32_t stream;
    uint32_t track;
    uint64_t number;
    uint32_t count;
    DrtStoredEvent events[];
} Block;

static void drop_block(DrtSession *self, GList *link)
{
    g_autofree Block *block = link->data;
    self->cached_events -= block->count;
    g_queue_delete_link(&self->blocks, link);
}

void drt_session_clear_blocks(DrtSession *self)
{
    while (self->blocks.head)
        drop_block(self, self->blocks.head);
}

static Block *read_block(DrtSession *self, uint32_t stream, const DrtTrack *track, uint64_t number,
                         uint32_t needed)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &self->database,
        "SELECT events, data FROM event_blocks WHERE stream = ? AND track = ? AND number = ?",
        stream, track->id, number);
    uint64_t count = drt_query_step(&query) ? drt_query_read_count(&query) : 0;
    if (count < needed || count > drt_block_get_capacity(track->kind))
        return NULL;
    size_t size_bytes;
    const void *blob = drt_query_read_blob(&query, &size_bytes);
    Block *block = g_malloc(sizeof(Block) + count * sizeof(DrtStoredEvent));
    *block = (Block){stream, track->id, number, count};
    if (!drt_block_unpack_events(self->unpacker, blob, size_bytes, block->events, count))
        g_clear_pointer(&block, g_free);
    return block;
}

const DrtStoredEvent *drt_session_get_block(DrtSession *self, uint32_t stream,
                                            const DrtTrack *track, uint64_t number, uint32_t *count)
{
    uint32_t capacity = drt_block_get_capacity(track->kind);
    if (self->database.error || number >= (track->event_count + capacity - 1) / capacity)
        return NULL;
    *count = MIN(capacity, track->event_count - number * capacity);

    for (GList *link = self->blocks.head; link; link = link->next) {
        const Block *block = link->data;
        if (block->number != number || block->track != track->id || block->stream != stream)
            continue;
        if (block->count < *count) { /* it has grown since */
            drop_block(self, link);
            break;
        }
        g_queue_unlink(&self->blocks, link);
        g_queue_push_head_link(&self->blocks, link);
        return block->events;
    }

    while (self->cached_events + *count > MAX_CACHED_EVENTS ||
           self->blocks.length >= MAX_CACHED_BLOCKS)
        drop_block(self, self->blocks.tail);
    Block *block = read_block(self, stream, track, number, *count);
    if (!block) {
        drt_session_fail_damaged(self);
        return NULL;
    }
    g_queue_push_head(&self->blocks, block);
    self->cached_events += block->count;
    return block->events;
}

/* The first block that may hold some of the frame, or UINT64_MAX. */
static uint64_t find_block(const DrtEventCursor *self)
{
    /* Reading frame after frame needs no query. */
    uint32_t capacity = drt_block_get_capacity(self->track->kind);
    for (const GList *link = self->session->blocks.head; link; link = link->next) {
        const Block *block = link->data;
        if (block->track != self->track->id || block->stream != self->stream)
            continue;
        bool is_last = block->number * capacity + block->count >= self->track->event_count;
        if ((block->number == 0 || block->events[0].frame < self->frame) &&
            (is_last || self->frame <= block->events[block->count - 1].frame))
            return block->number;
        break;
    }
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->session->database,
                  "SELECT number FROM event_blocks WHERE stream = ? AND track = ?"
                  " AND last_frame >= ? ORDER BY last_frame, number LIMIT 1",
                  self->stream, self->track->id, self->frame);
    return drt_query_step(&query) ? drt_query_read_count(&query) : UINT64_MAX;
}

static uint32_t count_before(const DrtStoredEvent *events, uint32_t count, uint64_t frame)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (events[middle].frame < frame)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

bool drt_event_cursor_next(DrtEventCursor *self)
{
    uint32_t capacity = drt_block_get_capacity(self->track->kind);
    uint64_t next_index = self->first_index + self->count;
    if (!self->track->event_count || (self->count && next_index % capacity))
        return false;
    uint64_t number = self->count ? next_index / capacity : find_block(self);

    uint32_t count;
    const DrtStoredEvent *events =
        drt_session_get_block(self->session, self->stream, self->track, number, &count);
    if (!events)
        return false;
    uint32_t first = count_before(events, count, self->frame);
    self->events = events + first;
    self->count = count_before(self->events, count - first, self->frame + UINT64_C(1));
    self->first_index = number * capacity + first;
    return self->count > 0;
}

#define SELECT_TOTALS(table, first_pipeline)                                                       \
    "SELECT id, " first_pipeline ", total_ns, max_ns, frames, executions FROM " table              \
    " WHERE stream = ? AND frames > 0 ORDER BY total_ns DESC, id LIMIT ?",                         \
        "SELECT total(total_ns) FROM " table " WHERE stream = ?"

uint32_t drt_session_read_totals(DrtSession *self, uint32_t stream, DrtTotalsTable table,
                                 DrtStoredTotal *totals, uint32_t capacity, int64_t *sum_ns)
{
    static const struct {
        const char *largest;
        const char *sum;
    } queries[] = {
        [DRT_TOTALS_OF_PASSES] = {SELECT_TOTALS("passes", "first_pipeline")},
        [DRT_TOTALS_OF_PIPELINES] = {SELECT_TOTALS("pipelines", "0")},
    };
    g_auto(DrtQuery) sum = DRT_QUERY(&self->database, queries[table].sum, stream);
    *sum_ns = drt_query_step(&sum) ? drt_query_read_count(&sum) : 0;

    g_auto(DrtQuery) query = DRT_QUERY(&self->database, queries[table].largest, stream, capacity);
    uint32_t count = 0;
    while (drt_query_step(&query)) {
        DrtStoredTotal *total = &totals[count];
        total->id = drt_query_read_count(&query);
        total->first_pipeline = drt_query_read_count(&query);
        total->total_ns = drt_query_read_count(&query);
        total->max_ns = drt_query_read_count(&query);
        total->frames = drt_query_read_count(&query);
        total->executions = drt_query_read_count(&query);
        count += total->frames > 0;
    }
    return count;
}

#include "engine/session/block.h"
#include "engine/session/large-memory.h"
#include "engine/session/reader.h"

#define MAX_CACHED_EVENTS 400000 /* 22 MB */
#define MAX_PASSING_EVENTS 100000
#define MAX_CACHED_BLOCKS 256

typedef struct {
    uint32_t stream;
    uint32_t track;
    uint64_t number;
    uint32_t count;
    uint32_t room; /* in events */
    bool is_final;
    DrtStoredEvent events[];
} Block;

/* The last one's memory is kept: fresh pages cost more than decoding into them. */
static void drop_block(DrtSession *self, GList *link)
{
    Block *block = link->data;
    self->cached_events -= block->room;
    g_queue_delete_link(&self->blocks, link);
    g_aligned_free(self->spare_block);
    self->spare_block = block;
}

void drt_session_clear_blocks(DrtSession *self)
{
    while (self->blocks.head)
        drop_block(self, self->blocks.head);
    g_clear_pointer(&self->spare_block, g_aligned_free);
}

/* The block that is filling has another size at each reading, and would never fit the spare. */
static uint32_t choose_room(const DrtSession *self, uint32_t count)
{
    return self->is_live && count > DRT_THREAD_BLOCK_EVENTS ? DRT_QUEUE_BLOCK_EVENTS : count;
}

static Block *new_block(DrtSession *self, uint32_t count)
{
    uint32_t room = choose_room(self, count);
    Block *block = self->spare_block;
    if (block && block->room >= room && block->room / 2 <= room)
        return g_steal_pointer(&self->spare_block);
    block = drt_alloc_large(sizeof(Block) + room * sizeof(DrtStoredEvent));
    block->room = room;
    return block;
}

static Block *read_block(DrtSession *self, uint32_t stream, const DrtTrack *track, uint64_t number)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &self->database,
        "SELECT events, data FROM event_blocks WHERE stream = ? AND track = ? AND number = ?",
        stream, track->id, number);
    if (!drt_query_step(&query)) {
        drt_session_miss(self, stream);
        return NULL;
    }
    uint64_t count = drt_query_read_count(&query);
    uint32_t capacity = drt_block_get_capacity(track->kind);
    if (!count || count > capacity) {
        drt_session_fail_damaged(self);
        return NULL;
    }
    size_t size_bytes;
    const void *blob = drt_query_read_blob(&query, &size_bytes);
    Block *block = new_block(self, count);
    *block = (Block){stream, track->id,   number,
                     count,  block->room, (number + 1) * capacity <= track->end_index};
    if (!(self->format == 1 ? drt_block_unpack_events_1 : drt_block_unpack_events)(
            self->unpacker, blob, size_bytes, block->events, count)) {
        drt_session_fail_damaged(self);
        g_clear_pointer(&block, g_aligned_free);
    }
    return block;
}

const DrtStoredEvent *drt_session_get_block(DrtSession *self, uint32_t stream,
                                            const DrtTrack *track, uint64_t number, uint32_t *count)
{
    uint32_t capacity = drt_block_get_capacity(track->kind);
    if (self->database.error || number >= (track->end_index + capacity - 1) / capacity)
        return NULL;
    *count = MIN(capacity, track->end_index - number * capacity);

    for (GList *link = self->blocks.head; link; link = link->next) {
        const Block *block = link->data;
        if (block->number != number || block->track != track->id || block->stream != stream)
            continue;
        if (block->count < *count && !block->is_final) { /* it has grown since */
            drop_block(self, link);
            break;
        }
        g_queue_unlink(&self->blocks, link);
        g_queue_push_head_link(&self->blocks, link);
        *count = MIN(*count, block->count);
        return block->events;
    }

    while (self->cached_events + choose_room(self, *count) > MAX_CACHED_EVENTS ||
           self->blocks.length >= MAX_CACHED_BLOCKS)
        drop_block(self, self->blocks.tail);
    Block *block = read_block(self, stream, track, number);
    if (!block)
        return NULL;
    *count = MIN(*count, block->count);
    g_queue_push_head(&self->blocks, block);
    self->cached_events += block->room;
    return block->events;
}

/* The first block that may hold some of the frame, or UINT64_MAX. */
static uint64_t find_block(const DrtEventCursor *self)
{
    const DrtStream *stream = drt_session_info_get_stream(self->session->info, self->stream);
    if (stream->trim_count && self->frame < drt_frame_list_get_length(stream->frames) &&
        drt_frame_list_get(stream->frames, self->frame).flags & DRT_FRAME_TRIMMED)
        return UINT64_MAX;

    /* Reading frame after frame needs no query. */
    uint32_t capacity = drt_block_get_capacity(self->track->kind);
    for (const GList *link = self->session->blocks.head; link; link = link->next) {
        const Block *block = link->data;
        if (block->track != self->track->id || block->stream != self->stream)
            continue;
        bool is_last = block->number * capacity + block->count >= self->track->end_index;
        if ((block->number == 0 || block->events[0].frame < self->frame) &&
            (is_last || self->frame <= block->events[block->count - 1].frame))
            return block->number;
        break;
    }
    /* It may have been trimmed since the last refresh. */
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->session->database,
                  "SELECT number FROM event_blocks WHERE stream = ?1 AND track = ?2"
                  " AND last_frame >= ?3 AND NOT EXISTS (SELECT 1 FROM trims WHERE stream = ?1"
                  " AND first_frame <= ?3 AND end_frame > ?3) ORDER BY last_frame, number LIMIT 1",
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

/* So that the next block is decoded into the memory of the track's last. */
static void leave_last_block(const DrtEventCursor *self, uint64_t next)
{
    GList *last = NULL;
    for (GList *link = self->session->blocks.tail; link; link = link->prev) {
        const Block *block = link->data;
        if (block->track != self->track->id || block->stream != self->stream)
            continue;
        if (block->number == next)
            return;
        last = link;
    }
    if (last && self->session->cached_events >= MAX_PASSING_EVENTS)
        drop_block(self->session, last);
}

bool drt_event_cursor_next(DrtEventCursor *self)
{
    uint32_t capacity = drt_block_get_capacity(self->track->kind);
    if (!self->track->end_index || (self->count && !self->may_go_on))
        return false;
    uint64_t number = self->count ? self->first_index / capacity + 1 : find_block(self);
    if (self->is_passing && number != UINT64_MAX)
        leave_last_block(self, number);

    uint32_t count;
    const DrtStoredEvent *events =
        drt_session_get_block(self->session, self->stream, self->track, number, &count);
    if (!events)
        return false;
    uint32_t first = count_before(events, count, self->frame);
    self->events = events + first;
    self->count = count_before(self->events, count - first, self->frame + UINT64_C(1));
    self->first_index = number * capacity + first;
    self->may_go_on = first + self->count == count;
    return self->count > 0;
}

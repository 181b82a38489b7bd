#include "engine/session/block.h"
#include "engine/session/reader.h"

#include <glib/gi18n.h>

/* 4 GB of them. A few bytes of a stranger's file can claim a thousand frames, so there is also a
 * limit from the file's size: each frame has a row. */
#define MAX_FRAMES (1u << 27)
#define MIN_ROW_BYTES 16

typedef struct {
    uint32_t unfinished;
    DrtFrameTime frames[DRT_BLOCK_FRAMES];
} Chunk;

struct DrtFrameList {
    GPtrArray *chunks;
    uint32_t final_chunks; /* the first ones: they came from blocks, and never change */
    uint32_t length;
    uint32_t startup_frames;
    uint32_t counted;
    DrtTrim *trims;
    uint32_t trim_count;
};

static void list_clear(void *data)
{
    g_ptr_array_unref(((DrtFrameList *)data)->chunks);
    g_free(((DrtFrameList *)data)->trims);
}

DrtFrameList *drt_frame_list_ref(DrtFrameList *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_frame_list_unref(DrtFrameList *self)
{
    g_atomic_rc_box_release_full(self, list_clear);
}

static bool is_trimmed(const DrtFrameList *self, uint32_t number)
{
    const DrtTrim *trim = self->trims;
    for (uint32_t count = self->trim_count; count > 1; count -= count / 2)
        trim += trim[count / 2].first_frame <= number ? count / 2 : 0;
    return number - trim->first_frame < trim->frame_count;
}

static inline DrtFrameTime get_frame(const DrtFrameList *self, uint32_t number)
{
    const Chunk *chunk = self->chunks->pdata[number / DRT_BLOCK_FRAMES];
    DrtFrameTime frame = chunk->frames[number % DRT_BLOCK_FRAMES];
    if (number < self->startup_frames)
        frame.flags |= DRT_FRAME_STARTUP;
    if (self->trim_count && is_trimmed(self, number))
        frame.flags |= DRT_FRAME_TRIMMED;
    return frame;
}

static Chunk *add_chunk(DrtFrameList *self)
{
    Chunk *chunk = g_atomic_rc_box_new(Chunk);
    chunk->unfinished = 0;
    g_ptr_array_add(self->chunks, chunk);
    return chunk;
}

static bool has_too_many(DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database, "SELECT 1 FROM frame_blocks WHERE stream = ? AND number = ?",
                  stream, MAX_FRAMES / DRT_BLOCK_FRAMES);
    return drt_query_step(&query);
}

static void read_blocks(DrtFrameList *self, DrtSession *session, uint32_t stream)
{
    if (has_too_many(session, stream)) {
        drt_database_fail(&session->database, DRT_SESSION_ERROR_IO,
                          _("a stream has more than 134 million frames"));
        return;
    }
    uint64_t possible = drt_database_read_size(&session->database) / MIN_ROW_BYTES;
    g_auto(DrtQuery) query = DRT_QUERY(
        &session->database,
        "SELECT number, data FROM frame_blocks WHERE stream = ? AND number >= ? ORDER BY number",
        stream, self->chunks->len);
    while (drt_query_step(&query)) {
        bool is_next = drt_query_read_count(&query) == self->chunks->len;
        size_t size_bytes;
        const void *blob = drt_query_read_blob(&query, &size_bytes);
        Chunk *chunk = add_chunk(self);
        session->block_frames += DRT_BLOCK_FRAMES;
        if (!is_next || session->block_frames > possible ||
            !drt_block_unpack_frames(session->unpacker, blob, size_bytes, chunk->frames)) {
            drt_session_fail_damaged(session);
        } else {
            for (uint32_t i = 0; i < DRT_BLOCK_FRAMES; i++)
                chunk->unfinished += (chunk->frames[i].flags & DRT_FRAME_UNFINISHED) != 0;
        }
    }
    self->final_chunks = self->chunks->len;
}

static void read_rows(DrtFrameList *self, DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query = DRT_QUERY(&session->database,
                                       "SELECT number, start_ns, end_ns, gpu_busy_ns, flags, mode"
                                       " FROM frames WHERE stream = ? AND number >= ? ORDER BY 1",
                                       stream, self->length);
    Chunk *chunk = NULL;
    while (drt_query_step(&query)) {
        bool is_next = drt_query_read_count(&query) == self->length;
        DrtFrameTime frame = {.start_ns = drt_query_read_time(&query)};
        frame.end_ns = drt_query_read_time(&query);
        frame.gpu_busy_ns = drt_query_read_time(&query);
        frame.flags = drt_query_read_count(&query);
        frame.mode = drt_query_read_count(&query);
        if (!is_next || frame.start_ns == DRT_UNMEASURED || frame.end_ns < frame.start_ns ||
            frame.mode >= DRT_MODE_COUNT) {
            drt_session_fail_damaged(session);
            return;
        }
        if (!chunk || self->length % DRT_BLOCK_FRAMES == 0)
            chunk = add_chunk(self);
        chunk->frames[self->length++ % DRT_BLOCK_FRAMES] = frame;
        chunk->unfinished += (frame.flags & DRT_FRAME_UNFINISHED) != 0;
    }
}

static uint32_t count_frames(const DrtFrameList *self)
{
    uint32_t counted = 0;
    for (uint32_t number = self->startup_frames; number < self->length;) {
        const Chunk *chunk = self->chunks->pdata[number / DRT_BLOCK_FRAMES];
        if (number % DRT_BLOCK_FRAMES) {
            counted += !(chunk->frames[number++ % DRT_BLOCK_FRAMES].flags & DRT_FRAME_UNFINISHED);
        } else {
            counted += MIN(DRT_BLOCK_FRAMES, self->length - number) - chunk->unfinished;
            number += DRT_BLOCK_FRAMES;
        }
    }
    return counted;
}

DrtFrameList *drt_frame_list_read(DrtSession *session, const DrtStream *stream,
                                  const DrtFrameList *previous)
{
    DrtFrameList *self = g_atomic_rc_box_new0(DrtFrameList);
    self->chunks = g_ptr_array_new_with_free_func(g_atomic_rc_box_release);
    self->startup_frames = stream->startup_frames;
    self->trims = g_memdup2(stream->trims, stream->trim_count * sizeof(DrtTrim));
    self->trim_count = stream->trim_count;
    for (uint32_t i = 0; previous && i < previous->final_chunks; i++)
        g_ptr_array_add(self->chunks, g_atomic_rc_box_acquire(previous->chunks->pdata[i]));
    read_blocks(self, session, stream->id);
    if (!session->database.error) {
        self->length = self->final_chunks * DRT_BLOCK_FRAMES;
        read_rows(self, session, stream->id);
        self->counted = count_frames(self);
    }
    return self;
}

uint32_t drt_frame_list_get_length(const DrtFrameList *self)
{
    return self->length;
}

DrtFrameTime drt_frame_list_get(const DrtFrameList *self, uint32_t number)
{
    g_return_val_if_fail(number < self->length, (DrtFrameTime){.flags = DRT_FRAME_UNFINISHED});
    return get_frame(self, number);
}

uint32_t drt_frame_list_get_counted(const DrtFrameList *self)
{
    return self->counted;
}

uint32_t drt_frame_list_get_latest(const DrtFrameList *self)
{
    for (uint32_t number = self->length; number--;) {
        if (!(get_frame(self, number).flags & DRT_FRAME_UNFINISHED))
            return number;
    }
    return self->length ? self->length - 1 : DRT_NO_FRAME;
}

uint32_t drt_frame_list_find(const DrtFrameList *self, int64_t time_ns)
{
    if (!self->length)
        return DRT_NO_FRAME;
    uint32_t low = 0;
    for (uint32_t high = self->length; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (get_frame(self, middle).start_ns <= time_ns)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static DrtFrameBucket fill_bucket(const DrtFrameList *self, uint32_t first, uint32_t end,
                                  uint8_t left_out)
{
    DrtFrameBucket bucket = {
        .first = first,
        .count = end - first,
        .longest = first,
        .max_ns = DRT_UNMEASURED,
        .gpu_max_ns = DRT_UNMEASURED,
    };
    for (uint32_t number = first; number < end; number++) {
        DrtFrameTime frame = get_frame(self, number);
        int64_t time_ns = drt_frame_get_time_ns(&frame);
        bucket.flags |= frame.flags;
        if (frame.flags & left_out)
            continue;
        if (time_ns > bucket.max_ns)
            bucket.longest = number;
        bucket.max_ns = MAX(bucket.max_ns, time_ns);
        bucket.gpu_max_ns = MAX(bucket.gpu_max_ns, frame.gpu_busy_ns);
    }
    return bucket;
}

uint32_t drt_frame_list_fill_buckets(const DrtFrameList *self, uint32_t first, uint32_t count,
                                     DrtFrameBucket *buckets, uint32_t bucket_count)
{
    first = MIN(first, self->length);
    count = MIN(count, self->length - first);
    bucket_count = MIN(bucket_count, count);
    for (uint32_t i = 0, number = first; i < bucket_count; number += buckets[i++].count) {
        uint32_t end = first + (uint64_t)count * (i + 1) / bucket_count;
        buckets[i] = fill_bucket(self, number, end, DRT_FRAME_SLOWED);
        if (buckets[i].max_ns == DRT_UNMEASURED && buckets[i].flags & DRT_FRAME_SLOWED)
            buckets[i] = fill_bucket(self, number, end, 0);
    }
    return bucket_count;
}

/* Reads frames with their counts, one by one or summed. */
#include "engine/session/block.h"
#include "engine/session/reader.h"
#include "engine/session/schema.h"

#include <glib/gi18n.h>

DrtTotals drt_query_read_totals(DrtQuery *query)
{
    DrtTotals totals;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        totals.of[i] = drt_query_read_count(query);
    return totals;
}

static uint32_t read_frame_rows(DrtSession *self, const DrtStream *stream, uint32_t first,
                                uint32_t count, DrtFrame *frames)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &self->database,
        "SELECT number, gpu_start_ns, gpu_end_ns, submits, dropped_events,"
        " " DRT_SQL_COUNTS " FROM frames WHERE stream = ? AND number >= ? ORDER BY number",
        stream->id, first);
    uint32_t done = 0;
    while (done < count && drt_query_step(&query) && drt_query_read_count(&query) == first + done) {
        DrtFrame *frame = &frames[done];
        frame->number = first + done++;
        frame->time = drt_frame_list_get(stream->frames, frame->number);
        frame->gpu_start_ns = drt_query_read_time(&query);
        frame->gpu_end_ns = drt_query_read_time(&query);
        frame->submits = drt_query_read_count(&query);
        frame->dropped_events = drt_query_read_count(&query);
        frame->counts = drt_query_read_totals(&query);
    }
    return done;
}

bool drt_session_read_frames(DrtSession *self, uint32_t stream, uint32_t first, uint32_t count,
                             DrtFrame *frames, GError **error)
{
    const DrtStream *from = drt_session_get_stream(self, stream, error);
    if (!from)
        return false;
    uint32_t length = drt_frame_list_get_length(from->frames);
    if ((uint64_t)first + count > length) {
        g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND,
                    _("%s has no frame %u. Choose one below %u."), self->database.name,
                    MAX(first, length), length);
        return false;
    }
    drt_session_begin(self);
    if (read_frame_rows(self, from, first, count, frames) < count)
        drt_session_fail_damaged(self);
    return drt_session_end(self, error);
}

#define SUM_ROWS_OF(table)                                                                         \
    "SELECT count(*), " DRT_SQL_SUMS " FROM " table                                                \
    " WHERE stream = ? AND number >= ? AND number < ?"

/* Adds nothing, and is false, unless all the rows are there. */
static bool sum_rows(DrtSession *self, const char *sql, uint32_t stream, uint32_t first,
                     uint32_t end, DrtFrameSums *sums)
{
    g_auto(DrtQuery) query = DRT_QUERY(&self->database, sql, stream, first, end);
    if (!drt_query_step(&query) || drt_query_read_count(&query) != end - first)
        return false;
    sums->dropped_events += drt_query_read_count(&query);
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        sums->counts.of[i] += drt_query_read_count(&query);
    return true;
}

static void sum_frame_rows(DrtSession *self, uint32_t stream, uint32_t first, uint32_t end,
                           DrtFrameSums *sums)
{
    if (first < end && !sum_rows(self, SUM_ROWS_OF("frames"), stream, first, end, sums))
        drt_session_fail_damaged(self);
}

void drt_session_sum_frames(DrtSession *self, uint32_t stream, uint32_t first, uint32_t end,
                            DrtFrameSums *sums)
{
    const uint32_t first_block = (first + (uint64_t)DRT_BLOCK_FRAMES - 1) / DRT_BLOCK_FRAMES;
    const uint32_t end_block = end / DRT_BLOCK_FRAMES;
    /* Format 1 has no totals, nor has a block whose last frames are unfinished. */
    if (first_block < end_block &&
        sum_rows(self, SUM_ROWS_OF("frame_totals"), stream, first_block, end_block, sums)) {
        sum_frame_rows(self, stream, first, first_block * DRT_BLOCK_FRAMES, sums);
        first = end_block * DRT_BLOCK_FRAMES;
    }
    sum_frame_rows(self, stream, first, end, sums);
}

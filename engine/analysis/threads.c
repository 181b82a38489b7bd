#include "engine/analysis/threads.h"

#include "engine/session/rows.h"

/* A row is longer than this only where the program ended no frame. */
#define ROW_NS INT64_C(10000000000)
/* The worker reads the counts some milliseconds after a frame's end. */
#define LATE_NS 30000000

/* Of more, stretches are read that add up to this: about 20,000 rows. */
#define MAX_READ_NS (60 * ROW_NS)
#define STRETCHES 20

#define SELECT_ROWS                                                                                \
    "SELECT start_ns, end_ns, thread, running_ns, waiting_ns, name FROM thread_times"              \
    " WHERE stream = ? AND end_ns > ? AND end_ns < ? AND start_ns < ? AND start_ns >= ?"

/* Leaves the query at the name. */
static bool read_row(DrtQuery *query, int64_t *start_ns, DrtThreadTime *row)
{
    while (drt_query_step(query)) {
        *start_ns = drt_query_read_time(query);
        row->span_ns = drt_query_read_time(query) - *start_ns;
        row->id = drt_query_read_count(query);
        int64_t running_ns = drt_query_read_time(query);
        int64_t waiting_ns = drt_query_read_time(query);
        /* The kernel counts in ticks, and a wait only when it ends. */
        row->running_ns = CLAMP(running_ns, 0, row->span_ns);
        row->waiting_ns = CLAMP(waiting_ns, 0, row->span_ns - row->running_ns);
        if (row->span_ns > 0)
            return true;
    }
    return false;
}

static int compare_activity(const void *a, const void *b)
{
    const DrtThreadTime *first = *(const DrtThreadTime *const *)a;
    const DrtThreadTime *second = *(const DrtThreadTime *const *)b;
    int64_t first_ns = first->running_ns + first->waiting_ns;
    int64_t second_ns = second->running_ns + second->waiting_ns;
    return first_ns != second_ns ? (first_ns < second_ns ? 1 : -1)
                                 : (first->id > second->id) - (first->id < second->id);
}

static uint32_t rank(GPtrArray *all, DrtThreadTime *threads)
{
    g_ptr_array_sort(all, compare_activity);
    uint32_t count = MIN(all->len, DRT_MAX_THREADS);
    for (uint32_t i = 0; i < count; i++)
        threads[i] = *(const DrtThreadTime *)all->pdata[i];
    return count;
}

uint32_t drt_threads_read(DrtSession *session, const DrtStream *stream, int64_t start_ns,
                          int64_t end_ns, GStringChunk *pool,
                          DrtThreadTime threads[DRT_MAX_THREADS])
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    int stretches = end_ns - start_ns > MAX_READ_NS ? STRETCHES : 1;
    int64_t covered_ns = 0;
    for (int i = 0; i < stretches; i++) {
        int64_t from_ns = start_ns + (end_ns - start_ns) / stretches * i;
        int64_t to_ns = from_ns + MIN(end_ns - start_ns, MAX_READ_NS) / stretches;
        g_auto(DrtQuery) query = DRT_SELECT(session, SELECT_ROWS, stream->id, from_ns,
                                            to_ns + ROW_NS, to_ns, stream->about.start_ns);
        int64_t first_ns = to_ns;
        int64_t last_ns = from_ns;
        int64_t row_start_ns;
        for (DrtThreadTime row; read_row(&query, &row_start_ns, &row);) {
            DrtThreadTime *thread = g_hash_table_lookup(by_id, GUINT_TO_POINTER(row.id));
            if (!thread) {
                thread = g_new0(DrtThreadTime, 1);
                *thread = (DrtThreadTime){row.id, drt_query_read_text(&query, pool)};
                g_ptr_array_add(all, thread);
                g_hash_table_insert(by_id, GUINT_TO_POINTER(row.id), thread);
            }
            int64_t low_ns = MAX(row_start_ns, from_ns);
            int64_t high_ns = MIN(row_start_ns + row.span_ns, to_ns);
            double share = (double)(high_ns - low_ns) / (double)row.span_ns;
            thread->running_ns =
                MIN(thread->running_ns + (int64_t)(share * (double)row.running_ns), MAX_READ_NS);
            thread->waiting_ns =
                MIN(thread->waiting_ns + (int64_t)(share * (double)row.waiting_ns), MAX_READ_NS);
            first_ns = MIN(first_ns, low_ns);
            last_ns = MAX(last_ns, high_ns);
        }
        covered_ns += MAX(last_ns - first_ns, 0);
    }
    /* An idle thread has no rows. */
    for (uint32_t i = 0; i < all->len; i++)
        ((DrtThreadTime *)all->pdata[i])->span_ns = covered_ns;
    return rank(all, threads);
}

uint32_t drt_threads_read_frame(DrtSession *session, const DrtStream *stream,
                                const DrtFrameTime *frame, GStringChunk *pool,
                                DrtThreadTime threads[DRT_MAX_THREADS])
{
    int64_t time_ns = frame->end_ns - frame->start_ns;
    int64_t middle_ns = frame->start_ns + time_ns / 2;
    int64_t slack_ns = time_ns / 2 + LATE_NS;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_auto(DrtQuery) query =
        DRT_SELECT(session, SELECT_ROWS, stream->id, frame->end_ns - time_ns / 4,
                   frame->end_ns + slack_ns, middle_ns, frame->start_ns - slack_ns);
    int64_t row_start_ns;
    for (DrtThreadTime row; read_row(&query, &row_start_ns, &row);) {
        row.name = drt_query_read_text(&query, pool);
        g_ptr_array_add(all, g_memdup2(&row, sizeof row));
    }
    return rank(all, threads);
}

#include "engine/analysis/threads.h"

#include "engine/analysis/activity.h"
#include "engine/session/rows.h"

/* A row is longer than this only where the program ended no frame. */
#define ROW_NS INT64_C(10000000000)
/* The worker reads the counts some milliseconds after a frame's end. */
#define LATE_NS 30000000

/* Of more, stretches are read that add up to this: about 20,000 rows. */
#define MAX_READ_NS (60 * ROW_NS)
#define STRETCHES 20
#define MAX_SUM_NS (INT64_MAX / 4)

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

static int compare_threads(const void *a, const void *b, void *with_waiting)
{
    const DrtThreadTime *first = *(const DrtThreadTime *const *)a;
    const DrtThreadTime *second = *(const DrtThreadTime *const *)b;
    int64_t first_ns = first->running_ns + (with_waiting ? first->waiting_ns : 0);
    int64_t second_ns = second->running_ns + (with_waiting ? second->waiting_ns : 0);
    return first_ns != second_ns ? (first_ns < second_ns ? 1 : -1)
                                 : (first->id > second->id) - (first->id < second->id);
}

static uint32_t rank(GPtrArray *all, bool with_waiting, DrtThreadTime *threads)
{
    g_ptr_array_sort_with_data(all, compare_threads, GINT_TO_POINTER(with_waiting));
    uint32_t count = MIN(all->len, DRT_MAX_THREADS);
    for (uint32_t i = 0; i < count; i++)
        threads[i] = *(const DrtThreadTime *)all->pdata[i];
    return count;
}

static void add_time(int64_t *sum_ns, double time_ns)
{
    *sum_ns = MIN(*sum_ns + (int64_t)time_ns, MAX_SUM_NS);
}

/* The thread of the row that the query is at. */
static DrtThreadTime *get_thread(GPtrArray *all, GHashTable *by_id, uint32_t id, DrtQuery *query,
                                 GStringChunk *pool)
{
    DrtThreadTime *thread = g_hash_table_lookup(by_id, GUINT_TO_POINTER(id));
    if (!thread) {
        thread = g_new(DrtThreadTime, 1);
        *thread = (DrtThreadTime){id, drt_query_read_text(query, pool)};
        g_ptr_array_add(all, thread);
        g_hash_table_insert(by_id, GUINT_TO_POINTER(id), thread);
    }
    return thread;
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
                                            to_ns + ROW_NS, to_ns, -INT64_MAX);
        int64_t first_ns = to_ns;
        int64_t last_ns = from_ns;
        int64_t row_start_ns;
        for (DrtThreadTime row; read_row(&query, &row_start_ns, &row);) {
            DrtThreadTime *thread = get_thread(all, by_id, row.id, &query, pool);
            int64_t low_ns = MAX(row_start_ns, from_ns);
            int64_t high_ns = MIN(row_start_ns + row.span_ns, to_ns);
            double share = (double)(high_ns - low_ns) / (double)row.span_ns;
            add_time(&thread->running_ns, share * (double)row.running_ns);
            add_time(&thread->waiting_ns, share * (double)row.waiting_ns);
            first_ns = MIN(first_ns, low_ns);
            last_ns = MAX(last_ns, high_ns);
        }
        covered_ns += MAX(last_ns - first_ns, 0);
    }
    /* An idle thread has no rows. */
    for (uint32_t i = 0; i < all->len; i++)
        ((DrtThreadTime *)all->pdata[i])->span_ns = covered_ns;
    return rank(all, false, threads);
}

uint32_t drt_threads_read_frame(DrtSession *session, const DrtStream *stream,
                                const DrtFrameTime *frame, GStringChunk *pool,
                                DrtThreadTime threads[DRT_MAX_THREADS])
{
    int64_t time_ns = frame->end_ns - frame->start_ns;
    int64_t slack_ns = time_ns / 2 + LATE_NS;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    g_auto(DrtQuery) query =
        DRT_SELECT(session, SELECT_ROWS, stream->id, frame->start_ns, frame->end_ns + slack_ns,
                   frame->end_ns, frame->start_ns - slack_ns);
    int64_t row_start_ns;
    /* A frame of many seconds has several rows. */
    for (DrtThreadTime row; read_row(&query, &row_start_ns, &row);) {
        if (drt_frame_get_overlap_ns(frame, row_start_ns, row_start_ns + row.span_ns) <
            MIN(row.span_ns, time_ns) / 2)
            continue;
        DrtThreadTime *thread = get_thread(all, by_id, row.id, &query, pool);
        add_time(&thread->span_ns, (double)row.span_ns);
        add_time(&thread->running_ns, (double)row.running_ns);
        add_time(&thread->waiting_ns, (double)row.waiting_ns);
    }
    for (uint32_t i = all->len; i--;) {
        if (((const DrtThreadTime *)all->pdata[i])->span_ns < time_ns / 4 * 3)
            g_ptr_array_remove_index_fast(all, i);
    }
    return rank(all, true, threads);
}

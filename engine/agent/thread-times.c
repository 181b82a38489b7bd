#include "engine/agent/thread-times.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define SCAN_PERIOD_NS (1000 * DRT_MS)
#define MAX_THREADS 512
#define MAX_TIME_NS (INT64_MAX / 4) /* so that sums fit */
#define MAX_CUTS 20                 /* in a scan's period */

/* A reading takes about 5 µs, so this holds the cost to half a percent of a core. */
#define READING_PERIOD_NS DRT_MS
#define BUSIEST_WATCHED 12
#define CALLERS_WATCHED 8
#define MIN_ACTIVE_NS (2 * DRT_MS)

void drt_thread_times_finish(DrtThreadTimes *times)
{
    drt_array_finish(&times->threads);
    *times = (DrtThreadTimes){0};
}

/* Looser than the rule for hitches, which looks at later frames too. */
void drt_thread_times_end_frame(DrtThreadTimes *times, int64_t duration_ns)
{
    int64_t usual_ns = times->usual_frame_ns ? times->usual_frame_ns : duration_ns;
    times->has_frame = true;
    times->has_long_frame |= duration_ns - usual_ns > DRT_MAX(usual_ns / 2, 3 * DRT_MS);
    times->usual_frame_ns = duration_ns < usual_ns / 2
                                ? usual_ns / 2
                                : usual_ns + DRT_MIN(duration_ns - usual_ns, usual_ns) / 8;
}

/* The file is not kept open: programs close descriptors that they do not know. */
static bool read_file(uint32_t thread, const char *name, char *text, size_t size_bytes)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%u/%s", thread, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size_bytes - 1);
    close(file);
    text[DRT_MAX(length, 0)] = '\0';
    return length > 0;
}

static bool read_thread(DrtTimedThread *thread)
{
    char text[80];
    char *end;
    if (!read_file(thread->id, "schedstat", text, sizeof text))
        return false;
    DrtThreadReading now = {drt_now_ns(), strtoll(text, &end, 10)};
    now.waiting_ns = strtoll(end, NULL, 10);
    /* A kernel that keeps no such times gives zeros, and a new thread may have an old one's id. */
    if (!now.running_ns || now.running_ns < thread->last.running_ns ||
        now.waiting_ns < thread->last.waiting_ns ||
        DRT_MAX(now.running_ns, now.waiting_ns) > MAX_TIME_NS)
        return false;
    thread->last = now;
    return true;
}

static void send_row(DrtThreadTimes *times, const DrtSpans *spans, DrtTimedThread *thread)
{
    const DrtThreadReading from = thread->sent;
    const DrtThreadReading to = thread->last;
    thread->sent = to;
    int64_t running_ns = to.running_ns - from.running_ns;
    int64_t waiting_ns = to.waiting_ns - from.waiting_ns;
    if (to.time_ns == from.time_ns ||
        (!thread->is_watched && running_ns + waiting_ns < MIN_ACTIVE_NS))
        return;
    DrtRow row = {DRT_TABLE_THREAD_TIMES, ++times->row_count};
    drt_row_set(&row, DRT_THREAD_START, from.time_ns);
    drt_row_set(&row, DRT_THREAD_END, to.time_ns);
    drt_row_set(&row, DRT_THREAD_ID, thread->id);
    drt_row_set_text(&row, DRT_THREAD_NAME, thread->name);
    drt_row_set(&row, DRT_THREAD_RUNNING_NS, running_ns);
    drt_row_set(&row, DRT_THREAD_WAITING_NS, waiting_ns);
    drt_connection_send(spans->connection,
                        &(DrtPacket){DRT_MESSAGE_ROW, spans->stream, .row = &row});
}

static DrtTimedThread *find_thread(const DrtThreadTimes *times, uint32_t id)
{
    for (size_t i = 0; i < times->threads.count; i++) {
        if (times->threads.at[i].id == id)
            return &times->threads.at[i];
    }
    return NULL;
}

static void add_new_threads(DrtThreadTimes *times)
{
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return;
    for (struct dirent *entry; times->threads.count < MAX_THREADS && (entry = readdir(folder));) {
        uint32_t id = strtoul(entry->d_name, NULL, 10);
        if (id && !find_thread(times, id))
            drt_array_push(&times->threads, (DrtTimedThread){id});
    }
    closedir(folder);
}

static int compare_activity(const void *a, const void *b)
{
    int64_t a_ns = ((const DrtTimedThread *)a)->active_ns;
    int64_t b_ns = ((const DrtTimedThread *)b)->active_ns;
    return (a_ns < b_ns) - (a_ns > b_ns);
}

/* Reads every thread, forgets those that have ended, and chooses whom to watch. */
static void scan(DrtThreadTimes *times, const DrtSpans *spans)
{
    size_t kept = 0;
    for (size_t i = 0; i < times->threads.count; i++) {
        DrtTimedThread thread = times->threads.at[i];
        bool is_alive = read_thread(&thread);
        int64_t total_ns = thread.last.running_ns + thread.last.waiting_ns;
        thread.active_ns = total_ns - thread.scanned_ns;
        thread.scanned_ns = total_ns;
        if (is_alive && thread.active_ns &&
            read_file(thread.id, "comm", thread.name, sizeof thread.name))
            thread.name[strcspn(thread.name, "\n")] = '\0';
        if (!thread.sent.time_ns)
            thread.sent = thread.last;
        send_row(times, spans, &thread);
        if (is_alive)
            times->threads.at[kept++] = thread;
    }
    times->threads.count = kept;
    if (kept)
        qsort(times->threads.at, kept, sizeof *times->threads.at, compare_activity);
    for (size_t i = 0; i < kept; i++) {
        DrtTimedThread *thread = &times->threads.at[i];
        thread->is_watched = i < BUSIEST_WATCHED && thread->active_ns >= MIN_ACTIVE_NS;
    }
    for (size_t i = 0; i < DRT_MIN(spans->threads.count, CALLERS_WATCHED); i++) {
        DrtTimedThread *caller = find_thread(times, spans->threads.at[i].id);
        if (caller)
            caller->is_watched = true;
    }
}

/* With `cuts`, one row ends at the last reading, before the long frame, and another after it. */
static void read_watched(DrtThreadTimes *times, const DrtSpans *spans, bool cuts, int64_t now_ns)
{
    times->next_reading_ns = now_ns;
    for (size_t i = 0; i < times->threads.count; i++) {
        DrtTimedThread *thread = &times->threads.at[i];
        if (!thread->is_watched)
            continue;
        times->next_reading_ns += READING_PERIOD_NS;
        if (cuts)
            send_row(times, spans, thread);
        if (read_thread(thread) && cuts)
            send_row(times, spans, thread);
    }
}

void drt_thread_times_sample(DrtThreadTimes *times, const DrtSpans *spans, int64_t now_ns)
{
    bool cuts = times->has_long_frame && times->cuts++ < MAX_CUTS;
    if (cuts || (times->has_frame && now_ns >= times->next_reading_ns))
        read_watched(times, spans, cuts, now_ns);
    /* A scan ends rows, so it waits for a frame to end, unless none does. */
    if (now_ns >= times->next_scan_ns + (times->has_frame ? 0 : 4 * SCAN_PERIOD_NS)) {
        add_new_threads(times);
        scan(times, spans);
        times->next_scan_ns = now_ns + SCAN_PERIOD_NS;
        times->cuts = 0;
    }
    times->has_frame = times->has_long_frame = false;
}

void drt_thread_times_flush(DrtThreadTimes *times, const DrtSpans *spans)
{
    scan(times, spans);
}

#include "engine/agent/spans.h"

/* Some programs start a thread for each job. Past this many, they share a track. */
#define MAX_THREADS 128

void drt_spans_finish(DrtSpans *spans)
{
    for (size_t i = 0; i < spans->threads.count; i++)
        drt_array_finish(&spans->threads.at[i].spans);
    drt_array_finish(&spans->threads);
}

static DrtThread *get_thread(DrtSpans *spans, const DrtSpanItem *span)
{
    for (size_t i = 0; i < spans->threads.count; i++) {
        if (spans->threads.at[i].id == span->thread.id || i == MAX_THREADS)
            return &spans->threads.at[i];
    }
    bool is_shared = spans->threads.count == MAX_THREADS;
    DrtThread *thread = drt_array_add(&spans->threads, 1);
    if (!thread)
        return NULL;
    *thread = (DrtThread){is_shared ? 0 : span->thread.id, ++spans->track_count};
    DrtTrackMessage track = {thread->track, DRT_TRACK_THREAD, thread->id};
    drt_connection_send(spans->connection,
                        &(DrtPacket){DRT_MESSAGE_TRACK, spans->stream, DRT_BODY(track),
                                     .texts = {is_shared ? "Other threads" : span->thread.name}});
    return thread;
}

void drt_spans_add(DrtSpans *spans, const DrtSpanItem *span, bool must_drop)
{
    DrtThread *thread = get_thread(spans, span);
    if (!thread)
        return;
    size_t lane = 0;
    while (lane < DRT_COUNT(thread->lane_ends_ns) && thread->lane_ends_ns[lane] > span->start_ns)
        lane++;
    if (lane == DRT_COUNT(thread->lane_ends_ns))
        return;
    thread->lane_ends_ns[lane] = span->end_ns;

    DrtEvent event = {
        .start_ns = span->start_ns,
        .duration_ns = span->end_ns - span->start_ns,
        .args = {span->arg},
        .command = span->command,
        .kind = span->kind,
        .depth = lane,
    };
    if (must_drop || !drt_array_push(&thread->spans, event))
        thread->dropped++;
}

void drt_spans_add_dropped(DrtSpans *spans, uint32_t count)
{
    if (spans->threads.count)
        spans->threads.at[0].dropped += count;
}

void drt_spans_send(DrtSpans *spans, uint32_t frame)
{
    for (size_t i = 0; i < spans->threads.count; i++) {
        DrtThread *thread = &spans->threads.at[i];
        if (!thread->spans.count && !thread->dropped)
            continue;
        DrtEventsMessage message = {thread->track,   frame,          thread->spans.count,
                                    thread->dropped, DRT_UNMEASURED, DRT_UNMEASURED};
        drt_connection_send(spans->connection,
                            &(DrtPacket){DRT_MESSAGE_EVENTS, spans->stream, DRT_BODY(message),
                                         thread->spans.at, thread->spans.count * sizeof(DrtEvent)});
        drt_array_clear(&thread->spans);
        thread->dropped = 0;
    }
}

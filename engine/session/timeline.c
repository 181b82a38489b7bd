#include "engine/session/timeline.h"

#include "engine/session/block.h"
#include "engine/session/names.h"
#include "engine/session/reader.h"
#include "engine/session/summary.h"

#include <glib/gi18n.h>

#define MAX_WIDTH_PX 65536u
#define MAX_SPANS (DRT_MAX_DEPTH * MAX_WIDTH_PX) /* more must overlap */
#define LINK_SPACING_PX 8
#define LINKS_IN_SPACING 4
#define LINKS_PAST_THE_END 64

typedef struct {
    DrtTimeline public;
    DrtNames *names;
} Timeline;

typedef struct {
    DrtSession *session;
    uint32_t stream;
    int64_t start_ns;
    int64_t end_ns;
    double pixel_ns;
    DrtNames *names;
    const DrtTrack *track;
    DrtFolder folder;
} Walk;

static void timeline_clear(void *data)
{
    Timeline *self = data;
    for (uint32_t i = 0; i < self->public.track_count; i++) {
        g_free((void *)self->public.tracks[i].slices);
        g_free((void *)self->public.tracks[i].gaps);
    }
    g_free((void *)self->public.tracks);
    g_free((void *)self->public.links);
    drt_names_free(self->names);
}

void drt_timeline_unref(DrtTimeline *self)
{
    g_atomic_rc_box_release_full(self, timeline_clear);
}

static int64_t get_width_ns(const Walk *walk, int pixels)
{
    return (int64_t)(walk->pixel_ns * pixels) + 1;
}

/* Reads a start and an end. */
static bool is_in_range(const Walk *walk, DrtQuery *query)
{
    int64_t start_ns = drt_query_read_time(query);
    int64_t end_ns = drt_query_read_time(query);
    return start_ns <= walk->end_ns && end_ns >= walk->start_ns;
}

static void fold_block(Walk *walk, uint64_t number)
{
    uint32_t count;
    const DrtStoredEvent *events =
        drt_session_get_block(walk->session, walk->stream, walk->track, number, &count);
    if (events)
        drt_folder_add_events(&walk->folder, events, count,
                              number * drt_block_get_capacity(walk->track->kind));
}

#define FROM_SUMMARY "FROM summaries WHERE stream = ? AND track = ? AND level = ? AND number = ?"

static void fold_summary(Walk *walk, uint32_t level, uint64_t number)
{
    g_auto(DrtQuery) query = DRT_QUERY(&walk->session->database, "SELECT spans, data " FROM_SUMMARY,
                                       walk->stream, walk->track->id, level, number);
    uint64_t count = drt_query_step(&query) ? drt_query_read_count(&query) : UINT64_MAX;
    if (count > DRT_SUMMARY_MAX_SPANS) {
        drt_session_fail_damaged(walk->session);
        return;
    }
    size_t size_bytes;
    const void *blob = drt_query_read_blob(&query, &size_bytes);
    g_autofree DrtSpan *spans = g_new(DrtSpan, count + 1);
    if (drt_summary_unpack(walk->session->unpacker, blob, size_bytes, spans, count))
        drt_folder_add_spans(&walk->folder, spans, count);
    else
        drt_session_fail_damaged(walk->session);
}

/* Unmeasured for a summary that is out of the range. */
static int64_t read_resolution(Walk *walk, uint32_t level, uint64_t number)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&walk->session->database, "SELECT start_ns, end_ns, resolution_ns " FROM_SUMMARY,
                  walk->stream, walk->track->id, level, number);
    if (drt_query_step(&query))
        return is_in_range(walk, &query) ? drt_query_read_time(&query) : DRT_UNMEASURED;
    drt_session_miss(walk->session, walk->stream);
    return DRT_UNMEASURED;
}

static void visit(Walk *walk, uint32_t level, uint64_t number)
{
    if (walk->folder.span_count > MAX_SPANS)
        drt_session_fail_damaged(walk->session);
    int64_t resolution_ns = read_resolution(walk, level, number);
    if (resolution_ns == DRT_UNMEASURED)
        return;
    if (resolution_ns <= walk->folder.resolution_ns) {
        fold_summary(walk, level, number);
    } else if (level == 0) {
        fold_block(walk, number);
    } else {
        for (uint32_t i = 0; i < DRT_SUMMARY_FANOUT; i++)
            visit(walk, level - 1, number * DRT_SUMMARY_FANOUT + i);
    }
}

static bool is_block_in_range(Walk *walk, uint64_t number)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &walk->session->database,
        "SELECT start_ns, end_ns FROM event_blocks WHERE stream = ? AND track = ? AND number = ?",
        walk->stream, walk->track->id, number);
    return drt_query_step(&query) && is_in_range(walk, &query);
}

/* The full blocks are covered by the fewest summaries, largest first; the last block has none. */
static GArray *fold_track(Walk *walk)
{
    drt_folder_init(&walk->folder, get_width_ns(walk, DRT_FOLD_PX), walk->start_ns, walk->end_ns);
    uint64_t full_blocks = walk->track->end_index / drt_block_get_capacity(walk->track->kind);
    uint64_t blocks = 1;
    for (uint32_t level = 1; level < DRT_SUMMARY_LEVELS; level++)
        blocks *= DRT_SUMMARY_FANOUT;
    uint64_t done = 0;
    for (uint32_t level = DRT_SUMMARY_LEVELS; level--; blocks /= DRT_SUMMARY_FANOUT) {
        for (; done + blocks <= full_blocks && !walk->session->database.error; done += blocks)
            visit(walk, level, done / blocks);
    }
    if (is_block_in_range(walk, full_blocks))
        fold_block(walk, full_blocks);
    return drt_folder_finish(&walk->folder);
}

static bool is_folded(const Walk *walk, const DrtSpan *span)
{
    return span->longest_ns < walk->folder.resolution_ns;
}

/* Runs that touch and would be drawn alike are one run. */
static bool continues(const Walk *walk, const DrtSpan *run, const DrtSpan *span)
{
    return span->depth == run->depth && span->kind == run->kind && is_folded(walk, run) &&
           is_folded(walk, span) && span->start_ns - run->end_ns < get_width_ns(walk, 1) &&
           (span->pass == run->pass || drt_names_get_pass(walk->names, span->pass)->id ==
                                           drt_names_get_pass(walk->names, run->pass)->id);
}

/* Blocks and summaries at the edge of what is kept still have parts of trimmed frames. */
static void drop_trimmed(const Walk *walk, GArray *folded)
{
    const DrtStream *stream = drt_session_info_get_stream(walk->session->info, walk->stream);
    if (!stream->trim_count)
        return;
    DrtSpan *spans = (DrtSpan *)folded->data;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < folded->len; i++) {
        if (spans[i].frame >= drt_frame_list_get_length(stream->frames) ||
            !(drt_frame_list_get(stream->frames, spans[i].frame).flags & DRT_FRAME_TRIMMED))
            spans[kept++] = spans[i];
    }
    g_array_set_size(folded, kept);
}

static void read_slices(Walk *walk, DrtTimelineTrack *result)
{
    g_autoptr(GArray) folded = fold_track(walk);
    drop_trimmed(walk, folded);
    const DrtSpan *spans = (const DrtSpan *)folded->data;
    DrtSlice *slices = g_new(DrtSlice, folded->len);
    for (uint32_t i = 0; i < folded->len;) {
        DrtSpan run = spans[i++];
        while (i < folded->len && continues(walk, &run, &spans[i]))
            drt_span_merge(&run, &spans[i++]);
        DrtEvent event = drt_span_get_event(&run);
        slices[result->slice_count++] = (DrtSlice){
            .start_ns = run.start_ns,
            .end_ns = run.end_ns,
            .count = run.count,
            .longest_ns = run.longest_ns,
            .event = {walk->track->id, run.frame, run.index},
            .name = drt_names_get_event(walk->names, &event),
            .colour = drt_names_get_pass(walk->names, run.pass)->colour,
            .kind = run.kind,
            .depth = run.depth,
            .flags = run.flags,
        };
    }
    result->slices = slices;
}

#define SELECT_GAP                                                                                 \
    "SELECT start_ns, end_ns, dropped_before, dropped_events FROM gaps"                            \
    " WHERE stream = ? AND track = ? AND "

static bool read_gap(Walk *walk, const char *sql, int64_t time_ns, DrtGap *gap, uint64_t *before)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&walk->session->database, sql, walk->stream, walk->track->id, time_ns);
    if (!drt_query_step(&query))
        return false;
    gap->start_ns = drt_clamp_time(drt_query_read_integer(&query));
    gap->end_ns = drt_clamp_time(drt_query_read_integer(&query));
    *before = drt_query_read_count(&query);
    gap->dropped_events = drt_query_read_count(&query);
    return true;
}

/* Two rows for each few pixels, however many gaps lie between them. */
static void read_gaps(Walk *walk, DrtTimelineTrack *result)
{
    static const char first_from[] =
        SELECT_GAP "end_ns >= ? ORDER BY end_ns, dropped_before LIMIT 1";
    static const char last_before[] =
        SELECT_GAP "end_ns < ? ORDER BY end_ns DESC, dropped_before DESC LIMIT 1";
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(DrtGap));
    DrtGap gap, last;
    uint64_t before, before_last;
    int64_t from_ns = walk->start_ns;
    while (from_ns <= DRT_TIME_LIMIT_NS && read_gap(walk, first_from, from_ns, &gap, &before) &&
           gap.start_ns <= walk->end_ns && gaps->len < MAX_WIDTH_PX) {
        from_ns = MAX(from_ns, gap.end_ns) + get_width_ns(walk, DRT_FOLD_PX);
        if (read_gap(walk, last_before, from_ns, &last, &before_last)) {
            gap.end_ns = last.end_ns;
            gap.dropped_events = before_last + last.dropped_events - before;
        }
        g_array_append_val(gaps, gap);
    }
    result->gap_count = gaps->len;
    result->gaps = (DrtGap *)g_array_free(gaps, FALSE);
}

/* Takes a few links from a time on, and returns where to go on, or INT64_MAX. */
static int64_t read_some_links(Walk *walk, int64_t from_ns, GArray *links)
{
    g_auto(DrtQuery) query = DRT_QUERY(&walk->session->database,
                                       "SELECT wait_ns, signal_ns, wait_track, signal_track"
                                       " FROM links WHERE stream = ? AND wait_ns >= ? ORDER BY 1",
                                       walk->stream, from_ns);
    uint32_t track_count =
        drt_session_info_get_stream(walk->session->info, walk->stream)->track_count;
    /* A link that ends past the range may begin in it. */
    bool is_past = from_ns > walk->end_ns;
    int64_t next_ns = INT64_MAX;
    for (int i = 0; i < (is_past ? LINKS_PAST_THE_END : LINKS_IN_SPACING); i++) {
        if (!drt_query_step(&query))
            return INT64_MAX;
        DrtLinkMessage link = {.wait_ns = drt_clamp_time(drt_query_read_integer(&query))};
        link.signal_ns = drt_clamp_time(drt_query_read_integer(&query));
        link.wait_track = drt_query_read_count(&query);
        link.signal_track = drt_query_read_count(&query);
        if (!is_past && link.wait_ns > walk->end_ns)
            return walk->end_ns + 1;
        if (link.wait_ns >= next_ns)
            break;
        if (i == 0 && !is_past)
            next_ns = MIN(MAX(link.wait_ns, from_ns) + get_width_ns(walk, LINK_SPACING_PX),
                          walk->end_ns + 1);
        if (MIN(link.signal_ns, link.wait_ns) <= walk->end_ns &&
            link.wait_track - 1 < track_count && link.signal_track - 1 < track_count)
            g_array_append_val(links, link);
    }
    return next_ns;
}

static void read_links(Walk *walk, DrtTimeline *result)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(DrtLinkMessage));
    for (int64_t from_ns = walk->start_ns; from_ns != INT64_MAX;)
        from_ns = read_some_links(walk, from_ns, links);
    result->link_count = links->len;
    result->links = (DrtLinkMessage *)g_array_free(links, FALSE);
}

DrtTimeline *drt_timeline_query(DrtSession *session, const DrtTimelineQuery *query, GError **error)
{
    const DrtStream *stream = drt_session_get_stream(session, query->stream, error);
    if (!stream)
        return NULL;
    uint32_t count = query->tracks ? query->track_count : stream->track_count;
    for (uint32_t i = 0; query->tracks && i < count; i++) {
        if (query->tracks[i] - 1 >= stream->track_count) {
            g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND,
                        _("%s has no track %u."), session->database.name, query->tracks[i]);
            return NULL;
        }
    }

    Walk walk = {
        .session = session,
        .stream = stream->id,
        .start_ns = drt_clamp_time(query->start_ns),
        .end_ns = drt_clamp_time(MAX(query->start_ns, query->end_ns)),
        .names = drt_names_new(session, stream->id),
    };
    walk.pixel_ns = (double)(walk.end_ns - walk.start_ns) / CLAMP(query->width_px, 1, MAX_WIDTH_PX);

    DrtTimelineTrack *tracks = g_new0(DrtTimelineTrack, count);
    Timeline *self = g_atomic_rc_box_new(Timeline);
    *self = (Timeline){{query->start_ns, query->end_ns, tracks, count}, walk.names};
    g_autoptr(DrtTimeline) result = &self->public;

    drt_session_begin(session);
    for (uint32_t i = 0; i < count; i++) {
        walk.track = &stream->tracks[query->tracks ? query->tracks[i] - 1 : i];
        tracks[i].track = walk.track->id;
        read_slices(&walk, &tracks[i]);
        read_gaps(&walk, &tracks[i]);
    }
    read_links(&walk, result);
    drt_names_detach(walk.names);
    return drt_session_end(session, error) ? g_steal_pointer(&result) : NULL;
}

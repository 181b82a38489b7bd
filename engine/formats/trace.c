#include "engine/formats/trace.h"

#include "engine/counters/naming.h"
#include "engine/formats/export-counters.h"
#include "engine/session/arguments.h"
#include "engine/session/rows.h"
#include "engine/wire/each.h"

#define MAX_NAMED_EVENTS 200000 /* some programs keep making new names */
#define LINKS_IN_BATCH 4096

typedef struct {
    const DrtTraceTrack *lanes[DRT_MAX_DEPTH]; /* a queue has only the first */
    const DrtTraceTrack *semaphores;
} Lanes;

typedef struct {
    DrtExportJob *job;
    const DrtTraceFormat *format;
    void *sink;
    GPtrArray *tracks;
    GStringChunk *pool;
    uint64_t flows;

    /* Of the stream at hand. */
    Lanes *lanes; /* by the session's track */
    const DrtTraceTrack *frames;
    const DrtTraceTrack *frame_time;
    const DrtTraceTrack *gpu_time;
    const DrtTraceTrack *counter;
    DrtNames *names;
    uint64_t named_events;
    const char *argument_names[256][DRT_EVENT_ARGS];
    GArray *discrete; /* these two hold counters */
    GArray *graphed;
    DrtEventValues *event_values;
    DrtTraceValue *values;
    uint64_t next_sample;
    int64_t next_link_ns;

    int64_t open_ends_ns[DRT_MAX_DEPTH];
    uint8_t open_depths[DRT_MAX_DEPTH];
    uint32_t open_count;
} Trace;

static const DrtTraceTrack *add_track(Trace *self, const char *name, bool is_counter, DrtUnit unit)
{
    DrtTraceTrack track = {self->tracks->len + 1, self->job->stream->id,
                           g_string_chunk_insert(self->pool, name), is_counter, unit};
    g_ptr_array_add(self->tracks, g_memdup2(&track, sizeof track));
    self->format->add_track(self->sink, self->tracks->pdata[track.id - 1]);
    return self->tracks->pdata[track.id - 1];
}

static const DrtTraceTrack *add_track_for(Trace *self, const DrtTrack *track, const char *suffix)
{
    const char *kind = track->kind == DRT_TRACK_QUEUE ? "Queue" : "Thread";
    g_autofree char *plain = g_strdup_printf("%s %u", kind, track->number);
    g_autofree char *name = !*track->name || g_str_has_prefix(track->name, plain)
                                ? g_strconcat(*track->name ? track->name : plain, suffix, NULL)
                                : g_strconcat(plain, ": ", track->name, suffix, NULL);
    return add_track(self, name, false, 0);
}

static const DrtTraceTrack *get_lane(Trace *self, const DrtTrack *track, uint32_t lane)
{
    const DrtTraceTrack **known = &self->lanes[track->id - 1].lanes[lane];
    if (!*known) {
        char suffix[DRT_MAX_NUMBER_BYTES];
        g_snprintf(suffix, sizeof suffix, " (%u)", lane + 1);
        *known = add_track_for(self, track, lane ? suffix : "");
    }
    return *known;
}

static void add_whole_slice(Trace *self, DrtTraceSlice *slice)
{
    slice->start_ns = MAX(slice->start_ns, 0);
    slice->end_ns = MAX(slice->end_ns, slice->start_ns);
    self->format->begin_slice(self->sink, slice);
    if (!slice->is_instant && self->format->end_slice)
        self->format->end_slice(self->sink, slice->track, slice->end_ns);
}

static void add_sample(Trace *self, const DrtTraceTrack *track, int64_t time_ns, double value)
{
    if (isfinite(value))
        self->format->add_sample(self->sink, track, MAX(time_ns, 0), value);
}

static void forget_names(Trace *self)
{
    self->format->forget_texts(self->sink);
    g_clear_pointer(&self->names, drt_names_free);
    self->named_events = 0;
}

static const DrtCounter *get_counter(const Trace *self, const GArray *list, uint32_t index)
{
    return drt_catalogue_get(self->job->counters->catalogue, g_array_index(list, uint32_t, index));
}

static uint32_t list_values(Trace *self, const DrtEvent *event, const double *counters)
{
    DrtTraceValue *value = self->values;
    if (event->pipeline && event->kind != DRT_KIND_PIPELINE)
        *value++ =
            (DrtTraceValue){"pipeline", drt_names_get_pipeline(self->names, event->pipeline)};
    DrtArgument arguments[DRT_EVENT_ARGS];
    uint32_t count = drt_arguments_decode(
        drt_names_get_command(self->names, event->command)->signature, event, arguments);
    for (uint32_t i = 0; i < count; i++) {
        const DrtArgument *argument = &arguments[i];
        const char **name = &self->argument_names[event->command][i];
        bool is_moment = argument->type == DRT_ARG_EARLIER;
        if (!*name) {
            g_autofree char *own = g_strdup_printf("%.*s%s", argument->name_length, argument->name,
                                                   is_moment ? " (ns earlier)" : "");
            *name = g_string_chunk_insert(self->pool, own);
        }
        const char *text = drt_argument_look_up(self->names, argument);
        if (text ? !*text : (argument->type == DRT_ARG_TALLY || is_moment) && !argument->value)
            continue;
        *value++ = (DrtTraceValue){*name, text,
                                   argument->type == DRT_ARG_SIGNED ? (int32_t)argument->value
                                                                    : (double)argument->value};
    }
    for (uint32_t i = 0; counters && i < self->discrete->len; i++) {
        double number = counters[(size_t)i * DRT_EVENT_VALUES_ROWS];
        if (isfinite(number))
            *value++ = (DrtTraceValue){get_counter(self, self->discrete, i)->id, NULL, number};
    }
    return value - self->values;
}

static void close_slices(Trace *self, const DrtTrack *queue, uint32_t depth)
{
    while (self->open_count && self->open_depths[self->open_count - 1] >= depth) {
        self->open_count--;
        if (self->format->end_slice)
            self->format->end_slice(self->sink, get_lane(self, queue, 0),
                                    self->open_ends_ns[self->open_count]);
    }
}

static void add_events(Trace *self, const DrtEventCursor *cursor)
{
    self->named_events += cursor->count;
    if (self->named_events > MAX_NAMED_EVENTS)
        forget_names(self);
    if (!self->names)
        self->names = drt_names_new(self->job->session, cursor->stream);
    bool is_queue = cursor->track->kind == DRT_TRACK_QUEUE;
    const double *counters = NULL;
    for (uint32_t i = 0; i < cursor->count; i++) {
        const DrtEvent *event = &cursor->events[i].event;
        uint32_t row = i % DRT_EVENT_VALUES_ROWS;
        if (is_queue && self->event_values && row == 0)
            counters = drt_event_values_read(self->event_values, cursor, i);
        close_slices(self, cursor->track, event->depth);
        if (event->start_ns == DRT_UNMEASURED)
            continue;
        DrtTraceSlice slice = {get_lane(self, cursor->track, is_queue ? 0 : event->depth),
                               drt_export_name_event(self->names, event),
                               drt_kind_name(event->kind),
                               MAX(event->start_ns, 0),
                               MAX(event->start_ns + event->duration_ns, 0),
                               self->values,
                               list_values(self, event, counters ? counters + row : NULL)};
        if (!is_queue) {
            add_whole_slice(self, &slice);
            continue;
        }
        self->format->begin_slice(self->sink, &slice);
        self->open_depths[self->open_count] = event->depth;
        self->open_ends_ns[self->open_count++] = slice.end_ns;
    }
}

static void add_frame(Trace *self, const DrtFrame *frame)
{
    const DrtFrameTime *time = &frame->time;
    DrtTraceValue values[] = {{"frame", NULL, frame->number},
                              {"timing", drt_frame_get_timing(time)},
                              {"dropped_events", NULL, (double)frame->dropped_events}};
    const char *name = time->flags & DRT_FRAME_DETAIL ? "Detail frame" : "Frame";
    int64_t duration_ns = drt_frame_get_time_ns(time);
    if (duration_ns == DRT_UNMEASURED)
        name = time->flags & DRT_FRAME_STARTUP ? "Start-up" : "Part of a frame";
    add_whole_slice(self, &(DrtTraceSlice){self->frames, name, "frame", time->start_ns,
                                           time->end_ns, values, 2 + (frame->dropped_events > 0)});
    if (duration_ns != DRT_UNMEASURED)
        add_sample(self, self->frame_time, time->start_ns, (double)duration_ns);
    if (time->gpu_busy_ns != DRT_UNMEASURED && self->gpu_time)
        add_sample(self, self->gpu_time, time->start_ns, (double)time->gpu_busy_ns);
}

static uint32_t add_frames(void *data, uint32_t first, uint32_t end)
{
    Trace *self = data;
    DrtExportJob *job = self->job;
    const DrtStream *stream = job->stream;
    DrtFrame frames[64];
    uint32_t count = MIN(end - first, G_N_ELEMENTS(frames));
    if (!drt_session_read_frames(job->session, stream->id, first, count, frames, &job->error))
        return end;
    if (self->discrete->len && !self->event_values)
        self->event_values = drt_event_values_new(job->session, job->counters, self->discrete);
    uint32_t done = 0;
    for (; done < count && job->buffer->len < DRT_BATCH_BYTES && !job->error; done++) {
        if (!(frames[done].time.flags & DRT_FRAME_UNFINISHED) || frames[done].submits)
            add_frame(self, &frames[done]);
        for (uint32_t i = 0; i < stream->track_count; i++) {
            DrtEventCursor cursor = {job->session, stream->id, &stream->tracks[i], first + done};
            while (!job->error && drt_event_cursor_next(&cursor))
                add_events(self, &cursor);
            close_slices(self, cursor.track, 0);
        }
    }
    return first + done;
}

static uint32_t add_samples(void *data, uint32_t index, uint32_t end)
{
    Trace *self = data;
    const DrtCounter *counter = get_counter(self, self->graphed, index);
    bool is_first = !self->next_sample;
    uint32_t count;
    g_autofree DrtSample *samples = drt_export_read_samples(
        self->job, g_array_index(self->graphed, uint32_t, index), &self->next_sample, &count);
    if (is_first && count)
        self->counter = add_track(self, counter->id, true, counter->traits.unit);
    for (uint32_t i = 0; i < count; i++)
        add_sample(self, self->counter, samples[i].start_ns, samples[i].value);
    return index + !self->next_sample;
}

/* On tracks of their own, since at the very edge of a submit a viewer may pick its neighbour. */
static void add_link_end(Trace *self, uint64_t track, int64_t time_ns, bool is_wait)
{
    Lanes *lanes = &self->lanes[track - 1];
    if (!lanes->semaphores)
        lanes->semaphores =
            add_track_for(self, &self->job->stream->tracks[track - 1], " semaphores");
    add_whole_slice(self, &(DrtTraceSlice){lanes->semaphores, is_wait ? "Wait" : "Signal",
                                           "semaphore", time_ns, time_ns, .flow = self->flows,
                                           .ends_flow = is_wait, .is_instant = true});
}

static uint32_t add_links(void *data, uint32_t first, uint32_t end)
{
    Trace *self = data;
    DrtExportJob *job = self->job;
    g_auto(DrtQuery) query =
        DRT_SELECT(job->session,
                   "SELECT wait_ns, wait_track, signal_ns, signal_track FROM links"
                   " WHERE stream = ? AND wait_ns > ? AND wait_ns <= ? ORDER BY 1",
                   job->stream->id, self->next_link_ns, job->end_ns);
    for (uint32_t count = 0; drt_query_step(&query); count++) {
        int64_t wait_ns = drt_query_read_time(&query);
        if (count >= LINKS_IN_BATCH && wait_ns > self->next_link_ns)
            return first;
        self->next_link_ns = wait_ns;
        uint64_t wait_track = drt_query_read_count(&query);
        int64_t signal_ns = drt_query_read_time(&query);
        uint64_t signal_track = drt_query_read_count(&query);
        if (MAX(wait_track - 1, signal_track - 1) >= job->stream->track_count)
            continue;
        self->flows++;
        /* Two queues' clocks may differ a little, but no viewer follows a flow back in time. */
        add_link_end(self, signal_track, MIN(signal_ns, wait_ns), false);
        add_link_end(self, wait_track, wait_ns, true);
    }
    return end;
}

static void add_marks(Trace *self)
{
    const DrtSessionInfo *info = drt_session_get_info(self->job->session);
    const DrtTraceTrack *track = NULL;
    DRT_FOR_EACH (const DrtMark, mark, info->marks, info->mark_count) {
        if (mark->time_ns < self->job->start_ns || mark->time_ns > self->job->end_ns)
            continue;
        if (!track)
            track = add_track(self, "Marks", false, 0);
        add_whole_slice(self, &(DrtTraceSlice){track, *mark->text ? mark->text : "Mark", "mark",
                                               mark->time_ns, .is_instant = true});
    }
}

static void add_process(Trace *self)
{
    const DrtStream *stream = self->job->stream;
    g_autoptr(GString) name = g_string_new(stream->about.process);
    if (stream->about.pid)
        g_string_append_printf(name, " (%u)", stream->about.pid);
    if (*stream->about.device)
        g_string_append_printf(name, " on %s", stream->about.device);
    self->format->add_process(self->sink, stream->id, g_string_chunk_insert(self->pool, name->str));
    if (!self->job->streams_done)
        add_marks(self);
    if (self->job->end_frame) {
        self->frames = add_track(self, "Frames", false, 0);
        self->frame_time = add_track(self, "Frame time", true, DRT_UNIT_NANOSECONDS);
    }
    self->gpu_time =
        stream->gpu_busy_ns ? add_track(self, "GPU time", true, DRT_UNIT_NANOSECONDS) : NULL;
}

static void add_stream(Trace *self)
{
    DrtExportJob *job = self->job;
    g_autoptr(GArray) discrete =
        drt_export_choose_counters(job->counters, 1u << DRT_SAMPLING_DISCRETE);
    g_autoptr(GArray) graphed = drt_export_choose_counters(job->counters, ~0u);
    g_autofree Lanes *lanes = g_new0(Lanes, job->stream->track_count + 1);
    g_autofree DrtTraceValue *values = g_new(DrtTraceValue, 1 + DRT_EVENT_ARGS + discrete->len);
    *self = (Trace){job,
                    self->format,
                    self->sink,
                    self->tracks,
                    self->pool,
                    self->flows,
                    lanes,
                    .discrete = discrete,
                    .graphed = graphed,
                    .values = values,
                    .next_link_ns = MAX(job->start_ns, INT64_MIN + 2) - 1};
    add_process(self);
    double frames_share = job->stream->track_count ? 0.9 : 1.0 / (1 + graphed->len);
    drt_export_run(job, add_frames, self, job->first_frame, job->end_frame, 0, frames_share);
    drt_export_run(job, add_links, self, 0, 1, frames_share, frames_share);
    drt_export_run(job, add_samples, self, 0, graphed->len, frames_share, 1);
    g_clear_pointer(&self->event_values, drt_event_values_free);
    forget_names(self);
}

void drt_trace_write(DrtExportJob *job, const DrtTraceFormat *format, void *self)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) pool = g_string_chunk_new(1024);
    Trace trace = {job, format, self, tracks, pool};
    while (drt_export_next_stream(job))
        add_stream(&trace);
}

#include "engine/session/annotations.h"
#include "engine/session/block.h"
#include "engine/session/reader.h"
#include "engine/session/schema.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

typedef struct {
    DrtSessionInfo public;
    GStringChunk *pool;
    GPtrArray *argv;
    GPtrArray *environment;
    GArray *streams;
    GArray *notes;
    GPtrArray *tags;
    GArray *marks;
} Info;

static void stream_clear(void *data)
{
    DrtStream *stream = data;
    drt_frame_list_unref(stream->frames);
    g_free((void *)stream->tracks);
    g_free((void *)stream->trims);
}

static void info_clear(void *data)
{
    Info *self = data;
    g_array_unref(self->streams);
    g_array_unref(self->notes);
    g_ptr_array_unref(self->tags);
    g_array_unref(self->marks);
    g_ptr_array_unref(self->argv);
    g_ptr_array_unref(self->environment);
    g_string_chunk_free(self->pool);
}

DrtSessionInfo *drt_session_info_ref(DrtSessionInfo *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_session_info_unref(DrtSessionInfo *self)
{
    g_atomic_rc_box_release_full(self, info_clear);
}

const DrtStream *drt_session_info_get_stream(const DrtSessionInfo *self, uint32_t id)
{
    /* Ids count from 1, so this is nearly always right. */
    if (id - 1 < self->stream_count && self->streams[id - 1].id == id)
        return &self->streams[id - 1];
    for (uint32_t i = 0; i < self->stream_count; i++) {
        if (self->streams[i].id == id)
            return &self->streams[i];
    }
    return NULL;
}

static uint64_t count_commands(const DrtStream *stream)
{
    uint64_t commands = 0;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        commands += stream->counts.of[i];
    return commands;
}

static uint64_t count_work(const DrtStream *stream)
{
    return stream->lacks_counts ? drt_frame_list_get_length(stream->frames)
                                : count_commands(stream);
}

/* An inner stream stands in only where the outer API's agent saw nothing. */
static bool is_preferred(const DrtStream *stream)
{
    return !(stream->about.flags & DRT_STREAM_INNER) && (stream->gpu_busy_ns || count_work(stream));
}

static bool is_better(const DrtStream *stream, const DrtStream *best)
{
    if (is_preferred(stream) != is_preferred(best))
        return is_preferred(stream);
    return stream->gpu_busy_ns != best->gpu_busy_ns ? stream->gpu_busy_ns > best->gpu_busy_ns
                                                    : count_work(stream) > count_work(best);
}

const DrtStream *drt_session_info_get_default_stream(const DrtSessionInfo *self)
{
    const DrtStream *best = NULL;
    for (uint32_t i = 0; i < self->stream_count; i++) {
        const DrtStream *stream = &self->streams[i];
        if (!best || is_better(stream, best))
            best = stream;
    }
    return best;
}

static void read_session(Info *self, DrtSession *session)
{
    DrtSessionInfo *info = &self->public;
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database, "SELECT finished, ending, status, output_bytes, folder, date,"
                                      " system, kernel, processor, version FROM session");
    if (!drt_query_step(&query))
        return;
    if (drt_query_read_integer(&query))
        info->state = DRT_SESSION_FINISHED;
    else
        info->state = session->is_live ? DRT_SESSION_RECORDING : DRT_SESSION_INTERRUPTED;
    uint64_t ending = drt_query_read_count(&query);
    info->ending = ending < DRT_ENDING_COUNT ? ending : DRT_ENDING_NONE;
    info->status = drt_query_read_integer(&query);
    info->output_bytes = drt_query_read_count(&query);
    info->folder = drt_query_read_text(&query, self->pool);
    info->date = drt_query_read_text(&query, self->pool);
    info->system = drt_query_read_text(&query, self->pool);
    info->kernel = drt_query_read_text(&query, self->pool);
    info->processor = drt_query_read_text(&query, self->pool);
    info->version = drt_query_read_text(&query, self->pool);
}

static GPtrArray *read_texts(Info *self, DrtSession *session, const char *sql)
{
    GPtrArray *texts = g_ptr_array_new();
    g_auto(DrtQuery) query = DRT_QUERY(&session->database, sql);
    while (drt_query_step(&query))
        g_ptr_array_add(texts, (void *)drt_query_read_text(&query, self->pool));
    g_ptr_array_add(texts, NULL);
    return texts;
}

static void read_notes(Info *self, DrtSession *session)
{
    g_auto(DrtQuery) query = DRT_QUERY(&session->database, "SELECT stream, text FROM notes");
    while (drt_query_step(&query)) {
        DrtNote note = {.stream = drt_query_read_count(&query)};
        note.text = drt_query_read_text(&query, self->pool);
        g_array_append_val(self->notes, note);
    }
}

static const char *read_annotation(Info *self, DrtSession *session, const char *name)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database, "SELECT text FROM annotations WHERE name = ?");
    drt_query_bind_text(&query, name);
    return drt_query_step(&query) ? drt_query_read_text(&query, self->pool) : "";
}

static void read_annotations(Info *self, DrtSession *session)
{
    DrtSessionInfo *info = &self->public;
    info->imported_from = read_annotation(self, session, "imported_from");
    info->title = read_annotation(self, session, "title");
    info->comment = read_annotation(self, session, "notes");
    self->tags = read_texts(self, session, "SELECT text FROM tags ORDER BY position");
    info->tags = (const char *const *)self->tags->pdata;

    self->marks = g_array_new(FALSE, FALSE, sizeof(DrtMark));
    g_auto(DrtQuery) query = DRT_QUERY(
        &session->database,
        "SELECT id, time_ns, text FROM marks WHERE stream = 0 ORDER BY time_ns, id LIMIT ?",
        DRT_MAX_MARKS);
    while (drt_query_step(&query)) {
        DrtMark mark = {.id = drt_query_read_integer(&query)};
        mark.time_ns = drt_clamp_time(drt_query_read_integer(&query));
        mark.text = drt_query_read_text(&query, self->pool);
        g_array_append_val(self->marks, mark);
    }
    info->marks = (const DrtMark *)self->marks->data;
    info->mark_count = self->marks->len;
}

static uint64_t read_end_index(DrtSession *session, uint32_t stream, const DrtTrack *track)
{
    g_auto(DrtQuery) query = DRT_QUERY(&session->database,
                                       "SELECT number * ?3 + events FROM event_blocks"
                                       " WHERE stream = ?1 AND track = ?2 ORDER BY number DESC",
                                       stream, track->id, drt_block_get_capacity(track->kind));
    uint64_t end_index = drt_query_step(&query) ? drt_query_read_count(&query) : 0;
    return MAX(end_index, track->event_count);
}

static void read_trims(DrtSession *session, DrtStream *stream)
{
    GArray *trims = g_array_new(FALSE, FALSE, sizeof(DrtTrim));
    g_auto(DrtQuery) query = DRT_QUERY(
        &session->database,
        "SELECT start_ns, end_ns, first_frame, end_frame FROM trims WHERE stream = ? ORDER BY 1",
        stream->id);
    uint32_t done = 0;
    while (drt_query_step(&query)) {
        DrtTrim trim = {drt_clamp_time(drt_query_read_integer(&query))};
        trim.start_ns = MAX(trim.start_ns, stream->about.start_ns);
        trim.end_ns = drt_clamp_time(drt_query_read_integer(&query));
        trim.first_frame = drt_query_read_count(&query);
        trim.first_frame = MAX(trim.first_frame, done);
        done = drt_query_read_count(&query);
        done = MAX(done, trim.first_frame);
        trim.frame_count = done - trim.first_frame;
        if (trim.frame_count || (!stream->track_count && trim.start_ns < trim.end_ns))
            g_array_append_val(trims, trim);
    }
    stream->trim_count = trims->len;
    stream->trims = (DrtTrim *)g_array_free(trims, FALSE);
}

/* Fits the trims to their frames, and tells of them. */
static void describe_trims(Info *self, DrtSession *session, DrtStream *stream)
{
    uint32_t length = drt_frame_list_get_length(stream->frames);
    uint32_t trimmed = 0;
    DRT_FOR_EACH (DrtTrim, trim, (DrtTrim *)stream->trims, stream->trim_count) {
        trim->frame_count = MIN(trim->frame_count, length - MIN(trim->first_frame, length));
        if (!trim->frame_count)
            continue;
        trim->start_ns = drt_frame_list_get(stream->frames, trim->first_frame).start_ns;
        trim->end_ns =
            drt_frame_list_get(stream->frames, trim->first_frame + trim->frame_count - 1).end_ns;
        trimmed += trim->frame_count;
    }
    g_autofree char *text = NULL;
    if (trimmed && *read_annotation(self, session, "salvaged"))
        text = g_strdup_printf(_("Events were lost when the file was cut short. Frames with only "
                                 "their times and counts: %u."),
                               trimmed);
    else if (trimmed)
        text = g_strdup_printf(
            _("This is a flight recording: events and counters were kept for its last "
              "seconds, and around hitches and marks. Frames with only their times and "
              "counts: %u."),
            trimmed);
    else
        text = g_strdup(_("This is a flight recording: counters were kept for its last seconds, "
                          "and around marks."));
    stream->trim_note = g_string_chunk_insert(self->pool, text);
    g_array_append_vals(self->notes, &(DrtNote){stream->id, stream->trim_note}, 1);
}

static void read_tracks(Info *self, DrtSession *session, DrtStream *stream)
{
    GArray *tracks = g_array_new(FALSE, FALSE, sizeof(DrtTrack));
    g_auto(DrtQuery) query = DRT_QUERY(
        &session->database,
        "SELECT id, kind, number, depths, events, name FROM tracks WHERE stream = ? ORDER BY id",
        stream->id);
    while (drt_query_step(&query)) {
        DrtTrack track = {.id = drt_query_read_count(&query)};
        track.kind = drt_query_read_count(&query) ? DRT_TRACK_THREAD : DRT_TRACK_QUEUE;
        track.number = drt_query_read_count(&query);
        track.depths = drt_query_read_count(&query);
        track.event_count = drt_query_read_count(&query);
        track.end_index = read_end_index(session, stream->id, &track);
        track.name = drt_query_read_text(&query, self->pool);
        if (track.id != tracks->len + 1 || track.depths > DRT_MAX_DEPTH)
            drt_session_fail_damaged(session);
        g_array_append_val(tracks, track);
    }
    stream->track_count = tracks->len;
    stream->tracks = (DrtTrack *)g_array_free(tracks, FALSE);
}

static DrtStreamDescription read_description(Info *self, DrtQuery *query)
{
    DrtStreamDescription about = {.start_ns = drt_clamp_time(drt_query_read_integer(query))};
    about.pid = drt_query_read_count(query);
    about.vendor_id = drt_query_read_count(query);
    about.device_id = drt_query_read_count(query);
    about.flags = drt_query_read_count(query);
    about.process = drt_query_read_text(query, self->pool);
    about.api = drt_query_read_text(query, self->pool);
    about.api_version = drt_query_read_text(query, self->pool);
    about.device = drt_query_read_text(query, self->pool);
    about.driver = drt_query_read_text(query, self->pool);
    about.application = drt_query_read_text(query, self->pool);
    about.engine = drt_query_read_text(query, self->pool);
    return about;
}

static bool has_waves(DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database, "SELECT 1 FROM wave_engines WHERE stream = ?", stream);
    return drt_query_step(&query);
}

static void read_streams(Info *self, DrtSession *session)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &session->database,
        "SELECT id, start_ns, pid, vendor_id, device_id, flags, process, api, api_version, device,"
        " driver, application, engine, ended, delimiter, startup_frames, end_ns, gpu_busy_ns,"
        " dropped_events, " DRT_SQL_COUNTS
        ", counter_revision, counter_passes FROM streams ORDER BY id");
    int64_t last_id = 0;
    while (drt_query_step(&query)) {
        int64_t id = drt_query_read_integer(&query);
        if (id <= last_id || id > UINT32_MAX)
            drt_session_fail_damaged(session);
        last_id = id;

        DrtStream stream = {.id = id, .about = read_description(self, &query)};
        stream.ended = drt_query_read_integer(&query);
        uint64_t delimiter = drt_query_read_count(&query);
        stream.delimiter = delimiter < DRT_DELIMITER_COUNT ? delimiter : DRT_DELIMITER_AUTO;
        stream.startup_frames = drt_query_read_count(&query);
        int64_t end_ns = drt_query_read_time(&query);
        stream.end_ns = MAX(end_ns, stream.about.start_ns);
        stream.gpu_busy_ns = drt_query_read_count(&query);
        stream.dropped_events = drt_query_read_count(&query);
        stream.counts = drt_query_read_totals(&query);
        stream.counter_revision = drt_query_read_count(&query);
        stream.counter_passes = drt_query_read_count(&query);

        stream.has_waves = has_waves(session, stream.id);
        read_tracks(self, session, &stream);
        read_trims(session, &stream);
        const DrtStream *before =
            session->info ? drt_session_info_get_stream(session->info, stream.id) : NULL;
        stream.frames = before && before->ended
                            ? drt_frame_list_ref(before->frames)
                            : drt_frame_list_read(session, &stream, before ? before->frames : NULL);
        if (stream.trim_count)
            describe_trims(self, session, &stream);
        g_array_append_val(self->streams, stream);
    }
}

static const char *get_program(const DrtSessionInfo *info)
{
    if (info->argv[0]) {
        const char *slash = strrchr(info->argv[0], '/');
        return slash ? slash + 1 : info->argv[0];
    }
    const DrtStream *stream = drt_session_info_get_default_stream(info);
    return stream ? stream->about.process : "";
}

DrtSessionInfo *drt_session_info_read(DrtSession *session)
{
    Info *self = g_atomic_rc_box_new0(Info);
    self->pool = g_string_chunk_new(1024);
    self->notes = g_array_new(FALSE, FALSE, sizeof(DrtNote));
    self->streams = g_array_new(FALSE, FALSE, sizeof(DrtStream));
    g_array_set_clear_func(self->streams, stream_clear);
    self->argv = read_texts(self, session, "SELECT text FROM arguments ORDER BY position");
    self->environment =
        read_texts(self, session, "SELECT name || '=' || value FROM environment ORDER BY name");
    read_session(self, session);
    read_notes(self, session);
    read_streams(self, session);
    read_annotations(self, session);

    DrtSessionInfo *info = &self->public;
    info->is_log = session->log_path != NULL;
    info->path =
        g_string_chunk_insert(self->pool, info->is_log ? session->log_path : session->path);
    struct stat log;
    info->size_bytes = info->is_log && stat(info->path, &log) == 0
                           ? (uint64_t)log.st_size
                           : drt_database_read_size(&session->database);
    for (uint32_t i = 0; *info->imported_from && i < self->streams->len; i++) {
        DrtStream *stream = &g_array_index(self->streams, DrtStream, i);
        stream->lacks_counts = !count_commands(stream);
    }
    info->argv = (const char *const *)self->argv->pdata;
    info->environment = (const char *const *)self->environment->pdata;
    info->streams = (const DrtStream *)self->streams->data;
    info->stream_count = self->streams->len;
    info->notes = (const DrtNote *)self->notes->data;
    info->note_count = self->notes->len;
    info->program = get_program(info);
    return info;
}

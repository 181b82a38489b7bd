/* A range of frames is played into the writer again, so that the copy's blocks, summaries and
 * totals are its own. What the writer could not work out from events alone is copied over it. */
#include "engine/session/block.h"
#include "engine/session/counter-writer.h"
#include "engine/session/outer-frames.h"
#include "engine/session/reader.h"
#include "engine/session/schema.h"
#include "engine/session/series-writer.h"
#include "engine/session/string-writer.h"
#include "engine/session/table-copy.h"
#include "engine/session/values.h"
#include "engine/wire/each.h"

typedef struct {
    DrtCopy *copy;
    DrtWriter *writer;
    const DrtStream *stream;
    uint32_t first;
    uint32_t end;
    DrtValueReader *values;
    GArray *counters; /* the numbers of the discrete ones that have values */
    GArray *events;   /* of one frame and track */
    double **columns; /* by number */
} Replay;

static void define_tracks(Replay *self)
{
    const DrtStream *stream = self->stream;
    DRT_FOR_EACH (const DrtTrack, track, stream->tracks, stream->track_count)
        drt_writer_add_track(self->writer, stream->id,
                             &(DrtTrackMessage){track->id, track->kind, track->number},
                             track->name);
}

static void define_commands(Replay *self, GStringChunk *pool)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->copy->from->database,
                  "SELECT id, name, signature FROM commands WHERE stream = ?", self->stream->id);
    while (drt_query_step(&query)) {
        uint8_t id = drt_query_read_count(&query);
        const char *name = drt_query_read_text(&query, pool);
        drt_writer_add_command(self->writer, self->stream->id, id, name,
                               drt_query_read_text(&query, pool));
    }
}

static void define_pipelines(Replay *self, GStringChunk *pool)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &self->copy->from->database,
        "SELECT id, kind, shader_hash, name FROM pipelines WHERE stream = ?", self->stream->id);
    while (drt_query_step(&query)) {
        DrtPipelineMessage pipeline = {.id = drt_query_read_count(&query)};
        pipeline.kind = drt_query_read_count(&query);
        pipeline.shader_hash = g_ascii_strtoull(drt_query_read_text(&query, pool), NULL, 16);
        drt_writer_add_pipeline(self->writer, self->stream->id, &pipeline,
                                drt_query_read_text(&query, pool));
    }
}

static void define_counters(Replay *self)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->copy->from->database, "SELECT counter FROM series WHERE stream = ?",
                  self->stream->id);
    while (drt_query_step(&query) && self->counters->len < DRT_MAX_COUNTERS) {
        uint32_t number = drt_query_read_count(&query);
        if (number - 1 >= DRT_MAX_COUNTERS)
            continue;
        drt_writer_add_agent_counter(self->writer, self->stream->id,
                                     &(DrtCounterMessage){.number = number}, "", "", "", "");
        g_array_append_val(self->counters, number);
    }
}

/* Counters take turns, so a submit has only some of them. */
static void add_values(Replay *self, uint32_t track, uint64_t first_index, uint32_t count)
{
    const uint32_t *all = (const uint32_t *)self->counters->data;
    g_autofree double *values = g_new(double, (size_t)self->counters->len *count);
    for (size_t i = 0; i < self->counters->len; i++) {
        double *column = self->columns[all[i]] = values + i * count;
        for (uint32_t row = 0; row < count; row++)
            column[row] = NAN;
    }
    drt_value_reader_read(self->values, track, first_index, count, self->columns, 0);

    g_autofree uint32_t *numbers = g_new(uint32_t, self->counters->len);
    DrtValuesMessage message = {0, count};
    for (size_t i = 0; i < self->counters->len; i++) {
        const double *column = values + i * count;
        uint32_t row = 0;
        while (row < count && isnan(column[row]))
            row++;
        if (row == count)
            continue;
        memmove(values + (size_t)message.counter_count * count, column, count * sizeof *column);
        numbers[message.counter_count++] = all[i];
    }
    drt_writer_add_values(self->writer, self->stream->id, &message, numbers, values);
}

static void add_message(Replay *self, const DrtTrack *track, uint32_t frame, uint64_t first_index)
{
    uint32_t count = self->events->len;
    if (!count)
        return;
    if (self->counters->len && track->kind == DRT_TRACK_QUEUE)
        add_values(self, track->id, first_index, count);
    drt_writer_add_events(self->writer, self->stream->id,
                          &(DrtEventsMessage){track->id, frame - self->first, count, 0,
                                              DRT_UNMEASURED, DRT_UNMEASURED},
                          (const DrtEvent *)self->events->data);
    g_array_set_size(self->events, 0);
    drt_copy_advance(self->copy, count * sizeof(DrtEvent),
                     (double)(frame - self->first) / (self->end - self->first));
}

static void add_events(Replay *self, const DrtTrack *track, uint32_t frame)
{
    DrtEventCursor cursor = {self->copy->from, self->stream->id, track, frame};
    uint64_t first_index = 0;
    while (drt_event_cursor_next(&cursor)) {
        for (uint32_t i = 0; i < cursor.count; i++) {
            if (cursor.events[i].event.kind == DRT_KIND_SUBMIT) {
                add_message(self, track, frame, first_index);
                first_index = cursor.first_index + i;
            }
            g_array_append_val(self->events, cursor.events[i].event);
        }
    }
    add_message(self, track, frame, first_index);
}

/* A call is filed under the frame in which it ended, so the one that ends the range is in the frame
 * after it. */
static void add_last_calls(Replay *self, const DrtTrack *track, const DrtFrame *last)
{
    DrtEventCursor cursor = {self->copy->from, self->stream->id, track, self->end};
    while (drt_event_cursor_next(&cursor)) {
        for (uint32_t i = 0; i < cursor.count; i++) {
            if (cursor.events[i].event.start_ns <= last->time.end_ns)
                g_array_append_val(self->events, cursor.events[i].event);
        }
    }
    add_message(self, track, last->number, 0);
}

static void add_outer_frame(Replay *self, int64_t number)
{
    DrtFrame frame;
    if (drt_session_read_any_frame(self->copy->from, self->stream, number, &frame))
        DRT_RUN(DRT_QUERY(self->copy->to,
                          "INSERT INTO outer_frames (stream, id, start_ns, end_ns, gpu_busy_ns,"
                          " gpu_start_ns, gpu_end_ns, flags, submits) VALUES (?,?,?,?,?,?,?,?,?)",
                          self->stream->id, number - self->first, frame.time.start_ns,
                          frame.time.end_ns, frame.time.gpu_busy_ns, frame.gpu_start_ns,
                          frame.gpu_end_ns, frame.time.flags, frame.submits));
}

static void add_frames(Replay *self)
{
    const DrtStream *stream = self->stream;
    int64_t *end_ns = &self->copy->range[4];
    DrtFrame frame;
    for (uint32_t number = self->first;
         number < self->end && drt_copy_advance(self->copy, 0, -1) &&
         drt_session_read_frames(self->copy->from, stream->id, number, 1, &frame, NULL);
         number++) {
        for (uint32_t i = 0; i < stream->track_count; i++) {
            add_events(self, &stream->tracks[i], number);
            if (number + 1 == self->end && stream->tracks[i].kind == DRT_TRACK_THREAD)
                add_last_calls(self, &stream->tracks[i], &frame);
        }
        drt_writer_add_frame(
            self->writer, stream->id,
            &(DrtFrameMessage){frame.time.start_ns, frame.time.end_ns, frame.gpu_start_ns,
                               frame.gpu_end_ns, frame.time.gpu_busy_ns, number - self->first,
                               frame.time.flags & (DRT_FRAME_FLAGS | DRT_FRAME_TRACED),
                               frame.time.mode});
        *end_ns = MAX(*end_ns, MAX(frame.time.end_ns, frame.gpu_end_ns));
    }
    for (int64_t i = 0; i < DRT_OUTER_FRAMES; i++) {
        add_outer_frame(self, self->first - i - 1);
        add_outer_frame(self, self->end + i);
    }
}

/* A discrete counter's samples are frames, and so end with the last of them. */
static void copy_series(Replay *self, uint32_t number, DrtPacker *packer)
{
    DrtCopy *copy = self->copy;
    bool is_streaming = number >= DRT_FIRST_STREAMING_NUMBER;
    int64_t end_ns = is_streaming ? copy->range[4]
                                  : drt_frame_list_get(self->stream->frames, self->end - 1).end_ns;
    DrtSeries *from = drt_series_open(copy->from, self->stream->id, number);
    DrtSeriesWriter *to = drt_series_writer_new(copy->to, packer, self->stream->id, number);
    const DrtSeriesEntry *sample;
    for (uint64_t i = drt_series_find(from, copy->range[3]);
         (sample = drt_series_get_sample(from, i)) && sample->start_ns < end_ns; i++)
        drt_series_writer_add(to, sample->start_ns, sample->end_ns, sample->total.sum,
                              sample->total.elapsed_ns);
    drt_series_writer_save(to);
    drt_series_writer_free(to);
    drt_series_free(from);
}

static void copy_samples(Replay *self)
{
    drt_database_execute(self->copy->to, "DELETE FROM series; DELETE FROM sample_blocks");
    DrtPacker *packer = drt_packer_new();
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->copy->from->database,
                  "SELECT counter FROM series WHERE stream = ? ORDER BY 1", self->stream->id);
    while (drt_copy_advance(self->copy, 0, -1) && drt_query_step(&query))
        copy_series(self, drt_query_read_count(&query), packer);
    drt_packer_free(packer);
}

static void copy_strings(DrtCopy *copy)
{
    drt_copy_table(copy, "strings", NULL, "key BETWEEN ?1 << 32 AND ?1 << 32 | 0xffffffff");
    drt_copy_table(
        copy, "string_blocks", "key, strings, frame - ?2, data",
        "key >> 32 = ?1 AND frame < ?3 + 16 AND key >= ifnull(" DRT_SQL_OLDEST_STRING("?2") ", 0)");
}

static void copy_facts(Replay *self)
{
    static const char *const tables[][3] = {
        {"arguments", NULL, "true"},
        {"environment", NULL, "true"},
        {"formulas", NULL, "true"},
        {"requests", NULL, "true"},
        {"annotations", NULL, "true"},
        {"tags", NULL, "true"},
        {"notes", NULL, "stream IN (0, ?1)"},
        {"constants", NULL, "stream = ?1"},
        {"counters", NULL, "stream = ?1"},
        {"plans", NULL, "stream = ?1"},
        {"source_gaps", NULL,
         "stream = ?1 AND ifnull(end_ns, ?4) >= ?4 AND ifnull(start_ns, ?5) <= ?5"},
        {"links", NULL, "stream = ?1 AND wait_ns BETWEEN ?4 AND ?5"},
        {"gaps", "stream, track, end_ns, dropped_before, start_ns, frame - ?2, dropped_events",
         "stream = ?1 AND frame >= ?2 AND frame < ?3"},
        {"trims", "stream, start_ns, end_ns, max(first_frame, ?2) - ?2, min(end_frame, ?3) - ?2",
         "stream = ?1 AND first_frame < ?3 AND end_frame > ?2"},
        {"frames",
         "stream, number - ?2, start_ns, end_ns, gpu_busy_ns, flags, mode, gpu_start_ns, "
         "gpu_end_ns,"
         " submits, dropped_events, " DRT_SQL_COUNTS,
         "stream = ?1 AND number >= ?2 AND number < ?3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        drt_copy_table(self->copy, tables[i][0], tables[i][1], tables[i][2]);
    DRT_RUN(DRT_QUERY(self->copy->to,
                      "REPLACE INTO frame_totals SELECT stream, number / ?1, " DRT_SQL_SUMS
                      " FROM frames GROUP BY 1, 2 HAVING count(*) = ?1",
                      DRT_BLOCK_FRAMES));
    DRT_RUN(DRT_QUERY(self->copy->to,
                      "UPDATE streams SET counter_passes = ?, (dropped_events, " DRT_SQL_COUNTS
                      ") = (SELECT " DRT_SQL_SUMS " FROM frames)",
                      self->stream->counter_passes));
}

static void define_stream(Replay *self)
{
    const DrtStream *stream = self->stream;
    DrtStreamDescription about = stream->about;
    about.start_ns = self->copy->range[3];
    if (self->end - self->first < drt_frame_list_get_length(stream->frames))
        about.flags |= DRT_STREAM_EXCERPT;
    drt_writer_add_stream(self->writer, stream->id, &about);
    drt_writer_set_delimiter(
        self->writer, stream->id,
        &(DrtDelimiterMessage){MAX(stream->startup_frames, self->first) - self->first,
                               stream->delimiter});
    g_autoptr(GStringChunk) pool = g_string_chunk_new(16384);
    define_tracks(self);
    define_commands(self, pool);
    define_pipelines(self, pool);
    define_counters(self);
    copy_strings(self->copy);
}

void drt_copy_range(DrtCopy *self)
{
    const DrtCopyOptions *options = self->options;
    const DrtStream *stream = drt_session_get_stream(self->from, options->stream, NULL);
    g_autoptr(DrtValueReader) values = drt_value_reader_new(self->from, stream->id);
    g_autoptr(GArray) counters = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(DrtEvent));
    g_autofree double **columns = g_new0(double *, DRT_FIRST_STREAMING_NUMBER);
    Replay replay = {self,
                     self->writer,
                     stream,
                     options->first_frame,
                     options->first_frame + options->frame_count,
                     values,
                     counters,
                     events,
                     columns};
    int64_t start_ns = drt_frame_list_get(stream->frames, replay.first).start_ns;
    const int64_t range[] = {stream->id, replay.first, replay.end, start_ns, start_ns};
    memcpy(self->range, range, sizeof range);

    define_stream(&replay);
    add_frames(&replay);
    drt_writer_end_stream(self->writer, stream->id);
    copy_samples(&replay);
    copy_facts(&replay);
}

#include "engine/session/writer.h"

#include "engine/session/cost-writer.h"
#include "engine/session/file.h"
#include "engine/session/frame-writer.h"
#include "engine/session/metadata.h"
#include "engine/session/pass-finder.h"
#include "engine/session/row-blocks.h"
#include "engine/session/row-writer.h"
#include "engine/session/track-writer.h"
#include "engine/session/trimmer.h"
#include "engine/session/writer-state.h"

#include <sys/statvfs.h>

#define MAX_NOTES 1000
#define STRING_ROWS 16384
#define FLIGHT_STRING_ROWS 1024 /* since rows are never trimmed */
#define CHECKPOINT_US G_USEC_PER_SEC
#define GROWTH_SAMPLES 5 /* one at each checkpoint */

/* Finishing copies the log into the file, and other programs need some room too. */
#define RESERVE_BYTES (32u << 20)
#define RESERVE_SECONDS 3

typedef struct {
    uint32_t id;
    GPtrArray *tracks; /* by id - 1 */
    DrtFrameWriter *frames;
    DrtStringWriter *strings;
    DrtPasses *passes;
    DrtPassFinder *finder;
    DrtCostWriter *costs;
    DrtStreamCounters *counters;
    GArray *gaps; /* the trimmer's */
    uint32_t opening_frame;
    bool opens_untimed; /* its opening frame has no frame time; a copied range's has one */
    bool drops_opening; /* since a later frame has ended, which has one */
    bool changed;
    bool is_abandoned; /* the next commit is its last */
} Stream;

typedef struct {
    int64_t time_us;
    uint64_t size_bytes;
} SizeSample;

struct DrtWriter {
    char *path;
    DrtDatabase database;
    int lock;
    DrtPacker *packer;
    GHashTable *streams; /* by id, until they end */
    Stream *last_stream; /* that was added to */
    DrtRowWriter *rows;
    DrtTrimmer *trimmer; /* of a flight recording */
    bool in_transaction;

    GHashTable *notes;
    GByteArray *output; /* since the last commit */
    uint64_t output_bytes;

    uint64_t size_bytes;
    SizeSample samples[GROWTH_SAMPLES]; /* the newest first */
    bool must_checkpoint;
};

static void free_track(void *track)
{
    drt_track_writer_free(track);
}

static void stream_free(void *data)
{
    Stream *stream = data;
    g_ptr_array_unref(stream->tracks);
    drt_frame_writer_free(stream->frames);
    drt_string_writer_free(stream->strings);
    drt_passes_free(stream->passes);
    drt_pass_finder_free(stream->finder);
    drt_cost_writer_free(stream->costs);
    drt_stream_counters_free(stream->counters);
    g_array_unref(stream->gaps);
    g_free(stream);
}

DrtWriter *drt_writer_new(const char *path, const DrtWriterOptions *options, GError **error)
{
    g_autoptr(DrtWriter) self = g_new0(DrtWriter, 1);
    self->path = drt_file_resolve(path);
    self->packer = drt_packer_new();
    self->streams = g_hash_table_new_full(NULL, NULL, NULL, stream_free);
    self->notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->output = g_byte_array_new();
    self->rows = drt_row_writer_new(&self->database);
    if (options->keep_ns > 0)
        self->trimmer = drt_trimmer_new(&self->database, options->keep_ns);
    drt_database_init(&self->database, options->shown_path ? options->shown_path : path, true);
    self->lock =
        drt_file_create(&self->database, self->path, options->replace, drt_metadata_write, options);

    self->size_bytes = drt_database_read_size(&self->database);
    for (size_t i = 0; i < GROWTH_SAMPLES; i++)
        self->samples[i] = (SizeSample){g_get_monotonic_time(), self->size_bytes};
    return drt_database_check(&self->database, error) ? g_steal_pointer(&self) : NULL;
}

static void unlock(DrtWriter *self)
{
    if (self->lock >= 0)
        close(self->lock);
    self->lock = -1;
}

void drt_writer_free(DrtWriter *self)
{
    drt_file_seal(&self->database);
    unlock(self);
    drt_database_clear(&self->database);
    g_hash_table_unref(self->streams);
    g_hash_table_unref(self->notes);
    g_byte_array_unref(self->output);
    drt_row_writer_free(self->rows);
    g_clear_pointer(&self->trimmer, drt_trimmer_free);
    drt_packer_free(self->packer);
    g_free(self->path);
    g_free(self);
}

void drt_writer_discard(DrtWriter *self)
{
    drt_database_disconnect(&self->database);
    drt_file_remove(self->path);
    drt_writer_free(self);
}

/* Returns whether writing can go on. */
static bool begin(DrtWriter *self)
{
    if (!self->in_transaction)
        drt_database_execute(&self->database, "BEGIN IMMEDIATE");
    self->in_transaction = true;
    return !self->database.error;
}

static Stream *change_stream(DrtWriter *self, uint32_t id)
{
    if (!begin(self))
        return NULL;
    if (!self->last_stream || self->last_stream->id != id)
        self->last_stream = g_hash_table_lookup(self->streams, GUINT_TO_POINTER(id));
    Stream *stream = self->last_stream;
    g_return_val_if_fail(stream, NULL);
    stream->changed = true;
    return stream;
}

DrtDatabase *drt_writer_change(DrtWriter *self)
{
    return begin(self) ? &self->database : NULL;
}

DrtStreamCounters *drt_writer_change_counters(DrtWriter *self, uint32_t stream)
{
    Stream *to = g_hash_table_lookup(self->streams, GUINT_TO_POINTER(stream));
    if (!to || !begin(self))
        return NULL;
    to->changed = true;
    return to->counters;
}

static void save_stream(DrtWriter *self, Stream *stream, bool is_last)
{
    if (!stream->changed && !is_last)
        return;
    stream->changed = false;
    for (uint32_t i = 0; i < stream->tracks->len; i++)
        drt_track_writer_save(stream->tracks->pdata[i]);
    drt_frame_writer_save(stream->frames, drt_stream_counters_get_end(stream->counters));
    drt_string_writer_save(stream->strings);
    if (is_last)
        drt_passes_settle(stream->passes);
    drt_passes_save(stream->passes, &self->database, stream->id);
    drt_cost_writer_save(stream->costs, is_last);
    drt_stream_counters_save(stream->counters, !stream->drops_opening);
}

void drt_writer_set_program(DrtWriter *self, const char *const *argv, const char *folder,
                            const char *const *environment)
{
    if (begin(self))
        drt_metadata_write_program(&self->database, &(DrtWriterOptions){argv, folder, environment});
}

void drt_writer_set_date(DrtWriter *self, int64_t unix_us)
{
    if (begin(self))
        drt_metadata_write_date(&self->database, unix_us);
}

void drt_writer_hold(DrtWriter *self, int64_t start_ns, int64_t end_ns, int64_t weight)
{
    if (self->trimmer)
        drt_trimmer_hold(self->trimmer, (DrtStretch){start_ns, end_ns}, weight);
}

void drt_writer_add_stream(DrtWriter *self, uint32_t stream, const DrtStreamDescription *about)
{
    if (!begin(self))
        return;
    DrtDatabase *database = &self->database;
    DRT_RUN(DRT_QUERY(database,
                      "INSERT INTO streams (ended, startup_frames, delimiter, id, start_ns, pid,"
                      " vendor_id, device_id, flags, process, api, api_version, device, driver,"
                      " application, engine) VALUES (0,0,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                      DRT_DELIMITER_SUBMIT, stream, about->start_ns, about->pid, about->vendor_id,
                      about->device_id, about->flags),
            about->process, about->api, about->api_version, about->device, about->driver,
            about->application, about->engine);
    Stream *added = g_new(Stream, 1);
    *added = (Stream){
        .id = stream,
        .tracks = g_ptr_array_new_with_free_func(free_track),
        .frames = drt_frame_writer_new(database, self->packer, stream, about->start_ns),
        .strings = drt_string_writer_new(database, self->packer, stream,
                                         self->trimmer ? FLIGHT_STRING_ROWS : STRING_ROWS),
        .passes = drt_passes_new(),
        .counters = drt_stream_counters_new(database, self->packer, stream),
        .gaps = g_array_new(FALSE, FALSE, sizeof(DrtStretch)),
        .changed = true,
    };
    added->finder = drt_pass_finder_new(added->passes, added->strings);
    added->costs = drt_cost_writer_new(database, self->packer, stream, added->passes);
    g_hash_table_insert(self->streams, GUINT_TO_POINTER(stream), added);
}

void drt_writer_set_stream_flags(DrtWriter *self, uint32_t stream, uint32_t flags)
{
    if (begin(self))
        DRT_RUN(
            DRT_QUERY(&self->database, "UPDATE streams SET flags = ? WHERE id = ?", flags, stream));
}

void drt_writer_end_stream(DrtWriter *self, uint32_t stream)
{
    Stream *ended = g_hash_table_lookup(self->streams, GUINT_TO_POINTER(stream));
    if (!ended || !begin(self))
        return;
    save_stream(self, ended, true);
    DRT_RUN(DRT_QUERY(&self->database, "UPDATE streams SET ended = 1 WHERE id = ?", stream));
    self->last_stream = NULL;
    g_hash_table_remove(self->streams, GUINT_TO_POINTER(stream));
}

void drt_writer_abandon_stream(DrtWriter *self, uint32_t stream)
{
    Stream *to = g_hash_table_contains(self->streams, GUINT_TO_POINTER(stream))
                     ? change_stream(self, stream)
                     : NULL;
    if (to)
        to->is_abandoned = true;
}

void drt_writer_add_track(DrtWriter *self, uint32_t stream, const DrtTrackMessage *track,
                          const char *name)
{
    Stream *to = change_stream(self, stream);
    if (!to)
        return;
    g_return_if_fail(track->id - 1 <= to->tracks->len);
    if (track->id > to->tracks->len)
        g_ptr_array_add(to->tracks,
                        drt_track_writer_new(&self->database, self->packer, stream, track));
    drt_track_writer_set_name(to->tracks->pdata[track->id - 1], name);
}

void drt_writer_add_pipeline(DrtWriter *self, uint32_t stream, const DrtPipelineMessage *pipeline,
                             const char *name)
{
    Stream *to = change_stream(self, stream);
    if (!to)
        return;
    drt_pass_finder_add_pipeline(to->finder, pipeline, name);
    char hash[17];
    g_snprintf(hash, sizeof hash, "%016" G_GINT64_MODIFIER "x", pipeline->shader_hash);
    DRT_RUN(DRT_QUERY(&self->database,
                      "INSERT INTO pipelines VALUES (?1, ?2, ?3, ?4, ?5, 0, 0, 0, 0)"
                      " ON CONFLICT DO UPDATE SET shader_hash = ?4, name = ?5",
                      stream, pipeline->id, pipeline->kind),
            hash, name);
}

void drt_writer_add_string(DrtWriter *self, uint32_t stream, uint32_t id, const char *text)
{
    Stream *to = change_stream(self, stream);
    if (to)
        drt_string_writer_add(to->strings, id, text, drt_frame_writer_count_ended(to->frames));
}

void drt_writer_add_command(DrtWriter *self, uint32_t stream, uint32_t id, const char *name,
                            const char *signature)
{
    Stream *to = change_stream(self, stream);
    if (!to)
        return;
    drt_pass_finder_add_command(to->finder, id, name);
    DRT_RUN(DRT_QUERY(&self->database, "INSERT OR IGNORE INTO commands VALUES (?, ?, ?, ?)", stream,
                      id),
            name, signature);
}

void drt_writer_add_events(DrtWriter *self, uint32_t stream, const DrtEventsMessage *message,
                           const DrtEvent *events)
{
    Stream *to = change_stream(self, stream);
    if (!to)
        return;
    g_return_if_fail(message->track - 1 < to->tracks->len);
    DrtTrackWriter *track = to->tracks->pdata[message->track - 1];

    const uint32_t *passes =
        drt_pass_finder_add_events(to->finder, message->frame, events, message->event_count,
                                   drt_cost_writer_begin_submit(to->costs));
    drt_cost_writer_end_submit(to->costs, message->frame, message->event_count);
    drt_value_writer_add_events(
        drt_stream_counters_get_values(to->counters),
        &(DrtSubmit){message, events, passes, drt_track_writer_get_index(track), to->opening_frame,
                     message->frame < drt_frame_writer_count_ended(to->frames)});
    int64_t end_ns =
        drt_track_writer_add(track, message->frame, events, passes, message->event_count);
    if (message->dropped_events)
        drt_track_writer_add_gap(track, message, drt_frame_writer_get_boundary(to->frames));
    drt_frame_writer_count(to->frames, message, drt_track_writer_get_kind(track) == DRT_TRACK_QUEUE,
                           MAX(end_ns, message->end_ns));
}

void drt_writer_add_link(DrtWriter *self, uint32_t stream, const DrtLinkMessage *link)
{
    /* Of several semaphores between two queues, the last to be signalled held the work up. */
    if (link->signal_ns != DRT_UNMEASURED && link->wait_ns != DRT_UNMEASURED && begin(self))
        DRT_RUN(DRT_QUERY(&self->database,
                          "INSERT INTO links VALUES (?1, ?2, ?3, ?4, ?5)"
                          " ON CONFLICT DO UPDATE SET signal_ns = max(signal_ns, ?5)",
                          stream, link->wait_ns, link->wait_track, link->signal_track,
                          link->signal_ns));
}

void drt_writer_add_frame(DrtWriter *self, uint32_t stream, const DrtFrameMessage *frame)
{
    Stream *to = change_stream(self, stream);
    if (!to)
        return;
    DrtFrame ended = drt_frame_writer_end_frame(to->frames, frame);
    drt_value_writer_end_frame(drt_stream_counters_get_values(to->counters), &ended);
    if (frame->number == to->opening_frame)
        to->opens_untimed = frame->flags & DRT_FRAME_FIRST;
    /* Without a frame time, it counts only for as long as there is no other. */
    if (to->opens_untimed && !to->drops_opening && frame->number > to->opening_frame &&
        !(frame->flags & DRT_FRAME_UNFINISHED)) {
        to->drops_opening = true;
        drt_cost_writer_restart(to->costs, frame->number);
    }
    drt_cost_writer_end_frame(to->costs, &ended);
}

void drt_writer_set_delimiter(DrtWriter *self, uint32_t stream, const DrtDelimiterMessage *message)
{
    Stream *to = change_stream(self, stream);
    if (!to)
        return;
    drt_cost_writer_restart(to->costs, message->first_frame);
    drt_passes_restart(to->passes);
    drt_value_writer_restart(drt_stream_counters_get_values(to->counters));
    to->opening_frame = message->first_frame;
    to->opens_untimed = to->drops_opening = false;
    DRT_RUN(DRT_QUERY(&self->database,
                      "UPDATE streams SET delimiter = ?, startup_frames = ? WHERE id = ?",
                      message->delimiter, message->first_frame, stream));
}

void drt_writer_add_row(DrtWriter *self, uint32_t stream, const DrtRow *row)
{
    if (begin(self))
        drt_row_writer_add(self->rows, stream, row);
}

void drt_writer_add_note(DrtWriter *self, uint32_t stream, const char *text)
{
    if (g_hash_table_size(self->notes) < MAX_NOTES &&
        g_hash_table_add(self->notes, g_strdup_printf("%u %s", stream, text)) && begin(self))
        DRT_RUN(DRT_QUERY(&self->database, "INSERT INTO notes VALUES (?, ?)", stream), text);
}

void drt_writer_add_output(DrtWriter *self, const void *bytes, size_t size_bytes)
{
    if (!size_bytes || !begin(self))
        return;
    size_t kept_bytes = MIN(size_bytes, DRT_MAX_OUTPUT_BYTES);
    g_byte_array_append(self->output, (const uint8_t *)bytes + size_bytes - kept_bytes, kept_bytes);
    self->output_bytes += size_bytes;
    if (self->output->len > 2 * DRT_MAX_OUTPUT_BYTES)
        g_byte_array_remove_range(self->output, 0, self->output->len - DRT_MAX_OUTPUT_BYTES);
}

static void save_output(DrtWriter *self)
{
    if (!self->output->len)
        return;
    DRT_RUN(DRT_QUERY(&self->database, "DELETE FROM output WHERE end_byte <= ?",
                      (int64_t)self->output_bytes - DRT_MAX_OUTPUT_BYTES));
    uint32_t kept_bytes = MIN(self->output->len, DRT_MAX_OUTPUT_BYTES);
    DrtQuery query =
        DRT_QUERY(&self->database, "INSERT INTO output VALUES (?, ?)", self->output_bytes);
    drt_query_bind_blob(&query, self->output->data + self->output->len - kept_bytes, kept_bytes);
    DRT_RUN(query);
    g_byte_array_set_size(self->output, 0);
}

static void follow_trim(void *data, uint32_t first_frame, uint32_t end_frame)
{
    Stream *stream = data;
    drt_cost_writer_trim(stream->costs, first_frame, end_frame);
    drt_string_writer_trim(stream->strings, first_frame, end_frame);
}

/* The time is told by frames and samples, since a GPU's clock may be wrong. */
static void trim(DrtWriter *self)
{
    g_autoptr(GList) streams = g_hash_table_get_values(self->streams);
    int64_t now_ns = DRT_UNMEASURED;
    for (const GList *link = streams; link; link = link->next) {
        const Stream *stream = link->data;
        now_ns = MAX(now_ns, drt_frame_writer_get_boundary(stream->frames));
        now_ns = MAX(now_ns, drt_stream_counters_get_end(stream->counters));
    }
    int64_t close_ns;
    if (!drt_trimmer_begin(self->trimmer, now_ns, &close_ns))
        return;
    for (const GList *link = streams; link; link = link->next) {
        Stream *stream = link->data;
        int64_t boundary_ns = drt_frame_writer_get_boundary(stream->frames);
        for (uint32_t i = 0; i < stream->tracks->len; i++)
            drt_track_writer_close(stream->tracks->pdata[i], close_ns, boundary_ns);
        drt_trimmer_trim(self->trimmer, stream->id, drt_frame_writer_get_unjudged(stream->frames),
                         stream->gaps, follow_trim, stream);
    }
}

static gboolean is_abandoned(void *id, void *stream, void *unused)
{
    return ((Stream *)stream)->is_abandoned;
}

static void commit(DrtWriter *self, bool is_last)
{
    if (!self->in_transaction || self->database.error)
        return;
    GHashTableIter iter;
    void *stream;
    g_hash_table_iter_init(&iter, self->streams);
    while (g_hash_table_iter_next(&iter, NULL, &stream))
        save_stream(self, stream, is_last || ((Stream *)stream)->is_abandoned);
    drt_row_writer_save(self->rows);
    if (self->trimmer)
        trim(self);
    self->last_stream = NULL;
    g_hash_table_foreach_remove(self->streams, is_abandoned, NULL);
    save_output(self);
    DRT_RUN(DRT_QUERY(&self->database,
                      "UPDATE session SET revision = revision + 1, output_bytes = ?",
                      self->output_bytes));
    drt_database_execute(&self->database, "COMMIT");
    self->in_transaction = false;
    self->must_checkpoint = true;
    if (!self->database.error)
        self->size_bytes = drt_database_read_size(&self->database);
}

bool drt_writer_commit(DrtWriter *self, GError **error)
{
    commit(self, false);
    int64_t now_us = g_get_monotonic_time();
    if (now_us - self->samples[0].time_us >= CHECKPOINT_US) {
        if (self->must_checkpoint)
            drt_database_execute(&self->database, "PRAGMA wal_checkpoint(PASSIVE)");
        self->must_checkpoint = false;
        memmove(self->samples + 1, self->samples, sizeof self->samples - sizeof(SizeSample));
        self->samples[0] = (SizeSample){now_us, self->size_bytes};
    }
    return drt_database_check(&self->database, error);
}

bool drt_writer_finish(DrtWriter *self, DrtEnding ending, int status, GError **error)
{
    begin(self);
    DRT_RUN(DRT_QUERY(&self->database, "UPDATE session SET finished = 1, ending = ?, status = ?",
                      ending, status));
    commit(self, true);
    if (ending != DRT_ENDING_DISK_FULL)
        drt_row_blocks_write(&self->database);
    drt_file_seal(&self->database);
    unlock(self);
    return drt_database_check(&self->database, error);
}

DrtWriterUsage drt_writer_get_usage(DrtWriter *self)
{
    DrtWriterUsage usage = {.size_bytes = self->size_bytes};
    const SizeSample *oldest = &self->samples[GROWTH_SAMPLES - 1];
    int64_t elapsed_us = MAX(g_get_monotonic_time() - oldest->time_us, CHECKPOINT_US);
    const uint64_t growth_bytes_per_s =
        (self->size_bytes - MIN(oldest->size_bytes, self->size_bytes)) * G_USEC_PER_SEC /
        elapsed_us;

    struct statvfs disk;
    /* Some network and virtual file systems report no size at all. */
    if (statvfs(self->path, &disk) == 0 && disk.f_blocks) {
        uint64_t reserve_bytes = MIN(RESERVE_BYTES, (uint64_t)disk.f_blocks * disk.f_frsize / 8);
        usage.free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
        usage.nearly_full = usage.free_bytes < reserve_bytes + RESERVE_SECONDS * growth_bytes_per_s;
    }
    return usage;
}

/* A stream's tables as CSV. */
#include "engine/analysis/units.h"
#include "engine/counters/naming.h"
#include "engine/formats/export-counters.h"
#include "engine/formats/export-job.h"
#include "engine/session/events.h"
#include "engine/session/names.h"
#include "engine/wire/each.h"

#include <csv.h>

#define MAX_FIELDS 100000 /* some programs keep making new names */

/* Text as it is written, with its comma. */
typedef struct {
    size_t size_bytes;
    char bytes[];
} Field;

typedef struct {
    DrtExportJob *job;
    GString *scratch;
    DrtNames *names;
    GHashTable *fields; /* by the address of their text */

    GArray *columns;        /* the table's counters */
    DrtEventValues *values; /* NULL without any */
    uint64_t next_sample;
} Export;

/* Every field ends with a comma, and the last one's becomes the end of the line. */
static inline void end_row(Export *self, char *at)
{
    at[-1] = '\n';
    drt_export_advance(self->job, at);
}

static inline char *put_number(char *at, int64_t value)
{
    if (value != DRT_UNMEASURED)
        at = drt_put_integer(at, value);
    *at = ',';
    return at + 1;
}

static inline char *put_value(char *at, double value)
{
    if (!isnan(value))
        at = drt_put_real(at, value);
    *at = ',';
    return at + 1;
}

static uint32_t get_column(const Export *self, uint32_t column)
{
    return g_array_index(self->columns, uint32_t, column);
}

static inline char *put_word(char *at, const char *word)
{
    at = stpcpy(at, word);
    *at = ',';
    return at + 1;
}

static Field *make_field(GString *scratch, const char *text)
{
    /* A spreadsheet would run what begins like a formula. */
    char first = text[strspn(text, " ")];
    g_string_assign(scratch, first && strchr("=+-@\t\r\n", first) ? "'" : "");
    drt_append_escaped(scratch, text, "\t\r\n");
    bool is_quoted =
        strpbrk(scratch->str, ",;\"\t\r\n") || *text == ' ' || g_str_has_suffix(text, " ");
    size_t size_bytes = is_quoted ? csv_write(NULL, 0, scratch->str, scratch->len) : scratch->len;

    Field *field = g_malloc(sizeof(Field) + size_bytes + 1);
    if (is_quoted)
        csv_write(field->bytes, size_bytes, scratch->str, scratch->len);
    else
        memcpy(field->bytes, scratch->str, size_bytes);
    field->bytes[size_bytes] = ',';
    field->size_bytes = size_bytes + 1;
    return field;
}

static const Field *get_field(Export *self, const char *text)
{
    Field *field = g_hash_table_lookup(self->fields, text);
    if (!field) {
        field = make_field(self->scratch, text ? text : "");
        g_hash_table_insert(self->fields, (void *)text, field);
    }
    return field;
}

static void forget_names(Export *self)
{
    g_hash_table_remove_all(self->fields);
    g_clear_pointer(&self->names, drt_names_free);
}

static void add_events(Export *self, const DrtEventCursor *cursor)
{
    if (g_hash_table_size(self->fields) > MAX_FIELDS)
        forget_names(self);
    if (!self->names)
        self->names = drt_names_new(self->job->session, self->job->stream->id);

    char prefix[2 * DRT_MAX_NUMBER_BYTES];
    size_t prefix_bytes =
        put_number(put_number(prefix, cursor->frame), cursor->track->number) - prefix;
    const Field *pipeline = NULL;
    uint32_t pipeline_id = 0;
    const double *values = NULL;
    uint32_t columns = self->columns->len;
    for (uint32_t i = 0; i < cursor->count; i++) {
        const DrtEvent *event = &cursor->events[i].event;
        const Field *name = get_field(self, drt_export_name_event(self->names, event));
        if (!pipeline || event->pipeline != pipeline_id)
            pipeline = get_field(self, drt_names_get_pipeline(self->names, event->pipeline));
        pipeline_id = event->pipeline;

        if (columns && i % DRT_EVENT_VALUES_ROWS == 0)
            values = drt_event_values_read(self->values, cursor, i);

        char *at =
            drt_export_reserve(self->job, 6 * DRT_MAX_NUMBER_BYTES + name->size_bytes +
                                              pipeline->size_bytes + columns * DRT_MAX_VALUE_BYTES);
        at = mempcpy(at, prefix, prefix_bytes);
        at = put_number(at, event->depth);
        at = put_word(at, drt_kind_name(event->kind));
        at = mempcpy(at, name->bytes, name->size_bytes);
        at = mempcpy(at, pipeline->bytes, pipeline->size_bytes);
        at = put_number(at, event->start_ns);
        at = put_number(at, event->duration_ns);
        for (uint32_t column = 0; column < columns; column++)
            at = put_value(at, values[column * DRT_EVENT_VALUES_ROWS + i % DRT_EVENT_VALUES_ROWS]);
        end_row(self, at);
    }
}

/* These three return the frame, or the counter, to go on from. */
static uint32_t add_event_rows(void *data, uint32_t frame, uint32_t end)
{
    Export *self = data;
    if (self->columns->len && !self->values)
        self->values = drt_event_values_new(self->job->session, self->job->counters, self->columns);
    end = MIN(end, frame + DRT_FRAMES_IN_BATCH);
    for (; frame < end && self->job->buffer->len < DRT_BATCH_BYTES && !self->job->error; frame++) {
        for (uint32_t i = 0; i < self->job->stream->track_count; i++) {
            DrtEventCursor cursor = {self->job->session, self->job->stream->id,
                                     &self->job->stream->tracks[i], frame};
            while (cursor.track->kind == DRT_TRACK_QUEUE && drt_event_cursor_next(&cursor))
                add_events(self, &cursor);
        }
    }
    return frame;
}

static const char *get_state(const DrtFrameTime *frame)
{
    if (frame->flags & DRT_FRAME_STARTUP)
        return "startup";
    if (frame->flags & DRT_FRAME_UNFINISHED)
        return "unfinished";
    return frame->flags & DRT_FRAME_FIRST ? "first" : "frame";
}

static uint32_t add_frame_rows(void *data, uint32_t first, uint32_t end)
{
    Export *self = data;
    uint32_t count = MIN(end - first, DRT_FRAMES_IN_BATCH);
    g_autofree DrtFrame *frames = g_new(DrtFrame, count);
    if (!drt_session_read_frames(self->job->session, self->job->stream->id, first, count, frames,
                                 &self->job->error))
        return end;
    uint32_t columns = self->columns->len;
    g_autofree double *values = g_new(double, (size_t)columns *count + 1);
    for (uint32_t column = 0; column < columns; column++) {
        g_autoptr(DrtCounterReader) reader = drt_counter_reader_new(
            self->job->counters, self->job->session, get_column(self, column));
        for (uint32_t i = 0; i < count; i++)
            values[i * columns + column] = drt_counter_reader_get_frame(reader, &frames[i]);
    }
    DRT_FOR_EACH (const DrtFrame, frame, frames, count) {
        /* Nearly every program makes some last calls after its last frame. */
        if (frame->time.flags & DRT_FRAME_UNFINISHED && !frame->submits && !frame->dropped_events)
            continue;
        char *at = drt_export_reserve(self->job, (11 + DRT_COMMAND_KINDS) * DRT_MAX_NUMBER_BYTES +
                                                     columns * DRT_MAX_VALUE_BYTES);
        at = put_number(at, frame->number);
        at = put_word(at, get_state(&frame->time));
        /* A frame that never ended never said its mode. */
        bool has_mode = !(frame->time.flags & DRT_FRAME_UNFINISHED);
        at = put_word(at, has_mode ? drt_mode_name(frame->time.mode) : "");
        at = put_number(at, frame->time.start_ns);
        at = put_number(at, drt_frame_get_time_ns(&frame->time));
        at = put_number(at, frame->gpu_start_ns);
        at = put_number(at, frame->gpu_end_ns);
        at = put_number(at, frame->time.gpu_busy_ns);
        const DrtStream *stream = self->job->stream;
        at = put_number(at, stream->lacks_counts && !stream->track_count ? DRT_UNMEASURED
                                                                         : (int64_t)frame->submits);
        for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
            at = put_number(at,
                            stream->lacks_counts ? DRT_UNMEASURED : (int64_t)frame->counts.of[i]);
        at = put_number(at, (int64_t)frame->dropped_events);
        for (uint32_t column = 0; column < columns; column++)
            at = put_value(at, values[(frame - frames) * columns + column]);
        end_row(self, put_word(at, has_mode ? drt_frame_get_timing(&frame->time) : ""));
    }
    return first + count;
}

static uint32_t add_sample_rows(void *data, uint32_t column, uint32_t end)
{
    Export *self = data;
    const DrtCounter *counter =
        drt_catalogue_get(self->job->counters->catalogue, get_column(self, column));
    uint32_t count;
    g_autofree DrtSample *samples =
        drt_export_read_samples(self->job, get_column(self, column), &self->next_sample, &count);
    DRT_FOR_EACH (const DrtSample, sample, samples, count) {
        char *at = drt_export_reserve(self->job, DRT_MAX_ID_BYTES + 3 * DRT_MAX_NUMBER_BYTES +
                                                     DRT_MAX_VALUE_BYTES);
        at = put_word(at, counter->id);
        at = put_word(at, drt_unit_name(counter->traits.unit));
        at = put_number(at, sample->start_ns);
        at = put_number(at, sample->end_ns - sample->start_ns);
        end_row(self, put_value(at, sample->value));
    }
    return column + !self->next_sample;
}

#define DISCRETE (1u << DRT_SAMPLING_DISCRETE)
#define STREAMING (1u << DRT_SAMPLING_STREAMING)

static const struct {
    const char *name;
    const char *header;
    DrtExportBatch add_rows;
    unsigned samplings; /* of its counters */
} tables[DRT_CSV_TABLE_COUNT] = {
    [DRT_CSV_EVENTS] = {"events", "frame,queue,depth,kind,name,pipeline,start_ns,duration_ns",
                        add_event_rows, DISCRETE},
    [DRT_CSV_FRAMES] = {"frames",
                        "frame,state,mode,start_ns,duration_ns,gpu_start_ns,gpu_end_ns,gpu_busy_ns,"
                        "submits,draws,dispatches,raytraces,builds,transfers,barriers,others,"
                        "dropped_events",
                        add_frame_rows, DISCRETE | STREAMING},
    [DRT_CSV_COUNTERS] = {"counters", "counter,unit,start_ns,duration_ns,value", add_sample_rows,
                          STREAMING},
};

const char *drt_csv_table_name(DrtCsvTable table)
{
    return tables[table].name;
}

void drt_csv_write(DrtExportJob *job)
{
    DrtCsvTable table = job->options->table;
    if (!drt_export_next_stream(job) && job->error)
        return;
    g_autoptr(GArray) columns = drt_export_choose_counters(job->counters, tables[table].samplings);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GHashTable) fields = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Export self = {job, scratch, .fields = fields, .columns = columns};

    g_string_append(job->buffer, tables[table].header);
    for (uint32_t i = 0; table != DRT_CSV_COUNTERS && i < columns->len; i++)
        g_string_append_printf(
            job->buffer, ",%s",
            drt_catalogue_get(job->counters->catalogue, get_column(&self, i))->id);
    /* Last, since scripts may count the columns before it. */
    g_string_append(job->buffer, table == DRT_CSV_FRAMES ? ",timing\n" : "\n");
    bool is_by_frame = table != DRT_CSV_COUNTERS;
    drt_export_run(job, tables[table].add_rows, &self, is_by_frame ? job->first_frame : 0,
                   is_by_frame ? job->end_frame : columns->len, 0, 1);
    forget_names(&self);
    g_clear_pointer(&self.values, drt_event_values_free);
}

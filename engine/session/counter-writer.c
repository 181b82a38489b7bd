#include "engine/session/counter-writer.h"

#include "engine/counters/naming.h"
#include "engine/session/series-writer.h"
#include "engine/session/series.h"
#include "engine/session/writer-state.h"

struct DrtStreamCounters {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;
    DrtValueWriter *values;
    GHashTable *numbers; /* of the streaming counters, by id */
    GPtrArray *series;   /* theirs, in the order of their numbers; NULL until a first sample */
    uint32_t gaps;
    int64_t end_ns;
};

static void free_series(void *series)
{
    if (series)
        drt_series_writer_free(series);
}

DrtStreamCounters *drt_stream_counters_new(DrtDatabase *database, DrtPacker *packer,
                                           uint32_t stream)
{
    DrtStreamCounters *self = g_new(DrtStreamCounters, 1);
    *self = (DrtStreamCounters){
        .database = database,
        .packer = packer,
        .stream = stream,
        .values = drt_value_writer_new(database, packer, stream),
        .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .series = g_ptr_array_new_with_free_func(free_series),
        .end_ns = DRT_UNMEASURED,
    };
    return self;
}

void drt_stream_counters_free(DrtStreamCounters *self)
{
    drt_value_writer_free(self->values);
    g_hash_table_unref(self->numbers);
    g_ptr_array_unref(self->series);
    g_free(self);
}

DrtValueWriter *drt_stream_counters_get_values(DrtStreamCounters *self)
{
    return self->values;
}

int64_t drt_stream_counters_get_end(const DrtStreamCounters *self)
{
    return self->end_ns;
}

void drt_stream_counters_save(DrtStreamCounters *self, bool with_opening)
{
    drt_value_writer_save(self->values, with_opening);
    for (uint32_t i = 0; i < self->series->len; i++) {
        if (self->series->pdata[i])
            drt_series_writer_save(self->series->pdata[i]);
    }
}

/* The stream's counters, for a change that readers must load again. */
static DrtStreamCounters *revise(DrtWriter *writer, uint32_t stream)
{
    DrtStreamCounters *self = drt_writer_change_counters(writer, stream);
    if (self)
        drt_revise_counters(self->database, stream);
    return self;
}

void drt_writer_add_formulas(DrtWriter *self, const DrtFormulaFile *file)
{
    DrtDatabase *database = drt_writer_change(self);
    if (!database || strlen(file->text) > DRT_MAX_FORMULA_FILE_BYTES)
        return;
    DRT_RUN(
        DRT_QUERY(database,
                  "INSERT INTO formulas VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET text = ?3",
                  file->shipped),
        file->name, file->text);
    drt_revise_counters(database, 0);
}

void drt_writer_add_stream_formulas(DrtWriter *self, uint32_t stream, const DrtFormulaFile *file)
{
    g_autofree char *name = g_strdup_printf("/%u/%s", stream, file->name);
    drt_writer_add_formulas(self, &(DrtFormulaFile){name, file->text, .shipped = true});
}

void drt_writer_add_request(DrtWriter *self, const char *request)
{
    DrtDatabase *database = drt_writer_change(self);
    if (!database)
        return;
    DRT_RUN(DRT_QUERY(database, "INSERT INTO requests VALUES (?)"), request);
    drt_revise_counters(database, 0);
}

void drt_writer_add_constant(DrtWriter *self, uint32_t stream, const char *id, double value,
                             DrtUnit unit)
{
    DrtStreamCounters *to = revise(self, stream);
    if (!to)
        return;
    DrtQuery query =
        DRT_QUERY(to->database, "REPLACE INTO constants VALUES (?,?,?,?)", stream, unit);
    drt_query_bind_real(&query, value);
    DRT_RUN(query, id);
}

static void write_counter(DrtStreamCounters *self, uint32_t number, const DrtCounter *counter)
{
    const DrtCounterTraits *traits = &counter->traits;
    DrtQuery query = DRT_QUERY(
        self->database, "REPLACE INTO counters VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,nullif(?, ''))",
        self->stream, number, counter->period_ns, traits->unit, traits->type,
        number < DRT_FIRST_STREAMING_NUMBER ? DRT_SAMPLING_DISCRETE : DRT_SAMPLING_STREAMING,
        traits->aggregation, traits->flags);
    drt_query_bind_blob(&query, traits->uuid, sizeof traits->uuid);
    DRT_RUN(query, counter->id, counter->name, counter->group, counter->description,
            counter->source, counter->unavailable);
}

void drt_writer_add_agent_counter(DrtWriter *self, uint32_t stream,
                                  const DrtCounterMessage *message, const char *id,
                                  const char *name, const char *group, const char *description)
{
    g_return_if_fail(message->number - 1 < DRT_MAX_COUNTERS);
    DrtStreamCounters *to = revise(self, stream);
    if (!to)
        return;
    drt_value_writer_define(to->values, message, id);
    write_counter(to, message->number,
                  &(DrtCounter){id, name, group, description, "Driver", .traits = message->traits});
}

void drt_writer_add_plan(DrtWriter *self, uint32_t stream, const DrtCounterPlanMessage *message,
                         const DrtPlannedCounter *planned)
{
    DrtStreamCounters *to = revise(self, stream);
    if (!to)
        return;
    DRT_RUN(DRT_QUERY(to->database, "UPDATE streams SET counter_passes = ? WHERE id = ?",
                      message->pass_count, stream));
    for (uint32_t i = 0; i < message->count; i++) {
        bool is_rotated = planned[i].pass != DRT_EVERY_PASS && message->pass_count > 1;
        DRT_RUN(DRT_QUERY(to->database,
                          "INSERT INTO plans VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE"
                          " SET pass = ?3, rotation = max(rotation, ?4)",
                          stream, planned[i].number,
                          planned[i].pass == DRT_EVERY_PASS ? DRT_UNMEASURED : planned[i].pass,
                          is_rotated ? message->pass_count : 1));
    }
}

void drt_writer_add_values(DrtWriter *self, uint32_t stream, const DrtValuesMessage *message,
                           const uint32_t *numbers, const double *columns)
{
    DrtStreamCounters *to = drt_writer_change_counters(self, stream);
    if (to)
        drt_value_writer_hold(to->values, message, numbers, columns);
}

uint32_t drt_writer_add_counter(DrtWriter *self, uint32_t stream, const DrtCounter *counter)
{
    DrtStreamCounters *to = drt_counter_id_is_valid(counter->id) ? revise(self, stream) : NULL;
    if (!to)
        return 0;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(to->numbers, counter->id));
    if (!number) {
        if (to->series->len == DRT_MAX_COUNTERS)
            return 0;
        number = DRT_FIRST_STREAMING_NUMBER + to->series->len;
        g_ptr_array_add(to->series, NULL);
        g_hash_table_insert(to->numbers, g_strdup(counter->id), GUINT_TO_POINTER(number));
    }
    write_counter(to, number, counter);
    return number;
}

void drt_writer_add_sample(DrtWriter *self, uint32_t stream, uint32_t number, int64_t start_ns,
                           int64_t end_ns, double value)
{
    DrtStreamCounters *to = drt_writer_change_counters(self, stream);
    uint32_t index = number - DRT_FIRST_STREAMING_NUMBER;
    if (!to || index >= to->series->len || !isfinite(value) || end_ns <= start_ns)
        return;
    if (!to->series->pdata[index])
        to->series->pdata[index] = drt_series_writer_new(to->database, to->packer, stream, number);
    drt_series_writer_add(to->series->pdata[index], start_ns, end_ns, value, -1);
    to->end_ns = MAX(to->end_ns, drt_clamp_time(end_ns));
}

void drt_writer_add_gap(DrtWriter *self, uint32_t stream, const char *source, int64_t start_ns,
                        int64_t end_ns, const char *reason)
{
    DrtStreamCounters *to = revise(self, stream);
    if (!to)
        return;
    DRT_RUN(DRT_QUERY(to->database,
                      "UPDATE source_gaps SET end_ns = ?3, reason = ?5"
                      " WHERE stream = ?1 AND start_ns IS ?2 AND source = ?4",
                      stream, start_ns, end_ns),
            source, reason);
    if (sqlite3_changes(to->database->handle) || to->gaps == DRT_MAX_GAPS)
        return;
    to->gaps++;
    DRT_RUN(DRT_QUERY(to->database, "INSERT INTO source_gaps VALUES (?,?,?,?,?)", stream, start_ns,
                      end_ns),
            source, reason);
}

void drt_writer_add_unavailable_source(DrtWriter *self, uint32_t stream, const char *source,
                                       const char *reason)
{
    drt_writer_add_gap(self, stream, source, DRT_UNMEASURED, DRT_UNMEASURED, reason);
}

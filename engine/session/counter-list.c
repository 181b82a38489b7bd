#include "engine/session/counter-list.h"

#include "engine/session/formula-files.h"
#include "engine/session/reader.h"
#include "engine/session/series.h"

#define MAX_FORMULA_BYTES (16u << 20)

static DrtCounter read_counter(DrtQuery *query, GStringChunk *pool)
{
    DrtCounter counter = {.period_ns = drt_query_read_count(query)};
    counter.traits.unit = drt_query_read_count(query);
    counter.traits.type = drt_query_read_count(query) ? DRT_COUNTER_REAL : DRT_COUNTER_INTEGER;
    uint64_t aggregation = drt_query_read_count(query);
    counter.traits.aggregation = MIN(aggregation, DRT_AGGREGATE_NONE);
    counter.traits.flags = drt_query_read_count(query);
    size_t size_bytes;
    const void *uuid = drt_query_read_blob(query, &size_bytes);
    if (size_bytes == sizeof counter.traits.uuid)
        memcpy(counter.traits.uuid, uuid, size_bytes);
    const char **texts[] = {&counter.id,          &counter.name,   &counter.group,
                            &counter.description, &counter.source, &counter.unavailable};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = drt_query_read_text(query, pool);
    return counter;
}

static void read_counters(DrtCounterList *self, DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database,
                  "SELECT number, rotation, samples NOT NULL, period_ns, unit, type, aggregation, "
                  "flags, uuid,"
                  " id, name, group_name, description, source, unavailable FROM counters c"
                  " LEFT JOIN plans p ON p.stream = c.stream AND p.counter = number"
                  " LEFT JOIN series s ON s.stream = c.stream AND s.counter = number"
                  " WHERE c.stream = ? AND number BETWEEN 1 AND ?2 ORDER BY number LIMIT ?2",
                  stream, 2 * DRT_MAX_COUNTERS);
    while (drt_query_step(&query)) {
        DrtStoredCounter stored = {.number = drt_query_read_count(&query)};
        uint64_t rotation = drt_query_read_count(&query);
        stored.rotation = CLAMP(rotation, 1, DRT_MAX_COUNTERS);
        stored.has_values = drt_query_read_integer(&query);
        g_autoptr(GStringChunk) pool = g_string_chunk_new(512);
        DrtCounter counter = read_counter(&query, pool);
        counter.traits.sampling = stored.number < DRT_FIRST_STREAMING_NUMBER
                                      ? DRT_SAMPLING_DISCRETE
                                      : DRT_SAMPLING_STREAMING;
        /* What a source measured before it vanished is still there to be seen. */
        if (!*counter.unavailable || stored.has_values)
            counter.unavailable = NULL;
        if (drt_catalogue_find_id(self->catalogue, counter.id) != DRT_NO_COUNTER)
            continue;
        drt_require_memory(drt_catalogue_add(self->catalogue, &counter));
        if (drt_catalogue_get_count(self->catalogue) > self->stored->len)
            g_array_append_val(self->stored, stored);
    }
}

static void read_constants(DrtCounterList *self, DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query = DRT_QUERY(
        &session->database, "SELECT unit, value, id FROM constants WHERE stream = ?", stream);
    while (drt_query_step(&query)) {
        DrtUnit unit = drt_query_read_count(&query);
        double value = drt_query_read_real(&query);
        drt_require_memory(drt_catalogue_add_constant(
            self->catalogue, drt_query_read_text(&query, self->pool), value, unit));
    }
}

static void read_formulas(DrtCounterList *self, DrtSession *session, uint32_t stream)
{
    g_autofree char *prefix = g_strdup_printf("/%u/", stream);
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database,
                  "SELECT shipped, name, text FROM formulas ORDER BY shipped DESC, rowid LIMIT ?",
                  DRT_MAX_FORMULA_FILES);
    for (size_t total_bytes = 0; total_bytes < MAX_FORMULA_BYTES && drt_query_step(&query);) {
        DrtFormulaFile file = {.shipped = drt_query_read_integer(&query)};
        file.name = drt_query_read_text(&query, self->pool);
        if (g_str_has_prefix(file.name, prefix))
            file.name += strlen(prefix);
        else if (*file.name == '/')
            continue;
        size_t size_bytes;
        const char *bytes = drt_query_read_blob(&query, &size_bytes);
        g_autofree char *text = g_utf8_make_valid(bytes ? bytes : "", size_bytes);
        file.text = g_string_chunk_insert(self->pool, text);
        g_array_append_val(self->formulas, file);
        total_bytes += size_bytes;
    }
}

static void read_requests(DrtCounterList *self, DrtSession *session)
{
    g_auto(DrtQuery) query = DRT_QUERY(&session->database, "SELECT DISTINCT text FROM requests");
    while (self->request->len < DRT_MAX_CHOICE_BYTES && drt_query_step(&query))
        g_string_append_printf(self->request, "%s,", drt_query_read_text(&query, self->pool));
}

static void read_gaps(DrtCounterList *self, DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query = DRT_QUERY(&session->database,
                                       "SELECT start_ns, end_ns, source, reason FROM source_gaps"
                                       " WHERE stream = ? ORDER BY start_ns, rowid",
                                       stream);
    while (drt_query_step(&query)) {
        DrtCounterGap gap = {.start_ns = drt_query_read_time(&query)};
        gap.end_ns = drt_query_read_time(&query);
        gap.source = drt_query_read_text(&query, self->pool);
        gap.reason = drt_query_read_text(&query, self->pool);
        g_array_append_val(self->gaps, gap);
    }
}

void drt_counter_list_read(DrtCounterList *self, DrtSession *session, uint32_t stream)
{
    *self = (DrtCounterList){
        .pool = g_string_chunk_new(4096),
        .catalogue = drt_catalogue_new(),
        .stored = g_array_new(FALSE, FALSE, sizeof(DrtStoredCounter)),
        .formulas = g_array_new(FALSE, FALSE, sizeof(DrtFormulaFile)),
        .gaps = g_array_new(FALSE, FALSE, sizeof(DrtCounterGap)),
        .request = g_string_new(NULL),
    };
    drt_require_memory(self->catalogue);
    read_counters(self, session, stream);
    read_constants(self, session, stream);
    read_formulas(self, session, stream);
    read_requests(self, session);
    read_gaps(self, session, stream);
}

void drt_counter_list_clear(DrtCounterList *self)
{
    g_string_chunk_free(self->pool);
    drt_catalogue_free(self->catalogue);
    g_array_unref(self->stored);
    g_array_unref(self->formulas);
    g_array_unref(self->gaps);
    g_string_free(self->request, TRUE);
}

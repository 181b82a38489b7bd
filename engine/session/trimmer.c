#include "engine/session/trimmer.h"

#include "engine/session/block.h"
#include "engine/session/schema.h"
#include "engine/session/series-block.h"
#include "engine/session/writer.h"

#define SECOND_NS INT64_C(1000000000)
#define SLACK_NS SECOND_NS /* for marks and hitches to be told of */
#define TRIMS_BETWEEN_SWEEPS 16

typedef struct {
    DrtStretch stretch;
    int64_t weight;
} Hold;

struct DrtTrimmer {
    DrtDatabase *database;
    int64_t keep_ns;
    int64_t now_ns;   /* of the last trim */
    GArray *holds;    /* by start */
    uint32_t unswept; /* trims that may have left blobs unused */
};

void drt_trimmer_add_indexes(DrtDatabase *database)
{
    g_autoptr(GString) script =
        g_string_new("CREATE INDEX event_blocks_by_end ON event_blocks (stream, end_ns);"
                     "CREATE INDEX summaries_by_end ON summaries (stream, end_ns);"
                     "CREATE INDEX sample_blocks_by_end ON sample_blocks (stream, end_ns);");
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++) {
        const DrtTable *table = &drt_tables[id];
        const char *end = drt_table_find_column(id, DRT_COLUMN_END_TIME);
        if (end && !(table->indexes[0] && g_str_has_prefix(table->indexes[0], end)))
            g_string_append_printf(script, "CREATE INDEX %s_by_end ON %s (stream, [%s]);",
                                   table->name, table->name, end);
    }
    drt_database_execute(database, script->str);
}

DrtTrimmer *drt_trimmer_new(DrtDatabase *database, int64_t keep_ns)
{
    DrtTrimmer *self = g_new(DrtTrimmer, 1);
    *self = (DrtTrimmer){database, drt_clamp_time(keep_ns),
                         .holds = g_array_new(FALSE, FALSE, sizeof(Hold))};
    return self;
}

void drt_trimmer_free(DrtTrimmer *self)
{
    g_array_unref(self->holds);
    g_free(self);
}

static void insert_hold(GArray *holds, Hold hold)
{
    uint32_t at = holds->len;
    while (at && g_array_index(holds, Hold, at - 1).stretch.start_ns > hold.stretch.start_ns)
        at--;
    g_array_insert_val(holds, at, hold);
}

void drt_trimmer_hold(DrtTrimmer *self, DrtStretch stretch, int64_t weight)
{
    insert_hold(self->holds,
                (Hold){{drt_clamp_time(stretch.start_ns), drt_clamp_time(stretch.end_ns)}, weight});
    if (self->holds->len <= DRT_MAX_HOLDS)
        return;
    const Hold *holds = (const Hold *)self->holds->data;
    uint32_t least = 0;
    for (uint32_t i = 1; i < self->holds->len; i++)
        least = holds[i].weight < holds[least].weight ? i : least;
    g_array_remove_index(self->holds, least);
}

bool drt_trimmer_begin(DrtTrimmer *self, int64_t now_ns, int64_t *close_ns)
{
    int64_t step_ns = CLAMP(self->keep_ns / 4, SECOND_NS / 4, 4 * SECOND_NS);
    if (now_ns < self->now_ns + step_ns / 2)
        return false;
    self->now_ns = now_ns;
    *close_ns = now_ns - step_ns;
    return true;
}

typedef struct {
    DrtDatabase *database;
    uint32_t stream;
    DrtStretch gap;
    bool has_deleted;
    uint32_t first_frame;
    uint32_t end_frame; /* or 0 */
} Cut;

/* The statements take the stream, and the gap's start and end. */
#define INSIDE "stream = ?1 AND end_ns BETWEEN ?2 AND ?3 AND start_ns >= ?2"

static DrtQuery start_query(const Cut *cut, const char *sql)
{
    return DRT_QUERY(cut->database, sql, cut->stream, cut->gap.start_ns, cut->gap.end_ns);
}

static bool delete_inside(Cut *cut, const char *sql)
{
    DRT_RUN(start_query(cut, sql));
    bool has_deleted = !cut->database->error && sqlite3_changes(cut->database->handle);
    cut->has_deleted |= has_deleted;
    return has_deleted;
}

static void add_frames(Cut *cut, DrtQuery *query)
{
    uint32_t first = drt_query_read_count(query);
    uint32_t end = drt_query_read_count(query);
    if (first < end) {
        cut->first_frame = cut->end_frame ? MIN(cut->first_frame, first) : first;
        cut->end_frame = MAX(cut->end_frame, end);
    }
}

static void delete_events(Cut *cut)
{
    g_auto(DrtQuery) query = start_query(cut, "DELETE FROM event_blocks WHERE " INSIDE
                                              " RETURNING first_frame, last_frame + 1,"
                                              " track, number");
    while (drt_query_step(&query)) {
        add_frames(cut, &query);
        int64_t track = drt_query_read_integer(&query);
        int64_t number = drt_query_read_integer(&query);
        cut->has_deleted = true;
        /* Values go with the last of their events. Only queues have any. */
        DRT_RUN(DRT_QUERY(cut->database,
                          "DELETE FROM value_blocks WHERE stream = ?1 AND track = ?2"
                          " AND end_event > ?3 * ?4 AND first_event < (?3 + 1) * ?4 AND NOT EXISTS"
                          " (SELECT 1 FROM event_blocks e WHERE e.stream = ?1 AND e.track = ?2"
                          " AND number BETWEEN first_event / ?4 AND (end_event - 1) / ?4)",
                          cut->stream, track, number, DRT_QUEUE_BLOCK_EVENTS));
    }
}

/* A row that began before the gap tells of what is held there. */
static const char *get_row_statement(DrtTableId table)
{
    static char *statements[DRT_TABLE_COUNT];
    if (g_once_init_enter(&statements[table])) {
        const char *end = drt_table_find_column(table, DRT_COLUMN_END_TIME);
        const char *start = drt_table_find_column(table, DRT_COLUMN_TIME);
        g_once_init_leave(&statements[table],
                          g_strdup_printf("DELETE FROM %s WHERE stream = ?1 AND [%s] BETWEEN ?2 AND"
                                          " ?3 AND ifnull([%s], ?2) >= ?2",
                                          drt_tables[table].name, end, start ? start : end));
    }
    return statements[table];
}

static void sweep_blobs(DrtDatabase *database)
{
    g_autoptr(GString) sql = g_string_new("DELETE FROM blobs WHERE id IN (SELECT id FROM blobs");
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++) {
        const DrtTable *table = &drt_tables[id];
        for (unsigned i = 0; i < drt_table_count_columns(id); i++) {
            if (table->columns[i].type == DRT_COLUMN_BLOB)
                g_string_append_printf(sql, " EXCEPT SELECT [%s] FROM %s", table->columns[i].name,
                                       table->name);
        }
    }
    drt_database_execute(database, g_string_append_c(sql, ')')->str);
}

static void delete_rows(DrtTrimmer *self, Cut *cut)
{
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++) {
        if (drt_table_find_column(id, DRT_COLUMN_END_TIME) &&
            delete_inside(cut, get_row_statement(id)) &&
            drt_table_find_column(id, DRT_COLUMN_BLOB) &&
            ++self->unswept % TRIMS_BETWEEN_SWEEPS == 0)
            sweep_blobs(self->database);
    }
}

/* One row stands for the whole gap, which may have swallowed others. */
static void write_trim(Cut *cut)
{
    DrtQuery query = start_query(cut, "DELETE FROM trims WHERE stream = ?1 AND start_ns BETWEEN ?2"
                                      " AND ?3 RETURNING first_frame, end_frame, end_ns");
    int64_t end_ns = cut->gap.end_ns;
    while (drt_query_step(&query)) {
        add_frames(cut, &query);
        int64_t old_end_ns = drt_query_read_integer(&query);
        end_ns = MAX(end_ns, old_end_ns);
    }
    drt_query_clear(&query);
    DRT_RUN(DRT_QUERY(cut->database, "INSERT INTO trims VALUES (?, ?, ?, ?, ?)", cut->stream,
                      cut->gap.start_ns, end_ns, cut->first_frame, cut->end_frame));
}

static void cut_gap(DrtTrimmer *self, Cut *cut)
{
    G_STATIC_ASSERT(DRT_SERIES_BLOCK == 1 << 8 && DRT_SERIES_FANOUT == 1 << 4);
    static const char *const statements[] = {
        "DELETE FROM summaries WHERE " INSIDE,
        /* Only full blocks: the others hold the sums of the whole run. */
        "DELETE FROM sample_blocks AS b WHERE " INSIDE " AND number < (SELECT samples >> 4 * level"
        " + 8 FROM series s WHERE s.stream = ?1 AND s.counter = b.counter)",
        "DELETE FROM links WHERE stream = ?1 AND wait_ns BETWEEN ?2 AND ?3",
        "DELETE FROM gaps WHERE " INSIDE " AND track IN (SELECT id FROM tracks WHERE stream = ?1)",
    };
    delete_events(cut);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        delete_inside(cut, statements[i]);
    delete_rows(self, cut);
    if (cut->has_deleted)
        write_trim(cut);
}

static bool has_gap(const GArray *gaps, DrtStretch gap)
{
    for (uint32_t i = 0; i < gaps->len; i++) {
        if (memcmp(&g_array_index(gaps, DrtStretch, i), &gap, sizeof gap) == 0)
            return true;
    }
    return false;
}

void drt_trimmer_trim(DrtTrimmer *self, uint32_t stream, DrtStretch last, GArray *gaps,
                      DrtTrimmedFrames trimmed, void *data)
{
    g_autoptr(GArray) kept = g_array_copy(self->holds);
    int64_t reach_ns = self->keep_ns + SLACK_NS;
    insert_hold(kept, (Hold){{self->now_ns - reach_ns, DRT_TIME_LIMIT_NS}});
    /* The frames before a hang are what one wants to see, however long it lasts. */
    if (last.end_ns != DRT_UNMEASURED)
        insert_hold(kept, (Hold){{MIN(last.start_ns - self->keep_ns, last.end_ns - reach_ns),
                                  last.end_ns + reach_ns}});

    g_autoptr(GArray) done = g_array_copy(gaps);
    g_array_set_size(gaps, 0);
    int64_t start_ns = -DRT_TIME_LIMIT_NS;
    for (uint32_t i = 0; i < kept->len; i++) {
        DrtStretch stretch = g_array_index(kept, Hold, i).stretch;
        Cut cut = {self->database, stream, {start_ns, stretch.start_ns - 1}};
        start_ns = MAX(start_ns, stretch.end_ns + 1);
        if (cut.gap.start_ns >= cut.gap.end_ns)
            continue;
        g_array_append_val(gaps, cut.gap);
        if (!has_gap(done, cut.gap))
            cut_gap(self, &cut);
        if (cut.end_frame)
            trimmed(data, cut.first_frame, cut.end_frame);
    }
}

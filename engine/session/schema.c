#include "engine/session/schema.h"

#define COUNTS                                                                                     \
    "draws INTEGER, dispatches INTEGER, raytraces INTEGER, builds INTEGER, transfers INTEGER,"     \
    " barriers INTEGER, others INTEGER"
#define COSTS "total_ns INTEGER, max_ns INTEGER, frames INTEGER, executions INTEGER"

/* clang-format off */
static const char first_tables[] =
    "PRAGMA application_id = " G_STRINGIFY(DRT_APPLICATION_ID) ";"
    "PRAGMA user_version = " G_STRINGIFY(DRT_FORMAT_VERSION) ";"

    "CREATE TABLE session (id INTEGER, revision INTEGER, finished INTEGER, ending INTEGER,"
    " status INTEGER, output_bytes INTEGER, folder TEXT, date TEXT, system TEXT, kernel TEXT,"
    " processor TEXT, version TEXT);"
    "CREATE TABLE arguments (position INTEGER PRIMARY KEY, text TEXT);"
    "CREATE TABLE environment (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;"
    "CREATE TABLE notes (stream INTEGER, text TEXT);"
    "CREATE TABLE output (end_byte INTEGER PRIMARY KEY, data BLOB);"

    "CREATE TABLE streams (id INTEGER PRIMARY KEY, start_ns INTEGER, pid INTEGER,"
    " vendor_id INTEGER, device_id INTEGER, flags INTEGER, process TEXT, api TEXT,"
    " api_version TEXT, device TEXT, driver TEXT, application TEXT, engine TEXT, ended INTEGER,"
    " delimiter INTEGER, startup_frames INTEGER, end_ns INTEGER, gpu_busy_ns INTEGER,"
    " dropped_events INTEGER, " COUNTS ", counter_revision INTEGER DEFAULT 0,"
    " counter_passes INTEGER DEFAULT 0);"
    "CREATE TABLE tracks (stream INTEGER, id INTEGER, kind INTEGER, number INTEGER,"
    " depths INTEGER, events INTEGER, name TEXT, PRIMARY KEY (stream, id)) WITHOUT ROWID;"
    /* Some programs make a label for every draw, and a plain row id is much the fastest key. */
    "CREATE TABLE strings (key INTEGER PRIMARY KEY, text TEXT,"
    " stream INTEGER AS (key >> 32), id INTEGER AS (key & 0xffffffff));"
    "CREATE TABLE commands (stream INTEGER, id INTEGER, name TEXT, signature TEXT,"
    " PRIMARY KEY (stream, id)) WITHOUT ROWID;"
    "CREATE TABLE pipelines (stream INTEGER, id INTEGER, kind INTEGER, shader_hash TEXT,"
    " name TEXT, " COSTS ", PRIMARY KEY (stream, id)) WITHOUT ROWID;"
    "CREATE TABLE passes (stream INTEGER, id INTEGER, merged_into INTEGER, colour INTEGER,"
    " first_pipeline INTEGER, " COSTS ", name TEXT, identity TEXT,"
    " PRIMARY KEY (stream, id)) WITHOUT ROWID;"

    "CREATE TABLE frames (stream INTEGER, number INTEGER, start_ns INTEGER, end_ns INTEGER,"
    " gpu_busy_ns INTEGER, flags INTEGER, mode INTEGER, gpu_start_ns INTEGER, gpu_end_ns INTEGER,"
    " submits INTEGER, dropped_events INTEGER, " COUNTS ","
    " PRIMARY KEY (stream, number)) WITHOUT ROWID;"
    "CREATE TABLE frame_blocks (stream INTEGER, number INTEGER, data BLOB,"
    " PRIMARY KEY (stream, number));"

    "CREATE TABLE event_blocks (stream INTEGER, track INTEGER, number INTEGER,"
    " first_frame INTEGER, last_frame INTEGER, start_ns INTEGER, end_ns INTEGER, events INTEGER,"
    " data BLOB, PRIMARY KEY (stream, track, number));"
    "CREATE INDEX event_blocks_by_frame ON event_blocks (stream, track, last_frame, number);"
    "CREATE TABLE summaries (stream INTEGER, track INTEGER, level INTEGER, number INTEGER,"
    " start_ns INTEGER, end_ns INTEGER, resolution_ns INTEGER, spans INTEGER, data BLOB,"
    " PRIMARY KEY (stream, track, level, number));"

    "CREATE TABLE links (stream INTEGER, wait_ns INTEGER, wait_track INTEGER,"
    " signal_track INTEGER, signal_ns INTEGER,"
    " PRIMARY KEY (stream, wait_ns, wait_track, signal_track)) WITHOUT ROWID;"
    "CREATE TABLE gaps (stream INTEGER, track INTEGER, end_ns INTEGER, dropped_before INTEGER,"
    " start_ns INTEGER, frame INTEGER, dropped_events INTEGER,"
    " PRIMARY KEY (stream, track, end_ns, dropped_before)) WITHOUT ROWID;"

    "CREATE TABLE formulas (shipped INTEGER, name TEXT, text TEXT, PRIMARY KEY (shipped, name));"
    "CREATE TABLE requests (text TEXT);"
    "CREATE TABLE constants (stream INTEGER, unit INTEGER, value REAL, id TEXT,"
    " PRIMARY KEY (stream, id)) WITHOUT ROWID;"
    "CREATE TABLE counters (stream INTEGER, number INTEGER, period_ns INTEGER, unit INTEGER,"
    " type INTEGER, sampling INTEGER, aggregation INTEGER, flags INTEGER, uuid BLOB, id TEXT,"
    " name TEXT, group_name TEXT, description TEXT, source TEXT, unavailable TEXT,"
    " PRIMARY KEY (stream, number)) WITHOUT ROWID;"
    "CREATE TABLE plans (stream INTEGER, counter INTEGER, pass INTEGER, rotation INTEGER,"
    " PRIMARY KEY (stream, counter)) WITHOUT ROWID;"
    "CREATE TABLE source_gaps (stream INTEGER, start_ns INTEGER, end_ns INTEGER, source TEXT,"
    " reason TEXT);"
    "CREATE TABLE value_blocks (stream INTEGER, track INTEGER, first_event INTEGER,"
    " end_event INTEGER, data BLOB, PRIMARY KEY (stream, track, end_event));"
    "CREATE TABLE pass_values (stream INTEGER, counter INTEGER, pass INTEGER, executions INTEGER,"
    " total REAL, min REAL, max REAL, elapsed_ns REAL, area REAL,"
    " PRIMARY KEY (stream, counter, pass)) WITHOUT ROWID;"
    "CREATE TABLE series (stream INTEGER, counter INTEGER, samples INTEGER,"
    " PRIMARY KEY (stream, counter)) WITHOUT ROWID;"
    "CREATE TABLE sample_blocks (stream INTEGER, counter INTEGER, level INTEGER, number INTEGER,"
    " start_ns INTEGER, end_ns INTEGER, data BLOB, PRIMARY KEY (stream, counter, level, number));";
/* clang-format on */

/* Those that format 1 lacks, beside the tables of rows. */
static const struct {
    const char *name;
    const char *definition;
} later_tables[] = {
    {"blobs", "(id INTEGER PRIMARY KEY, sha256 BLOB UNIQUE, size_bytes INTEGER, data BLOB)"},
    {"string_blocks", "(key INTEGER PRIMARY KEY, strings INTEGER, frame INTEGER, data BLOB)"},
    {"cost_batches", "(stream INTEGER, first_frame INTEGER, end_frame INTEGER, data BLOB,"
                     " PRIMARY KEY (stream, first_frame, end_frame))"},
    {"frame_totals", "(stream INTEGER, number INTEGER, dropped_events INTEGER, " COUNTS ","
                     " PRIMARY KEY (stream, number)) WITHOUT ROWID"},
    {"trims", "(stream INTEGER, start_ns INTEGER, end_ns INTEGER, first_frame INTEGER,"
              " end_frame INTEGER, PRIMARY KEY (stream, start_ns)) WITHOUT ROWID"},
    {"row_blocks", "(stream INTEGER, number INTEGER, min_start_ns INTEGER, max_start_ns INTEGER,"
                   " min_end_ns INTEGER, max_end_ns INTEGER, source TEXT, data BLOB, texts BLOB,"
                   " PRIMARY KEY (stream, source, number))"},
    {"annotations", "(name TEXT PRIMARY KEY, text TEXT)"},
    {"tags", "(position INTEGER PRIMARY KEY, text TEXT)"},
};

static void append_table_of_rows(GString *script, const char *schema, DrtTableId id)
{
    const DrtTable *table = &drt_tables[id];
    g_string_append_printf(script, "CREATE TABLE %s.%s (stream INTEGER, id INTEGER", schema,
                           table->name);
    for (unsigned i = 0; i < drt_table_count_columns(id); i++)
        g_string_append_printf(script, ", [%s] %s", table->columns[i].name,
                               table->columns[i].type == DRT_COLUMN_TEXT ? "TEXT" : "INTEGER");
    g_string_append(script, ", PRIMARY KEY (stream, id)) WITHOUT ROWID;");
    for (unsigned i = 0; i < DRT_MAX_INDEXES && table->indexes[i]; i++)
        g_string_append_printf(script, "CREATE INDEX %s.%s_%u ON %s (stream, %s);", schema,
                               table->name, i, table->name, table->indexes[i]);
}

static bool lacks(DrtDatabase *database, const char *table, const char *column)
{
    return !database->error && sqlite3_table_column_metadata(database->handle, NULL, table, column,
                                                             NULL, NULL, NULL, NULL, NULL);
}

static void add_later_tables(DrtDatabase *database, const char *schema)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(later_tables); i++) {
        if (lacks(database, later_tables[i].name, NULL))
            g_string_append_printf(script, "CREATE TABLE %s.%s %s;", schema, later_tables[i].name,
                                   later_tables[i].definition);
    }
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++) {
        if (lacks(database, drt_tables[id].name, NULL))
            append_table_of_rows(script, schema, id);
    }
    drt_database_execute(database, script->str);
}

void drt_schema_complete(DrtDatabase *database)
{
    add_later_tables(database, "main");
}

void drt_schema_create(DrtDatabase *database)
{
    drt_database_execute(database, first_tables);
    drt_schema_complete(database);
}

/* A view of the same name hides the file's table. */
static void add_later_columns(DrtDatabase *database, DrtTableId id)
{
    const DrtTable *table = &drt_tables[id];
    g_autoptr(GString) added = g_string_new(NULL);
    for (unsigned i = 0; i < drt_table_count_columns(id); i++) {
        if (lacks(database, table->name, table->columns[i].name))
            g_string_append_printf(added, ", NULL AS [%s]", table->columns[i].name);
    }
    if (!added->len)
        return;
    g_autofree char *sql = g_strdup_printf("CREATE TEMP VIEW %s AS SELECT *%s FROM main.%s",
                                           table->name, added->str, table->name);
    drt_database_execute(database, sql);
}

void drt_schema_add_missing(DrtDatabase *database)
{
    add_later_tables(database, "temp");
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++)
        add_later_columns(database, id);
}

const char *drt_table_find_column(DrtTableId table, DrtColumnType type)
{
    for (unsigned i = 0; i < drt_table_count_columns(table); i++) {
        if (drt_tables[table].columns[i].type == type)
            return drt_tables[table].columns[i].name;
    }
    return NULL;
}

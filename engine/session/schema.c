#include "engine/session/schema.h"

#define COUNTS                                                                                     \
    "draws INTEGER, dispatches INTEGER, raytraces INTEGER, builds INTEGER, transfers INTEGER,"     \
    " barriers INTEGER, others INTEGER"
#define COSTS "total_ns INTEGER, max_ns INTEGER, frames INTEGER, executions INTEGER"

/* clang-format off */
const char drt_schema[] =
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
    " dropped_events INTEGER, " COUNTS ");"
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
    " PRIMARY KEY (stream, track, end_ns, dropped_before)) WITHOUT ROWID;";
/* clang-format on */

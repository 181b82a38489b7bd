/* The tables of a session, and the constants of its format. docs/session-format.md explains them.
 *
 * Private to engine/session. The database's thread. */
#pragma once

#include "engine/session/database.h"
#include "engine/wire/tables.h"

#define DRT_APPLICATION_ID 1146246221 /* "DRTM" */
#define DRT_FORMAT_VERSION 3

/* The columns of a DrtTotals, in its order. */
#define DRT_SQL_COUNTS "draws, dispatches, raytraces, builds, transfers, barriers, others"
#define DRT_COUNTS_VALUES(totals)                                                                  \
    (totals).of[0], (totals).of[1], (totals).of[2], (totals).of[3], (totals).of[4],                \
        (totals).of[5], (totals).of[6]
G_STATIC_ASSERT(DRT_COMMAND_KINDS == 7);

/* Those of a DrtFrameSums, over some rows. */
#define DRT_SQL_SUMS                                                                               \
    "total(dropped_events), total(draws), total(dispatches), total(raytraces), total(builds),"     \
    " total(transfers), total(barriers), total(others)"

/* The name of the first column of that type, or NULL. */
const char *drt_table_find_column(DrtTableId table, DrtColumnType type);

void drt_schema_create(DrtDatabase *database);

/* Adds the tables that are newer than the file to the file itself. */
void drt_schema_complete(DrtDatabase *database);

/* Gives a reader empty stand-ins, in its own memory, for the tables and columns that are newer than
 * the file.
 */
void drt_schema_add_missing(DrtDatabase *database);

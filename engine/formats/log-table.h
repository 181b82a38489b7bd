/* A log in CSV, as its tool wrote it or as a spreadsheet saved it again: with any of the usual
 * separators and decimal marks, rows above the header, and empty rows and cells.
 *
 * Faults go to the log. Private to engine/formats. One thread at a time. */
#pragma once

#include "engine/formats/log.h"

#define DRT_NO_COLUMN (-1)

typedef struct DrtLogTable DrtLogTable;

/* Its header is the first row in the log's head that has all these columns, as drt_log_table_find()
 * takes them. NULL if there is none. */
DrtLogTable *drt_log_table_new(DrtLog *log, const char *const *columns);
void drt_log_table_free(DrtLogTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtLogTable, drt_log_table_free)

/* The first of the names, which "|" separates, that a column has. Only the letters and digits of a
 * column's name count, and they are given in lower case. */
int drt_log_table_find(DrtLogTable *self, const char *names);

/* Above the header, the cell under the one of this name; else empty. */
const char *drt_log_table_get_fact(const DrtLogTable *self, const char *name);

/* One pass over the log, which calls back for each row below the header that is not empty. */
void drt_log_table_read(DrtLogTable *self, void (*take_row)(void *data), void *data);

/* These are about the row that is being taken. What is missing is empty, or NaN. */
const char *drt_log_table_get_text(const DrtLogTable *self, int column);
double drt_log_table_get_number(DrtLogTable *self, int column);
double drt_log_table_get_duration(DrtLogTable *self, int column); /* refuses a negative one */
void drt_log_table_fail_row(DrtLogTable *self, const char *fault);

#define DRT_LOG_OUT_OF_ORDER                                                                       \
    _("time goes backwards. If the rows were sorted, sort them by time again; if two logs were "   \
      "joined, open each by itself.")

/* A connection to a session's database, with prepared statements and one sticky error.
 *
 * After a fault every query gives no rows, so callers check once, at the end of their work.
 * Private to engine/session. One thread at a time. */
#pragma once

#include "engine/session/model.h"

#include <sqlite3.h>

/* About two years. Times read from a file are clamped to it, so that differences are safe. */
#define DRT_TIME_LIMIT_NS (INT64_C(1) << 56)

static inline int64_t drt_clamp_time(int64_t time_ns)
{
    return CLAMP(time_ns, -DRT_TIME_LIMIT_NS, DRT_TIME_LIMIT_NS);
}

typedef struct {
    sqlite3 *handle;
    GHashTable *statements; /* by the address of their SQL */
    char *name;             /* the file's, for messages */
    bool writing;
    GError *error;
} DrtDatabase;

void drt_database_init(DrtDatabase *self, const char *path, bool writing);
void drt_database_clear(DrtDatabase *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtDatabase, drt_database_clear)

/* `parameters` is the query of an SQLite URI. Nothing in the file's schema can run code. */
void drt_database_connect(DrtDatabase *self, const char *path, const char *parameters);
void drt_database_disconnect(DrtDatabase *self);

void drt_database_execute(DrtDatabase *self, const char *script);

/* The first value that a literal query gives, or 0. */
int64_t drt_database_read_integer(DrtDatabase *self, const char *sql);
uint64_t drt_database_read_size(DrtDatabase *self); /* in bytes, once the log is folded in */

/* Keeps the first fault. `cause` is shown for the codes that do not say it all. */
void drt_database_fail(DrtDatabase *self, DrtSessionError code, const char *cause);
void drt_database_fail_errno(DrtDatabase *self, int number);

/* Copies the fault, if there is one, to `error`. */
bool drt_database_check(const DrtDatabase *self, GError **error);

/* Parameters are bound, and a row's columns read, from left to right. SQL's NULL stands for
 * DRT_UNMEASURED. */
typedef struct {
    DrtDatabase *database;
    sqlite3_stmt *statement;
    int parameter;
    int column;
} DrtQuery;

/* `sql` is a literal. The integers that follow it are its first parameters. */
#define DRT_QUERY(database, sql, ...)                                                              \
    drt_query_start(database, sql, (const int64_t[]){0, __VA_ARGS__} + 1,                          \
                    sizeof((const int64_t[]){0, __VA_ARGS__}) / sizeof(int64_t) - 1)

DrtQuery drt_query_start(DrtDatabase *database, const char *sql, const int64_t *values,
                         size_t count);
void drt_query_clear(DrtQuery *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtQuery, drt_query_clear)

/* Text may be NULL, for empty, or any bytes. What is bound must outlive the step. */
void drt_query_bind_text(DrtQuery *self, const char *text);
void drt_query_bind_real(DrtQuery *self, double value); /* NaN is NULL */
void drt_query_bind_blob(DrtQuery *self, const void *bytes, size_t size_bytes);

/* Whether there is another row. */
bool drt_query_step(DrtQuery *self);

/* Runs a statement that has no rows, binding any further parameters to the texts. */
#define DRT_RUN(query, ...)                                                                        \
    drt_query_run(query, (const char *const[]){NULL, __VA_ARGS__} + 1,                             \
                  sizeof((const char *const[]){NULL, __VA_ARGS__}) / sizeof(char *) - 1)
void drt_query_run(DrtQuery query, const char *const *texts, size_t count);

int64_t drt_query_read_integer(DrtQuery *self);
uint64_t drt_query_read_count(DrtQuery *self); /* what is negative is 0 */
double drt_query_read_real(DrtQuery *self);
int64_t drt_query_read_time(DrtQuery *self);
const char *drt_query_read_text(DrtQuery *self, GStringChunk *pool); /* valid and bounded */
const void *drt_query_read_blob(DrtQuery *self, size_t *size_bytes); /* until the next step */

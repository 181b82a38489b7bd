/* A connection to a session's database, with prepared statements and one sticky error.
 *
 * After a fault every query gives no rows, so callers check once, at the end of their work.
 * Private to engine/session. One thread at a time. */
#pragma once

#include "engine/session/query.h"

#include <sqlite3.h>

static inline int64_t drt_clamp_duration(uint64_t duration_ns)
{
    return (int64_t)MIN(duration_ns, (uint64_t)DRT_TIME_LIMIT_NS);
}

struct DrtDatabase {
    sqlite3 *handle;
    GHashTable *statements; /* by the address of their SQL */
    char *name;             /* the file's, for messages */
    bool writing;
    GError *error;
    DrtVisitFunc visit; /* during drt_query_visit() */
    void *visit_data;
};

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
void drt_database_check_result(DrtDatabase *self, int result); /* of a call to SQLite */

/* Copies the fault, if there is one, to `error`. */
bool drt_database_check(const DrtDatabase *self, GError **error);

/* Text may be NULL, for empty, or any bytes. What is bound must outlive the step. */
void drt_query_bind_sized_text(DrtQuery *self, const char *text, size_t size_bytes);
void drt_query_bind_real(DrtQuery *self, double value); /* NaN is NULL */
void drt_query_bind_blob(DrtQuery *self, const void *bytes, size_t size_bytes);

/* Runs a statement that has no rows, binding any further parameters to the texts. */
#define DRT_RUN(query, ...)                                                                        \
    drt_query_run(query, (const char *const[]){NULL, __VA_ARGS__} + 1,                             \
                  sizeof((const char *const[]){NULL, __VA_ARGS__}) / sizeof(char *) - 1)
void drt_query_run(DrtQuery query, const char *const *texts, size_t count);

const void *drt_query_read_blob(DrtQuery *self, size_t *size_bytes); /* until the next step */

/* For containers of sqlite3_stmt. */
void drt_statement_free(void *statement);

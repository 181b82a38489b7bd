/* A prepared SQL statement on a session, and its rows.
 *
 * After a fault every query gives no rows, so callers check once, at the end of their work.
 * The thread of its session or writer. */
#pragma once

#include "engine/session/model.h"

/* About two years. Times read from a file are clamped to it, so that differences are safe. */
#define DRT_TIME_LIMIT_NS (INT64_C(1) << 56)

static inline int64_t drt_clamp_time(int64_t time_ns)
{
    return CLAMP(time_ns, -DRT_TIME_LIMIT_NS, DRT_TIME_LIMIT_NS);
}

typedef struct DrtDatabase DrtDatabase;

/* Parameters are bound, and a row's columns read, from left to right. SQL's NULL stands for
 * DRT_UNMEASURED. */
typedef struct {
    DrtDatabase *database;
    struct sqlite3_stmt *statement;
    int parameter;
    int column;
} DrtQuery;

/* `sql` is a literal, prepared once; one literal serves one query at a time. The integers that
 * follow it are its first parameters. */
#define DRT_QUERY(database, sql, ...)                                                              \
    drt_query_start(database, sql, (const int64_t[]){0, __VA_ARGS__} + 1,                          \
                    sizeof((const int64_t[]){0, __VA_ARGS__}) / sizeof(int64_t) - 1)

DrtQuery drt_query_start(DrtDatabase *database, const char *sql, const int64_t *values,
                         size_t count);
void drt_query_clear(DrtQuery *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtQuery, drt_query_clear)

/* These bind the next parameter. Text may be NULL, for empty, and must outlive the query. */
void drt_query_bind_integer(DrtQuery *self, int64_t value);
void drt_query_bind_text(DrtQuery *self, const char *text);

/* Whether there is another row. */
bool drt_query_step(DrtQuery *self);

/* For scans of many rows of integers, which take half the time when SQLite need not return each.
 * The query is "SELECT visit(a, b) FROM ...", with at most DRT_MAX_VISITED columns, and is cleared.
 * NULL comes as DRT_UNMEASURED. The function may start no other visit. */
#define DRT_MAX_VISITED 8
typedef void (*DrtVisitFunc)(const int64_t *values, void *data);
void drt_query_visit(DrtQuery query, DrtVisitFunc visit, void *data);

/* Each reads the next column. */
int64_t drt_query_read_integer(DrtQuery *self);  /* NULL is 0 */
int64_t drt_query_read_optional(DrtQuery *self); /* NULL is DRT_UNMEASURED */
uint64_t drt_query_read_count(DrtQuery *self);   /* what is negative is 0 */
double drt_query_read_real(DrtQuery *self);      /* NULL is NaN */
int64_t drt_query_read_time(DrtQuery *self);     /* optional, and small enough to add up */
const char *drt_query_read_text(DrtQuery *self, GStringChunk *pool); /* valid and bounded */
const char *drt_query_peek_text(DrtQuery *self); /* any bytes, until the next step */

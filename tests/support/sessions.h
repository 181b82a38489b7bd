/* Short ways to read a session, which must succeed. */
#pragma once

#include "engine/session/rows.h"

static inline DrtSession *drt_test_open_session(const char *path)
{
    g_autoptr(GError) error = NULL;
    DrtSession *session = drt_session_open(path, &error);
    g_assert_no_error(error);
    return session;
}

/* The first value that a literal query gives. */
static inline int64_t drt_test_select(DrtSession *session, const char *sql)
{
    drt_session_begin(session);
    DrtQuery query = DRT_SELECT(session, sql);
    g_assert_true(drt_query_step(&query));
    const int64_t value = drt_query_read_integer(&query);
    drt_query_clear(&query);
    g_assert_true(drt_session_end(session, NULL));
    return value;
}

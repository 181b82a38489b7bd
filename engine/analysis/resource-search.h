/* Whether resources mention a text, in any case, in their title, format or usage.
 *
 * It lives between one drt_session_begin() and its end, on the session's thread. */
#pragma once

#include "engine/analysis/resources.h"

typedef struct DrtResourceSearch DrtResourceSearch;

DrtResourceSearch *drt_resource_search_new(DrtSession *session, uint32_t stream, const char *text);
void drt_resource_search_free(DrtResourceSearch *self);

/* The type may be unmeasured, and the name is any bytes. */
bool drt_resource_search_matches(DrtResourceSearch *self, uint64_t id, DrtResourceKind kind,
                                 int64_t type, const char *name);
/* Reads those two itself, several times as quickly for ids that rise. */
bool drt_resource_search_look_up(DrtResourceSearch *self, uint64_t id, DrtResourceKind kind);

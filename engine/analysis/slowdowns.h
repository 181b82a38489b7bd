/* How much longer each pass takes in auto mode's detail frames. */
#pragma once

#include "engine/session/session.h"

/* Adds a double, for g_free(), under the id of each pass that has enough detail frames. */
bool drt_read_slowdowns(DrtSession *session, uint32_t stream, GHashTable *slowdowns,
                        GError **error);

/* Where a pass or a pipeline can be seen, so that a ranking can lead to the timeline.
 *
 * The session's thread. */
#pragma once

#include "engine/session/session.h"

typedef struct {
    uint32_t stream;
    DrtKind kind; /* DRT_KIND_PASS or DRT_KIND_PIPELINE */
    uint32_t id;
    uint32_t frame; /* where to look first */
} DrtSought;

/* Gives its longest execution in the first frame that has one, or no event. It reads a bounded
 * number of frames, at growing distances. */
bool drt_find_whereabouts(DrtSession *session, const DrtSought *sought, DrtEventRef *found,
                          GError **error);

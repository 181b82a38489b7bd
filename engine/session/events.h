/* A frame's events as they are stored: what analysis and exports build on.
 *
 * Reading happens between drt_session_begin() and drt_session_end(). A fault in between makes
 * reads give nothing, and the end reports it. The session's thread. */
#pragma once

#include "engine/session/session.h"

typedef struct {
    DrtEvent event;
    uint32_t frame;
    uint32_t pass; /* whose colour it has, or 0; drt_names_get_pass() resolves it */
} DrtStoredEvent;

/* Pairs nest. Keep them short: the recorder cannot seal a live session during one. */
void drt_session_begin(DrtSession *self);
bool drt_session_end(DrtSession *self, GError **error);

/* Walks one frame's events on one track, a stretch at a time. Set the first four members. A
 * trimmed frame has none. */
typedef struct {
    DrtSession *session;
    uint32_t stream;
    const DrtTrack *track;
    uint32_t frame;
    bool is_passing; /* its blocks are not worth keeping, as in a sample of frames */

    const DrtStoredEvent *events; /* until the session next reads events */
    uint32_t count;
    uint64_t first_index;
    bool may_go_on; /* in the next block */
} DrtEventCursor;

bool drt_event_cursor_next(DrtEventCursor *self);

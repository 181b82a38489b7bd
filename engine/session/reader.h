/* What the reader's files share.
 *
 * Private to engine/session. The session's thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/costs.h"
#include "engine/session/database.h"
#include "engine/session/events.h"

/* The parts of a report or a page each ask for the same range. */
typedef struct {
    DrtCosts *costs; /* or NULL */
    uint32_t stream;
    uint32_t first;
    uint32_t end;
} DrtLastCosts;

struct DrtSession {
    char *path;
    char *log_path; /* of the log that it stands for, or NULL */
    DrtDatabase database;
    DrtUnpacker *unpacker;
    uint32_t nesting; /* of drt_session_begin() */
    bool is_live;
    bool is_held;
    int64_t id; /* tells it from another session that takes its name */
    int64_t format;
    int64_t revision;
    uint32_t changes; /* of a file at rest, when it was connected to */
    bool is_edited;   /* perhaps, since the info was read */
    DrtSessionInfo *info;
    uint64_t block_frames; /* read from blocks, in all streams */

    GQueue blocks; /* decoded, the last used first */
    uint64_t cached_events;
    void *spare_block;
    DrtLastCosts last_costs;
    GData *kept;
};

/* Not yet connected, and without info. */
DrtSession *drt_session_new(const char *path, const char *log_path);
DrtSession *drt_session_open_as(const char *path, const char *log_path, GError **error);

void drt_session_fail_damaged(DrtSession *self);

/* Whether a flight recording has trimmed the stream, as of now rather than of the last refresh. */
bool drt_session_is_trimmed(DrtSession *self, uint32_t stream);

/* A block is not there, which is damage unless the stream was trimmed. */
void drt_session_miss(DrtSession *self, uint32_t stream);

void drt_session_clear_blocks(DrtSession *self);

/* The block's events as of the last refresh, until the next call; NULL after a fault. */
const DrtStoredEvent *drt_session_get_block(DrtSession *self, uint32_t stream,
                                            const DrtTrack *track, uint64_t number,
                                            uint32_t *count);

/* Shares what it can with the session's last info. Incomplete after a fault. */
DrtSessionInfo *drt_session_info_read(DrtSession *session);

/* Takes the stream's id, start-up and trims. `previous` may be NULL. Incomplete after a fault. */
DrtFrameList *drt_frame_list_read(DrtSession *session, const DrtStream *stream,
                                  const DrtFrameList *previous);

/* Reads the columns DRT_SQL_COUNTS. */
DrtTotals drt_query_read_totals(DrtQuery *query);

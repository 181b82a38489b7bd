/* The frames on either side of a copied range, of which the copy keeps only the times. Its first
 * frames waited for their work, and a hitch is told from its neighbours.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/session/session.h"

#define DRT_OUTER_FRAMES 16 /* on each side */

/* One of the stream's frames, or an outer one: `number` may be negative, or past the last. False if
 * the session has neither. An outer frame has no number and no counts of commands. */
bool drt_session_read_any_frame(DrtSession *self, const DrtStream *stream, int64_t number,
                                DrtFrame *frame);

/* Finds the frame after start-up that has no frame time. False if the session does not reach back
 * to one. */
bool drt_session_find_opening(DrtSession *self, const DrtStream *stream, int64_t *number,
                              DrtFrame *frame);

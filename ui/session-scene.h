/* A stretch of a session as a scene for the timeline, with the way back from its spans to the
 * session's events and frames.
 *
 * Build on the worker; the result may go to any thread. */
#pragma once

#include "engine/session/timeline.h"
#include "ui/counter-graphs.h"
#include "ui/hues.h"
#include "widgets/paint/timeline-layout.h"

typedef struct {
    DrtScene *scene;
    DrtTimeline *timeline; /* NULL if it has only frames and graphs */
} DrtSessionScene;

/* The query is for all tracks. They follow pinned graphs; other graphs take their place. */
gboolean drt_session_scene_build(DrtSessionScene *self, DrtSession *session,
                                 const DrtTimelineQuery *query, const DrtGraphQuery *graphs,
                                 DrtHues *hues, GError **error);
void drt_session_scene_clear(DrtSessionScene *self);

/* NULL for a gap, whose span's id is the number of events dropped, and for frames, whose span's
 * id is the number of the first. */
const DrtSlice *drt_session_scene_get_slice(const DrtSessionScene *self, const DrtHit *hit);

/* Going from span to span in a scene, for the keyboard. Pure: any thread. */
#pragma once

#include "widgets/paint/timeline-layout.h"

/* The span before (-1) or after (1) a place, in its lane. */
gboolean drt_scene_walk_along(const DrtScene *scene, const DrtTimelinePlace *from, int direction,
                              DrtHit *hit);

/* The span that is nearest in time, in the next lane above (-1) or below (1) that has any. From a
 * place that is in no lane, it is the first such lane. */
gboolean drt_scene_walk_across(const DrtScene *scene, const DrtTimelinePlace *from, int direction,
                               DrtHit *hit);

/* A lane of the timeline, filled from a sorted array of markers, waves or instructions, at a cost
 * that depends on the pixels. Its times are cycles. Any thread. */
#pragma once

#include "widgets/paint/timeline-layout.h"

typedef struct {
    DrtTimeRange range;
    guint width_px;
} DrtWaveView;

/* Things in time order that do not overlap. */
typedef struct {
    const void *items;
    guint first;
    guint end;
    DrtTimeRange (*get_time)(const void *items, guint index);
    void (*describe)(const void *items, guint index, DrtSpan *span, DrtScene *for_text);
    int64_t origin;
} DrtCycleLane;

/* Returns its spans, for the function below to fill. */
GArray *drt_cycle_lane_add(DrtScene *scene, DrtSceneTrack *track, const char *name);
void drt_cycle_lane_fill(DrtScene *scene, GArray *spans, const DrtCycleLane *lane,
                         DrtWaveView view);

/* The tooltip of a span whose count is above 1. */
char *drt_cycle_lane_describe_run(const DrtSpan *span);

/* A thread trace as a scene for the timeline, whose times are then cycles. Its cost depends on
 * pixels, not on waves.
 *
 * Any thread, but for what takes a session. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/analysis/wave-summary.h"
#include "ui/waves/cycle-lane.h"

/* Markers, each engine's occupancy, the stream's counters and, unless it is NULL, a unit's waves.
 */
DrtScene *drt_wave_scene_new(DrtSession *session, const DrtWaveTrace *trace,
                             const DrtCounters *counters, const DrtUnitWaves *unit,
                             DrtWaveView view, GError **error);

/* The occupancy over a range, for the titles of that scene's graphs. */
GHashTable *drt_wave_scene_read_figures(DrtSession *session, const DrtWaveTrace *trace,
                                        DrtTimeRange range, GError **error);

/* The wave at a hit on that scene, or the first of a run; else NULL. */
const DrtWave *drt_wave_scene_get_wave(const DrtUnitWaves *unit, const DrtHit *hit);
DrtTimelinePlace drt_wave_scene_locate(const DrtUnitWaves *unit, const DrtWave *wave);
char *drt_wave_scene_dup_tooltip(const DrtWaveTrace *trace, const DrtUnitWaves *unit,
                                 const DrtHit *hit);

uint32_t drt_wave_get_hue(const DrtWave *wave);

/* "SIMD 0, slot 3" */
char *drt_wave_dup_place(const DrtWave *wave);

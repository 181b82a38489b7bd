/* A thread trace as scenes for the timeline, whose times are then cycles. Their cost depends on
 * pixels, not on waves or instructions.
 *
 * Any thread, but for what takes a session. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/analysis/wave-summary.h"
#include "widgets/paint/timeline-layout.h"

typedef struct {
    DrtTimeRange range;
    guint width_px;
} DrtWaveView;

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

/* A lane for each class, the costliest first. Cycle 0 is the wave's start. */
DrtScene *drt_instruction_scene_new(const DrtWave *wave, const DrtWaveInstructions *instructions,
                                    DrtWaveView view);
char *drt_instruction_scene_dup_tooltip(const DrtWaveInstructions *instructions, const DrtHit *hit);

/* Of a DrtInstructionClass, or DRT_BETWEEN_INSTRUCTIONS. */
uint32_t drt_instruction_class_get_hue(uint32_t type);
uint32_t drt_wave_get_hue(const DrtWave *wave);

/* "SIMD 0, slot 3" */
char *drt_wave_dup_place(const DrtWave *wave);

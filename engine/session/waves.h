/* Reads a stream's thread trace. Its summary costs a few rows; an engine's occupancy, a unit's
 * waves, a wave's instructions and the markers are read when they are asked for.
 *
 * Call these on the session's thread. What they return is immutable and may go to any thread, but
 * for what the session keeps. */
#pragma once

#include "engine/session/occupancy.h"

typedef struct {
    uint32_t number;
    int64_t end;
    uint32_t waves;
    uint32_t early_waves;
    uint32_t whole_waves; /* whose start and end were both seen; the next two are of those */
    double lifetimes;
    int64_t longest;
    DrtOccupancyTotals occupancy;
} DrtWaveEngine;

typedef struct {
    uint32_t engine; /* its number */
    uint32_t number;
    const char *name;
    uint32_t waves;
    uint32_t traced_waves;
} DrtWaveUnit;

typedef struct {
    uint32_t stream;
    const char *format;
    uint64_t clock_hz; /* 0 if it is not known: the cycles are then no measure of time */
    int64_t origin_ns; /* the session's time at cycle 0 */
    const DrtWaveEngine *engines;
    uint32_t engine_count;
    const DrtWaveUnit *units; /* those that had waves, by engine and number */
    uint32_t unit_count;
    DrtWaveCosts costs;               /* of all traced waves */
    uint64_t markers[DRT_KIND_COUNT]; /* how many of each kind */
} DrtWaveTrace;

/* It has no engines if the stream has no trace. */
DrtWaveTrace *drt_wave_trace_load(DrtSession *session, uint32_t stream, GError **error);
DrtWaveTrace *drt_wave_trace_ref(DrtWaveTrace *self);
void drt_wave_trace_unref(DrtWaveTrace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtWaveTrace, drt_wave_trace_unref)

/* The session keeps it, until it changes. */
const DrtOccupancy *drt_wave_trace_get_occupancy(const DrtWaveTrace *self, DrtSession *session,
                                                 const DrtWaveEngine *engine, GError **error);

/* Markers of one lane do not overlap. A queue has command buffers, labels, commands and barriers.
 */
static inline int drt_marker_get_lane(const DrtMarker *marker)
{
    const bool is_work = drt_kind_is_command(marker->kind) && marker->kind != DRT_KIND_BARRIER;
    return (marker->queue * DRT_KIND_COUNT + (is_work ? DRT_KIND_DRAW : marker->kind)) *
               DRT_LABEL_DEPTHS +
           marker->depth;
}

/* Of DrtMarker, lane by lane and then by time. The session keeps it likewise. */
const GArray *drt_wave_trace_get_markers(const DrtWaveTrace *self, DrtSession *session,
                                         GError **error);

/* A unit's waves, lane by lane and then by time. */
typedef struct {
    const DrtWaveUnit *unit; /* the trace's */
    uint32_t traced_simd;    /* whose waves have instructions; 0 if none do */
    DrtWave *waves;
    uint32_t firsts[DRT_UNIT_LANES + 1]; /* where each lane begins, and the last ends */
} DrtUnitWaves;

DrtUnitWaves *drt_unit_waves_load(const DrtWaveTrace *trace, DrtSession *session,
                                  const DrtWaveUnit *unit, GError **error);
DrtUnitWaves *drt_unit_waves_ref(DrtUnitWaves *self);
void drt_unit_waves_unref(DrtUnitWaves *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtUnitWaves, drt_unit_waves_unref)

/* A wave's instructions, class by class and then by time. */
typedef struct {
    DrtWaveCosts costs;
    DrtInstruction *instructions;
    uint32_t firsts[DRT_INSTRUCTION_CLASSES + 1];
} DrtWaveInstructions;

DrtWaveInstructions *drt_wave_instructions_load(const DrtWaveTrace *trace, DrtSession *session,
                                                const DrtWaveUnit *unit, const DrtWave *wave,
                                                GError **error);
DrtWaveInstructions *drt_wave_instructions_ref(DrtWaveInstructions *self);
void drt_wave_instructions_unref(DrtWaveInstructions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtWaveInstructions, drt_wave_instructions_unref)

/* A thread trace in figures and words, alike in the window, the report and a comparison.
 * docs/thread-traces.md defines them.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/units.h"
#include "engine/session/waves.h"

typedef enum {
    DRT_WAVES_COUNT,
    DRT_WAVES_BUSY,
    DRT_WAVES_MEAN_OCCUPANCY,
    DRT_WAVES_PEAK_OCCUPANCY,
    DRT_WAVES_MEAN_LIFETIME,
    DRT_WAVES_LONGEST_LIFETIME,
    DRT_WAVE_FIGURES
} DrtWaveFigure;

typedef struct {
    const char *id;
    const char *name;  /* these two are marked with N_() */
    const char *title; /* of a narrow column */
    DrtUnit unit;
} DrtWaveFigureType;

extern const DrtWaveFigureType drt_wave_figures[DRT_WAVE_FIGURES];

/* Of one engine, or with NULL of all. NaN is no value. */
double drt_wave_trace_get_figure(const DrtWaveTrace *trace, const DrtWaveEngine *engine,
                                 DrtWaveFigure figure);

/* Stands beside DrtInstructionClass for the cycles of a wave that no instruction has. */
#define DRT_BETWEEN_INSTRUCTIONS DRT_INSTRUCTION_CLASSES
#define DRT_WAVE_SHARES (DRT_BETWEEN_INSTRUCTIONS + 1)

typedef struct {
    const char *id;
    const char *name; /* these two are marked with N_() */
    const char *description;
} DrtInstructionClassType;

extern const DrtInstructionClassType drt_instruction_classes[DRT_WAVE_SHARES];

typedef struct {
    uint32_t type;
    DrtClassTotal total;
    double share; /* of the waves' lives */
} DrtWaveShare;

/* Those that occur, the largest first. Returns how many. */
uint32_t drt_wave_costs_rank(const DrtWaveCosts *costs, DrtWaveShare shares[DRT_WAVE_SHARES]);

/* "4,171 cycles", and with a clock rate above 0, "4,171 cycles (1.67 µs)". NaN is empty. */
DrtText drt_format_cycles(double cycles, uint64_t clock_hz);

/* All are translated. */
char *drt_wave_trace_dup_headline(const DrtWaveTrace *trace);
char *drt_wave_trace_dup_verdict(const DrtWaveTrace *trace);
char *drt_wave_trace_dup_clock(const DrtWaveTrace *trace);   /* what its times are in */
char *drt_wave_trace_dup_markers(const DrtWaveTrace *trace); /* "Draws: 3, Barriers: 1"; or empty */
char *drt_wave_trace_dup_sample(const DrtWaveTrace *trace);  /* which waves have instructions */

/* The waves that touch a range of cycles, by their start, as indices into the unit's. Of more than
 * `most`, the longest. *found is how many there are in all. */
GArray *drt_unit_waves_list(const DrtUnitWaves *unit, int64_t start, int64_t end, uint32_t most,
                            uint32_t *found);

/* The longest of those with instructions, or without any of all; NULL in an empty unit. */
const DrtWave *drt_unit_waves_find_longest(const DrtUnitWaves *unit);

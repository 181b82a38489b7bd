/* Gathers one shader engine's waves in memory, in their stored form, and saves them as rows.
 *
 * Calls come in the order of their times. One thread at a time. */
#pragma once

#include "engine/session/instruction-list.h"
#include "engine/session/occupancy.h"
#include "engine/session/writer.h"

typedef struct DrtWaveWriter DrtWaveWriter;

DrtWaveWriter *drt_wave_writer_new(void);
void drt_wave_writer_free(DrtWaveWriter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtWaveWriter, drt_wave_writer_free)

/* A place is a unit times DRT_UNIT_LANES, plus a lane. */
bool drt_wave_writer_is_running(const DrtWaveWriter *self, uint32_t place);

/* A wave that is running there ends first, with DRT_WAVE_NO_END. False, with nothing done, if the
 * engine has DRT_MAX_ENGINE_WAVES. */
bool drt_wave_writer_start(DrtWaveWriter *self, uint32_t place, int64_t time, DrtWaveFlags flags);

/* Where there has been no wave yet, it has run since before the trace. False, with nothing done, if
 * there has been one and none is running. */
bool drt_wave_writer_end(DrtWaveWriter *self, uint32_t place, int64_t time, DrtWaveFlags flags);

/* Of whichever wave is running there. It lasts as long as the writer. */
DrtInstructionList *drt_wave_writer_get_instructions(DrtWaveWriter *self, uint32_t place);
/* For a list that has no room. False if the wave or the engine has as many as it may. */
bool drt_wave_writer_make_room(DrtWaveWriter *self, DrtInstructionList *list);

/* Ends the trace, and the waves that are still running. Returns how many those are. */
uint32_t drt_wave_writer_close(DrtWaveWriter *self, int64_t time);

typedef struct {
    uint32_t number;
    const char *format;
    uint64_t clock_hz; /* 0 if it is not known */
    int64_t origin_ns;
    char *(*dup_unit_name)(uint32_t unit);
} DrtEngineDescription;

/* Once, after closing. With a clock, the occupancy also becomes a streaming counter. */
void drt_wave_writer_save(DrtWaveWriter *self, DrtWriter *writer, uint32_t stream,
                          const DrtEngineDescription *engine);

/* Ids count from 1, up to DRT_MAX_MARKERS. */
void drt_writer_add_marker(DrtWriter *writer, uint32_t stream, uint32_t id,
                           const DrtMarker *marker);

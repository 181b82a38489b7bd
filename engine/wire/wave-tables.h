/* The columns of a thread trace's tables, which tables.h describes. Times are cycles of the shader
 * clock, which each engine counts from the start of its own trace.
 *
 * Constants: any thread. */
#pragma once

/* A shader engine, whose id is its number. */
enum {
    DRT_ENGINE_FORMAT,
    DRT_ENGINE_CLOCK_HZ, /* these two only where the rate is known */
    DRT_ENGINE_ORIGIN_NS,
    DRT_ENGINE_END,
    DRT_ENGINE_WAVES,
    DRT_ENGINE_EARLY_WAVES, /* that were running when the trace began */
    DRT_ENGINE_WHOLE_WAVES, /* whose start and end were both seen; the next two are of those */
    DRT_ENGINE_LIFETIMES,
    DRT_ENGINE_LONGEST,
    DRT_ENGINE_FIRST, /* the first and the last cycle with a wave */
    DRT_ENGINE_LAST,
    DRT_ENGINE_BUSY,
    DRT_ENGINE_WAVE_CYCLES, /* the area under its occupancy */
    DRT_ENGINE_PEAK,
    DRT_ENGINE_TRACED_WAVES, /* that have instructions */
    DRT_ENGINE_TRACED_CYCLES,
};

/* Some SIMDs that work together. Its id is the engine times 256, plus its number. */
enum {
    DRT_WAVE_UNIT_NAME,
    DRT_WAVE_UNIT_WAVES,
    DRT_WAVE_UNIT_TRACED_WAVES,
};

/* A class of instructions in an engine's traced waves, with an id made likewise. */
enum {
    DRT_CLASS_INSTRUCTIONS,
    DRT_CLASS_CYCLES,
    DRT_CLASS_STALL_CYCLES,
};

/* What the driver wrote into the trace. */
enum {
    DRT_MARKER_QUEUE,
    DRT_MARKER_KIND, /* DrtKind */
    DRT_MARKER_DEPTH,
    DRT_MARKER_START,
    DRT_MARKER_END,
    DRT_MARKER_NAME,
};

/* A piece of a list of bytes: see engine/session/wave-coding.h. */
enum {
    DRT_WAVE_PAGE_DATA,
};

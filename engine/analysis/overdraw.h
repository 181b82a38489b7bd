/* The passes that shade each pixel many times, from a sample of a range's frames.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/analysis/frame-sample.h"
#include "engine/analysis/inquiry.h"

#define DRT_HEAVY_OVERDRAW 10

typedef struct {
    DrtFrameSample sample; /* none is read without pipeline.fragment_invocations */
    uint32_t heavy_passes;
    /* For a frame: their time, less the share that ordinary overdraw would take. */
    int64_t excess_ns;

    /* The one that has the most of that. */
    uint32_t pass;
    double ratio;
    int64_t pass_ns; /* for a frame */
    DrtEventRef event;
} DrtOverdraw;

DrtOverdraw drt_overdraw_read(const DrtInquiry *inquiry, uint32_t first, uint32_t count);

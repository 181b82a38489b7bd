/* The parts of an .rgp file's import, a file for each. What they cannot read they add to its
 * faults. Private to backends/amd. The writer's thread. */
#pragma once

#include "backends/amd/rgp.h"
#include "engine/formats/log.h"

#define DRT_RGP_STREAM 1

typedef struct {
    DrtLog *log;
    DrtRgp *rgp;
    uint64_t origin_ticks; /* of the GPU, at the session's time 0; or 0 if none is known */
    int64_t trace_ns;      /* when the tracing began, as nearly as is known; or DRT_UNMEASURED */
    int64_t end_ns;
} DrtRgpImport;

/* One frame is traced: a time that lies further from the origin is none. */
#define DRT_RGP_MAX_NS 600e9

/* DRT_UNMEASURED for a timestamp that the GPU never wrote. */
static inline int64_t drt_rgp_place(const DrtRgpImport *self, uint64_t ticks)
{
    const uint64_t hz = self->rgp->device.timestamp_hz;
    if (!hz || !self->origin_ticks || ticks < self->origin_ticks)
        return DRT_UNMEASURED;
    const double time_ns = (double)(ticks - self->origin_ticks) * 1e9 / (double)hz;
    return time_ns < DRT_RGP_MAX_NS ? (int64_t)(time_ns + 0.5) : DRT_UNMEASURED;
}

void drt_rgp_write_pipelines(DrtRgpImport *self);
/* Sets the origin, and fills in the frame's GPU times. */
void drt_rgp_write_queues(DrtRgpImport *import, DrtFrameMessage *frame);
void drt_rgp_write_counters(DrtRgpImport *self);

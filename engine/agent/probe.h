/* A probe is a program that writes on standard output what an agent would say of each device: its
 * counters, why it lacks others, and the plan for a choice of them, which is its one argument.
 *
 * It is a process of its own, so that a driver that crashes does not take the profiler with it.
 * It has one thread. */
#pragma once

#include "engine/agent/stream.h"

typedef struct {
    DrtConnection out;
    uint32_t stream;    /* of the last device, or 0 */
    const char *choice; /* or NULL */
} DrtProbe;

/* The whole of main(). */
int drt_probe_run(const char *choice, void (*examine)(DrtProbe *probe));

void drt_probe_add_device(DrtProbe *probe, const DrtStreamInfo *info);

/* On the last device, or before any on the API. */
void drt_probe_note(DrtProbe *probe, const char *text);

/* After the device's notes. */
void drt_probe_add_plan(DrtProbe *probe, DrtCounting *counting);

/* Reads a session's counters over time, and compares numbers. Main thread. */
#pragma once

#include "engine/analysis/counter-reader.h"

#define assert_near(value, expected, share)                                                        \
    g_assert_cmpfloat_with_epsilon(value, expected, fabs((double)(expected)) * (share) + 1e-12)

typedef struct {
    DrtSession *session;
    DrtCounters *counters; /* of stream 1 */
} Reading;

/* A session or a log, which must open. */
Reading open_reading(const char *path);
void clear_reading(Reading *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

/* The counter must have values. */
GArray *read_samples(const Reading *self, const char *id);
double read_mean(const Reading *self, const char *id);
double attribute(const Reading *self, const char *id, int64_t start_ns, int64_t end_ns);

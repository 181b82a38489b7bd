/* Timing for the session benchmarks. Any thread. */
#pragma once

#include <time.h>

/* The time that this thread ran, so that a busy machine changes the figures little. */
static inline double get_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double lap(double *since_ms)
{
    double start_ms = *since_ms;
    *since_ms = get_ms();
    return *since_ms - start_ms;
}

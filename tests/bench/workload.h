/* What a workload's program needs of its API. Main thread only. */
#pragma once

#include "tests/bench/shapes.h"

#include <glib.h>

#define WORKLOAD_FRAMES_IN_FLIGHT 2
#define WORKLOAD_PIXELS 512
#define WORKLOAD_MATERIALS 16 /* further pipelines repeat their shaders */

typedef struct {
    double frame_ms; /* the mean */
    double cpu_ms;   /* the mean time in recording and submitting, summed over the threads */
    double heavy_ns; /* the heavy draw's median by its own timestamps, or NAN */
    double rss_growth_bytes; /* of the peak, after the first tenth of a long run; else NAN */
} LoadTimes;

typedef struct {
    const char *device;
    bool is_software;
    char *layers; /* what lies between the program and the driver, for g_free() */
} Workload;

/* Each API's program has these. With timestamps, one is written after each command, and all are
 * read once their frame is done. */
extern const bool workload_is_opengl;
Workload workload_open(const Shape *shape, bool timestamps);
/* Draws warm_up + frames frames, and measures the later ones. */
LoadTimes workload_run(uint32_t cost, uint32_t warm_up, uint32_t frames);
void workload_close(void);

/* They share these. */
G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) void workload_fail(const char *format, ...);
/* Unlike getrusage(), this leaves out the peak of the process that started this one. */
double workload_get_peak_rss_bytes(void);

/* What the shaders are given for a draw. */
typedef struct {
    uint32_t index;
    float size; /* of the triangle, in clip space */
    uint32_t cost;
} WorkloadConstants;

WorkloadConstants workload_get_constants(const Shape *shape, uint32_t index, uint32_t cost);

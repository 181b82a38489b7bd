/* Draws one shape, frame after frame: re-recorded each time, with two frames in flight.
 *
 * Call it from one thread; it starts its own for a threaded shape. */
#pragma once

#include "tests/bench/screen.h"
#include "tests/bench/shapes.h"

#include <glib.h>

typedef struct Load Load;

typedef struct {
    double frame_ms; /* the mean */
    double cpu_ms;   /* the mean time in recording and submitting, summed over the threads */
    double heavy_ns; /* the heavy draw's median by its own timestamps, or NAN */
    double rss_growth_bytes; /* of the peak, after the first tenth of a long run; else NAN */
} LoadTimes;

/* With timestamps, one is written after each command, and all are read once their frame is done.
 * The screen may be NULL. */
Load *load_new(const Kit *kit, const Shape *shape, Screen *screen, bool timestamps);
void load_free(Load *load);

/* Draws warm_up + frames frames, and measures the later ones. */
LoadTimes load_run(Load *load, uint32_t cost, uint32_t warm_up, uint32_t frames);

/* Unlike getrusage(), this leaves out the peak of the process that started this one. */
double load_get_peak_rss_bytes(void);

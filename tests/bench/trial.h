/* One run of the workload: bare, under Drawtime or under a peer layer. What Drawtime recorded is
 * checked, so that no figure comes from a recording that skipped work.
 *
 * Main thread only. */
#pragma once

#include "tests/bench/shapes.h"

#include <gio/gio.h>

typedef struct {
    char *drawtime;
    char *workload;
    char *opengl_workload;
    char *peer_folder;
    char *output; /* the file that a trial saves to, and removes */
} Paths;

typedef struct {
    const char *name;
    bool timestamps;         /* the program's own */
    bool is_dormant;         /* under `drawtime run` */
    const char *mode;        /* recorded by Drawtime in this mode */
    const char *peer_mode;   /* under the peer, in this sampling mode */
    const char *peer_output; /* "trace" saves */
    const char *layer;       /* under this overlay, set up by the two variables */
    const char *variables[2][2];
} Variant;

typedef enum {
    FIGURE_FRAME_MS,
    FIGURE_CPU_MS,
    FIGURE_HEAVY_NS,
    FIGURE_PEAK_RSS_BYTES,
    FIGURE_RSS_GROWTH_BYTES,
    FIGURE_BYTES_PER_COMMAND,
    FIGURE_DETAILS_PER_S,
    FIGURE_REPORTED_OVERHEAD,
    FIGURE_COUNT
} Figure;

typedef struct {
    const Shape *shape;
    const Variant *variant;
    uint32_t cost;
    uint32_t frames;

    double figures[FIGURE_COUNT]; /* NAN where not measured */
} Trial;

gboolean trial_run(Trial *trial, const Paths *paths, GError **error);

typedef struct {
    char *device;
    bool is_software;
    uint32_t cost;
} Calibration;

gboolean trial_calibrate(const Shape *shape, const Paths *paths, Calibration *calibration,
                         GError **error);

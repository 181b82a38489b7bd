/* A value over time, summed up for each of some equal parts of a range, and the scale to draw it
 * at.
 *
 * Plain data and pure functions: any thread. */
#pragma once

#include "widgets/paint/axis.h"

/* NaN is no value. A column may have a mean without extremes, or the reverse. */
typedef struct {
    double min;
    double mean;
    double max;
} DrtGraphColumn;

typedef struct {
    const char *id; /* these two are the scene's */
    const char *description;
    uint32_t hue;
    int lanes; /* its height, with its title */
    DrtTimeRange range;
    DrtGraphColumn *columns; /* its own; none while it is far out of sight */
    guint column_count;
    int unit; /* for `format` */
    void (*format)(double value, int unit, char *text, size_t size_bytes);
} DrtGraph;

typedef struct {
    double bottom;
    double top;
} DrtGraphScale;

/* The columns that a span of time touches, as one. Its mean is fit for drawing only, unless the
 * span lies within one column. */
DrtGraphColumn drt_graph_merge(const DrtGraph *graph, DrtTimeRange time);

/* Round numbers that hold zero and every value in the view; both NaN if there is no value. */
DrtGraphScale drt_graph_get_scale(const DrtGraph *graph, DrtTimeRange view);

/* The column at a time, in words: "12 W", or "12 W (9 W – 15 W)" if it varies. NULL for none. */
char *drt_graph_dup_reading(const DrtGraph *graph, int64_t time_ns);

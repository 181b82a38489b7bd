/* Draws the graphs among a timeline's tracks, at a cost that follows the pixels.
 *
 * The painter's thread. */
#pragma once

#include "widgets/paint/painter.h"
#include "widgets/paint/timeline-layout.h"

/* A track that has a graph, with its top at y: its title, its scale, a line for the mean and a band
 * from min to max. */
void drt_paint_graph(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                     const DrtSceneTrack *track, int y);

/* A line at x through every graph in sight, with each one's value there. */
void drt_paint_graph_readings(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                              int x);

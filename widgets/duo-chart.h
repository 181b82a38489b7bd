/* Two series laid over each other, each in its colour: as lines, or as filled steps from 0.
 *
 * Main thread. */
#pragma once

#include "widgets/painted-widget.h"

typedef struct {
    const float *values[2]; /* either may be NULL */
    const char *names[2];
    guint count;
    gboolean is_filled;
    const char *ends[2]; /* the texts under its left and right end */
    int unit;
    /* Labels the scale of lines. */
    void (*format)(double value, int unit, char *text, size_t size_bytes);
    const char *empty; /* what to say without values */
} DrtDuo;

#define DRT_TYPE_DUO_CHART (drt_duo_chart_get_type())
G_DECLARE_FINAL_TYPE(DrtDuoChart, drt_duo_chart, DRT, DUO_CHART, DrtPaintedWidget)

/* It copies all. */
void drt_duo_chart_set(DrtDuoChart *self, const DrtDuo *duo);

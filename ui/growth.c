#include "ui/growth.h"

#include <glib.h>

uint64_t drt_growth_measure(DrtGrowth *self, int64_t now_us, uint64_t size_bytes)
{
    const int64_t begin_us = now_us - (int64_t)DRT_GROWTH_SPAN_S * G_USEC_PER_SEC;
    while (self->count > 2 && self->steps[1].time_us <= begin_us)
        memmove(self->steps, self->steps + 1, --self->count * sizeof *self->steps);

    const DrtGrowthStep *first = self->steps;
    const DrtGrowthStep *last = first + MAX(self->count, 1) - 1;
    if (self->count == 0 ||
        (self->count < G_N_ELEMENTS(self->steps) && size_bytes > last->size_bytes &&
         now_us - last->time_us >= G_USEC_PER_SEC)) {
        self->steps[self->count] = (DrtGrowthStep){now_us, size_bytes};
        last = &self->steps[self->count++];
    }
    if (last == first)
        return 0;
    /* The wait for the next step counts only once that is overdue. */
    const int64_t span_us = last->time_us - first->time_us;
    const int64_t overdue_us = MAX(now_us - last->time_us - span_us / (self->count - 1), 0);
    return (last->size_bytes - first->size_bytes) * G_USEC_PER_SEC / (span_us + overdue_us);
}

#include "backends/intel/oa-reports.h"

/* Where the top byte of a 40-bit A0 would be; the others' follow. */
#define TOP_BYTES_OFFSET 160
#define REASON_TIMER (1u << 19)

/* Counters of one bank and width that lie side by side. */
typedef struct {
    DrtOaBank bank;
    uint8_t first;
    uint8_t count;
    uint8_t word;
    uint8_t bits;
} Run;

#define B_AND_C                                                                                    \
    {DRT_OA_B, 0, 8, 48, 32},                                                                      \
    {                                                                                              \
        DRT_OA_C, 0, 8, 56, 32                                                                     \
    }

static const struct {
    uint32_t report_bytes;
    uint32_t i915_format;
    Run runs[11]; /* the time first; ended by a count of 0 */
} layouts[DRT_OA_LAYOUTS] = {
    [DRT_OA_HASWELL] = {256, 5, {{DRT_OA_TIME, 0, 1, 1, 32}, {DRT_OA_A, 0, 45, 3, 32}, B_AND_C}},
    [DRT_OA_GEN8] = {256,
                     10,
                     {{DRT_OA_TIME, 0, 1, 1, 32},
                      {DRT_OA_CLOCK, 0, 1, 3, 32},
                      {DRT_OA_A, 0, 32, 4, 40},
                      {DRT_OA_A, 32, 4, 36, 32},
                      B_AND_C}},
    [DRT_OA_XE_HPG] = {256,
                       12,
                       {{DRT_OA_TIME, 0, 1, 1, 32},
                        {DRT_OA_CLOCK, 0, 1, 3, 32},
                        {DRT_OA_A, 0, 4, 4, 32},
                        {DRT_OA_A, 4, 20, 8, 40},
                        {DRT_OA_A, 24, 4, 28, 32},
                        {DRT_OA_A, 28, 4, 32, 40},
                        {DRT_OA_A, 32, 5, 36, 32},
                        {DRT_OA_A, 37, 1, 46, 32},
                        B_AND_C}},
    [DRT_OA_XE2] = {576,
                    0,
                    {{DRT_OA_TIME, 0, 1, 2, 64},
                     {DRT_OA_CLOCK, 0, 1, 6, 64},
                     {DRT_OA_PEC, 0, 64, 8, 64}}},
};

uint32_t drt_oa_layout_get_report_bytes(DrtOaLayout layout)
{
    return layouts[layout].report_bytes;
}

uint32_t drt_oa_layout_get_i915_format(DrtOaLayout layout)
{
    return layouts[layout].i915_format;
}

static const Run *find_run(DrtOaLayout layout, DrtOaInput input)
{
    for (const Run *run = layouts[layout].runs; run->count; run++) {
        if (run->bank == input.bank && input.index - run->first < run->count)
            return run;
    }
    return NULL;
}

bool drt_oa_layout_has(DrtOaLayout layout, DrtOaInput input)
{
    return find_run(layout, input) != NULL;
}

uint32_t drt_oa_report_get_stamp(DrtOaLayout layout, const uint8_t *report)
{
    return drt_oa_load(report + layouts[layout].runs[0].word * sizeof(uint32_t));
}

bool drt_oa_report_is_by_timer(DrtOaLayout layout, const uint8_t *report)
{
    return layout == DRT_OA_HASWELL || drt_oa_load(report) & REASON_TIMER;
}

static DrtOaField locate(DrtOaLayout layout, DrtOaInput input)
{
    const Run *run = find_run(layout, input);
    const uint16_t offset = run->word * 4 + (input.index - run->first) * (run->bits == 64 ? 8 : 4);
    return run->bits == 64   ? (DrtOaField){offset, offset + 4, UINT32_MAX}
           : run->bits == 40 ? (DrtOaField){offset, TOP_BYTES_OFFSET + input.index, 0xff}
                             : (DrtOaField){offset};
}

void drt_oa_decoder_init(DrtOaDecoder *self, DrtOaLayout layout, const DrtOaInput *inputs,
                         uint32_t count, uint32_t period_ticks, bool is_steady,
                         DrtOaSampleFunc take, void *data)
{
    const uint64_t max_step_ticks = is_steady ? period_ticks * UINT64_C(3) / 2 : INT32_MAX;
    *self = (DrtOaDecoder){layout, period_ticks, MIN(max_step_ticks, INT32_MAX), take, data, count};
    for (uint32_t i = 0; i < count; i++)
        self->fields[i] = locate(layout, inputs[i]);
}

static void restart_sums(DrtOaDecoder *self)
{
    memset(self->sums, 0, self->count * sizeof *self->sums);
    self->start_ticks = self->ticks;
}

void drt_oa_decoder_flush(DrtOaDecoder *self)
{
    double counts[DRT_OA_MAX_INPUTS];
    for (uint32_t i = 0; i < self->count; i++)
        counts[i] = (double)self->sums[i];
    if (self->ticks > self->start_ticks)
        self->take(self->start_ticks, self->ticks, counts, self->data);
    restart_sums(self);
}

void drt_oa_decoder_lose(DrtOaDecoder *self)
{
    self->has_loss = true;
}

static void accumulate(DrtOaDecoder *self, const uint8_t *report)
{
    for (uint32_t i = 0; i < self->count; i++) {
        const DrtOaField *field = &self->fields[i];
        const uint64_t mask = (uint64_t)field->high_mask << 32 | UINT32_MAX;
        const uint64_t reading = drt_oa_load(report + field->low_offset) |
                                 (uint64_t)drt_oa_load(report + field->high_offset) << 32;
        self->sums[i] += (reading - self->readings[i]) & mask;
        self->readings[i] = reading;
    }
}

void drt_oa_decoder_add(DrtOaDecoder *self, const uint8_t *report)
{
    const uint32_t stamp = drt_oa_report_get_stamp(self->layout, report);
    const uint32_t step_ticks = self->has_report ? stamp - self->stamp : 0;
    const bool is_gap = self->has_report && (self->has_loss || step_ticks > self->max_step_ticks);
    if (is_gap)
        drt_oa_decoder_flush(self);
    accumulate(self, report);
    /* A time that runs backwards is no wrap, unless much may have been lost. */
    self->ticks += step_ticks <= INT32_MAX || self->has_loss ? step_ticks : 0;
    self->stamp = stamp;
    if (is_gap)
        self->take(self->start_ticks, self->ticks, NULL, self->data);

    if (is_gap || !self->has_report)
        restart_sums(self);
    else if (self->ticks - self->start_ticks >= self->period_ticks - self->period_ticks / 16 &&
             self->ticks > self->start_ticks)
        drt_oa_decoder_flush(self);
    self->has_report = true;
    self->has_loss = false;
}

/* Measures decoding reports and evaluating the preset 3D for each: with Intel's metric sets where
 * DRT_FIXTURES has them, and else with made-up ones. */
#include "backends/intel/oa-counters.h"
#include "backends/intel/sources.h"
#include "engine/counters/formula.h"
#include "engine/record/common-counters.h"
#include "engine/record/source-set.h"
#include "engine/session/formula-files.h"
#include "tests/backends/sources/intel/made-up.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define PERIOD 8192
#define REPORTS 65536 /* as many as the kernel's buffer holds */
#define ROUNDS 16
#define ROWS 256
#define TARGET_PER_S 1e6

typedef struct {
    DrtCatalogue *catalogue;
    DrtChoice choice;
    double columns[DRT_OA_MAX_INPUTS][ROWS]; /* by index in the catalogue */
    size_t rows;
    size_t values;
} Bench;

static void take(uint64_t start_ticks, uint64_t end_ticks, const double *counts, void *data)
{
    Bench *self = data;
    for (uint32_t i = 0; i < self->choice.measured_count; i++)
        self->columns[self->choice.measured[i]][self->rows] = counts[i];
    if (++self->rows < ROWS)
        return;
    self->rows = 0;
    for (uint32_t i = 0; i < self->choice.chosen_count; i++) {
        uint32_t count;
        const uint32_t *inputs =
            drt_catalogue_get_inputs(self->catalogue, self->choice.chosen[i], &count);
        const double *columns[DRT_OA_MAX_INPUTS];
        for (uint32_t j = 0; j < count; j++)
            columns[j] = self->columns[inputs[j]];
        double values[ROWS];
        drt_catalogue_evaluate(self->catalogue, self->choice.chosen[i],
                               &(DrtFormulaColumns){columns, .row_count = ROWS}, values);
        self->values += isfinite(values[ROWS - 1]) ? ROWS : 0;
    }
}

static void choose(Bench *self, const DrtOaCounters *counters, DrtOaInput *inputs)
{
    const DrtOaRow *rows = (const DrtOaRow *)counters->rows->data;
    for (guint i = 0; i < counters->rows->len; i++) {
        const DrtCounter counter = drt_source_describe(&drt_intel_oa_source, &rows[i].counter);
        drt_catalogue_add(self->catalogue, &counter);
    }
    drt_catalogue_add_formulas(self->catalogue, &counters->formulas);
    drt_catalogue_add_shipped(self->catalogue);
    drt_catalogue_compile(self->catalogue);
    drt_choice_init(&self->choice, self->catalogue, "3D");
    for (uint32_t i = 0; i < self->choice.measured_count; i++)
        inputs[i] = rows[self->choice.measured[i]].input;
}

static void measure(const Gpu *gpu, const char *folder)
{
    g_autofree char *path = g_strdup_printf("%s/oa-xml/%s/oa-%s.xml",
                                            g_getenv("DRT_FIXTURES") ?: "", folder, gpu->chipset);
    g_autofree char *text = NULL;
    const gboolean is_real = g_file_get_contents(path, &text, NULL, NULL);
    text = text ?: dup_metrics(gpu);
    g_autoptr(DrtOaMetrics) metrics = drt_oa_metrics_parse(text, strlen(text), NULL);
    const DrtOaDevice device = {
        drt_oa_chip_find(gpu->id), 1, gpu->tick_hz, UINT32_MAX, 96, 0xff, 1};
    g_autoptr(DrtOaCounters) counters =
        drt_oa_counters_new(drt_oa_metrics_get(metrics, 0), &device);
    g_autoptr(DrtCatalogue) catalogue = drt_catalogue_new();
    g_autofree Bench *self = g_new0(Bench, 1);
    DrtOaInput inputs[DRT_OA_MAX_INPUTS];
    self->catalogue = catalogue;
    choose(self, counters, inputs);

    const size_t report_bytes = drt_oa_layout_get_report_bytes(gpu->layout);
    g_autofree uint8_t *reports = g_malloc(report_bytes * (REPORTS + 1));
    Totals totals = make_late_totals(0);
    for (size_t i = 0; i <= REPORTS; i++, advance(&totals, PERIOD))
        write_report(gpu, &totals, reports + i * report_bytes);

    const clock_t start = clock();
    for (int round = 0; round < ROUNDS; round++) {
        DrtOaDecoder decoder;
        drt_oa_decoder_init(&decoder, gpu->layout, inputs, self->choice.measured_count, PERIOD,
                            true, take, self);
        for (size_t i = 0; i <= REPORTS; i++)
            drt_oa_decoder_add(&decoder, reports + i * report_bytes);
    }
    const double per_s = (double)ROUNDS * REPORTS * CLOCKS_PER_SEC / (double)(clock() - start);
    g_assert_cmpuint(self->values, ==, (size_t)ROUNDS * REPORTS * self->choice.chosen_count);
    printf("%-16s %s set, %2u counters of %2u inputs: %5.2f million reports/s of CPU time%s\n",
           device.chip->name, is_real ? "Intel's" : "made-up", self->choice.chosen_count,
           self->choice.measured_count, per_s / 1e6,
           per_s < TARGET_PER_S ? ", below the target" : "");
    drt_choice_finish(&self->choice);
}

int main(void)
{
    measure(&haswell, "igt-1.27.1");
    measure(&tiger_lake, "igt-1.27.1");
    measure(&alchemist, "mesa-25.0.7");
    measure(&meteor_lake, "igt-1.27.1");
    measure(&lunar_lake, "igt-xe");
    return 0;
}

/* The statistics of a comparison, on seeded noise: hundreds of rows that remember their past. */
#include "tests/engine/analysis/runs.h"

#include <math.h>

#define ROWS 200
#define PARTS 32
#define MOST_RUNS 8

typedef struct {
    const char *name;
    double noise;     /* of a part */
    double memory;    /* from one part to the next */
    double shift;     /* of all rows, from run to run */
    double scatter;   /* of each row, from run to run */
    uint32_t runs;    /* on each side */
    bool finds_plant; /* of 5 % in the first row */
} Setting;

static const Setting settings[] = {
    {"quiet", 0.005, 0.3, 0.005, 0.002, 1, true}, {"sluggish", 0.1, 0.7, 0.005, 0.002, 1},
    {"uneven", 0.005, 0.3, 0.005, 0.015, 1},      {"repeated", 0.01, 0.5, 0.005, 0.003, 3, true},
    {"unsteady", 0.01, 0.5, 0.05, 0.03, 4},
};

/* Returns how many rows stand out, and whether the first does. */
static uint32_t run_trial(const Setting *setting, GRand *random, double plant, bool *has_first)
{
    static double means[ROWS][MOST_RUNS];
    static DrtEvidence rows[ROWS];
    DrtEvidence *pointers[ROWS];
    double weights[PARTS];
    for (int i = 0; i < PARTS; i++)
        weights[i] = 1;
    DrtParts parts;
    drt_parts_init(&parts, weights, PARTS);
    for (int row = 0; row < ROWS; row++) {
        rows[row] = (DrtEvidence){means[row], .wave_count = parts.wave_count, {0.03}};
        pointers[row] = &rows[row];
    }
    for (uint32_t run = 0; run < 2 * setting->runs; run++) {
        const bool is_candidate = run >= setting->runs;
        const double shift = setting->shift * wander(random, 0, 0);
        for (int row = 0; row < ROWS; row++) {
            const double level = (1 + shift + setting->scatter * wander(random, 0, 0)) *
                                 (is_candidate && row == 0 ? 1 + plant : 1) / (1 + row % 10);
            double totals[PARTS];
            double waves[DRT_WAVES] = {0};
            double noise = wander(random, 0, 0);
            for (int i = 0; i < PARTS; i++) {
                noise = wander(random, noise, setting->memory);
                totals[i] = level * (1 + setting->noise * noise);
            }
            means[row][run] = drt_parts_estimate(&parts, totals, waves, NULL, 0);
            for (int i = 0; i < DRT_WAVES; i++)
                rows[row].waves[is_candidate][i] += waves[i] / setting->runs;
        }
    }
    drt_judge(&(DrtFamily){{setting->runs, setting->runs}, 0.01, true}, pointers, ROWS);
    uint32_t count = 0;
    for (int row = ROWS; row-- > 0;) {
        *has_first = fabs(rows[row].values[1] - rows[row].values[0]) > rows[row].margin;
        count += *has_first;
    }
    return count;
}

static void test_setting(const void *data)
{
    const Setting *setting = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const uint32_t trials = (g_test_thorough() ? 2000 : 120) / setting->runs;
    uint32_t alarms = 0;
    uint32_t found = 0;
    bool has_first;
    for (uint32_t i = 0; i < trials; i++)
        alarms += run_trial(setting, random, 0, &has_first) > 0;
    for (uint32_t i = 0; i < trials / 2 && setting->finds_plant; i++)
        found += run_trial(setting, random, 0.05, &has_first) && has_first;
    g_test_message("%u false alarms in %u", alarms, trials);
    g_assert_cmpuint(alarms * 20, <=, trials);
    if (setting->finds_plant)
        g_assert_cmpuint(found * 10, >=, trials / 2 * 9);
}

static void test_student(void)
{
    g_assert_cmpfloat_with_epsilon(drt_student_limit(1, 0.05), 12.706, 0.001);
    g_assert_cmpfloat_with_epsilon(drt_student_limit(2, 0.05), 4.303, 0.001);
    g_assert_cmpfloat_with_epsilon(drt_student_limit(5, 0.01), 4.032, 0.001);
    g_assert_cmpfloat_with_epsilon(drt_student_limit(8, 0.001), 5.041, 0.001);
    g_assert_cmpfloat_with_epsilon(drt_student_limit(60, 0.05), 2.000, 0.001);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/noise/student", test_student);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *path = g_strconcat("/noise/", settings[i].name, NULL);
        g_test_add_data_func(path, &settings[i], test_setting);
    }
    return g_test_run();
}

#include "engine/analysis/compare/noise.h"

#include <math.h>

#define MIN_PARTS 3
#define MAX_FREEDOM 64
#define RISK_STEPS 128
#define STEPS_TO_HALVE 4

/* An allowance is the limit for a difference of two runs, so this many of one run's deviations. */
#define ALLOWED_DEVIATIONS 3.0
/* Between single runs, noise slower than a run is taken to be as large as that within one. */
#define UNSEEN_NOISE 2.0

#define MIN_PEERS 5
/* A row speaks for its peers only if the clock's grain is a small part of it. */
#define PEER_ALLOWANCES 20
/* With single runs, real changes to many rows look like noise. So little of that is believed. */
#define MAX_GUESSED_DEVIATION 0.02
/* What its peers say of a row's scatter is worth so many more runs. */
#define PEER_FREEDOM 3

void drt_parts_init(DrtParts *self, const double *weights, uint32_t count)
{
    self->count = 0;
    self->total_weight = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (weights[i] > 0) {
            self->index[self->count] = i;
            self->weights[self->count++] = weights[i];
            self->total_weight += weights[i];
        }
    }
    self->wave_count = self->count < MIN_PARTS ? 0 : MIN(self->count - 1, DRT_WAVES);
    for (uint32_t i = 0; i < self->count; i++) {
        for (uint32_t wave = 0; wave < self->wave_count; wave++)
            self->cosines[i][wave] = G_SQRT2 * cos(G_PI * (wave + 1) * (i + 0.5) / self->count);
    }
}

double drt_parts_estimate(const DrtParts *self, const double *totals, double waves[DRT_WAVES],
                          float *course, uint32_t points)
{
    if (!self->count)
        return NAN;
    double mean = 0;
    for (uint32_t i = 0; i < self->count; i++)
        mean += totals[self->index[i]];
    mean /= self->total_weight;
    for (uint32_t i = 0; i < self->count; i++) {
        double residue = (totals[self->index[i]] - mean * self->weights[i]) / self->total_weight;
        for (uint32_t wave = 0; wave < self->wave_count; wave++)
            waves[wave] += residue * self->cosines[i][wave];
    }
    for (uint32_t point = 0; point < points; point++) {
        uint32_t i = (2 * point + 1) * self->count / (2 * points);
        course[point] += (float)(totals[self->index[i]] / self->weights[i]);
    }
    return mean;
}

/* The probability that |t| is below sqrt(freedom) tan(angle): a finite series. */
static double get_student_mass(uint32_t freedom, double angle)
{
    const double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1;
    double sum = 0;
    for (uint32_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

double drt_student_limit(uint32_t freedom, double risk)
{
    double low = 0;
    double high = G_PI_2;
    for (int i = 0; i < 50; i++) {
        double middle = (low + high) / 2;
        *(1 - get_student_mass(freedom, middle) > risk ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(high);
}

typedef struct {
    const DrtFamily *family;
    uint32_t run_count;
    /* These three are shares of a row's value, or their squares. */
    double shifts[2 * DRT_MAX_SIDE_RUNS]; /* of all rows in a run, from its side's mean */
    double shift_variance;
    double peer_variance; /* of one row from run to run, besides */
    uint32_t peer_count;
    float limits[MAX_FREEDOM + 1][RISK_STEPS];
} Court;

static double square(double value)
{
    return value * value;
}

/* The risk is rounded down, so that thousands of rows need few limits worked out. */
static double get_squared_limit(Court *self, uint32_t freedom, double risk)
{
    freedom = MIN(freedom, MAX_FREEDOM);
    int step = (int)MIN(ceil(STEPS_TO_HALVE * log2(self->family->risk / risk)), RISK_STEPS - 1);
    float *limit = &self->limits[freedom][MAX(step, 0)];
    if (*limit == 0)
        *limit = (float)drt_student_limit(freedom, self->family->risk *
                                                       exp2(-(double)step / STEPS_TO_HALVE));
    return square(*limit);
}

static int get_side(const Court *self, uint32_t run)
{
    return run >= self->family->runs[0];
}

typedef struct {
    double level;
    double spread;    /* the variance of the change, for a variance of 1 in each run */
    double within;    /* the variance of the change, by the noise within runs */
    double between;   /* the variance of one run, less the shifts */
    uint32_t freedom; /* of that */
} Scatter;

/* A scene's swings either stay as they are when the work gets slower, or grow with it. */
static double measure_within(const DrtEvidence *row)
{
    const double *values = row->values;
    double added = 0;
    double scaled = 0;
    for (uint32_t i = 0; i < row->wave_count; i++) {
        added += square(row->waves[1][i] - row->waves[0][i]) / row->wave_count;
        scaled +=
            square(row->waves[1][i] / values[1] - row->waves[0][i] / values[0]) / row->wave_count;
    }
    return MIN(values[0], values[1]) > 0 ? MIN(added, scaled * square(MAX(values[0], values[1])))
                                         : added;
}

static Scatter measure(const Court *self, DrtEvidence *row)
{
    uint32_t counts[2] = {0};
    double sums[2] = {0};
    for (uint32_t run = 0; run < self->run_count; run++) {
        if (!isnan(row->means[run])) {
            counts[get_side(self, run)]++;
            sums[get_side(self, run)] += row->means[run];
        }
    }
    for (int side = 0; side < 2; side++)
        row->values[side] = counts[side] ? sums[side] / counts[side] : NAN;
    if (!counts[0] || !counts[1])
        return (Scatter){NAN};

    Scatter scatter = {(fabs(row->values[0]) + fabs(row->values[1])) / 2,
                       1.0 / counts[0] + 1.0 / counts[1], .freedom = counts[0] + counts[1] - 2};
    scatter.within = measure_within(row);
    for (uint32_t run = 0; run < self->run_count && scatter.freedom; run++) {
        double expected = row->values[get_side(self, run)] * (1 + self->shifts[run]);
        if (!isnan(row->means[run]))
            scatter.between += square(row->means[run] - expected) / scatter.freedom;
    }
    return scatter;
}

static int compare_numbers(const void *first, const void *second)
{
    const double *a = first;
    const double *b = second;
    return (*a > *b) - (*a < *b);
}

static double take_median(double *values, uint32_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The median of an estimated variance, as a share of the true one (Wilson and Hilferty). */
static double get_median_share(uint32_t freedom)
{
    return pow(1 - 2.0 / (9 * freedom), 3);
}

static double get_relative_change(const DrtEvidence *row)
{
    return 2 * (row->values[1] - row->values[0]) / (row->values[1] + row->values[0]);
}

static void consult_peers(Court *self, DrtEvidence *const *rows, uint32_t count)
{
    g_autofree DrtEvidence **peers = g_new(DrtEvidence *, count);
    g_autofree double *values = g_new(double, count);
    uint32_t found = 0;
    uint32_t freedom = 0;
    for (uint32_t i = 0; i < count; i++) {
        freedom = measure(self, rows[i]).freedom;
        if (MIN(rows[i]->values[0], rows[i]->values[1]) >
            PEER_ALLOWANCES * rows[i]->allowance.amount)
            peers[found++] = rows[i];
    }
    if (found < MIN_PEERS)
        return;
    self->peer_count = found;

    for (uint32_t run = 0; run < self->run_count && freedom; run++) {
        if (isnan(peers[0]->means[run]))
            continue;
        for (uint32_t i = 0; i < found; i++)
            values[i] = peers[i]->means[run] / peers[i]->values[get_side(self, run)] - 1;
        self->shifts[run] = take_median(values, found);
        self->shift_variance += square(self->shifts[run]) / freedom;
    }
    for (uint32_t i = 0; i < found; i++)
        values[i] = get_relative_change(peers[i]);
    const double usual_change = take_median(values, found);
    for (uint32_t i = 0; i < found; i++) {
        Scatter scatter = measure(self, peers[i]);
        double seen = freedom
                          ? scatter.between / square(scatter.level)
                          : square(get_relative_change(peers[i]) - usual_change) / scatter.spread;
        values[i] = seen / get_median_share(MAX(freedom, 1)) -
                    scatter.within / scatter.spread / square(scatter.level);
    }
    self->peer_variance =
        CLAMP(take_median(values, found), 0, freedom ? INFINITY : square(MAX_GUESSED_DEVIATION));
}

/* Each source of noise has a limit of its own, since each is known to a different degree. */
static double find_margin(Court *self, const DrtEvidence *row, Scatter scatter, double risk)
{
    if (isnan(scatter.level) || (!row->wave_count && !scatter.freedom))
        return NAN;
    const double allowed =
        square(row->allowance.share * scatter.level) + square(row->allowance.amount);
    const double assumed = allowed / square(ALLOWED_DEVIATIONS);
    const double peers = self->peer_variance * square(scatter.level);
    double sum = allowed * scatter.spread / 2;
    if (row->wave_count)
        sum += get_squared_limit(self, row->wave_count, risk) * scatter.within *
               (scatter.freedom ? 1 : UNSEEN_NOISE);
    if (self->peer_count)
        sum += get_squared_limit(self, MAX(self->peer_count / 3, DRT_WAVES), risk) * peers *
               scatter.spread;
    if (!scatter.freedom)
        return sqrt(sum);

    /* A shift moves all rows at once, so it is one risk and not many. */
    const uint32_t freedom = MAX(scatter.freedom, 2);
    const double shift = self->shift_variance * square(scatter.level) - assumed;
    sum += get_squared_limit(self, freedom, self->family->risk) * MAX(shift, 0) * scatter.spread;

    /* Among many rows, some scatter twice as much as their peers by chance. */
    const double explained = (scatter.within / scatter.spread + peers) * (self->peer_count ? 2 : 1);
    sum += get_squared_limit(self, freedom + (self->peer_count ? PEER_FREEDOM : 0), risk) *
           MAX(scatter.between - explained - assumed, 0) * scatter.spread;
    return sqrt(sum);
}

void drt_judge(const DrtFamily *family, DrtEvidence *const *rows, uint32_t count)
{
    g_autofree Court *court = g_new0(Court, 1);
    court->family = family;
    court->run_count = family->runs[0] + family->runs[1];
    if (family->are_alike)
        consult_peers(court, rows, count);

    g_autofree Scatter *scatters = g_new(Scatter, count);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        scatters[i] = measure(court, rows[i]);
        total += scatters[i].level;
    }
    for (uint32_t i = 0; i < count; i++) {
        double share = 1.0 / count;
        if (family->are_alike && total > 0)
            share = (share + scatters[i].level / total) / 2;
        rows[i]->margin = find_margin(court, rows[i], scatters[i], family->risk * share);
    }
}

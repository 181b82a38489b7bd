#include "engine/counters/formula.h"

#include "engine/counters/private.h"

#include <math.h>

#define BATCH 16

typedef double Column[BATCH];

const uint32_t *drt_catalogue_get_inputs(const DrtCatalogue *self, uint32_t index, uint32_t *count)
{
    const DrtEntry *entry = &self->entries[index];
    *count = entry->counter.unavailable ? 0 : entry->counter.formula ? entry->input_count : 1;
    return entry->counter.formula ? entry->inputs : &entry->index;
}

/* Infinity is no value either: it must not come back as 0 from a later division. */
static inline double keep_finite(double value)
{
    return isfinite(value) ? value : NAN;
}

static void load(Column to, const double *from, size_t first, size_t count)
{
    for (size_t i = 0; i < BATCH; i++)
        to[i] = from && i < count ? keep_finite(from[first + i]) : NAN;
}

static inline double round_down(double value)
{
    const double whole = isnan(value) ? NAN : drt_round(value);
    return isgreater(whole, value) ? whole - 1 : whole;
}

/* Above this a double has lost its low bits. */
static inline bool has_bits(double value)
{
    return value >= 0 && value < 2 * DRT_ALL_WHOLE;
}

static double and_bits(double a, double b)
{
    return has_bits(a) && has_bits(b) ? (double)((uint64_t)a & (uint64_t)b) : NAN;
}

static double shift_bits(double value, double places)
{
    if (!has_bits(value) || places <= -64 || places >= 64)
        return NAN;
    return places < 0 ? (double)((uint64_t)value >> (int)-places)
                      : round_down(value) * (double)(UINT64_C(1) << (int)places);
}

#define EACH(column, result)                                                                       \
    for (size_t i = 0; i < BATCH; i++)                                                             \
        (column)[i] = (result);                                                                    \
    break

#define OF_BOTH(result) EACH(a, isunordered(a[i], b[i]) ? NAN : (result))

static void combine(DrtOp op, double *restrict a, const double *restrict b)
{
    switch (op) {
    case DRT_OP_ADD:
        EACH(a, keep_finite(a[i] + b[i]));
    case DRT_OP_SUBTRACT:
        EACH(a, keep_finite(a[i] - b[i]));
    case DRT_OP_MULTIPLY:
        EACH(a, keep_finite(a[i] * b[i]));
    case DRT_OP_DIVIDE: /* never by zero, which a program may have set to trap */
        EACH(a, keep_finite(a[i] / (b[i] == 0 ? NAN : b[i])));
    case DRT_OP_MIN:
        OF_BOTH(isless(a[i], b[i]) ? a[i] : b[i]);
    case DRT_OP_MAX:
        OF_BOTH(isgreater(a[i], b[i]) ? a[i] : b[i]);
    case DRT_OP_BIT_AND:
        OF_BOTH(and_bits(a[i], b[i]));
    case DRT_OP_SHIFT:
        OF_BOTH(shift_bits(a[i], b[i]));
    case DRT_OP_LESS:
        OF_BOTH(isless(a[i], b[i]));
    case DRT_OP_AT_MOST:
        OF_BOTH(islessequal(a[i], b[i]));
    case DRT_OP_GREATER:
        OF_BOTH(isgreater(a[i], b[i]));
    case DRT_OP_AT_LEAST:
        OF_BOTH(isgreaterequal(a[i], b[i]));
    case DRT_OP_EQUAL:
        OF_BOTH(a[i] == b[i]);
    case DRT_OP_UNEQUAL:
        OF_BOTH(a[i] != b[i]);
    case DRT_OP_AND:
        EACH(a, a[i] == 0 || b[i] == 0 ? 0 : a[i] * b[i]);
    default:
        EACH(a, a[i] == 1 || b[i] == 1 ? 1 : a[i] + b[i]);
    }
}

/* `top` is where the step's result goes, with its other operands above. */
static void run(const DrtStep *step, Column *top, const DrtFormulaColumns *columns, size_t first,
                size_t count)
{
    double *a = *top;
    switch (step->op) {
    case DRT_OP_NUMBER:
        EACH(a, step->number);
    case DRT_OP_INPUT:
        return load(a, columns->inputs[step->slot], first, count);
    case DRT_OP_ELAPSED:
        return load(a, columns->elapsed_ns, first, count);
    case DRT_OP_PIXELS:
        return load(a, columns->pixels, first, count);
    case DRT_OP_TIMES:
        a = *(top - step->slot);
        EACH(a, keep_finite(a[i] * step->number));
    case DRT_OP_OVER:
        a = *(top - step->slot);
        EACH(a, a[i] / step->number);
    case DRT_OP_ABS:
        EACH(a, signbit(a[i]) ? -a[i] : a[i]);
    case DRT_OP_ROUND:
        EACH(a, isnan(a[i]) ? NAN : drt_round(a[i]));
    case DRT_OP_FLOOR:
        EACH(a, round_down(a[i]));
    case DRT_OP_NOT:
        EACH(a, 1 - a[i]);
    case DRT_OP_IF:
        EACH(a, isnan(a[i]) ? NAN : top[a[i] == 1 ? 1 : 2][i]);
    default:
        combine(step->op, a, top[1]);
    }
}

void drt_catalogue_evaluate(const DrtCatalogue *self, uint32_t index,
                            const DrtFormulaColumns *columns, double *values)
{
    static const DrtStep itself = {.op = DRT_OP_INPUT};
    static const DrtStep nothing = {.op = DRT_OP_NUMBER, .number = NAN};
    const DrtEntry *entry = &self->entries[index];
    const DrtStep *steps = entry->counter.unavailable ? &nothing
                           : entry->counter.formula   ? entry->steps
                                                      : &itself;
    uint32_t step_count = steps == entry->steps ? entry->step_count : 1;

    Column stack[DRT_STACK_DEPTH];
    for (size_t first = 0; first < columns->row_count; first += BATCH) {
        size_t count = columns->row_count - first < BATCH ? columns->row_count - first : BATCH;
        int depth = 0;
        for (uint32_t i = 0; i < step_count; i++) {
            depth += drt_op_get_growth(steps[i].op);
            run(&steps[i], &stack[depth - 1], columns, first, count);
        }
        for (size_t i = 0; i < count; i++)
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): there is a step */
            values[first + i] = stack[0][i] + 0.0; /* which makes 0 of -0 */
    }
}

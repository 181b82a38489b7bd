#include "engine/counters/compiler.h"
#include "engine/counters/naming.h"
#include "engine/wire/translatable.h"

#define PRINT(self, ...)                                                                           \
    drt_pool_print((self)->catalogue, &(self)->catalogue->compiled, __VA_ARGS__)

static void complain(DrtCompiler *self, const char *at, const char *message)
{
    const DrtEntry *entry = self->entry;
    if (self->catalogue->problem_count < DRT_MAX_PROBLEMS)
        drt_catalogue_complain(
            self->catalogue, drt_place_advance(entry->place, entry->counter.formula, at), message);
}

void drt_compiler_fail(DrtCompiler *self, const char *at, const char *message)
{
    if (self->failed)
        return;
    complain(self, at, message);
    self->failed = true;
    self->lack = PRINT(self, N_("Its formula has a fault. %s"), message);
}

void drt_compiler_emit(DrtCompiler *self, DrtStep step)
{
    if (self->step_count < DRT_MAX_FORMULA_STEPS)
        self->steps[self->step_count++] = step;
    else
        drt_compiler_fail(self, self->token.start,
                          N_("The formula takes over 4096 steps, with those that it uses."));
}

void drt_compiler_expect(DrtCompiler *self, const char *at, DrtType type, bool truth)
{
    if (type.truth != truth)
        drt_compiler_fail(self, at,
                          truth ? N_("This needs a condition, such as x > 0, and has a number.")
                                : N_("This needs a number, and has a condition. Write "
                                     "if(condition, 1, 0)."));
}

static void rest_on(DrtCompiler *self, const char *at, const char *name, unsigned samplings)
{
    self->entry->samplings |= samplings;
    if (self->entry->samplings == (1 << DRT_SAMPLING_DISCRETE | 1 << DRT_SAMPLING_STREAMING))
        drt_compiler_fail(
            self, at,
            PRINT(self,
                  N_("%s is %s, and the rest of this counter is not. Values for draws and values "
                     "over time cannot be mixed."),
                  name,
                  drt_sampling_name(samplings == 1 << DRT_SAMPLING_DISCRETE
                                        ? DRT_SAMPLING_DISCRETE
                                        : DRT_SAMPLING_STREAMING)));
}

static DrtType get_type(DrtUnit unit, bool integer)
{
    return (DrtType){.dimension = drt_dimension_of(unit), .integer = integer};
}

DrtType drt_compile_lacking(DrtCompiler *self, const char *at, const char *name)
{
    if (!self->entry->shipped && !self->failed)
        complain(self, at,
                 PRINT(self, N_("There is no counter or constant named %s on this device."), name));
    if (!self->lack)
        self->lack = PRINT(self, N_("It needs %s, which this device does not offer."), name);
    return (DrtType){.unknown = true};
}

static void report_cycle(DrtCompiler *self, const char *at, const DrtEntry *used)
{
    const char *own = self->entry->counter.id;
    drt_compiler_fail(self, at,
                      used == self->entry
                          ? PRINT(self, N_("%s is defined by itself."), own)
                          : PRINT(self, N_("%s uses %s, whose formula leads back to %s."), own,
                                  used->counter.id, own));
}

static DrtType use_counter(DrtCompiler *self, const char *at, const DrtEntry *used)
{
    const DrtCounter *counter = &used->counter;
    if (counter->formula && used->state != DRT_ENTRY_DONE) {
        report_cycle(self, at, used);
        return (DrtType){.unknown = true};
    }
    rest_on(self, at, counter->id,
            counter->formula ? used->samplings : 1u << counter->traits.sampling);
    if (counter->unavailable && !self->lack)
        self->lack = counter->formula
                         ? PRINT(self, N_("It needs %s, which is unavailable."), counter->id)
                         : PRINT(self, N_("It needs %s. %s"), counter->id, counter->unavailable);

    if (!counter->formula)
        drt_compiler_emit(self, (DrtStep){.op = DRT_OP_INPUT, .counter = used->index});
    for (uint32_t i = 0; i < used->step_count; i++)
        drt_compiler_emit(self, used->steps[i]);
    DrtType type = get_type(counter->traits.unit, counter->traits.type == DRT_COUNTER_INTEGER);
    type.unknown = counter->formula && counter->unavailable;
    return type;
}

DrtType drt_compile_name(DrtCompiler *self, const char *at, const char *name)
{
    if (strcmp(name, "elapsed") == 0) {
        drt_compiler_emit(self, (DrtStep){.op = DRT_OP_ELAPSED});
        return get_type(DRT_UNIT_NANOSECONDS, true);
    }
    if (strcmp(name, "pixels") == 0) {
        rest_on(self, at, name, 1 << DRT_SAMPLING_DISCRETE);
        drt_compiler_emit(self, (DrtStep){.op = DRT_OP_PIXELS});
        return get_type(DRT_UNIT_COUNT, true);
    }
    uint32_t index = drt_catalogue_find_id(self->catalogue, name);
    if (index != DRT_NO_COUNTER)
        return use_counter(self, at, &self->catalogue->entries[index]);
    const DrtConstant *constant = drt_catalogue_find_constant(self->catalogue, name);
    if (!constant)
        return drt_compile_lacking(self, at, name);
    drt_compiler_emit(self, (DrtStep){.op = DRT_OP_NUMBER, .number = constant->value});
    return get_type(constant->unit, drt_is_whole(constant->value));
}

/* Multiplying and dividing by a power of ten are exact where multiplying by 0.01 is not. */
static void rescale(DrtCompiler *self, DrtType *type, uint16_t below_top, int exponent)
{
    int change = type->dimension.exponent - exponent;
    if (change)
        drt_compiler_emit(self, (DrtStep){.op = change > 0 ? DRT_OP_TIMES : DRT_OP_OVER,
                                          .number = drt_power_of_ten(abs(change)),
                                          .slot = below_top});
    type->integer &= change >= 0;
    type->dimension.exponent = exponent;
}

static const char *name_unit(const DrtType *type)
{
    DrtUnit unit = drt_dimension_get_unit(&type->dimension);
    return unit == DRT_UNIT_COUNT ? N_("plain numbers") : drt_unit_name(unit);
}

static void lend_unit(const DrtType *from, DrtType *to)
{
    if (!to->bare || from->bare)
        return;
    DrtUnit unit = drt_dimension_get_unit(&from->dimension);
    to->dimension = from->dimension;
    to->dimension.exponent = unit < DRT_UNITS ? drt_dimension_of(unit).exponent : 0;
}

/* Brings the two columns on top to one unit. */
static void align(DrtCompiler *self, const char *at, DrtType *a, DrtType *b)
{
    lend_unit(a, b);
    lend_unit(b, a);
    if (!drt_dimensions_agree(&a->dimension, &b->dimension))
        drt_compiler_fail(self, at,
                          PRINT(self, N_("The units differ: %s on one side, %s on the other."),
                                name_unit(a), name_unit(b)));
    if (a->dimension.exponent > b->dimension.exponent)
        rescale(self, a, 1, b->dimension.exponent);
    else
        rescale(self, b, 0, a->dimension.exponent);
}

DrtType drt_compile_binary(DrtCompiler *self, const char *at, DrtOp op, DrtType a, DrtType b)
{
    bool is_logic = op == DRT_OP_AND || op == DRT_OP_OR;
    bool is_product = op == DRT_OP_MULTIPLY || op == DRT_OP_DIVIDE;
    bool unknown = a.unknown || b.unknown;
    drt_compiler_expect(self, at, a, is_logic);
    drt_compiler_expect(self, at, b, is_logic);
    if (is_product && !self->failed &&
        !drt_dimension_combine(&a.dimension, &b.dimension, op == DRT_OP_DIVIDE ? -1 : 1))
        drt_compiler_fail(self, at, N_("A unit is raised to too high a power."));
    if (!is_product && !is_logic && !unknown)
        align(self, at, &a, &b);
    drt_compiler_emit(self, (DrtStep){.op = op});

    if (op >= DRT_OP_LESS && op <= DRT_OP_OR)
        return (DrtType){.truth = true};
    return (DrtType){
        .dimension = a.dimension,
        .integer = a.integer && b.integer && op != DRT_OP_DIVIDE,
        .bare = a.bare && b.bare,
        .unknown = unknown,
        .hundred = (a.hundred && (is_product || !a.bare)) ||
                   (b.hundred && op != DRT_OP_DIVIDE && (is_product || !b.bare)),
    };
}

DrtUnit drt_compiler_get_unit(DrtCompiler *self, const char *at, DrtType type)
{
    DrtUnit unit = type.unknown ? DRT_UNIT_COUNT : drt_dimension_get_unit(&type.dimension);
    if (unit == DRT_UNITS)
        drt_compiler_fail(self, at,
                          N_("No unit fits the result. Drop an input's unit with number(x)."));
    if (unit == DRT_UNITS || (unit == DRT_UNIT_COUNT && !type.integer))
        return DRT_UNIT_RATIO;
    return unit;
}

DrtType drt_compile_in_unit(DrtCompiler *self, const char *at, DrtType type, DrtUnit unit)
{
    DrtType wanted = get_type(unit, true);
    drt_compiler_expect(self, at, type, false);
    if (type.unknown)
        return type;
    lend_unit(&wanted, &type);
    if (!drt_dimensions_agree(&type.dimension, &wanted.dimension))
        drt_compiler_fail(self, at,
                          PRINT(self, N_("The formula gives %s, but the counter's unit is %s."),
                                name_unit(&type), drt_unit_name(unit)));
    else if (unit == DRT_UNIT_PERCENT && type.hundred && type.dimension.exponent == 0)
        drt_compiler_fail(self, at,
                          N_("The unit percent multiplies by 100 itself. Leave out the 100, or if "
                             "it is meant, write it as 10 * 10."));
    rescale(self, &type, 0, wanted.dimension.exponent);
    return type;
}

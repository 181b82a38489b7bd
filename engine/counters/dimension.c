#include "engine/counters/dimension.h"

#include "engine/counters/naming.h"
#include "engine/counters/private.h"
#include "engine/wire/translatable.h"

#define MAX_POWER 100

enum {
    SECONDS,
    BYTES,
    CYCLES,
    WATTS,
    VOLTS,
    CELSIUS,
    RPM
};

static const struct {
    const char *name;
    DrtDimension dimension;
} units[DRT_UNITS] = {
    [DRT_UNIT_COUNT] = {"count"},
    [DRT_UNIT_RATIO] = {"ratio"},
    [DRT_UNIT_PERCENT] = {"percent", {.exponent = -2}},
    [DRT_UNIT_NANOSECONDS] = {"nanoseconds", {{[SECONDS] = 1}, -9}},
    [DRT_UNIT_BYTES] = {"bytes", {{[BYTES] = 1}}},
    [DRT_UNIT_BYTES_PER_SECOND] = {"bytes_per_second", {{[SECONDS] = -1, [BYTES] = 1}}},
    [DRT_UNIT_PER_SECOND] = {"per_second", {{[SECONDS] = -1}}},
    [DRT_UNIT_HERTZ] = {"hertz", {{[SECONDS] = -1, [CYCLES] = 1}}},
    [DRT_UNIT_CYCLES] = {"cycles", {{[CYCLES] = 1}}},
    [DRT_UNIT_WATTS] = {"watts", {{[WATTS] = 1}}},
    [DRT_UNIT_VOLTS] = {"volts", {{[VOLTS] = 1}}},
    [DRT_UNIT_AMPERES] = {"amperes", {{[WATTS] = 1, [VOLTS] = -1}}},
    [DRT_UNIT_CELSIUS] = {"celsius", {{[CELSIUS] = 1}}},
    [DRT_UNIT_RPM] = {"rpm", {{[RPM] = 1}}},
};

static const struct {
    const char *word;
    DrtUnit unit;
    double factor;
} suffixes[] = {
    {"ns", DRT_UNIT_NANOSECONDS, 1},   {"us", DRT_UNIT_NANOSECONDS, 1e3},
    {"ms", DRT_UNIT_NANOSECONDS, 1e6}, {"s", DRT_UNIT_NANOSECONDS, 1e9},
    {"kb", DRT_UNIT_BYTES, 1e3},       {"mb", DRT_UNIT_BYTES, 1e6},
    {"gb", DRT_UNIT_BYTES, 1e9},       {"kib", DRT_UNIT_BYTES, 1 << 10},
    {"mib", DRT_UNIT_BYTES, 1 << 20},  {"gib", DRT_UNIT_BYTES, 1 << 30},
    {"hz", DRT_UNIT_HERTZ, 1},         {"mhz", DRT_UNIT_HERTZ, 1e6},
    {"ghz", DRT_UNIT_HERTZ, 1e9},      {"%", DRT_UNIT_PERCENT, 1},
};

const char *drt_unit_name(DrtUnit unit)
{
    return unit < DRT_UNITS ? units[unit].name : N_("other units");
}

DrtDimension drt_dimension_of(DrtUnit unit)
{
    return units[unit].dimension;
}

bool drt_dimensions_agree(const DrtDimension *a, const DrtDimension *b)
{
    return memcmp(a->powers, b->powers, sizeof a->powers) == 0;
}

bool drt_dimension_combine(DrtDimension *self, const DrtDimension *other, int sign)
{
    self->exponent += sign * other->exponent;
    bool sane = abs(self->exponent) <= MAX_POWER;
    for (unsigned i = 0; i < DRT_BASE_UNITS; i++) {
        self->powers[i] += sign * other->powers[i];
        sane &= abs(self->powers[i]) <= MAX_POWER;
    }
    return sane;
}

DrtUnit drt_dimension_get_unit(const DrtDimension *self)
{
    DrtUnit unit = 0;
    while (unit < DRT_UNITS && !drt_dimensions_agree(self, &units[unit].dimension))
        unit++;
    return unit == DRT_UNIT_COUNT && self->exponent == -2 ? DRT_UNIT_PERCENT : unit;
}

bool drt_suffix_find(const char *word, DrtUnit *unit, double *factor)
{
    *factor = 1;
    for (*unit = 0; *unit < DRT_UNITS; ++*unit) {
        if (strcmp(word, units[*unit].name) == 0)
            return true;
    }
    for (size_t i = 0; i < DRT_LENGTH(suffixes); i++) {
        if (strcmp(word, suffixes[i].word) == 0) {
            *unit = suffixes[i].unit;
            *factor = suffixes[i].factor;
            return true;
        }
    }
    return false;
}

double drt_power_of_ten(int exponent)
{
    double power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

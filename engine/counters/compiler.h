/* Compiles one formula: parse.c reads it, and typing.c checks each operation and writes its steps.
 *
 * After the first fault nothing more is read. A name that is lacking is no such fault: the rest is
 * still checked, as far as that can be done without its unit.
 *
 * Private to engine/counters. The catalogue's thread. */
#pragma once

#include "engine/counters/formula.h"
#include "engine/counters/private.h"
#include "engine/counters/token.h"

typedef struct {
    DrtDimension dimension;
    bool truth; /* the result of a comparison */
    bool integer;
    bool bare;    /* made of numbers without units: it takes the unit of what it is set against */
    bool unknown; /* it rests on a name that is lacking */
    bool hundred; /* it is a bare 100, or a product with one */
} DrtType;

typedef struct {
    DrtCatalogue *catalogue;
    DrtEntry *entry;
    DrtToken token;
    unsigned depth;
    bool failed;
    const char *lack; /* why the counter is unavailable although its formula is sound */
    uint32_t step_count;
    DrtStep steps[DRT_MAX_FORMULA_STEPS];
} DrtCompiler;

/* `at` points into the formula. */
void drt_compiler_fail(DrtCompiler *self, const char *at, const char *message);
void drt_compiler_emit(DrtCompiler *self, DrtStep step);

/* Each of these leaves its result on the stack, and gives its type. */
DrtType drt_compile_formula(DrtCompiler *self);
DrtType drt_compile_name(DrtCompiler *self, const char *at, const char *name);
DrtType drt_compile_lacking(DrtCompiler *self, const char *at, const char *name);
DrtType drt_compile_binary(DrtCompiler *self, const char *at, DrtOp op, DrtType a, DrtType b);
DrtType drt_compile_in_unit(DrtCompiler *self, const char *at, DrtType type, DrtUnit unit);

/* The unit that it is shown in; a fault if there is none. */
DrtUnit drt_compiler_get_unit(DrtCompiler *self, const char *at, DrtType type);
void drt_compiler_expect(DrtCompiler *self, const char *at, DrtType type, bool truth);

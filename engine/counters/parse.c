/* The grammar of formulas, by precedence climbing. */
#include "engine/counters/compiler.h"
#include "engine/wire/translatable.h"

#include <stdio.h>

enum {
    EITHER = 1,
    BOTH,
    NEGATION,
    COMPARISON,
    SUM,
    PRODUCT,
    SIGN
};

static const struct {
    const char *word;
    DrtOp op;
    int precedence;
} operators[] = {
    {"or", DRT_OP_OR, EITHER},
    {"and", DRT_OP_AND, BOTH},
    {"<", DRT_OP_LESS, COMPARISON},
    {"<=", DRT_OP_AT_MOST, COMPARISON},
    {">", DRT_OP_GREATER, COMPARISON},
    {">=", DRT_OP_AT_LEAST, COMPARISON},
    {"==", DRT_OP_EQUAL, COMPARISON},
    {"!=", DRT_OP_UNEQUAL, COMPARISON},
    {"+", DRT_OP_ADD, SUM},
    {"-", DRT_OP_SUBTRACT, SUM},
    {"*", DRT_OP_MULTIPLY, PRODUCT},
    {"/", DRT_OP_DIVIDE, PRODUCT},
};

static DrtType parse(DrtCompiler *self, int precedence);

static void refuse(DrtCompiler *self, const char *message)
{
    drt_compiler_fail(self, self->token.start, message);
}

static void advance(DrtCompiler *self)
{
    drt_token_read(&self->token, self->token.end);
    if (self->token.kind == DRT_TOKEN_FAULT)
        refuse(self, self->token.fault);
}

static bool accept(DrtCompiler *self, const char *word)
{
    if (self->failed || strcmp(self->token.word, word) != 0)
        return false;
    advance(self);
    return true;
}

static void require(DrtCompiler *self, const char *word, const char *message)
{
    if (!accept(self, word))
        refuse(self, message);
}

static DrtType parse_number(DrtCompiler *self)
{
    double number = self->token.number;
    DrtType type = {.bare = true, .hundred = number == 100};
    DrtUnit unit;
    double factor;
    advance(self);
    if (drt_suffix_find(self->token.word, &unit, &factor)) {
        type = (DrtType){.dimension = drt_dimension_of(unit)};
        number *= factor;
        advance(self);
    }
    type.integer = drt_is_whole(number);
    drt_compiler_emit(self, (DrtStep){.op = DRT_OP_NUMBER, .number = number});
    return type;
}

/* The values of min(), max(), sum() or mean() so far. */
typedef struct {
    DrtOp op;
    DrtType type;
    uint32_t count;
} Fold;

static void fold_in(DrtCompiler *self, const char *at, Fold *fold, DrtType type)
{
    drt_compiler_expect(self, at, type, false);
    fold->type = fold->count++ ? drt_compile_binary(self, at, fold->op, fold->type, type) : type;
}

static void fold_instances(DrtCompiler *self, Fold *fold)
{
    const char *at = self->token.start;
    uint32_t count = fold->count;
    const size_t length = strlen(self->token.word);
    for (uint32_t i = 0; i < self->catalogue->count; i++) {
        const DrtCounter *counter = drt_catalogue_get(self->catalogue, i);
        if (counter->formula || strncmp(counter->id, self->token.word, length) != 0)
            continue;
        const char *number = counter->id + length;
        if (!number[strspn(number, "0123456789")])
            fold_in(self, at, fold, drt_compile_name(self, at, counter->id));
    }
    char id[DRT_MAX_ID_BYTES + 1];
    snprintf(id, sizeof id, "%s*", self->token.word);
    if (fold->count == count)
        fold_in(self, at, fold, drt_compile_lacking(self, at, id));
    advance(self);
}

static Fold parse_list(DrtCompiler *self, DrtOp op)
{
    Fold fold = {.op = op};
    do {
        const char *at = self->token.start;
        if (self->token.kind == DRT_TOKEN_INSTANCES)
            fold_instances(self, &fold);
        else
            fold_in(self, at, &fold, parse(self, EITHER));
    } while (accept(self, ","));
    return fold;
}

static DrtType parse_fold(DrtCompiler *self, DrtOp op)
{
    return parse_list(self, op).type;
}

static DrtType parse_mean(DrtCompiler *self, DrtOp op)
{
    Fold fold = parse_list(self, op);
    drt_compiler_emit(self, (DrtStep){.op = DRT_OP_OVER, .number = fold.count});
    fold.type.integer = false;
    return fold.type;
}

static DrtType parse_if(DrtCompiler *self, DrtOp op)
{
    const char *form = N_("Expected a comma: write if(condition, value, other value).");
    const char *at = self->token.start;
    drt_compiler_expect(self, at, parse(self, EITHER), true);
    require(self, ",", form);
    DrtType first = parse(self, EITHER);
    require(self, ",", form);
    at = self->token.start;
    return drt_compile_binary(self, at, op, first, parse(self, EITHER));
}

static DrtType parse_abs(DrtCompiler *self, DrtOp op)
{
    const char *at = self->token.start;
    DrtType type = parse(self, EITHER);
    drt_compiler_expect(self, at, type, false);
    drt_compiler_emit(self, (DrtStep){.op = op});
    return type;
}

static DrtType parse_plain_number(DrtCompiler *self, DrtOp op)
{
    const char *at = self->token.start;
    DrtType type = parse(self, EITHER);
    type = drt_compile_in_unit(self, at, type, drt_compiler_get_unit(self, at, type));
    return (DrtType){.integer = type.integer, .unknown = type.unknown};
}

/* In the unit that it is shown in. */
static DrtType parse_floor(DrtCompiler *self, DrtOp op)
{
    const char *at = self->token.start;
    DrtType type = parse(self, EITHER);
    type = drt_compile_in_unit(self, at, type, drt_compiler_get_unit(self, at, type));
    drt_compiler_emit(self, (DrtStep){.op = op});
    type.integer = true;
    return type;
}

static DrtType parse_bits(DrtCompiler *self, DrtOp op)
{
    const DrtType first = parse_plain_number(self, op);
    require(self, ",", N_("Expected a comma: this function takes two values."));
    const DrtType second = parse_plain_number(self, op);
    drt_compiler_emit(self, (DrtStep){.op = op});
    return (DrtType){.integer = true, .unknown = first.unknown || second.unknown};
}

static const struct {
    const char *name;
    DrtType (*parse)(DrtCompiler *self, DrtOp op);
    DrtOp op;
} functions[] = {
    {"min", parse_fold, DRT_OP_MIN},
    {"max", parse_fold, DRT_OP_MAX},
    {"sum", parse_fold, DRT_OP_ADD},
    {"mean", parse_mean, DRT_OP_ADD},
    {"if", parse_if, DRT_OP_IF},
    {"abs", parse_abs, DRT_OP_ABS},
    {"number", parse_plain_number},
    {"floor", parse_floor, DRT_OP_FLOOR},
    {"bitand", parse_bits, DRT_OP_BIT_AND},
    {"shift", parse_bits, DRT_OP_SHIFT},
};

static DrtType parse_name(DrtCompiler *self)
{
    DrtToken name = self->token;
    advance(self);
    if (!accept(self, "("))
        return drt_compile_name(self, name.start, name.word);
    for (size_t i = 0; i < DRT_LENGTH(functions); i++) {
        if (strcmp(name.word, functions[i].name) == 0) {
            DrtType type = functions[i].parse(self, functions[i].op);
            require(self, ")", N_("Expected \")\" to end the function's values."));
            return type;
        }
    }
    drt_compiler_fail(
        self, name.start,
        N_("The functions are min, max, sum, mean, abs, floor, bitand, shift, if and number."));
    return (DrtType){.unknown = true};
}

static DrtType parse_operand(DrtCompiler *self)
{
    const char *at = self->token.start;
    DrtType type = {.unknown = true};
    if (accept(self, "(")) {
        type = parse(self, EITHER);
        require(self, ")", N_("Expected \")\"."));
    } else if (accept(self, "-")) {
        type = parse(self, SIGN);
        drt_compiler_expect(self, at, type, false);
        drt_compiler_emit(self, (DrtStep){.op = DRT_OP_TIMES, .number = -1});
    } else if (accept(self, "not")) {
        type = parse(self, NEGATION);
        drt_compiler_expect(self, at, type, true);
        drt_compiler_emit(self, (DrtStep){.op = DRT_OP_NOT});
    } else if (self->token.kind == DRT_TOKEN_NUMBER) {
        type = parse_number(self);
    } else if (self->token.kind == DRT_TOKEN_NAME) {
        type = parse_name(self);
    } else if (self->token.kind == DRT_TOKEN_INSTANCES) {
        refuse(self,
               N_("Instances are several values. Put them in sum(), mean(), min() or max()."));
    } else {
        refuse(self, N_("Expected a number, a name or \"(\"."));
    }
    return type;
}

static DrtType parse(DrtCompiler *self, int precedence)
{
    if (self->depth > DRT_MAX_FORMULA_DEPTH)
        drt_compiler_fail(self, self->token.start,
                          N_("The formula is nested over 32 deep. Make a counter of a part."));
    if (self->failed)
        return (DrtType){.unknown = true};
    self->depth++;
    DrtType type = parse_operand(self);
    for (size_t i = 0; i < DRT_LENGTH(operators);) {
        const char *at = self->token.start;
        if (operators[i].precedence >= precedence && accept(self, operators[i].word)) {
            DrtType right = parse(self, operators[i].precedence + 1);
            type = drt_compile_binary(self, at, operators[i].op, type, right);
            i = 0;
        } else {
            i++;
        }
    }
    self->depth--;
    return type;
}

DrtType drt_compile_formula(DrtCompiler *self)
{
    self->token.end = self->entry->counter.formula;
    advance(self);
    DrtType type = parse(self, EITHER);
    if (self->token.kind != DRT_TOKEN_END)
        refuse(self, N_("Expected an operator, or the end of the formula."));
    return type;
}

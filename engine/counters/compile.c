/* Compiles a catalogue's formulas, each after those that it uses. */
#include "engine/counters/compiler.h"
#include "engine/wire/each.h"
#include "engine/wire/translatable.h"

#define MAX_TOTAL_STEPS (1u << 20)

static void fail_limit(DrtCompiler *self, const char *message)
{
    drt_compiler_fail(self, self->entry->counter.formula, message);
}

/* Lists the inputs, and keeps the steps if they are within the limits. */
static void keep_steps(DrtCompiler *self)
{
    DrtCatalogue *catalogue = self->catalogue;
    DrtEntry *entry = self->entry;
    uint32_t inputs[DRT_MAX_FORMULA_INPUTS];
    uint32_t input_count = 0;
    int depth = 0;
    DRT_FOR_EACH (DrtStep, step, self->steps, self->step_count) {
        depth += drt_op_get_growth(step->op);
        if (depth > DRT_STACK_DEPTH)
            return fail_limit(self,
                              N_("The formula is nested too deeply, with those that it uses."));
        if (step->op != DRT_OP_INPUT)
            continue;
        step->slot = 0;
        while (step->slot < input_count && inputs[step->slot] != step->counter)
            step->slot++;
        if (step->slot == DRT_MAX_FORMULA_INPUTS)
            return fail_limit(self, N_("The formula needs over 512 counters."));
        inputs[step->slot] = step->counter;
        input_count += step->slot == input_count;
        int64_t period_ns = catalogue->entries[step->counter].counter.period_ns;
        if (period_ns > entry->counter.period_ns)
            entry->counter.period_ns = period_ns;
    }
    if (catalogue->total_steps + self->step_count > MAX_TOTAL_STEPS)
        return fail_limit(self,
                          N_("All formulas together take over a million steps. Remove some."));
    catalogue->total_steps += self->step_count;

    entry->steps = drt_pool_copy(catalogue, &catalogue->compiled, self->steps,
                                 self->step_count * sizeof(DrtStep));
    entry->inputs =
        drt_pool_copy(catalogue, &catalogue->compiled, inputs, input_count * sizeof *inputs);
    if (entry->steps && entry->inputs) {
        entry->step_count = self->step_count;
        entry->input_count = input_count;
    } else {
        self->lack = N_("There was not enough memory for its formula.");
    }
}

static void compile_entry(DrtCompiler *self, DrtEntry *entry)
{
    self->entry = entry;
    self->depth = self->step_count = 0;
    self->failed = entry->fault != NULL;
    self->lack = entry->fault;
    entry->samplings = entry->sampling == DRT_UNDECLARED ? 0 : 1u << entry->sampling;

    const char *start = entry->counter.formula;
    DrtType type = drt_compile_formula(self);
    DrtUnit unit =
        entry->unit == DRT_UNDECLARED ? drt_compiler_get_unit(self, start, type) : entry->unit;
    type = drt_compile_in_unit(self, start, type, unit);
    if (entry->type == DRT_COUNTER_INTEGER)
        drt_compiler_emit(self, (DrtStep){.op = DRT_OP_ROUND});
    if (!self->lack)
        keep_steps(self);

    DrtCounterTraits *traits = &entry->counter.traits;
    traits->unit = unit;
    traits->type = entry->type != DRT_UNDECLARED ? entry->type
                   : type.integer                ? DRT_COUNTER_INTEGER
                                                 : DRT_COUNTER_REAL;
    traits->sampling = entry->samplings == 1 << DRT_SAMPLING_STREAMING ? DRT_SAMPLING_STREAMING
                                                                       : DRT_SAMPLING_DISCRETE;
    entry->counter.unavailable = self->lack;
    entry->state = DRT_ENTRY_DONE;
}

/* The next derived counter that it uses and that has not been begun, or DRT_NO_COUNTER. */
static uint32_t find_waiting(const DrtCatalogue *self, DrtEntry *entry)
{
    DrtToken token;
    do {
        drt_token_read(&token, entry->resume);
        entry->resume = token.end;
        uint32_t index =
            token.kind == DRT_TOKEN_NAME ? drt_catalogue_find_id(self, token.word) : DRT_NO_COUNTER;
        if (index != DRT_NO_COUNTER && self->entries[index].state == DRT_ENTRY_WAITING)
            return index;
    } while (token.kind != DRT_TOKEN_END);
    return DRT_NO_COUNTER;
}

/* Depth first, without recursion: a chain may be long, and the stack is some game's. */
static void compile_from(DrtCompiler *compiler, uint32_t index)
{
    DrtCatalogue *self = compiler->catalogue;
    while (index != DRT_NO_COUNTER) {
        DrtEntry *entry = &self->entries[index];
        entry->state = DRT_ENTRY_OPEN;
        uint32_t used = find_waiting(self, entry);
        if (used == DRT_NO_COUNTER) {
            compile_entry(compiler, entry);
            index = entry->needed_by;
        } else {
            self->entries[used].needed_by = index;
            index = used;
        }
    }
}

bool drt_catalogue_compile(DrtCatalogue *self)
{
    DrtCompiler *compiler = malloc(sizeof *compiler);
    if (!compiler)
        return false;
    compiler->catalogue = self;
    drt_pool_clear(&self->compiled);
    self->problem_count = self->file_problem_count;
    self->total_steps = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        DrtEntry *entry = &self->entries[i];
        entry->state = entry->counter.formula ? DRT_ENTRY_WAITING : DRT_ENTRY_DONE;
        entry->resume = entry->counter.formula;
        entry->needed_by = DRT_NO_COUNTER;
        entry->step_count = entry->input_count = 0;
        if (entry->counter.formula)
            entry->counter.period_ns = 0;
    }
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->entries[i].state == DRT_ENTRY_WAITING)
            compile_from(compiler, i);
    }
    free(compiler);
    return drt_catalogue_was_fed(self);
}

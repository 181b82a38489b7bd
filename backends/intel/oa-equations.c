#include "backends/intel/oa-equations.h"

#include "engine/counters/formula.h"
#include "engine/counters/naming.h"
#include "engine/session/formula-files.h"

#define MAX_STACK 32
#define MAX_REFERENCE_DEPTH 16
#define MAX_TERM_BYTES 1800

typedef enum {
    SUM,
    PRODUCT,
    ATOM
} Precedence;

typedef struct {
    char *text;
    Precedence precedence;
    bool is_whole;
    int degree; /* the power of the span's length that it grows with */
} Term;

struct DrtOaTranslator {
    const DrtOaSet *set;
    const DrtOaDevice *device;
    const char *prefix;
    GHashTable *symbols; /* each counter's index, plus 1 */
    Term *terms;         /* each counter's, once it is known */
    GArray *inputs;
    guint depth;
};

static const struct {
    const char *word;
    const char *id;
} banks[DRT_OA_BANKS] = {
    {"GPU_TIME", "ticks"}, {"GPU_CLOCK", "clocks"}, {"A", "a"}, {"B", "b"}, {"C", "c"},
    {"PEC", "pec"},
};

typedef enum {
    REAL,
    WHOLE_RESULT,   /* the result is cut to a whole number */
    WHOLE_OPERANDS, /* the operands are, and then the result */
    WHOLE,          /* the form sees to that */
} Rounding;

typedef enum {
    OF_BOTH,
    OF_PRODUCT,
    OF_QUOTIENT,
    OF_FIRST,
    OF_NEITHER
} Degree;

/* In a form, "@" is the first operand and "#" the second. Intel defines a quotient by zero as zero.
 * An unsigned difference is negative only by the skew between counters, and stays at zero here. */
static const struct {
    const char *word;
    const char *form;
    Precedence result;
    Precedence first; /* what the operands must be, to do without brackets */
    Precedence second;
    Rounding rounding;
    Degree degree;
} operators[] = {
    {"FADD", "@ + #", SUM, SUM, PRODUCT, REAL, OF_BOTH},
    {"UADD", "@ + #", SUM, SUM, PRODUCT, WHOLE_RESULT, OF_BOTH},
    {"FSUB", "@ - #", SUM, SUM, PRODUCT, REAL, OF_BOTH},
    {"USUB", "max(0, @ - #)", ATOM, SUM, PRODUCT, WHOLE_RESULT, OF_BOTH},
    {"FMUL", "@ * #", PRODUCT, PRODUCT, ATOM, REAL, OF_PRODUCT},
    {"UMUL", "@ * #", PRODUCT, PRODUCT, ATOM, WHOLE_RESULT, OF_PRODUCT},
    {"FDIV", "if(# == 0, 0, @ / #)", ATOM, PRODUCT, ATOM, REAL, OF_QUOTIENT},
    {"UDIV", "if(# == 0, 0, @ / #)", ATOM, PRODUCT, ATOM, WHOLE_OPERANDS, OF_QUOTIENT},
    {"FMAX", "max(@, #)", ATOM, SUM, SUM, REAL, OF_BOTH},
    {"UMIN", "min(@, #)", ATOM, SUM, SUM, WHOLE_RESULT, OF_BOTH},
    {"AND", "bitand(@, #)", ATOM, SUM, SUM, WHOLE, OF_NEITHER},
    {"<<", "shift(@, #)", ATOM, SUM, SUM, WHOLE, OF_FIRST},
    {">>", "shift(@, -#)", ATOM, SUM, ATOM, WHOLE, OF_FIRST},
    {"UGT", "if(@ > #, 1, 0)", ATOM, SUM, SUM, WHOLE, OF_NEITHER},
    {"UGTE", "if(@ >= #, 1, 0)", ATOM, SUM, SUM, WHOLE, OF_NEITHER},
    {"ULT", "if(@ < #, 1, 0)", ATOM, SUM, SUM, WHOLE, OF_NEITHER},
    {"ULTE", "if(@ <= #, 1, 0)", ATOM, SUM, SUM, WHOLE, OF_NEITHER},
    {"&&", "if(@ != 0 and # != 0, 1, 0)", ATOM, SUM, SUM, WHOLE, OF_NEITHER},
};

static Term make_number(uint64_t number)
{
    return (Term){g_strdup_printf("%" G_GUINT64_FORMAT, number), ATOM, true};
}

static Term make_unknown(const char *word)
{
    char id[DRT_MAX_ID_BYTES];
    drt_counter_make_id(DRT_OA_UNKNOWN_PREFIX, word, id, sizeof id);
    return (Term){g_strdup(id), ATOM, true};
}

static void wrap(Term *term, const char *opening)
{
    g_autofree char *inside = term->text;
    term->text = g_strconcat(opening, inside, ")", NULL);
    term->precedence = ATOM;
}

static void make_whole(Term *term)
{
    if (!term->is_whole)
        wrap(term, "floor(");
    term->is_whole = true;
}

static void raise_to(Term *term, Precedence precedence)
{
    if (term->precedence < precedence)
        wrap(term, "(");
}

static int get_degree(Degree rule, int first, int second)
{
    const int degrees[] = {MAX(first, second), first + second, first - second, first, 0};
    return CLAMP(degrees[rule], -MAX_STACK, MAX_STACK);
}

/* Takes both operands. */
static Term apply(size_t index, Term first, Term second)
{
    const Rounding rounding = operators[index].rounding;
    const bool is_quotient = operators[index].degree == OF_QUOTIENT;
    if (rounding == WHOLE_OPERANDS) {
        make_whole(&first);
        make_whole(&second);
    }
    raise_to(&first, operators[index].first);
    raise_to(&second, operators[index].second);

    const bool needs_no_guard =
        is_quotient && g_ascii_string_to_unsigned(second.text, 10, 1, UINT64_MAX, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (const char *at = needs_no_guard ? "@ / #" : operators[index].form; *at; at++) {
        if (*at == '@' || *at == '#')
            g_string_append(text, *at == '@' ? first.text : second.text);
        else
            g_string_append_c(text, *at);
    }
    Term result = {g_string_free(text, FALSE), needs_no_guard ? PRODUCT : operators[index].result,
                   rounding == WHOLE || (first.is_whole && second.is_whole && !is_quotient),
                   get_degree(operators[index].degree, first.degree, second.degree)};
    if (rounding != REAL)
        make_whole(&result);
    g_free(first.text);
    g_free(second.text);
    return result;
}

static bool read_number(const char *word, guint64 *number)
{
    const bool is_hexadecimal = g_ascii_strncasecmp(word, "0x", 2) == 0;
    return g_ascii_string_to_unsigned(word + (is_hexadecimal ? 2 : 0), is_hexadecimal ? 16 : 10, 0,
                                      UINT64_MAX, number, NULL);
}

char *drt_oa_input_dup_id(DrtOaInput input, const char *prefix)
{
    return input.bank < DRT_OA_A
               ? g_strconcat(prefix, banks[input.bank].id, NULL)
               : g_strdup_printf("%s%s%u", prefix, banks[input.bank].id, input.index);
}

/* "A 7 READ" */
static Term read_input(DrtOaTranslator *self, const char *bank, const char *index)
{
    guint64 number = 0;
    DrtOaInput input = {0, read_number(index, &number) ? MIN(number, UINT16_MAX) : UINT16_MAX};
    while (input.bank < DRT_OA_BANKS && !g_str_equal(banks[input.bank].word, bank))
        input.bank++;
    if (!drt_oa_layout_has(self->device->chip->layout, input)) {
        g_autofree char *name = g_strconcat(bank, index, NULL);
        return make_unknown(name);
    }
    guint known = 0;
    while (known < self->inputs->len &&
           memcmp(&g_array_index(self->inputs, DrtOaInput, known), &input, sizeof input) != 0)
        known++;
    if (known == self->inputs->len)
        g_array_append_val(self->inputs, input);
    return (Term){drt_oa_input_dup_id(input, self->prefix), ATOM, true, 1};
}

static const Term *get_counter(DrtOaTranslator *self, guint index);

/* Another counter is written out, since it may be one that the device does not list. */
static Term read_operand(DrtOaTranslator *self, const char *word)
{
    guint64 number = 1;
    if (g_str_equal(word, "true") || read_number(word, &number) ||
        (*word == '$' && drt_oa_device_get_variable(self->device, word + 1, &number)))
        return make_number(number);
    const guint index =
        *word == '$' ? GPOINTER_TO_UINT(g_hash_table_lookup(self->symbols, word + 1)) : 0;
    if (!index || self->depth == MAX_REFERENCE_DEPTH)
        return make_unknown(word);
    Term term = *get_counter(self, index - 1);
    term.text = g_strdup(term.text);
    return term;
}

static GPtrArray *split(char *text)
{
    GPtrArray *words = g_ptr_array_new();
    for (char *word; (word = strsep(&text, " "));) {
        if (*word)
            g_ptr_array_add(words, word);
    }
    return words;
}

static Term translate(DrtOaTranslator *self, const char *equation)
{
    g_autofree char *copy = g_strdup(equation);
    g_autoptr(GPtrArray) list = split(copy);
    char **words = (char **)list->pdata;
    Term stack[MAX_STACK];
    guint count = 0, at = 0;
    for (; at < list->len && count < MAX_STACK; at++) {
        size_t op = 0;
        while (op < G_N_ELEMENTS(operators) && !g_str_equal(operators[op].word, words[at]))
            op++;
        if (at + 2 < list->len && g_str_equal(words[at + 2], "READ")) {
            stack[count++] = read_input(self, words[at], words[at + 1]);
            at += 2;
        } else if (op == G_N_ELEMENTS(operators)) {
            stack[count++] = read_operand(self, words[at]);
        } else if (count >= 2) {
            count--;
            stack[count - 1] = apply(op, stack[count - 1], stack[count]);
        } else {
            break;
        }
        if (strlen(stack[count - 1].text) > MAX_TERM_BYTES)
            break;
    }
    if (at == list->len && count == 1)
        return stack[0];
    while (count)
        g_free(stack[--count].text);
    return make_unknown("equation");
}

static const Term *get_counter(DrtOaTranslator *self, guint index)
{
    Term *known = &self->terms[index];
    if (known->text)
        return known;
    const DrtOaCounter *counter = &g_array_index(self->set->counters, DrtOaCounter, index);
    *known = make_unknown("cycle");
    self->depth++;
    Term term = translate(self, counter->equation);
    self->depth--;
    if (!g_str_equal(counter->type, "float") && !g_str_equal(counter->type, "double"))
        make_whole(&term);
    raise_to(&term, PRODUCT);
    g_free(known->text);
    *known = term;
    return known;
}

DrtOaFormula drt_oa_translate(DrtOaTranslator *self, guint counter)
{
    const Term *term = get_counter(self, counter);
    return (DrtOaFormula){term->text, term->degree == 1};
}

bool drt_oa_condition_holds(DrtOaTranslator *self, const char *condition)
{
    if (!condition[strspn(condition, " ")])
        return true;
    g_autofree char *formula = translate(self, condition).text;
    g_autofree char *text = g_strconcat("[holds]\nformula = ", formula, NULL);
    g_autoptr(DrtCatalogue) catalogue = drt_catalogue_new();
    drt_require_memory(catalogue &&
                       drt_catalogue_add_formulas(catalogue, &(DrtFormulaFile){"", text, true}) &&
                       drt_catalogue_compile(catalogue));
    double value;
    drt_catalogue_evaluate(catalogue, 0, &(DrtFormulaColumns){.row_count = 1}, &value);
    return value > 0;
}

GArray *drt_oa_translator_get_inputs(const DrtOaTranslator *self)
{
    return self->inputs;
}

DrtOaTranslator *drt_oa_translator_new(const DrtOaSet *set, const DrtOaDevice *device,
                                       const char *prefix)
{
    DrtOaTranslator *self = g_new(DrtOaTranslator, 1);
    *self = (DrtOaTranslator){set,
                              device,
                              prefix,
                              g_hash_table_new(g_str_hash, g_str_equal),
                              g_new0(Term, set->counters->len),
                              g_array_new(FALSE, FALSE, sizeof(DrtOaInput))};
    g_array_append_vals(self->inputs, &(DrtOaInput){DRT_OA_TIME}, 1);
    for (guint i = 0; i < set->counters->len; i++)
        g_hash_table_insert(self->symbols,
                            (char *)g_array_index(set->counters, DrtOaCounter, i).symbol,
                            GUINT_TO_POINTER(i + 1));
    return self;
}

void drt_oa_translator_free(DrtOaTranslator *self)
{
    for (guint i = 0; i < self->set->counters->len; i++)
        g_free(self->terms[i].text);
    g_free(self->terms);
    g_hash_table_unref(self->symbols);
    g_array_unref(self->inputs);
    g_free(self);
}

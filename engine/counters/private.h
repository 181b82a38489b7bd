/* What the catalogue's files share. Letters are ASCII here, whatever the program's locale.
 *
 * Private to engine/counters. The catalogue's thread. */
#pragma once

#include "engine/counters/catalogue.h"
#include "engine/counters/dimension.h"

#include <stdlib.h>
#include <string.h>

#define DRT_LENGTH(array) (sizeof(array) / sizeof *(array))
#define DRT_MAX_PROBLEMS 100
#define DRT_MAX_SETS 1024
#define DRT_MAX_CONSTANTS 1024
#define DRT_STACK_DEPTH 72
#define DRT_UNDECLARED 0xff

/* A formula is compiled to steps on a stack of columns. */
typedef enum {
    DRT_OP_NUMBER, /* these push */
    DRT_OP_INPUT,
    DRT_OP_ELAPSED,
    DRT_OP_PIXELS,

    DRT_OP_TIMES, /* these change one column; the first two the one `slot` below the top */
    DRT_OP_OVER,
    DRT_OP_ABS,
    DRT_OP_ROUND,
    DRT_OP_FLOOR,
    DRT_OP_NOT,

    DRT_OP_ADD, /* these make one of two */
    DRT_OP_SUBTRACT,
    DRT_OP_MULTIPLY,
    DRT_OP_DIVIDE,
    DRT_OP_MIN,
    DRT_OP_MAX,
    DRT_OP_BIT_AND,
    DRT_OP_SHIFT,
    DRT_OP_LESS,
    DRT_OP_AT_MOST,
    DRT_OP_GREATER,
    DRT_OP_AT_LEAST,
    DRT_OP_EQUAL,
    DRT_OP_UNEQUAL,
    DRT_OP_AND,
    DRT_OP_OR,

    DRT_OP_IF, /* one of three */
} DrtOp;

typedef struct {
    double number;
    uint32_t counter; /* of an input */
    uint16_t slot;    /* of an input, among the formula's */
    uint8_t op;
} DrtStep;

static inline int drt_op_get_growth(DrtOp op)
{
    return op <= DRT_OP_PIXELS ? 1 : op <= DRT_OP_NOT ? 0 : op <= DRT_OP_OR ? -1 : -2;
}

typedef struct {
    const char *file;
    uint32_t line;
    uint32_t column;
} DrtPlace;

typedef enum {
    DRT_ENTRY_WAITING,
    DRT_ENTRY_OPEN,
    DRT_ENTRY_DONE
} DrtEntryState;

typedef struct {
    DrtCounter counter;
    uint32_t index; /* its own: a measured counter's list of inputs */

    /* Of a derived counter, from its file. */
    DrtPlace place;    /* of the formula's first character */
    const char *fault; /* what is wrong with its section */
    uint8_t unit;      /* these three may be DRT_UNDECLARED */
    uint8_t type;
    uint8_t sampling;
    bool shipped;

    /* From compiling. */
    DrtEntryState state;
    uint32_t needed_by;
    const char *resume; /* where the search for the counters that it uses goes on */
    unsigned samplings; /* a bit for each DrtSampling that it rests on */
    const DrtStep *steps;
    uint32_t step_count;
    const uint32_t *inputs;
    uint32_t input_count;
} DrtEntry;

/* Blocks that are freed together. */
typedef union DrtPool {
    union DrtPool *next;
    double alignment;
} DrtPool;

struct DrtCatalogue {
    DrtEntry *entries;
    uint32_t count;
    uint32_t capacity;
    uint32_t *slots; /* by id: twice the capacity, each 1 more than an index, or 0 */
    DrtConstant *constants;
    uint32_t constant_count;
    DrtCounterSet *sets;
    uint32_t set_count;

    DrtFormulaProblem problems[DRT_MAX_PROBLEMS];
    uint32_t problem_count;
    uint32_t file_problem_count; /* the first ones, which compiling again does not clear */
    uint32_t total_steps;

    DrtPool *lasting;
    DrtPool *compiled;
    bool starved; /* an allocation has failed since this was last asked */
};

/* These give NULL, or for text "", when they starve. */
void *drt_pool_copy(DrtCatalogue *self, DrtPool **pool, const void *bytes, size_t size_bytes);
const char *drt_pool_print(DrtCatalogue *self, DrtPool **pool, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void drt_pool_clear(DrtPool **pool);

/* Whether all allocations since the last call succeeded. */
bool drt_catalogue_was_fed(DrtCatalogue *self);

/* Adds or replaces. NULL if the catalogue is full or starves. */
DrtEntry *drt_catalogue_put(DrtCatalogue *self, const DrtCounter *counter);
void drt_catalogue_put_set(DrtCatalogue *self, const DrtCounterSet *set);
const DrtConstant *drt_catalogue_find_constant(const DrtCatalogue *self, const char *id);
void drt_catalogue_complain(DrtCatalogue *self, DrtPlace place, const char *message);

/* The place of `at`, given that of `text`. */
DrtPlace drt_place_advance(DrtPlace place, const char *text, const char *at);

static inline bool drt_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char drt_to_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c + 'a' - 'A') : c;
}

static inline bool drt_is_word(char c)
{
    return drt_is_digit(c) || c == '_' || (drt_to_lower(c) >= 'a' && drt_to_lower(c) <= 'z');
}

static inline bool drt_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Whether `text` begins with these bytes, in any letter case. */
static inline bool drt_begins_with(const char *text, const char *start, size_t length)
{
    size_t i = 0;
    while (i < length && text[i] && drt_to_lower(text[i]) == drt_to_lower(start[i]))
        i++;
    return i == length;
}

static inline bool drt_is_like(const char *a, const char *b)
{
    size_t length = strlen(b);
    return drt_begins_with(a, b, length) && !a[length];
}

/* Cuts the spaces off both ends, in place. */
static inline char *drt_trim(char *text)
{
    while (drt_is_space(*text))
        text++;
    for (size_t length = strlen(text); length && drt_is_space(text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

/* UUIDs are made of these two, so they may never change. */
static inline uint64_t drt_scramble(uint64_t value)
{
    for (int round = 0; round < 3; round++)
        value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return value ^ value >> 32;
}

static inline uint64_t drt_hash_text(uint64_t hash, const char *text)
{
    for (hash = drt_scramble(hash); *text; text++)
        hash = drt_scramble(hash ^ (uint8_t)*text);
    return hash;
}

static inline int drt_compare_numbers(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Sorts them, drops repeats, and returns how many are left. */
static inline uint32_t drt_sort_distinct(uint32_t *numbers, uint32_t count)
{
    uint32_t kept = 0;
    if (count)
        qsort(numbers, count, sizeof *numbers, drt_compare_numbers);
    for (uint32_t i = 0; i < count; i++) {
        if (!kept || numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    }
    return kept;
}

/* Its place among ascending numbers, or UINT32_MAX. */
static inline uint32_t drt_search(const uint32_t *numbers, uint32_t count, uint32_t number)
{
    const uint32_t *found = bsearch(&number, numbers, count, sizeof number, drt_compare_numbers);
    return found ? (uint32_t)(found - numbers) : UINT32_MAX;
}

/* From here on every double is whole. Rounding by casts spares the agent a library. */
#define DRT_ALL_WHOLE 0x1p52

static inline double drt_round(double value)
{
    if (!(value > -DRT_ALL_WHOLE && value < DRT_ALL_WHOLE))
        return value;
    return (double)(int64_t)(value < 0 ? value - 0.5 : value + 0.5);
}

static inline bool drt_is_whole(double value)
{
    return drt_round(value) == value;
}

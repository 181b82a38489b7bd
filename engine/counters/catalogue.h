/* The counters of one device: those that its sources measure, its constants, the counters derived
 * from them by formulas, and named sets of counters. docs/formulas.md describes the formula files.
 *
 * Add everything, in any order, and then compile. All that is added is copied. A function that
 * returns false has run out of memory, and the catalogue is then still safe to use and to free.
 *
 * One thread at a time while it changes; any number of threads through a const pointer. */
#pragma once

#include "engine/wire/counter.h"

#include <stdbool.h>
#include <stddef.h>

#define DRT_NO_COUNTER UINT32_MAX
#define DRT_MAX_ID_BYTES 128 /* with its NUL */
#define DRT_MAX_CATALOGUE_COUNTERS 16384
#define DRT_MAX_FORMULA_FILE_BYTES (1u << 20)

typedef struct DrtCatalogue DrtCatalogue;

/* An id whose last part is a number, "amd.core_clock.3", is one instance of a counter, and
 * formulas can take all of them at once: sum(amd.core_clock.*). */
typedef struct {
    const char *id;
    const char *name; /* these four may be NULL when adding, and are then empty */
    const char *group;
    const char *description;
    const char *source;      /* for people: "NVML"; for a derived counter, its file */
    const char *unavailable; /* NULL if it can be had; else why not, as a sentence */
    const char *formula;     /* set by the catalogue, for a derived counter; else NULL */
    int64_t period_ns;       /* between a streaming counter's samples; 0 if unknown */
    DrtCounterTraits traits;
} DrtCounter;

/* A preset, or a set that the user saved. */
typedef struct {
    const char *id;
    const char *name;
    const char *description;
    const char *counters; /* ids, separated by commas; "pipeline.*" is all that begin so */
    bool shipped;
} DrtCounterSet;

/* A fault in a formula file. It costs only the counter that it is in, and those that use it. */
typedef struct {
    const char *file;
    uint32_t line;       /* both from 1 */
    uint32_t column;     /* in characters */
    const char *message; /* a sentence, without the place */
} DrtFormulaProblem;

DrtCatalogue *drt_catalogue_new(void); /* NULL without memory */
void drt_catalogue_free(DrtCatalogue *self);

/* Of two counters with one id the first stays, unless it is unavailable and the second is not.
 * One whose id is not valid, or past DRT_MAX_CATALOGUE_COUNTERS, is passed over. */
bool drt_catalogue_add(DrtCatalogue *self, const DrtCounter *counter);

/* A fact about the device, for formulas: "device.compute_units". */
bool drt_catalogue_add_constant(DrtCatalogue *self, const char *id, double value, DrtUnit unit);
/* In the order of adding: its id, or NULL past the last. */
const char *drt_catalogue_get_constant(const DrtCatalogue *self, uint32_t index, double *value,
                                       DrtUnit *unit);

typedef struct {
    const char *name; /* the file's, for messages */
    const char *text; /* UTF-8 */
    bool shipped;     /* then a name that the device lacks is no problem, only unavailable */
} DrtFormulaFile;

/* The files of data/counters, built in. */
const DrtFormulaFile *drt_shipped_formulas(size_t *count);

/* A later file's counter or set replaces an earlier one of the same id. */
bool drt_catalogue_add_formulas(DrtCatalogue *self, const DrtFormulaFile *file);
bool drt_catalogue_add_shipped(DrtCatalogue *self);

/* Resolves and checks the formulas. Until then derived counters are unavailable. It may be called
 * again after more was added. */
bool drt_catalogue_compile(DrtCatalogue *self);

/* Counters are numbered from 0 in the order of adding, and keep their numbers. All pointers that
 * the catalogue gives last until it next changes. */
uint32_t drt_catalogue_get_count(const DrtCatalogue *self);
const DrtCounter *drt_catalogue_get(const DrtCatalogue *self, uint32_t index);

/* Whether it is derived, by a file that was not added as shipped. */
bool drt_catalogue_is_users(const DrtCatalogue *self, uint32_t index);

/* By id alone; and by id, UUID or name, in any letter case. Both give DRT_NO_COUNTER for none. */
uint32_t drt_catalogue_find_id(const DrtCatalogue *self, const char *id);
uint32_t drt_catalogue_find(const DrtCatalogue *self, const char *text);

const DrtCounterSet *drt_catalogue_get_sets(const DrtCatalogue *self, uint32_t *count);

/* After compiling: the first hundred at most. */
const DrtFormulaProblem *drt_catalogue_get_problems(const DrtCatalogue *self, uint32_t *count);

/* Whether a list should show it: raw counters are shown only on request. */
static inline bool drt_counter_is_listed(const DrtCounter *counter, bool show_raw)
{
    return show_raw || !(counter->traits.flags & DRT_COUNTER_RAW);
}

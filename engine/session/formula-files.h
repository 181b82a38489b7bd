/* The user's own formula files and saved sets: "*.counters" in $XDG_CONFIG_HOME/drawtime/counters.
 *
 * Any thread; these wait for the disk. */
#pragma once

#include "engine/counters/catalogue.h"

#include <gio/gio.h>

#define DRT_FORMULA_SUFFIX ".counters"
#define DRT_MAX_FORMULA_FILES 1024

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtCatalogue, drt_catalogue_free)

/* For the results of engine/counters, outside the agent. */
static inline void drt_require_memory(bool succeeded)
{
    if (!succeeded)
        g_error("Out of memory for the counters");
}

/* Immutable, with an atomic reference count. */
typedef struct {
    const DrtFormulaFile *files; /* the shipped ones, then the user's in the order of their names */
    uint32_t count;
    const char *const *errors; /* a sentence for each file that could not be read; ends with NULL */
} DrtFormulaFiles;

DrtFormulaFiles *drt_formula_files_load(void);

/* From now on, loading gives copies of these in place of the folder's files: for a process that
 * works for the user of another machine. */
void drt_formula_files_substitute(const DrtFormulaFile *files, size_t count);

/* A copy in which a file of the user's has this text: to try an edit before it is saved. */
DrtFormulaFiles *drt_formula_files_with(const DrtFormulaFiles *self, const char *name,
                                        const char *text);

void drt_formula_files_unref(DrtFormulaFiles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtFormulaFiles, drt_formula_files_unref)

/* Whether a problem's file is one of the user's. */
bool drt_formula_files_has_own(const DrtFormulaFiles *self, const char *name);

/* Adds them all and compiles the catalogue. Like GLib, it aborts without memory. */
void drt_formula_files_apply(const DrtFormulaFiles *self, DrtCatalogue *catalogue);

char *drt_formula_files_dup_folder(void);

/* Replaces the file, whole or not at all. The name ends in DRT_FORMULA_SUFFIX and has no folder. */
bool drt_formula_file_save(const char *name, const char *text, GError **error);

/* Saves a set in a file of its own, replacing one of that name. `ids` ends with NULL. */
bool drt_counter_set_save(const char *name, const char *const *ids, GError **error);
bool drt_counter_set_delete(const DrtCounterSet *set, GError **error);

/* "mine.counters:3:14: There is no counter or constant named x.", safe for a terminal. */
char *drt_formula_problem_describe(const DrtFormulaProblem *problem);

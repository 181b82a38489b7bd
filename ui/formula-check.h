/* Tries the text of a formula file, before it is saved, on a session or on this machine.
 *
 * One thread at a time; with a session, on its thread. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/record/survey.h"

typedef struct {
    DrtFormulaFiles *files; /* with the text in place */
    char *name;             /* of its file */

    /* The results. The catalogue has the problems, of other files too. */
    const DrtCatalogue *catalogue;
    DrtCounters *counters; /* of the session, or NULL */
    DrtCatalogue *own_catalogue;
} DrtFormulaCheck;

DrtFormulaCheck *drt_formula_check_new(const DrtFormulaFiles *saved, const char *name,
                                       const char *text);
void drt_formula_check_free(DrtFormulaCheck *self);

gboolean drt_formula_check_on_session(DrtFormulaCheck *self, DrtSession *session, uint32_t stream,
                                      GError **error);
void drt_formula_check_on_survey(DrtFormulaCheck *self, const DrtSurvey *survey);

/* Whether the session has values for a counter; without a session, whether the machine offers it.
 */
gboolean drt_formula_check_can_use(const DrtFormulaCheck *self, uint32_t counter);
/* Whether a counter is one of the text's. */
gboolean drt_formula_check_defines(const DrtFormulaCheck *self, uint32_t counter);

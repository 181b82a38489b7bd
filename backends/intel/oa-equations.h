/* Rewrites the metric sets' equations, which are in reverse Polish notation, as formulas of
 * engine/counters for one device. Nothing is evaluated here but by that engine.
 *
 * One thread at a time for each translator. */
#pragma once

#include "backends/intel/oa-device.h"
#include "backends/intel/oa-xml.h"

#define DRT_OA_ID_PREFIX "intel.oa."
/* Of the names that stand for what cannot be translated. No device has them. */
#define DRT_OA_UNKNOWN_PREFIX DRT_OA_ID_PREFIX "unknown."

typedef struct {
    const char *text; /* a product or a quotient, without units; it lasts as the translator does */
    bool is_count;    /* it grows with the span that it is measured over */
} DrtOaFormula;

typedef struct DrtOaTranslator DrtOaTranslator;

/* The ids of the set's inputs begin with the prefix. All three are borrowed. */
DrtOaTranslator *drt_oa_translator_new(const DrtOaSet *set, const DrtOaDevice *device,
                                       const char *prefix);
void drt_oa_translator_free(DrtOaTranslator *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtOaTranslator, drt_oa_translator_free)

DrtOaFormula drt_oa_translate(DrtOaTranslator *self, guint counter);

/* The DrtOaInputs of what was translated so far. The first is the time. */
GArray *drt_oa_translator_get_inputs(const DrtOaTranslator *self);
char *drt_oa_input_dup_id(DrtOaInput input, const char *prefix);

/* Whether a condition of availability holds. An empty one does, and one with a fault does not. */
bool drt_oa_condition_holds(DrtOaTranslator *self, const char *condition);

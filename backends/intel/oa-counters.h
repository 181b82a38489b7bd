/* A metric set as Drawtime's counters on one device: raw rows for what the reports hold, and a
 * formula file that derives the set's counters from them. Immutable: any thread. */
#pragma once

#include "backends/intel/oa-equations.h"
#include "engine/record/source.h"

typedef struct DrtOaCounters DrtOaCounters;

typedef struct {
    DrtSourceCounter counter;
    DrtOaInput input;
    const DrtOaCounters *owner;
} DrtOaRow;

struct DrtOaCounters {
    const DrtOaSet *set;
    const char *prefix; /* of all its ids: "intel.oa.render_basic." */
    GArray *rows;       /* of DrtOaRow */
    DrtFormulaFile formulas;
    guint formula_count;
    GPtrArray *unknown; /* the names of the counters whose equations could not be translated */
    const GArray *registers[DRT_OA_REGISTER_KINDS]; /* the set's; NULL for none */
    GStringChunk *pool;
};

/* NULL for a set of the media engines, whose reports differ. The set is borrowed. */
DrtOaCounters *drt_oa_counters_new(const DrtOaSet *set, const DrtOaDevice *device);
void drt_oa_counters_free(DrtOaCounters *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtOaCounters, drt_oa_counters_free)

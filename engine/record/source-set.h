/* Sources that are opened together for one GPU, and the counters that they offer between them:
 * either all that are read by polling, or one that samples in batches.
 *
 * One thread at a time, but the offer never changes, and any thread may read it. */
#pragma once

#include "engine/counters/choice.h"
#include "engine/record/source.h"

typedef struct {
    const char *source; /* translated, as in DrtCounter */
    char *reason;
    gboolean needs_file;
} DrtSourceFailure;

typedef struct {
    DrtCatalogue *counters; /* measured ones only, and some that are unavailable */
    GArray *constants;      /* of DrtConstant */
    GArray *formulas;       /* of DrtFormulaFile, as a batch source gives them */
    GStringChunk *pool;
    GArray *failures; /* of DrtSourceFailure */
} DrtOffer;

typedef struct {
    const DrtSource *source;
    void *state;
    DrtSourceTable table;
    uint32_t *counters; /* for each row, its index in the offer, or DRT_NO_COUNTER */
    GArray *chosen;     /* rows, as uint32_t */
} DrtOpenSource;

typedef struct {
    DrtOffer offer;
    GArray *sources; /* of DrtOpenSource */
} DrtSourceSet;

gboolean drt_source_serves(const DrtSource *source, const DrtGpu *gpu);

/* With a batch source, that one; with NULL, all the others that serve the GPU. It may be slow. */
DrtSourceSet *drt_source_set_open(const DrtSource *batch, const DrtGpu *gpu, pid_t pid);
/* Lets go of the devices. The offer stays. */
void drt_source_set_close(DrtSourceSet *self);
void drt_source_set_free(DrtSourceSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtSourceSet, drt_source_set_free)

/* Sets each source's chosen rows. Ids that are not on offer are passed over; those that find no
 * room after the ones before them are added to left_out. */
void drt_source_set_choose(DrtSourceSet *self, const char *const *ids, GPtrArray *left_out);

/* Adds the counters alone, and a derived one as if it were measured. */
void drt_catalogue_add_all(DrtCatalogue *catalogue, const DrtCatalogue *measured);
void drt_offer_add_to(const DrtOffer *self, DrtCatalogue *catalogue);

/* Stands in for the offer of a batch source that has not been opened. */
void drt_source_add_presumed(const DrtSource *source, DrtCatalogue *catalogue);

/* Adds the counters of the sources that do not serve this GPU, as unavailable. */
void drt_sources_add_foreign(const DrtGpu *gpu, DrtCatalogue *catalogue);

/* Whether it takes opening this batch source to satisfy the request, or to understand it. */
gboolean drt_request_needs_source(const char *request, const DrtCatalogue *catalogue,
                                  const DrtSource *source);

/* The ids of the streaming counters that the choice needs, in the order asked. */
GStrv drt_choice_dup_streaming_ids(const DrtChoice *choice, const DrtCatalogue *catalogue);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtChoice, drt_choice_finish)

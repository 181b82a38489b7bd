/* The discrete counters that an OpenGL context offers: pipeline statistics, samples passed, and the
 * driver's own through GL_INTEL_performance_query or GL_AMD_performance_monitor.
 *
 * Made on the thread where the context is current, and then constant. */
#pragma once

#include "engine/agent/counting.h"
#include "engine/agent/statistics.h"

#include <GL/gl.h>

struct DrtGlContext;

/* The statistics that have a query's target, and then the samples that passed. */
#define DRT_GL_TARGETS (DRT_CORE_STATISTICS + 1)
extern const GLenum drt_gl_counter_targets[DRT_GL_TARGETS];

typedef enum {
    DRT_GL_FROM_QUERY,
    DRT_GL_FROM_AMD,
    DRT_GL_FROM_INTEL,
} DrtGlSource;

/* Where a driver's counter is found. One of Intel's may be in several of its kinds of query. */
typedef struct {
    uint32_t set;  /* an index into the offer's */
    uint32_t slot; /* AMD's id, or the offset in Intel's results */
    GLenum type;
    uint32_t next; /* 1 more than the index of the counter's next place, or 0 */
} DrtGlPlace;

typedef struct {
    DrtGlSource source;
    uint32_t index; /* into the targets, or into the places */
} DrtGlCounter;

/* One of AMD's groups, or of Intel's kinds of query. */
typedef struct {
    GLuint id;
    uint32_t limit; /* how many of the group's counters fit at once; or the results' bytes */
} DrtGlSet;

/* The data of a DrtCounterPass. */
typedef struct {
    uint32_t targets; /* a bit for each */
    uint32_t set;     /* of Intel's */
    uint32_t count;
    uint32_t numbers[]; /* of the driver's counters */
} DrtGlCounterPass;

typedef struct {
    DrtCounting counting;
    DRT_ARRAY(DrtGlCounter) counters;
    DRT_ARRAY(DrtGlPlace) places;
    DRT_ARRAY(DrtGlSet) sets;
    DrtGlSource driver; /* of the places, if there are any */
    bool is_cut;        /* the driver has more than DRT_MAX_COUNTERS */
} DrtGlOffer;

/* The context is new, so no error of the program's is waiting. Finish it either way. */
bool drt_gl_offer_init(DrtGlOffer *offer, const struct DrtGlContext *context);
void drt_gl_offer_finish(DrtGlOffer *offer);

/* A bit for each target that is no error in this context. */
uint32_t drt_gl_list_targets(const struct DrtGlContext *context);

static inline const DrtGlCounter *drt_gl_offer_get(const DrtGlOffer *offer, uint32_t number)
{
    return &offer->counters.at[number - 1];
}

/* Of a place's type; 0 if that is not known. */
uint32_t drt_gl_get_value_bytes(GLenum type);

/* NULL if the counter is not in that set. */
const DrtGlPlace *drt_gl_offer_find_place(const DrtGlOffer *offer, uint32_t number, uint32_t set);

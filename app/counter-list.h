/* What `drawtime counters` prints, for people and for scripts. Main thread. */
#pragma once

#include "engine/record/survey.h"

typedef struct {
    const char *name; /* NULL for what is left when no device was found */
    const char *driver;
    const DrtCatalogue *catalogue;
    const GPtrArray *notes;
    GArray *counters;    /* the indices to show */
    const DrtPlan *plan; /* NULL unless counters were named */
    const char *twin;    /* the driver under which its streaming counters are shown; or NULL */
} DrtListedDevice;

typedef struct {
    const DrtSurvey *survey;
    GArray *devices; /* of DrtListedDevice */
    gboolean is_choice;
} DrtCounterListing;

char *drt_counter_listing_dup_text(const DrtCounterListing *listing);
char *drt_counter_listing_dup_json(const DrtCounterListing *listing);

static inline const DrtCounter *drt_listed_device_get(const DrtListedDevice *device, guint index)
{
    return drt_catalogue_get(device->catalogue, g_array_index(device->counters, uint32_t, index));
}

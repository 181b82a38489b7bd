/* The streaming counters that mean the same for every vendor, and the groups that sources share.
 * Any thread. */
#pragma once

#include "engine/record/source.h"

#define DRT_GROUP_ACTIVITY N_("Activity")
#define DRT_GROUP_CLOCKS N_("Clocks")
#define DRT_GROUP_MEMORY N_("Memory")
#define DRT_GROUP_POWER N_("Power")
#define DRT_GROUP_PROCESS N_("Process")
#define DRT_GROUP_TEMPERATURE N_("Temperature")
#define DRT_GROUP_THROTTLING N_("Throttling")

/* The whole description of a source's row. Its texts are untranslated, and the row's or static. */
DrtCounter drt_source_describe(const DrtSource *source, const DrtSourceCounter *row);

/* The pipeline statistics, which have the same ids in every API. Constant data: any thread. */
#pragma once

#include "engine/counters/catalogue.h"

/* In the order of Vulkan's bits. The two after the core ones are for mesh shading. */
#define DRT_CORE_STATISTICS 11
#define DRT_STATISTICS 13
extern const DrtCounter drt_statistics[DRT_STATISTICS];

extern const DrtCounter drt_samples_passed;

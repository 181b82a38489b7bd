/* Clocks, power and throttling of Intel GPUs, from the sysfs files of either kernel driver. */
#pragma once

#include "engine/record/source.h"

extern const DrtSource drt_intel_source;

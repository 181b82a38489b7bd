/* Intel GPUs, with either kernel driver. */
#pragma once

#include "engine/formats/log-formats.h"
#include "engine/record/source.h"

/* Clocks, power and throttling, from sysfs. */
extern const DrtSource drt_intel_source;

/* The hardware's counters, and IGT's recordings of them. */
extern const DrtSource drt_intel_oa_source;
extern const DrtLogFormat drt_i915_perf_format;

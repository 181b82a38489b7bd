/* The files of metric sets in drawtime/intel, under $XDG_DATA_HOME and then $XDG_DATA_DIRS.
 * Any thread; these wait for the disk. */
#pragma once

#include "backends/intel/oa-device.h"
#include "backends/intel/oa-xml.h"

/* The chip's first file. If none can be read, the error is a DRT_SOURCE_ERROR_NEEDS_FILE, whose
 * sentences say where to get it. */
DrtOaMetrics *drt_oa_metrics_load(const DrtOaChip *chip, GError **error);

/* A DrtInstallFunc. */
char *drt_oa_metrics_install(GBytes *content, GError **error);

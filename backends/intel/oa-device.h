/* What the metric sets need to know of a GPU: which chip it is, and which of its units are there.
 * The parsers take what the kernel's queries give. Any thread. */
#pragma once

#include "backends/intel/oa-reports.h"

typedef struct {
    const char *chipset; /* as in the names of the files of metric sets: "tglgt2" */
    const char *name;
    DrtOaLayout layout;
    uint8_t eu_threads;
    uint8_t slice_cores; /* the places that a slice has in a mask of subslices, or Xe cores */
    const char *ids;     /* PCI ids, in which "?" is any digit */
} DrtOaChip;

/* NULL if it has no metric sets. */
const DrtOaChip *drt_oa_chip_find(uint32_t device_id);
const DrtOaChip *drt_oa_chip_find_chipset(const char *chipset);

typedef struct {
    const DrtOaChip *chip;
    uint32_t revision;
    uint64_t tick_hz; /* of the reports' time */
    uint64_t cores;   /* a mask */
    uint32_t eu_count;
    uint64_t l3_banks; /* a mask; this and the next are 0 where the kernel does not tell */
    uint32_t compute_engines;
} DrtOaDevice;

/* Both need the chip to be set. False if the bytes are damaged, or describe no execution unit. */
bool drt_oa_device_read_i915_topology(DrtOaDevice *self, const uint8_t *bytes, size_t size_bytes);
bool drt_oa_device_read_xe_topology(DrtOaDevice *self, const uint8_t *bytes, size_t size_bytes,
                                    uint32_t gt);

/* One of the equations' variables, without its "$". False if it is not known. */
bool drt_oa_device_get_variable(const DrtOaDevice *self, const char *name, uint64_t *value);

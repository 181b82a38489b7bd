/* A stand-in for the OA interfaces of i915 and xe, behind ioctl() and read(), which the linker
 * wraps. It refuses what the drivers refuse, and writes a report in each period of the real clock.
 * Its structures are libdrm's for i915, and offsets from the kernel's xe_drm.h for xe.
 *
 * The test's thread sets it up; one other at a time may call it. */
#pragma once

#include "engine/record/source.h"
#include "tests/backends/sources/intel/made-up.h"

/* Use g_atomic_int_*() while a source runs. */
typedef struct {
    int is_paranoid;
    int is_busy;
    int races_upload;    /* another program uploads the same set just before */
    int reports_to_lose; /* at the next read */
    int overruns;
    int read_error;

    int uploads;
    int streams; /* opened so far */
    int reports; /* handed over so far */
} Kernel;

extern Kernel kernel;

/* Makes the GPU's files in the test's folder. Its clock wraps a moment later. */
void kernel_boot(const Gpu *gpu, const char *driver);
const DrtGpu *kernel_get_gpu(void);

/* "9888=1 2710=3 ", in the order of the latest upload. */
const char *kernel_get_registers(void);
/* When it wrote the latest stream's report of this number. */
int64_t kernel_get_report_ns(int number);

/* The real source, but on this GPU whatever device the program has. */
const DrtSource *kernel_get_source(void);

/* Made-up metric sets, reports and recordings. The layouts are written out here a second time, from
 * the hardware's description, so that they check the decoder's table. Any thread. */
#pragma once

#include "backends/intel/oa-reports.h"

#define BASIC "intel.oa.render_basic."
#define BASIC_GUID "11111111-2222-4333-8444-555555555555"
#define OTHER_GUID "66666666-7777-4888-8999-000000000000"
#define MAX_REPORT_BYTES 576

typedef struct {
    const char *chipset;
    uint32_t id;
    DrtOaLayout layout;
    uint32_t tick_hz;
    uint32_t engine_hz;
    uint16_t slices; /* as i915 tells it */
    uint16_t slice_cores;
    uint16_t core_eus;
} Gpu;

extern const Gpu haswell, tiger_lake, alchemist, meteor_lake, lunar_lake;

/* Running totals. On Xe2, `a` is the PEC counters. */
typedef struct {
    uint64_t ticks;
    uint64_t clocks;
    uint64_t a[64];
    uint64_t b[8];
    uint64_t c[8];
    bool is_switch; /* of context, rather than the timer's */
} Totals;

/* All but the ticks shortly before they wrap. */
Totals make_late_totals(uint64_t ticks);
/* In each tick the clock advances by 50, A(n) by n + 1, B(n) by 10 + n, and C(n) by 20 + n. */
void advance(Totals *totals, uint64_t ticks);

/* Returns its size. */
size_t write_report(const Gpu *gpu, const Totals *totals, uint8_t *report);
GByteArray *make_i915_topology(const Gpu *gpu);

/* The sets RenderBasic and Other. */
char *dup_metrics(const Gpu *gpu);
/* For main(): an empty folder for them, and none of the system's. */
void use_own_data_folder(void);
/* With NULL, removes the GPU's file. */
void put_metrics(const Gpu *gpu, const char *text);
void put_own_metrics(const Gpu *gpu);

/* Up to and with its first clocks. */
GByteArray *begin_recording(const Gpu *gpu, const char *set, const char *guid, uint64_t ticks);
void add_record(GByteArray *recording, uint32_t type, const void *body, size_t body_bytes);
void add_report(GByteArray *recording, const Gpu *gpu, const Totals *totals);
void add_clocks(GByteArray *recording, const Gpu *gpu, uint64_t ticks);
/* In the test's folder. */
char *save_recording(const GByteArray *recording, const char *name);

/* Reports of the Observability Architecture (OA): snapshots of counters that only run upwards and
 * wrap. A decoder turns a sequence of them into what was counted in each period.
 *
 * One thread at a time for each decoder. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    DRT_OA_HASWELL, /* A45_B8_C8 */
    DRT_OA_GEN8,    /* A32u40_A4u32_B8_C8, up to Gen12 */
    DRT_OA_XE_HPG,  /* A24u40_A14u32_B8_C8: DG2 and Meteor Lake */
    DRT_OA_XE2,     /* PEC64u64 */
    DRT_OA_LAYOUTS
} DrtOaLayout;

typedef enum {
    DRT_OA_TIME,
    DRT_OA_CLOCK,
    DRT_OA_A,
    DRT_OA_B,
    DRT_OA_C,
    DRT_OA_PEC,
    DRT_OA_BANKS
} DrtOaBank;

/* One of a report's counters. */
typedef struct {
    DrtOaBank bank;
    uint32_t index;
} DrtOaInput;

#define DRT_OA_MAX_INPUTS 66

uint32_t drt_oa_layout_get_report_bytes(DrtOaLayout layout);
/* Its number for the driver i915, or 0 if that has none. */
uint32_t drt_oa_layout_get_i915_format(DrtOaLayout layout);
bool drt_oa_layout_has(DrtOaLayout layout, DrtOaInput input);

/* The low 32 bits of its time. */
uint32_t drt_oa_report_get_stamp(DrtOaLayout layout, const uint8_t *report);
/* Rather than by a switch of context, or another event. */
bool drt_oa_report_is_by_timer(DrtOaLayout layout, const uint8_t *report);

/* Ticks count from the first report. The counts are in the order of the inputs, or NULL for a span
 * whose reports were lost. */
typedef void (*DrtOaSampleFunc)(uint64_t start_ticks, uint64_t end_ticks, const double *counts,
                                void *data);

typedef struct {
    uint16_t low_offset;
    uint16_t high_offset;
    uint32_t high_mask;
} DrtOaField;

typedef struct {
    DrtOaLayout layout;
    uint32_t period_ticks;
    uint32_t max_step_ticks; /* more between two reports, and some are missing */
    DrtOaSampleFunc take;
    void *data;

    uint32_t count;
    DrtOaField fields[DRT_OA_MAX_INPUTS];
    uint64_t readings[DRT_OA_MAX_INPUTS];
    uint64_t sums[DRT_OA_MAX_INPUTS];
    bool has_report;
    bool has_loss;
    uint32_t stamp; /* these two are the latest report's */
    uint64_t ticks;
    uint64_t start_ticks; /* of the sums */
} DrtOaDecoder;

/* The layout has all the inputs. If `is_steady`, a period without a report is a loss. */
void drt_oa_decoder_init(DrtOaDecoder *self, DrtOaLayout layout, const DrtOaInput *inputs,
                         uint32_t count, uint32_t period_ticks, bool is_steady,
                         DrtOaSampleFunc take, void *data);

/* Reports between the timer's are summed into its periods. */
void drt_oa_decoder_add(DrtOaDecoder *self, const uint8_t *report);
/* Reports are missing before the next one. */
void drt_oa_decoder_lose(DrtOaDecoder *self);
/* Hands over a last part of a period. */
void drt_oa_decoder_flush(DrtOaDecoder *self);

static inline uint32_t drt_oa_load(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return GUINT32_FROM_LE(word);
}

static inline uint64_t drt_oa_load_64(const uint8_t *bytes)
{
    return drt_oa_load(bytes) | (uint64_t)drt_oa_load(bytes + 4) << 32;
}

/* The records in which i915 wraps its reports, and IGT's recordings all that they hold.
 * Any thread. */
#pragma once

#include "backends/intel/oa-reports.h"

#define DRT_OA_RECORD_HEAD_BYTES 8

enum {
    DRT_OA_RECORD_REPORT = 1,
    DRT_OA_RECORD_REPORT_LOST,
    DRT_OA_RECORD_BUFFER_LOST,
    DRT_OA_RECORD_VERSION = 1 << 16,
    DRT_OA_RECORD_DEVICE,
    DRT_OA_RECORD_TOPOLOGY,
    DRT_OA_RECORD_CLOCKS,
};

typedef struct {
    uint32_t type;
    const uint8_t *body;
    size_t body_bytes;
} DrtOaRecord;

/* Reads the record at *offset and moves past it. False at the end, or before one that is not
 * whole. */
static inline bool drt_oa_record_next(const uint8_t *bytes, size_t size_bytes, size_t *offset,
                                      DrtOaRecord *record)
{
    if (size_bytes - *offset < DRT_OA_RECORD_HEAD_BYTES)
        return false;
    const uint8_t *head = bytes + *offset;
    const size_t record_bytes = drt_oa_load(head + 4) >> 16;
    if (record_bytes < DRT_OA_RECORD_HEAD_BYTES || record_bytes > size_bytes - *offset)
        return false;
    *record = (DrtOaRecord){drt_oa_load(head), head + DRT_OA_RECORD_HEAD_BYTES,
                            record_bytes - DRT_OA_RECORD_HEAD_BYTES};
    *offset += record_bytes;
    return true;
}

static inline bool drt_oa_record_is_report(const DrtOaRecord *self, DrtOaLayout layout)
{
    return self->type == DRT_OA_RECORD_REPORT &&
           self->body_bytes == drt_oa_layout_get_report_bytes(layout);
}

/* A report of another size is as good as lost. */
static inline bool drt_oa_record_is_loss(const DrtOaRecord *self, DrtOaLayout layout)
{
    return self->type >= DRT_OA_RECORD_REPORT && self->type <= DRT_OA_RECORD_BUFFER_LOST &&
           !drt_oa_record_is_report(self, layout);
}

static inline void drt_oa_record_decode(const DrtOaRecord *self, DrtOaDecoder *decoder)
{
    if (drt_oa_record_is_report(self, decoder->layout))
        drt_oa_decoder_add(decoder, self->body);
    else if (drt_oa_record_is_loss(self, decoder->layout))
        drt_oa_decoder_lose(decoder);
}

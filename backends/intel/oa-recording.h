/* A recording of IGT's i915-perf-recorder: what it says of itself, found in one pass over its
 * records. Any thread. */
#pragma once

#include "backends/intel/oa-device.h"

#define DRT_OA_SET_NAME_BYTES 256
#define DRT_OA_GUID_FIELD_BYTES 40

typedef struct {
    DrtOaDevice device;
    uint32_t device_id;
    uint32_t max_clock_hz;
    char set_name[DRT_OA_SET_NAME_BYTES + 1]; /* both in printable ASCII */
    char guid[DRT_OA_GUID_FIELD_BYTES + 1];

    uint32_t period_ticks; /* the usual step between the timer's reports; 0 without any step */
    uint64_t losses;       /* with the next */
    uint64_t odd_reports;  /* of another size than the chip's */
    uint64_t unknown_records;
    uint32_t unknown_type; /* the first one's */
    size_t whole_bytes;    /* up to the first record that is not whole */
} DrtOaRecording;

bool drt_oa_recording_recognise(const uint8_t *bytes, size_t size_bytes);

/* The error's message is the cause and the next step, to follow the file's name. */
bool drt_oa_recording_parse(DrtOaRecording *self, const uint8_t *bytes, size_t size_bytes,
                            GError **error);

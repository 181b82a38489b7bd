/* Stands in for NVML and CUPTI: two GPUs, at PCI buses 1 and 2, whose UUIDs begin with the
 * same number. Its readings tell which was asked. A file nvml.crash or cupti.crash in the working
 * folder ends the process once, and nvml.hang or cupti.hang holds it up. Its clocks fall to a
 * tenth once there is something in the file that FAKE_NVML_SLOW_WITH names. */
#pragma once

#include <stdint.h>

typedef struct {
    int nvml_result; /* of every reading */
    int compute_pid; /* on the second GPU; or 0 */
    int has_gpm;
    int cupti_result; /* of its start */
    int overflows;
    int64_t clock_error_ns;
    int nvml_users;
    int samplers;
} FakeNvidia;

extern FakeNvidia fake_nvidia;

int cuInit(unsigned flags);

#define FAKE_METRICS_IN_PASS 2

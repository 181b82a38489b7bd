/* Stands in for NVML and CUPTI: two GPUs, at PCI buses 1 and 2, whose UUIDs begin with the
 * same number. Its readings tell which was asked. */
#pragma once

#include <stdint.h>

typedef struct {
    int nvml_result; /* of every reading */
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

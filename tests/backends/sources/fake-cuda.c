/* Stands in for CUDA, which numbers the two GPUs of fake-nvidia.h the other way round. */
#include <stdint.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* clang-format off */
int cuInit(unsigned flags) { return 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGetUuid_v2(uint8_t *uuid, int device) { memset(uuid, 0, 16); return uuid[0] = 2 - device, 0; }
int cuDeviceGetByPCIBusId(int *device, const char *slot) { return *device = 2 - (slot[6] - '0'), 0; }
/* clang-format on */

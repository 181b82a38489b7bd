/* One GPU through NVIDIA's management library, with the few of its types and functions that are
 * needed. Every function returns 0 or an error's number. One thread at a time. */
#pragma once

#include "engine/record/gpu.h"

typedef struct NvmlHandle NvmlHandle;
typedef struct NvmlGpmSample NvmlGpmSample;

enum {
    NVML_NOT_SUPPORTED = 3,
};

typedef struct {
    uint32_t version; /* the size, with 2 in the top byte */
    uint64_t total_bytes;
    uint64_t reserved_bytes;
    uint64_t free_bytes;
    uint64_t used_bytes;
} NvmlMemory;

typedef struct {
    uint32_t pid;
    uint64_t used_bytes; /* all ones if unknown */
    uint32_t instances[2];
} NvmlProcess;

#define NVML_MAX_PROCESSES 1024

typedef struct {
    char short_slot[16];
    uint32_t domain;
    uint32_t bus;
    uint32_t device;
    uint32_t ids; /* the device's above the vendor's */
    uint32_t subsystem;
    char slot[32];
} NvmlPci;

typedef struct {
    uint32_t id;
    uint32_t scope;
    int64_t times_us[2];
    uint32_t type;
    int result;
    union {
        uint32_t small; /* of type 1 */
        uint64_t large;
    };
} NvmlField;

typedef struct {
    uint32_t id;
    int result;
    double value;
    char *texts[3];
} NvmlGpmMetric;

typedef struct {
    uint32_t version; /* 1 */
    uint32_t count;
    NvmlGpmSample *earlier;
    NvmlGpmSample *later;
    NvmlGpmMetric metrics[1024]; /* each release has more: 333 so far */
} NvmlGpmRequest;

typedef struct {
    int (*nvmlInit_v2)(void);
    int (*nvmlShutdown)(void);
    const char *(*nvmlErrorString)(int result);
    int (*nvmlDeviceGetCount_v2)(uint32_t *count);
    int (*nvmlDeviceGetHandleByIndex_v2)(uint32_t index, NvmlHandle **handle);
    int (*nvmlDeviceGetName)(NvmlHandle *handle, char *text, uint32_t size_bytes);
    int (*nvmlDeviceGetUUID)(NvmlHandle *handle, char *text, uint32_t size_bytes);
    int (*nvmlDeviceGetPciInfo_v3)(NvmlHandle *handle, NvmlPci *pci);
    int (*nvmlDeviceGetMinorNumber)(NvmlHandle *handle, uint32_t *minor);
    int (*nvmlDeviceGetHandleByPciBusId_v2)(const char *slot, NvmlHandle **handle);
    int (*nvmlDeviceGetHandleByUUID)(const char *uuid, NvmlHandle **handle);
    int (*nvmlDeviceGetUtilizationRates)(NvmlHandle *handle, uint32_t gpu_and_memory[2]);
    int (*nvmlDeviceGetClockInfo)(NvmlHandle *handle, int clock, uint32_t *megahertz);
    int (*nvmlDeviceGetMaxClockInfo)(NvmlHandle *handle, int clock, uint32_t *megahertz);
    int (*nvmlDeviceGetFieldValues)(NvmlHandle *handle, int count, NvmlField *fields);
    int (*nvmlDeviceGetPowerUsage)(NvmlHandle *handle, uint32_t *milliwatts);
    int (*nvmlDeviceGetEnforcedPowerLimit)(NvmlHandle *handle, uint32_t *milliwatts);
    int (*nvmlDeviceGetFanSpeed)(NvmlHandle *handle, uint32_t *percent);
    int (*nvmlDeviceGetCurrPcieLinkWidth)(NvmlHandle *handle, uint32_t *lanes);

    /* These may be NULL: old drivers lack some, and new ones may drop others. */
    int (*nvmlDeviceGetTemperature)(NvmlHandle *handle, int sensor, uint32_t *celsius);
    int (*nvmlDeviceGetMemoryBusWidth)(NvmlHandle *handle, uint32_t *bits);
    int (*nvmlDeviceGetMemoryInfo_v2)(NvmlHandle *handle, NvmlMemory *memory);
    int (*nvmlDeviceGetCurrentClocksEventReasons)(NvmlHandle *handle, uint64_t *bits);
    int (*nvmlDeviceGetCurrentClocksThrottleReasons)(NvmlHandle *handle, uint64_t *bits);
    int (*nvmlDeviceGetGraphicsRunningProcesses_v3)(NvmlHandle *handle, uint32_t *count,
                                                    NvmlProcess *processes);
    int (*nvmlDeviceGetComputeRunningProcesses_v3)(NvmlHandle *handle, uint32_t *count,
                                                   NvmlProcess *processes);
    int (*nvmlGpmQueryDeviceSupport)(NvmlHandle *handle, uint32_t version_and_answer[2]);
    int (*nvmlGpmSampleAlloc)(NvmlGpmSample **sample);
    int (*nvmlGpmSampleFree)(NvmlGpmSample *sample);
    int (*nvmlGpmSampleGet)(NvmlHandle *handle, NvmlGpmSample *sample);
    int (*nvmlGpmMetricsGet)(NvmlGpmRequest *request);

    NvmlHandle *handle;
} DrtNvml;

/* It starts no GPU but this one, where its PCI address is known; without one, the caller
 * chooses the handle. Finish it only on success. */
gboolean drt_nvml_init(DrtNvml *self, const DrtGpu *gpu, GError **error);
void drt_nvml_finish(DrtNvml *self);

/* Those with a graphics or a compute context, at most NVML_MAX_PROCESSES; one may come twice. */
int drt_nvml_list_processes(const DrtNvml *self, NvmlProcess *processes, uint32_t *count);

/* Whether the result is success; else it sets the error. */
gboolean drt_nvml_check(const DrtNvml *self, int result, GError **error);

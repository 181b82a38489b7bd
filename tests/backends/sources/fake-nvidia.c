#include "tests/backends/sources/fake-nvidia.h"

#include "backends/nvidia/cupti.h"
#include "backends/nvidia/nvml.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

FakeNvidia fake_nvidia;

static void misbehave(const char *crash, const char *hang)
{
    if (unlink(crash) == 0)
        raise(SIGKILL);
    while (access(hang, F_OK) == 0)
        usleep(10000);
}

static bool is_slowed(void)
{
    const char *path = g_getenv("FAKE_NVML_SLOW_WITH");
    struct stat file;
    return path && stat(path, &file) == 0 && file.st_size > 0;
}

/* clang-format off */
#define GPU(handle) ((uint32_t)(uintptr_t)(handle))
#define GIVE(place, value) return *(place) = (value), fake_nvidia.nvml_result

int nvmlInit_v2(void) { return fake_nvidia.nvml_users++, 0; }
int nvmlShutdown(void) { return fake_nvidia.nvml_users--, 0; }
const char *nvmlErrorString(int result) { return result == 15 ? "GPU is lost" : "Not Found"; }
int nvmlDeviceGetCount_v2(uint32_t *count) { return *count = 2, 0; }
int nvmlDeviceGetHandleByIndex_v2(uint32_t index, uintptr_t *handle) { return *handle = index + 1, 0; }
int nvmlDeviceGetName(void *handle, char *text, uint32_t size) { misbehave("name.crash", "name.hang"); return g_snprintf(text, size, "Fake H%u00", GPU(handle)), 0; }
int nvmlDeviceGetUUID(void *handle, char *text, uint32_t size) { return g_snprintf(text, size, "GPU-0%u000000-0000-0000-0000-0000000000af", GPU(handle)), 0; }
int nvmlDeviceGetPciInfo_v3(void *handle, NvmlPci *pci) { return *pci = (NvmlPci){.bus = GPU(handle), .ids = 0x233010de}, 0; }
int nvmlDeviceGetMinorNumber(void *handle, uint32_t *minor) { return *minor = GPU(handle) - 1, 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char *slot, uintptr_t *handle) { *handle = slot[6] - '0'; return *handle > 2 ? 6 : 0; }
int nvmlDeviceGetHandleByUUID(const char *uuid, uintptr_t *handle) { *handle = uuid[5] - '0'; return *handle ? 0 : 6; }
int nvmlDeviceGetUtilizationRates(void *handle, uint32_t *rates) { misbehave("nvml.crash", "nvml.hang"); rates[1] = 5; GIVE(rates, 10 * GPU(handle)); }
int nvmlDeviceGetClockInfo(void *handle, int clock, uint32_t *mhz) { GIVE(mhz, is_slowed() ? 100 : 1000 + clock); }
int nvmlDeviceGetMaxClockInfo(void *handle, int clock, uint32_t *mhz) { GIVE(mhz, 2000); }
int nvmlDeviceGetFieldValues(void *handle, int count, NvmlField *field) { GIVE(&field->result, NVML_NOT_SUPPORTED); }
int nvmlDeviceGetPowerUsage(void *handle, uint32_t *milliwatts) { GIVE(milliwatts, 123456); }
int nvmlDeviceGetEnforcedPowerLimit(void *handle, uint32_t *milliwatts) { GIVE(milliwatts, 300000); }
int nvmlDeviceGetFanSpeed(void *handle, uint32_t *percent) { return NVML_NOT_SUPPORTED; }
int nvmlDeviceGetCurrPcieLinkWidth(void *handle, uint32_t *lanes) { GIVE(lanes, 16); }
int nvmlDeviceGetMemoryInfo_v2(void *handle, NvmlMemory *memory) { GIVE(&memory->used_bytes, 5000000000); }
int nvmlDeviceGetCurrentClocksThrottleReasons(void *handle, uint64_t *bits) { GIVE(bits, 0x01 | 0x04); }
int nvmlDeviceGetGraphicsRunningProcesses_v3(void *handle, uint32_t *count, NvmlProcess *processes)
{
    processes[0] = (NvmlProcess){getpid(), 777};
    processes[1] = (NvmlProcess){1, 888};
    GIVE(count, 2);
}
int nvmlDeviceGetComputeRunningProcesses_v3(void *handle, uint32_t *count, NvmlProcess *processes)
{
    processes[0] = (NvmlProcess){fake_nvidia.compute_pid, 999};
    GIVE(count, fake_nvidia.compute_pid && GPU(handle) == 2);
}

static int gpm_samples[2], gpm_taken;
int nvmlGpmQueryDeviceSupport(void *handle, uint32_t *support) { GIVE(support + 1, fake_nvidia.has_gpm); }
int nvmlGpmSampleAlloc(int **sample) { GIVE(sample, &gpm_samples[gpm_taken++ % 2]); }
int nvmlGpmSampleFree(int *sample) { return 0; }
int nvmlGpmSampleGet(void *handle, int *sample) { GIVE(sample, ++gpm_taken); }
int nvmlGpmMetricsGet(NvmlGpmRequest *request)
{
    for (uint32_t i = 0; i < request->count; i++)
        request->metrics[i].value = request->metrics[i].id * (*(int *)request->later - *(int *)request->earlier);
    return 0;
}

static const char *bases[] = {"gr__cycles_active", "TPC.Triage.sm__cycles_active", "sm__inst_executed_realtime", "lts__bytes"};
static size_t added, sampled_device, completed;
static const uint8_t *config;
static int64_t next_ns, interval_ns;

static int64_t get_real_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int cuptiGetResultString(int result, const char **text) { return *text = "CUPTI_ERROR_FAKE", 0; }
int cuptiProfilerInitialize(void *parameters) { return fake_nvidia.cupti_result; }
int cuptiDeviceGetChipName(CuptiChip *chip) { return chip->name = "GH100", 0; }
int cuptiPmSamplingGetCounterAvailability(CuptiAvailability *it) { return it->image_bytes = 8, 0; }
int cuptiProfilerHostInitialize(CuptiHostStart *it) { return it->host = (CuptiHost *)&added, 0; }
int cuptiProfilerHostDeinitialize(void *parameters) { return 0; }
int cuptiProfilerHostGetBaseMetrics(CuptiBaseMetrics *it) { it->names = bases; return it->count = it->type == CUPTI_COUNTER ? 4 : 0, 0; }
int cuptiProfilerHostGetMetricProperties(CuptiProperties *it) { return it->unit = strstr(it->name, "bytes") ? "byte" : "", 0; }
int cuptiProfilerHostConfigAddMetrics(CuptiAddition *it) { return added = it->count, 0; }
int cuptiProfilerHostGetConfigImageSize(CuptiConfig *it) { return it->image_bytes = 8, 0; }
int cuptiProfilerHostGetConfigImage(CuptiConfig *it) { return memcpy(it->image, "set-up", 7), 0; }
int cuptiProfilerHostGetNumOfPasses(CuptiPasses *it) { return it->count = 1 + (added > FAKE_METRICS_IN_PASS), 0; }
int cuptiPmSamplingEnable(CuptiEnabling *it) { sampled_device = it->device; it->sampler = (CuptiSampler *)&added; return fake_nvidia.samplers++, 0; }
int cuptiPmSamplingDisable(void *parameters) { return fake_nvidia.samplers--, 0; }
int cuptiPmSamplingStart(void *parameters) { return next_ns = get_real_ns(), completed = 0, 0; }
int cuptiPmSamplingStop(void *parameters) { return 0; }
int cuptiPmSamplingSetConfig(CuptiSetup *it) { return config = it->config, interval_ns = (int64_t)it->interval, 0; }
int cuptiPmSamplingGetCounterDataSize(CuptiImageSize *it) { return it->image_bytes = 8, 0; }
int cuptiPmSamplingCounterDataImageInitialize(void *parameters) { return next_ns += completed * interval_ns, completed = 0, 0; }
int cuptiPmSamplingGetCounterDataInfo(CuptiSampleCounts *it) { return it->completed = completed, 0; }
/* clang-format on */

int cuptiPmSamplingDecodeData(CuptiDecoding *decoding)
{
    misbehave("cupti.crash", "cupti.hang");
    /* The real one crashes here if the configuration was freed. */
    g_assert_cmpmem(config, 7, "set-up", 7);
    completed = MIN((get_real_ns() - next_ns) / interval_ns, 16);
    decoding->stop_reason = completed == 16 ? CUPTI_IMAGE_FULL : 2;
    decoding->has_overflowed = fake_nvidia.overflows;
    return 0;
}

int cuptiPmSamplingCounterDataGetSampleInfo(CuptiSampleTimes *times)
{
    times->start_ns = next_ns + times->sample * interval_ns + fake_nvidia.clock_error_ns;
    times->end_ns = times->start_ns + interval_ns;
    return 0;
}

/* The length of the metric's name, plus a hundred for each step of CUDA's number for the GPU. */
int cuptiProfilerHostEvaluateToGpuValues(CuptiEvaluation *evaluation)
{
    for (size_t i = 0; i < evaluation->count; i++)
        evaluation->values[i] = (double)(strlen(evaluation->names[i]) + 100 * sampled_device);
    return 0;
}

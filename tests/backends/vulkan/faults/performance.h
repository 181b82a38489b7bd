/* VK_KHR_performance_query for a driver that lacks it, on DRT_FAULT_COUNTERS=HOW:
 *
 *   all       the counters below, on the first queue family
 *   one-pool  the same, without performanceCounterMultipleQueryPools
 *   locked    the same, but the profiling lock is never given
 *   watch     the driver's own extension, untouched
 *
 * Each way prints the value "lock" into the journal: 1 when it is taken, 0 when it is released.
 * A query is really one of pipeline statistics, and its work is the vertices and the compute
 * invocations that ran inside it. */
#pragma once

#include <vulkan/vk_layer.h>

typedef struct {
    const char *name;
    VkPerformanceCounterUnitKHR unit;
    VkPerformanceCounterStorageKHR storage;
    VkPerformanceCounterScopeKHR scope;
    uint32_t blocks; /* a bit for each; a pass can read one block */
    double scale;    /* its value is the work times this */
} FaultCounter;

#define FAULT_COUNTER(name, unit, storage, scope, blocks, scale)                                   \
    {                                                                                              \
        name, VK_PERFORMANCE_COUNTER_UNIT_##unit##_KHR,                                            \
            VK_PERFORMANCE_COUNTER_STORAGE_##storage##_KHR,                                        \
            VK_PERFORMANCE_COUNTER_SCOPE_##scope##_KHR, blocks, scale                              \
    }

static const FaultCounter fault_counters[] = {
    FAULT_COUNTER("Items", GENERIC, UINT64, COMMAND, 1, 0x1p33),
    FAULT_COUNTER("Ticks", CYCLES, UINT32, COMMAND, 1, 7),
    FAULT_COUNTER("Drift", NANOSECONDS, INT32, COMMAND, 1, -5),
    FAULT_COUNTER("Balance", BYTES, INT64, COMMAND, 1, -0x1p32),
    FAULT_COUNTER("Busy", PERCENTAGE, FLOAT32, COMMAND, 1, 0.25),
    FAULT_COUNTER("Heat", KELVIN, FLOAT64, COMMAND, 1, 100.5),
    FAULT_COUNTER("Mix", GENERIC, FLOAT64, COMMAND, 1, 0.125),
    FAULT_COUNTER("Flow", BYTES_PER_SECOND, UINT64, COMMAND, 2, 1000),
    FAULT_COUNTER("Power", WATTS, FLOAT32, COMMAND, 2, 1.5),
    FAULT_COUNTER("Voltage", VOLTS, FLOAT32, COMMAND, 2, 0.5),
    FAULT_COUNTER("Current", AMPS, FLOAT64, COMMAND, 2, 2.5),
    FAULT_COUNTER("Clock", HERTZ, UINT32, COMMAND, 2, 11),
    FAULT_COUNTER("Waves", GENERIC, UINT32, COMMAND, 2, 13),
    FAULT_COUNTER("Lines", GENERIC, UINT32, COMMAND, 4, 17),
    FAULT_COUNTER("Greedy", GENERIC, UINT32, COMMAND, 3, 19),
    FAULT_COUNTER("Tiles", GENERIC, UINT64, RENDER_PASS, 1, 23),
    FAULT_COUNTER("Jobs", GENERIC, UINT64, COMMAND_BUFFER, 1, 29),
};

#define FAULT_COUNTER_COUNT (sizeof fault_counters / sizeof *fault_counters)

/* Puts itself above the rest of the layer, if the variable is set. */
void fault_add_performance(VkNegotiateLayerInterface *layer);

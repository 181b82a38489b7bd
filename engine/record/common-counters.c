#include "config.h"

#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>

G_DEFINE_QUARK(drt_source_error, drt_source_error)

#define ON DRT_COUNTER_DEFAULT

static const DrtSourceCounter common[] = {
    {"gpu.busy", N_("GPU busy"), DRT_GROUP_ACTIVITY,
     N_("Share of the time in which the GPU worked, for any program"), DRT_UNIT_PERCENT, ON},
    {"gpu.memory_busy", N_("Memory busy"), DRT_GROUP_ACTIVITY,
     N_("How busy the GPU’s memory controller was"), DRT_UNIT_PERCENT},
    {"gpu.clock", N_("GPU clock"), DRT_GROUP_CLOCKS, N_("The clock of the shader cores"),
     DRT_UNIT_HERTZ, ON},
    {"gpu.memory_clock", N_("Memory clock"), DRT_GROUP_CLOCKS, N_("The clock of the GPU’s memory"),
     DRT_UNIT_HERTZ, ON},
    {"gpu.power", N_("GPU power"), DRT_GROUP_POWER,
     N_("What the GPU draws; for one that is part of the processor, the whole chip"),
     DRT_UNIT_WATTS, ON},
    {"gpu.power_limit", N_("Power limit"), DRT_GROUP_POWER,
     N_("The sustained power above which the GPU slows down"), DRT_UNIT_WATTS},
    {"gpu.voltage", N_("GPU voltage"), DRT_GROUP_POWER, N_("The voltage of the shader cores"),
     DRT_UNIT_VOLTS},
    {"gpu.temperature", N_("GPU temperature"), DRT_GROUP_TEMPERATURE,
     N_("At the chip’s main sensor"), DRT_UNIT_CELSIUS, ON},
    {"gpu.memory_temperature", N_("Memory temperature"), DRT_GROUP_TEMPERATURE,
     N_("At the GPU’s memory"), DRT_UNIT_CELSIUS},
    {"gpu.fan", N_("Fan speed"), DRT_GROUP_TEMPERATURE, N_("Of the GPU’s first fan"), DRT_UNIT_RPM},
    {"gpu.memory_used", N_("Video memory used"), DRT_GROUP_MEMORY, N_("By all programs"),
     DRT_UNIT_BYTES, ON},
    {"gpu.memory_total", N_("Video memory size"), DRT_GROUP_MEMORY,
     N_("All of the GPU’s own memory"), DRT_UNIT_BYTES, ON},
    {"gpu.pcie_lanes", N_("PCIe lanes"), DRT_GROUP_MEMORY, N_("The width of the link in use"),
     DRT_UNIT_COUNT},
    {"gpu.throttled", N_("Throttled"), DRT_GROUP_THROTTLING,
     N_("100 while a power, current or heat limit holds the clocks down, else 0"), DRT_UNIT_PERCENT,
     ON},
    {"gpu.throttled_power", N_("Throttled by power"), DRT_GROUP_THROTTLING,
     N_("100 while a power limit holds the clocks down, else 0"), DRT_UNIT_PERCENT, ON},
    {"gpu.throttled_thermal", N_("Throttled by heat"), DRT_GROUP_THROTTLING,
     N_("100 while a temperature limit holds the clocks down, else 0"), DRT_UNIT_PERCENT, ON},
    {"gpu.throttled_current", N_("Throttled by current"), DRT_GROUP_THROTTLING,
     N_("100 while a limit on electric current holds the clocks down, else 0"), DRT_UNIT_PERCENT},

    {"process.cpu", N_("Process CPU"), DRT_GROUP_PROCESS,
     N_("The CPU time of all its threads; 100 is one core"), DRT_UNIT_PERCENT, ON},
    {"process.memory", N_("Process memory"), DRT_GROUP_PROCESS,
     N_("Its resident set in main memory"), DRT_UNIT_BYTES, ON},
    {"process.gpu_busy", N_("Process GPU busy"), DRT_GROUP_PROCESS,
     N_("Its share of the time of the graphics or compute engine that it used most"),
     DRT_UNIT_PERCENT, ON},
    {"process.gpu_memory", N_("Process GPU memory"), DRT_GROUP_PROCESS,
     N_("What the GPU’s driver holds for it"), DRT_UNIT_BYTES, ON},
};

static const DrtSourceCounter *complete(const DrtSourceCounter *row)
{
    for (size_t i = 0; !row->name && i < G_N_ELEMENTS(common); i++) {
        if (g_str_equal(row->id, common[i].id))
            return &common[i];
    }
    return row;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

DrtCounter drt_source_describe(const DrtSource *source, const DrtSourceCounter *row)
{
    row = complete(row);
    return (DrtCounter){
        .id = row->id,
        .name = or_empty(row->name),
        .group = or_empty(row->group),
        .description = or_empty(row->description),
        .source = source->name,
        .period_ns = source->period_ns,
        .traits.unit = row->unit,
        .traits.type = row->unit == DRT_UNIT_BYTES ? DRT_COUNTER_INTEGER : DRT_COUNTER_REAL,
        .traits.sampling = DRT_SAMPLING_STREAMING,
        .traits.aggregation = row->reading == DRT_READING_RATIO   ? DRT_AGGREGATE_NONE
                              : row->reading == DRT_READING_COUNT ? DRT_AGGREGATE_SUM
                                                                  : DRT_AGGREGATE_MEAN,
        .traits.flags = row->flags,
    };
}

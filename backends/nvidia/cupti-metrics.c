#include "config.h"

#include "backends/nvidia/cupti-metrics.h"

#include "engine/counters/naming.h"

#include <glib/gi18n-lib.h>

#define GROUP N_("NVIDIA hardware")
#define RAW_GROUP N_("NVIDIA base metrics")

#define NAMED(id, name, description, unit, ...)                                                    \
    {                                                                                              \
        {DRT_CUPTI_PREFIX id, name, GROUP, description, unit}, NULL,                               \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

const DrtCuptiMetric drt_cupti_named_metrics[] = {
    NAMED("gpu_active", N_("GPU active"),
          N_("Share of the cycles in which the graphics and compute engine had work"),
          DRT_UNIT_PERCENT, "gr__cycles_active"),
    NAMED(
        "sm_active", N_("SM active"),
        N_("Share of the cycles in which a streaming multiprocessor had a warp, over all of them"),
        DRT_UNIT_PERCENT, "sm__cycles_active"),
    NAMED("instructions", N_("Warp instructions"), N_("Executed by all streaming multiprocessors"),
          DRT_UNIT_PER_SECOND, "sm__inst_executed_realtime"),
    NAMED("occupancy", N_("Warp occupancy"), N_("Resident warps, as a share of the most possible"),
          DRT_UNIT_PERCENT, "tpc__warps_active_realtime"),
    NAMED("dram_read", N_("DRAM reads"), N_("From video memory"), DRT_UNIT_BYTES_PER_SECOND,
          "dram__bytes_read", "dram__bytes_op_read"),
    NAMED("dram_write", N_("DRAM writes"), N_("To video memory"), DRT_UNIT_BYTES_PER_SECOND,
          "dram__bytes_write", "dram__bytes_op_write"),
    NAMED("l2_throughput", N_("L2 throughput"),
          N_("The busiest part of the L2 cache, as a share of its peak"), DRT_UNIT_PERCENT,
          "lts__throughput"),
    NAMED("l1_throughput", N_("L1 and texture throughput"),
          N_("The busiest part of the L1 and texture caches, as a share of its peak"),
          DRT_UNIT_PERCENT, "l1tex__throughput"),
    NAMED("alu", N_("ALU pipe"), N_("Integer and logic instructions, as a share of the peak"),
          DRT_UNIT_PERCENT, "sm__inst_executed_pipe_alu_realtime"),
    NAMED("fma", N_("FMA pipe"), N_("Multiplications and additions, as a share of the peak"),
          DRT_UNIT_PERCENT, "sm__inst_executed_pipe_fma_realtime"),
    NAMED("transcendental", N_("Transcendental pipe"),
          N_("Roots, sines and conversions, as a share of the peak"), DRT_UNIT_PERCENT,
          "sm__inst_executed_pipe_xu_realtime"),
    NAMED("tensor", N_("Tensor pipe"), N_("Share of the cycles in which the tensor cores worked"),
          DRT_UNIT_PERCENT, "sm__pipe_tensor_cycles_active_realtime"),
    NAMED("pixel_occupancy", N_("Pixel warps"),
          N_("Resident warps of pixel shaders, as a share of the most possible"), DRT_UNIT_PERCENT,
          "tpc__warps_active_shader_ps_realtime"),
    NAMED("compute_occupancy", N_("Compute warps"),
          N_("Resident warps of compute shaders, as a share of the most possible"),
          DRT_UNIT_PERCENT, "tpc__warps_active_shader_cs_realtime"),
    NAMED("geometry_occupancy", N_("Vertex, tessellation and geometry warps"),
          N_("Resident warps of those stages, which the hardware counts together, as a share of "
             "the most possible"),
          DRT_UNIT_PERCENT, "tpc__warps_active_shader_vtg_realtime"),
    NAMED("pcie_read", N_("PCIe reads"), N_("Data that the GPU received"),
          DRT_UNIT_BYTES_PER_SECOND, "pcie__read_bytes"),
    NAMED("pcie_write", N_("PCIe writes"), N_("Data that the GPU sent"), DRT_UNIT_BYTES_PER_SECOND,
          "pcie__write_bytes"),
    NAMED("vertices", N_("Vertices assembled"), N_("Entering primitive distribution"),
          DRT_UNIT_PER_SECOND, "pda__input_verts_realtime"),
    NAMED("primitives", N_("Primitives assembled"), N_("Entering primitive distribution"),
          DRT_UNIT_PER_SECOND, "pda__input_prims_realtime"),
    NAMED("pixels", N_("Pixels rasterised"), N_("Entering the early depth test"),
          DRT_UNIT_PER_SECOND, "prop__input_pixels_type_3d_realtime"),
    NAMED("early_z_killed", N_("Pixels failing early depth"),
          N_("Rejected before they were shaded"), DRT_UNIT_PER_SECOND,
          "prop__earlyz_killed_pixels_realtime"),
    NAMED("raster_throughput", N_("Rasteriser throughput"), N_("As a share of its peak"),
          DRT_UNIT_PERCENT, "raster__throughput"),
    NAMED("color_throughput", N_("Colour output throughput"),
          N_("Blending and writing colours, as a share of the peak"), DRT_UNIT_PERCENT,
          "crop__throughput"),
    NAMED("depth_throughput", N_("Depth output throughput"),
          N_("Testing and writing depth, as a share of the peak"), DRT_UNIT_PERCENT,
          "zrop__throughput"),
    NAMED("ray_tracing", N_("RT cores active"),
          N_("Share of the cycles in which the ray-tracing cores worked"), DRT_UNIT_PERCENT,
          "rtcore__cycles_executed"),
};

/* A base metric gives a value only with a suffix that says how to sum it up. */
static const char *get_suffix(DrtUnit unit)
{
    return unit == DRT_UNIT_PERCENT ? ".avg.pct_of_peak_sustained_elapsed"
           : unit == DRT_UNIT_RATIO ? ".ratio"
                                    : ".sum.per_second";
}

static const char *join(DrtCuptiMetrics *self, const char *base, DrtUnit unit)
{
    g_autofree char *full = g_strconcat(base, get_suffix(unit), NULL);
    return g_string_chunk_insert(self->texts, full);
}

gboolean drt_cupti_metrics_fit(const DrtCupti *cupti, const char **names, size_t count)
{
    CuptiHost *host = drt_cupti_open_host(cupti, NULL);
    if (!host)
        return FALSE;
    g_autoptr(GBytes) config = drt_cupti_configure(cupti, host, names, count, NULL);
    drt_cupti_close_host(cupti, host);
    return config != NULL;
}

static void add_raw(DrtCuptiMetrics *self, const DrtCupti *cupti, CuptiHost *host,
                    CuptiMetricType type, const char *name)
{
    CuptiProperties properties = CUPTI_PARAMETERS(CuptiProperties, type, host, name);
    if (cupti->cuptiProfilerHostGetMetricProperties(&properties) != 0)
        return;
    const DrtUnit unit = type == CUPTI_THROUGHPUT                  ? DRT_UNIT_PERCENT
                         : type == CUPTI_RATIO                     ? DRT_UNIT_RATIO
                         : g_strcmp0(properties.unit, "byte") == 0 ? DRT_UNIT_BYTES_PER_SECOND
                                                                   : DRT_UNIT_PER_SECOND;
    char id[DRT_MAX_ID_BYTES];
    drt_counter_make_id(DRT_CUPTI_PREFIX, name, id, sizeof id);
    DrtCuptiMetric metric = {.full_name = join(self, name, unit)};
    metric.bases[0] = g_string_chunk_insert(self->texts, name);
    metric.counter = (DrtSourceCounter){
        .id = g_string_chunk_insert(self->texts, id),
        .name = metric.full_name,
        .group = RAW_GROUP,
        .description = g_string_chunk_insert(self->texts,
                                             properties.description ? properties.description : ""),
        .unit = unit,
        .flags = DRT_COUNTER_RAW,
        .reading = type == CUPTI_RATIO ? DRT_READING_RATIO : DRT_READING_LEVEL,
    };
    g_array_append_val(self->rows, metric);
}

/* Chips list a metric under its own name, or after a group's ("TPC.TriageCompute."), or both, and
 * not every form can be sampled. The plain one shares a pass with more others. */
static const char *find_full_name(DrtCuptiMetrics *self, const DrtCupti *cupti,
                                  const DrtCuptiMetric *named)
{
    for (int is_grouped = 0; is_grouped < 2; is_grouped++) {
        for (guint row = DRT_CUPTI_NAMED_METRICS; row < self->rows->len; row++) {
            const char *base = g_array_index(self->rows, DrtCuptiMetric, row).bases[0];
            const char *dot = strrchr(base, '.');
            if ((dot != NULL) != is_grouped || !g_strv_contains(named->bases, dot ? dot + 1 : base))
                continue;
            const char *full_name = join(self, base, named->counter.unit);
            if (drt_cupti_metrics_fit(cupti, &full_name, 1))
                return full_name;
        }
    }
    return NULL;
}

gboolean drt_cupti_metrics_init(DrtCuptiMetrics *self, const DrtCupti *cupti, GError **error)
{
    self->rows = g_array_new(FALSE, FALSE, sizeof(DrtCuptiMetric));
    self->texts = g_string_chunk_new(1 << 16);
    g_array_append_vals(self->rows, drt_cupti_named_metrics, DRT_CUPTI_NAMED_METRICS);
    CuptiHost *host = drt_cupti_open_host(cupti, error);
    if (!host)
        return FALSE;
    for (CuptiMetricType type = 0; type < CUPTI_METRIC_TYPES; type++) {
        CuptiBaseMetrics list = CUPTI_PARAMETERS(CuptiBaseMetrics, count, host, type);
        if (cupti->cuptiProfilerHostGetBaseMetrics(&list) != 0)
            continue;
        for (size_t i = 0; i < list.count; i++)
            add_raw(self, cupti, host, type, list.names[i]);
    }
    drt_cupti_close_host(cupti, host);

    for (guint row = 0; row < DRT_CUPTI_NAMED_METRICS; row++) {
        DrtCuptiMetric *named = &g_array_index(self->rows, DrtCuptiMetric, row);
        named->full_name = find_full_name(self, cupti, named);
    }
    return TRUE;
}

void drt_cupti_metrics_finish(DrtCuptiMetrics *self)
{
    g_clear_pointer(&self->rows, g_array_unref);
    g_clear_pointer(&self->texts, g_string_chunk_free);
}

#include "tests/backends/sources/intel/made-up.h"

#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <i915_drm.h>

const Gpu haswell = {"hsw", 0x0412, DRT_OA_HASWELL, 12500000, 12500000, 1, 2, 10};
const Gpu tiger_lake = {"tglgt2", 0x9a49, DRT_OA_GEN8, 19200000, 19200000, 1, 6, 16};
const Gpu alchemist = {"acmgt1", 0x56a5, DRT_OA_XE_HPG, 38400000, 19200000, 1, 8, 16};
const Gpu meteor_lake = {"mtlgt2", 0x7d45, DRT_OA_XE_HPG, 38400000, 19200000, 1, 4, 16};
const Gpu lunar_lake = {"lnl", 0x64a0, DRT_OA_XE2, 19200000, 19200000, 1, 8, 8};

Totals make_late_totals(uint64_t ticks)
{
    Totals totals = {0};
    advance(&totals, -UINT64_C(30000));
    totals.ticks = ticks;
    return totals;
}

void advance(Totals *totals, uint64_t ticks)
{
    totals->ticks += ticks;
    totals->clocks += 50 * ticks;
    for (size_t i = 0; i < G_N_ELEMENTS(totals->a); i++)
        totals->a[i] += (i + 1) * ticks;
    for (size_t i = 0; i < G_N_ELEMENTS(totals->b); i++) {
        totals->b[i] += (10 + i) * ticks;
        totals->c[i] += (20 + i) * ticks;
    }
}

size_t write_report(const Gpu *gpu, const Totals *totals, uint8_t *report)
{
    const uint32_t reason = 1u << (totals->is_switch ? 22 : 19);
    if (gpu->layout == DRT_OA_XE2) {
        uint64_t words[72] = {reason, totals->ticks, 7, totals->clocks};
        memcpy(words + 4, totals->a, sizeof totals->a);
        memcpy(report, words, sizeof words);
        return sizeof words;
    }
    uint32_t words[64] = {reason, totals->ticks, 7, totals->clocks};
    for (int i = 0; i < 8; i++) {
        words[48 + i] = totals->b[i];
        words[56 + i] = totals->c[i];
    }
    for (int i = 0; i < (gpu->layout == DRT_OA_HASWELL ? 45 : 36); i++)
        words[(gpu->layout == DRT_OA_HASWELL ? 3 : 4) + i] = totals->a[i];
    for (int i = 0; gpu->layout != DRT_OA_HASWELL && i < 32; i++)
        ((uint8_t *)words)[160 + i] = totals->a[i] >> 32;
    /* These take the place of the top bytes of A0 to A3, and of A24 to A27. */
    if (gpu->layout == DRT_OA_XE_HPG) {
        words[40] = totals->a[36];
        words[46] = totals->a[37];
    }
    memcpy(report, words, sizeof words);
    return sizeof words;
}

GByteArray *make_i915_topology(const Gpu *gpu)
{
    const struct drm_i915_query_topology_info shape = {
        0, gpu->slices, gpu->slice_cores, gpu->core_eus, 1, 1, 1 + gpu->slices, 2};
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (void *)&shape, sizeof shape);
    g_byte_array_append(bytes, &(uint8_t){(1u << gpu->slices) - 1}, 1);
    for (int i = 0; i < gpu->slices; i++)
        g_byte_array_append(bytes, &(uint8_t){(1u << gpu->slice_cores) - 1}, 1);
    for (int i = 0; i < gpu->slices * gpu->slice_cores; i++)
        g_byte_array_append(bytes, (void *)&(uint16_t){(1u << gpu->core_eus) - 1}, 2);
    while (bytes->len % 8)
        g_byte_array_append(bytes, &(uint8_t){0}, 1);
    return bytes;
}

/* "@" is the bank of counters that every chip has. */
static const char *const basic_counters[][5] = {
    {"GpuTime", "gpu_time", "ns", "uint64",
     "GPU_TIME 0 READ 1000000000 UMUL $GpuTimestampFrequency UDIV"},
    {"GpuCoreClocks", "gpu_core_clocks", "cycles", "uint64", "@ 24 READ 2 UMUL"},
    {"Frequency", "avg_gpu_core_frequency", "hz", "uint64",
     "$GpuCoreClocks 1000000000 UMUL $GpuTime UDIV"},
    {"Busy", "gpu_busy", "percent", "float", "@ 19 READ 100 UMUL $GpuCoreClocks FDIV"},
    {"EuActive", "eu_active", "percent", "float",
     "@ 7 READ 120 UMUL $EuCoresTotalCount UDIV 100 UMUL $GpuCoreClocks FDIV"},
    {"Early", "early_depth_test_fails", "pixels", "uint64", "@ 22 READ 4 UMUL"},
    {"Killed", "samples_killed_in_ps", "pixels", "uint64", "@ 23 READ 4 UMUL"},
    {"Written", "samples_written", "pixels", "uint64", "@ 26 READ 4 UMUL"},
    {"Blended", "samples_blended", "pixels", "uint64", "@ 27 READ 4 UMUL"},
    {"Texels", "sampler_texels", "texels", "uint64", "@ 28 READ 4 UMUL"},
    {"Read", "gti_read_throughput", "bytes", "uint64", "@ 30 READ @ 31 READ UADD 64 UMUL"},
};

static void add_set(GString *text, const Gpu *gpu, const char *symbol, const char *key,
                    const char *guid, size_t count)
{
    g_string_append_printf(text,
                           "<set name='A set' chipset='%s' symbol_name='%s' underscore_name='%s' "
                           "hw_config_guid='%s'>\n",
                           gpu->chipset, symbol, key, guid);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text,
                               "<counter name='%1$s' symbol_name='%1$s' underscore_name='%2$s' "
                               "units='%3$s' data_type='%4$s' equation='%5$s'/>\n",
                               basic_counters[i][0], basic_counters[i][1], basic_counters[i][2],
                               basic_counters[i][3], basic_counters[i][4]);
    g_string_append(text, "<register_config type='NOA' availability='$SliceMask 0x01 AND'>"
                          "<register address='0x9888' value='0x1'/>"
                          "<register address='0x9888' value='0xFFFFFFFF'/></register_config>\n"
                          "<register_config type='NOA' availability='$SliceMask 0x80 AND'>"
                          "<register address='0x9888' value='0xbad'/></register_config>\n"
                          "<register_config type='OA'><register address='0x2710' value='0x3'/>"
                          "</register_config>\n");
    if (gpu->layout != DRT_OA_HASWELL)
        g_string_append(text, "<register_config type='FLEX'>"
                              "<register address='0xe458' value='0x4'/></register_config>\n");
    g_string_append(text, "</set>\n");
}

char *dup_metrics(const Gpu *gpu)
{
    GString *text = g_string_new("<?xml version='1.0'?>\n<metrics version='1'>\n");
    add_set(text, gpu, "RenderBasic", "render_basic", BASIC_GUID, G_N_ELEMENTS(basic_counters));
    add_set(text, gpu, "Other", "other", OTHER_GUID, 4);
    g_string_replace(text, "@", gpu->layout == DRT_OA_XE2 ? "PEC" : "A", 0);
    return g_string_free(g_string_append(text, "</metrics>\n"), FALSE);
}

void use_own_data_folder(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_setenv("XDG_DATA_HOME", folder, TRUE);
    g_setenv("XDG_DATA_DIRS", folder, TRUE);
    g_setenv("XDG_CONFIG_HOME", folder, TRUE);
}

void put_metrics(const Gpu *gpu, const char *text)
{
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "drawtime", "intel", NULL);
    g_autofree char *path = g_strdup_printf("%s/oa-%s.xml", folder, gpu->chipset);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
    g_unlink(path);
    g_assert_true(!text || g_file_set_contents(path, text, -1, NULL));
}

void put_own_metrics(const Gpu *gpu)
{
    g_autofree char *text = dup_metrics(gpu);
    put_metrics(gpu, text);
}

void add_record(GByteArray *recording, uint32_t type, const void *body, size_t body_bytes)
{
    const struct drm_i915_perf_record_header head = {type, 0, sizeof head + body_bytes};
    g_byte_array_append(recording, (const void *)&head, sizeof head);
    if (body_bytes)
        g_byte_array_append(recording, body, body_bytes);
}

void add_report(GByteArray *recording, const Gpu *gpu, const Totals *totals)
{
    uint8_t report[MAX_REPORT_BYTES];
    add_record(recording, DRM_I915_PERF_RECORD_SAMPLE, report, write_report(gpu, totals, report));
}

void add_clocks(GByteArray *recording, const Gpu *gpu, uint64_t ticks)
{
    const uint64_t clocks[] = {(uint64_t)((double)ticks * 1e9 / gpu->tick_hz),
                               ticks / (gpu->tick_hz / gpu->engine_hz)};
    add_record(recording, 65539, clocks, sizeof clocks);
}

GByteArray *begin_recording(const Gpu *gpu, const char *set, const char *guid, uint64_t ticks)
{
    static const uint32_t formats[DRT_OA_LAYOUTS] = {I915_OA_FORMAT_A45_B8_C8,
                                                     I915_OA_FORMAT_A32u40_A4u32_B8_C8, 12};
    struct {
        uint64_t tick_hz;
        uint32_t id, revision, min_hz, max_hz, engine[2], format;
        char set[256], guid[40];
        uint32_t padding;
    } device = {gpu->tick_hz, gpu->id, 1, 300000000, 1200000000, {0}, formats[gpu->layout]};
    g_strlcpy(device.set, set, sizeof device.set);
    g_strlcpy(device.guid, guid, sizeof device.guid);
    g_autoptr(GByteArray) topology = make_i915_topology(gpu);

    GByteArray *recording = g_byte_array_new();
    add_record(recording, 65536, (uint32_t[]){1, 0}, 8);
    add_record(recording, 65537, &device, sizeof device);
    add_record(recording, 65538, topology->data, topology->len);
    add_clocks(recording, gpu, ticks);
    return recording;
}

char *save_recording(const GByteArray *recording, const char *name)
{
    char *path = drt_test_dup_temp_path(name);
    g_unlink(path);
    g_assert_true(g_file_set_contents_full(path, (const char *)recording->data, recording->len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

/* What the kernel tells of a GPU: gpu_metrics, fdinfo, and the topologies of i915 and xe. */
#include "backends/amd/metrics.h"
#include "backends/drm/fdinfo.h"
#include "backends/intel/oa-device.h"
#include "tests/backends/sources/intel/made-up.h"
#include "tests/fuzz/engine.h"

#include <math.h>

enum {
    METRICS,
    FDINFO,
    I915,
    XE,
    PARSERS
};

static bool parse_metrics(const uint8_t *bytes, size_t size_bytes)
{
    DrtAmdMetrics first, second;
    if (!drt_amd_metrics_parse(bytes, size_bytes, NULL, &first, NULL))
        return false;
    g_assert_true(drt_amd_metrics_parse(bytes, size_bytes, &first, &second, NULL));
    for (int i = 0; i < DRT_AMD_METRICS; i++)
        g_assert_false(isinf(second.values[i]));
    return true;
}

static bool parse_fdinfo(const uint8_t *bytes, size_t size_bytes)
{
    g_autofree char *text = fuzz_dup_text(bytes, size_bytes);
    DrtDrmClient client;
    const bool is_taken = drt_fdinfo_parse(text, &client);
    for (uint32_t i = 0; is_taken && i < client.engine_count; i++)
        g_assert_cmpuint(drt_drm_client_find_engine(&client, client.engines[i].name)->capacity, >,
                         0);
    return is_taken;
}

static bool parse_topology(const Gpu *gpu, const uint8_t *bytes, size_t size_bytes)
{
    static const char *const variables[] = {"EuCoresTotalCount", "SliceMask", "SubsliceMask",
                                            "EuSlicesTotalCount", "GtSlice1XeCore2"};
    DrtOaDevice device = {drt_oa_chip_find(gpu->id)};
    const bool is_taken = gpu == &lunar_lake
                              ? drt_oa_device_read_xe_topology(&device, bytes, size_bytes, 0)
                              : drt_oa_device_read_i915_topology(&device, bytes, size_bytes);
    for (size_t i = 0; is_taken && i < G_N_ELEMENTS(variables); i++)
        drt_oa_device_get_variable(&device, variables[i], &(uint64_t){0});
    return is_taken;
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    if (!size_bytes--)
        return false;
    const int parser = *bytes++ % PARSERS;
    return parser == METRICS ? parse_metrics(bytes, size_bytes)
           : parser == FDINFO
               ? parse_fdinfo(bytes, size_bytes)
               : parse_topology(parser == XE ? &lunar_lake : &tiger_lake, bytes, size_bytes);
}

/* Of each version, the shortest table that is taken. */
static void add_metrics(GPtrArray *seeds, uint8_t format, uint8_t content)
{
    uint8_t table[512];
    memset(table, 1, sizeof table);
    for (size_t size_bytes = 8; size_bytes <= sizeof table; size_bytes += 2) {
        memcpy(table, (uint8_t[]){size_bytes, size_bytes >> 8, format, content}, 4);
        if (parse_metrics(table, size_bytes)) {
            fuzz_add_tagged_seed(seeds, METRICS, table, size_bytes);
            return;
        }
    }
}

static void prepare(GPtrArray *seeds)
{
    for (int version = 0; version < 32; version++)
        add_metrics(seeds, version / 8, version % 8);
    g_assert_cmpuint(seeds->len, >=, 12);

    static const char fdinfo[] =
        "pos:\t0\ndrm-driver:\txe\ndrm-client-id:\t7\ndrm-pdev:\t0000:03:00.0\n"
        "drm-engine-gfx:\t9288864723 ns\ndrm-engine-capacity-gfx:\t2\ndrm-cycles-rcs:\t28257900\n"
        "drm-total-cycles-rcs:\t7655183225\ndrm-resident-vram0:\t23992 KiB\n"
        "drm-memory-gtt:\t2 MiB\ndrm-total-system:\t100\n";
    fuzz_add_tagged_seed(seeds, FDINFO, fdinfo, sizeof fdinfo - 1);
    g_autoptr(GByteArray) i915 = make_i915_topology(&tiger_lake);
    fuzz_add_tagged_seed(seeds, I915, i915->data, i915->len);
    const uint32_t xe[] = {1 << 16, 4, 0xff, 3 << 16, 4, 0xf, 4 << 16, 4, 0xff};
    fuzz_add_tagged_seed(seeds, XE, xe, sizeof xe);
}

const FuzzTarget fuzz_sensors = {"sensors", prepare, run, 2000};

#include "backends/intel/oa-device.h"

#define MASK_BITS 64
#define MAX_CORE_EUS 64
#define NODE_L3_BANKS 4
#define COPY_ENGINE_L3_NODES 2
/* Of depth and of colour each, on Xe2. A slice has one for geometry. */
#define SLICE_PIXEL_PIPES UINT64_C(2)

/* The first that matches counts. */
static const DrtOaChip chips[] = {
    {"hsw", "Haswell", DRT_OA_HASWELL, 7, 3, "04?? 0a0? 0a1? 0a2? 0c?? 0d??"},
    {"bdw", "Broadwell", DRT_OA_GEN8, 7, 3, "16??"},
    {"chv", "Cherry View", DRT_OA_GEN8, 7, 3, "22b?"},
    {"sklgt2", "Skylake GT2", DRT_OA_GEN8, 7, 3, "1912 1916 191a 191b 191d 191e 1921"},
    {"sklgt3", "Skylake GT3", DRT_OA_GEN8, 7, 3, "192?"},
    {"sklgt4", "Skylake GT4", DRT_OA_GEN8, 7, 3, "193?"},
    {"bxt", "Broxton", DRT_OA_GEN8, 6, 3, "0a84 1a8? 5a8?"},
    {"glk", "Gemini Lake", DRT_OA_GEN8, 6, 3, "318?"},
    {"kblgt2", "Kaby Lake GT2", DRT_OA_GEN8, 7, 3,
     "5912 5916 5917 591a 591b 591c 591d 591e 5921 87c0"},
    {"kblgt3", "Kaby Lake GT3", DRT_OA_GEN8, 7, 3, "592?"},
    {"cflgt2", "Coffee Lake GT2", DRT_OA_GEN8, 7, 3,
     "3e91 3e92 3e94 3e96 3e98 3e9a 3e9b 3ea0 3ea3 3ea9 87ca 9b41 9bc? 9be6 9bf6"},
    {"cflgt3", "Coffee Lake GT3", DRT_OA_GEN8, 7, 3, "3ea2 3ea5 3ea6 3ea7 3ea8"},
    {"icl", "Ice Lake", DRT_OA_GEN8, 7, 8, "8a??"},
    {"ehl", "Elkhart Lake", DRT_OA_GEN8, 7, 8, "45?? 4e??"},
    {"tglgt1", "Tiger Lake GT1", DRT_OA_GEN8, 7, 8, "9a60 9a68 9a70"},
    {"tglgt2", "Tiger Lake GT2", DRT_OA_GEN8, 7, 8, "9a??"},
    {"rkl", "Rocket Lake", DRT_OA_GEN8, 7, 8, "4c??"},
    {"dg1", "DG1", DRT_OA_GEN8, 7, 8, "490?"},
    {"adl", "Alder Lake", DRT_OA_GEN8, 7, 8, "46?? a7??"},
    {"acmgt3", "DG2 G10", DRT_OA_XE_HPG, 8, 4, "5690 5691 5692 56a0 56a1 56a2 56be 56bf 56c0 56c2"},
    {"acmgt2", "DG2 G12", DRT_OA_XE_HPG, 8, 4, "5696 5697 56a3 56a4 56b2 56b3"},
    {"acmgt1", "DG2 G11", DRT_OA_XE_HPG, 8, 4, "56??"},
    {"mtlgt3", "Meteor Lake GT3", DRT_OA_XE_HPG, 8, 4, "7d51 7d55 7dd1 7dd5"},
    {"mtlgt2", "Meteor Lake GT2", DRT_OA_XE_HPG, 8, 4, "7d4? 7d6? b640"},
    {"lnl", "Lunar Lake", DRT_OA_XE2, 8, 4, "64??"},
    {"bmg", "Battlemage", DRT_OA_XE2, 8, 4, "e2??"},
};

const DrtOaChip *drt_oa_chip_find(uint32_t device_id)
{
    g_autofree char *id = g_strdup_printf("%04x", device_id);
    for (const DrtOaChip *chip = chips; chip < chips + G_N_ELEMENTS(chips); chip++) {
        g_auto(GStrv) patterns = g_strsplit(chip->ids, " ", -1);
        for (GStrv pattern = patterns; *pattern; pattern++) {
            if (g_pattern_match_simple(*pattern, id))
                return chip;
        }
    }
    return NULL;
}

const DrtOaChip *drt_oa_chip_find_chipset(const char *chipset)
{
    for (const DrtOaChip *chip = chips; chip < chips + G_N_ELEMENTS(chips); chip++) {
        if (g_ascii_strcasecmp(chip->chipset, chipset) == 0)
            return chip;
    }
    return NULL;
}

static bool has_bit(const uint8_t *bytes, uint32_t bit)
{
    return bytes[bit / 8] >> bit % 8 & 1;
}

static uint32_t count_bits(uint64_t mask)
{
    return __builtin_popcountll(mask);
}

/* The kernel's drm_i915_query_topology_info. The masks follow, the slices' first. */
typedef struct {
    uint16_t flags;
    uint16_t slices;
    uint16_t slice_cores;
    uint16_t core_eus;
    uint16_t cores_offset;
    uint16_t cores_stride;
    uint16_t eus_offset;
    uint16_t eus_stride;
} I915Topology;

static bool fits(const I915Topology *shape, size_t size_bytes)
{
    const size_t cores = (size_t)shape->slices * shape->slice_cores;
    return cores > 0 && cores <= MASK_BITS && shape->core_eus <= MAX_CORE_EUS &&
           shape->slices <= size_bytes * 8 && shape->slice_cores <= shape->cores_stride * 8 &&
           shape->core_eus <= shape->eus_stride * 8 &&
           shape->cores_offset + (size_t)shape->slices * shape->cores_stride <= size_bytes &&
           shape->eus_offset + cores * shape->eus_stride <= size_bytes;
}

bool drt_oa_device_read_i915_topology(DrtOaDevice *self, const uint8_t *bytes, size_t size_bytes)
{
    I915Topology shape;
    if (size_bytes < sizeof shape)
        return false;
    memcpy(&shape, bytes, sizeof shape);
    if (!fits(&shape, size_bytes - sizeof shape))
        return false;
    const uint8_t *masks = bytes + sizeof shape;
    self->cores = self->eu_count = 0;
    /* From DG2 on, the kernel puts all cores in one slice, and they spill into the right ones. */
    for (size_t i = 0; i < (size_t)shape.slices * shape.slice_cores; i++) {
        const size_t slice = i / shape.slice_cores, core = i % shape.slice_cores;
        const size_t place = slice * self->chip->slice_cores + core;
        if (place >= MASK_BITS || !has_bit(masks, slice) ||
            !has_bit(masks + shape.cores_offset + slice * shape.cores_stride, core))
            continue;
        self->cores |= UINT64_C(1) << place;
        for (uint32_t eu = 0; eu < shape.core_eus; eu++)
            self->eu_count += has_bit(masks + shape.eus_offset + i * shape.eus_stride, eu);
    }
    return self->eu_count > 0;
}

/* The kernel's drm_xe_query_topology_mask. The mask follows. */
typedef struct {
    uint16_t gt;
    uint16_t type;
    uint32_t size_bytes;
} XeMask;

enum {
    XE_GEOMETRY_CORES = 1,
    XE_COMPUTE_CORES,
    XE_L3_BANKS,
    XE_CORE_EUS,
    XE_CORE_WIDE_EUS,
    XE_MASK_TYPES
};

bool drt_oa_device_read_xe_topology(DrtOaDevice *self, const uint8_t *bytes, size_t size_bytes,
                                    uint32_t gt)
{
    uint64_t masks[XE_MASK_TYPES] = {0};
    XeMask head;
    for (size_t at = 0; size_bytes - at >= sizeof head; at += head.size_bytes) {
        memcpy(&head, bytes + at, sizeof head);
        at += sizeof head;
        if (head.size_bytes > size_bytes - at)
            return false;
        if (head.gt == gt && head.type < XE_MASK_TYPES)
            memcpy(&masks[head.type], bytes + at, MIN(head.size_bytes, sizeof *masks));
    }
    self->cores = masks[XE_GEOMETRY_CORES] | masks[XE_COMPUTE_CORES];
    self->eu_count =
        count_bits(self->cores) * count_bits(masks[XE_CORE_EUS] | masks[XE_CORE_WIDE_EUS]);
    self->l3_banks = masks[XE_L3_BANKS];
    return self->eu_count > 0;
}

/* A bit for each run of so many bits of which any is set. */
static uint64_t group_bits(uint64_t mask, uint32_t run_bits)
{
    uint64_t groups = 0;
    for (uint32_t bit = 0; bit < MASK_BITS; bit++)
        groups |= (mask >> bit & 1) << bit / run_bits;
    return groups;
}

/* GtSlice1, GtSlice1XeCore2 or GtXeCore6: whether that unit is there. */
static bool get_presence(const DrtOaDevice *self, const char *name, uint64_t *value)
{
    static GRegex *regex;
    if (g_once_init_enter(&regex))
        g_once_init_leave(
            &regex, g_regex_new("^Gt(?=.)(?:Slice(\\d\\d?))?(?:(?:XeCore|DualSubslice)(\\d\\d?))?$",
                                G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, name, 0, &match))
        return false;
    g_autofree char *slice = g_match_info_fetch(match, 1);
    g_autofree char *core = g_match_info_fetch(match, 2);
    const uint64_t first = g_ascii_strtoull(slice, NULL, 10) * self->chip->slice_cores;
    const uint64_t place = first + (core ? g_ascii_strtoull(core, NULL, 10) : 0);
    const uint64_t wanted = core && *core ? 1 : (1u << self->chip->slice_cores) - 1;
    *value = place < MASK_BITS && self->cores >> place & wanted;
    return true;
}

bool drt_oa_device_get_variable(const DrtOaDevice *self, const char *name, uint64_t *value)
{
    const uint64_t slices = group_bits(self->cores, self->chip->slice_cores);
    const uint64_t l3_nodes = group_bits(self->l3_banks, NODE_L3_BANKS);
    const struct {
        const char *names;
        uint64_t value;
        bool may_be_zero;
    } variables[] = {
        {" EuCoresTotalCount VectorEngineTotalCount ", self->eu_count},
        {" EuThreadsCount VectorEngineThreadsCount ", self->chip->eu_threads},
        {" EuSlicesTotalCount SliceTotalCount ", count_bits(slices)},
        {" EuSubslicesTotalCount EuDualSubslicesTotalCount XeCoreTotalCount ",
         count_bits(self->cores)},
        {" SliceMask GtSliceMask ", slices},
        {" SubsliceMask GtSubsliceMask DualSubsliceMask GtDualSubsliceMask XeCoreMask "
         "GtXeCoreMask ",
         self->cores},
        {" L3BankTotalCount ", count_bits(self->l3_banks)},
        {" L3NodeTotalCount SqidiTotalCount ", count_bits(l3_nodes)},
        {" CopyEngineTotalCount ", count_bits(group_bits(l3_nodes, COPY_ENGINE_L3_NODES))},
        {" GeometryPipeTotalCount ", count_bits(slices)},
        {" DepthPipeTotalCount ColorPipeTotalCount ", count_bits(slices) * SLICE_PIXEL_PIPES},
        {" ComputeEngineTotalCount ", self->compute_engines},
        {" GpuTimestampFrequency ", self->tick_hz},
        {" SkuRevisionId ", self->revision, true},
        {" QueryMode ", 0, true}, /* a stream is no query */
    };
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        *value = variables[i].value;
        if (strstr(variables[i].names, word))
            return *value || variables[i].may_be_zero;
    }
    return get_presence(self, name, value);
}

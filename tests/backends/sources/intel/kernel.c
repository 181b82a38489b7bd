#include "tests/backends/sources/intel/kernel.h"

#include "backends/intel/sources.h"
#include "engine/agent/clock.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <i915_drm.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#define XE_QUERY 0xc0286440
#define XE_OBSERVATION 0x4020644b
#define XE_STATUS 0x6903
#define XE_RENDER_UNIT 3
#define I915_REPORT_HZ 57
#define FIRST_CONFIG 2

Kernel kernel;

static struct {
    const Gpu *gpu;
    DrtGpu *found;
    gboolean is_xe;
    int64_t boot_ns;
    GString *registers;
    int stream;
    uint64_t period_ticks;
    uint64_t first_ticks;
    Totals totals;
    uint64_t status;
} self = {.stream = -1};

/* NOLINTBEGIN(bugprone-reserved-identifier, performance-no-int-to-ptr): the linker's names, and
 * the kernel's way of passing pointers */
int __real_ioctl(int fd, unsigned long request, void *argument);
int __wrap_ioctl(int fd, unsigned long request, void *argument);
ssize_t __real_read(int fd, void *buffer, size_t size_bytes);
ssize_t __wrap_read(int fd, void *buffer, size_t size_bytes);

static void *to_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static void put(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(self.found->root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void kernel_boot(const Gpu *gpu, const char *driver)
{
    kernel = (Kernel){0};
    self.gpu = gpu;
    self.is_xe = g_str_equal(driver, "xe");
    self.boot_ns = g_get_monotonic_time() * 1000;
    self.stream = -1;
    self.registers = self.registers ?: g_string_new(NULL);
    g_autofree char *name = g_strconcat(gpu->chipset, "-", driver, NULL);
    g_autofree char *root = drt_test_dup_temp_path(name);
    g_autofree char *properties = g_strdup_printf(
        "DRIVER=%s\nPCI_ID=8086:%04X\nPCI_SLOT_NAME=0000:00:02.0\n", driver, gpu->id);
    g_clear_pointer(&self.found, drt_gpu_free);
    self.found = &(DrtGpu){.root = root};
    put("sys/class/drm/card0/device/uevent", properties);
    put("sys/class/drm/card0/device/drm/renderD128/dev", "");
    put("dev/dri/renderD128", "");
    self.found = drt_gpu_find(root, &(DrtStreamMessage){.vendor_id = 0x8086, .device_id = gpu->id});
}

const DrtGpu *kernel_get_gpu(void)
{
    return self.found;
}

const char *kernel_get_registers(void)
{
    return self.registers->str;
}

static uint64_t get_boot_ticks(void)
{
    return (UINT64_C(3) << 32) - self.gpu->tick_hz / 50;
}

static uint64_t to_ticks(int64_t time_ns)
{
    return get_boot_ticks() +
           (uint64_t)((double)(time_ns - self.boot_ns) * self.gpu->tick_hz / 1e9);
}

int64_t kernel_get_report_ns(int number)
{
    const uint64_t ticks = self.first_ticks + number * self.period_ticks - get_boot_ticks();
    return self.boot_ns + (int64_t)((double)ticks * 1e9 / self.gpu->tick_hz);
}

static uint64_t get_engine_ticks(int64_t time_ns)
{
    return to_ticks(time_ns) / (self.gpu->tick_hz / self.gpu->engine_hz);
}

/* The handlers return a negated errno, as the kernel's do. */

static void note_registers(uint64_t address, uint32_t count)
{
    const uint32_t *words = to_pointer(address);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(self.registers, "%x=%x ", words[2 * i], words[2 * i + 1]);
}

static int add_config(const char *guid)
{
    if (kernel.is_paranoid)
        return -EACCES;
    g_autofree char *name = g_strdup_printf("sys/class/drm/card0/metrics/%.36s/id", guid);
    g_autofree char *id = g_strdup_printf("%d\n", FIRST_CONFIG + kernel.uploads);
    put(name, id);
    const int number = FIRST_CONFIG + g_atomic_int_add(&kernel.uploads, 1);
    return kernel.races_upload ? -EADDRINUSE : number;
}

/* Both drivers number these alike. */
enum {
    UNIT = 1,
    SAMPLE,
    CONFIG,
    FORMAT,
    EXPONENT,
    PROPERTIES
};

static int open_stream(const uint64_t *values, uint64_t format, int flags)
{
    if (kernel.is_paranoid)
        return -EACCES;
    if (!values[SAMPLE] || values[CONFIG] - FIRST_CONFIG >= (uint64_t)kernel.uploads ||
        values[FORMAT] != format || values[EXPONENT] > 31 ||
        self.gpu->tick_hz >> (values[EXPONENT] + 1) > 100000)
        return -EINVAL;
    if (g_atomic_int_get(&kernel.is_busy))
        return -EBUSY;
    self.period_ticks = UINT64_C(2) << values[EXPONENT];
    self.first_ticks = (to_ticks(drt_now_ns()) / self.period_ticks + 1) * self.period_ticks;
    self.totals = make_late_totals(self.first_ticks);
    g_atomic_int_inc(&kernel.streams);
    return self.stream = eventfd(0, flags);
}

static int get_i915_parameter(const struct drm_i915_getparam *asked)
{
    *asked->value = asked->param == I915_PARAM_CHIPSET_ID               ? (int)self.gpu->id
                    : asked->param == I915_PARAM_REVISION               ? 1
                    : asked->param == I915_PARAM_CS_TIMESTAMP_FREQUENCY ? (int)self.gpu->engine_hz
                    : asked->param == I915_REPORT_HZ && self.gpu != &haswell
                        ? (int)self.gpu->tick_hz
                        : 0;
    return *asked->value ? 0 : -EINVAL;
}

static int query_i915(const struct drm_i915_query *query)
{
    struct drm_i915_query_item *item = to_pointer(query->items_ptr);
    g_autoptr(GByteArray) topology = make_i915_topology(self.gpu);
    g_assert_true(query->num_items == 1 && !query->flags && !item->flags);
    g_assert_cmpuint(item->query_id, ==, DRM_I915_QUERY_TOPOLOGY_INFO);
    if (item->length >= (int)topology->len)
        memcpy(to_pointer(item->data_ptr), topology->data, topology->len);
    item->length = (int)topology->len;
    return 0;
}

static int open_i915(const struct drm_i915_perf_open_param *opening)
{
    const uint64_t formats[DRT_OA_LAYOUTS] = {I915_OA_FORMAT_A45_B8_C8,
                                              I915_OA_FORMAT_A32u40_A4u32_B8_C8, 12};
    const uint64_t(*pairs)[2] = to_pointer(opening->properties_ptr);
    uint64_t values[PROPERTIES] = {0};
    for (uint32_t i = 0; i < opening->num_properties; i++) {
        g_assert_true(pairs[i][0] >= DRM_I915_PERF_PROP_SAMPLE_OA &&
                      pairs[i][0] <= DRM_I915_PERF_PROP_OA_EXPONENT);
        values[pairs[i][0]] = pairs[i][1];
    }
    g_assert_false(opening->flags & I915_PERF_FLAG_DISABLED);
    return open_stream(values, formats[self.gpu->layout],
                       (opening->flags & I915_PERF_FLAG_FD_CLOEXEC ? EFD_CLOEXEC : 0) |
                           (opening->flags & I915_PERF_FLAG_FD_NONBLOCK ? EFD_NONBLOCK : 0));
}

static int call_i915(unsigned long request, void *argument)
{
    const struct drm_i915_perf_oa_config *config = argument;
    struct drm_i915_reg_read *reading = argument;
    switch (request) {
    case DRM_IOCTL_I915_GETPARAM:
        return get_i915_parameter(argument);
    case DRM_IOCTL_I915_QUERY:
        return query_i915(argument);
    case DRM_IOCTL_I915_PERF_REMOVE_CONFIG:
        g_assert_cmpuint(*(uint64_t *)argument, <, FIRST_CONFIG);
        return kernel.is_paranoid ? -EACCES : -ENOENT;
    case DRM_IOCTL_I915_PERF_ADD_CONFIG:
        g_string_truncate(self.registers, 0);
        note_registers(config->mux_regs_ptr, config->n_mux_regs);
        note_registers(config->boolean_regs_ptr, config->n_boolean_regs);
        note_registers(config->flex_regs_ptr, config->n_flex_regs);
        return add_config(config->uuid);
    case DRM_IOCTL_I915_PERF_OPEN:
        return open_i915(argument);
    case DRM_IOCTL_I915_REG_READ:
        reading->val = get_engine_ticks(drt_now_ns());
        return reading->offset == (0x2358 | I915_REG_READ_8B_WA) ? 0 : -EINVAL;
    default:
        return -EINVAL;
    }
}

static uint64_t pair(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << 32;
}

static int answer(uint64_t *query, const void *bytes, size_t size_bytes)
{
    if (query[1] >> 32 == 0)
        query[1] = pair(query[1], size_bytes);
    else if (query[1] >> 32 == size_bytes)
        memcpy(to_pointer(query[2]), bytes, size_bytes);
    else
        return -EINVAL;
    return 0;
}

#define ANSWER(...)                                                                                \
    answer(query, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

/* In words of 64 bits. GT 1 is for media, and comes first where the order is free. */
static int query_xe(uint64_t *query)
{
    const Gpu *gpu = self.gpu;
    const uint64_t cores = (1u << gpu->slice_cores) - 1, eus = (1u << gpu->core_eus) - 1;
    const int64_t now_ns = drt_now_ns();
    uint64_t *cycles = to_pointer(query[2]);
    g_assert_true(!query[0] && !query[3] && !query[4]);
    switch ((uint32_t)query[1]) {
    case 0:
        return ANSWER(4, 0, 0, 0, 0, 4, 0, 0, 0, 4 | 1 << 16, 0, 0, 0, pair(2, 1), 0, 0, 0);
    case 2:
        return ANSWER(2, gpu->id | 1 << 16, 0);
    case 3:
        return ANSWER(2, 0, pair(0, gpu->engine_hz), [13] = pair(1, 1), pair(0, 1000), [24] = 0);
    case 5:
        return ANSWER(pair(1 << 16, 16), cores & 3, 0, pair(2 << 16, 16), cores, 0,
                      pair(3 << 16, 8), 0xff, pair((gpu->layout == DRT_OA_XE2 ? 5 : 4) << 16, 8),
                      eus, pair(1 | 4 << 16, 8), 0);
    case 6:
        if (query[1] >> 32 != 40 || cycles[0] != 0 || (uint32_t)cycles[1] != CLOCK_MONOTONIC)
            return -EINVAL;
        cycles[2] = get_engine_ticks(now_ns);
        cycles[3] = now_ns - 500;
        cycles[4] = 1000;
        return 0;
    case 8:
        return ANSWER(0, 2, 0, pair(1, 1), 1, 1000, 0, 0, 0, 0, 1, pair(2, 1), 0, XE_RENDER_UNIT, 1,
                      gpu->tick_hz, 0, 0, 0, 0, 2, 4, 0);
    default:
        return -EINVAL;
    }
}

static int observe_xe(const uint64_t *observation)
{
    const uint64_t *words = to_pointer(observation[3]);
    uint64_t values[PROPERTIES] = {0};
    g_assert_true(!observation[0] && !observation[1]);
    if (observation[2] == 2)
        return kernel.is_paranoid ? -EACCES : -ENOENT;
    if (observation[2] == 1) {
        g_string_truncate(self.registers, 0);
        note_registers(words[6], words[5] >> 32);
        return add_config((const char *)(words + 1));
    }
    for (; words; words = to_pointer(words[0])) {
        g_assert_true(!words[1] && words[2] < PROPERTIES);
        values[words[2]] = words[3];
    }
    return values[UNIT] == XE_RENDER_UNIT
               ? open_stream(values, self.gpu->layout == DRT_OA_XE2 ? 0x010105 : 0x0500, 0)
               : -EINVAL;
}

static int finish(int result)
{
    errno = MAX(-result, 0);
    return MAX(result, -1);
}

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
    if (fd == self.stream && request == XE_STATUS) {
        memcpy(argument, (uint64_t[5]){0, self.status}, 5 * sizeof(uint64_t));
        return 0;
    }
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        return __real_ioctl(fd, request, argument);
    return finish(!self.is_xe                 ? call_i915(request, argument)
                  : request == XE_QUERY       ? query_xe(argument)
                  : request == XE_OBSERVATION ? observe_xe(argument)
                                              : -EINVAL);
}

static int read_reports(uint8_t *buffer, size_t size_bytes)
{
    g_assert_true(fcntl(self.stream, F_GETFL) & O_NONBLOCK);
    g_assert_true(fcntl(self.stream, F_GETFD) & FD_CLOEXEC);
    const int lost = g_atomic_int_exchange(&kernel.reports_to_lose, 0);
    const int overruns = g_atomic_int_exchange(&kernel.overruns, 0);
    advance(&self.totals, lost * self.period_ticks);
    self.status = (lost ? 1 : 0) | (overruns ? 2 : 0);
    if (kernel.read_error || (self.is_xe && self.status))
        return -(kernel.read_error ?: EIO);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (self.status)
        add_record(bytes,
                   overruns ? DRM_I915_PERF_RECORD_OA_BUFFER_LOST
                            : DRM_I915_PERF_RECORD_OA_REPORT_LOST,
                   NULL, 0);
    const uint64_t now_ticks = to_ticks(drt_now_ns());
    for (; self.totals.ticks <= now_ticks && bytes->len + MAX_REPORT_BYTES <= size_bytes;
         advance(&self.totals, self.period_ticks)) {
        uint8_t report[MAX_REPORT_BYTES];
        if (self.is_xe)
            g_byte_array_append(bytes, report, write_report(self.gpu, &self.totals, report));
        else
            add_report(bytes, self.gpu, &self.totals);
        g_atomic_int_inc(&kernel.reports);
    }
    if (bytes->len == 0)
        return -EAGAIN;
    memcpy(buffer, bytes->data, bytes->len);
    return (int)bytes->len;
}

ssize_t __wrap_read(int fd, void *buffer, size_t size_bytes)
{
    /* The source's buffer is larger than any other that the tests read into. */
    return fd == self.stream && size_bytes == 256u << 10 ? finish(read_reports(buffer, size_bytes))
                                                         : __real_read(fd, buffer, size_bytes);
}
/* NOLINTEND(bugprone-reserved-identifier, performance-no-int-to-ptr) */

static void *open_here(const DrtGpu *gpu, pid_t pid, GError **error)
{
    return drt_intel_oa_source.open(self.found, pid, error);
}

const DrtSource *kernel_get_source(void)
{
    static DrtSource source;
    if (!source.open) {
        source = drt_intel_oa_source;
        source.serves = NULL;
        source.open = open_here;
    }
    return &source;
}

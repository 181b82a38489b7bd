/* OA through the driver i915. The structures are those of the kernel's i915_drm.h. */
#include "backends/intel/oa-kernel.h"

#include "backends/intel/oa-records.h"
#include "engine/agent/clock.h"

#include <unistd.h>

typedef struct {
    int32_t name;
    int *value;
} Parameter;

enum {
    DEVICE_ID = 4,
    REVISION = 32,
    ENGINE_HZ = 51,
    REPORT_HZ = 57, /* from Linux 6.2; before it, the engine's */
};

typedef struct {
    uint32_t count;
    uint32_t flags;
    uint64_t items;
} Query;

typedef struct {
    uint64_t id;
    int32_t size_bytes; /* or a negated errno */
    uint32_t flags;
    uint64_t data;
} QueryItem;

#define QUERY_TOPOLOGY 1

typedef struct {
    char guid[DRT_OA_GUID_BYTES];
    uint32_t counts[DRT_OA_REGISTER_KINDS];
    uint64_t registers[DRT_OA_REGISTER_KINDS];
} Config;

typedef struct {
    uint32_t flags;
    uint32_t count;
    uint64_t properties; /* pairs of a key and a value */
} Opening;

enum {
    CLOSE_ON_EXEC = 1 << 0,
    DO_NOT_BLOCK = 1 << 1,
};

enum {
    WITH_REPORTS = 2,
    CONFIG_ID,
    FORMAT,
    EXPONENT,
};

typedef struct {
    uint64_t offset;
    uint64_t value;
} RegisterRead;

/* The low bit asks for both halves to be read without a carry between them. */
#define RENDER_TIMESTAMP (0x2358 | 1)

#define GET_PARAMETER DRT_OA_REQUEST(_IOWR, 0x06, Parameter)
#define READ_REGISTER DRT_OA_REQUEST(_IOWR, 0x31, RegisterRead)
#define OPEN_STREAM DRT_OA_REQUEST(_IOW, 0x36, Opening)
#define ADD_CONFIG DRT_OA_REQUEST(_IOW, 0x37, Config)
#define REMOVE_CONFIG DRT_OA_REQUEST(_IOW, 0x38, uint64_t)
#define QUERY DRT_OA_REQUEST(_IOWR, 0x39, Query)

static uint32_t get_parameter(const DrtOaKernel *kernel, int32_t name)
{
    int value = 0;
    return drt_oa_call(kernel->fd, GET_PARAMETER, &(Parameter){name, &value}) == 0 ? value : 0;
}

static bool query(const DrtOaKernel *kernel, QueryItem *item)
{
    return drt_oa_call(kernel->fd, QUERY, &(Query){1, 0, (uintptr_t)item}) == 0 &&
           (item->size_bytes > 0 || drt_oa_refuse(-item->size_bytes));
}

static bool describe(DrtOaKernel *kernel)
{
    DrtOaDevice *device = &kernel->device;
    const uint32_t device_id = get_parameter(kernel, DEVICE_ID);
    if (!device_id)
        return false;
    device->chip = drt_oa_chip_find(device_id);
    if (!device->chip || !drt_oa_layout_get_i915_format(device->chip->layout))
        return drt_oa_refuse(ENXIO);
    device->revision = get_parameter(kernel, REVISION);
    kernel->engine_hz = get_parameter(kernel, ENGINE_HZ);
    device->tick_hz = get_parameter(kernel, REPORT_HZ) ?: kernel->engine_hz;

    QueryItem item = {QUERY_TOPOLOGY};
    if (!query(kernel, &item))
        return false;
    g_autofree uint8_t *topology = g_malloc0(item.size_bytes);
    item.data = (uintptr_t)topology;
    return query(kernel, &item) && ((kernel->engine_hz && drt_oa_device_read_i915_topology(
                                                              device, topology, item.size_bytes)) ||
                                    drt_oa_refuse(EPROTO));
}

static bool remove_config(const DrtOaKernel *kernel, uint64_t id)
{
    return drt_oa_call(kernel->fd, REMOVE_CONFIG, &id) == 0;
}

static int add_config(const DrtOaKernel *kernel, const DrtOaCounters *counters)
{
    Config config = {0};
    memcpy(config.guid, counters->set->guid, sizeof config.guid);
    for (DrtOaRegisterKind kind = 0; kind < DRT_OA_REGISTER_KINDS; kind++) {
        const GArray *registers = counters->registers[kind];
        config.counts[kind] = registers ? registers->len : 0;
        config.registers[kind] = registers ? (uintptr_t)registers->data : 0;
    }
    return drt_oa_call(kernel->fd, ADD_CONFIG, &config);
}

static int open_stream(const DrtOaKernel *kernel, uint64_t config, uint32_t exponent)
{
    const uint64_t properties[][2] = {
        {WITH_REPORTS, true},
        {CONFIG_ID, config},
        {FORMAT, drt_oa_layout_get_i915_format(kernel->device.chip->layout)},
        {EXPONENT, exponent},
    };
    Opening opening = {CLOSE_ON_EXEC | DO_NOT_BLOCK, G_N_ELEMENTS(properties),
                       (uintptr_t)properties};
    return drt_oa_call(kernel->fd, OPEN_STREAM, &opening);
}

/* A read gives whole records. After an overrun the driver empties the buffer itself. */
static DrtOaRead read_stream(int stream, uint8_t *buffer, size_t buffer_bytes,
                             DrtOaDecoder *decoder)
{
    const ssize_t size_bytes = TEMP_FAILURE_RETRY(read(stream, buffer, buffer_bytes));
    if (size_bytes <= 0)
        return size_bytes == 0 || errno == EAGAIN ? DRT_OA_READ_DONE : DRT_OA_READ_FAILED;
    DrtOaRecord record;
    for (size_t offset = 0; drt_oa_record_next(buffer, size_bytes, &offset, &record);)
        drt_oa_record_decode(&record, decoder);
    return DRT_OA_READ_MORE;
}

static bool read_clock(const DrtOaKernel *kernel, DrtOaMoment *moment)
{
    RegisterRead reading = {RENDER_TIMESTAMP};
    const int64_t before_ns = drt_now_ns();
    if (drt_oa_call(kernel->fd, READ_REGISTER, &reading) != 0)
        return false;
    const int64_t doubt_ns = (drt_now_ns() - before_ns) / 2;
    *moment = (DrtOaMoment){reading.value, before_ns + doubt_ns, doubt_ns};
    return true;
}

const DrtOaDriver drt_oa_i915 = {
    "i915",      "dev.i915.perf_stream_paranoid",
    describe,    remove_config,
    add_config,  open_stream,
    read_stream, read_clock,
};

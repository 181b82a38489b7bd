/* OA through the driver xe, from Linux 6.11. The structures are those of the kernel's xe_drm.h. */
#include "backends/intel/oa-kernel.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    uint64_t extensions;
    uint32_t id;
    uint32_t size_bytes;
    uint64_t data;
    uint64_t reserved[2];
} Query;

enum {
    QUERY_ENGINES = 0,
    QUERY_CONFIG = 2,
    QUERY_GTS = 3,
    QUERY_TOPOLOGY = 5,
    QUERY_CYCLES = 6,
    QUERY_UNITS = 8,
};

/* The answers on engines, the configuration and GTs begin with a count and its padding. */
#define LIST_HEAD_BYTES 8
#define UNITS_HEAD_BYTES 16

typedef struct {
    uint16_t kind;
    uint16_t instance;
    uint16_t gt;
    uint16_t padding;
} Engine;

enum {
    RENDER = 0,
    COMPUTE = 4,
};

typedef struct {
    Engine engine;
    uint64_t reserved[3];
} ListedEngine;

typedef struct {
    uint16_t type;
    uint16_t tile;
    uint16_t id;
    uint16_t padding[3];
    uint32_t clock_hz;
    uint64_t others[10];
} Gt;

/* Its engines follow. */
typedef struct {
    uint64_t extensions;
    uint32_t id;
    uint32_t type;
    uint64_t capabilities;
    uint64_t tick_hz;
    uint64_t reserved[4];
    uint64_t engine_count;
} Unit;

typedef struct {
    Engine engine;
    int32_t clock;
    uint32_t bits;
    uint64_t ticks;
    uint64_t before_ns;
    uint64_t duration_ns;
} Cycles;

typedef struct {
    uint64_t extensions;
    uint64_t type; /* 0 for OA */
    uint64_t operation;
    uint64_t argument;
} Observation;

enum {
    OPEN_STREAM,
    ADD_CONFIG,
    REMOVE_CONFIG,
};

typedef struct {
    uint64_t extensions;
    char guid[DRT_OA_GUID_BYTES];
    uint32_t count;
    uint64_t registers;
} Config;

typedef struct {
    uint64_t next;
    uint32_t extension; /* 0 sets a property */
    uint32_t padding;
    uint32_t key;
    uint32_t more_padding;
    uint64_t value;
    uint64_t reserved[2];
} Property;

enum {
    UNIT_ID = 1,
    WITH_REPORTS,
    CONFIG_ID,
    FORMAT,
    EXPONENT,
};

/* A byte each for the type, the selection of counters, and whether they have 64 bits. */
#define FORMAT_OAG (0 | 5 << 8)
#define FORMAT_PEC (5 | 1 << 8 | 1 << 16)

typedef struct {
    uint64_t extensions;
    uint64_t flags;
    uint64_t reserved[3];
} Status;

enum {
    REPORT_LOST = 1 << 0,
    BUFFER_OVERRUN = 1 << 1,
};

#define QUERY DRT_OA_REQUEST(_IOWR, 0x00, Query)
#define OBSERVE DRT_OA_REQUEST(_IOW, 0x0b, Observation)
#define GET_STATUS _IO('i', 3)

static GBytes *query(const DrtOaKernel *kernel, uint32_t id)
{
    Query asking = {.id = id};
    if (drt_oa_call(kernel->fd, QUERY, &asking) != 0)
        return NULL;
    g_autofree uint8_t *answer = g_malloc0(asking.size_bytes);
    asking.data = (uintptr_t)answer;
    return drt_oa_call(kernel->fd, QUERY, &asking) == 0
               ? g_bytes_new_take(g_steal_pointer(&answer), asking.size_bytes)
               : NULL;
}

/* Copies the item at *offset and moves past it; false if the answer ends before. */
static bool take(GBytes *answer, size_t *offset, void *item, size_t item_bytes)
{
    const void *from = g_bytes_get_region(answer, item_bytes, *offset, 1);
    if (from)
        memcpy(item, from, item_bytes);
    *offset += item_bytes;
    return from != NULL;
}

static bool find_render_unit(DrtOaKernel *kernel, GBytes *units)
{
    Unit unit;
    Engine engine;
    for (size_t offset = UNITS_HEAD_BYTES; take(units, &offset, &unit, sizeof unit);) {
        for (uint64_t i = 0; i < unit.engine_count && take(units, &offset, &engine, sizeof engine);
             i++) {
            kernel->unit = unit.id;
            kernel->gt = engine.gt;
            kernel->device.tick_hz = unit.tick_hz;
            if (engine.kind == RENDER)
                return true;
        }
    }
    return drt_oa_refuse(ENODEV);
}

static bool describe_gt(DrtOaKernel *kernel)
{
    g_autoptr(GBytes) gts = query(kernel, QUERY_GTS);
    g_autoptr(GBytes) engines = gts ? query(kernel, QUERY_ENGINES) : NULL;
    g_autoptr(GBytes) topology = engines ? query(kernel, QUERY_TOPOLOGY) : NULL;
    if (!topology)
        return false;
    Gt gt;
    for (size_t offset = LIST_HEAD_BYTES; take(gts, &offset, &gt, sizeof gt);)
        kernel->engine_hz = gt.id == kernel->gt ? gt.clock_hz : kernel->engine_hz;
    ListedEngine listed;
    for (size_t offset = LIST_HEAD_BYTES; take(engines, &offset, &listed, sizeof listed);)
        kernel->device.compute_engines +=
            listed.engine.kind == COMPUTE && listed.engine.gt == kernel->gt;
    return (kernel->engine_hz && kernel->device.tick_hz &&
            drt_oa_device_read_xe_topology(&kernel->device, g_bytes_get_data(topology, NULL),
                                           g_bytes_get_size(topology), kernel->gt)) ||
           drt_oa_refuse(EPROTO);
}

static bool describe(DrtOaKernel *kernel)
{
    g_autoptr(GBytes) config = query(kernel, QUERY_CONFIG);
    uint64_t identity = 0;
    if (!config)
        return false;
    take(config, &(size_t){LIST_HEAD_BYTES}, &identity, sizeof identity);
    kernel->device.chip = drt_oa_chip_find(identity & 0xffff);
    kernel->device.revision = identity >> 16 & 0xff;
    if (!kernel->device.chip)
        return drt_oa_refuse(ENXIO);
    g_autoptr(GBytes) units = query(kernel, QUERY_UNITS);
    if (!units)
        return drt_oa_refuse(ENODEV);
    return find_render_unit(kernel, units) && describe_gt(kernel);
}

static int observe(const DrtOaKernel *kernel, uint64_t operation, const void *argument)
{
    return drt_oa_call(kernel->fd, OBSERVE,
                       &(Observation){.operation = operation, .argument = (uintptr_t)argument});
}

static bool remove_config(const DrtOaKernel *kernel, uint64_t id)
{
    return observe(kernel, REMOVE_CONFIG, &id) == 0;
}

static int add_config(const DrtOaKernel *kernel, const DrtOaCounters *counters)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(DrtOaRegister));
    for (DrtOaRegisterKind kind = 0; kind < DRT_OA_REGISTER_KINDS; kind++) {
        if (counters->registers[kind])
            g_array_append_vals(all, counters->registers[kind]->data,
                                counters->registers[kind]->len);
    }
    Config config = {.count = all->len, .registers = (uintptr_t)all->data};
    memcpy(config.guid, counters->set->guid, sizeof config.guid);
    return observe(kernel, ADD_CONFIG, &config);
}

static int open_stream(const DrtOaKernel *kernel, uint64_t config, uint32_t exponent)
{
    Property properties[] = {
        {.key = UNIT_ID, .value = kernel->unit},
        {.key = WITH_REPORTS, .value = true},
        {.key = CONFIG_ID, .value = config},
        {.key = FORMAT,
         .value = kernel->device.chip->layout == DRT_OA_XE2 ? FORMAT_PEC : FORMAT_OAG},
        {.key = EXPONENT, .value = exponent},
    };
    for (size_t i = 1; i < G_N_ELEMENTS(properties); i++)
        properties[i - 1].next = (uintptr_t)&properties[i];
    const int stream = observe(kernel, OPEN_STREAM, properties);
    if (stream >= 0) {
        fcntl(stream, F_SETFD, FD_CLOEXEC);
        fcntl(stream, F_SETFL, O_NONBLOCK);
    }
    return stream;
}

/* A read gives bare reports, or EIO once if there is a status to ask for. */
static DrtOaRead read_stream(int stream, uint8_t *buffer, size_t buffer_bytes,
                             DrtOaDecoder *decoder)
{
    const size_t report_bytes = drt_oa_layout_get_report_bytes(decoder->layout);
    const ssize_t size_bytes = TEMP_FAILURE_RETRY(read(stream, buffer, buffer_bytes));
    for (size_t end = report_bytes; size_bytes > 0 && end <= (size_t)size_bytes;
         end += report_bytes)
        drt_oa_decoder_add(decoder, buffer + end - report_bytes);
    if (size_bytes >= 0 || errno == EAGAIN)
        return size_bytes > 0 ? DRT_OA_READ_MORE : DRT_OA_READ_DONE;

    Status status = {0};
    if (errno != EIO || drt_oa_call(stream, GET_STATUS, &status) != 0)
        return DRT_OA_READ_FAILED;
    if (status.flags & REPORT_LOST)
        drt_oa_decoder_lose(decoder);
    return status.flags & BUFFER_OVERRUN ? DRT_OA_READ_OVERRUN : DRT_OA_READ_MORE;
}

static bool read_clock(const DrtOaKernel *kernel, DrtOaMoment *moment)
{
    Cycles cycles = {{RENDER, 0, kernel->gt}, CLOCK_MONOTONIC};
    Query asking = {.id = QUERY_CYCLES, .size_bytes = sizeof cycles, .data = (uintptr_t)&cycles};
    if (drt_oa_call(kernel->fd, QUERY, &asking) != 0)
        return false;
    const int64_t doubt_ns = (int64_t)(cycles.duration_ns / 2);
    *moment = (DrtOaMoment){cycles.ticks, (int64_t)cycles.before_ns + doubt_ns, doubt_ns};
    return true;
}

const DrtOaDriver drt_oa_xe = {
    "xe",        "dev.xe.observation_paranoid",
    describe,    remove_config,
    add_config,  open_stream,
    read_stream, read_clock,
};

#include "config.h"

#include "backends/amd/rgp.h"

#include <glib/gi18n-lib.h>

#define MAGIC 0x50303042
#define HEADER_BYTES 56
#define CHUNK_HEADER_BYTES 16
#define MAX_FAULTS 20
#define MAX_RECORDS 1000000
#define NO_ENGINE UINT32_MAX

typedef struct {
    DrtRgp *rgp;
    DrtSlab chunk; /* as much of it as there is */
    uint32_t major;
    uint32_t engine;  /* that the latest description names */
    uint32_t engines; /* a bit for each that has its stream */
} Reader;

void drt_rgp_add_fault(DrtRgp *self, const char *format, ...)
{
    if (self->faults->len == MAX_FAULTS)
        g_ptr_array_add(self->faults, g_strdup(_("The file has further faults.")));
    if (self->faults->len > MAX_FAULTS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(self->faults, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static DrtSqttGeneration get_generation(uint32_t level)
{
    switch (level) {
    case 0x7:
    case 0x9:
        return DRT_SQTT_RDNA2;
    case 0xc:
    case 0xd:
        return DRT_SQTT_RDNA3;
    case 0x10:
        return DRT_SQTT_RDNA4;
    default:
        return DRT_SQTT_UNKNOWN;
    }
}

/* Each returns false if the chunk's own counts do not fit it. Versions 0.4 and 0.5 of this one
 * differ only past what is read. */
static bool read_device(Reader *self)
{
    const DrtSlab chunk = self->chunk;
    g_free(self->rgp->device.name);
    self->rgp->device = (DrtRgpDevice){
        .shader_hz = U64(chunk, 24),
        .memory_hz = U64(chunk, 32),
        .device_id = U32(chunk, 40),
        .vgprs_per_simd = U32(chunk, 48),
        .engines = U32(chunk, 56),
        .units_per_engine = U32(chunk, 60),
        .waves_per_simd = U32(chunk, 68),
        .vgpr_granule = U32(chunk, 76),
        .level = U32(chunk, 96),
        .generation = get_generation(U32(chunk, 96)),
        .memory_bytes = U64(chunk, 128),
        .name = drt_slab_dup_text(drt_slab_cut(chunk, 152, 256)),
        .timestamp_hz = U64(chunk, 424),
    };
    return true;
}

static bool read_description(Reader *self)
{
    self->engine = U32(self->chunk, 16);
    return true;
}

static bool read_stream(Reader *self)
{
    const uint32_t engine = self->engine;
    const DrtSlab data = drt_slab_cut(self->chunk, 24, U32(self->chunk, 20));
    self->engine = NO_ENGINE;
    if (engine >= DRT_SQTT_MAX_ENGINES || self->engines >> engine & 1) {
        drt_rgp_add_fault(self->rgp, "%s",
                          _("An SQTT stream has no description that gives it a shader engine of "
                            "its own, and was left out."));
        return true;
    }
    self->engines |= 1u << engine;
    const DrtSqttStream stream = {data.bytes, data.size_bytes, engine};
    g_array_append_val(self->rgp->streams, stream);
    return data.size_bytes == U32(self->chunk, 20);
}

static bool read_api(Reader *self)
{
    static const char *const names[] = {"Direct3D 12", "Vulkan", NULL, "OpenCL"};
    const uint32_t api = U32(self->chunk, 16);
    if (api < G_N_ELEMENTS(names) && names[api])
        self->rgp->api = names[api];
    return true;
}

static bool read_queues(Reader *self)
{
    enum {
        QUEUE_BYTES = 24,
        EVENT_BYTES = 56
    };
    DrtRgp *rgp = self->rgp;
    const DrtSlab queues = drt_slab_cut(self->chunk, 32, U32(self->chunk, 20));
    const DrtSlab events =
        drt_slab_cut(self->chunk, 32 + (uint64_t)U32(self->chunk, 20), U32(self->chunk, 28));
    if (U32(self->chunk, 20) != (uint64_t)U32(self->chunk, 16) * QUEUE_BYTES ||
        U32(self->chunk, 28) != (uint64_t)U32(self->chunk, 24) * EVENT_BYTES)
        return false;
    for (size_t at = 0; at + QUEUE_BYTES <= queues.size_bytes; at += QUEUE_BYTES)
        g_array_append_vals(rgp->queue_kinds, queues.bytes + at + 16, 1);
    for (size_t at = 0; at + EVENT_BYTES <= events.size_bytes; at += EVENT_BYTES) {
        if (rgp->events->len == MAX_RECORDS)
            return false;
        const DrtRgpEvent event = {
            U32(events, at),      U32(events, at + 16),
            U32(events, at + 20), U64(events, at + 24),
            U64(events, at + 32), {U64(events, at + 40), U64(events, at + 48)},
        };
        g_array_append_val(rgp->events, event);
    }
    return events.size_bytes == U32(self->chunk, 28);
}

static bool read_calibration(Reader *self)
{
    self->rgp->cpu_ticks = U64(self->chunk, 16);
    self->rgp->gpu_ticks = U64(self->chunk, 24);
    return true;
}

static bool read_processor(Reader *self)
{
    g_free(self->rgp->processor);
    self->rgp->processor = drt_slab_dup_text(drt_slab_cut(self->chunk, 32, 48));
    self->rgp->cpu_hz = U64(self->chunk, 88);
    return true;
}

static bool read_raw_counters(Reader *self)
{
    self->rgp->counter_layout = self->major == 1 ? DRT_RGP_RAW_COUNTERS_1 : DRT_RGP_RAW_COUNTERS_2;
    self->rgp->counters = self->chunk;
    return true;
}

static bool read_derived_counters(Reader *self)
{
    self->rgp->counter_layout = DRT_RGP_DERIVED_COUNTERS;
    self->rgp->counters = self->chunk;
    return true;
}

static bool read_code_objects(Reader *self)
{
    DrtSlab rest = drt_slab_skip(self->chunk, 32);
    for (uint32_t left = U32(self->chunk, 28); left > 0; left--) {
        const DrtSlab object = drt_slab_cut(rest, 4, U32(rest, 0));
        if (!object.size_bytes || object.size_bytes != U32(rest, 0) ||
            self->rgp->code_objects->len == MAX_RECORDS)
            return false;
        g_array_append_val(self->rgp->code_objects, object);
        rest = drt_slab_skip(rest, 4 + object.size_bytes);
    }
    return true;
}

static void free_pipeline(gpointer data)
{
    g_free(((DrtRgpPipeline *)data)->name);
    g_free(data);
}

static DrtRgpPipeline *get_pipeline(DrtRgp *rgp, uint64_t hash)
{
    DrtRgpPipeline *pipeline = g_hash_table_lookup(rgp->pipelines, &hash);
    if (!pipeline) {
        pipeline = g_memdup2(&(DrtRgpPipeline){hash}, sizeof *pipeline);
        g_hash_table_add(rgp->pipelines, pipeline);
    }
    return pipeline;
}

static bool read_records(Reader *self, size_t least_bytes, void (*take)(DrtRgp *, DrtSlab))
{
    const uint64_t record_bytes = U32(self->chunk, 24);
    for (uint32_t i = 0; i < U32(self->chunk, 28); i++) {
        const DrtSlab record = drt_slab_cut(self->chunk, 32 + i * record_bytes, record_bytes);
        if (record.size_bytes < least_bytes ||
            g_hash_table_size(self->rgp->pipelines) == MAX_RECORDS)
            return false;
        take(self->rgp, record);
    }
    return true;
}

static void take_load(DrtRgp *rgp, DrtSlab record)
{
    const bool is_unload = U32(record, 0) != 0;
    if (!is_unload)
        get_pipeline(rgp, U64(record, 16))->address = U64(record, 8);
}

static bool read_loads(Reader *self)
{
    return read_records(self, 40, take_load);
}

static void take_name(DrtRgp *rgp, DrtSlab record)
{
    DrtRgpPipeline *pipeline = get_pipeline(rgp, U64(record, 8));
    g_free(pipeline->name);
    pipeline->name = drt_slab_dup_text(drt_slab_cut(record, 24, 64));
}

static bool read_names(Reader *self)
{
    return read_records(self, 88, take_name);
}

typedef struct {
    const char *name;
    uint8_t type;
    uint16_t first_major;
    uint16_t last_major;
    size_t least_bytes;
    bool (*read)(Reader *self);
} ChunkKind;

static const ChunkKind kinds[] = {
    /* Translators: this and the rest name chunks, for "The chunk “%s” at byte %zu". */
    {N_("device"), 0, 0, 0, 432, read_device},
    {N_("SQTT description"), 1, 0, 0, 24, read_description},
    {N_("SQTT data"), 2, 0, 0, 24, read_stream},
    {N_("API"), 3, 0, 0, 20, read_api},
    {N_("queue timings"), 5, 1, 1, 32, read_queues},
    {N_("clock calibration"), 6, 0, 0, 32, read_calibration},
    {N_("CPU"), 7, 0, 0, 96, read_processor},
    {N_("streamed counters"), 8, 1, 2, 32, read_raw_counters},
    {N_("code objects"), 9, 0, 0, 32, read_code_objects},
    {N_("loader events"), 10, 1, 1, 32, read_loads},
    {N_("pipeline names"), 11, 0, 0, 32, read_names},
    {N_("derived counters"), 128, 0, 0, 44, read_derived_counters},
};

static const ChunkKind *find_kind(uint8_t type)
{
    for (const ChunkKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (kind->type == type)
            return kind;
    }
    return NULL;
}

/* Returns its size, or 0 if no other chunk can be found after it. */
static size_t read_chunk(Reader *self, DrtSlab rest, size_t offset)
{
    DrtRgp *rgp = self->rgp;
    const ChunkKind *kind = find_kind(rest.bytes[0]);
    g_autofree char *name =
        kind ? g_strdup_printf(_("The chunk “%s” at byte %zu"), _(kind->name), offset)
             : g_strdup_printf(_("The chunk of type %u at byte %zu"), rest.bytes[0], offset);
    const size_t size_bytes = U32(rest, 8);
    const bool is_cut = rest.size_bytes < MAX(size_bytes, CHUNK_HEADER_BYTES);
    if (!is_cut && size_bytes < CHUNK_HEADER_BYTES) {
        drt_rgp_add_fault(rgp,
                          _("%s has no size, so the last %zu bytes cannot be read. The driver "
                            "may have been stopped as it wrote: capture again."),
                          name, rest.size_bytes);
        return 0;
    }
    if (is_cut)
        drt_rgp_add_fault(rgp,
                          _("%s is cut short, and the file ends there. All that was readable "
                            "is here; for the rest, copy the file again."),
                          name);

    self->chunk = drt_slab_cut(rest, 0, size_bytes);
    self->major = drt_slab_read(rest, 6, 2);
    const bool is_known =
        kind && self->major >= kind->first_major && self->major <= kind->last_major;
    const bool is_sound =
        is_known && self->chunk.size_bytes >= kind->least_bytes && kind->read(self);
    if (is_cut)
        return 0;
    if (!kind)
        drt_rgp_add_fault(rgp, _("%s is of an unknown kind, and was left out."), name);
    else if (!is_known)
        drt_rgp_add_fault(rgp, _("%s has the unknown version %u.%u, and was left out."), name,
                          self->major, (unsigned)drt_slab_read(rest, 4, 2));
    else if (!is_sound)
        drt_rgp_add_fault(rgp, _("%s is damaged or too large. What was readable of it is here."),
                          name);
    return size_bytes;
}

static char *dup_date(DrtSlab header)
{
    int parts[6]; /* as in struct tm, from the seconds on */
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        parts[i] = (int)MIN(U32(header, 20 + 4 * i), 10000);
    g_autoptr(GDateTime) date = g_date_time_new_local(1900 + parts[5], 1 + parts[4], parts[3],
                                                      parts[2], parts[1], parts[0]);
    return date ? g_date_time_format(date, "%Y-%m-%dT%H:%M:%S%:z") : NULL;
}

bool drt_rgp_recognise(DrtSlab head)
{
    return U32(head, 0) == MAGIC;
}

DrtRgp *drt_rgp_parse(DrtSlab file, GError **error)
{
    const size_t first = U32(file, 16);
    if (!drt_rgp_recognise(file) || first < HEADER_BYTES || first >= file.size_bytes) {
        g_set_error_literal(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED,
                            _("this thread trace ends at its header, or that is damaged. Copy the "
                              "file again, or capture another."));
        return NULL;
    }
    if (U32(file, 4) != 1) {
        g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NEWER_FORMAT,
                    _("this thread trace has the unknown version %u.%u. Open it in Radeon GPU "
                      "Profiler."),
                    U32(file, 4), U32(file, 8));
        return NULL;
    }
    DrtRgp *rgp = g_new(DrtRgp, 1);
    *rgp = (DrtRgp){
        .date = dup_date(file),
        .api = "Vulkan",
        .queue_kinds = g_array_new(FALSE, FALSE, sizeof(uint8_t)),
        .events = g_array_new(FALSE, FALSE, sizeof(DrtRgpEvent)),
        .code_objects = g_array_new(FALSE, FALSE, sizeof(DrtSlab)),
        .pipelines = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_pipeline, NULL),
        .streams = g_array_new(FALSE, FALSE, sizeof(DrtSqttStream)),
        .faults = g_ptr_array_new_with_free_func(g_free),
    };
    Reader reader = {rgp, .engine = NO_ENGINE};
    size_t size_bytes = 1;
    for (size_t at = first; size_bytes && at < file.size_bytes; at += size_bytes)
        size_bytes = read_chunk(&reader, drt_slab_skip(file, at), at);
    if (size_bytes && (!rgp->streams->len || reader.engine != NO_ENGINE))
        drt_rgp_add_fault(rgp, "%s",
                          _("A chunk “SQTT data” is missing. If the file was cut short, copy it "
                            "again."));
    return rgp;
}

void drt_rgp_free(DrtRgp *self)
{
    g_free(self->date);
    g_free(self->processor);
    g_free(self->device.name);
    g_array_unref(self->queue_kinds);
    g_array_unref(self->events);
    g_array_unref(self->code_objects);
    g_hash_table_unref(self->pipelines);
    g_array_unref(self->streams);
    g_ptr_array_unref(self->faults);
    g_free(self);
}

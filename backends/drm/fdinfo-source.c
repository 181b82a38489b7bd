#include "config.h"

#include "backends/drm/sources.h"

#include "backends/drm/fdinfo.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A game may have a hundred thousand descriptors, so they are not all looked at every time. */
#define SEARCH_INTERVAL_US G_TIME_SPAN_SECOND
#define SEARCH_TIME_SHARE 100

typedef enum {
    GRAPHICS,
    COMPUTE,
    VERTEX,
    FRAGMENT,
    COPY,
    VIDEO,
    BUSIEST,
    CYCLES,
    MEMORY,
    LOCAL_MEMORY,
} Row;

static const DrtSourceCounter rows[] = {
    [GRAPHICS] = {"process.graphics_busy", N_("Process graphics busy"), DRT_GROUP_PROCESS,
                  N_("Its share of the graphics engine’s time"), DRT_UNIT_PERCENT},
    [COMPUTE] = {"process.compute_busy", N_("Process compute busy"), DRT_GROUP_PROCESS,
                 N_("Its share of the compute engines’ time"), DRT_UNIT_PERCENT},
    [VERTEX] = {"process.vertex_busy", N_("Process vertex busy"), DRT_GROUP_PROCESS,
                N_("Its share of the time of a Mali GPU’s vertex and tiler engine"),
                DRT_UNIT_PERCENT},
    [FRAGMENT] = {"process.fragment_busy", N_("Process fragment busy"), DRT_GROUP_PROCESS,
                  N_("Its share of the time of a Mali GPU’s fragment engine"), DRT_UNIT_PERCENT},
    [COPY] = {"process.copy_busy", N_("Process copy busy"), DRT_GROUP_PROCESS,
              N_("Its share of the copy engines’ time"), DRT_UNIT_PERCENT},
    [VIDEO] = {"process.video_busy", N_("Process video busy"), DRT_GROUP_PROCESS,
               N_("Its share of the time of the video engine that it used most"), DRT_UNIT_PERCENT},
    [BUSIEST] = {"process.gpu_busy"},
    [CYCLES] = {"process.gpu_cycles", N_("Process GPU cycles"), DRT_GROUP_PROCESS,
                N_("Clock cycles in which the engine that it used most worked for it"),
                DRT_UNIT_PER_SECOND},
    [MEMORY] = {"process.gpu_memory"},
    [LOCAL_MEMORY] = {"process.video_memory", N_("Process video memory"), DRT_GROUP_PROCESS,
                      N_("The part of its GPU memory that is in the GPU’s own"), DRT_UNIT_BYTES},
};

static const struct {
    const char *name;
    Row row;
} engines[] = {
    {"gfx", GRAPHICS},      {"render", GRAPHICS},     {"rcs", GRAPHICS},
    {"gpu", GRAPHICS},      {"compute", COMPUTE},     {"ccs", COMPUTE},
    {"dma", COPY},          {"copy", COPY},           {"bcs", COPY},
    {"dec", VIDEO},         {"enc", VIDEO},           {"enc_1", VIDEO},
    {"jpeg", VIDEO},        {"vpe", VIDEO},           {"video", VIDEO},
    {"vcs", VIDEO},         {"video-enhance", VIDEO}, {"vecs", VIDEO},
    {"fragment", FRAGMENT}, {"vertex-tiler", VERTEX},
};

#define ALWAYS (1u << BUSIEST | 1u << MEMORY)
#define DESKTOP                                                                                    \
    (ALWAYS | 1u << GRAPHICS | 1u << COMPUTE | 1u << COPY | 1u << VIDEO | 1u << LOCAL_MEMORY)
#define ADRENO (ALWAYS | 1u << GRAPHICS | 1u << CYCLES)

typedef struct {
    const char *prefix; /* of the name in sysfs, where msm goes by its display's */
    uint32_t rows;
    gboolean omits_idle;  /* an engine that the client has never used */
    const char *no_times; /* why a client may list no engine */
} Driver;

static const Driver drivers[] = {
    {"amdgpu", DESKTOP, TRUE},
    {"i915", DESKTOP},
    {"xe", DESKTOP},
    {"msm", ADRENO},
    {"adreno", ADRENO},
    {"panfrost", ALWAYS | 1u << VERTEX | 1u << FRAGMENT | 1u << CYCLES, FALSE,
     N_("The kernel is not timing the GPU’s engines. As root, write 1 to the file “profiling” in "
        "the GPU’s sysfs folder.")},
};

typedef struct {
    const DrtGpu *gpu;
    const Driver *driver;
    char *process_folder;
    GPtrArray *descriptors; /* their numbers, as text */
    gint64 search_at_us;
    GArray *clients; /* of DrtDrmClient, as last read */
    gint64 read_at_us;
} Fdinfo;

static const Driver *find_driver(const DrtGpu *gpu)
{
    for (size_t i = 0; gpu->driver && i < G_N_ELEMENTS(drivers); i++) {
        if (g_str_has_prefix(gpu->driver, drivers[i].prefix))
            return &drivers[i];
    }
    return NULL;
}

static gboolean serves(const DrtGpu *gpu)
{
    return find_driver(gpu) != NULL;
}

static void *open_fdinfo(const DrtGpu *gpu, pid_t pid, GError **error)
{
    Fdinfo *self = g_new0(Fdinfo, 1);
    self->gpu = gpu;
    self->driver = find_driver(gpu);
    self->process_folder = g_strdup_printf("%s/proc/%d", gpu->root, pid);
    self->descriptors = g_ptr_array_new_with_free_func(g_free);
    self->clients = g_array_new(FALSE, FALSE, sizeof(DrtDrmClient));
    return self;
}

static void close_fdinfo(void *data)
{
    Fdinfo *self = data;
    g_free(self->process_folder);
    g_ptr_array_unref(self->descriptors);
    g_array_unref(self->clients);
    g_free(self);
}

static gboolean offers(void *data, uint32_t row)
{
    const Fdinfo *self = data;
    return (self->driver->rows >> row & 1) != 0;
}

static gboolean is_named_like(const char *path, const char *other)
{
    return other && g_str_has_suffix(path, strrchr(other, '/'));
}

/* Reading another GPU's fdinfo could wake it, so its node is told apart by name where that is
 * known. */
static gboolean may_be_ours(const DrtGpu *gpu, const char *node)
{
    return g_str_has_prefix(node, "/dev/dri/") &&
           (!gpu->render_node || is_named_like(node, gpu->render_node) ||
            is_named_like(node, gpu->card_folder));
}

/* Its files are hidden from the moment when it gives up its memory, which needs no reason. */
static gboolean is_ending(const Fdinfo *self)
{
    g_autofree char *path = g_build_filename(self->process_folder, "statm", NULL);
    g_autofree char *text = NULL;
    return !g_file_get_contents(path, &text, NULL, NULL) || *text == '0';
}

static gboolean search_descriptors(Fdinfo *self, GError **error)
{
    const gint64 start_us = g_get_monotonic_time();
    g_ptr_array_set_size(self->descriptors, 0);
    g_autofree char *path = g_build_filename(self->process_folder, "fd", NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &cause);
    if (!folder && !is_ending(self)) {
        g_set_error(error, DRT_SOURCE_ERROR, 0, _("The process’s open files are hidden: %s."),
                    cause->message);
        return FALSE;
    }
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *link = g_build_filename(path, name, NULL);
        g_autofree char *node = g_file_read_link(link, NULL);
        if (node && may_be_ours(self->gpu, node))
            g_ptr_array_add(self->descriptors, g_strdup(name));
    }
    self->search_at_us =
        start_us + MAX(SEARCH_INTERVAL_US, (g_get_monotonic_time() - start_us) * SEARCH_TIME_SHARE);
    return TRUE;
}

static const DrtDrmClient *find_client(const GArray *clients, uint64_t id)
{
    for (guint i = 0; i < clients->len; i++) {
        if (g_array_index(clients, DrtDrmClient, i).id == id)
            return &g_array_index(clients, DrtDrmClient, i);
    }
    return NULL;
}

static gboolean is_ours(const DrtGpu *gpu, const DrtDrmClient *client)
{
    return *client->pci_slot ? g_strcmp0(client->pci_slot, gpu->pci_slot) == 0
                             : gpu->render_node != NULL;
}

static GArray *read_clients(const Fdinfo *self)
{
    GArray *clients = g_array_new(FALSE, FALSE, sizeof(DrtDrmClient));
    for (guint i = 0; i < self->descriptors->len; i++) {
        g_autofree char *path =
            g_build_filename(self->process_folder, "fdinfo", self->descriptors->pdata[i], NULL);
        g_autofree char *text = NULL;
        DrtDrmClient client;
        if (g_file_get_contents(path, &text, NULL, NULL) && drt_fdinfo_parse(text, &client) &&
            is_ours(self->gpu, &client) && !find_client(clients, client.id))
            g_array_append_val(clients, client);
    }
    return clients;
}

/* The kernel lets a total fall back for a moment; it counts again once it has caught up. */
static double take_growth(uint64_t *now, uint64_t before)
{
    *now = MAX(*now, before);
    return (double)(*now - before);
}

typedef struct {
    double percent;
    double cycles_per_s;
} Use;

static Use measure_engine(Fdinfo *self, GArray *clients, const char *name, double elapsed_ns)
{
    static const DrtDrmEngine unused;
    Use use = {0};
    gboolean is_known = FALSE;
    for (guint i = 0; i < clients->len; i++) {
        DrtDrmClient *client = &g_array_index(clients, DrtDrmClient, i);
        const DrtDrmClient *earlier = find_client(self->clients, client->id);
        if (!earlier)
            continue;
        is_known |= self->driver->omits_idle;
        DrtDrmEngine *now = (DrtDrmEngine *)drt_drm_client_find_engine(client, name);
        const DrtDrmEngine *before = drt_drm_client_find_engine(earlier, name);
        if (!before && self->driver->omits_idle)
            before = &unused;
        if (!now || !before)
            continue;

        double cycles = take_growth(&now->cycles, before->cycles);
        double busy = now->has_time ? take_growth(&now->busy_ns, before->busy_ns) : cycles;
        double whole =
            now->has_time ? elapsed_ns : take_growth(&now->total_cycles, before->total_cycles);
        if (whole == 0)
            continue;
        is_known = TRUE;
        use.percent += 100 * busy / whole / now->capacity;
        use.cycles_per_s += 1e9 * cycles / elapsed_ns;
    }
    return is_known ? use : (Use){NAN, NAN};
}

static void add_up_memory(const GArray *clients, double *values)
{
    for (guint i = 0; i < clients->len; i++) {
        const DrtDrmClient *client = &g_array_index(clients, DrtDrmClient, i);
        if (client->has_memory) {
            values[MEMORY] = fmax(values[MEMORY], 0) + client->resident_bytes;
            values[LOCAL_MEMORY] = fmax(values[LOCAL_MEMORY], 0) + client->local_bytes;
        }
    }
}

static gboolean read_fdinfo(void *data, const gboolean *wanted, double *values, GError **error)
{
    Fdinfo *self = data;
    if (g_get_monotonic_time() >= self->search_at_us && !search_descriptors(self, error))
        return FALSE;

    const gint64 now_us = g_get_monotonic_time();
    GArray *clients = read_clients(self);
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        const Row row = engines[i].row;
        Use use = measure_engine(self, clients, engines[i].name, (now_us - self->read_at_us) * 1e3);
        values[row] = fmax(values[row], use.percent);
        values[CYCLES] = fmax(values[CYCLES], use.cycles_per_s);
        if (row != COPY && row != VIDEO)
            values[BUSIEST] = fmax(values[BUSIEST], use.percent);
    }
    add_up_memory(clients, values);
    g_array_unref(self->clients);
    self->clients = clients;
    self->read_at_us = now_us;

    if (self->driver->no_times && clients->len > 0 &&
        !g_array_index(clients, DrtDrmClient, 0).engines[0].has_time) {
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0, _(self->driver->no_times));
        return FALSE;
    }
    return TRUE;
}

const DrtSource drt_fdinfo_source = {
    .name = N_("DRM fdinfo"),
    .scope = N_("It needs a GPU with the kernel driver amdgpu, i915, xe, msm or panfrost."),
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .serves = serves,
    .open = open_fdinfo,
    .close = close_fdinfo,
    .offers = offers,
    .read = read_fdinfo,
};

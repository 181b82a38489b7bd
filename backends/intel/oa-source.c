/* Intel's Observability Architecture as a source: the GPU writes a report of its counters at a
 * steady rate, whoever's work it runs. It counts one metric set at a time. */
#include "config.h"

#include "backends/intel/sources.h"

#include "backends/intel/oa-folder.h"
#include "backends/intel/oa-kernel.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <unistd.h>

/* The period is the longest that the hardware has up to this. No counter wraps twice in it. */
#define MAX_PERIOD_NS 500000
#define BUFFER_BYTES (256u << 10)
/* Twice the kernel's buffer, so that one collection always ends. */
#define MAX_READS 128
#define CLOCK_READINGS 3
/* Rows and formulas together; the rest of a catalogue is for other sources and the user. */
#define MAX_COUNTERS (DRT_MAX_CATALOGUE_COUNTERS - 2048)
#define NO_CONFIG 0

typedef struct {
    const DrtGpu *gpu;
    const DrtOaDriver *driver;
    DrtOaKernel kernel;
    uint32_t exponent;
    DrtOaMetrics *metrics;
    GPtrArray *sets;  /* of DrtOaCounters */
    GArray *rows;     /* all of theirs */
    GArray *formulas; /* likewise */

    /* While it samples. */
    int stream;
    uint8_t *buffer;
    DrtOaDecoder decoder;
    DrtOaMoment now;
    int64_t latest_end_ns; /* 0 after a gap */
    DrtSampleFunc take;
    void *take_data;
} Oa;

static const DrtOaDriver *find_driver(const DrtGpu *gpu)
{
    return g_strcmp0(gpu->driver, drt_oa_xe.name) == 0 ? &drt_oa_xe : &drt_oa_i915;
}

static gboolean serves(const DrtGpu *gpu)
{
    return drt_intel_source.serves(gpu) && gpu->render_node;
}

/* What i915 returns where it has no OA; no header of user space names it. */
#define KERNEL_ENOTSUPP 524

/* `doing` is a sentence with a place for the cause. Returns FALSE. */
static gboolean explain(const Oa *self, const char *doing, GError **error)
{
    const int code = errno;
    g_autofree char *text = NULL;
    if (code == EACCES)
        text = g_strdup_printf(
            _("The kernel keeps Intel’s hardware counters for administrators. To allow everyone, "
              "run “sudo sysctl %s=0”; to keep that after a reboot, put the line “%s=0” in "
              "/etc/sysctl.d/60-intel-counters.conf."),
            self->driver->sysctl, self->driver->sysctl);
    else if (code == EBUSY)
        text = g_strdup(_("Something else is reading this GPU’s hardware counters, and only one "
                          "can. End the other profiler, or leave out the counters hw.*."));
    else if (code == ENXIO)
        text = g_strdup(_("Drawtime knows no metric sets for this Intel GPU. It knows those from "
                          "Haswell to Battlemage, but for most GT1 models."));
    else if (code == ENODEV || code == KERNEL_ENOTSUPP)
        text = g_strdup_printf(_("The driver %s gives no hardware counters here. Use Linux 6.12 or "
                                 "later, outside a virtual machine."),
                               self->driver->name);
    else
        text = g_strdup_printf(doing, g_strerror(code));
    g_set_error_literal(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_FAILED, text);
    return FALSE;
}

static void close_oa(void *data)
{
    Oa *self = data;
    if (self->kernel.fd >= 0)
        close(self->kernel.fd);
    g_array_unref(self->formulas);
    g_array_unref(self->rows);
    g_ptr_array_unref(self->sets);
    g_clear_pointer(&self->metrics, drt_oa_metrics_free);
    g_free(self);
}

/* Two sets whose ids or groups were alike would be taken for one. */
static gboolean claim_names(GHashTable *taken, const DrtOaCounters *set)
{
    if (g_hash_table_contains(taken, set->prefix) ||
        g_hash_table_contains(taken, set->formulas.name))
        return FALSE;
    g_hash_table_add(taken, (char *)set->prefix);
    g_hash_table_add(taken, (char *)set->formulas.name);
    return TRUE;
}

static void add_sets(Oa *self)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    guint total = 0;
    for (guint i = 0; i < self->metrics->sets->len; i++) {
        g_autoptr(DrtOaCounters) set =
            drt_oa_counters_new(drt_oa_metrics_get(self->metrics, i), &self->kernel.device);
        total += set ? set->rows->len + set->formula_count : 0;
        if (total > MAX_COUNTERS)
            break;
        if (!set || !claim_names(taken, set))
            continue;
        g_array_append_vals(self->rows, set->rows->data, set->rows->len);
        g_array_append_val(self->formulas, set->formulas);
        g_ptr_array_add(self->sets, g_steal_pointer(&set));
    }
}

static int64_t to_ns(const Oa *self, int64_t ticks)
{
    return llround((double)ticks * 1e9 / (double)self->kernel.device.tick_hz);
}

static gboolean connect_to_kernel(Oa *self, GError **error)
{
    const char *failure = _("The driver does not describe this GPU: %s. Update the kernel.");
    self->kernel.fd = open(self->gpu->render_node, O_RDWR | O_CLOEXEC);
    if (self->kernel.fd < 0) {
        g_set_error(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_FAILED,
                    _("Cannot open %s: %s. Join the group that owns it, then log in again."),
                    self->gpu->render_node, g_strerror(errno));
        return FALSE;
    }
    if (!self->driver->describe(&self->kernel))
        return explain(self, failure, error);
    self->metrics = drt_oa_metrics_load(self->kernel.device.chip, error);
    /* The kernel checks the permission before it finds that there is nothing to remove. */
    return self->metrics && (self->driver->remove_config(&self->kernel, NO_CONFIG) ||
                             errno == ENOENT || explain(self, failure, error));
}

static void *open_oa(const DrtGpu *gpu, pid_t pid, GError **error)
{
    Oa *self = g_new(Oa, 1);
    *self = (Oa){gpu, find_driver(gpu),
                 .sets = g_ptr_array_new_with_free_func((GDestroyNotify)drt_oa_counters_free),
                 .rows = g_array_new(FALSE, FALSE, sizeof(DrtOaRow)),
                 .formulas = g_array_new(FALSE, FALSE, sizeof(DrtFormulaFile))};
    if (!connect_to_kernel(self, error)) {
        close_oa(self);
        return NULL;
    }
    while (self->exponent < 30 && to_ns(self, INT64_C(4) << self->exponent) <= MAX_PERIOD_NS)
        self->exponent++;
    add_sets(self);
    return self;
}

static DrtSourceTable get_table(void *data)
{
    const Oa *self = data;
    return (DrtSourceTable){self->rows->data, sizeof(DrtOaRow), self->rows->len};
}

static int64_t get_period_ns(void *data)
{
    return to_ns(data, INT64_C(2) << ((const Oa *)data)->exponent);
}

static const GArray *get_formulas(void *data)
{
    return ((const Oa *)data)->formulas;
}

static gboolean offers(void *data, uint32_t row)
{
    return TRUE;
}

static const DrtOaRow *get_row(const Oa *self, uint32_t row)
{
    return &g_array_index(self->rows, DrtOaRow, row);
}

static gboolean fits(void *data, const uint32_t *rows, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        if (get_row(data, rows[i])->owner != get_row(data, rows[0])->owner)
            return FALSE;
    }
    return count <= DRT_OA_MAX_INPUTS;
}

static int64_t find_config(const Oa *self, const DrtOaSet *set)
{
    g_autofree char *path =
        g_build_filename(self->gpu->card_folder, "metrics", set->guid, "id", NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10)
                                                        : NO_CONFIG;
}

/* What is uploaded stays, since Mesa and others find and use it by its UUID too. */
static int64_t ensure_config(const Oa *self, const DrtOaCounters *counters)
{
    int64_t id = find_config(self, counters->set);
    if (id == NO_CONFIG)
        id = self->driver->add_config(&self->kernel, counters);
    return id < 0 && errno == EADDRINUSE ? find_config(self, counters->set) : id;
}

/* A time is placed by how long ago it was, so neither a wrap nor the clocks' drift adds up. */
static int64_t place(const Oa *self, uint64_t ticks)
{
    const DrtOaKernel *kernel = &self->kernel;
    const uint64_t whole = self->now.engine_ticks / kernel->engine_hz;
    const uint64_t part = self->now.engine_ticks % kernel->engine_hz;
    const uint32_t stamp =
        whole * kernel->device.tick_hz + part * kernel->device.tick_hz / kernel->engine_hz;
    const int64_t age_ticks = (int32_t)(stamp - self->decoder.stamp);
    return self->now.time_ns - to_ns(self, age_ticks + (int64_t)(self->decoder.ticks - ticks));
}

static void take_sample(uint64_t start_ticks, uint64_t end_ticks, const double *counts, void *data)
{
    Oa *self = data;
    const int64_t start_ns = self->latest_end_ns ?: place(self, start_ticks);
    const int64_t end_ns = MAX(place(self, end_ticks), start_ns + 1);
    self->latest_end_ns = counts ? end_ns : 0;
    self->take(start_ns, end_ns, counts, self->take_data);
}

static gboolean start(void *data, const uint32_t *rows, uint32_t count, GError **error)
{
    Oa *self = data;
    const DrtOaCounters *counters = get_row(self, rows[0])->owner;
    const int64_t config = ensure_config(self, counters);
    if (config <= NO_CONFIG)
        return explain(self,
                       _("The kernel refuses the registers of the metric set: %s. Install the "
                         "latest metric sets, or update the kernel."),
                       error);
    self->stream = self->driver->open_stream(&self->kernel, config, self->exponent);
    if (self->stream < 0)
        return explain(self, _("The kernel does not start the counters: %s. Update it."), error);

    DrtOaInput inputs[DRT_OA_MAX_INPUTS];
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = get_row(self, rows[i])->input;
    drt_oa_decoder_init(&self->decoder, self->kernel.device.chip->layout, inputs, count,
                        2u << self->exponent, true, take_sample, self);
    self->buffer = g_malloc(BUFFER_BYTES);
    self->latest_end_ns = 0;
    return TRUE;
}

/* The tightest of a few, in case the thread is interrupted. */
static gboolean read_clock(Oa *self)
{
    for (int i = 0; i < CLOCK_READINGS; i++) {
        DrtOaMoment moment;
        if (!self->driver->read_clock(&self->kernel, &moment))
            return FALSE;
        if (i == 0 || moment.doubt_ns < self->now.doubt_ns)
            self->now = moment;
    }
    return TRUE;
}

static gboolean collect(void *data, DrtSampleFunc take, void *take_data, GError **error)
{
    Oa *self = data;
    self->take = take;
    self->take_data = take_data;
    DrtOaRead result = read_clock(self) ? DRT_OA_READ_MORE : DRT_OA_READ_FAILED;
    for (int i = 0; i < MAX_READS && result == DRT_OA_READ_MORE; i++)
        result = self->driver->read(self->stream, self->buffer, BUFFER_BYTES, &self->decoder);
    if (result == DRT_OA_READ_FAILED)
        return explain(self,
                       _("The counters cannot be read: %s. Look in the kernel’s log for a fault of "
                         "the GPU."),
                       error);
    if (result == DRT_OA_READ_OVERRUN)
        g_set_error_literal(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_FAILED, DRT_SOURCE_LOST);
    return result != DRT_OA_READ_OVERRUN;
}

static void stop(void *data)
{
    Oa *self = data;
    close(self->stream);
    g_clear_pointer(&self->buffer, g_free);
}

static const DrtBatchSource batch = {
    DRT_OA_ID_PREFIX, get_table, fits, start, collect, stop, get_period_ns, get_formulas,
};

const DrtSource drt_intel_oa_source = {
    .name = N_("Intel OA"),
    .serves = serves,
    .open = open_oa,
    .close = close_oa,
    .offers = offers,
    .batch = &batch,
    .install = drt_oa_metrics_install,
};

/* PresentMon's log, in the layouts of 1.x, of 2.0 and of 2.3. Each swap chain is a stream.
 *
 * Its clock may be in seconds, in milliseconds or in ticks of a rate that it does not give, so a
 * first pass measures the clock against the frame times, which are always in milliseconds. */
#include "engine/formats/log-formats.h"
#include "engine/formats/log-table.h"

#include <glib/gi18n.h>
#include <math.h>

#define MS 1e6
#define MAX_STREAMS 1024
#define MAX_RATES 255
#define SLACK_NS 1e6

#define MIXED_CHAINS                                                                               \
    _("the frames of two swap chains run together. Put the column SwapChainAddress back.")

#define PRESENT_CLOCKS "timeinseconds|timeinms|timeinqpc|qpctime"
#define START_CLOCKS "cpustarttime|cpustartqpc|cpustartqpctime"

static const char *const header[] = {"application|processid|swapchainaddress",
                                     "msbetweenpresents|frametime|cpubusy", NULL};

/* Busy times are shares of the frame, as in a recording. */
static const struct {
    const char *columns;
    DrtLogCounter counter;
} metrics[] = {
    {"msgpubusy|gpubusy|msgpuactive",
     {"process.gpu_busy", N_("Process GPU busy"), N_("Process"),
      N_("The GPU’s time for each frame, as a share of the frame time"), DRT_UNIT_PERCENT}},
    {"msvideobusy|videobusy|msgpuvideoactive",
     {"process.video_busy", N_("Process video busy"), N_("Process"),
      N_("The video engines’ time for each frame, as a share of the frame time"),
      DRT_UNIT_PERCENT}},
    {"mscpubusy|cpubusy",
     {"frame.cpu_busy", N_("CPU before present"), N_("Frames"),
      N_("The time from the return of one present to the next call, as a share of the frame time"),
      DRT_UNIT_PERCENT}},
    {"msinpresentapi",
     {"frame.in_present", N_("Time in present"), N_("Frames"),
      N_("How long each frame’s present call took"), DRT_UNIT_NANOSECONDS}},
    {"msuntildisplayed",
     {"frame.until_displayed", N_("Present to display"), N_("Frames"),
      N_("From each frame’s present call until it was on the display"), DRT_UNIT_NANOSECONDS}},
    {"displaylatency",
     {"frame.display_latency", N_("Frame start to display"), N_("Frames"),
      N_("From the start of each frame until it was on the display"), DRT_UNIT_NANOSECONDS}},
    {"msbetweendisplaychange",
     {"frame.display_interval", N_("Between display changes"), N_("Frames"),
      N_("How long the previous frame was on the display"), DRT_UNIT_NANOSECONDS}},
    {"displayedtime",
     {"frame.displayed_time", N_("Time on display"), N_("Frames"),
      N_("How long each frame was on the display"), DRT_UNIT_NANOSECONDS}},
    {"msallinputtophotonlatency|allinputtophotonlatency",
     {"frame.input_latency", N_("Input to display"), N_("Frames"),
      N_("From the earliest input for a frame until it was on the display"), DRT_UNIT_NANOSECONDS}},
};

#define METRICS G_N_ELEMENTS(metrics)
#define GPU_BUSY 0

typedef struct {
    DrtLogFrames frames;
    double first_clock; /* these four are from the first pass */
    double first_ns;
    double last_clock;
    double last_ns;
    bool has_metric[METRICS]; /* what was not tracked is 0 throughout */
    uint32_t counters[METRICS];
} Chain;

typedef struct {
    DrtLog *log;
    DrtLogTable *table;
    int application;
    int pid;
    int address;
    int runtime;
    int frame_time;
    int cpu_busy;
    int cpu_wait;
    int clock;
    bool clock_is_start; /* of the frame, rather than its end */
    int columns[METRICS];

    GHashTable *chains; /* by their key */
    GString *key;
    bool has_addresses;
    GArray *rates;  /* nanoseconds for each unit of the clock */
    double rate_ns; /* NaN if the clock is of no use */
    double origin;
    uint64_t empty_rows;
} Reader;

static uint32_t get_pid(Reader *self)
{
    double pid = drt_log_table_get_number(self->table, self->pid);
    return pid > 0 && pid <= UINT32_MAX ? (uint32_t)pid : 0;
}

static Chain *get_chain(Reader *self)
{
    g_string_printf(self->key, "%u %s %s", get_pid(self),
                    drt_log_table_get_text(self->table, self->address),
                    drt_log_table_get_text(self->table, self->application));
    Chain *chain = g_hash_table_lookup(self->chains, g_string_ascii_down(self->key)->str);
    if (chain)
        return chain;
    if (g_hash_table_size(self->chains) == MAX_STREAMS)
        drt_log_fail(self->log,
                     _("it has more than %u swap chains. Log one program, with --process_name."),
                     MAX_STREAMS);
    chain = g_new(Chain, 1);
    *chain = (Chain){{g_hash_table_size(self->chains) + 1}, .first_clock = NAN, .last_clock = NAN};
    g_hash_table_insert(self->chains, g_strdup(self->key->str), chain);
    return chain;
}

static double get_duration_ns(Reader *self)
{
    if (self->frame_time != DRT_NO_COLUMN)
        return MS * drt_log_table_get_duration(self->table, self->frame_time);
    return MS * (drt_log_table_get_duration(self->table, self->cpu_busy) +
                 drt_log_table_get_duration(self->table, self->cpu_wait));
}

/* A time of day, or ticks that a spreadsheet has rounded to 1.8579E+12, place no frame. */
static double get_clock(Reader *self)
{
    const char *text = drt_log_table_get_text(self->table, self->clock);
    if (strchr(text, ':') || strcasestr(text, "e+"))
        self->clock = DRT_NO_COLUMN;
    return drt_log_table_get_number(self->table, self->clock);
}

static void survey_row(void *data)
{
    Reader *self = data;
    double duration_ns = get_duration_ns(self);
    if (!(duration_ns >= 1))
        return;
    bool has_address = *drt_log_table_get_text(self->table, self->address);
    if (self->has_addresses && !has_address)
        drt_log_table_fail_row(self->table,
                               _("SwapChainAddress is empty. If the row is a total, remove it."));
    self->has_addresses |= has_address;
    Chain *chain = get_chain(self);
    for (size_t i = 0; i < METRICS; i++)
        chain->has_metric[i] =
            chain->has_metric[i] || drt_log_table_get_number(self->table, self->columns[i]) > 0;

    double clock = get_clock(self);
    double rate_ns =
        (self->clock_is_start ? chain->last_ns : duration_ns) / (clock - chain->last_clock);
    if (rate_ns > 0 && isfinite(rate_ns) && self->rates->len < MAX_RATES)
        g_array_append_val(self->rates, rate_ns);
    if (clock < chain->last_clock)
        drt_log_table_fail_row(self->table, has_address ? DRT_LOG_OUT_OF_ORDER : MIXED_CHAINS);
    if (chain->last_ns == 0) {
        chain->first_clock = clock;
        chain->first_ns = duration_ns;
    }
    chain->last_clock = clock;
    chain->last_ns = duration_ns;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* In nanoseconds from the origin. */
static double locate(const Reader *self, double clock, double duration_ns)
{
    return (clock - self->origin) * self->rate_ns - (self->clock_is_start ? 0 : duration_ns);
}

static void measure_clock(Reader *self)
{
    if (self->clock == DRT_NO_COLUMN || !self->rates->len)
        return;
    g_array_sort(self->rates, compare_doubles);
    double median_ns = g_array_index(self->rates, double, self->rates->len / 2);
    double round_ns = pow(10, round(log10(median_ns)));
    self->rate_ns = fabs(median_ns / round_ns - 1) < 0.02 ? round_ns : median_ns;
    g_autoptr(GList) chains = g_hash_table_get_values(self->chains);
    for (const GList *link = chains; link; link = link->next) {
        const Chain *chain = link->data;
        double before = self->clock_is_start ? 0 : chain->first_ns / self->rate_ns;
        self->origin = fmin(self->origin, chain->first_clock - before);
    }
}

static void add_stream(Reader *self, Chain *chain, double start_ns)
{
    const char *runtime = drt_log_table_get_text(self->table, self->runtime);
    const char *program = drt_log_table_get_text(self->table, self->application);
    chain->frames.end_ns = start_ns > 0 && start_ns < DRT_LOG_MAX_NS ? llround(start_ns) : 0;
    drt_writer_add_stream(
        self->log->writer, chain->frames.stream,
        &(DrtStreamDescription){*program ? program : self->log->program,
                                g_ascii_strcasecmp(runtime, "Other") ? runtime : "",
                                .start_ns = chain->frames.end_ns, .pid = get_pid(self)});
    for (size_t i = 0; i < METRICS; i++) {
        if (chain->has_metric[i])
            chain->counters[i] = drt_log_add_counter(
                self->log, chain->frames.stream, drt_presentmon_format.name, &metrics[i].counter);
    }
}

static void add_row(void *data)
{
    Reader *self = data;
    double duration_ns = get_duration_ns(self);
    if (!(duration_ns >= 1)) {
        self->empty_rows++;
        return;
    }
    Chain *chain = get_chain(self);
    double start_ns = locate(self, get_clock(self), duration_ns);
    if (!chain->frames.count)
        add_stream(self, chain, start_ns);
    if (!self->has_addresses && start_ns + SLACK_NS < (double)chain->frames.end_ns)
        drt_log_table_fail_row(self->table, MIXED_CHAINS);
    double values_ns[METRICS];
    for (size_t i = 0; i < METRICS; i++)
        values_ns[i] = chain->has_metric[i]
                           ? MS * drt_log_table_get_number(self->table, self->columns[i])
                           : NAN;
    drt_log_add_frame(self->log, &chain->frames, duration_ns, start_ns, SLACK_NS,
                      values_ns[GPU_BUSY]);
    for (size_t i = 0; i < METRICS; i++) {
        /* The first layout has 0 for the latencies of a frame that was never shown. */
        bool is_share = metrics[i].counter.unit == DRT_UNIT_PERCENT;
        if (values_ns[i] > 0 || (is_share && values_ns[i] == 0))
            drt_writer_add_sample(self->log->writer, chain->frames.stream, chain->counters[i],
                                  chain->frames.start_ns, chain->frames.end_ns,
                                  is_share ? 100 * values_ns[i] / duration_ns
                                           : round(values_ns[i]));
    }
}

static void read_log(DrtLog *log)
{
    g_autoptr(DrtLogTable) table = drt_log_table_new(log, header);
    g_autoptr(GHashTable) chains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(double));
    bool clock_is_start = drt_log_table_find(table, "msbetweenpresents") == DRT_NO_COLUMN;
    Reader self = {
        log,
        table,
        drt_log_table_find(table, "application"),
        drt_log_table_find(table, "processid"),
        drt_log_table_find(table, "swapchainaddress"),
        drt_log_table_find(table, "presentruntime|runtime"),
        drt_log_table_find(table, "msbetweenpresents|frametime"),
        drt_log_table_find(table, "cpubusy"),
        drt_log_table_find(table, "cpuwait"),
        drt_log_table_find(table, clock_is_start ? START_CLOCKS : PRESENT_CLOCKS),
        clock_is_start,
        .chains = chains,
        .key = key,
        .rates = rates,
        .rate_ns = NAN,
        .origin = NAN,
    };
    for (size_t i = 0; i < METRICS; i++)
        self.columns[i] = drt_log_table_find(table, metrics[i].columns);
    log->passes = 2;
    drt_log_table_read(table, survey_row, &self);
    measure_clock(&self);
    drt_log_table_read(table, add_row, &self);
    for (uint32_t stream = 1; stream <= g_hash_table_size(chains); stream++)
        drt_writer_end_stream(log->writer, stream);

    if (isnan(self.rate_ns) && g_hash_table_size(chains) > 1)
        drt_log_add_note(log, _("The log has no exact clock, so each of its streams begins at 0. "
                                "The frame times are not affected."));
    drt_log_note_empty_rows(log, self.empty_rows);
}

static bool recognise(DrtLog *log)
{
    g_autoptr(DrtLogTable) table = drt_log_table_new(log, header);
    return table != NULL;
}

const DrtLogFormat drt_presentmon_format = {"PresentMon", recognise, read_log};

/* MangoHud's log. It names no units, and they have changed: `frametime` was in microseconds until
 * 0.6.9, and the first versions had `elapsed` so too. A first pass works them out from `fps`. */
#include "engine/formats/log-formats.h"
#include "engine/formats/log-table.h"

#include <glib/gi18n.h>
#include <math.h>

#define STREAM 1
#define GIB 0x1p30
#define MHZ 1e6
#define MIN_FIRST_FPS 0.1
/* A spreadsheet keeps six digits of a long number. */
#define CLOCK_ROUNDING 1e-5

static const char *const header[] = {"fps|frametime", "elapsed|cpuload|gpuload", NULL};

static const struct {
    const char *column;
    double scale;
    DrtLogCounter counter;
} sensors[] = {
    {"gpuload", 1, {"gpu.busy", N_("GPU busy"), N_("Activity"), "gpu_load", DRT_UNIT_PERCENT}},
    {"cpuload", 1, {"cpu.busy", N_("CPU busy"), N_("Activity"), "cpu_load", DRT_UNIT_PERCENT}},
    {"gpucoreclock",
     MHZ,
     {"gpu.clock", N_("GPU clock"), N_("Clocks"), "gpu_core_clock", DRT_UNIT_HERTZ}},
    {"gpumemclock",
     MHZ,
     {"gpu.memory_clock", N_("Memory clock"), N_("Clocks"), "gpu_mem_clock", DRT_UNIT_HERTZ}},
    {"cpumhz", MHZ, {"cpu.clock", N_("CPU clock"), N_("Clocks"), "cpu_mhz", DRT_UNIT_HERTZ}},
    {"gpupower", 1, {"gpu.power", N_("GPU power"), N_("Power"), "gpu_power", DRT_UNIT_WATTS}},
    {"cpupower", 1, {"cpu.power", N_("CPU power"), N_("Power"), "cpu_power", DRT_UNIT_WATTS}},
    {"gputemp",
     1,
     {"gpu.temperature", N_("GPU temperature"), N_("Temperature"), "gpu_temp", DRT_UNIT_CELSIUS}},
    {"cputemp",
     1,
     {"cpu.temperature", N_("CPU temperature"), N_("Temperature"), "cpu_temp", DRT_UNIT_CELSIUS}},
    {"gpuvramused",
     GIB,
     {"gpu.memory_used", N_("Video memory used"), N_("Memory"), "gpu_vram_used", DRT_UNIT_BYTES}},
    {"ramused",
     GIB,
     {"system.memory_used", N_("Main memory used"), N_("Memory"), "ram_used", DRT_UNIT_BYTES}},
    {"swapused",
     GIB,
     {"system.swap_used", N_("Swap used"), N_("Memory"), "swap_used", DRT_UNIT_BYTES}},
    {"processrss",
     GIB,
     {"process.memory", N_("Process memory"), N_("Process"), "process_rss", DRT_UNIT_BYTES}},
};

#define SENSORS G_N_ELEMENTS(sensors)

typedef struct {
    DrtLog *log;
    DrtLogTable *table;
    int fps;
    int frametime;
    int elapsed;
    int columns[SENSORS];
    uint32_t counters[SENSORS];
    bool has_begun;

    bool has_sensor[SENSORS]; /* what MangoHud cannot read, it logs as 0 */
    uint64_t rows_in_us;
    uint64_t rows_in_ms;
    double later_frametimes; /* these two are sums over all rows but the first */
    double later_seconds;
    double first_elapsed;
    double last_elapsed;
    uint64_t backward_steps;

    double frametime_ns; /* the columns' units; 0 for a column that is of no use */
    double elapsed_ns;
    bool is_sampled;
    double origin_ns;
    double last_duration_ns;
    double last_clock_ns;
    uint64_t empty_rows;
    DrtLogFrames frames;
} Reader;

/* Until the program's second frame, the frame time is how long the machine has been running. */
static bool is_before_frames(Reader *self)
{
    self->has_begun =
        self->has_begun || !(drt_log_table_get_duration(self->table, self->fps) < MIN_FIRST_FPS);
    return !self->has_begun;
}

static void survey_row(void *data)
{
    Reader *self = data;
    if (is_before_frames(self))
        return;
    double fps = drt_log_table_get_duration(self->table, self->fps);
    double frametime = drt_log_table_get_duration(self->table, self->frametime);
    double elapsed = drt_log_table_get_duration(self->table, self->elapsed);
    self->rows_in_us += fabs(log10(fps * frametime) - 6) < 1;
    self->rows_in_ms += fabs(log10(fps * frametime) - 3) < 1;
    for (size_t i = 0; i < SENSORS; i++)
        self->has_sensor[i] =
            self->has_sensor[i] || drt_log_table_get_number(self->table, self->columns[i]) > 0;

    /* A log that was cut off may end in the middle of this number, so one last step is let pass. */
    if (self->backward_steps)
        drt_log_table_fail_row(self->table, DRT_LOG_OUT_OF_ORDER);
    if (elapsed < self->last_elapsed * (1 - CLOCK_ROUNDING)) {
        self->backward_steps++;
    } else if (isnan(self->first_elapsed)) {
        self->first_elapsed = self->last_elapsed = elapsed;
    } else {
        self->later_frametimes += frametime > 0 ? frametime : 0;
        self->later_seconds += fps > 0 ? 1 / fps : 0;
        self->last_elapsed = fmax(self->last_elapsed, elapsed);
    }
}

static void choose_units(Reader *self)
{
    double span = self->last_elapsed - self->first_elapsed;
    double ratio = span / self->later_frametimes;
    if (self->rows_in_us || self->rows_in_ms)
        self->frametime_ns = self->rows_in_us > self->rows_in_ms ? 1e3 : 1e6;
    else if (fabs(ratio / 1e3 - 1) < 0.1 || fabs(ratio / 1e6 - 1) < 0.1)
        self->frametime_ns = ratio < 1e4 ? 1e3 : 1e6;
    else if (self->fps == DRT_NO_COLUMN)
        drt_log_fail(self->log, _("without the column fps, the unit of frametime is not known. "
                                  "Put that column back."));

    double frames_ns = self->frametime_ns ? self->later_frametimes * self->frametime_ns
                                          : self->later_seconds * 1e9;
    if (span > 0 && frames_ns > 0)
        self->elapsed_ns = span < frames_ns / 20 ? 1e3 : 1;
    self->is_sampled = self->elapsed_ns && fabs(span * self->elapsed_ns / frames_ns - 1) > 0.1;
}

static void add_row(void *data)
{
    Reader *self = data;
    double duration_ns =
        drt_log_table_get_number(self->table, self->frametime) * self->frametime_ns;
    if (!(duration_ns >= 1))
        duration_ns = 1e9 / drt_log_table_get_number(self->table, self->fps);
    if (is_before_frames(self) || !(duration_ns >= 1) || isinf(duration_ns)) {
        self->empty_rows++;
        return;
    }
    double clock_ns = self->elapsed_ns
                          ? drt_log_table_get_number(self->table, self->elapsed) * self->elapsed_ns
                          : NAN;
    /* Sampling sees a long frame's time again and again, until the next frame ends. */
    if (self->is_sampled && duration_ns == self->last_duration_ns &&
        clock_ns - self->last_clock_ns < duration_ns * 0.9)
        return;
    self->last_duration_ns = duration_ns;
    self->last_clock_ns = clock_ns;
    if (isnan(self->origin_ns))
        self->origin_ns = clock_ns - duration_ns - (double)self->frames.end_ns;

    int64_t since_ns = self->frames.end_ns;
    drt_log_add_frame(self->log, &self->frames, duration_ns,
                      clock_ns - duration_ns - self->origin_ns,
                      fmax(duration_ns / 2, 2e6) + clock_ns * CLOCK_ROUNDING, NAN);
    for (size_t i = 0; i < SENSORS; i++) {
        if (!self->counters[i])
            continue;
        double value = drt_log_table_get_number(self->table, self->columns[i]) * sensors[i].scale;
        /* Before a sensor's first reading, too. Only a load, or the use of swap, can truly be 0. */
        bool may_be_zero = sensors[i].counter.unit == DRT_UNIT_PERCENT ||
                           g_str_equal(sensors[i].column, "swapused");
        if (value > 0 || (value == 0 && may_be_zero))
            drt_writer_add_sample(self->log->writer, STREAM, self->counters[i], since_ns,
                                  self->frames.end_ns, sensors[i].scale > 1 ? round(value) : value);
    }
}

static void describe(Reader *self)
{
    DrtLog *log = self->log;
    const DrtLogTable *table = self->table;
    /* MangoHud quotes nothing, so a comma in one name moves all that follow it. */
    const char *ram = drt_log_table_get_fact(table, "ram");
    bool is_aligned = !*ram || g_ascii_isdigit(*ram);
    drt_writer_set_origin(log->writer,
                          &(DrtOrigin){drt_mangohud_format.name, log->date,
                                       drt_log_table_get_fact(table, "os"),
                                       is_aligned ? drt_log_table_get_fact(table, "kernel") : "",
                                       drt_log_table_get_fact(table, "cpu")});
    drt_writer_add_stream(log->writer, STREAM,
                          &(DrtStreamDescription){
                              log->program, .device = drt_log_table_get_fact(table, "gpu"),
                              .driver = is_aligned ? drt_log_table_get_fact(table, "driver") : ""});
    for (size_t i = 0; i < SENSORS; i++) {
        DrtLogCounter counter = sensors[i].counter;
        g_autofree char *text = g_strdup_printf(_("The log’s column %s"), counter.description);
        counter.description = text;
        if (self->has_sensor[i])
            self->counters[i] =
                drt_log_add_counter(log, STREAM, drt_mangohud_format.name, &counter);
    }
}

static void read_log(DrtLog *log)
{
    g_autoptr(DrtLogTable) table = drt_log_table_new(log, header);
    Reader self = {log,
                   table,
                   drt_log_table_find(table, "fps"),
                   drt_log_table_find(table, "frametime"),
                   drt_log_table_find(table, "elapsed"),
                   .first_elapsed = NAN,
                   .origin_ns = NAN,
                   .frames = {STREAM}};
    for (size_t i = 0; i < SENSORS; i++)
        self.columns[i] = drt_log_table_find(table, sensors[i].column);
    log->passes = 2;
    drt_log_table_read(table, survey_row, &self);
    choose_units(&self);
    describe(&self);
    self.has_begun = false;
    drt_log_table_read(table, add_row, &self);
    drt_writer_end_stream(log->writer, STREAM);

    if (self.is_sampled && self.frames.gaps)
        drt_log_add_note(log,
                         _("The log holds only some of the frames, so it may miss hitches, and "
                           "its statistics are those of the sample. Log with log_interval=0 "
                           "for every frame."));
    drt_log_note_empty_rows(log, self.empty_rows);
}

static bool recognise(DrtLog *log)
{
    g_autoptr(DrtLogTable) table = drt_log_table_new(log, header);
    return table != NULL;
}

const DrtLogFormat drt_mangohud_format = {"MangoHud", recognise, read_log};

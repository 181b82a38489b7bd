/* What differs between the runs besides the program's speed. */
#include "config.h"

#include "engine/analysis/compare/rows.h"
#include "engine/session/rows.h"
#include "engine/wire/each.h"

#include <math.h>

#define CLOCK_TOLERANCE 0.03
#define THROTTLE_TOLERANCE_PERCENT 10
#define MAX_ELIDED 200
#define LENGTH_TOLERANCE 0.25

typedef enum {
    GPU,
    DRIVER,
    API,
    RESOLUTION,
    LAST_PASS,
    PRESENT_MODE,
    PROGRAM,
    BUILD,
    ARGUMENTS,
    MODE,
    HELD_CLOCKS,
    PROCESSOR,
    KERNEL,
    FACTS
} Fact;

static const struct {
    const char *id;
    const char *label;
} facts[FACTS] = {
    [GPU] = {"gpu", N_("GPU")},
    [DRIVER] = {"driver", N_("Driver")},
    [API] = {"api", N_("API")},
    [RESOLUTION] = {"resolution", N_("Resolution")},
    [LAST_PASS] = {"resolution", N_("Size of the last pass")},
    [PRESENT_MODE] = {"present_mode", N_("Present mode")},
    [PROGRAM] = {"program", N_("Program")},
    [BUILD] = {"build", N_("Program build")},
    [ARGUMENTS] = {"arguments", N_("Arguments")},
    [MODE] = {"mode", N_("Sampling mode")},
    [HELD_CLOCKS] = {"stable_clocks", N_("Stable clocks")},
    [PROCESSOR] = {"processor", N_("Processor")},
    [KERNEL] = {"kernel", N_("Kernel")},
};

static const struct {
    const char *id; /* a counter's */
    const char *label;
} gauges[] = {
    {"gpu.clock", N_("GPU clock")},
    {"gpu.memory_clock", N_("Memory clock")},
    {"gpu.throttled", N_("Throttled")},
};

typedef struct {
    const DrtChangeRows *rows;
    const DrtRunReading *runs;
    uint32_t count;
    GArray *found;
} Survey;

/* A value for each run; NULL where it is not known. */
typedef const char *Values[DRT_SIDES * DRT_MAX_SIDE_RUNS];

static void add_if_differing(Survey *self, const char *id, const char *label, const Values values)
{
    DrtCondition condition = {id, label};
    bool differs = false;
    const char *first = NULL;
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        g_autoptr(GPtrArray) distinct = g_ptr_array_new();
        for (uint32_t i = 0; i < self->count; i++) {
            if (self->runs[i].side != side || !values[i])
                continue;
            first = first ?: values[i];
            differs |= !g_str_equal(first, values[i]);
            if (!g_ptr_array_find_with_equal_func(distinct, values[i], g_str_equal, NULL))
                g_ptr_array_add(distinct, (char *)values[i]);
        }
        if (!distinct->len)
            return;
        g_ptr_array_add(distinct, NULL);
        condition.values[side] =
            drt_pool_take(self->rows->pool, g_strjoinv("; ", (char **)distinct->pdata));
    }
    if (differs)
        g_array_append_val(self->found, condition);
}

static const char *read_known(const Survey *self, DrtQuery *query)
{
    const char *text = drt_query_read_text(query, self->rows->pool);
    return *text ? text : NULL;
}

static void read_rows(const Survey *self, const DrtRunReading *run, const char *known[FACTS])
{
    /* The one that served longest in the frames that are compared. */
    g_auto(DrtQuery) swapchain = DRT_SELECT(
        run->session,
        "SELECT width || '×' || height, present_mode FROM swapchains WHERE stream = ?1"
        " ORDER BY min(ifnull(ended_ns, ?3), ?3) - max(start_ns, ?2) DESC, id DESC LIMIT 1",
        run->stream->id, drt_run_get_start_ns(run), drt_run_get_end_ns(run));
    if (drt_query_step(&swapchain)) {
        known[RESOLUTION] = read_known(self, &swapchain);
        known[PRESENT_MODE] = read_known(self, &swapchain);
    }
    g_auto(DrtQuery) setup = DRT_SELECT(
        run->session, "SELECT build, stable_clocks FROM setups WHERE stream = ?", run->stream->id);
    if (drt_query_step(&setup)) {
        known[BUILD] = read_known(self, &setup);
        known[HELD_CLOCKS] = drt_query_read_integer(&setup) ? "true" : "false";
    }
}

/* A log from another tool says nothing of the command or its variables. */
static bool knows_command(const DrtRunReading *run)
{
    const DrtSessionInfo *info = drt_session_get_info(run->session);
    return !*info->imported_from && info->argv[0];
}

static bool is_shared_argument(const Survey *self, const char *const *argv, size_t index)
{
    DRT_FOR_EACH (const DrtRunReading, run, self->runs, self->count) {
        const char *const *other = drt_session_get_info(run->session)->argv;
        size_t reached = 0;
        while (reached < index && other[reached])
            reached++;
        if (knows_command(run) && g_strcmp0(other[reached], argv[index]) != 0)
            return false;
    }
    return true;
}

/* Only those that not all runs have, each with the one before it: "… --load 2 …". */
static char *dup_arguments(const Survey *self, const char *const *argv)
{
    GString *text = g_string_new(NULL);
    bool is_eliding = false;
    for (size_t i = 1; argv[i]; i++) {
        const bool is_shared = i < MAX_ELIDED && is_shared_argument(self, argv, i) &&
                               is_shared_argument(self, argv, i + 1);
        if (!is_shared || !is_eliding)
            g_string_append_printf(text, "%s%s", i > 1 ? " " : "", is_shared ? "…" : argv[i]);
        is_eliding = is_shared;
    }
    return g_string_free(text, FALSE);
}

static bool read_facts(const Survey *self, const DrtRunReading *run, const char *known[FACTS],
                       GError **error)
{
    const DrtSessionInfo *info = drt_session_get_info(run->session);
    const DrtStreamDescription *about = &run->stream->about;
    const char *texts[FACTS] = {
        [GPU] = about->device,
        [DRIVER] = about->driver,
        [API] = about->api,
        [PROGRAM] = info->program,
        [KERNEL] = info->kernel,
        [PROCESSOR] = info->processor,
        [MODE] =
            *info->imported_from
                ? info->imported_from
                : drt_pool_take(self->rows->pool, drt_frame_statistics_dup_modes(&run->statistics)),
    };
    for (Fact fact = 0; fact < FACTS; fact++)
        known[fact] = texts[fact] && *texts[fact] ? texts[fact] : NULL;
    known[ARGUMENTS] = knows_command(run)
                           ? drt_pool_take(self->rows->pool, dup_arguments(self, info->argv))
                           : NULL;
    if (run->width)
        known[LAST_PASS] =
            drt_pool_take(self->rows->pool, g_strdup_printf("%u×%u", run->width, run->height));
    drt_session_begin(run->session);
    read_rows(self, run, known);
    return drt_session_end(run->session, error);
}

static void add_variables(Survey *self)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(seen, (char *)drt_settings[DRT_SETTING_SAMPLING_MODE].variable);
    DRT_FOR_EACH (const DrtRunReading, run, self->runs, self->count) {
        for (const char *const *at = drt_session_get_info(run->session)->environment; *at; at++) {
            const char *name = drt_pool_take(self->rows->pool, g_strndup(*at, strcspn(*at, "=")));
            if (!g_hash_table_add(seen, (char *)name))
                continue;
            Values values = {0};
            for (uint32_t i = 0; i < self->count; i++) {
                char **variables =
                    (char **)drt_session_get_info(self->runs[i].session)->environment;
                if (knows_command(&self->runs[i]))
                    values[i] = g_environ_getenv(variables, name) ?: "";
            }
            add_if_differing(self, "variable", name, values);
        }
    }
}

static void add_gauges(Survey *self)
{
    const GPtrArray *counters = self->rows->rows[DRT_CHANGE_COUNTER];
    for (guint i = 0; i < counters->len; i++) {
        const DrtChange *change = &((const DrtChangeRow *)counters->pdata[i])->change;
        const bool is_clock = change->unit == DRT_UNIT_HERTZ;
        for (size_t gauge = 0; gauge < G_N_ELEMENTS(gauges); gauge++) {
            if (!g_str_equal(change->id, gauges[gauge].id) ||
                !(fabs(change->difference) >
                  (is_clock ? change->values[0] * CLOCK_TOLERANCE : THROTTLE_TOLERANCE_PERCENT)))
                continue;
            DrtCondition condition = {"clocks", gauges[gauge].label};
            for (DrtSide side = 0; side < DRT_SIDES; side++)
                condition.values[side] =
                    drt_pool_take(self->rows->pool,
                                  is_clock ? g_strdup_printf("%.0f MHz", change->values[side] / 1e6)
                                           : g_strdup_printf("%.0f %%", change->values[side]));
            g_array_append_val(self->found, condition);
        }
    }
}

/* Runs that agree in neither their frames nor their time may have shown different scenes. */
static void add_length(Survey *self)
{
    double frames[DRT_SIDES] = {0};
    double spans_ns[DRT_SIDES] = {0};
    DRT_FOR_EACH (const DrtRunReading, run, self->runs, self->count) {
        const double runs = self->rows->run_counts[run->side];
        frames[run->side] += run->about.count / runs;
        spans_ns[run->side] += (double)(drt_run_get_end_ns(run) - drt_run_get_start_ns(run)) / runs;
    }
    if (!(fabs(log(frames[1] / frames[0])) > log1p(LENGTH_TOLERANCE) &&
          fabs(log(spans_ns[1] / spans_ns[0])) > log1p(LENGTH_TOLERANCE)))
        return;
    DrtCondition condition = {"length", N_("Frames compared")};
    for (DrtSide side = 0; side < DRT_SIDES; side++)
        condition.values[side] =
            drt_pool_take(self->rows->pool, g_strdup_printf("%.0f", frames[side]));
    g_array_append_val(self->found, condition);
}

GArray *drt_compare_find_conditions(const DrtChangeRows *rows, const DrtRunReading *runs,
                                    uint32_t count, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(DrtCondition));
    Survey survey = {rows, runs, count, found};
    Values values[FACTS];
    bool all_present = true;
    for (uint32_t i = 0; i < count; i++) {
        const char *known[FACTS];
        if (!read_facts(&survey, &runs[i], known, error))
            return NULL;
        all_present &= known[RESOLUTION] != NULL;
        for (Fact fact = 0; fact < FACTS; fact++)
            values[fact][i] = known[fact];
    }
    for (Fact fact = 0; fact < FACTS; fact++) {
        if (fact != LAST_PASS || !all_present)
            add_if_differing(&survey, facts[fact].id, facts[fact].label, values[fact]);
    }
    add_variables(&survey);
    add_gauges(&survey);
    add_length(&survey);
    return g_steal_pointer(&found);
}

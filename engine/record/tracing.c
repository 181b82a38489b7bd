#include "config.h"

#include "engine/record/tracing.h"

#include "engine/record/apis.h"
#include "engine/record/backends.h"
#include "engine/record/helper.h"
#include "engine/record/sockets.h"
#include "engine/record/spawn.h"
#include "engine/record/trace-keeper.h"

#include <glib/gi18n-lib.h>
#include <signal.h>
#include <unistd.h>

/* With too small a buffer the driver doubles it and tries the next frame, which cannot go on for
 * this many. */
#define MAX_TRIED_FRAMES 16
#define TURN_US (5 * G_TIME_SPAN_SECOND)
#define LAST_TRIGGER_WAIT_US G_TIME_SPAN_SECOND
#define LAST_FILE_WAIT_US (20 * G_TIME_SPAN_SECOND)
#define LAST_LOOK_INTERVAL_US (10 * G_TIME_SPAN_MILLISECOND)
#define REMEMBERED_STALLS 8

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} Stall;

struct DrtTracing {
    DrtSink *sink;
    const DrtTracer *tracer; /* without one, nothing is ever served */
    DrtLaunch *launch;
    GStrv environment;
    int64_t origin_ns;
    DrtTraceFinder *finder;
    DrtTraceKeeper keeper;

    GHashTable *served; /* pids by stream */
    pid_t pid;          /* of the one that presented last; 0 while there is none */
    char *obstacle;     /* why the first stream that is not served is not; or NULL */
    uint32_t presented; /* the most frames of a served stream */

    int64_t planned_ns; /* when to ask for one; or 0 */
    gint64 wanted_us;   /* since when; or 0 */
    GSocket *turn;      /* or NULL */
    gint64 pulled_us;
    gboolean is_expected; /* the driver is tracing */
    int64_t expected_ns;  /* since then */
    uint32_t tried_frames;
    DrtFoundTrace *early; /* that may be the planned frame's; or NULL */
    Stall stalls[REMEMBERED_STALLS];
    uint32_t stall_count;
};

/* Takes the environment. */
static GStrv set_driver_up(const DrtTracer *tracer, const DrtLaunch *launch, GStrv environment)
{
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = g_strconcat(tracer->folder, "/" DRT_TRIGGER_PREFIX, unique, NULL);
    return tracer->prepare(environment, path, launch->traced_frame);
}

char *drt_tracing_find_refused_device(const DrtLaunch *launch, GCancellable *cancellable)
{
    const DrtTracer *tracer = drt_backends_get()->tracer;
    g_auto(GStrv) plain = drt_spawn_dup_environment(launch, NULL);
    /* One who sets the driver up by hand may know better: a sandbox has a driver of its own. */
    if (!tracer || !plain || tracer->is_set_up(plain))
        return g_strdup("");
    const DrtApi *const *api = drt_apis_get();
    while (*api && !g_str_equal((*api)->id, tracer->api))
        api++;
    g_autofree char *path = *api ? drt_where_dup_path(&(*api)->checkup, NULL) : NULL;
    g_auto(GStrv) without_agent = g_environ_setenv(set_driver_up(tracer, launch, g_strdupv(plain)),
                                                   DRT_ENV_DISABLE, "1", TRUE);
    if (!path)
        return g_strdup("");
    g_autofree char *text = drt_helper_dup_text((const char *const[]){path, tracer->driver, NULL},
                                                without_agent, NULL, cancellable, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "opening\t") && g_strcmp0(line[1], "opened") != 0)
            return g_utf8_make_valid(strchr(*line, '\t') + 1, -1);
    }
    return g_strdup("");
}

GStrv drt_tracing_prepare(const DrtLaunch *launch, GStrv environment, const char *refused_device,
                          char **obstacle)
{
    const DrtTracer *tracer = drt_backends_get()->tracer;
    if (!launch->thread_traces || !tracer)
        return environment;
    g_autofree char *device =
        g_strdup(refused_device) ?: drt_tracing_find_refused_device(launch, NULL);
    if (!*device)
        return set_driver_up(tracer, launch, environment);
    *obstacle = g_strdup_printf(
        _("The program runs without thread traces: with them, the driver cannot open %s. %s"),
        device, _(tracer->too_new_or_old));
    return environment;
}

DrtTracing *drt_tracing_new(DrtSink *sink, const DrtLaunch *launch, GStrv environment,
                            const char *obstacle)
{
    const DrtTracer *tracer = drt_backends_get()->tracer;
    DrtTracing *self = g_new(DrtTracing, 1);
    *self = (DrtTracing){
        .sink = sink,
        .tracer = tracer,
        .launch = drt_launch_copy(launch),
        .environment = g_strdupv(environment),
        .finder = drt_trace_finder_new(tracer),
        .keeper = {sink, tracer ? tracer->folder : NULL},
        .obstacle = g_strdup(obstacle),
        .planned_ns = launch->trace_after_ns,
        .served = g_hash_table_new(NULL, NULL),
    };
    return self;
}

void drt_tracing_begin(DrtTracing *self, int64_t origin_ns)
{
    self->origin_ns = origin_ns;
}

void drt_tracing_free(DrtTracing *self)
{
    drt_launch_free(self->launch);
    g_strfreev(self->environment);
    drt_trace_finder_free(self->finder);
    g_hash_table_unref(self->served);
    g_free(self->obstacle);
    g_clear_object(&self->turn);
    g_free(self);
}

static char *serve(DrtTracing *self, uint32_t stream, const DrtStreamDescription *about)
{
    g_autoptr(GError) error = NULL;
    if (!self->tracer->serves(about))
        return g_strdup_printf(_("It uses %s on %s. %s"), about->api, about->device,
                               _(self->tracer->scope));
    if (!drt_trace_finder_add_process(self->finder, (pid_t)about->pid, about->process,
                                      self->environment, &error))
        return g_strdup(error ? error->message
                              : _("The driver must be set up as the program starts. Launch it with "
                                  "thread traces, or with “drawtime run --thread-traces”."));
    g_hash_table_insert(self->served, GUINT_TO_POINTER(stream), GUINT_TO_POINTER(about->pid));
    self->pid = (pid_t)about->pid;
    if (self->launch->counters)
        drt_sink_add_note(self->sink, 0, _(self->tracer->cost));
    return NULL;
}

void drt_tracing_add_stream(DrtTracing *self, uint32_t stream, const DrtStreamDescription *about)
{
    g_autofree char *cause = self->tracer && *about->api ? serve(self, stream, about) : NULL;
    if (cause && !self->obstacle)
        self->obstacle =
            g_strdup_printf(_("There can be no thread trace of “%s”. %s"), about->process, cause);
}

static void expect(DrtTracing *self, int64_t since_ns)
{
    if (!self->is_expected)
        self->expected_ns = since_ns;
    self->is_expected = TRUE;
    self->tried_frames = 0;
}

static void add_stall(DrtTracing *self, int64_t start_ns, int64_t end_ns)
{
    self->stalls[self->stall_count++ % REMEMBERED_STALLS] = (Stall){start_ns, end_ns};
}

static void stop_expecting(DrtTracing *self, int64_t until_ns)
{
    add_stall(self, self->expected_ns, until_ns);
    self->is_expected = FALSE;
    g_clear_object(&self->turn);
}

/* A planned frame's file may come before the frame that announces it. */
static gboolean awaits_planned_frame(const DrtTracing *self)
{
    return self->presented + 1 < self->launch->traced_frame;
}

static void judge(DrtTracing *self, DrtFoundTrace *found)
{
    const int64_t time_ns = found->written_ns - self->origin_ns;
    const int64_t end_ns = time_ns + drt_file_time_get_lag_ns();
    const gboolean was_asked = self->is_expected && end_ns >= self->expected_ns;
    const gboolean is_doubtful = self->turn ? found->has_unruly_rival : found->has_rival;
    if (!is_doubtful)
        add_stall(self, time_ns, end_ns);
    if (!found->size_bytes)
        drt_sink_print_note(self->sink, 0,
                            _("The driver could not write a thread trace. Make room in %s."),
                            self->tracer->folder);
    else if (is_doubtful)
        drt_sink_print_note(
            self->sink, 0,
            _("The thread trace %s/%s may be that of another program of the same name, so it stays "
              "there. Close the other program and capture again."),
            self->tracer->folder, found->name);
    else if (!was_asked && !found->is_proven)
        drt_sink_print_note(
            self->sink, 0,
            _("The thread trace %s/%s was not asked for by Drawtime, so it stays there. It can be "
              "opened like a session."),
            self->tracer->folder, found->name);
    else
        drt_trace_keeper_add(&self->keeper, g_steal_pointer(&found),
                             was_asked ? MAX(time_ns, self->expected_ns + 1) : time_ns);
    if (was_asked)
        stop_expecting(self, end_ns);
    g_clear_pointer(&found, drt_found_trace_free);
}

static void look(DrtTracing *self)
{
    int64_t taken_ns = 0;
    for (;;) {
        /* In this order, so that no file is seen before its trigger's removal. */
        DrtFoundTrace *found = drt_trace_finder_find(self->finder);
        if (drt_trace_finder_was_taken(self->finder, &taken_ns))
            expect(self, taken_ns - self->origin_ns);
        if (!found)
            return;
        if (awaits_planned_frame(self) && !self->is_expected && !self->early)
            self->early = found;
        else
            judge(self, found);
    }
}

static void judge_early(DrtTracing *self)
{
    if (self->early)
        judge(self, g_steal_pointer(&self->early));
}

static void follow_frame(DrtTracing *self, const DrtFrameMessage *frame, uint32_t presented)
{
    self->presented = MAX(self->presented, presented);
    if (presented && presented + 1 == self->launch->traced_frame) {
        expect(self, frame->end_ns);
        judge_early(self);
    }
    look(self);
    if (self->is_expected && frame->start_ns > self->expected_ns + drt_file_time_get_lag_ns() &&
        !drt_trace_finder_is_writing(self->finder) && ++self->tried_frames > MAX_TRIED_FRAMES) {
        stop_expecting(self, frame->start_ns - 1);
        drt_sink_print_note(self->sink, 0,
                            _("No thread trace came, though the driver heard the request. %s"),
                            _(self->tracer->no_file));
    }
}

gboolean drt_tracing_holds_up(DrtTracing *self, uint32_t stream, const DrtFrameMessage *frame,
                              uint32_t presented)
{
    const pid_t pid = GPOINTER_TO_INT(g_hash_table_lookup(self->served, GUINT_TO_POINTER(stream)));
    if (!self->pid && self->obstacle && self->launch->thread_traces && presented == 1)
        drt_sink_add_note(self->sink, 0, self->obstacle);
    if (!self->pid)
        return FALSE;
    if (pid && presented)
        self->pid = pid;
    if (pid)
        follow_frame(self, frame, presented);
    else
        look(self);

    gboolean is_held = self->is_expected && frame->end_ns >= self->expected_ns;
    for (uint32_t i = 0; i < MIN(self->stall_count, REMEMBERED_STALLS); i++)
        is_held |=
            frame->end_ns >= self->stalls[i].start_ns && frame->start_ns <= self->stalls[i].end_ns;
    return is_held;
}

void drt_tracing_request(DrtTracing *self)
{
    if (!self->wanted_us)
        self->wanted_us = g_get_monotonic_time();
}

static gboolean is_under_way(const DrtTracing *self)
{
    return self->is_expected || drt_trace_finder_is_pulled(self->finder);
}

/* Anyone can take the socket's name, so nobody waits for it long. */
static void pull_in_turn(DrtTracing *self, gint64 now_us)
{
    g_autofree char *name = g_strdup_printf("drawtime-trace/%u", geteuid());
    self->turn = drt_listen_at(name, G_UNIX_SOCKET_ADDRESS_ABSTRACT, NULL);
    if (!self->turn && now_us - self->wanted_us < 2 * TURN_US)
        return;
    self->wanted_us = 0;
    self->pulled_us = now_us;
    g_autoptr(GError) error = NULL;
    if (!drt_trace_finder_pull(self->finder, self->pid, &error)) {
        drt_sink_print_note(self->sink, 0, _("No thread trace was captured. %s"), error->message);
        g_clear_object(&self->turn);
    }
}

gboolean drt_tracing_update(DrtTracing *self)
{
    if (!self->pid)
        return FALSE;
    const gint64 now_us = g_get_monotonic_time();
    if (self->planned_ns && now_us * 1000 - self->origin_ns >= self->planned_ns) {
        self->planned_ns = 0;
        drt_tracing_request(self);
    }
    look(self);
    if (self->wanted_us && !is_under_way(self)) {
        pull_in_turn(self, now_us);
    } else if (self->turn && now_us - self->pulled_us > TURN_US &&
               !drt_trace_finder_is_writing(self->finder)) {
        g_clear_object(&self->turn);
        drt_sink_add_note(
            self->sink, 0,
            _("A thread trace is waiting for the program to present a frame. The driver traces "
              "from one present to the next, so the window must be drawing."));
    }
    return drt_trace_keeper_step(&self->keeper);
}

static void explain_lack(DrtTracing *self)
{
    const gboolean is_planned = awaits_planned_frame(self);
    const gboolean is_owed = self->wanted_us || is_under_way(self);
    if (!self->pid && self->launch->thread_traces && self->sink->has_work)
        drt_sink_add_note(self->sink, 0,
                          self->obstacle
                              ?: _("There can be no thread trace of a program without the agent. "
                                   "Start it with “drawtime run --thread-traces”."));
    if (!self->pid)
        return;
    if (!self->presented && (is_planned || is_owed || self->planned_ns))
        drt_sink_add_note(
            self->sink, 0,
            _("No thread trace came: the program presented no frame, and the driver traces from "
              "one present to the next. Run it with a window."));
    else if (is_planned)
        drt_sink_print_note(
            self->sink, 0,
            _("No thread trace came: the recording ended before frame %u. Choose an earlier one."),
            self->launch->traced_frame);
    else if (self->planned_ns)
        drt_sink_add_note(
            self->sink, 0,
            _("No thread trace came: the recording ended before its time. Choose an earlier one."));
    else if (is_owed)
        drt_sink_add_note(
            self->sink, 0,
            _("The last thread trace did not come: the program presented no whole frame between "
              "the request and the end. Ask for it earlier."));
}

void drt_tracing_close(DrtTracing *self)
{
    const gint64 since_us = g_get_monotonic_time();
    for (gboolean is_alive = self->pid != 0; is_alive; g_usleep(LAST_LOOK_INTERVAL_US)) {
        is_alive = drt_trace_finder_has_living_process(self->finder);
        look(self);
        const gboolean is_due = self->is_expected || drt_trace_finder_is_writing(self->finder);
        const gint64 patience_us = is_due               ? LAST_FILE_WAIT_US
                                   : is_under_way(self) ? LAST_TRIGGER_WAIT_US
                                                        : 0;
        if (g_get_monotonic_time() - since_us >= patience_us)
            break;
    }
    judge_early(self);
    while (drt_trace_keeper_step(&self->keeper))
        continue;
    explain_lack(self);
    self->pid = 0;
}

void drt_tracing_fill_status(const DrtTracing *self, DrtRecorderStatus *status)
{
    status->can_trace = self->pid != 0;
    status->is_tracing =
        self->pid && (self->wanted_us || is_under_way(self) || self->keeper.waiting.length);
    status->traces = self->keeper.kept;
}

GError *drt_tracing_explain_exit(const DrtLaunch *launch, int exit_status)
{
    const DrtTracer *tracer = drt_backends_get()->tracer;
    if (!tracer || !launch->thread_traces || exit_status != 128 + SIGABRT)
        return NULL;
    g_autofree char *name = drt_launch_dup_name(launch);
    return g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK,
                       _("Nothing was recorded: \"%s\" aborted as it started. %s"), name,
                       _(tracer->program_abort));
}

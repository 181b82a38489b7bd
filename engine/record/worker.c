#include "engine/record/worker.h"

#include "engine/record/meters.h"
#include "engine/record/output.h"
#include "engine/record/supply.h"
#include "engine/record/tracing.h"
#include "engine/session/language.h"

#define LOOK_INTERVAL_US (40 * G_TIME_SPAN_MILLISECOND)
#define COMMIT_INTERVAL_US (200 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    DrtMailbox *mailbox;
    int64_t duration_limit_ns; /* or 0 */
    DrtOutput output;
    DrtSupply supply;
    DrtSink sink;
    DrtAgents agents;

    DrtRecorderStatus status;
    DrtEnding ending;
    GError *error;
    guint published_notes;
    guint published_revision;
    gboolean has_owner;
} Worker;

static gboolean is_recording(const Worker *self)
{
    return self->status.state < DRT_RECORDER_FINISHING;
}

static void publish(Worker *self)
{
    DrtRecorderStatus *status = &self->status;
    status->frames = self->sink.frames;
    status->events = self->sink.events;
    status->dropped_events = self->sink.dropped_events;
    status->mode = self->sink.mode;
    if (self->sink.meters)
        status->counter_passes = drt_meters_get_pass_count(self->sink.meters);
    if (self->sink.tracing)
        drt_tracing_fill_status(self->sink.tracing, status);
    status->counters_only = status->has_work && !self->agents.has_greeted;
    status->delay_left_ns = is_recording(self) ? drt_supply_get_delay_left_ns(&self->supply) : 0;
    status->marks = self->sink.marks;
    status->running = self->supply.program.is_running;
    status->pid = self->supply.program.pid;
    status->exited = self->supply.program.exited;
    status->exit_status = self->supply.program.exit_status;
    status->exit_signal = self->supply.program.exit_signal;
    status->quit = self->supply.program.quit;

    DrtMailbox *mailbox = self->mailbox;
    g_mutex_lock(&mailbox->lock);
    if (self->published_revision != self->supply.revision) {
        self->published_revision = self->supply.revision;
        g_clear_pointer(&mailbox->launch, drt_launch_free);
        mailbox->launch = drt_launch_copy(self->supply.launch);
    }
    for (; self->published_notes < self->sink.notes->len; self->published_notes++)
        g_ptr_array_add(mailbox->notes, g_strdup(self->sink.notes->pdata[self->published_notes]));
    g_mutex_unlock(&mailbox->lock);
    self->has_owner = drt_mailbox_publish(mailbox, status, &self->error);
}

/* The owner hears of it with the next status, so a flood of output makes no flood of signals. */
static void read_output(Worker *self)
{
    g_autofree char *text = self->supply.capture ? drt_capture_read(self->supply.capture) : NULL;
    if (!text)
        return;
    if (self->output.writer)
        drt_writer_add_output(self->output.writer, text, strlen(text));
    g_mutex_lock(&self->mailbox->lock);
    drt_append_recent_output(self->mailbox->output, text);
    g_mutex_unlock(&self->mailbox->lock);
}

static gboolean commit(Worker *self)
{
    if (!drt_output_commit(&self->output, &self->error))
        return FALSE;
    if (self->sink.has_work && !self->status.has_work) {
        self->status.has_work = TRUE;
        self->status.state = DRT_RECORDER_RECORDING;
        drt_output_keep(&self->output);
    }
    return TRUE;
}

static int64_t get_elapsed_ns(const Worker *self)
{
    return self->supply.begun_us ? (g_get_monotonic_time() - self->supply.begun_us) * 1000 : 0;
}

static gboolean measure(Worker *self, GError **first)
{
    self->status.elapsed_ns = get_elapsed_ns(self);
    return drt_output_measure(&self->output, &self->status, first);
}

static void end_recording(Worker *self, DrtEnding ending)
{
    if (!is_recording(self))
        return;
    drt_supply_close(&self->supply);
    drt_agents_drain(&self->agents);
    g_clear_pointer(&self->sink.overlays, drt_overlays_free);
    commit(self);
    drt_tracing_close(self->sink.tracing);
    drt_tracing_fill_status(self->sink.tracing, &self->status);
    g_clear_pointer(&self->sink.tracing, drt_tracing_free);
    read_output(self);
    /* A sensor may take a while over its last samples, and the rest should be safe by then. */
    commit(self);
    self->status.counter_passes = drt_meters_get_pass_count(self->sink.meters);
    g_clear_pointer(&self->sink.meters, drt_meters_free);
    self->ending = commit(self) ? ending : DRT_ENDING_FAILED;
    measure(self, NULL);
    self->status.state = DRT_RECORDER_FINISHING;
    publish(self);
}

static void save(Worker *self)
{
    if (!commit(self))
        end_recording(self, DRT_ENDING_FAILED);
    else if (!measure(self, &self->error))
        end_recording(self, DRT_ENDING_DISK_FULL);
    else
        drt_overlays_repaint(self->sink.overlays);
}

static void explain_no_work(Worker *self)
{
    if (!self->error && !self->supply.trace_obstacle)
        self->error =
            drt_tracing_explain_exit(self->supply.launch, self->supply.program.exit_status);
    const gboolean was_cut_short =
        self->ending == DRT_ENDING_STOPPED || self->ending == DRT_ENDING_LIMIT;
    drt_keep_first_error(&self->error, drt_supply_explain_no_work(&self->supply, was_cut_short));
}

static void finish_session(Worker *self)
{
    if (self->agents.fault)
        drt_keep_first_error(&self->error, g_error_copy(self->agents.fault));
    if (!self->status.has_work)
        explain_no_work(self);
    const DrtProgram *program = &self->supply.program;
    const int status = self->ending == DRT_ENDING_EXITED     ? program->exit_status
                       : self->ending == DRT_ENDING_SIGNALED ? program->exit_signal
                                                             : 0;
    drt_output_finish(&self->output, self->ending, status, &self->status, &self->error);
    publish(self);
}

static DrtEnding get_natural_ending(const DrtSupply *supply)
{
    if (supply->failure)
        return DRT_ENDING_FAILED;
    if (supply->program.quit)
        return DRT_ENDING_STOPPED;
    if (!supply->program.is_child)
        return DRT_ENDING_GONE;
    return supply->program.exit_signal ? DRT_ENDING_SIGNALED : DRT_ENDING_EXITED;
}

static void look(Worker *self, gint64 now_us)
{
    drt_program_update(&self->supply.program);
    if (!is_recording(self))
        return;

    drt_meters_update(self->sink.meters);
    if ((self->duration_limit_ns &&
         drt_supply_get_duration_ns(&self->supply, now_us) >= self->duration_limit_ns) ||
        drt_sink_is_full(&self->sink, now_us))
        end_recording(self, DRT_ENDING_LIMIT);
    else if (!drt_supply_update(&self->supply, now_us))
        end_recording(self, get_natural_ending(&self->supply));
}

static void obey_triggers(Worker *self, const DrtRequests *requests)
{
    if (requests->start)
        drt_supply_end_delay(&self->supply);
    if (requests->take_detail)
        drt_agents_take_detail(&self->agents);
    if (requests->take_trace)
        drt_tracing_request(self->sink.tracing);
    for (guint i = 0; requests->marks && self->supply.begun_us && i < requests->marks->len; i++)
        drt_sink_add_mark(&self->sink, get_elapsed_ns(self), requests->marks->pdata[i]);
    if (requests->start || requests->take_trace)
        publish(self);
}

static void obey(Worker *self)
{
    DrtRequests requests = drt_mailbox_take_requests(self->mailbox);
    for (int id = 0; id < DRT_SETTING_COUNT; id++) {
        if (requests.changed_settings >> id & 1)
            drt_agents_set_setting(&self->agents, id, requests.settings[id]);
    }
    g_autofree char *request = requests.counters;
    g_autofree char *choice =
        request && is_recording(self) ? drt_meters_set_request(self->sink.meters, request) : NULL;
    if (choice)
        drt_agents_choose_counters(&self->agents, choice);
    if (is_recording(self))
        obey_triggers(self, &requests);
    g_clear_pointer(&requests.marks, g_ptr_array_unref);
    if (requests.stop)
        end_recording(self, DRT_ENDING_STOPPED);
    for (int bit = 0; bit < 64; bit++) {
        if (requests.signals >> bit & 1)
            drt_program_signal(&self->supply.program, bit + 1);
    }
    if (requests.quit)
        drt_program_quit(&self->supply.program);
    if (requests.may_finish && self->status.state == DRT_RECORDER_FINISHING) {
        drt_program_update(&self->supply.program);
        finish_session(self);
    }
}

static void wait_and_serve(Worker *self, gint64 until_us)
{
    enum {
        WAKE,
        OUTPUT,
        LISTENER,
        AGENTS = LISTENER + DRT_LISTENER_SOCKETS
    };
    struct pollfd fds[AGENTS + DRT_MAX_CONNECTIONS];
    fds[WAKE] = (struct pollfd){self->mailbox->wake_fd, POLLIN};
    fds[OUTPUT] = (struct pollfd){
        self->supply.capture ? drt_capture_get_fd(self->supply.capture) : -1, POLLIN};
    drt_supply_fill_fds(&self->supply, fds + LISTENER);
    const int count = AGENTS + drt_agents_fill_fds(&self->agents, fds + AGENTS);

    gint64 wait_ms = (until_us - g_get_monotonic_time() + 999) / 1000;
    if (poll(fds, count, (int)MAX(wait_ms, 0)) <= 0)
        return;
    drt_agents_serve(&self->agents, fds + AGENTS);
    for (int i = LISTENER; i < AGENTS; i++) {
        if (fds[i].revents)
            drt_supply_accept(&self->supply);
    }
    if (fds[OUTPUT].revents)
        read_output(self);
    if (fds[WAKE].revents)
        obey(self);
}

static void free_worker(Worker *self)
{
    drt_supply_finish(&self->supply);
    drt_output_clear(&self->output);
    drt_mailbox_unref(self->mailbox);
    g_free(self);
}

static void free_session_parts(Worker *self)
{
    drt_agents_finish(&self->agents);
    g_clear_pointer(&self->sink.meters, drt_meters_free);
    g_clear_pointer(&self->sink.overlays, drt_overlays_free);
    g_clear_pointer(&self->sink.tracing, drt_tracing_free);
    drt_sink_finish(&self->sink);
}

/* A child has to be reaped, and one that is slow to quit killed. */
static gboolean must_stay(const Worker *self)
{
    const DrtProgram *program = &self->supply.program;
    return self->status.state != DRT_RECORDER_FINISHED ||
           (program->is_running && (program->is_child || program->quit || self->has_owner));
}

static gpointer run(gpointer data)
{
    DRT_IN_ENGLISH(NULL);
    Worker *self = data;
    drt_output_prepare_thread();

    gint64 look_at_us = 0;
    gint64 commit_at_us = 0;
    while (must_stay(self)) {
        wait_and_serve(self, MIN(look_at_us, commit_at_us));
        gint64 now_us = g_get_monotonic_time();
        if (now_us >= look_at_us) {
            look_at_us = now_us + LOOK_INTERVAL_US;
            look(self, now_us);
            if (is_recording(self) && drt_tracing_update(self->sink.tracing))
                look_at_us = 0;
        }
        if (now_us >= commit_at_us) {
            const gboolean has_overlay =
                is_recording(self) && drt_overlays_are_shown(self->sink.overlays);
            commit_at_us = now_us + (has_overlay ? DRT_OVERLAY_INTERVAL_US : COMMIT_INTERVAL_US);
            if (is_recording(self))
                save(self);
            publish(self);
        }
    }

    read_output(self);
    drt_program_reap(&self->supply.program);
    publish(self);
    free_session_parts(self);
    free_worker(self);
    return NULL;
}

static gboolean open_output(Worker *self, const DrtRecorderOptions *options, GError **error)
{
    const DrtLaunch *launch = self->supply.launch;
    g_auto(GStrv) argv = drt_launch_dup_argv(launch);
    /* Only a launched program, which has a file, starts in our own folder. */
    const char *given_folder = launch->folder || !self->supply.file ? launch->folder : ".";
    g_autofree char *folder = given_folder ? g_canonicalize_filename(given_folder, NULL) : NULL;
    const DrtWriterOptions writer_options = {
        .argv = (const char *const *)argv,
        .folder = folder,
        .environment = (const char *const *)self->supply.environment,
        .replace = options->replace,
        .keep_ns = options->keep_ns,
    };
    return drt_output_open(&self->output, options->path, self->supply.name, &writer_options, error);
}

/* The program comes last, so that it runs only if it can be recorded. */
static gboolean set_up(Worker *self, const DrtTarget *target, const DrtRecorderOptions *options,
                       GError **error)
{
    if (!drt_supply_init(&self->supply, target, options, error) ||
        !open_output(self, options, error))
        return FALSE;
    if (options->mirror)
        drt_mirror_start(self->output.writer, options->keep_ns == 0, options->mirror,
                         options->mirror_data);
    drt_sink_init(&self->sink, self->output.writer, options->frame_limit, options->keep_ns);
    self->sink.meters = drt_meters_new(&self->sink, target->launch);
    self->sink.overlays = drt_overlays_new(self->output.path);
    self->sink.tracing = drt_tracing_new(&self->sink, target->launch,
                                         self->supply.file ? self->supply.environment : NULL,
                                         self->supply.trace_obstacle);
    drt_agents_init(&self->agents, &self->sink);
    if (drt_supply_start(&self->supply, &self->agents, options, error))
        return TRUE;
    free_session_parts(self);
    return FALSE;
}

char *drt_worker_start(const DrtTarget *target, const DrtRecorderOptions *options,
                       DrtMailbox *mailbox, gpointer unused, GError **error)
{
    DRT_IN_ENGLISH(error);
    Worker *self = g_new0(Worker, 1);
    self->mailbox = drt_mailbox_ref(mailbox);
    self->duration_limit_ns = MAX(options->duration_limit_ns, 0);
    if (!set_up(self, target, options, error)) {
        drt_output_discard(&self->output);
        free_worker(self);
        return NULL;
    }
    publish(self);

    char *path = g_strdup(self->output.path);
    g_thread_unref(g_thread_new("drt-recorder", run, self));
    return path;
}

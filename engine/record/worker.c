#include "config.h"

#include "engine/record/worker.h"

#include "engine/record/agents.h"
#include "engine/record/capture.h"
#include "engine/record/meters.h"
#include "engine/record/output.h"
#include "engine/record/spawn.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#define LOOK_INTERVAL_US (40 * G_TIME_SPAN_MILLISECOND)
#define COMMIT_INTERVAL_US (200 * G_TIME_SPAN_MILLISECOND)

/* How long a launcher's children get to connect after it has gone. It is bounded because some
 * programs leave a daemon behind. */
#define FIRST_CHILD_WAIT_US (10 * G_TIME_SPAN_SECOND)
#define LATER_CHILD_WAIT_US (3 * G_TIME_SPAN_SECOND)
/* A process in the middle of exec shows no environment, so one look proves nothing. */
#define LOOKS_FOR_CHILDREN 3

typedef struct {
    DrtMailbox *mailbox;
    char *name;
    gint64 start_us;
    gint64 end_us; /* by the duration limit */
    DrtOutput output;
    DrtListener *listener;
    DrtCapture *capture;
    DrtProgram program;
    DrtSink sink;
    DrtAgents agents;
    GStrv environment; /* the program's */

    DrtRecorderStatus status;
    DrtEnding ending;
    GError *error;
    guint published_notes;
    gboolean wants_quit;
    gint64 idle_since_us; /* with no process and no connection; or 0 */
    int looks_without_children;
} Worker;

static gboolean is_recording(const Worker *self)
{
    return self->status.state < DRT_RECORDER_FINISHING;
}

static void publish(Worker *self)
{
    DrtRecorderStatus *status = &self->status;
    status->streams = self->sink.streams->len;
    status->frames = self->sink.frames;
    status->events = self->sink.events;
    status->dropped_events = self->sink.dropped_events;
    status->mode = self->sink.mode;
    if (self->sink.meters)
        status->counter_passes = drt_meters_get_pass_count(self->sink.meters);
    status->pid = self->program.pid;
    status->exited = self->program.exited;
    status->exit_status = self->program.exit_status;
    status->exit_signal = self->program.exit_signal;
    status->quit = self->program.quit;

    DrtMailbox *mailbox = self->mailbox;
    g_mutex_lock(&mailbox->lock);
    mailbox->status = *status;
    for (; self->published_notes < self->sink.notes->len; self->published_notes++)
        g_ptr_array_add(mailbox->notes, g_strdup(self->sink.notes->pdata[self->published_notes]));
    if (status->state == DRT_RECORDER_FINISHED) {
        if (self->error)
            mailbox->error = g_steal_pointer(&self->error);
        g_cond_signal(&mailbox->finished);
    }
    if (mailbox->source)
        g_source_set_ready_time(mailbox->source, 0);
    g_mutex_unlock(&mailbox->lock);
}

/* The owner hears of it with the next status, so a flood of output makes no flood of signals. */
static void read_output(Worker *self)
{
    g_autofree char *text = self->capture ? drt_capture_read(self->capture) : NULL;
    if (!text)
        return;
    if (self->output.writer)
        drt_writer_add_output(self->output.writer, text, strlen(text));
    g_mutex_lock(&self->mailbox->lock);
    drt_append_recent_output(self->mailbox->output, text);
    g_mutex_unlock(&self->mailbox->lock);
}

/* Takes the error. The first is the cause of the rest. */
static void fail(Worker *self, GError *error)
{
    if (self->error)
        g_error_free(error);
    else
        self->error = error;
}

static gboolean commit(Worker *self)
{
    GError *error = NULL;
    if (!drt_writer_commit(self->output.writer, &error)) {
        fail(self, drt_output_convert_error(error));
        return FALSE;
    }
    if (self->sink.has_work && !self->status.has_work) {
        self->status.has_work = TRUE;
        self->status.state = DRT_RECORDER_RECORDING;
        drt_output_keep(&self->output);
    }
    return TRUE;
}

static DrtWriterUsage measure(Worker *self)
{
    DrtWriterUsage usage = drt_writer_get_usage(self->output.writer);
    self->status.size_bytes = usage.size_bytes;
    self->status.growth_bytes_per_s = usage.growth_bytes_per_s;
    if (is_recording(self))
        self->status.elapsed_ns = (g_get_monotonic_time() - self->start_us) * 1000;
    return usage;
}

static void end_recording(Worker *self, DrtEnding ending)
{
    if (!is_recording(self))
        return;
    drt_agents_drain(&self->agents);
    g_clear_pointer(&self->listener, drt_listener_free);
    read_output(self);
    /* A sensor may take a while over its last samples, and the rest should be safe by then. */
    commit(self);
    self->status.counter_passes = drt_meters_get_pass_count(self->sink.meters);
    g_clear_pointer(&self->sink.meters, drt_meters_free);
    self->ending = commit(self) ? ending : DRT_ENDING_FAILED;
    measure(self);
    self->status.state = DRT_RECORDER_FINISHING;
    publish(self);
}

static void save(Worker *self)
{
    if (!commit(self)) {
        end_recording(self, DRT_ENDING_FAILED);
    } else if (measure(self).nearly_full) {
        fail(self, drt_output_new_full_error(&self->output));
        end_recording(self, DRT_ENDING_DISK_FULL);
    }
}

static GError *explain_no_work(const Worker *self)
{
    if (self->agents.refusal)
        return g_error_copy(self->agents.refusal);

    const DrtProgram *program = &self->program;
    const char *format = NULL;
    if (self->ending == DRT_ENDING_STOPPED || self->ending == DRT_ENDING_LIMIT || program->quit)
        format = _("Nothing was recorded: \"%s\" had given Vulkan no work when the recording "
                   "ended. Record for longer, and check that the program uses Vulkan.");
    else if (self->sink.streams->len > 0)
        format = _("Nothing was recorded: \"%s\" opened a Vulkan device but submitted no work to "
                   "it. Run it so that it renders or computes something.");
    else if (self->agents.has_greeted)
        format = _("Nothing was recorded: \"%s\" loaded Vulkan but opened no device. Check with "
                   "vulkaninfo that a driver works, and that the program is set to use Vulkan.");
    else if (program->exit_status != 0)
        format = _("Nothing was recorded: \"%s\" ended before it used Vulkan. Check that it runs "
                   "without Drawtime, and that it is a Vulkan program.");
    else
        format = _("Nothing was recorded: \"%s\" never used Vulkan. Choose its Vulkan renderer, or "
                   "for OpenGL set MESA_LOADER_DRIVER_OVERRIDE=zink. 32-bit programs, and those "
                   "that a launcher already running starts, are out of reach.");
    return g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK, format, self->name);
}

static void finish_session(Worker *self)
{
    if (self->agents.fault)
        fail(self, g_error_copy(self->agents.fault));

    if (self->status.has_work) {
        int status = 0;
        if (self->ending == DRT_ENDING_EXITED)
            status = self->program.exit_status;
        else if (self->ending == DRT_ENDING_SIGNALED)
            status = self->program.exit_signal;
        GError *error = NULL;
        if (!drt_writer_finish(self->output.writer, self->ending, status, &error))
            fail(self, drt_output_convert_error(error));
        measure(self);
    } else {
        fail(self, explain_no_work(self));
        drt_output_discard(&self->output);
        self->status.size_bytes = 0;
    }
    drt_output_clear(&self->output);
    self->status.growth_bytes_per_s = 0;
    self->status.state = DRT_RECORDER_FINISHED;
    publish(self);
}

static gboolean is_program_over(Worker *self, gint64 now_us)
{
    if (self->status.running || self->agents.connections->len > 0) {
        self->idle_since_us = 0;
        self->looks_without_children = 0;
        return FALSE;
    }
    if (!self->idle_since_us)
        self->idle_since_us = now_us;
    if (self->wants_quit || now_us - self->idle_since_us >=
                                (self->sink.has_work ? LATER_CHILD_WAIT_US : FIRST_CHILD_WAIT_US))
        return TRUE;
    if (drt_listener_is_known(self->listener))
        self->looks_without_children = 0;
    else
        self->looks_without_children++;
    return self->looks_without_children >= LOOKS_FOR_CHILDREN;
}

static void look(Worker *self, gint64 now_us)
{
    self->status.running = drt_program_update(&self->program);
    if (!is_recording(self))
        return;

    drt_meters_update(self->sink.meters);
    if (now_us >= self->end_us || drt_sink_is_full(&self->sink, now_us))
        end_recording(self, DRT_ENDING_LIMIT);
    else if (is_program_over(self, now_us))
        end_recording(self, self->program.quit          ? DRT_ENDING_STOPPED
                            : self->program.exit_signal ? DRT_ENDING_SIGNALED
                                                        : DRT_ENDING_EXITED);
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
    if (requests.stop)
        end_recording(self, DRT_ENDING_STOPPED);
    for (int bit = 0; bit < 64; bit++) {
        if (requests.signals >> bit & 1)
            drt_program_signal(&self->program, bit + 1);
    }
    if (requests.quit) {
        self->wants_quit = TRUE;
        drt_program_quit(&self->program);
    }
    if (requests.may_finish && self->status.state == DRT_RECORDER_FINISHING) {
        self->status.running = drt_program_update(&self->program);
        finish_session(self);
    }
}

static void wait_and_serve(Worker *self, gint64 until_us)
{
    enum {
        WAKE,
        OUTPUT,
        AGENTS
    };
    struct pollfd fds[AGENTS + DRT_MAX_AGENT_FDS];
    fds[WAKE] = (struct pollfd){self->mailbox->wake_fd, POLLIN};
    fds[OUTPUT] = (struct pollfd){self->capture ? drt_capture_get_fd(self->capture) : -1, POLLIN};
    int count =
        AGENTS + (is_recording(self) ? drt_agents_fill_fds(&self->agents, fds + AGENTS) : 0);

    gint64 wait_ms = (until_us - g_get_monotonic_time() + 999) / 1000;
    if (poll(fds, count, (int)MAX(wait_ms, 0)) <= 0)
        return;
    if (is_recording(self))
        drt_agents_serve(&self->agents, fds + AGENTS);
    if (fds[OUTPUT].revents)
        read_output(self);
    if (fds[WAKE].revents)
        obey(self);
}

static void free_worker(Worker *self)
{
    g_clear_pointer(&self->capture, drt_capture_free);
    g_clear_pointer(&self->listener, drt_listener_free);
    drt_output_clear(&self->output);
    drt_mailbox_unref(self->mailbox);
    g_strfreev(self->environment);
    g_free(self->name);
    g_free(self);
}

static gpointer run(gpointer data)
{
    Worker *self = data;
    /* So that a limit on file size is a write error, and not the end of the window. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);

    gint64 look_at_us = 0;
    gint64 commit_at_us = 0;
    while (self->status.state != DRT_RECORDER_FINISHED || self->status.running) {
        wait_and_serve(self, MIN(look_at_us, commit_at_us));
        gint64 now_us = g_get_monotonic_time();
        if (now_us >= look_at_us) {
            look_at_us = now_us + LOOK_INTERVAL_US;
            look(self, now_us);
        }
        if (now_us >= commit_at_us) {
            commit_at_us = now_us + COMMIT_INTERVAL_US;
            if (is_recording(self))
                save(self);
            publish(self);
        }
    }

    read_output(self);
    drt_program_finish(&self->program);
    publish(self);
    drt_agents_finish(&self->agents);
    drt_sink_finish(&self->sink);
    free_worker(self);
    return NULL;
}

static gboolean open_output(Worker *self, const DrtLaunch *launch,
                            const DrtRecorderOptions *options, GStrv environment, GError **error)
{
    g_auto(GStrv) argv = drt_launch_dup_argv(launch);
    g_autofree char *folder = g_canonicalize_filename(launch->folder ? launch->folder : ".", NULL);
    const DrtWriterOptions writer_options = {
        .argv = (const char *const *)argv,
        .folder = folder,
        .environment = (const char *const *)environment,
        .replace = options->replace,
    };
    return drt_output_open(&self->output, options->path, self->name, &writer_options, error);
}

/* The program comes last, so that it runs only if it can be recorded. Returns its pid, or 0. */
static pid_t prepare_and_spawn(Worker *self, const DrtLaunch *launch,
                               const DrtRecorderOptions *options, GError **error)
{
    g_auto(GStrv) environment = drt_spawn_dup_environment(launch, error);
    if (environment)
        environment = drt_meters_prepare(launch, environment, error);
    g_autofree char *file = environment ? drt_spawn_find_program(launch, environment, error) : NULL;
    self->listener = file ? drt_listener_new(error) : NULL;
    if (!self->listener || !open_output(self, launch, options, environment, error))
        return 0;
    environment = drt_listener_announce(self->listener, environment);

    int output_fd = -1;
    if (options->capture_output) {
        self->capture = drt_capture_new(&output_fd, error);
        if (!self->capture)
            return 0;
    }
    self->start_us = g_get_monotonic_time();
    pid_t pid = drt_spawn(launch, file, environment, output_fd, error);
    if (output_fd >= 0)
        close(output_fd);
    self->environment = g_steal_pointer(&environment);
    return pid;
}

char *drt_worker_start(const DrtLaunch *launch, const DrtRecorderOptions *options,
                       DrtMailbox *mailbox, GError **error)
{
    Worker *self = g_new0(Worker, 1);
    self->mailbox = drt_mailbox_ref(mailbox);
    self->name = drt_launch_dup_name(launch);
    pid_t pid = prepare_and_spawn(self, launch, options, error);
    if (pid == 0) {
        drt_output_discard(&self->output);
        free_worker(self);
        return NULL;
    }

    self->end_us = options->duration_limit_ns > 0
                       ? self->start_us + options->duration_limit_ns / 1000
                       : G_MAXINT64;
    self->status.running = TRUE;
    drt_program_init(&self->program, pid, options->capture_output);
    drt_sink_init(&self->sink, self->output.writer, options->frame_limit);
    /* GLib's monotonic time is CLOCK_MONOTONIC, the agents' clock. */
    const int64_t origin_ns = self->start_us * 1000;
    self->sink.meters = drt_meters_new(&self->sink, origin_ns, launch, self->environment);
    drt_agents_init(&self->agents, self->listener, &self->program, &self->sink, origin_ns);
    publish(self);

    char *path = g_strdup(self->output.path);
    g_thread_unref(g_thread_new("drt-recorder", run, self));
    return path;
}

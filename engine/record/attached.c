/* The supplies of a program that someone else starts: one that is running, and one that is awaited.
 * The dormant agents of its descendants are called as they appear. */
#include "config.h"

#include "engine/record/everywhere.h"
#include "engine/record/gpu-users.h"
#include "engine/record/greeting.h"
#include "engine/record/meters.h"
#include "engine/record/networks.h"
#include "engine/record/process.h"
#include "engine/record/supply.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#define SILENCE_US (5 * G_TIME_SPAN_SECOND)

static char *dup_marker(pid_t pid)
{
    g_autofree char *family = drt_process_dup_family(pid);
    return g_strconcat(DRT_ENV_FAMILY "=", family, NULL);
}

static void adopt(DrtSupply *self, pid_t pid)
{
    drt_program_adopt(&self->program, pid);
    drt_process_describe(pid, self->launch);
    self->revision++;
    g_free(self->name);
    self->name = drt_process_dup_name(pid);
    g_strfreev(self->environment);
    self->environment = drt_process_dup_environment(pid);
    g_free(self->marker);
    self->marker = dup_marker(pid);
}

static gboolean is_relative(const DrtSupply *self, pid_t pid)
{
    if (drt_process_has_variable(pid, self->marker))
        return TRUE;
    /* Once the program has ended, its pid may pass to a stranger. */
    g_autofree char *marker =
        drt_process_is_alive(self->program.pid) ? dup_marker(self->program.pid) : NULL;
    return (!marker || g_str_equal(marker, self->marker)) &&
           drt_process_descends_from(pid, self->program.pid);
}

/* A launched agent finds these in its environment. */
static gboolean make_wishes(DrtSupply *self, GError **error)
{
    for (int id = 0; id < DRT_SETTING_COUNT; id++) {
        if (self->launch->settings[id] != DRT_SETTING_UNSET)
            drt_agents_set_setting(self->agents, id, self->launch->settings[id]);
    }
    if (!self->launch->counters)
        return TRUE;
    g_autofree char *choice = drt_meters_dup_choice(self->launch->counters, error);
    if (choice)
        drt_agents_choose_counters(self->agents, choice);
    return choice != NULL;
}

static gboolean prepare_attached(DrtSupply *self, const DrtTarget *target, GError **error)
{
    pid_t pid = 0;
    uid_t user = 0;
    if (!drt_process_read_owner(target->pid, &pid, &user) || !drt_process_is_alive(pid)) {
        g_propagate_error(error, drt_attach_error_new(
                                     target->pid, _("no such process is running. \"drawtime list\" "
                                                    "shows those that can be attached to.")));
        return FALSE;
    }
    if (user != geteuid()) {
        const DrtRefusalMessage refusal = {DRT_WIRE_MAGIC, DRT_WIRE_VERSION, DRT_REFUSED_USER};
        g_propagate_error(error, drt_attach_error_new_refused(pid, &refusal));
        return FALSE;
    }
    adopt(self, pid);
    return TRUE;
}

static gboolean start_attached(DrtSupply *self, const DrtRecorderOptions *options, GError **error)
{
    drt_supply_expect(self, g_get_monotonic_time());
    return make_wishes(self, error);
}

static gboolean may_get_agent(const DrtSupply *self)
{
    /* It may not have become the program yet. */
    const gboolean is_run = g_str_has_suffix(self->launch->program, "drawtime") &&
                            g_strcmp0(self->launch->arguments[0], "run") == 0;
    return !g_environ_getenv(self->environment, DRT_ENV_DISABLE) &&
           (is_run || g_strcmp0(g_environ_getenv(self->environment, DRT_ENV_ENABLE), "1") == 0 ||
            drt_everywhere_is_on());
}

static void do_without_agent(DrtSupply *self)
{
    const pid_t pid = self->program.pid;
    DrtSink *sink = self->agents->sink;
    g_autoptr(GArray) uses = drt_find_gpu_uses(pid);
    /* Launchers and splash screens use the GPU too, before the game that has an agent does. */
    const gboolean may_come = may_get_agent(self);
    if (uses->len > 0 && sink->frame_limit && !may_come) {
        self->failure = drt_attach_error_new(
            pid,
            _("it has no agent, so its frames cannot be counted. Limit the recording by time to "
              "get its counters, or start it with \"drawtime run -- %s\"."),
            self->name);
    } else if (uses->len > 0 && !sink->frame_limit) {
        self->gpu_uses = g_steal_pointer(&uses);
        drt_sink_print_note(
            sink, 0,
            may_come
                ? _("\"%s\" had opened no device with the agent, so until it did, only "
                    "device and process counters were recorded. If it was already drawing, "
                    "start it with \"drawtime run -- %s\".")
                : _("\"%s\" has no agent, so only device and process counters are recorded. For "
                    "its frames and draws, start it with \"drawtime run -- %s\"."),
            self->name, self->name);
    } else if (!may_come) {
        self->failure =
            drt_attach_error_new(pid,
                                 _("it was started without the agent, and is not seen to use a "
                                   "GPU. Start it with \"drawtime run -- %s\"."),
                                 self->name);
    } else if (drt_process_has_own_network(pid) && !drt_network_can_enter(pid)) {
        self->failure = drt_attach_error_new(
            pid, _("it is in a sandbox without the network, which only its maker may enter. Let "
                   "the sandbox share the network, or launch it with \"drawtime record\"."));
    } else {
        drt_sink_print_note(sink, 0,
                            _("\"%s\" had opened no device with the agent, so the "
                              "recording waited for one. If it was already drawing, "
                              "start it with \"drawtime run -- %s\"."),
                            self->name, self->name);
    }
}

static void start_counters(DrtSupply *self)
{
    for (guint i = 0; i < self->gpu_uses->len; i++) {
        const DrtGpuUse *use = &g_array_index(self->gpu_uses, DrtGpuUse, i);
        g_autofree char *name = drt_process_dup_name(use->pid);
        drt_program_add_process(&self->program, use->pid);
        drt_sink_add_counter_stream(
            self->agents->sink, &use->device,
            &(DrtStreamDescription){name, "", "", use->name, use->driver, "", "", 0, use->pid,
                                    use->device.vendor_id, use->device.device_id,
                                    DRT_STREAM_ATTACHED});
    }
    g_clear_pointer(&self->gpu_uses, g_array_unref);
}

/* Unlike a launched program's, the recording does not wait for its end once its agent is lost. */
static void end_if_lost(DrtSupply *self)
{
    const DrtAgents *agents = self->agents;
    if (!self->failure && agents->connections->len == 0 && (agents->fault || agents->refusal))
        self->failure = g_error_copy(agents->fault ? agents->fault : agents->refusal);
}

static void update_attached(DrtSupply *self, gint64 now_us)
{
    DrtAgents *agents = self->agents;
    if (!self->calls_relatives) {
        self->calls_relatives = TRUE;
        drt_supply_call_agents(self);
        if (agents->connections->len == 0 && self->turned_away->len == 0)
            do_without_agent(self);
    }
    if (self->gpu_uses && self->begun_us)
        start_counters(self);
    if (!agents->has_greeted && agents->connections->len > 0 &&
        now_us - agents->added_us > SILENCE_US)
        self->failure = drt_attach_error_new_silent(self->program.pid);
    end_if_lost(self);
}

static const char *explain_attached(const DrtSupply *self)
{
    return N_("Nothing was recorded: \"%s\" ended before it gave the GPU any work. Attach while it "
              "renders, or record it as soon as it appears.");
}

const DrtSupplyKind drt_attached_supply = {
    .prepare = prepare_attached,
    .start = start_attached,
    .update = update_attached,
    .is_relative = is_relative,
    .explain = explain_attached,
};

static gboolean prepare_awaited(DrtSupply *self, const DrtTarget *target, GError **error)
{
    /* A path is taken for the program in it. */
    const char *slash = strrchr(self->launch->program, '/');
    const char *name = slash ? slash + 1 : self->launch->program;
    self->name = g_filename_display_name(name);
    self->environment = g_new0(char *, 1);
    self->is_patient = TRUE;
    self->listener = drt_listener_new_waiting(name, error);
    return self->listener != NULL;
}

static gboolean start_awaited(DrtSupply *self, const DrtRecorderOptions *options, GError **error)
{
    return make_wishes(self, error);
}

static void adopt_awaited(DrtSupply *self, pid_t pid)
{
    adopt(self, pid);
    g_auto(GStrv) argv = drt_launch_dup_argv(self->launch);
    drt_writer_set_program(self->agents->sink->writer, (const char *const *)argv,
                           self->launch->folder, (const char *const *)self->environment);
}

/* Games and their launchers often open a device just to look at it, in a process of its own. So the
 * choice is open until one does work. */
static void admit_awaited(DrtSupply *self, pid_t pid)
{
    if (self->agents->sink->has_work || self->agents->connections->len > 0 ||
        drt_program_update(&self->program))
        return;
    adopt_awaited(self, pid);
    /* Its first frame began a moment ago. */
    drt_supply_expect(self,
                      g_get_monotonic_time() -
                          (self->delay_us ? 0 : DRT_WAITER_PATIENCE_MS * G_TIME_SPAN_MILLISECOND));
}

static void update_awaited(DrtSupply *self, gint64 now_us)
{
    const pid_t worker = self->agents->sink->first_worker;
    if (!self->is_patient) {
        end_if_lost(self);
    } else if (self->agents->sink->has_work) {
        if (worker != self->program.pid && drt_process_is_alive(worker))
            adopt_awaited(self, worker);
        drt_program_adopt(&self->program, worker);
        drt_agents_keep_only(self->agents, worker);
        g_array_set_size(self->turned_away, 0);
        g_clear_pointer(&self->listener, drt_listener_free);
        g_clear_error(&self->agents->refusal);
        self->is_patient = FALSE;
        self->chosen_us = now_us;
        self->calls_relatives = TRUE;
    } else if (!self->program.is_running && self->agents->connections->len == 0) {
        drt_program_adopt(&self->program, 0);
        g_array_set_size(self->turned_away, 0);
        self->begun_us = 0;
    }
}

static const char *explain_awaited(const DrtSupply *self)
{
    return N_("Nothing was recorded: the program that was awaited did not appear. Start it with "
              "\"drawtime run\", and check its name with \"drawtime list\".");
}

const DrtSupplyKind drt_awaited_supply = {
    .meeting = DRT_MEETING_AWAITED,
    .prepare = prepare_awaited,
    .start = start_awaited,
    .admit = admit_awaited,
    .update = update_awaited,
    .is_relative = is_relative,
    .explain = explain_awaited,
};

#include "config.h"

#include "engine/record/supply.h"

#include "engine/record/apis.h"
#include "engine/record/loaders.h"
#include "engine/record/meters.h"
#include "engine/record/process.h"
#include "engine/record/sockets.h"
#include "engine/record/tracing.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

/* How often to look for dormant agents: while there is none, and beside those being recorded. */
#define EAGER_CALL_INTERVAL_US (80 * G_TIME_SPAN_MILLISECOND)
#define CALL_INTERVAL_US (400 * G_TIME_SPAN_MILLISECOND)

/* How long a launcher's children get to connect after it has gone. It is bounded because some
 * programs leave a daemon behind. */
#define FIRST_CHILD_WAIT_US (10 * G_TIME_SPAN_SECOND)
#define LATER_CHILD_WAIT_US (3 * G_TIME_SPAN_SECOND)
/* A process in the middle of exec shows no environment, so one look proves nothing. */
#define LOOKS_FOR_RELATIVES 3

static GHashTable *new_name_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

gboolean drt_supply_init(DrtSupply *self, const DrtTarget *target,
                         const DrtRecorderOptions *options, GError **error)
{
    static const DrtSupplyKind *const kinds[] = {
        [DRT_TARGET_LAUNCH] = &drt_launched_supply,
        [DRT_TARGET_ATTACH] = &drt_attached_supply,
        [DRT_TARGET_AWAIT] = &drt_awaited_supply,
    };
    *self = (DrtSupply){
        .kind = kinds[target->kind],
        .launch = drt_launch_copy(target->launch),
        .delay_us =
            options->delay_ns == DRT_DELAY_UNTIL_START ? G_MAXINT64 : options->delay_ns / 1000,
        .begin_at_us = G_MAXINT64,
        .turned_away = g_array_new(FALSE, FALSE, sizeof(pid_t)),
        .called = new_name_set(),
    };
    drt_program_init(&self->program);
    return self->kind->prepare(self, target, error);
}

gboolean drt_supply_start(DrtSupply *self, DrtAgents *agents, const DrtRecorderOptions *options,
                          GError **error)
{
    self->agents = agents;
    return self->kind->start(self, options, error);
}

void drt_supply_finish(DrtSupply *self)
{
    drt_program_finish(&self->program);
    drt_launch_free(self->launch);
    g_free(self->name);
    g_free(self->file);
    g_strfreev(self->environment);
    g_free(self->trace_obstacle);
    g_free(self->marker);
    g_clear_pointer(&self->gpu_uses, g_array_unref);
    g_clear_pointer(&self->listener, drt_listener_free);
    g_clear_pointer(&self->capture, drt_capture_free);
    g_array_unref(self->turned_away);
    g_hash_table_unref(self->called);
    g_clear_error(&self->failure);
}

void drt_supply_expect(DrtSupply *self, gint64 since_us)
{
    self->begun_us = 0;
    self->begin_at_us = self->delay_us == G_MAXINT64 ? G_MAXINT64 : since_us + self->delay_us;
}

static void call_afresh(DrtSupply *self)
{
    g_hash_table_remove_all(self->called);
    self->call_at_us = 0;
}

static void begin_if_due(DrtSupply *self)
{
    if (self->begun_us || !self->program.pid || g_get_monotonic_time() < self->begin_at_us)
        return;
    /* GLib's monotonic time is CLOCK_MONOTONIC, the agents' clock. */
    self->begun_us = self->begin_at_us;
    drt_writer_set_date(self->agents->sink->writer,
                        g_get_real_time() - (g_get_monotonic_time() - self->begun_us));
    drt_meters_begin(self->agents->sink->meters, self->begun_us * 1000, self->environment);
    drt_tracing_begin(self->agents->sink->tracing, self->begun_us * 1000);
    call_afresh(self);
}

void drt_supply_end_delay(DrtSupply *self)
{
    self->delay_us = 0;
    self->begin_at_us = MIN(self->begin_at_us, g_get_monotonic_time());
    begin_if_due(self);
}

int64_t drt_supply_get_delay_left_ns(const DrtSupply *self)
{
    if (self->begun_us || !self->delay_us)
        return 0;
    if (self->delay_us == G_MAXINT64)
        return DRT_DELAY_UNTIL_START;
    return 1000 * (self->program.pid ? MAX(self->begin_at_us - g_get_monotonic_time(), 1)
                                     : self->delay_us);
}

int64_t drt_supply_get_duration_ns(const DrtSupply *self, gint64 now_us)
{
    if (!self->begun_us || self->is_patient)
        return 0;
    return (now_us - MAX(self->begun_us, self->chosen_us)) * 1000;
}

/* Takes the descriptor. An agent whose connection is closed is dormant, and can be called later. */
static void take(DrtSupply *self, int fd, pid_t pid, DrtMeeting meeting)
{
    guint index = 0;
    if (drt_find_pid(self->turned_away, pid, &index))
        g_array_remove_index_fast(self->turned_away, index);
    drt_program_add_process(&self->program, pid);
    self->has_sandboxed |= meeting == DRT_MEETING_CALLED && drt_process_has_own_network(pid);
    if (self->begun_us) {
        drt_agents_add(self->agents, fd, pid, self->begun_us * 1000, meeting);
    } else {
        close(fd);
        g_array_append_val(self->turned_away, pid);
    }
}

void drt_supply_fill_fds(const DrtSupply *self, struct pollfd *fds)
{
    for (int i = 0; i < DRT_LISTENER_SOCKETS; i++)
        fds[i] =
            (struct pollfd){self->listener ? drt_listener_get_fd(self->listener, i) : -1, POLLIN};
}

void drt_supply_accept(DrtSupply *self)
{
    struct ucred peer;
    for (int fd; self->listener && (fd = drt_listener_accept(self->listener, &peer)) >= 0;) {
        if (peer.uid != geteuid()) {
            close(fd);
            drt_agents_refuse(self->agents, _("A process of another user was not recorded. Run "
                                              "Drawtime and the program as the same user."));
            continue;
        }
        if (self->kind->admit)
            self->kind->admit(self, peer.pid);
        begin_if_due(self);
        take(self, fd, peer.pid, self->kind->meeting);
    }
}

void drt_supply_close(DrtSupply *self)
{
    drt_supply_accept(self);
    g_clear_pointer(&self->listener, drt_listener_free);
}

/* A process has an agent for each API that it uses. */
static gboolean is_wanted(const DrtSupply *self, const struct ucred *peer)
{
    return peer->uid == geteuid() && peer->pid > 0 && peer->pid != getpid() &&
           (drt_agents_has_process(self->agents, peer->pid) ||
            drt_find_pid(self->turned_away, peer->pid, NULL) ||
            ((self->calls_relatives ||
              (self->calls_sandboxed && drt_process_has_own_network(peer->pid))) &&
             self->kind->is_relative(self, peer->pid)));
}

/* Only a connection tells whose a socket is, so each is tried once. */
void drt_supply_call_agents(DrtSupply *self)
{
    g_auto(GStrv) sockets = drt_list_agent_sockets();
    drt_supply_accept(self); /* an agent comes by itself, if it can, before it listens */
    g_autoptr(GHashTable) earlier = self->called;
    self->called = new_name_set();
    for (GStrv name = sockets; *name; name++) {
        struct ucred peer;
        const gboolean is_known = g_hash_table_contains(earlier, *name);
        const int fd = is_known ? -1 : drt_connect_to(*name, &peer);
        if (is_known || fd >= 0)
            g_hash_table_add(self->called, g_strdup(*name));
        if (fd >= 0 && is_wanted(self, &peer))
            take(self, fd, peer.pid, DRT_MEETING_CALLED);
        else if (fd >= 0)
            close(fd);
    }
    self->call_at_us =
        g_get_monotonic_time() + (self->begun_us && self->agents->connections->len == 0
                                      ? EAGER_CALL_INTERVAL_US
                                      : CALL_INTERVAL_US);
}

static gboolean has_relatives(const DrtSupply *self)
{
    g_autoptr(GArray) pids = drt_list_processes("");
    for (guint i = 0; i < pids->len; i++) {
        const pid_t pid = g_array_index(pids, pid_t, i);
        if (pid != getpid() && self->kind->is_relative(self, pid))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_program_over(DrtSupply *self, gint64 now_us)
{
    if (self->program.is_running || self->agents->connections->len > 0 ||
        (self->is_patient && !self->program.must_quit)) {
        self->idle_since_us = 0;
        self->looks_without_relatives = 0;
        return FALSE;
    }
    if (!self->idle_since_us)
        self->idle_since_us = now_us;
    if (self->program.must_quit ||
        now_us - self->idle_since_us >=
            (self->agents->sink->has_work ? LATER_CHILD_WAIT_US : FIRST_CHILD_WAIT_US))
        return TRUE;
    self->looks_without_relatives = has_relatives(self) ? 0 : self->looks_without_relatives + 1;
    return self->looks_without_relatives >= LOOKS_FOR_RELATIVES;
}

gboolean drt_supply_update(DrtSupply *self, gint64 now_us)
{
    begin_if_due(self);
    self->kind->update(self, now_us);
    if (now_us >= self->call_at_us && (self->calls_relatives || self->calls_sandboxed ||
                                       (self->begun_us && self->turned_away->len > 0)))
        drt_supply_call_agents(self);
    return !self->failure && !is_program_over(self, now_us);
}

static void blame_loaders(const DrtSupply *self, GError *error)
{
    for (const DrtApi *const *api = drt_apis_get(); *api; api++) {
        g_autofree char *complaint = drt_loader_dup_complaint(*api, self->file, self->environment);
        if (!complaint)
            continue;
        g_free(error->message);
        error->message = g_strdup_printf(_("Nothing was recorded of \"%s\". If it uses %s, this is "
                                           "why. %s"),
                                         self->name, (*api)->name, complaint);
    }
}

GError *drt_supply_explain_no_work(const DrtSupply *self, gboolean was_cut_short)
{
    if (self->failure || self->agents->refusal)
        return g_error_copy(self->failure ? self->failure : self->agents->refusal);

    const char *format = self->kind->explain(self);
    if (self->program.pid && !self->begun_us)
        format = was_cut_short
                     ? N_("Nothing was recorded of \"%s\": the recording was stopped before "
                          "its delay was over. Choose a shorter delay.")
                     : N_("Nothing was recorded: \"%s\" ended before the delay was over. "
                          "Choose a shorter delay.");
    else if (self->program.pid && was_cut_short)
        format = N_("Nothing was recorded: \"%s\" had given the GPU no work when the recording "
                    "ended. Record for longer, and check that the program uses %s.");
    g_autofree char *apis = drt_apis_dup_names();
    GError *error =
        g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK, _(format), self->name, apis);
    if (self->file && self->environment && self->begun_us && !self->agents->has_greeted)
        blame_loaders(self, error);
    return error;
}

#include "config.h"

#include "engine/remote/relay.h"

#include "engine/record/output.h"
#include "engine/remote/connections.h"
#include "engine/session/language.h"
#include "engine/session/mirror.h"

#include <glib/gi18n-lib.h>
#include <poll.h>

#define PING_INTERVAL_US G_TIME_SPAN_SECOND
/* The owner may be waiting for the end, so a stop makes us less patient. */
#define STOPPING_SILENCE_US (5 * G_TIME_SPAN_SECOND)
#define STOPPING_PATIENCE_US (60 * G_TIME_SPAN_SECOND)
#define MAX_NOTES 200

typedef struct {
    DrtMachine *machine;
    DrtMailbox *mailbox;
    DrtTargetKind kind;
    GVariant *order; /* the body of DRT_LINK_RECORD */
    DrtOutput output;
    DrtReplica *replica;

    GCancellable *connecting;
    gint is_connecting; /* while it is, the next two are the connecting thread's */
    DrtSsh *ssh;        /* NULL once the link has gone */
    GError *error;

    DrtRecorderStatus status;
    DrtEnding ending; /* if it was decided here */
    gint64 stopped_at_us;
    gboolean wants_quit;
    gboolean may_finish;
    gboolean has_owner;
    guint notes;
} Relay;

static gboolean is_recording(const Relay *self)
{
    return self->status.state < DRT_RECORDER_FINISHING;
}

static void publish(Relay *self)
{
    self->has_owner = drt_mailbox_publish(self->mailbox, &self->status, &self->error);
}

static void send_message(Relay *self, DrtLinkType type, GVariant *body)
{
    g_autoptr(GVariant) value = body ? g_variant_ref_sink(body) : NULL;
    if (self->ssh)
        drt_link_send(drt_ssh_get_link(self->ssh), type, value);
}

static void stop(Relay *self)
{
    if (!self->stopped_at_us)
        self->stopped_at_us = g_get_monotonic_time();
    send_message(self, DRT_LINK_STOP, NULL);
}

static void save(Relay *self)
{
    const gboolean is_saved = drt_output_commit(&self->output, &self->error);
    if (is_saved && drt_output_measure(&self->output, &self->status, &self->error))
        return;
    self->ending = is_saved ? DRT_ENDING_DISK_FULL : DRT_ENDING_FAILED;
    stop(self);
}

/* In English, since the session keeps it. */
static GError *explain_loss(Relay *self, DrtLinkResult result)
{
    DRT_IN_ENGLISH(NULL);
    return drt_ssh_explain(self->ssh, result);
}

/* What becomes of the program is unknown from here on. */
static void lose_link(Relay *self, DrtLinkResult result)
{
    GError *error = explain_loss(self, result);
    g_clear_pointer(&self->ssh, drt_ssh_free);
    self->status.running = FALSE;
    if (is_recording(self)) {
        drt_writer_add_note(self->output.writer, 0, error->message);
        drt_keep_first_error(&self->error, error);
        self->ending = DRT_ENDING_FAILED;
        self->status.state = DRT_RECORDER_FINISHING;
        save(self);
    } else {
        g_error_free(error);
    }
    publish(self);
}

static void finish_session(Relay *self)
{
    int status = 0;
    const DrtEnding far_ending = drt_replica_get_ending(self->replica, &status);
    g_clear_pointer(&self->replica, drt_replica_free);
    if (!self->status.has_work)
        drt_keep_first_error(
            &self->error, g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK,
                                      _("Nothing was recorded: the recording ended before %s had "
                                        "answered. Record for longer."),
                                      drt_machine_get_host(self->machine)));
    drt_output_finish(&self->output, self->ending ? self->ending : far_ending,
                      self->ending ? 0 : status, &self->status, &self->error);
    publish(self);
}

/* The state is our own: the far end's file may be whole while ours still has readers. */
static void take_status(Relay *self, GVariant *body)
{
    const DrtRecorderStatus ours = self->status;
    DrtRecorderStatus *status = &self->status;
    *status = drt_decode_status(body);
    const gboolean is_over = status->state == DRT_RECORDER_FINISHED;
    status->size_bytes = ours.size_bytes;
    status->state = ours.state;
    status->has_work = ours.has_work || (status->has_work && is_recording(self) &&
                                         self->ending != DRT_ENDING_FAILED);
    if (is_recording(self) && status->has_work) {
        drt_output_keep(&self->output);
        status->state = DRT_RECORDER_RECORDING;
    }
    if (is_recording(self) && is_over)
        status->state = DRT_RECORDER_FINISHING;
    publish(self);
}

static gboolean take_changes(Relay *self, GVariant *body)
{
    g_autoptr(GBytes) changes = g_variant_get_data_as_bytes(body);
    if (!is_recording(self) || !drt_replica_apply(self->replica, changes))
        return FALSE;
    save(self);
    return TRUE;
}

static void take_for_owner(Relay *self, DrtLinkType type, GVariant *body)
{
    DrtMailbox *mailbox = self->mailbox;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->lock);
    if (type == DRT_LINK_OUTPUT) {
        drt_append_recent_output(mailbox->output, g_variant_get_string(body, NULL));
    } else if (type == DRT_LINK_NOTE && self->notes < MAX_NOTES) {
        self->notes++;
        g_ptr_array_add(mailbox->notes,
                        drt_ssh_decode_text(self->ssh, g_variant_get_bytestring(body)));
    } else if (type == DRT_LINK_LAUNCH && self->kind != DRT_TARGET_LAUNCH) {
        g_clear_pointer(&mailbox->launch, drt_launch_free);
        mailbox->launch = drt_launch_new_from_variant(body);
    }
}

/* FALSE if it makes no sense. */
static gboolean take_message(Relay *self, DrtLinkType type, GVariant *body)
{
    if (type == DRT_LINK_CHANGES)
        return take_changes(self, body);
    if (type == DRT_LINK_OUTPUT && self->output.writer)
        drt_writer_add_output(self->output.writer, g_variant_get_string(body, NULL),
                              g_variant_get_size(body) - 1);

    if (type == DRT_LINK_STATUS)
        take_status(self, body);
    else if (type == DRT_LINK_FAILURE)
        drt_keep_first_error(&self->error, drt_ssh_decode_failure(self->ssh, body));
    else if (type > DRT_LINK_CHANGES)
        take_for_owner(self, type, body);
    else
        return type == DRT_LINK_PING;
    return TRUE;
}

static gboolean is_overdue(const Relay *self)
{
    const gint64 silence_us = drt_link_get_silence_us(drt_ssh_get_link(self->ssh));
    if (!self->stopped_at_us || !is_recording(self))
        return silence_us > DRT_LINK_PATIENCE_US;
    const gint64 stopping_us = g_get_monotonic_time() - self->stopped_at_us;
    return silence_us > STOPPING_SILENCE_US || stopping_us > STOPPING_PATIENCE_US;
}

/* Returns whether more may be there already. */
static gboolean receive(Relay *self)
{
    g_autoptr(GVariant) body = NULL;
    DrtLinkType type;
    DrtLinkResult result = drt_link_receive(drt_ssh_get_link(self->ssh), &type, &body);
    if (body && !take_message(self, type, body))
        result = DRT_LINK_GOT_NONSENSE;
    if (result >= DRT_LINK_GOT_END)
        lose_link(self, result);
    else if (is_overdue(self))
        lose_link(self, DRT_LINK_GOT_NOTHING);
    return body != NULL;
}

static void pull(Relay *self, DrtTrigger trigger, const char *text)
{
    send_message(self, DRT_LINK_PULL, g_variant_new("(u^ay)", trigger, text));
}

static void obey(Relay *self)
{
    const DrtRequests requests = drt_mailbox_take_requests(self->mailbox);
    g_autofree char *counters = requests.counters;
    g_autoptr(GPtrArray) marks = requests.marks;
    for (uint32_t id = 0; id < DRT_SETTING_COUNT; id++) {
        if (requests.changed_settings >> id & 1)
            send_message(self, DRT_LINK_SETTING, g_variant_new("(uu)", id, requests.settings[id]));
    }
    if (counters) {
        send_message(self, DRT_LINK_FORMULAS, drt_encode_own_formulas());
        send_message(self, DRT_LINK_COUNTERS, g_variant_new_bytestring(counters));
    }
    if (requests.start)
        pull(self, DRT_TRIGGER_START, "");
    if (requests.take_detail)
        pull(self, DRT_TRIGGER_DETAIL, "");
    if (requests.take_trace)
        pull(self, DRT_TRIGGER_TRACE, "");
    for (guint i = 0; marks && i < marks->len; i++)
        pull(self, DRT_TRIGGER_MARK, marks->pdata[i]);
    if (requests.stop)
        stop(self);
    for (int bit = 0; bit < 64; bit++) {
        if (requests.signals >> bit & 1)
            send_message(self, DRT_LINK_SIGNAL, g_variant_new_int32(bit + 1));
    }
    if (requests.quit)
        send_message(self, DRT_LINK_QUIT, NULL);
    self->wants_quit |= requests.quit;
    self->may_finish |= requests.may_finish;
}

static gpointer run_connecting(gpointer data)
{
    Relay *self = data;
    self->ssh = drt_machine_connect(self->machine, self->connecting, &self->error);
    g_atomic_int_set(&self->is_connecting, FALSE);
    return NULL;
}

/* Requests stay in the mailbox meanwhile. */
static void begin(Relay *self)
{
    DrtMailbox *mailbox = self->mailbox;
    self->is_connecting = TRUE;
    GThread *thread = g_thread_new("drt-connecting", run_connecting, self);
    while (g_atomic_int_get(&self->is_connecting)) {
        g_usleep(G_TIME_SPAN_MILLISECOND * 10);
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->lock);
        if (mailbox->requests.stop || mailbox->requests.quit)
            g_cancellable_cancel(self->connecting);
    }
    g_thread_join(thread);

    if (g_cancellable_is_cancelled(self->connecting)) {
        g_clear_pointer(&self->ssh, drt_ssh_free);
        g_clear_error(&self->error);
    }
    send_message(self, DRT_LINK_FORMULAS, drt_encode_own_formulas());
    send_message(self, DRT_LINK_RECORD, self->order);
    if (!self->ssh)
        self->status.state = DRT_RECORDER_FINISHING;
    publish(self);
}

static void free_relay(Relay *self)
{
    g_clear_pointer(&self->ssh, drt_ssh_free);
    g_clear_error(&self->error);
    g_object_unref(self->connecting);
    g_variant_unref(self->order);
    drt_output_clear(&self->output);
    drt_mailbox_unref(self->mailbox);
    drt_machine_unref(self->machine);
    g_free(self);
}

static gpointer run(gpointer data)
{
    Relay *self = data;
    drt_output_prepare_thread();

    begin(self);
    gint64 ping_at_us = 0;
    gboolean has_more = TRUE;
    while (self->status.state != DRT_RECORDER_FINISHED ||
           (self->status.running && (self->has_owner || self->wants_quit))) {
        struct pollfd fds[] = {
            {self->mailbox->wake_fd, POLLIN},
            {self->ssh ? drt_link_get_fd(drt_ssh_get_link(self->ssh)) : -1, POLLIN},
        };
        poll(fds, G_N_ELEMENTS(fds), has_more ? 0 : PING_INTERVAL_US / 1000);
        if (fds[0].revents)
            obey(self);
        has_more = self->ssh && receive(self);
        if (self->may_finish && self->status.state == DRT_RECORDER_FINISHING)
            finish_session(self);
        if (g_get_monotonic_time() >= ping_at_us) {
            ping_at_us = g_get_monotonic_time() + PING_INTERVAL_US;
            send_message(self, DRT_LINK_PING, NULL);
        }
    }
    free_relay(self);
    return NULL;
}

char *drt_relay_start(const DrtTarget *target, const DrtRecorderOptions *options,
                      DrtMailbox *mailbox, gpointer machine, GError **error)
{
    Relay *self = g_new(Relay, 1);
    *self = (Relay){
        .machine = drt_machine_ref(machine),
        .mailbox = drt_mailbox_ref(mailbox),
        .kind = target->kind,
        .order = g_variant_ref_sink(g_variant_new("(ui@a{sv}@ax)", target->kind, target->pid,
                                                  drt_launch_to_variant(target->launch),
                                                  drt_encode_options(options))),
        .connecting = g_cancellable_new(),
        .status = {.is_connecting = TRUE,
                   .mode = DRT_SETTING_UNSET,
                   .delay_left_ns = options->delay_ns},
    };
    g_autofree char *name = *target->launch->program ? drt_launch_dup_name(target->launch)
                                                     : g_strdup(drt_machine_get_host(machine));
    if (!drt_output_open(&self->output, options->path, name,
                         &(DrtWriterOptions){.replace = options->replace}, error)) {
        free_relay(self);
        return NULL;
    }
    self->replica = drt_replica_new(self->output.writer);
    drt_writer_commit(self->output.writer, NULL);
    publish(self);

    char *path = g_strdup(self->output.path);
    g_thread_unref(g_thread_new("drt-relay", run, self));
    return path;
}

#include "engine/record/recorder.h"

#include "engine/record/process.h"
#include "engine/record/program.h"
#include "engine/record/trigger-listener.h"
#include "engine/record/worker.h"
#include "engine/session/language.h"

#include <unistd.h>

struct _DrtRecorder {
    GObject parent;
    DrtTargetKind kind;
    DrtLaunch *launch;
    char *path; /* NULL if the launch failed */
    DrtMailbox *mailbox;
    GSource *source;
    DrtTriggerListener *triggers; /* until it finishes */
    DrtRecorderStatus status;
    GError *error;
    GString *output;
    char *counters;
};

G_DEFINE_FINAL_TYPE(DrtRecorder, drt_recorder, G_TYPE_OBJECT)

enum {
    CHANGED,
    OUTPUT,
    NOTE,
    FINISHING,
    FINISHED,
    SIGNAL_COUNT
};
static guint signals[SIGNAL_COUNT];

static DrtRequests *begin_request(DrtRecorder *self)
{
    g_mutex_lock(&self->mailbox->lock);
    return &self->mailbox->requests;
}

static void end_request(DrtRecorder *self)
{
    drt_mailbox_unlock_and_wake(self->mailbox);
}

/* In place, because the owner may hold on to it. */
static void take_launch(DrtRecorder *self)
{
    g_autoptr(DrtLaunch) newer = g_steal_pointer(&self->mailbox->launch);
    if (newer) {
        const DrtLaunch older = *self->launch;
        *self->launch = *newer;
        *newer = older;
    }
}

static gboolean on_news(gpointer data)
{
    /* A handler may drop the last reference. */
    g_autoptr(DrtRecorder) self = g_object_ref(data);
    DrtMailbox *mailbox = self->mailbox;
    DrtRecorderState before = self->status.state;

    g_mutex_lock(&mailbox->lock);
    g_source_set_ready_time(self->source, -1);
    self->status = mailbox->status;
    take_launch(self);
    drt_translate_error(mailbox->error);
    if (mailbox->error)
        self->error = g_steal_pointer(&mailbox->error);
    g_autoptr(GString) output = mailbox->output;
    g_autoptr(GPtrArray) notes = mailbox->notes;
    mailbox->output = g_string_new(NULL);
    mailbox->notes = g_ptr_array_new_with_free_func(g_free);
    g_mutex_unlock(&mailbox->lock);

    if (self->status.state >= DRT_RECORDER_FINISHING)
        g_clear_pointer(&self->triggers, drt_trigger_listener_free);
    if (output->len > 0) {
        drt_append_recent_output(self->output, output->str);
        g_signal_emit(self, signals[OUTPUT], 0, output->str);
    }
    for (guint i = 0; i < notes->len; i++)
        g_signal_emit(self, signals[NOTE], 0, drt_translate_message(notes->pdata[i]));
    g_signal_emit(self, signals[CHANGED], 0);

    if (self->status.state != before && self->status.state == DRT_RECORDER_FINISHING) {
        g_signal_emit(self, signals[FINISHING], 0);
        begin_request(self)->may_finish = TRUE;
        end_request(self);
    } else if (self->status.state != before && self->status.state == DRT_RECORDER_FINISHED) {
        g_signal_emit(self, signals[FINISHED], 0);
    }
    return G_SOURCE_CONTINUE;
}

static DrtTriggerAnswer on_trigger(DrtTrigger trigger, const char *text, pid_t pid, gpointer data)
{
    DrtRecorder *self = data;
    if (pid && pid != getpid() && pid != self->status.pid &&
        !drt_process_descends_from(pid, self->status.pid))
        return DRT_TRIGGER_NOT_MEANT;
    return drt_recorder_trigger(self, trigger, text) ? DRT_TRIGGER_OBEYED : DRT_TRIGGER_HEARD;
}

DrtRecorder *drt_recorder_new_with(DrtWorkerStart start, gpointer data, const DrtTarget *target,
                                   const DrtRecorderOptions *options, GError **error)
{
    static const DrtRecorderOptions defaults;

    g_autoptr(DrtRecorder) self = g_object_new(DRT_TYPE_RECORDER, NULL);
    self->kind = target->kind;
    self->launch = drt_launch_copy(target->launch);
    self->counters = g_strdup(self->launch->counters ? self->launch->counters : "");
    self->mailbox = drt_mailbox_new(error);
    /* Before the program runs, in case it is the one that sends a trigger. */
    self->triggers = drt_trigger_listener_new(on_trigger, self);
    if (self->mailbox)
        self->path = start(target, options ? options : &defaults, self->mailbox, data, error);
    if (!self->path)
        return NULL;

    self->source = drt_news_source_new(on_news, self);
    g_source_set_ready_time(self->source, 0);
    g_mutex_lock(&self->mailbox->lock);
    self->mailbox->source = self->source;
    take_launch(self);
    self->status = (DrtRecorderStatus){
        .is_connecting = self->mailbox->status.is_connecting,
        .delay_left_ns = options ? options->delay_ns : 0,
        .mode = DRT_SETTING_UNSET,
        .pid = self->mailbox->status.pid,
        .running = self->mailbox->status.pid != 0,
    };
    g_mutex_unlock(&self->mailbox->lock);
    return g_steal_pointer(&self);
}

DrtRecorder *drt_recorder_new(const DrtTarget *target, const DrtRecorderOptions *options,
                              GError **error)
{
    return drt_recorder_new_with(drt_worker_start, NULL, target, options, error);
}

static void stop_and_wait(DrtRecorder *self)
{
    DrtMailbox *mailbox = self->mailbox;
    DrtRequests *requests = begin_request(self);
    requests->stop = requests->may_finish = TRUE;
    mailbox->source = NULL;
    end_request(self);

    g_mutex_lock(&mailbox->lock);
    while (mailbox->status.state != DRT_RECORDER_FINISHED)
        g_cond_wait(&mailbox->finished, &mailbox->lock);
    g_mutex_unlock(&mailbox->lock);
}

static void drt_recorder_finalize(GObject *object)
{
    DrtRecorder *self = DRT_RECORDER(object);
    g_clear_pointer(&self->triggers, drt_trigger_listener_free);
    if (self->path) {
        stop_and_wait(self);
        g_source_destroy(self->source);
        g_source_unref(self->source);
    }
    g_clear_pointer(&self->mailbox, drt_mailbox_unref);
    g_clear_pointer(&self->launch, drt_launch_free);
    g_clear_error(&self->error);
    g_string_free(self->output, TRUE);
    g_free(self->counters);
    g_free(self->path);
    G_OBJECT_CLASS(drt_recorder_parent_class)->finalize(object);
}

static void drt_recorder_class_init(DrtRecorderClass *klass)
{
    static const char *const names[SIGNAL_COUNT] = {"changed", "output", "note", "finishing",
                                                    "finished"};
    G_OBJECT_CLASS(klass)->finalize = drt_recorder_finalize;
    for (int i = 0; i < SIGNAL_COUNT; i++)
        signals[i] = g_signal_new(names[i], DRT_TYPE_RECORDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, i == OUTPUT || i == NOTE,
                                  G_TYPE_STRING | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void drt_recorder_init(DrtRecorder *self)
{
    self->output = g_string_new(NULL);
}

DrtTargetKind drt_recorder_get_kind(DrtRecorder *self)
{
    return self->kind;
}

const DrtLaunch *drt_recorder_get_launch(DrtRecorder *self)
{
    return self->launch;
}

const char *drt_recorder_get_path(DrtRecorder *self)
{
    return self->path;
}

const DrtRecorderStatus *drt_recorder_get_status(DrtRecorder *self)
{
    return &self->status;
}

const GError *drt_recorder_get_error(DrtRecorder *self)
{
    return self->error;
}

const char *drt_recorder_get_output(DrtRecorder *self)
{
    return self->output->str;
}

char *drt_recorder_dup_exit_text(DrtRecorder *self)
{
    if (!self->status.exited || self->status.quit)
        return NULL;
    g_autofree char *name = drt_launch_dup_name(self->launch);
    return drt_describe_exit(name, self->status.exit_status, self->status.exit_signal);
}

void drt_recorder_set_setting(DrtRecorder *self, DrtSettingId id, uint32_t value)
{
    g_return_if_fail(drt_setting_is_valid(id, value));
    DrtRequests *requests = begin_request(self);
    requests->changed_settings |= 1u << id;
    requests->settings[id] = value;
    end_request(self);
}

void drt_recorder_set_counters(DrtRecorder *self, const char *request)
{
    char *copy = g_strdup(request ? request : "");
    g_free(self->counters);
    self->counters = copy;
    DrtRequests *requests = begin_request(self);
    g_free(requests->counters);
    requests->counters = g_strdup(copy);
    end_request(self);
}

const char *drt_recorder_get_counters(DrtRecorder *self)
{
    return self->counters;
}

gboolean drt_recorder_trigger(DrtRecorder *self, DrtTrigger trigger, const char *text)
{
    const DrtRecorderStatus *status = &self->status;
    if (trigger == DRT_TRIGGER_TOGGLE)
        trigger = status->delay_left_ns ? DRT_TRIGGER_START : DRT_TRIGGER_STOP;
    const gboolean has_begun = status->pid && !status->delay_left_ns;
    const gboolean has_effect[DRT_TRIGGER_COUNT] = {
        [DRT_TRIGGER_MARK] = has_begun,
        [DRT_TRIGGER_DETAIL] = has_begun && !status->counters_only &&
                               (status->mode == DRT_SETTING_UNSET ||
                                status->mode == DRT_MODE_AUTO || status->mode == DRT_MODE_DRAWCALL),
        [DRT_TRIGGER_START] = status->delay_left_ns != 0,
        [DRT_TRIGGER_STOP] = TRUE,
        [DRT_TRIGGER_TRACE] = status->can_trace,
    };
    if (status->state >= DRT_RECORDER_FINISHING || !has_effect[trigger])
        return FALSE;

    DrtRequests *requests = begin_request(self);
    requests->start |= trigger == DRT_TRIGGER_START;
    requests->stop |= trigger == DRT_TRIGGER_STOP;
    requests->take_detail |= trigger == DRT_TRIGGER_DETAIL;
    requests->take_trace |= trigger == DRT_TRIGGER_TRACE;
    if (trigger == DRT_TRIGGER_MARK) {
        if (!requests->marks)
            requests->marks = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(requests->marks, g_strdup(text ? text : ""));
    }
    end_request(self);
    return TRUE;
}

void drt_recorder_stop(DrtRecorder *self)
{
    begin_request(self)->stop = TRUE;
    end_request(self);
}

void drt_recorder_signal_program(DrtRecorder *self, int signal_number)
{
    g_return_if_fail(signal_number >= 1 && signal_number <= 64);
    begin_request(self)->signals |= UINT64_C(1) << (signal_number - 1);
    end_request(self);
}

void drt_recorder_quit_program(DrtRecorder *self)
{
    begin_request(self)->quit = TRUE;
    end_request(self);
}

#include "config.h"

#include "engine/remote/machine.h"

#include "engine/remote/connections.h"
#include "engine/remote/relay.h"

#include <glib/gi18n-lib.h>

#define PING_PATIENCE_US (5 * G_TIME_SPAN_SECOND)
/* The far end gives each of several drivers half a minute. */
#define ANSWER_PATIENCE_US (120 * G_TIME_SPAN_SECOND)

struct DrtMachine {
    char *host;
    GAsyncQueue *idle; /* of DrtSsh */
};

DrtMachine *drt_machine_new(const char *host, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(host));
    if (!drt_ssh_check_host(name, error))
        return NULL;
    DrtMachine *self = g_atomic_rc_box_new(DrtMachine);
    *self =
        (DrtMachine){g_steal_pointer(&name), g_async_queue_new_full((GDestroyNotify)drt_ssh_free)};
    return self;
}

DrtMachine *drt_machine_ref(DrtMachine *self)
{
    return self ? g_atomic_rc_box_acquire(self) : NULL;
}

static void clear_machine(gpointer data)
{
    DrtMachine *self = data;
    g_async_queue_unref(self->idle);
    g_free(self->host);
}

void drt_machine_unref(DrtMachine *self)
{
    if (self)
        g_atomic_rc_box_release_full(self, clear_machine);
}

const char *drt_machine_get_host(const DrtMachine *self)
{
    return self->host;
}

DrtSsh *drt_machine_connect(DrtMachine *self, GCancellable *cancellable, GError **error)
{
    for (DrtSsh *ssh; (ssh = g_async_queue_try_pop(self->idle)); drt_ssh_free(ssh)) {
        drt_link_send(drt_ssh_get_link(ssh), DRT_LINK_PING, NULL);
        g_autoptr(GVariant) echo = drt_ssh_wait(ssh, DRT_LINK_PING, PING_PATIENCE_US, NULL, NULL);
        if (echo)
            return ssh;
    }
    return drt_ssh_connect(self->host, cancellable, error);
}

/* The body is floating, or NULL. */
static GVariant *ask(DrtMachine *self, DrtLinkType type, GVariant *body, GCancellable *cancellable,
                     GError **error)
{
    g_autoptr(GVariant) request = body ? g_variant_ref_sink(body) : NULL;
    g_autoptr(DrtSsh) ssh = drt_machine_connect(self, cancellable, error);
    if (!ssh)
        return NULL;
    if (type == DRT_LINK_SURVEY || type == DRT_LINK_PLAN)
        drt_link_send(drt_ssh_get_link(ssh), DRT_LINK_FORMULAS, drt_encode_own_formulas());
    drt_link_send(drt_ssh_get_link(ssh), type, request);
    GVariant *answer = drt_ssh_wait(ssh, type + 1, ANSWER_PATIENCE_US, cancellable, error);
    if (answer)
        g_async_queue_push(self->idle, g_steal_pointer(&ssh));
    return answer;
}

GPtrArray *drt_machine_discover(DrtMachine *self, GCancellable *cancellable, GError **error)
{
    if (!self)
        return drt_discover();
    g_autoptr(GVariant) answer = ask(self, DRT_LINK_DISCOVER, NULL, cancellable, error);
    return answer ? drt_decode_programs(answer) : NULL;
}

GPtrArray *drt_machine_examine(DrtMachine *self, GCancellable *cancellable, GError **error)
{
    if (!self)
        return drt_doctor_examine(cancellable);
    g_autoptr(GVariant) answer = ask(self, DRT_LINK_EXAMINE, NULL, cancellable, error);
    return answer ? drt_decode_checks(answer) : NULL;
}

gboolean drt_machine_trigger(DrtMachine *self, DrtTrigger trigger, const char *text, pid_t pid,
                             DrtTriggerResult *result, GError **error)
{
    if (!self) {
        *result = drt_trigger_send(trigger, text, pid);
        return TRUE;
    }
    g_autoptr(GVariant) answer =
        ask(self, DRT_LINK_TRIGGER, g_variant_new("(u^ayi)", trigger, text ? text : "", pid), NULL,
            error);
    if (answer)
        g_variant_get(answer, "(uu)", &result->heard, &result->obeyed);
    return answer != NULL;
}

static GVariant *encode_request(const char *request, const char *const *variables)
{
    return g_variant_new("(@may@aay)", drt_encode_optional_text(request),
                         g_variant_new_bytestring_array(variables, variables ? -1 : 0));
}

DrtSurvey *drt_machine_survey(DrtMachine *self, const char *request, const char *const *variables,
                              GCancellable *cancellable, GError **error)
{
    if (!self)
        return drt_survey_new_for(request, variables, cancellable);
    g_autoptr(GVariant) answer =
        ask(self, DRT_LINK_SURVEY, encode_request(request, variables), cancellable, error);
    return answer ? drt_decode_survey(answer, variables) : NULL;
}

GArray *drt_machine_plan(DrtMachine *self, const DrtSurvey *survey, const char *request,
                         GCancellable *cancellable, GError **error)
{
    if (!self)
        return drt_survey_plan(survey, request, cancellable, error);
    g_autoptr(GVariant) answer =
        ask(self, DRT_LINK_PLAN, encode_request(request, (const char *const *)survey->variables),
            cancellable, error);
    g_autoptr(GArray) plans = answer ? drt_decode_plans(answer) : NULL;
    if (!plans || plans->len == survey->devices->len)
        return g_steal_pointer(&plans);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                _("The GPUs of %s have changed. List the counters again."), self->host);
    return NULL;
}

static GPtrArray *list_programs(gpointer data, GCancellable *cancellable, GError **error)
{
    return drt_machine_discover(data, cancellable, error);
}

DrtDiscovery *drt_machine_watch(DrtMachine *self)
{
    return self ? drt_discovery_new_for(list_programs, drt_machine_ref(self),
                                        (GDestroyNotify)drt_machine_unref)
                : drt_discovery_new();
}

DrtRecorder *drt_machine_record(DrtMachine *self, const DrtTarget *target,
                                const DrtRecorderOptions *options, GError **error)
{
    return self ? drt_recorder_new_with(drt_relay_start, self, target, options, error)
                : drt_recorder_new(target, options, error);
}

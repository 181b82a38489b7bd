#include "engine/remote/server.h"

#include "engine/remote/far-recording.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <paths.h>
#include <stdio.h>

typedef struct {
    DrtLink *link;
    DrtFarRecording *recording;
    gboolean is_over;
} Server;

static void answer_survey(Server *self, DrtLinkType type, GVariant *body)
{
    g_autoptr(GVariant) optional = NULL;
    g_autofree const char **variables = NULL;
    g_variant_get(body, "(@may^a&ay)", &optional, &variables);
    g_autofree char *request = drt_decode_optional_text(optional);
    g_autoptr(DrtSurvey) survey = drt_survey_new_for(request, variables, NULL);
    if (type == DRT_LINK_SURVEY) {
        drt_link_send(self->link, DRT_LINK_SURVEYED, drt_encode_survey(survey));
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) plans = drt_survey_plan(survey, request ? request : "", NULL, &error);
    drt_link_send(self->link, plans ? DRT_LINK_PLANS : DRT_LINK_FAILURE,
                  plans ? drt_encode_plans(plans) : drt_encode_error(error));
}

static gboolean answer_trigger(Server *self, GVariant *body)
{
    uint32_t trigger;
    const char *text;
    int32_t pid;
    g_variant_get(body, "(u^&ayi)", &trigger, &text, &pid);
    if (trigger >= DRT_TRIGGER_COUNT)
        return FALSE;
    const DrtTriggerResult result = drt_trigger_send(trigger, text, pid);
    drt_link_send(self->link, DRT_LINK_TRIGGERED,
                  g_variant_new("(uu)", result.heard, result.obeyed));
    return TRUE;
}

/* FALSE if it makes no sense. */
static gboolean take_message(Server *self, DrtLinkType type, GVariant *body)
{
    g_autoptr(GPtrArray) list = NULL;
    if (self->recording && type != DRT_LINK_FORMULAS)
        return drt_far_recording_obey(self->recording, type, body);

    switch (type) {
    case DRT_LINK_PING:
        drt_link_send(self->link, type, NULL);
        return TRUE;
    case DRT_LINK_FORMULAS:
        drt_adopt_formulas(body);
        return TRUE;
    case DRT_LINK_DISCOVER:
        list = drt_discover();
        drt_link_send(self->link, DRT_LINK_PROGRAMS, drt_encode_programs(list));
        return TRUE;
    case DRT_LINK_EXAMINE:
        list = drt_doctor_examine(NULL);
        drt_link_send(self->link, DRT_LINK_CHECKS, drt_encode_checks(list));
        return TRUE;
    case DRT_LINK_TRIGGER:
        return answer_trigger(self, body);
    case DRT_LINK_SURVEY:
    case DRT_LINK_PLAN:
        answer_survey(self, type, body);
        return TRUE;
    case DRT_LINK_RECORD:
        self->recording = drt_far_recording_new(self->link, body);
        return self->recording != NULL;
    default:
        return FALSE;
    }
}

static gboolean on_input(int fd, GIOCondition condition, gpointer data)
{
    Server *self = data;
    DrtLinkResult result;
    do {
        g_autoptr(GVariant) body = NULL;
        DrtLinkType type;
        result = drt_link_receive(self->link, &type, &body);
        if (body && !take_message(self, type, body))
            result = DRT_LINK_GOT_NONSENSE;
    } while (result == DRT_LINK_GOT_MESSAGE);
    self->is_over |= result != DRT_LINK_GOT_NOTHING;
    return G_SOURCE_CONTINUE;
}

/* A recording that nobody receives must not keep the program from being attached to again. */
static gboolean on_second(gpointer data)
{
    Server *self = data;
    if (self->recording) {
        on_input(0, 0, self);
        drt_link_send(self->link, DRT_LINK_PING, NULL);
        self->is_over |= drt_link_get_silence_us(self->link) > DRT_LINK_PATIENCE_US;
    }
    return G_SOURCE_CONTINUE;
}

static gboolean on_signal(gpointer data)
{
    ((Server *)data)->is_over = TRUE;
    return G_SOURCE_CONTINUE;
}

/* Away from the standard streams, where a vendor's library might print or a child might read. */
static DrtLink *open_link(void)
{
    const int in_fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int out_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int nothing_fd = open(_PATH_DEVNULL, O_RDWR | O_CLOEXEC);
    dup2(nothing_fd, STDIN_FILENO);
    dup2(nothing_fd, STDOUT_FILENO);
    close(nothing_fd);
    dprintf(out_fd, DRT_GREETING_START "%s\n", drt_protocol_get_identity());
    return drt_link_new(in_fd, out_fd, NULL, 0);
}

void drt_serve(void)
{
    Server self = {open_link()};
    const guint sources[] = {
        g_unix_fd_add(drt_link_get_fd(self.link), G_IO_IN | G_IO_HUP, on_input, &self),
        g_timeout_add(1000, on_second, &self),
        g_unix_signal_add(SIGHUP, on_signal, &self),
        g_unix_signal_add(SIGINT, on_signal, &self),
        g_unix_signal_add(SIGTERM, on_signal, &self),
    };
    while (!self.is_over)
        g_main_context_iteration(NULL, TRUE);

    drt_link_give_up(self.link);
    g_clear_pointer(&self.recording, drt_far_recording_free);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    drt_link_free(self.link);
}

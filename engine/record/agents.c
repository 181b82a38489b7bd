#include "config.h"

#include "engine/record/agents.h"

#include "engine/record/error.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

void drt_agents_init(DrtAgents *self, DrtSink *sink)
{
    *self = (DrtAgents){
        .sink = sink,
        .connections = g_ptr_array_new_with_free_func((GDestroyNotify)drt_connection_free),
    };
}

void drt_agents_finish(DrtAgents *self)
{
    g_ptr_array_unref(self->connections);
    g_free(self->wishes.choice);
    g_clear_error(&self->fault);
    g_clear_error(&self->refusal);
}

static DrtConnection *get_connection(const DrtAgents *self, guint index)
{
    return self->connections->pdata[index];
}

int drt_agents_fill_fds(const DrtAgents *self, struct pollfd *fds)
{
    for (guint i = 0; i < self->connections->len; i++) {
        const DrtConnection *connection = get_connection(self, i);
        fds[i] = (struct pollfd){connection->fd, connection->outgoing ? POLLIN | POLLOUT : POLLIN};
    }
    return (int)self->connections->len;
}

/* Takes the error. */
static void report(DrtAgents *self, GError **first, GError *error)
{
    drt_sink_add_note(self->sink, 0, error->message);
    drt_keep_first_error(first, error);
}

void drt_agents_refuse(DrtAgents *self, const char *reason)
{
    report(self, &self->refusal,
           g_error_new_literal(DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK, reason));
}

void drt_agents_add(DrtAgents *self, int fd, pid_t pid, int64_t origin_ns, DrtMeeting meeting)
{
    if (self->connections->len == DRT_MAX_CONNECTIONS) {
        close(fd);
        drt_agents_refuse(self, _("Some processes were not recorded, because more than 256 used "
                                  "the GPU at once. Record fewer at a time."));
        return;
    }
    DrtConnection *connection = drt_connection_new(fd, pid, self->sink, origin_ns, meeting);
    connection->may_be_repeat = meeting == DRT_MEETING_CALLED && drt_agents_has_process(self, pid);
    connection->unsent_settings = self->wishes.chosen_settings;
    connection->has_unsent_choice = self->wishes.choice != NULL;
    drt_connection_send(connection, &self->wishes);
    g_ptr_array_add(self->connections, connection);
    self->added_us = g_get_monotonic_time();
}

gboolean drt_agents_has_process(const DrtAgents *self, pid_t pid)
{
    for (guint i = 0; i < self->connections->len; i++) {
        if (get_connection(self, i)->decoder.pid == pid)
            return TRUE;
    }
    return FALSE;
}

void drt_agents_keep_only(DrtAgents *self, pid_t pid)
{
    for (guint i = self->connections->len; i-- > 0;) {
        if (get_connection(self, i)->decoder.pid != pid)
            g_ptr_array_remove_index(self->connections, i);
    }
}

static DrtReadResult read_connection(DrtAgents *self, DrtConnection *connection)
{
    GError *error = NULL;
    const DrtReadResult result = drt_connection_read(connection, &error);
    const gboolean has_greeted = connection->decoder.process != NULL;
    self->has_greeted |= has_greeted;
    if (error && !has_greeted && connection->may_be_repeat)
        g_error_free(error);
    else if (error)
        report(self, has_greeted ? &self->fault : &self->refusal, error);
    return result;
}

void drt_agents_serve(DrtAgents *self, const struct pollfd *fds)
{
    for (guint i = self->connections->len; i-- > 0;) {
        DrtConnection *connection = get_connection(self, i);
        if (fds[i].revents && read_connection(self, connection) == DRT_READ_CLOSED)
            g_ptr_array_remove_index(self->connections, i);
    }
    for (guint i = 0; i < self->connections->len; i++)
        drt_connection_send(get_connection(self, i), &self->wishes);
}

static void tell_all(DrtAgents *self, uint32_t settings, gboolean choice, gboolean detail)
{
    for (guint i = 0; i < self->connections->len; i++) {
        DrtConnection *connection = get_connection(self, i);
        connection->unsent_settings |= settings;
        connection->has_unsent_choice |= choice;
        connection->wants_detail |= detail;
        drt_connection_send(connection, &self->wishes);
    }
}

void drt_agents_set_setting(DrtAgents *self, DrtSettingId id, uint32_t value)
{
    self->wishes.settings[id] = value;
    self->wishes.chosen_settings |= 1u << id;
    if (id == DRT_SETTING_SHADERS)
        self->sink->drops_shaders = value == DRT_SHADERS_NONE;
    tell_all(self, 1u << id, FALSE, FALSE);
}

void drt_agents_choose_counters(DrtAgents *self, const char *text)
{
    g_free(self->wishes.choice);
    self->wishes.choice = g_strdup(text);
    tell_all(self, 0, TRUE, FALSE);
}

void drt_agents_take_detail(DrtAgents *self)
{
    tell_all(self, 0, FALSE, TRUE);
}

void drt_agents_drain(DrtAgents *self)
{
    for (guint i = 0; i < self->connections->len; i++) {
        DrtConnection *connection = get_connection(self, i);
        drt_connection_shut(connection);
        while (read_connection(self, connection) == DRT_READ_SOME)
            continue;
    }
    g_ptr_array_set_size(self->connections, 0);
}

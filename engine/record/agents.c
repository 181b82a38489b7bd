#include "config.h"

#include "engine/record/agents.h"

#include "engine/record/connection.h"
#include "engine/record/error.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

void drt_agents_init(DrtAgents *self, DrtListener *listener, DrtProgram *program, DrtSink *sink,
                     int64_t origin_ns)
{
    *self = (DrtAgents){
        .listener = listener,
        .program = program,
        .sink = sink,
        .origin_ns = origin_ns,
        .connections = g_ptr_array_new_with_free_func((GDestroyNotify)drt_connection_free),
    };
}

void drt_agents_finish(DrtAgents *self)
{
    g_ptr_array_unref(self->connections);
    g_clear_pointer(&self->choice, g_bytes_unref);
    g_clear_error(&self->fault);
    g_clear_error(&self->refusal);
}

int drt_agents_fill_fds(const DrtAgents *self, struct pollfd *fds)
{
    int count = 0;
    for (; count < DRT_LISTENER_SOCKETS; count++)
        fds[count] = (struct pollfd){drt_listener_get_fd(self->listener, count), POLLIN};
    for (guint i = 0; i < self->connections->len; i++) {
        const DrtConnection *connection = self->connections->pdata[i];
        fds[count++] =
            (struct pollfd){connection->fd, connection->outgoing ? POLLIN | POLLOUT : POLLIN};
    }
    return count;
}

/* Takes the error. */
static void report(DrtAgents *self, GError **first, GError *error)
{
    drt_sink_add_note(self->sink, 0, error->message);
    if (*first)
        g_error_free(error);
    else
        *first = error;
}

static void refuse(DrtAgents *self, const char *reason)
{
    report(self, &self->refusal,
           g_error_new_literal(DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK, reason));
}

static void accept_all(DrtAgents *self)
{
    struct ucred peer;
    for (int fd; (fd = drt_listener_accept(self->listener, &peer)) >= 0;) {
        if (peer.uid != geteuid()) {
            close(fd);
            refuse(self, _("A process of another user was not recorded. Run Drawtime and the "
                           "program as the same user."));
        } else if (self->connections->len == DRT_MAX_CONNECTIONS) {
            close(fd);
            refuse(self, _("Some processes were not recorded, because more than 256 used the GPU "
                           "at once. Record fewer at a time."));
        } else {
            DrtConnection *connection =
                drt_connection_new(fd, peer.pid, self->sink, self->origin_ns);
            connection->unsent_settings = self->chosen_settings;
            connection->has_unsent_choice = self->choice != NULL;
            g_ptr_array_add(self->connections, connection);
        }
    }
}

static DrtReadResult read_connection(DrtAgents *self, DrtConnection *connection)
{
    const DrtDecoder *decoder = &connection->decoder;
    gboolean had_greeted = decoder->process != NULL;
    GError *error = NULL;
    DrtReadResult result = drt_connection_read(connection, &error);
    if (decoder->process && !had_greeted) {
        self->has_greeted = TRUE;
        drt_program_add_process(self->program, decoder->pid);
    }
    if (error)
        report(self, decoder->process ? &self->fault : &self->refusal, error);
    return result;
}

void drt_agents_serve(DrtAgents *self, const struct pollfd *fds)
{
    for (guint i = self->connections->len; i-- > 0;) {
        DrtConnection *connection = self->connections->pdata[i];
        if (fds[DRT_LISTENER_SOCKETS + i].revents &&
            read_connection(self, connection) == DRT_READ_CLOSED)
            g_ptr_array_remove_index(self->connections, i);
        else
            drt_connection_send(connection, self->settings, self->choice);
    }
    for (int i = 0; i < DRT_LISTENER_SOCKETS; i++) {
        if (fds[i].revents)
            accept_all(self);
    }
}

void drt_agents_set_setting(DrtAgents *self, DrtSettingId id, uint32_t value)
{
    self->settings[id] = value;
    self->chosen_settings |= 1u << id;
    for (guint i = 0; i < self->connections->len; i++) {
        DrtConnection *connection = self->connections->pdata[i];
        connection->unsent_settings |= 1u << id;
        drt_connection_send(connection, self->settings, self->choice);
    }
}

void drt_agents_choose_counters(DrtAgents *self, const char *text)
{
    const size_t size_bytes = sizeof(DrtMessageHeader) + (strlen(text) / 8 + 1) * 8;
    DrtMessageHeader *header = g_malloc0(size_bytes);
    *header = (DrtMessageHeader){size_bytes, DRT_MESSAGE_CHOOSE_COUNTERS};
    g_strlcpy((char *)(header + 1), text, size_bytes - sizeof *header);
    g_clear_pointer(&self->choice, g_bytes_unref);
    self->choice = g_bytes_new_take(header, size_bytes);
    for (guint i = 0; i < self->connections->len; i++) {
        DrtConnection *connection = self->connections->pdata[i];
        connection->has_unsent_choice = TRUE;
        drt_connection_send(connection, self->settings, self->choice);
    }
}

void drt_agents_drain(DrtAgents *self)
{
    accept_all(self);
    for (guint i = 0; i < self->connections->len; i++) {
        DrtConnection *connection = self->connections->pdata[i];
        drt_connection_shut(connection);
        while (read_connection(self, connection) == DRT_READ_SOME)
            continue;
    }
    g_ptr_array_set_size(self->connections, 0);
}

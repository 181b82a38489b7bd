#include "engine/record/trigger-listener.h"

#include "engine/record/sockets.h"
#include "engine/wire/message.h"

#include <glib-unix.h>

#define MAX_CALLERS 64

struct DrtTriggerListener {
    GSocket *socket;
    GSource *source;
    GQueue callers; /* of Caller, the oldest first */
    DrtTriggerFunc obey;
    gpointer data;
};

typedef struct {
    DrtTriggerListener *listener;
    int fd;
    GSource *source;
} Caller;

static GSource *watch(int fd, GUnixFDSourceFunc ready, gpointer data)
{
    GSource *source = g_unix_fd_source_new(fd, G_IO_IN);
    g_source_set_callback(source, G_SOURCE_FUNC(ready), data, NULL);
    g_source_attach(source, g_main_context_get_thread_default());
    g_source_unref(source);
    return source;
}

static void hang_up(gpointer data)
{
    Caller *caller = data;
    g_source_destroy(caller->source);
    close(caller->fd);
    g_free(caller);
}

static gboolean on_request(int fd, GIOCondition condition, gpointer data)
{
    DrtTriggerListener *self = ((Caller *)data)->listener;
    DrtTriggerRequest request;
    if (recv(fd, &request, sizeof request, 0) == sizeof request &&
        request.magic == DRT_WIRE_MAGIC && request.trigger < DRT_TRIGGER_COUNT &&
        memchr(request.text, '\0', sizeof request.text) &&
        g_utf8_validate(request.text, -1, NULL)) {
        const uint8_t answer = self->obey(request.trigger, request.text, request.pid, self->data);
        send(fd, &answer, sizeof answer, MSG_NOSIGNAL);
    }
    g_queue_remove(&self->callers, data);
    hang_up(data);
    return G_SOURCE_REMOVE;
}

static gboolean on_call(int listening_fd, GIOCondition condition, gpointer data)
{
    DrtTriggerListener *self = data;
    struct ucred peer;
    const int fd = drt_accept(self->socket, &peer);
    if (fd >= 0 && peer.uid == geteuid()) {
        Caller *caller = g_new(Caller, 1);
        *caller = (Caller){self, fd, watch(fd, on_request, caller)};
        g_queue_push_tail(&self->callers, caller);
        if (self->callers.length > MAX_CALLERS)
            hang_up(g_queue_pop_head(&self->callers));
    } else if (fd >= 0) {
        close(fd);
    }
    return G_SOURCE_CONTINUE;
}

DrtTriggerListener *drt_trigger_listener_new(DrtTriggerFunc obey, gpointer data)
{
    g_autofree char *prefix = drt_trigger_dup_socket_prefix();
    g_autofree char *random = g_uuid_string_random();
    g_autofree char *name = g_strconcat(prefix, random, NULL);
    GSocket *socket = drt_listen_at(name, G_UNIX_SOCKET_ADDRESS_ABSTRACT, NULL);
    if (!socket)
        return NULL;
    DrtTriggerListener *self = g_new(DrtTriggerListener, 1);
    *self = (DrtTriggerListener){socket, watch(g_socket_get_fd(socket), on_call, self),
                                 G_QUEUE_INIT, obey, data};
    return self;
}

void drt_trigger_listener_free(DrtTriggerListener *self)
{
    g_queue_clear_full(&self->callers, hang_up);
    g_source_destroy(self->source);
    g_object_unref(self->socket);
    g_free(self);
}

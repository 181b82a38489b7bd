#include "config.h"

#include "engine/record/trigger.h"

#include "engine/record/sockets.h"
#include "engine/record/trigger-listener.h"
#include "engine/wire/message.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <poll.h>

#define PATIENCE_MS 5000
#define MAX_CALLERS 64
#define MAX_TEXT_BYTES 1024

const DrtTriggerInfo drt_triggers[DRT_TRIGGER_COUNT] = {
    [DRT_TRIGGER_MARK] = {"mark", N_("Mark this moment")},
    [DRT_TRIGGER_DETAIL] = {"detail", N_("Take a detail frame")},
    [DRT_TRIGGER_START] = {"start", N_("Start recording")},
    [DRT_TRIGGER_STOP] = {"stop", N_("Stop recording")},
    [DRT_TRIGGER_TOGGLE] = {"toggle", N_("Start or stop recording")},
    [DRT_TRIGGER_TRACE] = {"trace", N_("Capture a thread trace")},
};

/* Sent in one piece. The answer is a DrtTriggerAnswer in one byte. */
typedef struct {
    uint32_t magic;
    uint32_t trigger;
    pid_t pid;
    char text[MAX_TEXT_BYTES];
} Request;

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

static char *dup_prefix(void)
{
    g_autofree char *folder = g_canonicalize_filename(g_get_user_runtime_dir(), "/");
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folder, -1);
    return g_strdup_printf("drawtime-trigger/%.16s/", hash);
}

static DrtTriggerAnswer send_to(const char *socket, const Request *request)
{
    struct ucred peer;
    struct pollfd ready = {drt_connect_to(socket, &peer), POLLIN};
    if (ready.fd < 0)
        return DRT_TRIGGER_NOT_MEANT;
    uint8_t answer = DRT_TRIGGER_NOT_MEANT;
    if (peer.uid == geteuid() &&
        send(ready.fd, request, sizeof *request, MSG_NOSIGNAL) == sizeof *request) {
        /* One that is slow to answer is there all the same, and obeys when it gets round to it. */
        if (poll(&ready, 1, PATIENCE_MS) == 0)
            answer = DRT_TRIGGER_HEARD;
        else
            recv(ready.fd, &answer, sizeof answer, 0);
    }
    close(ready.fd);
    return answer;
}

DrtTriggerResult drt_trigger_send(DrtTrigger trigger, const char *text, pid_t pid)
{
    Request request = {DRT_WIRE_MAGIC, trigger, pid};
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_strlcpy(request.text, valid, sizeof request.text);
    const char *whole_end = NULL;
    g_utf8_validate(request.text, -1, &whole_end);
    request.text[whole_end - request.text] = '\0';

    g_autofree char *prefix = dup_prefix();
    g_auto(GStrv) sockets = drt_list_sockets(prefix);
    DrtTriggerResult result = {0};
    for (GStrv socket = sockets; *socket; socket++) {
        const DrtTriggerAnswer answer = send_to(*socket, &request);
        result.heard += answer != DRT_TRIGGER_NOT_MEANT;
        result.obeyed += answer == DRT_TRIGGER_OBEYED;
    }
    return result;
}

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
    Request request;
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
    g_autofree char *prefix = dup_prefix();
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

#include "config.h"

#include "engine/record/trigger.h"

#include "engine/record/sockets.h"
#include "engine/record/trigger-listener.h"
#include "engine/session/inputs.h"
#include "engine/wire/message.h"

#include <glib/gi18n-lib.h>
#include <poll.h>
#include <unistd.h>

#define PATIENCE_MS 5000

const DrtTriggerInfo drt_triggers[DRT_TRIGGER_COUNT] = {
    [DRT_TRIGGER_MARK] = {"mark", N_("Mark this moment")},
    [DRT_TRIGGER_DETAIL] = {"detail", N_("Take a detail frame")},
    [DRT_TRIGGER_START] = {"start", N_("Start recording")},
    [DRT_TRIGGER_STOP] = {"stop", N_("Stop recording")},
    [DRT_TRIGGER_TOGGLE] = {"toggle", N_("Start or stop recording")},
    [DRT_TRIGGER_TRACE] = {"trace", N_("Capture a thread trace")},
};

char *drt_trigger_dup_socket_prefix(void)
{
    g_autofree char *folder = g_canonicalize_filename(g_get_user_runtime_dir(), "/");
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folder, -1);
    return g_strdup_printf("drawtime-trigger/%.16s/", hash);
}

static DrtTriggerAnswer send_to(const char *socket, const DrtTriggerRequest *request)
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
    DrtTriggerRequest request = {DRT_WIRE_MAGIC, trigger, pid};
    drt_copy_valid_text(request.text, text ? text : "", sizeof request.text);

    g_autofree char *prefix = drt_trigger_dup_socket_prefix();
    g_auto(GStrv) sockets = drt_list_sockets(prefix);
    DrtTriggerResult result = {0};
    for (GStrv socket = sockets; *socket; socket++) {
        const DrtTriggerAnswer answer = send_to(*socket, &request);
        result.heard += answer != DRT_TRIGGER_NOT_MEANT;
        result.obeyed += answer == DRT_TRIGGER_OBEYED;
    }
    return result;
}

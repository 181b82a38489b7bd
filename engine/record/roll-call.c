#include "engine/record/roll-call.h"

#include "engine/record/greeting.h"
#include "engine/record/messages.h"
#include "engine/record/process.h"
#include "engine/record/sockets.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

#define PATIENCE_US G_TIME_SPAN_SECOND
#define MAX_ANSWER_BYTES (256u << 10)
/* So many at a time, which leaves descriptors for the rest of the process. */
#define MAX_CALLS 128

typedef struct {
    pid_t pid;
    GByteArray *answer;
} Call;

static void set_text(char **place, const char *text)
{
    g_free(*place);
    *place = g_utf8_make_valid(text, -1);
}

static void set_problem(DrtRunningProgram *program, GError *error)
{
    set_text(&program->problem, error->message);
    g_error_free(error);
}

static gboolean take_presence(DrtRunningProgram *program, const DrtMessageHeader *header)
{
    const DrtPresenceMessage *presence = (const void *)(header + 1);
    const char *texts[2];
    if (!drt_message_split_texts(header, sizeof *presence, texts, G_N_ELEMENTS(texts)))
        return FALSE;

    const double rate =
        presence->span_ns > 0 ? presence->frames * 1e9 / (double)presence->span_ns : NAN;
    const gboolean presents = presence->presents != 0;
    const gboolean is_faster = !isnan(rate) && !(rate <= program->frames_per_s);
    program->is_recorded |= presence->is_recorded != 0;
    /* A device that only serves another API is described when that API has no agent. */
    const gboolean serves = presence->serves != 0;
    const int order = serves != program->serves       ? program->serves - serves
                      : presents != program->presents ? presents - program->presents
                                                      : is_faster;
    if (!*program->api || order > 0) {
        program->serves = serves;
        set_text(&program->api, texts[0]);
        set_text(&program->device, texts[1]);
        program->frames_per_s = rate;
        program->presents = presents;
    }
    return TRUE;
}

static gboolean take_first(DrtRunningProgram *program, const DrtMessageHeader *header)
{
    /* A HELLO begins as a REFUSAL does. */
    const DrtRefusalMessage *body = (const void *)(header + 1);
    const char *name = NULL;
    if ((header->type != DRT_MESSAGE_HELLO && header->type != DRT_MESSAGE_REFUSAL) ||
        header->size_bytes < sizeof *header + sizeof *body)
        return FALSE;
    if (header->type == DRT_MESSAGE_REFUSAL || body->magic != DRT_WIRE_MAGIC ||
        body->version != DRT_WIRE_VERSION) {
        set_problem(program, drt_attach_error_new_refused(program->pid, body));
        return TRUE;
    }
    if (!drt_message_split_texts(header, sizeof(DrtHelloMessage), &name, 1))
        return FALSE;
    set_text(&program->name, name);
    return TRUE;
}

void drt_read_roll_answer(DrtRunningProgram *program, const GByteArray *answer)
{
    if (answer->len == 0)
        set_problem(program, drt_attach_error_new_silent(program->pid));
    for (guint at = 0; at < answer->len && !program->problem;) {
        const DrtMessageHeader *header = drt_message_at(answer, at);
        if (header &&
            (at == 0 ? take_first(program, header)
                     : header->type == DRT_MESSAGE_PRESENCE && take_presence(program, header)))
            at += header->size_bytes;
        else
            set_problem(program, drt_attach_error_new_refused(program->pid, NULL));
    }
}

/* FALSE once the answer is whole, or too long to be one. */
static gboolean receive(int fd, GByteArray *answer)
{
    guint8 bytes[16 << 10];
    const ssize_t count = read(fd, bytes, sizeof bytes);
    if (count > 0)
        g_byte_array_append(answer, bytes, count);
    return count > 0 ? answer->len < MAX_ANSWER_BYTES
                     : count < 0 && (errno == EAGAIN || errno == EINTR);
}

static void listen_to_all(const Call *calls, struct pollfd *fds, guint count)
{
    const gint64 until_us = g_get_monotonic_time() + PATIENCE_US;
    for (guint open = count; open > 0;) {
        const gint64 left_ms = (until_us - g_get_monotonic_time()) / 1000;
        const gboolean is_late = poll(fds, count, (int)MAX(left_ms, 0)) <= 0 && left_ms <= 0;
        for (guint i = 0; i < count; i++) {
            if (fds[i].fd >= 0 &&
                (is_late || (fds[i].revents && !receive(fds[i].fd, calls[i].answer)))) {
                close(fds[i].fd);
                fds[i].fd = -1;
                open--;
            }
        }
    }
}

/* Returns the names that are left. */
static GStrv call_some(GStrv sockets, GPtrArray *programs)
{
    g_autoptr(GByteArray) greeting = g_byte_array_new();
    drt_append_greeting(greeting, DRT_PURPOSE_LIST);
    Call calls[MAX_CALLS];
    struct pollfd fds[MAX_CALLS];
    guint count = 0;
    for (; *sockets && count < MAX_CALLS; sockets++) {
        struct ucred peer;
        const int fd = drt_connect_to(*sockets, &peer);
        if (fd >= 0 && peer.uid == geteuid() && peer.pid > 0 && peer.pid != getpid()) {
            send(fd, greeting->data, greeting->len, MSG_NOSIGNAL);
            calls[count] = (Call){peer.pid, g_byte_array_new()};
            fds[count++] = (struct pollfd){fd, POLLIN};
        } else if (fd >= 0) {
            close(fd);
        }
    }

    listen_to_all(calls, fds, count);
    for (guint i = 0; i < count; i++) {
        g_autoptr(GByteArray) answer = calls[i].answer;
        if (!drt_process_is_alive(calls[i].pid))
            continue;
        /* A process has an agent for each API that it uses. */
        DrtRunningProgram *program = drt_find_running_program(programs, calls[i].pid);
        if (!program) {
            program = drt_running_program_new(calls[i].pid);
            g_ptr_array_add(programs, program);
        }
        program->has_agent = TRUE;
        drt_read_roll_answer(program, answer);
    }
    return sockets;
}

void drt_call_roll(GStrv sockets, GPtrArray *programs)
{
    while (*sockets)
        sockets = call_some(sockets, programs);
}

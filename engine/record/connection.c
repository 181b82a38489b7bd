#include "engine/record/connection.h"

#include "engine/record/greeting.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* Many messages long, so that the unfinished one at its end is seldom moved. */
#define BUFFER_BYTES (4u << 20)

DrtConnection *drt_connection_new(int fd, pid_t pid, DrtSink *sink, int64_t origin_ns,
                                  DrtMeeting meeting)
{
    DrtConnection *self = g_new0(DrtConnection, 1);
    self->fd = fd;
    self->capacity_bytes = BUFFER_BYTES;
    self->buffer = g_malloc(self->capacity_bytes);
    drt_decoder_init(&self->decoder, sink, origin_ns, pid, meeting);
    self->has_unsent_greeting = meeting == DRT_MEETING_CALLED;
    /* Its first frame is one anyway: this only ends its wait. */
    self->wants_detail = meeting == DRT_MEETING_AWAITED;
    return self;
}

void drt_connection_free(DrtConnection *self)
{
    close(self->fd);
    drt_decoder_finish(&self->decoder);
    g_clear_pointer(&self->outgoing, g_bytes_unref);
    g_free(self->buffer);
    g_free(self);
}

/* Before the rest of a message comes, while there is little to move. The buffer grows with what
 * has arrived, never with what a header claims. */
static void make_room(DrtConnection *self, size_t message_bytes)
{
    if (self->start == self->end || self->start + message_bytes > self->capacity_bytes) {
        if (self->start > 0)
            memmove(self->buffer, self->buffer + self->start, self->end - self->start);
        self->end -= self->start;
        self->start = 0;
    }
    if (self->end == self->capacity_bytes) {
        self->capacity_bytes *= 2;
        self->buffer = g_realloc(self->buffer, self->capacity_bytes);
    }
}

DrtReadResult drt_connection_read(DrtConnection *self, GError **error)
{
    ssize_t count = read(self->fd, self->buffer + self->end, self->capacity_bytes - self->end);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return DRT_READ_NOTHING;
    /* A process that is killed may leave half a message. That is no fault of its agent. */
    if (count <= 0)
        return DRT_READ_CLOSED;
    self->end += count;

    size_t next_bytes = sizeof(DrtMessageHeader);
    while (self->end - self->start >= sizeof(DrtMessageHeader)) {
        DrtMessageHeader *header = (DrtMessageHeader *)(self->buffer + self->start);
        if (!drt_decoder_check_header(&self->decoder, header, error))
            return DRT_READ_CLOSED;
        if (self->end - self->start < header->size_bytes) {
            next_bytes = header->size_bytes;
            break;
        }
        if (!drt_decoder_take(&self->decoder, header, error))
            return DRT_READ_CLOSED;
        self->start += header->size_bytes;
    }
    make_room(self, next_bytes);
    return DRT_READ_SOME;
}

void drt_connection_shut(DrtConnection *self)
{
    shutdown(self->fd, SHUT_RD);
}

static GBytes *take_unsent(DrtConnection *self, const DrtWishes *wishes)
{
    if (!self->has_unsent_greeting && !self->unsent_settings && !self->has_unsent_choice &&
        !self->wants_detail)
        return drt_overlays_take_picture(self->decoder.sink->overlays, &self->decoder);

    GByteArray *messages = g_byte_array_new();
    if (self->has_unsent_greeting)
        drt_append_greeting(messages, DRT_PURPOSE_RECORD);
    for (uint32_t id = 0; id < DRT_SETTING_COUNT; id++) {
        const DrtSettingMessage setting = {id, wishes->settings[id]};
        if (self->unsent_settings >> id & 1)
            drt_append_message(messages, DRT_MESSAGE_SETTING, &setting, sizeof setting);
    }
    if (self->has_unsent_choice)
        drt_append_message(messages, DRT_MESSAGE_CHOOSE_COUNTERS, wishes->choice,
                           strlen(wishes->choice) + 1);
    if (self->wants_detail)
        drt_append_message(messages, DRT_MESSAGE_TAKE_DETAIL, NULL, 0);
    self->has_unsent_greeting = self->has_unsent_choice = self->wants_detail = FALSE;
    self->unsent_settings = 0;
    return g_byte_array_free_to_bytes(messages);
}

void drt_connection_send(DrtConnection *self, const DrtWishes *wishes)
{
    /* Of a launched agent, only HELLO shows that it will understand. */
    while (self->decoder.process || self->decoder.meeting != DRT_MEETING_LAUNCHED) {
        g_autoptr(GBytes) message =
            self->outgoing ? g_steal_pointer(&self->outgoing) : take_unsent(self, wishes);
        if (!message)
            return;
        const size_t size_bytes = g_bytes_get_size(message);
        ssize_t sent = send(self->fd, g_bytes_get_data(message, NULL), size_bytes, MSG_NOSIGNAL);
        /* An agent that has stopped listening may still have much to say. */
        if (sent < 0 && errno != EAGAIN)
            return;
        sent = MAX(sent, 0);
        if ((size_t)sent < size_bytes) {
            self->outgoing = g_bytes_new_from_bytes(message, sent, size_bytes - sent);
            return;
        }
    }
}

#include "engine/record/connection.h"

#include "engine/record/greeting.h"
#include "engine/record/messages.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <unistd.h>

/* A read takes this much, or else the rest of one long message, so that it is decoded while it is
 * still in the processor's cache. */
#define READ_BYTES (128u << 10)

DrtConnection *drt_connection_new(int fd, pid_t pid, DrtSink *sink, int64_t origin_ns,
                                  DrtMeeting meeting)
{
    DrtConnection *self = g_new0(DrtConnection, 1);
    self->fd = fd;
    self->capacity_bytes = READ_BYTES;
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

static const DrtMessageHeader *get_begun_message(const DrtConnection *self)
{
    return self->held_bytes >= sizeof(DrtMessageHeader) ? (const void *)self->buffer : NULL;
}

/* The buffer grows with what has arrived, never with what a header claims. */
static size_t make_room(DrtConnection *self)
{
    if (self->held_bytes == self->capacity_bytes) {
        self->capacity_bytes *= 2;
        self->buffer = g_realloc(self->buffer, self->capacity_bytes);
    }
    const DrtMessageHeader *begun = get_begun_message(self);
    const size_t wanted_bytes = MAX(READ_BYTES, begun ? begun->size_bytes + sizeof *begun : 0);
    return MIN(wanted_bytes, self->capacity_bytes) - self->held_bytes;
}

DrtReadResult drt_connection_read(DrtConnection *self, GError **error)
{
    const size_t room_bytes = make_room(self);
    ssize_t count = read(self->fd, self->buffer + self->held_bytes, room_bytes);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return DRT_READ_NOTHING;
    /* Half a message is no fault of the agent's: it waits for us for only a second. */
    if (count <= 0 && self->held_bytes && self->decoder.process && !self->is_shut)
        drt_sink_add_note(self->decoder.sink, 0,
                          _("The last frames are missing: the program ended before all that it "
                            "had measured could be saved."));
    if (count <= 0)
        return DRT_READ_CLOSED;
    self->held_bytes += count;

    char *next = self->buffer;
    while (self->held_bytes >= sizeof(DrtMessageHeader)) {
        DrtMessageHeader *header = (DrtMessageHeader *)next;
        if (!drt_decoder_check_header(&self->decoder, header, error))
            return DRT_READ_CLOSED;
        if (self->held_bytes < header->size_bytes)
            break;
        if (!drt_decoder_take(&self->decoder, header, error))
            return DRT_READ_CLOSED;
        self->held_bytes -= header->size_bytes;
        next += header->size_bytes;
    }
    if (next != self->buffer)
        memmove(self->buffer, next, self->held_bytes);
    return DRT_READ_SOME;
}

void drt_connection_shut(DrtConnection *self)
{
    self->is_shut = TRUE;
    shutdown(self->fd, SHUT_RD);
}

static GBytes *take_unsent(DrtConnection *self, const DrtWishes *wishes)
{
    const DrtMessageHeader yield = {sizeof yield, DRT_MESSAGE_YIELD,
                                    drt_decoder_take_inner(&self->decoder)};
    if (yield.stream)
        return g_bytes_new(&yield, sizeof yield);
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

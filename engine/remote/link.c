#include "engine/remote/link.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define MAGIC 0x4c545244u /* "DRTL" */
#define MAX_CHANGES_BYTES (256u << 20)
#define MAX_OTHER_BYTES (16u << 20)
#define ROOM_BYTES (64u << 20)
#define READ_BYTES (64u << 10)

typedef struct {
    uint32_t magic;
    uint32_t type;
    uint64_t size_bytes; /* of the body */
} Header;

struct DrtLink {
    int in_fd;
    GByteArray *incoming;
    guint taken_bytes;
    gint64 heard_at_us;

    int out_fd; /* the writing thread's */
    GMutex lock;
    GCond changed;
    GQueue outgoing; /* of GBytes */
    size_t outgoing_bytes;
    gboolean has_given_up;
};

static void clear_link(gpointer data)
{
    DrtLink *self = data;
    g_queue_clear_full(&self->outgoing, (GDestroyNotify)g_bytes_unref);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
}

static GBytes *wait_for_outgoing(DrtLink *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->has_given_up && self->outgoing.length == 0)
        g_cond_wait(&self->changed, &self->lock);
    if (self->has_given_up)
        return NULL;
    GBytes *bytes = g_queue_pop_head(&self->outgoing);
    self->outgoing_bytes -= g_bytes_get_size(bytes);
    g_cond_broadcast(&self->changed);
    return bytes;
}

static gboolean write_all(int fd, GBytes *bytes)
{
    size_t left_bytes;
    const char *at = g_bytes_get_data(bytes, &left_bytes);
    while (left_bytes > 0) {
        const ssize_t count = write(fd, at, left_bytes);
        if (count < 0 && errno != EINTR)
            return FALSE;
        at += MAX(count, 0);
        left_bytes -= MAX(count, 0);
    }
    return TRUE;
}

static gpointer run(gpointer data)
{
    DrtLink *self = data;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* SIGPIPE, and those that are meant for others */
    for (GBytes *bytes; (bytes = wait_for_outgoing(self)); g_bytes_unref(bytes)) {
        if (!write_all(self->out_fd, bytes))
            drt_link_give_up(self);
    }
    close(self->out_fd);
    g_atomic_rc_box_release_full(self, clear_link);
    return NULL;
}

DrtLink *drt_link_new(int in_fd, int out_fd, const void *read, size_t read_bytes)
{
    DrtLink *self = g_atomic_rc_box_new0(DrtLink);
    self->in_fd = in_fd;
    self->out_fd = out_fd;
    self->incoming = g_byte_array_append(g_byte_array_new(), read, read_bytes);
    self->heard_at_us = g_get_monotonic_time();
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    g_thread_unref(g_thread_new("drt-link", run, g_atomic_rc_box_acquire(self)));
    return self;
}

void drt_link_free(DrtLink *self)
{
    drt_link_give_up(self);
    close(self->in_fd);
    g_byte_array_unref(self->incoming);
    g_atomic_rc_box_release_full(self, clear_link);
}

void drt_link_send(DrtLink *self, DrtLinkType type, GVariant *body)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(body ? body : g_variant_new("()"));
    g_return_if_fail(g_variant_is_of_type(value, G_VARIANT_TYPE(drt_link_shapes[type])));
    const size_t size_bytes = sizeof(Header) + g_variant_get_size(value);
    Header *header = g_malloc(size_bytes);
    *header = (Header){MAGIC, type, g_variant_get_size(value)};
    g_variant_store(value, header + 1);
    g_autoptr(GBytes) bytes = g_bytes_new_take(header, size_bytes);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->has_given_up)
        return;
    g_queue_push_tail(&self->outgoing, g_steal_pointer(&bytes));
    self->outgoing_bytes += size_bytes;
    g_cond_broadcast(&self->changed);
}

gboolean drt_link_has_room(DrtLink *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->outgoing_bytes <= ROOM_BYTES;
}

void drt_link_wait_for_room(DrtLink *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->has_given_up && self->outgoing_bytes > ROOM_BYTES)
        g_cond_wait(&self->changed, &self->lock);
}

void drt_link_give_up(DrtLink *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->has_given_up = TRUE;
    g_cond_broadcast(&self->changed);
}

static DrtLinkResult take_message(DrtLink *self, DrtLinkType *type, GVariant **body)
{
    const size_t held_bytes = self->incoming->len - self->taken_bytes;
    Header header;
    if (held_bytes < sizeof header)
        return DRT_LINK_GOT_NOTHING;
    const guint8 *start = self->incoming->data + self->taken_bytes;
    memcpy(&header, start, sizeof header);
    if (header.magic != MAGIC || header.type >= DRT_LINK_TYPE_COUNT ||
        header.size_bytes > (header.type == DRT_LINK_CHANGES ? MAX_CHANGES_BYTES : MAX_OTHER_BYTES))
        return DRT_LINK_GOT_NONSENSE;
    if (held_bytes - sizeof header < header.size_bytes)
        return DRT_LINK_GOT_NOTHING;

    g_autoptr(GBytes) bytes = g_bytes_new(start + sizeof header, header.size_bytes);
    g_autoptr(GVariant) value = g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(drt_link_shapes[header.type]), bytes, FALSE));
    /* In any other form its parts could overlap, and so unfold to any size. */
    if (!g_variant_is_normal_form(value))
        return DRT_LINK_GOT_NONSENSE;
    self->taken_bytes += sizeof header + header.size_bytes;
    *type = header.type;
    *body = g_steal_pointer(&value);
    return DRT_LINK_GOT_MESSAGE;
}

DrtLinkResult drt_link_receive(DrtLink *self, DrtLinkType *type, GVariant **body)
{
    DrtLinkResult result;
    while ((result = take_message(self, type, body)) == DRT_LINK_GOT_NOTHING &&
           poll(&(struct pollfd){self->in_fd, POLLIN}, 1, 0) > 0) {
        guint8 bytes[READ_BYTES];
        const ssize_t count = read(self->in_fd, bytes, sizeof bytes);
        if (count <= 0)
            return count < 0 && errno == EINTR ? DRT_LINK_GOT_NOTHING : DRT_LINK_GOT_END;
        if (self->taken_bytes > 0)
            g_byte_array_remove_range(self->incoming, 0, self->taken_bytes);
        self->taken_bytes = 0;
        g_byte_array_append(self->incoming, bytes, count);
        self->heard_at_us = g_get_monotonic_time();
    }
    return result;
}

int drt_link_get_fd(const DrtLink *self)
{
    return self->in_fd;
}

gint64 drt_link_get_silence_us(const DrtLink *self)
{
    return g_get_monotonic_time() - self->heard_at_us;
}

#include "engine/record/source-calls.h"

#define MAX_MESSAGE_BYTES (256u << 20)

gboolean drt_source_send(GIOStream *peer, GVariant *message, GError **error)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(message);
    GOutputStream *out = g_io_stream_get_output_stream(peer);
    const uint64_t size_bytes = g_variant_get_size(owned);
    return g_output_stream_write_all(out, &size_bytes, sizeof size_bytes, NULL, NULL, error) &&
           g_output_stream_write_all(out, g_variant_get_data(owned), size_bytes, NULL, NULL, error);
}

static gboolean read_whole(GIOStream *peer, void *bytes, size_t size_bytes, GError **error)
{
    size_t count = 0;
    return g_input_stream_read_all(g_io_stream_get_input_stream(peer), bytes, size_bytes, &count,
                                   NULL, error) &&
           count == size_bytes;
}

GVariant *drt_source_receive(GIOStream *peer, const char *type, GError **error)
{
    uint64_t size_bytes = 0;
    if (!read_whole(peer, &size_bytes, sizeof size_bytes, error) || size_bytes > MAX_MESSAGE_BYTES)
        return NULL;
    g_autofree void *bytes = g_malloc(size_bytes);
    if (!read_whole(peer, bytes, size_bytes, error))
        return NULL;
    g_autoptr(GBytes) data = g_bytes_new_take(g_steal_pointer(&bytes), size_bytes);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), data, FALSE));
}

GSocketConnection *drt_source_connect(int fd, GError **error)
{
    g_autoptr(GSocket) socket = g_socket_new_from_fd(fd, error);
    return socket ? g_socket_connection_factory_create_connection(socket) : NULL;
}

#include "engine/agent/packet.h"

#include <string.h>

static bool append_bytes(DrtBytes *bytes, const void *data, size_t size_bytes)
{
    if (!size_bytes)
        return true;
    char *copy = drt_array_add(bytes, size_bytes);
    return copy && memcpy(copy, data, size_bytes);
}

static bool append_row(DrtBytes *bytes, const DrtRow *row)
{
    char *body = drt_array_add(bytes, drt_row_get_packed_bytes(row));
    if (body)
        drt_row_pack(row, body);
    return body;
}

bool drt_packet_append(DrtBytes *bytes, const DrtPacket *packet)
{
    static const char padding[8];
    size_t start = bytes->count;
    bool fits = drt_array_add(bytes, sizeof(DrtMessageHeader)) &&
                append_bytes(bytes, packet->body, packet->body_bytes) &&
                append_bytes(bytes, packet->tail, packet->tail_bytes) &&
                (!packet->row || append_row(bytes, packet->row));
    for (size_t i = 0; fits && i < DRT_COUNT(packet->texts) && packet->texts[i]; i++)
        fits = drt_bytes_add_text(bytes, packet->texts[i]);
    size_t size_bytes = DRT_ALIGN8(bytes->count - start);
    if (!fits || !append_bytes(bytes, padding, start + size_bytes - bytes->count)) {
        bytes->count = start;
        return false;
    }
    DrtMessageHeader header = {size_bytes, packet->type, packet->stream};
    memcpy(bytes->at + start, &header, sizeof header);
    return true;
}

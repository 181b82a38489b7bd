#include "engine/record/messages.h"

void drt_append_message(GByteArray *to, DrtMessageType type, const void *body, size_t body_bytes)
{
    static const guint8 zeros[8];
    const size_t padding_bytes = -body_bytes % 8;
    const DrtMessageHeader header = {sizeof header + body_bytes + padding_bytes, type};
    g_byte_array_append(to, (const guint8 *)&header, sizeof header);
    g_byte_array_append(to, body ? body : zeros, body_bytes);
    g_byte_array_append(to, zeros, padding_bytes);
}

const DrtMessageHeader *drt_message_at(const GByteArray *bytes, size_t offset)
{
    const size_t left_bytes = bytes->len - offset;
    if (left_bytes < sizeof(DrtMessageHeader))
        return NULL;
    const DrtMessageHeader *header = (const void *)(bytes->data + offset);
    return header->size_bytes >= sizeof *header && header->size_bytes <= left_bytes &&
                   header->size_bytes % 8 == 0
               ? header
               : NULL;
}

bool drt_message_split_texts(const DrtMessageHeader *header, size_t body_bytes, const char **texts,
                             int count)
{
    if (header->size_bytes < sizeof *header + body_bytes)
        return false;
    const char *at = (const char *)(header + 1) + body_bytes;
    const char *end = (const char *)header + header->size_bytes;
    for (int i = 0; i < count; i++) {
        const char *nul = memchr(at, '\0', MIN((size_t)(end - at), DRT_MAX_TEXT_BYTES));
        if (!nul)
            return false;
        texts[i] = at;
        at = nul + 1;
    }
    return true;
}

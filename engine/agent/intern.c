#include "engine/agent/intern.h"

#include "engine/agent/hash.h"

#define MAX_ENTRIES 32768
#define MAX_BYTES (2 << 20)

void drt_strings_finish(DrtStrings *strings)
{
    strings->forgotten += strings->entries.count;
    drt_array_finish(&strings->entries);
    drt_array_finish(&strings->buckets);
    drt_array_finish(&strings->bytes);
}

void drt_strings_trim(DrtStrings *strings)
{
    if (strings->entries.count > MAX_ENTRIES || strings->bytes.count > MAX_BYTES)
        drt_strings_finish(strings);
}

/* The key's bucket, or the free one where it belongs. */
static uint32_t *probe(DrtStrings *strings, uint32_t hash, const void *key, size_t key_bytes)
{
    size_t mask = strings->buckets.count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        uint32_t *bucket = &strings->buckets.at[i];
        if (!*bucket)
            return bucket;
        const DrtStringEntry *entry = &strings->entries.at[*bucket - 1];
        if (entry->hash == hash && entry->key_bytes == key_bytes &&
            !memcmp(strings->bytes.at + entry->key_offset, key, key_bytes))
            return bucket;
    }
}

static bool make_room(DrtStrings *strings)
{
    if (strings->entries.count * 2 < strings->buckets.count)
        return true;
    if (!drt_array_add(&strings->buckets, DRT_MAX(strings->buckets.count, 256)))
        return false;
    memset(strings->buckets.at, 0, strings->buckets.count * sizeof *strings->buckets.at);
    for (size_t i = 0; i < strings->entries.count; i++) {
        const DrtStringEntry *entry = &strings->entries.at[i];
        *probe(strings, entry->hash, strings->bytes.at + entry->key_offset, entry->key_bytes) =
            i + 1;
    }
    return true;
}

static uint32_t intern(DrtStrings *strings, const void *key, size_t key_bytes,
                       const DrtDetail *detail)
{
    if (!make_room(strings))
        return 0;
    uint32_t hash = drt_hash_bytes(0, key, key_bytes);
    uint32_t *bucket = probe(strings, hash, key, key_bytes);
    if (*bucket)
        return strings->forgotten + *bucket;

    DrtStringEntry entry = {hash, strings->bytes.count, key_bytes, strings->bytes.count};
    char *copy = drt_array_add(&strings->bytes, key_bytes);
    if (!copy)
        return 0;
    memcpy(copy, key, key_bytes);
    if (detail) {
        char text[DRT_MAX_TEXT_BYTES] = "";
        detail->describe(detail->data, detail->size_bytes, text, sizeof text);
        entry.text_offset = strings->bytes.count;
        if (!drt_bytes_add_text(&strings->bytes, text))
            return 0;
    }
    if (!drt_array_push(&strings->entries, entry))
        return 0;
    *bucket = strings->entries.count;

    DrtStringMessage message = {strings->forgotten + *bucket};
    drt_connection_send(strings->connection,
                        &(DrtPacket){DRT_MESSAGE_STRING, strings->stream, DRT_BODY(message),
                                     .texts = {strings->bytes.at + entry.text_offset}});
    if (detail && detail->send_rows)
        detail->send_rows(detail, strings, message.id);
    return message.id;
}

uint32_t drt_strings_intern(DrtStrings *strings, const char *text)
{
    return text && *text ? intern(strings, text, strlen(text) + 1, NULL) : 0;
}

uint32_t drt_strings_intern_detail(DrtStrings *strings, const DrtDetail *detail)
{
    return intern(strings, detail, sizeof *detail + detail->size_bytes, detail);
}

const char *drt_strings_get_text(const DrtStrings *strings, uint32_t id)
{
    return strings->bytes.at + strings->entries.at[id - strings->forgotten - 1].text_offset;
}

#include "engine/session/string-writer.h"

#define CACHED_STRINGS 4096
#define BLOCK_BYTES (64u << 10)

enum {
    COLUMN_SHARED, /* bytes that begin the one before, too */
    COLUMN_LENGTH, /* of the rest */
    COLUMN_TEXT,
    COLUMNS
};

typedef struct {
    uint32_t id;
    char *text;
} CachedString;

struct DrtStringWriter {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;
    uint32_t row_limit;

    /* The block that is filling. */
    GByteArray *texts; /* each with its NUL */
    uint32_t ends[DRT_STRING_BLOCK];
    uint32_t first_id;
    uint32_t count;
    uint32_t frame;
    bool changed;

    CachedString *cache; /* from the first that is read back */
};

DrtStringWriter *drt_string_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                       uint32_t row_limit)
{
    DrtStringWriter *self = g_new(DrtStringWriter, 1);
    *self = (DrtStringWriter){database, packer, stream, row_limit, g_byte_array_new()};
    return self;
}

void drt_string_writer_free(DrtStringWriter *self)
{
    for (size_t i = 0; self->cache && i < CACHED_STRINGS; i++)
        g_free(self->cache[i].text);
    g_free(self->cache);
    g_byte_array_unref(self->texts);
    g_free(self);
}

static const char *get_held(const DrtStringWriter *self, uint32_t index)
{
    return (const char *)self->texts->data + (index ? self->ends[index - 1] : 0);
}

void drt_string_writer_save(DrtStringWriter *self)
{
    if (!self->changed)
        return;
    self->changed = false;
    uint8_t *to[COLUMNS];
    drt_packer_begin(self->packer, to, COLUMNS);
    const char *previous = "";
    for (uint32_t i = 0; i < self->count; previous = get_held(self, i++)) {
        const char *text = get_held(self, i);
        size_t shared = 0;
        while (text[shared] && text[shared] == previous[shared])
            shared++;
        size_t rest = get_held(self, i + 1) - text - 1 - shared;
        drt_put_unsigned(&to[COLUMN_SHARED], shared);
        drt_put_unsigned(&to[COLUMN_LENGTH], rest);
        to[COLUMN_TEXT] = mempcpy(to[COLUMN_TEXT], text + shared, rest);
    }
    const GByteArray *blob = drt_packer_end(self->packer, to, COLUMNS);
    DrtQuery query =
        DRT_QUERY(self->database, "REPLACE INTO string_blocks VALUES (? << 32 | ?,?,?,?)",
                  self->stream, self->first_id, self->count, self->frame);
    drt_query_bind_blob(&query, blob->data, blob->len);
    DRT_RUN(query);
}

void drt_string_writer_add(DrtStringWriter *self, uint32_t id, const char *text, uint32_t frame)
{
    if (id < self->row_limit) {
        DRT_RUN(DRT_QUERY(self->database, "INSERT OR IGNORE INTO strings VALUES (? << 32 | ?, ?)",
                          self->stream, id),
                text);
        return;
    }
    if (id != self->first_id + self->count || self->count == DRT_STRING_BLOCK ||
        self->texts->len >= BLOCK_BYTES) {
        drt_string_writer_save(self);
        g_byte_array_set_size(self->texts, 0);
        self->first_id = id;
        self->count = 0;
        self->frame = frame;
    }
    g_byte_array_append(self->texts, (const uint8_t *)text, strnlen(text, BLOCK_BYTES) + 1);
    self->texts->data[self->texts->len - 1] = '\0';
    self->ends[self->count++] = self->texts->len;
    self->changed = true;
}

static char *read_back(DrtStringWriter *self, uint32_t id)
{
    g_autoptr(GStringChunk) pool = g_string_chunk_new(1024);
    g_auto(DrtQuery) query = DRT_QUERY(
        self->database, "SELECT text FROM strings WHERE key = ? << 32 | ?", self->stream, id);
    if (drt_query_step(&query))
        return g_strdup(drt_query_read_text(&query, pool));
    DrtUnpacker *unpacker = drt_unpacker_new();
    DrtStringBlock block;
    drt_string_block_read(&block, self->database, unpacker, self->stream, id, pool);
    drt_unpacker_free(unpacker);
    return g_strdup(block.count ? block.texts[id - block.first_id] : "");
}

const char *drt_string_writer_get(DrtStringWriter *self, uint32_t id)
{
    if (!id)
        return "";
    const char *held =
        id - self->first_id < self->count ? get_held(self, id - self->first_id) : NULL;
    if (held && g_utf8_validate(held, -1, NULL))
        return held;
    if (!self->cache)
        self->cache = g_new0(CachedString, CACHED_STRINGS);
    CachedString *cached = &self->cache[id % CACHED_STRINGS];
    if (cached->id != id) {
        g_free(cached->text);
        *cached = (CachedString){id, held ? g_utf8_make_valid(held, -1) : read_back(self, id)};
    }
    return cached->text;
}

void drt_string_writer_trim(DrtStringWriter *self, uint32_t first_frame, uint32_t end_frame)
{
    DRT_RUN(DRT_QUERY(self->database,
                      "DELETE FROM string_blocks WHERE frame > ?2 AND key >= ?1 << 32 AND key "
                      "< " DRT_SQL_OLDEST_STRING("?3"),
                      self->stream, first_frame, end_frame));
}

static bool unpack_texts(DrtStringBlock *self, DrtBlobColumn *from, uint32_t count,
                         GStringChunk *pool)
{
    g_autofree char *text = g_malloc(BLOCK_BYTES);
    size_t length = 0;
    size_t total_bytes = 0;
    bool is_ascii = true;
    for (size_t i = 0; i < from[COLUMN_TEXT].size_bytes; i++)
        is_ascii &= from[COLUMN_TEXT].bytes[i] < 0x80;

    for (uint32_t i = 0; i < count; i++) {
        uint64_t shared = drt_take_unsigned(&from[COLUMN_SHARED]);
        uint64_t rest = drt_take_unsigned(&from[COLUMN_LENGTH]);
        DrtBlobColumn *bytes = &from[COLUMN_TEXT];
        if (shared > length || rest > BLOCK_BYTES - shared ||
            rest > bytes->size_bytes - bytes->at || total_bytes > BLOCK_BYTES)
            return false;
        memcpy(text + shared, bytes->bytes + bytes->at, rest);
        bytes->at += rest;
        length = shared + rest;
        total_bytes += length;
        g_autofree char *valid = is_ascii ? NULL : g_utf8_make_valid(text, (gssize)length);
        self->texts[i] = valid ? g_string_chunk_insert(pool, valid)
                               : g_string_chunk_insert_len(pool, text, (gssize)length);
    }
    return drt_columns_are_spent(from, COLUMNS);
}

bool drt_string_block_read(DrtStringBlock *self, DrtDatabase *database, DrtUnpacker *unpacker,
                           uint32_t stream, uint32_t id, GStringChunk *pool)
{
    self->count = 0;
    g_auto(DrtQuery) query = DRT_QUERY(database,
                                       "SELECT key, strings, data FROM string_blocks"
                                       " WHERE key BETWEEN ?1 << 32 AND ?1 << 32 | ?2"
                                       " ORDER BY key DESC LIMIT 1",
                                       stream, id);
    if (!drt_query_step(&query))
        return true;
    self->first_id = (uint32_t)drt_query_read_integer(&query);
    uint64_t count = drt_query_read_count(&query);
    if (id - self->first_id >= count)
        return true;
    size_t size_bytes;
    const void *blob = drt_query_read_blob(&query, &size_bytes);
    DrtBlobColumn from[COLUMNS];
    if (count > DRT_STRING_BLOCK || !drt_unpacker_open(unpacker, blob, size_bytes, from, COLUMNS) ||
        !unpack_texts(self, from, count, pool))
        return false;
    self->count = count;
    return true;
}

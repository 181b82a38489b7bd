#include "engine/session/rows.h"

#include "engine/session/reader.h"

#include <zstd.h>

DrtDatabase *drt_session_get_database(DrtSession *self)
{
    return &self->database;
}

GBytes *drt_session_dup_blob(DrtSession *self, int64_t id)
{
    if (!id)
        return NULL;
    g_auto(DrtQuery) query =
        DRT_SELECT(self, "SELECT size_bytes, data FROM blobs WHERE id = ?", id);
    uint64_t size_bytes = drt_query_step(&query) ? drt_query_read_count(&query) : UINT64_MAX;
    if (size_bytes <= DRT_MAX_CELL_BYTES) {
        size_t packed_bytes;
        const void *packed = drt_query_read_blob(&query, &packed_bytes);
        g_autofree void *content = g_malloc(size_bytes);
        if (ZSTD_decompress(content, size_bytes, packed, packed_bytes) == size_bytes)
            return g_bytes_new_take(g_steal_pointer(&content), size_bytes);
    }
    drt_session_fail_damaged(self);
    return NULL;
}

GData **drt_session_get_kept(DrtSession *self)
{
    return &self->kept;
}

#include "engine/agent/shelf.h"

#define MAX_KEPT_MB (sizeof(void *) == 8 ? 512u : 64u)

/* Otherwise 1 more than the serial of the recording that it was sent to. */
#define KEPT UINT64_MAX

bool drt_shelf_reserve(DrtShelf *shelf, DrtStream *stream, size_t size_bytes)
{
    if (shelf->kept_bytes + size_bytes <= MAX_KEPT_MB << 20) {
        shelf->kept_bytes += size_bytes;
        return true;
    }
    if (!stream->has_recorder)
        drt_stream_note(stream,
                        "Some shaders are missing: at most %u MB of them are kept in the program "
                        "for attaching later. Record it from its start to have them all.",
                        MAX_KEPT_MB);
    return false;
}

static size_t get_size_bytes(const DrtRow *row)
{
    return row->cells[__builtin_ctz(row->present)].number;
}

void drt_shelve(DrtShelf *shelf, DrtStream *stream, const DrtRow *row, bool keeps)
{
    uint64_t key = drt_hash_add(row->table, row->id) | 1;
    uint64_t sent = (uint64_t)stream->recorder_serial + 1;
    uint64_t fate = drt_map_get(&shelf->rows, key);
    if (fate == KEPT)
        return;
    if (keeps && drt_shelf_reserve(shelf, stream, get_size_bytes(row))) {
        drt_map_set(&shelf->rows, key, KEPT);
        drt_stream_keep_row(stream, row);
    } else if (stream->has_recorder && fate != sent) {
        drt_map_set(&shelf->rows, key, sent);
        drt_stream_send_row(stream, row);
    }
}

void drt_shelve_code(DrtShelf *shelf, DrtStream *stream, const DrtRow *row)
{
    DrtShaders wanted = stream->settings[DRT_SETTING_SHADERS];
    if (wanted != DRT_SHADERS_NONE && get_size_bytes(row) <= DRT_MAX_CELL_BYTES)
        drt_shelve(shelf, stream, row, wanted >= DRT_SHADERS_KEEP);
}

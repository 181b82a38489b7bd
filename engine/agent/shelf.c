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

static void shelve(DrtShelf *shelf, DrtStream *stream, const DrtRow *row, size_t size_bytes,
                   bool keeps)
{
    uint64_t key = drt_hash_add(row->table, row->id) | 1;
    uint64_t sent = (uint64_t)stream->recorder_serial + 1;
    uint64_t fate = drt_map_get(&shelf->rows, key);
    if (fate == KEPT)
        return;
    if (keeps && drt_shelf_reserve(shelf, stream, size_bytes)) {
        drt_map_set(&shelf->rows, key, KEPT);
        drt_stream_keep_row(stream, row);
    } else if (stream->has_recorder && fate != sent) {
        drt_map_set(&shelf->rows, key, sent);
        drt_stream_send_row(stream, row);
    }
}

uint64_t drt_shelve_code(DrtShelf *shelf, DrtStream *stream, const void *code, size_t size_bytes)
{
    DrtRow row = {DRT_TABLE_SHADER_CODE, drt_hash_bytes(0, code, size_bytes) | 1};
    drt_row_set_blob(&row, DRT_CODE_SPIRV, code, (int64_t)size_bytes);
    DrtShaders wanted = stream->settings[DRT_SETTING_SHADERS];
    if (wanted != DRT_SHADERS_NONE && size_bytes <= DRT_MAX_CELL_BYTES)
        shelve(shelf, stream, &row, size_bytes, wanted >= DRT_SHADERS_KEEP);
    return row.id;
}

uint64_t drt_shelve_state(DrtShelf *shelf, DrtStream *stream, const DrtLines *state)
{
    DrtRow row = {DRT_TABLE_PIPELINE_STATES};
    drt_row_set_lines(&row, DRT_STATE_TEXT, state);
    if (!row.present)
        return 0;
    row.id = drt_hash_bytes(0, state->bytes.at, state->bytes.count) | 1;
    shelve(shelf, stream, &row, state->bytes.count, true);
    return row.id;
}

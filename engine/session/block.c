#include "engine/session/block.h"

#include "engine/session/database.h"

enum {
    FRAME_START, /* from the previous end */
    FRAME_DURATION,
    FRAME_BUSY, /* plus 1, or 0 if unmeasured */
    FRAME_FLAGS,
    FRAME_MODE,
    FRAME_COLUMNS
};

const GByteArray *drt_block_pack_frames(DrtPacker *packer, const DrtFrameTime *frames)
{
    uint8_t *to[FRAME_COLUMNS];
    drt_packer_begin(packer, to, FRAME_COLUMNS);
    int64_t end_ns = 0;
    for (const DrtFrameTime *frame = frames; frame < frames + DRT_BLOCK_FRAMES; frame++) {
        drt_put_signed(&to[FRAME_START], frame->start_ns - end_ns);
        drt_put_unsigned(&to[FRAME_DURATION], frame->end_ns - frame->start_ns);
        drt_put_unsigned(&to[FRAME_BUSY],
                         frame->gpu_busy_ns == DRT_UNMEASURED ? 0 : frame->gpu_busy_ns + 1);
        *to[FRAME_FLAGS]++ = frame->flags;
        *to[FRAME_MODE]++ = frame->mode;
        end_ns = frame->end_ns;
    }
    return drt_packer_end(packer, to, FRAME_COLUMNS);
}

bool drt_block_unpack_frames(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                             DrtFrameTime *frames)
{
    DrtBlobColumn from[FRAME_COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, FRAME_COLUMNS))
        return false;
    int64_t end_ns = 0;
    for (DrtFrameTime *frame = frames; frame < frames + DRT_BLOCK_FRAMES; frame++) {
        frame->start_ns = drt_clamp_time(end_ns + drt_take_signed(&from[FRAME_START]));
        end_ns = frame->start_ns + drt_clamp_duration(drt_take_unsigned(&from[FRAME_DURATION]));
        frame->end_ns = end_ns;
        int64_t busy = drt_clamp_duration(drt_take_unsigned(&from[FRAME_BUSY]));
        frame->gpu_busy_ns = busy ? busy - 1 : DRT_UNMEASURED;
        frame->flags = drt_take_byte(&from[FRAME_FLAGS]);
        frame->mode = drt_take_byte(&from[FRAME_MODE]);
        if (frame->mode >= DRT_MODE_COUNT)
            return false;
    }
    return drt_columns_are_spent(from, FRAME_COLUMNS);
}

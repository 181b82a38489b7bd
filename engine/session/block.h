/* Blocks of events and of frame times: what they hold, and their coding as columns.
 *
 * A block decodes alone. All but the last of a track or a stream are full (or, in a flight
 * recording, leave indices unused), so an event's index or a frame's number gives its block.
 *
 * Private to engine/session. Pure functions: any thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/events.h"

#define DRT_BLOCK_FRAMES 1024u
#define DRT_QUEUE_BLOCK_EVENTS 65536u
#define DRT_THREAD_BLOCK_EVENTS 8192u

/* A queue's block spans several large frames, so that their arguments are stored once. */
static inline uint32_t drt_block_get_capacity(DrtTrackKind kind)
{
    return kind == DRT_TRACK_QUEUE ? DRT_QUEUE_BLOCK_EVENTS : DRT_THREAD_BLOCK_EVENTS;
}

const GByteArray *drt_block_pack_events(DrtPacker *packer, const DrtStoredEvent *events,
                                        uint32_t count);

/* False if the blob is damaged. Kinds, depths and times come back in range whatever it holds. */
bool drt_block_unpack_events(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                             DrtStoredEvent *events, uint32_t count);
bool drt_block_unpack_events_1(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                               DrtStoredEvent *events, uint32_t count); /* of format 1 */

/* Both take DRT_BLOCK_FRAMES frames. */
const GByteArray *drt_block_pack_frames(DrtPacker *packer, const DrtFrameTime *frames);
bool drt_block_unpack_frames(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                             DrtFrameTime *frames);

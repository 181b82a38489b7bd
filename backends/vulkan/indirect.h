/* The real arguments of indirect draws and dispatches, behind a setting.
 *
 * Buffers that may hold them are made able to be copied from. The program's own command buffer
 * then copies those of each listed command into room that belongs to its recording: right after a
 * dispatch, and after the pass for a draw, for which a secondary relies on its primary. That room
 * is one more list of the recording's queries, and comes back as they do.
 *
 * A recording is for the thread that records it, and once it has ended for the worker. */
#pragma once

#include "backends/vulkan/chain.h"
#include "backends/vulkan/slots.h"
#include "engine/agent/stream.h"

typedef struct DrtVkRecording DrtVkRecording;

typedef struct {
    DrtIndirectLayout layout;
    VkBuffer buffer;
    VkDeviceSize offset_bytes;
    uint32_t count; /* with a count buffer, the most */
    uint32_t stride_bytes;
    VkBuffer count_buffer;
    VkDeviceSize count_offset_bytes;

    uint32_t ordinal; /* among the recording's listed indirect commands, and its secondaries' */
    uint32_t copied_count;
    uint32_t slot; /* of the count, which the arguments follow */
} DrtVkFetch;

typedef struct {
    DRT_ARRAY(DrtVkFetch) fetches;
    size_t settled;                     /* those from here on wait for the end of the pass */
    DRT_ARRAY(uint8_t) commands;        /* of each ordinal */
    DRT_ARRAY(uint32_t) first_ordinals; /* of each secondary */
    bool has_failed;
} DrtVkFetches;

/* The setting counts only now, before any buffer is made. */
void drt_vk_init_fetching(DrtVkDevice *device, const DrtConfig *config);

/* Goes before a buffer is made, with a copy of its create-info. Returns whether the buffer is to be
 * entered in the device's indirect_buffers, with its size. */
bool drt_vk_allow_fetching(const DrtVkDevice *device, VkBufferCreateInfo *info,
                           DrtVkScratch *scratch);

void drt_vk_restart_fetches(DrtVkFetches *self);
void drt_vk_finish_fetches(DrtVkFetches *self);

/* Each goes after what it is about has been recorded: a listed command, a secondary, the end of a
 * pass. */
void drt_vk_fetch(DrtVkRecording *recording, uint8_t command, DrtVkFetch fetch);
void drt_vk_inherit_fetches(DrtVkRecording *recording, const DrtVkRecording *secondary);
void drt_vk_settle_fetches(DrtVkRecording *recording);

/* The back end's annotate(). */
void drt_vk_describe_fetched(DrtStream *stream, const DrtSubmission *submission,
                             const DrtEvent *events, size_t event_count, DrtRow *row,
                             DrtBytes *storage);

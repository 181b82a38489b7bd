#include "backends/vulkan/indirect.h"

#include "backends/vulkan/buffers.h"

#define SLOT_BYTES sizeof(uint64_t)
#define MAX_COMMAND_BYTES (128u << 10)
#define MAX_RECORDING_SLOTS (1u << 20)

bool drt_vk_allow_fetching(const DrtVkDevice *device, VkBufferCreateInfo *info,
                           DrtVkScratch *scratch)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR;
    if (!device->argument_slots || info->flags & VK_BUFFER_CREATE_PROTECTED_BIT)
        return false;
    const VkBufferUsageFlags2CreateInfoKHR *wider = drt_vk_chain_find(info->pNext, type);
    if (!((wider ? wider->usage : info->usage) & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT))
        return false;
    if (!wider) {
        info->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
        return true;
    }
    VkBufferUsageFlags2CreateInfoKHR *copy = drt_vk_chain_edit(scratch, &info->pNext, type);
    if (copy)
        copy->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    return copy;
}

void drt_vk_init_fetching(DrtVkDevice *device, const DrtConfig *config)
{
    if (config->values[DRT_SETTING_INDIRECT_ARGUMENTS])
        device->argument_slots =
            drt_vk_get_slot_kind(device, &(DrtVkSlotKind){.type = DRT_VK_MEMORY, .words = 1}, NULL);
}

void drt_vk_restart_fetches(DrtVkFetches *self)
{
    self->fetches.count = self->settled = self->commands.count = self->first_ordinals.count = 0;
    self->has_failed = false;
}

void drt_vk_finish_fetches(DrtVkFetches *self)
{
    drt_array_finish(&self->fetches);
    drt_array_finish(&self->commands);
    drt_array_finish(&self->first_ordinals);
}

static uint32_t get_item_bytes(const DrtVkFetch *fetch)
{
    return drt_indirect_count_words(fetch->layout) * sizeof(uint32_t);
}

/* How many items from an offset on lie in a buffer that can be copied from. */
static uint64_t count_in_buffer(DrtVkDevice *device, VkBuffer buffer, VkDeviceSize offset_bytes,
                                uint32_t item_bytes, uint32_t stride_bytes)
{
    uint64_t size_bytes = drt_map_get(&device->indirect_buffers, (uint64_t)buffer);
    if (offset_bytes > size_bytes || size_bytes - offset_bytes < item_bytes)
        return 0;
    return (DRT_MIN(size_bytes - offset_bytes, MAX_COMMAND_BYTES) - item_bytes) / stride_bytes + 1;
}

void drt_vk_fetch(DrtVkRecording *recording, uint8_t command, DrtVkFetch fetch)
{
    DrtVkFetches *self = &recording->fetches;
    DrtVkDevice *device = recording->device;
    if (!device->argument_slots)
        return;
    fetch.ordinal = self->commands.count;
    self->has_failed |= !drt_array_push(&self->commands, command);

    /* With one draw the stride is ignored. */
    if (fetch.count <= 1 || fetch.stride_bytes < get_item_bytes(&fetch))
        fetch.stride_bytes = get_item_bytes(&fetch);
    fetch.copied_count =
        DRT_MIN(fetch.count, count_in_buffer(device, fetch.buffer, fetch.offset_bytes,
                                             get_item_bytes(&fetch), fetch.stride_bytes));
    if (!fetch.copied_count ||
        (fetch.count_buffer &&
         !count_in_buffer(device, fetch.count_buffer, fetch.count_offset_bytes, sizeof(uint32_t),
                          sizeof(uint32_t))))
        return;
    drt_array_push(&self->fetches, fetch);
    drt_vk_settle_fetches(recording);
}

void drt_vk_inherit_fetches(DrtVkRecording *recording, const DrtVkRecording *secondary)
{
    DrtVkFetches *self = &recording->fetches;
    const DrtVkFetches *inner = &secondary->fetches;
    if (!recording->device->argument_slots)
        return;
    uint32_t first = self->commands.count;
    self->has_failed |= inner->has_failed || !drt_array_push(&self->first_ordinals, first);
    for (size_t i = 0; i < inner->commands.count; i++)
        self->has_failed |= !drt_array_push(&self->commands, inner->commands.at[i]);
    /* A pass that is suspended in one buffer and ends in another has no place for the copies. */
    if (!secondary->base.state.options.inherits_pass) {
        self->fetches.count = self->settled;
        return;
    }
    for (size_t i = 0; i < inner->fetches.count; i++) {
        DrtVkFetch fetch = inner->fetches.at[i];
        fetch.ordinal += first;
        drt_array_push(&self->fetches, fetch);
    }
}

static void add_barrier(const DrtVkRecording *recording, VkPipelineStageFlags from,
                        VkPipelineStageFlags to, VkAccessFlags access)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               access};
    recording->device->vk.CmdPipelineBarrier(
        recording->handle, from | VK_PIPELINE_STAGE_TRANSFER_BIT,
        to | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void copy(DrtVkRecording *recording, DrtVkFetch *fetch)
{
    DrtVkDevice *device = recording->device;
    DrtVkQueries *room = &recording->queries[DRT_VK_ARGUMENTS];
    uint32_t size_bytes = (fetch->copied_count - 1) * fetch->stride_bytes + get_item_bytes(fetch);
    fetch->slot = DRT_NO_SLOT;
    if (room->count > MAX_RECORDING_SLOTS) {
        drt_stream_note(&device->stream,
                        "Some indirect commands have no arguments: at most 8 MB of "
                        "them are copied for one command buffer.");
        return;
    }
    DrtVkQuery place = drt_vk_queries_add(device, room, 1 + DRT_ALIGN8(size_bytes) / SLOT_BYTES);
    fetch->slot = place.slot;
    if (place.slot == DRT_NO_SLOT)
        return;
    VkBuffer to = room->ranges.at[room->ranges.count - 1].block.chunk->mapped.buffer;
    VkDeviceSize to_bytes = (VkDeviceSize)place.query * SLOT_BYTES;
    device->vk.CmdCopyBuffer(
        recording->handle, fetch->buffer, to, 1,
        &(VkBufferCopy){fetch->offset_bytes, to_bytes + SLOT_BYTES, size_bytes});
    if (fetch->count_buffer)
        device->vk.CmdCopyBuffer(
            recording->handle, fetch->count_buffer, to, 1,
            &(VkBufferCopy){fetch->count_offset_bytes, to_bytes, sizeof(uint32_t)});
}

void drt_vk_settle_fetches(DrtVkRecording *recording)
{
    DrtVkFetches *self = &recording->fetches;
    const struct DrtRecordingState *state = &recording->base.state;
    if (self->settled == self->fetches.count || self->has_failed || recording->is_in_pass ||
        state->is_blocked || state->options.is_opaque)
        return;

    /* As unlisted work, so that the next command's time does not include it. */
    DrtRecord *record = drt_recording_begin_command(&recording->base, 0, DRT_KIND_OTHER, 0);
    recording->base.state.counts.of[DRT_KIND_OTHER - DRT_KIND_DRAW]--;
    recording->base.state.quick_kinds = 0;

    /* These chain with the program's own barriers before and after the reading of the arguments,
     * and wait for no shader. */
    add_barrier(recording, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, 0,
                VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
    for (; self->settled < self->fetches.count; self->settled++)
        copy(recording, &self->fetches.at[self->settled]);
    add_barrier(recording, 0, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT);
    if (record)
        drt_recording_end_command(&recording->base, record);
}

typedef struct {
    const DrtSubmission *submission;
    DRT_ARRAY(uint32_t) events; /* of each of the submission's ordinals */
    DrtBytes bytes;
} Sender;

static const DrtVkRecording *get_recording(const Sender *self, size_t part)
{
    return (const DrtVkRecording *)self->submission->parts.at[part].recording;
}

static void add_command(Sender *self, const DrtVkFetch *fetch, uint32_t event, const char *slots)
{
    DrtIndirectCommand command = {event, fetch->layout, fetch->count};
    if (fetch->count_buffer)
        memcpy(&command.executed, slots, sizeof command.executed);
    command.executed = DRT_MIN(command.executed, fetch->count);
    command.listed = DRT_MIN(command.executed, fetch->copied_count);
    size_t item_bytes = get_item_bytes(fetch);
    char *room = drt_array_add(&self->bytes, sizeof command + command.listed * item_bytes);
    if (!room)
        return;
    memcpy(room, &command, sizeof command);
    for (size_t i = 0; i < command.listed; i++)
        memcpy(room + sizeof command + i * item_bytes, slots + SLOT_BYTES + i * fetch->stride_bytes,
               item_bytes);
}

static void add_part(Sender *self, size_t index, uint32_t first_ordinal)
{
    const DrtPart *part = &self->submission->parts.at[index];
    const DrtVkRecording *recording = get_recording(self, index);
    const DrtVkFetches *own = &recording->fetches;
    for (size_t i = 0; part->first_tick != DRT_NO_SLOT && i < own->settled; i++) {
        const DrtVkFetch *fetch = &own->fetches.at[i];
        if (fetch->slot != DRT_NO_SLOT)
            add_command(self, fetch, self->events.at[first_ordinal + fetch->ordinal],
                        (const char *)(self->submission->ticks + part->first_tick +
                                       drt_vk_count_words(recording, DRT_VK_ARGUMENTS) +
                                       fetch->slot));
    }
    for (size_t i = 0, next = index + 1; i < own->first_ordinals.count; i++) {
        add_part(self, next, first_ordinal + own->first_ordinals.at[i]);
        next += get_recording(self, next)->base.state.part_count;
    }
}

/* The listed commands are among the events in the same order, unless memory ran out. */
static bool find_events(Sender *self, const DrtEvent *events, size_t event_count)
{
    size_t event = 0;
    for (size_t i = 0; i < self->submission->parts.count; i++) {
        if (get_recording(self, i)->fetches.has_failed ||
            get_recording(self, i)->base.state.is_broken)
            return false;
    }
    for (size_t i = 0; i < self->submission->parts.count;
         i += get_recording(self, i)->base.state.part_count) {
        const DrtVkFetches *own = &get_recording(self, i)->fetches;
        for (size_t j = 0; j < own->commands.count; j++) {
            while (event < event_count && events[event].command != own->commands.at[j])
                event++;
            if (event == event_count || !drt_array_push(&self->events, event++))
                return false;
        }
    }
    return self->events.count;
}

void drt_vk_describe_fetched(DrtStream *stream, const DrtSubmission *submission,
                             const DrtEvent *events, size_t event_count, DrtRow *row,
                             DrtBytes *storage)
{
    DrtVkDevice *device = (DrtVkDevice *)stream;
    if (!device->argument_slots || !submission->ticks || !event_count ||
        events->start_ns == DRT_UNMEASURED)
        return;
    Sender self = {submission};
    if (find_events(&self, events, event_count)) {
        for (size_t i = 0, ordinal = 0; i < submission->parts.count;
             i += get_recording(&self, i)->base.state.part_count) {
            add_part(&self, i, ordinal);
            ordinal += get_recording(&self, i)->fetches.commands.count;
        }
    }
    if (self.bytes.count && self.bytes.count <= DRT_MAX_CELL_BYTES) {
        *row = (DrtRow){DRT_TABLE_INDIRECT_ARGUMENTS, ++device->fetched_count};
        drt_row_set(row, DRT_INDIRECT_SUBMIT, events->start_ns + events->duration_ns);
        drt_row_set(row, DRT_INDIRECT_TRACK, submission->queue->track);
        drt_row_set_blob(row, DRT_INDIRECT_COMMANDS, self.bytes.at, (int64_t)self.bytes.count);
    }
    drt_array_finish(&self.events);
    *storage = self.bytes;
}

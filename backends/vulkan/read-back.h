/* Carries out what was planned for an execution (execution.h): resets its queries and records the
 * agent's command buffers before, and fetches the results after.
 *
 * Arranging is for the thread that holds the queue's lock; the rest for whoever has the execution.
 */
#pragma once

#include "backends/vulkan/buffers.h"
#include "backends/vulkan/execution.h"

static inline DrtVkQueue *drt_vk_queue_of(const DrtVkExecution *execution)
{
    return (DrtVkQueue *)execution->base.queue;
}

static inline DrtVkRecording *drt_vk_recording_of(const DrtPart *part)
{
    return (DrtVkRecording *)part->recording;
}

/* The ticks of the inserts come first: the batch's start and end, then those between. */
static inline uint32_t drt_vk_get_insert_tick(const DrtVkExecution *execution, uint32_t index)
{
    return index == 0                             ? DRT_TICK_START
           : index == execution->insert_count - 1 ? DRT_TICK_END
                                                  : index + 1;
}

bool drt_vk_read_back_arrange(DrtVkExecution *execution, uint32_t tick_count);
/* Leaves it without ticks. */
void drt_vk_read_back_abandon(DrtVkExecution *execution);

/* VK_SUCCESS once the last timestamp of `last_marked` is there. */
VkResult drt_vk_read_back_poll(DrtVkExecution *execution);
/* Once it has finished. */
void drt_vk_read_back_collect(DrtVkExecution *execution);

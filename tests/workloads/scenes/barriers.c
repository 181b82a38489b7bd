/* Barriers and events, with stages and changes of layout. */
#include "tests/workloads/scenes.h"

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkEvent create_event(Stage *stage)
{
    VkEvent event;
    VkEventCreateInfo info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    KIT_CHECK(vkCreateEvent(stage->kit.device, &info, NULL, &event));
    OWN(stage, vkDestroyEvent, event);
    return event;
}

static Commands *begin_with_fill(Stage *stage)
{
    begin(stage->commands, ONCE);
    DO(stage->commands, transfer, vkCmdFillBuffer, stage->results.handle, 0, 256, 5);
    return stage->commands;
}

static void note_change(Commands *commands, const char *from, const char *to)
{
    note(commands, "mentions\t%s", from);
    note(commands, "mentions\t%s", to);
}

static void finish_with_transition(Commands *commands)
{
    Stage *stage = commands->stage;
    note_change(commands, "COMPUTE", "TRANSFER");
    note_change(commands, "GENERAL", "TRANSFER_SRC");
    transition(commands, &stage->target, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
               VK_IMAGE_LAYOUT_GENERAL);
    end_and_run(commands);
    stage_finish(stage);
}

SCENE(barriers)
{
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    Stage *stage = STAGE_OPEN(0);
    VkEvent event = create_event(stage);
    Commands *commands = begin_with_fill(stage);

    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                              VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    DO(commands, barrier, vkCmdSetEvent, event, transfer);
    note(commands, "mentions\tTRANSFER");
    DO(commands, barrier, vkCmdWaitEvents, 1, &event, transfer, compute, 1, &memory, 0, NULL, 0,
       NULL);
    note_change(commands, "TRANSFER", "COMPUTE");
    accumulate(commands, 2);
    DO(commands, barrier, vkCmdResetEvent, event, compute);
    note(commands, "mentions\tCOMPUTE");

    VkImageMemoryBarrier image = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
        .oldLayout = VK_IMAGE_LAYOUT_GENERAL,   .newLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
        .image = stage->target.handle,          .subresourceRange = whole_image};
    DO(commands, barrier, vkCmdPipelineBarrier, compute, transfer, 0, 0, NULL, 0, NULL, 1, &image);
    finish_with_transition(commands);
}

SCENE(barriers2)
{
    const VkPipelineStageFlags2 transfer = VK_PIPELINE_STAGE_2_TRANSFER_BIT;
    const VkPipelineStageFlags2 compute = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
    Stage *stage = STAGE_OPEN({.device_extensions = NAMES(VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME)},
                              .modern = true);
    VkEvent event = create_event(stage);
    Commands *commands = begin_with_fill(stage);

    VkMemoryBarrier2 memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                               NULL,
                               transfer,
                               VK_ACCESS_2_TRANSFER_WRITE_BIT,
                               compute,
                               VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT};
    VkDependencyInfo dependency = {VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1,
                                   .pMemoryBarriers = &memory};
    DO(commands, barrier, vkCmdSetEvent2, event, &dependency);
    note(commands, "mentions\tTRANSFER");
    DO(commands, barrier, vkCmdWaitEvents2, 1, &event, &dependency);
    note_change(commands, "TRANSFER", "COMPUTE");
    DO_PROC(commands, barrier, vkCmdPipelineBarrier2, KHR, &dependency);
    note_change(commands, "TRANSFER", "COMPUTE");
    accumulate(commands, 2);
    DO(commands, barrier, vkCmdResetEvent2, event, compute);
    note(commands, "mentions\tCOMPUTE");
    DO(commands, barrier, vkCmdPipelineBarrier2,
       &(VkDependencyInfo){VK_STRUCTURE_TYPE_DEPENDENCY_INFO});

    VkImageMemoryBarrier2 image = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                   .srcStageMask = compute,
                                   .dstStageMask = transfer,
                                   .dstAccessMask = VK_ACCESS_2_TRANSFER_READ_BIT,
                                   .oldLayout = VK_IMAGE_LAYOUT_GENERAL,
                                   .newLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                   .image = stage->target.handle,
                                   .subresourceRange = whole_image};
    DO(commands, barrier, vkCmdPipelineBarrier2,
       &(VkDependencyInfo){VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .imageMemoryBarrierCount = 1,
                           .pImageMemoryBarriers = &image});
    finish_with_transition(commands);
}

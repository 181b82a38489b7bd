/* Every form of copy, blit, clear, resolve, fill and update. Each feeds the next, and the last
 * reaches the stage's output. */
#include "tests/workloads/scenes.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL

static const VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
static const VkExtent3D patch = {16, 8, 1};

typedef struct {
    Commands *commands;
    VkBuffer results;
    VkImage target;
    VkImage spare;
    VkImage multisampled;
} Props;

static KitImage create_image(Stage *stage, VkFormat format, VkSampleCountFlagBits samples,
                             VkImageUsageFlags usage)
{
    usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    KitImage image = stage_image(stage, &(KitImageInfo){NULL, {32, 32}, format, usage, 1, samples});
    transition(stage->commands, &image, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    return image;
}

static Props begin_transfers(Stage *stage)
{
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    paint(commands, 0, 40);
    KitImage spare = create_image(stage, STAGE_FORMAT, 1, 0);
    KitImage multisampled =
        create_image(stage, STAGE_FORMAT, 4, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    KitImage depth = create_image(stage, VK_FORMAT_D16_UNORM, 1, 0);
    clear(commands, &spare, 0.2f);
    clear(commands, &multisampled, 0.8f);
    DO(commands, transfer, vkCmdClearDepthStencilImage, depth.handle, GENERAL,
       &(VkClearDepthStencilValue){1}, 1, &(VkImageSubresourceRange){depth.aspect, 0, 1, 0, 1});

    const uint32_t words[] = {1, 2, 3, 4, 5, 6};
    DO(commands, transfer, vkCmdUpdateBuffer, stage->results.handle, 0, sizeof words, words);
    note(commands, "argument\tdataSize\t24");
    DO(commands, transfer, vkCmdFillBuffer, stage->results.handle, 64, 448, 0x01020304);
    note_arguments(commands, "size=448 dstOffset=64 data=0x1020304");
    barrier(commands);
    return (Props){commands, stage->results.handle, stage->target.handle, spare.handle,
                   multisampled.handle};
}

SCENE(transfers)
{
    Stage *stage = STAGE_OPEN(0);
    Props props = begin_transfers(stage);
    Commands *commands = props.commands;

    const VkBufferCopy halves[] = {{0, 4096, 256}, {256, 4352, 256}};
    DO(commands, transfer, vkCmdCopyBuffer, props.results, props.results, 2, halves);
    note_arguments(commands, "regionCount=2 size=512");
    barrier(commands);
    VkBufferImageCopy texels = {4096, .imageSubresource = layer, .imageExtent = patch};
    DO(commands, transfer, vkCmdCopyBufferToImage, props.results, props.spare, GENERAL, 1, &texels);
    note_arguments(commands, "regionCount=1");
    barrier(commands);
    VkImageResolve resolve = {layer, {0}, layer, {0, 8, 0}, patch};
    DO(commands, transfer, vkCmdResolveImage, props.multisampled, GENERAL, props.spare, GENERAL, 1,
       &resolve);
    note_arguments(commands, "regionCount=1");
    barrier(commands);
    VkImageBlit blit = {layer, {{0}, {16, 16, 1}}, layer, {{0}, {32, 32, 1}}};
    DO(commands, transfer, vkCmdBlitImage, props.spare, GENERAL, props.target, GENERAL, 1, &blit,
       VK_FILTER_NEAREST);
    note_arguments(commands, "regionCount=1 dstImage=Target");
    barrier(commands);
    VkImageCopy copy = {layer, {0}, layer, {40, 40, 0}, patch};
    DO(commands, transfer, vkCmdCopyImage, props.spare, GENERAL, props.target, GENERAL, 1, &copy);
    note_arguments(commands, "regionCount=1");
    barrier(commands);
    texels.bufferOffset = 8192;
    DO(commands, transfer, vkCmdCopyImageToBuffer, props.target, GENERAL, props.results, 1,
       &texels);
    note_arguments(commands, "regionCount=1");
    end_and_run(commands);
    stage_finish(stage);
}

SCENE(transfers2)
{
    Stage *stage = STAGE_OPEN({.device_extensions = NAMES(VK_KHR_COPY_COMMANDS_2_EXTENSION_NAME)},
                              .modern = true);
    Props props = begin_transfers(stage);
    Commands *commands = props.commands;

    const VkBufferCopy2 halves[] = {{VK_STRUCTURE_TYPE_BUFFER_COPY_2, NULL, 0, 4096, 256},
                                    {VK_STRUCTURE_TYPE_BUFFER_COPY_2, NULL, 256, 4352, 256}};
    VkCopyBufferInfo2 buffers = {
        VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, NULL, props.results, props.results, 2, halves};
    DO(commands, transfer, vkCmdCopyBuffer2, &buffers);
    note_arguments(commands, "regionCount=2 size=512");
    barrier(commands);
    DO_PROC(commands, transfer, vkCmdCopyBuffer2, KHR, &buffers);
    barrier(commands);

    VkBufferImageCopy2 texels = {VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, NULL, 4096,
                                 .imageSubresource = layer, .imageExtent = patch};
    DO(commands, transfer, vkCmdCopyBufferToImage2,
       &(VkCopyBufferToImageInfo2){VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2, NULL,
                                   props.results, props.spare, GENERAL, 1, &texels});
    note_arguments(commands, "regionCount=1");
    barrier(commands);
    VkImageResolve2 resolve = {
        VK_STRUCTURE_TYPE_IMAGE_RESOLVE_2, NULL, layer, {0}, layer, {0, 8, 0}, patch};
    DO(commands, transfer, vkCmdResolveImage2,
       &(VkResolveImageInfo2){VK_STRUCTURE_TYPE_RESOLVE_IMAGE_INFO_2, NULL, props.multisampled,
                              GENERAL, props.spare, GENERAL, 1, &resolve});
    note_arguments(commands, "regionCount=1");
    barrier(commands);
    VkImageBlit2 blit = {
        VK_STRUCTURE_TYPE_IMAGE_BLIT_2, NULL, layer, {{0}, {16, 16, 1}}, layer, {{0}, {32, 32, 1}}};
    DO(commands, transfer, vkCmdBlitImage2,
       &(VkBlitImageInfo2){VK_STRUCTURE_TYPE_BLIT_IMAGE_INFO_2, NULL, props.spare, GENERAL,
                           props.target, GENERAL, 1, &blit, VK_FILTER_NEAREST});
    note_arguments(commands, "regionCount=1");
    barrier(commands);
    VkImageCopy2 copy = {
        VK_STRUCTURE_TYPE_IMAGE_COPY_2, NULL, layer, {0}, layer, {40, 40, 0}, patch};
    DO(commands, transfer, vkCmdCopyImage2,
       &(VkCopyImageInfo2){VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2, NULL, props.spare, GENERAL,
                           props.target, GENERAL, 1, &copy});
    note_arguments(commands, "regionCount=1");
    barrier(commands);
    texels.bufferOffset = 8192;
    DO(commands, transfer, vkCmdCopyImageToBuffer2,
       &(VkCopyImageToBufferInfo2){VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2, NULL,
                                   props.target, GENERAL, props.results, 1, &texels});
    note_arguments(commands, "regionCount=1");
    end_and_run(commands);
    stage_finish(stage);
}

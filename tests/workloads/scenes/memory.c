/* Allocations and what is bound to them, and passes with several attachments. */
#include "tests/workloads/scenes.h"

#include <stdlib.h>

#define MIB (1 << 20)

static VkDeviceMemory allocate(const Kit *kit, VkDeviceSize size_bytes, uint32_t type_bits,
                               const char *name)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, size_bytes,
                                 __builtin_ctz(type_bits)};
    VkDeviceMemory memory;
    KIT_CHECK(vkAllocateMemory(kit->device, &info, NULL, &memory));
    KIT_NAME(kit, DEVICE_MEMORY, memory, name);
    return memory;
}

static VkBuffer create_buffer(const Kit *kit, VkDeviceSize size_bytes, const char *name)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size_bytes,
                               .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    KIT_CHECK(vkCreateBuffer(kit->device, &info, NULL, &buffer));
    KIT_NAME(kit, BUFFER, buffer, name);
    return buffer;
}

static uint32_t get_type_bits(const Kit *kit, VkBuffer buffer)
{
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(kit->device, buffer, &needs);
    return needs.memoryTypeBits;
}

/* A pool with a buffer and an image in it. After the gate, one frame destroys the buffer, names
 * the image, allocates, and uses a buffer briefly. */
SCENE(resources)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    const Kit *kit = &stage->kit;
    VkBuffer vertices = create_buffer(kit, 4096, "Vertices");
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = VK_FORMAT_R16G16B16A16_SFLOAT,
                              .extent = {64, 32, 1},
                              .mipLevels = 3,
                              .arrayLayers = 2,
                              .samples = 1,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT};
    VkImage atlas;
    VkMemoryRequirements needs;
    KIT_CHECK(vkCreateImage(kit->device, &info, NULL, &atlas));
    vkGetImageMemoryRequirements(kit->device, atlas, &needs);
    uint32_t type_bits = needs.memoryTypeBits & get_type_bits(kit, vertices);
    VkDeviceMemory pool = allocate(kit, UINT64_C(4) * MIB, type_bits, "Pool");
    KIT_CHECK(
        vkBindBufferMemory2(kit->device, 1,
                            &(VkBindBufferMemoryInfo){VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO,
                                                      NULL, vertices, pool}));
    KIT_CHECK(vkBindImageMemory2(kit->device, 1,
                                 &(VkBindImageMemoryInfo){VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO,
                                                          NULL, atlas, pool, MIB}));
    KitImage viewed = stage_image(stage, &(KitImageInfo){NULL, {8, 8}, .usage = info.usage});
    KIT_NAME(kit, IMAGE_VIEW, viewed.view, "Only its view");
    vkDestroyBuffer(kit->device, create_buffer(kit, 64, "Gone early"), NULL);

    uint32_t heap = kit->memory.memoryTypes[__builtin_ctz(type_bits)].heapIndex;
    print_value("atlas", (int64_t)needs.size);
    print_value("heap", heap);
    print_value("heap-size", (int64_t)kit->memory.memoryHeaps[heap].size);
    print_value("has-budget", kit_has_device_extension(kit, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME));
    run_frames(stage, 2);
    gate_pass("attached");
    run_frames(stage, 2);

    vkDestroyBuffer(kit->device, vertices, NULL);
    KIT_NAME(kit, IMAGE, atlas, "Atlas");
    OWN(stage, vkFreeMemory, allocate(kit, UINT64_C(16) * MIB, type_bits, "Late"));
    vkDestroyBuffer(kit->device, create_buffer(kit, 8192, "Scratch"), NULL);
    run_frames(stage, 2);
    stage_print_output(stage);
    vkDestroyImage(kit->device, atlas, NULL);
    vkFreeMemory(kit->device, pool, NULL);
    stage_close(stage);
}

/* Destroys its device with a buffer still there. */
SCENE(leak)
{
    Stage *stage = STAGE_OPEN(0);
    create_buffer(&stage->kit, 1234, "Forgotten");
    run_frames(stage, 2);
    stage_finish(stage);
}

/* Each frame creates, names, binds and destroys 1,000 buffers; DRT_CHURN_FRAMES says how many
 * frames there are. */
SCENE(churn)
{
    Stage *stage = STAGE_OPEN(0);
    const Kit *kit = &stage->kit;
    VkBuffer buffers[1000] = {create_buffer(kit, 256, NULL)};
    VkDeviceMemory pool = allocate(kit, MIB, get_type_bits(kit, buffers[0]), "Pool");
    vkDestroyBuffer(kit->device, buffers[0], NULL);
    const char *frames = getenv("DRT_CHURN_FRAMES");
    for (long frame = frames ? strtol(frames, NULL, 10) : 5; frame > 0; frame--) {
        for (size_t i = 0; i < KIT_COUNT(buffers); i++) {
            buffers[i] = create_buffer(kit, 256, "Constants");
            get_type_bits(kit, buffers[i]);
            KIT_CHECK(vkBindBufferMemory(kit->device, buffers[i], pool, i * 1024));
        }
        run_frames(stage, 1);
        for (size_t i = 0; i < KIT_COUNT(buffers); i++)
            vkDestroyBuffer(kit->device, buffers[i], NULL);
    }
    vkFreeMemory(kit->device, pool, NULL);
    stage_finish(stage);
}

enum {
    COLOUR,
    RESOLVE,
    DEPTH,
    TARGETS
};

static const VkExtent2D target_size = {48, 32};
static const VkRect2D target_area = {.extent = {40, 30}};
static const VkClearValue clears[TARGETS];

static const KitImageInfo target_infos[TARGETS] = {
    {"Samples", {48, 32}, VK_FORMAT_B8G8R8A8_UNORM, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, 1, 4},
    {"Resolved", {48, 32}, VK_FORMAT_B8G8R8A8_UNORM, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, 1, 1},
    {"Z",
     {48, 32},
     VK_FORMAT_D32_SFLOAT_S8_UINT,
     VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
     1,
     4},
};

static VkRenderPass create_pass(Stage *stage)
{
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    VkAttachmentDescription attachments[TARGETS];
    VkAttachmentReference references[TARGETS];
    for (uint32_t i = 0; i < TARGETS; i++) {
        references[i] = (VkAttachmentReference){i, general};
        attachments[i] = (VkAttachmentDescription){
            0,
            target_infos[i].format,
            target_infos[i].samples,
            i == RESOLVE ? VK_ATTACHMENT_LOAD_OP_DONT_CARE : VK_ATTACHMENT_LOAD_OP_CLEAR,
            i == COLOUR ? VK_ATTACHMENT_STORE_OP_DONT_CARE : VK_ATTACHMENT_STORE_OP_STORE,
            VK_ATTACHMENT_LOAD_OP_LOAD,
            VK_ATTACHMENT_STORE_OP_DONT_CARE,
            general,
            general,
        };
    }
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments = &references[COLOUR],
                                    .pResolveAttachments = &references[RESOLVE],
                                    .pDepthStencilAttachment = &references[DEPTH]};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = TARGETS, .pAttachments = attachments,
                                   .subpassCount = 1, .pSubpasses = &subpass};
    VkRenderPass pass;
    KIT_CHECK(vkCreateRenderPass(stage->kit.device, &info, NULL, &pass));
    OWN(stage, vkDestroyRenderPass, pass);
    return pass;
}

static VkFramebuffer create_imageless(Stage *stage, VkRenderPass pass)
{
    VkFramebufferAttachmentImageInfo images[TARGETS];
    for (uint32_t i = 0; i < TARGETS; i++)
        images[i] =
            (VkFramebufferAttachmentImageInfo){VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
                                               .usage = target_infos[i].usage,
                                               .width = target_size.width,
                                               .height = target_size.height,
                                               .layerCount = 1,
                                               .viewFormatCount = 1,
                                               .pViewFormats = &target_infos[i].format};
    VkFramebufferAttachmentsCreateInfo list = {
        VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, NULL, TARGETS, images};
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    &list,
                                    VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
                                    pass,
                                    TARGETS,
                                    .width = target_size.width,
                                    .height = target_size.height,
                                    .layers = 1};
    VkFramebuffer framebuffer;
    KIT_CHECK(vkCreateFramebuffer(stage->kit.device, &info, NULL, &framebuffer));
    return framebuffer;
}

static void play_pass(Commands *commands, const char *label, VkRenderPass pass,
                      VkFramebuffer framebuffer, const void *next)
{
    VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  next,
                                  pass,
                                  framebuffer,
                                  target_area,
                                  TARGETS,
                                  clears};
    barrier(commands);
    begin_label(commands, label);
    vkCmdBeginRenderPass(commands->vk, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands->vk);
    end_label(commands);
}

static void play_rendering(Commands *commands, const VkImageView *views)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO;
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    VkRenderingAttachmentInfo colours[] = {
        {type},
        {type, NULL, views[COLOUR], general, VK_RESOLVE_MODE_AVERAGE_BIT, views[RESOLVE], general,
         VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_DONT_CARE},
    };
    VkRenderingAttachmentInfo depth = {type, NULL, views[DEPTH], general,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingAttachmentInfo stencil = {type, NULL, views[DEPTH], general,
                                         .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE};
    VkRenderingInfo info = {
        VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, target_area, 1, 0, 2, colours, &depth, &stencil};
    barrier(commands);
    begin_label(commands, "Dynamic");
    vkCmdBeginRendering(commands->vk, &info);
    vkCmdEndRendering(commands->vk);
    end_label(commands);
}

/* The same three images through a framebuffer, an imageless one, and dynamic rendering. One is
 * named anew after the last frame. */
SCENE(targets)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    Commands *commands = stage->commands;
    KitImage images[TARGETS];
    VkImageView views[TARGETS];
    begin(commands, ONCE);
    for (uint32_t i = 0; i < TARGETS; i++) {
        images[i] = stage_image(stage, &target_infos[i]);
        views[i] = images[i].view;
        if (i == DEPTH)
            images[i].aspect |= VK_IMAGE_ASPECT_STENCIL_BIT;
        transition(commands, &images[i], VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    }
    end_and_run(commands);
    VkRenderPass pass = create_pass(stage);
    VkFramebuffer plain = kit_create_framebuffer(&stage->kit, pass, target_size, TARGETS, views);
    VkFramebuffer imageless = create_imageless(stage, pass);
    OWN(stage, vkDestroyFramebuffer, plain);
    OWN(stage, vkDestroyFramebuffer, imageless);

    for (int frame = 0; frame < 2; frame++) {
        begin(commands, ONCE);
        play_pass(commands, "Object", pass, plain, NULL);
        play_pass(commands, "Imageless", pass, imageless,
                  &(VkRenderPassAttachmentBeginInfo){
                      VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, NULL, TARGETS, views});
        play_rendering(commands, views);
        end_and_run(commands);
    }
    KIT_NAME(&stage->kit, IMAGE, images[DEPTH].handle, "Depth");
    stage_finish(stage);
}

#include "app/demo/renderer.h"

#define COLOR VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT

static const struct {
    const char *name;
    VkFormat format;
    VkImageUsageFlags usage;
    uint32_t halvings;
    Binding binding; /* where the main set samples it, if not 0 */
} targets[TARGET_COUNT] = {
    {"Albedo and glow", SURFACE_FORMAT, COLOR, 0, BINDING_ALBEDO},
    {"Normals and gloss", SURFACE_FORMAT, COLOR, 0, BINDING_NORMALS},
    {"Depth", DEPTH_FORMAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, 0, BINDING_DEPTH},
    {"Occlusion", SURFACE_FORMAT, VK_IMAGE_USAGE_STORAGE_BIT, 1, BINDING_OCCLUSION},
    {"Lit scene", LIGHT_FORMAT, COLOR, 0, BINDING_LIGHT},
    {"Bloom 1/2", LIGHT_FORMAT, COLOR, 1, BINDING_BLOOM},
    {"Bloom 1/4", LIGHT_FORMAT, COLOR, 2},
    {"Bloom 1/8", LIGHT_FORMAT, COLOR, 3},
    {"Bloom 1/16", LIGHT_FORMAT, COLOR, 4},
};

void renderer_resize(Renderer *renderer, VkExtent2D extent)
{
    const Kit *kit = renderer->kit;
    const VkImageLayout readable = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    renderer_free_targets(renderer);

    VkImageView views[TARGET_COUNT];
    for (TargetId id = 0; id < TARGET_COUNT; id++) {
        KitImageInfo info = {
            .name = targets[id].name,
            .extent = {MAX(extent.width >> targets[id].halvings, 1),
                       MAX(extent.height >> targets[id].halvings, 1)},
            .format = targets[id].format,
            .usage = targets[id].usage | VK_IMAGE_USAGE_SAMPLED_BIT,
        };
        renderer->targets[id] = kit_create_image(kit, &info);
        views[id] = renderer->targets[id].view;
        if (targets[id].binding)
            kit_set_image(kit, &renderer->set, targets[id].binding, views[id],
                          id == TARGET_OCCLUSION ? VK_IMAGE_LAYOUT_GENERAL : readable,
                          id < TARGET_OCCLUSION ? renderer->nearest : renderer->linear);
    }
    kit_set_image(kit, &renderer->set, BINDING_OCCLUSION_OUT, views[TARGET_OCCLUSION],
                  VK_IMAGE_LAYOUT_GENERAL, VK_NULL_HANDLE);

    renderer->geometry_framebuffer = kit_create_framebuffer(kit, renderer->passes[PASS_GEOMETRY],
                                                            extent, TARGET_DEPTH + 1, views);
    for (int level = 0; level <= BLOOM_LEVELS; level++) {
        const KitImage *image = &renderer->targets[TARGET_LIGHT + level];
        /* The lighting and bloom passes are compatible, so one framebuffer serves them all. */
        renderer->light_framebuffers[level] = kit_create_framebuffer(
            kit, renderer->passes[PASS_LIGHTING], image->extent, 1, &image->view);
        kit_set_image(kit, &renderer->bloom_sources[level], 0, image->view, readable,
                      renderer->linear);
    }
}

void renderer_free_targets(Renderer *renderer)
{
    if (!renderer->geometry_framebuffer)
        return;
    vkDestroyFramebuffer(renderer->kit->device, renderer->geometry_framebuffer, NULL);
    renderer->geometry_framebuffer = VK_NULL_HANDLE;
    for (int level = 0; level <= BLOOM_LEVELS; level++)
        vkDestroyFramebuffer(renderer->kit->device, renderer->light_framebuffers[level], NULL);
    for (TargetId id = 0; id < TARGET_COUNT; id++)
        kit_destroy_image(renderer->kit, &renderer->targets[id]);
}

#include "backends/vulkan/targets.h"

#include "backends/vulkan/chain.h"
#include "backends/vulkan/text.h"
#include "engine/agent/attachments.h"

/* As many as are shown. Depth and stencil count as one here, and are then listed apart. */
#define MAX_ATTACHMENTS 16
#define MAX_TARGETS (2 * MAX_ATTACHMENTS + 8)

/* It has no padding, so that it can be compared whole. */
typedef struct {
    DrtVkView view;
    uint32_t slot; /* in the framebuffer */
    uint8_t role;
    uint8_t load;
    uint8_t store;
    bool is_in_text;
} Target;

_Static_assert(sizeof(Target) == 32, "no padding");

typedef struct {
    uint32_t count;
    Target at[MAX_TARGETS];
} Targets;

struct DrtVkRenderPass {
    Target *targets; /* after the subpasses; their views have only a format and samples */
    uint32_t target_count;
    uint32_t subpass_count;
    DrtVkSubpass subpasses[];
};

typedef struct {
    uint32_t count;
    DrtVkView views[MAX_ATTACHMENTS];
} Framebuffer;

static uint8_t convert_load(VkAttachmentLoadOp op)
{
    return op == VK_ATTACHMENT_LOAD_OP_LOAD        ? DRT_LOAD_LOAD
           : op == VK_ATTACHMENT_LOAD_OP_CLEAR     ? DRT_LOAD_CLEAR
           : op == VK_ATTACHMENT_LOAD_OP_DONT_CARE ? DRT_LOAD_DISCARD
                                                   : DRT_LOAD_NONE;
}

static uint8_t convert_store(VkAttachmentStoreOp op)
{
    return op == VK_ATTACHMENT_STORE_OP_STORE       ? DRT_STORE_STORE
           : op == VK_ATTACHMENT_STORE_OP_DONT_CARE ? DRT_STORE_DISCARD
                                                    : DRT_STORE_NONE;
}

static void describe_targets(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    const Target *targets = data;
    for (size_t i = 0; i < size_bytes / sizeof *targets; i++) {
        if (targets[i].is_in_text)
            drt_vk_append_format(text, text_bytes, targets[i].view.format);
    }
}

static void send_targets(const DrtDetail *detail, DrtStrings *strings, uint32_t id)
{
    const Target *targets = (const Target *)detail->data;
    for (size_t i = 0; i < detail->size_bytes / sizeof *targets; i++) {
        const DrtVkView *view = &targets[i].view;
        char format[64] = "";
        drt_vk_append_format(format, sizeof format, view->format);
        drt_attachment_send(strings, id, i,
                            &(DrtAttachmentRow){targets[i].role, view->image, format, view->width,
                                                view->height, view->layers, view->level,
                                                view->samples, targets[i].load, targets[i].store});
    }
}

static uint32_t store_targets(DrtRecording *recording, const Targets *targets)
{
    return drt_recording_detail_with_rows(recording, describe_targets, send_targets, targets->at,
                                          targets->count * sizeof(Target));
}

/* A render pass while its create-info, of either version, is read. */
typedef struct {
    DrtVkRenderPass *pass;
    uint32_t count;
    VkAttachmentDescription attachments[MAX_ATTACHMENTS];
    uint8_t roles[MAX_ATTACHMENTS];
} Draft;

static bool begin_draft(Draft *draft, uint32_t attachment_count, uint32_t subpass_count)
{
    *draft = (Draft){.count = DRT_MIN(attachment_count, MAX_ATTACHMENTS)};
    size_t offset = DRT_ALIGN8(sizeof(DrtVkRenderPass) + subpass_count * sizeof(DrtVkSubpass));
    draft->pass = calloc(1, offset + sizeof(Target) * 2 * draft->count);
    if (draft->pass)
        *draft->pass =
            (DrtVkRenderPass){(Target *)((char *)draft->pass + offset), 0, subpass_count};
    return draft->pass;
}

/* Of several roles in different subpasses, the first of DrtRole holds. */
static void give_role(Draft *draft, uint32_t attachment, DrtRole role)
{
    if (attachment < draft->count && (!draft->roles[attachment] || role < draft->roles[attachment]))
        draft->roles[attachment] = role;
}

/* The two versions differ in their types, but not in these members. */
#define READ_RENDER_PASS(draft, info)                                                              \
    for (uint32_t i = 0; i < (draft)->count; i++) {                                                \
        typeof((info)->pAttachments) from = &(info)->pAttachments[i];                              \
        (draft)->attachments[i] = (VkAttachmentDescription){0,                                     \
                                                            from->format,                          \
                                                            from->samples,                         \
                                                            from->loadOp,                          \
                                                            from->storeOp,                         \
                                                            from->stencilLoadOp,                   \
                                                            from->stencilStoreOp};                 \
    }                                                                                              \
    for (uint32_t i = 0; i < (info)->subpassCount; i++) {                                          \
        typeof((info)->pSubpasses) from = &(info)->pSubpasses[i];                                  \
        DrtVkSubpass *to = &(draft)->pass->subpasses[i];                                           \
        to->color_count = DRT_MIN(from->colorAttachmentCount, DRT_COUNT(to->colors));              \
        for (uint32_t j = 0; j < to->color_count; j++) {                                           \
            to->colors[j] = GET_FORMAT(info, from->pColorAttachments[j]);                          \
            give_role(draft, from->pColorAttachments[j].attachment, DRT_ROLE_COLOUR);              \
            if (from->pResolveAttachments)                                                         \
                give_role(draft, from->pResolveAttachments[j].attachment, DRT_ROLE_RESOLVE);       \
        }                                                                                          \
        for (uint32_t j = 0; j < from->inputAttachmentCount; j++)                                  \
            give_role(draft, from->pInputAttachments[j].attachment, DRT_ROLE_INPUT);               \
        if (from->pDepthStencilAttachment) {                                                       \
            to->depth = GET_FORMAT(info, *from->pDepthStencilAttachment);                          \
            give_role(draft, from->pDepthStencilAttachment->attachment, DRT_ROLE_DEPTH);           \
        }                                                                                          \
    }
#define GET_FORMAT(info, reference)                                                                \
    ((reference).attachment < (info)->attachmentCount                                              \
         ? (info)->pAttachments[(reference).attachment].format                                     \
         : VK_FORMAT_UNDEFINED)

static void add_render_pass(DrtVkDevice *device, VkRenderPass handle, Draft *draft,
                            const void *chain)
{
    const VkRenderPassFragmentDensityMapCreateInfoEXT *density = drt_vk_chain_find(
        chain, VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT);
    if (density)
        give_role(draft, density->fragmentDensityMapAttachment.attachment, DRT_ROLE_SHADING_RATE);

    DrtVkRenderPass *pass = draft->pass;
    for (uint32_t i = 0; i < draft->count; i++) {
        const VkAttachmentDescription *from = &draft->attachments[i];
        Target target = {{.format = from->format, .samples = from->samples},
                         i,
                         draft->roles[i],
                         convert_load(from->loadOp),
                         convert_store(from->storeOp),
                         true};
        if (from->format != VK_FORMAT_S8_UINT) {
            pass->targets[pass->target_count++] = target;
            target.is_in_text = false;
        }
        if (from->format == VK_FORMAT_S8_UINT ||
            (from->format > VK_FORMAT_S8_UINT && from->format <= VK_FORMAT_D32_SFLOAT_S8_UINT &&
             target.role == DRT_ROLE_DEPTH)) {
            target.role = target.role == DRT_ROLE_DEPTH ? DRT_ROLE_STENCIL : target.role;
            target.load = convert_load(from->stencilLoadOp);
            target.store = convert_store(from->stencilStoreOp);
            pass->targets[pass->target_count++] = target;
        }
    }
    if (!drt_map_set(&device->render_passes, (uint64_t)handle, (uintptr_t)pass))
        free(pass);
}

VkResult drt_vk_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateRenderPass(handle, info, allocator, made);
    Draft draft;
    if (result != VK_SUCCESS || !begin_draft(&draft, info->attachmentCount, info->subpassCount))
        return result;
    READ_RENDER_PASS(&draft, info)
    const VkRenderPassMultiviewCreateInfo *views =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; views && i < DRT_MIN(views->subpassCount, info->subpassCount); i++)
        draft.pass->subpasses[i].view_mask = views->pViewMasks[i];
    add_render_pass(device, *made, &draft, info->pNext);
    return result;
}

VkResult drt_vk_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                  const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateRenderPass2(handle, info, allocator, made);
    Draft draft;
    if (result != VK_SUCCESS || !begin_draft(&draft, info->attachmentCount, info->subpassCount))
        return result;
    READ_RENDER_PASS(&draft, info)
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        const void *chain = info->pSubpasses[i].pNext;
        const VkSubpassDescriptionDepthStencilResolve *resolve =
            drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
        const VkFragmentShadingRateAttachmentInfoKHR *rate =
            drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
        if (resolve && resolve->pDepthStencilResolveAttachment)
            give_role(&draft, resolve->pDepthStencilResolveAttachment->attachment,
                      DRT_ROLE_RESOLVE);
        if (rate && rate->pFragmentShadingRateAttachment)
            give_role(&draft, rate->pFragmentShadingRateAttachment->attachment,
                      DRT_ROLE_SHADING_RATE);
        draft.pass->subpasses[i].view_mask = info->pSubpasses[i].viewMask;
    }
    add_render_pass(device, *made, &draft, info->pNext);
    return result;
}

void drt_vk_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                              const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    free(drt_map_remove_pointer(&device->render_passes, (uint64_t)pass));
    drt_stream_set_name(&device->stream, drt_vk_object(VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass),
                        NULL);
    device->vk.DestroyRenderPass(handle, pass, allocator);
}

const DrtVkRenderPass *drt_vk_find_render_pass(DrtVkDevice *device, VkRenderPass handle)
{
    return drt_map_get_pointer(&device->render_passes, (uint64_t)handle);
}

const DrtVkSubpass *drt_vk_find_subpass(const DrtVkRenderPass *pass, uint32_t subpass)
{
    return pass && subpass < pass->subpass_count ? &pass->subpasses[subpass] : NULL;
}

static void read_views(DrtVkDevice *device, Framebuffer *to, uint32_t count,
                       const VkImageView *views)
{
    to->count = DRT_MIN(count, MAX_ATTACHMENTS);
    for (uint32_t i = 0; i < to->count; i++)
        to->views[i] = drt_vk_get_view(device, views[i]);
}

VkResult drt_vk_CreateFramebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkFramebuffer *made)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateFramebuffer(handle, info, allocator, made);
    if (result == VK_SUCCESS && !(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)) {
        Framebuffer framebuffer;
        read_views(device, &framebuffer, info->attachmentCount, info->pAttachments);
        drt_map_set_copy(&device->framebuffers, (uint64_t)*made, &framebuffer, sizeof framebuffer);
    }
    return result;
}

void drt_vk_DestroyFramebuffer(VkDevice handle, VkFramebuffer framebuffer,
                               const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    free(drt_map_remove_pointer(&device->framebuffers, (uint64_t)framebuffer));
    device->vk.DestroyFramebuffer(handle, framebuffer, allocator);
}

static bool lists_passes(const DrtVkRecording *recording)
{
    return recording->base.state.options.level <= DRT_MODE_RENDERPASS;
}

uint32_t drt_vk_describe_framebuffer(DrtVkRecording *recording, const DrtVkRenderPass *pass,
                                     const VkRenderPassBeginInfo *info)
{
    if (!pass || !lists_passes(recording))
        return 0;
    Framebuffer imageless;
    const Framebuffer *framebuffer =
        drt_map_get_pointer(&recording->device->framebuffers, (uint64_t)info->framebuffer);
    if (!framebuffer) {
        const VkRenderPassAttachmentBeginInfo *given =
            drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
        read_views(recording->device, &imageless, given ? given->attachmentCount : 0,
                   given ? given->pAttachments : NULL);
        framebuffer = &imageless;
    }

    Targets targets;
    for (targets.count = 0; targets.count < pass->target_count; targets.count++) {
        const Target *known = &pass->targets[targets.count];
        Target *target = &targets.at[targets.count];
        *target = *known;
        if (known->slot < framebuffer->count)
            target->view = framebuffer->views[known->slot];
        target->view.format = known->view.format;
        target->view.samples = known->view.samples;
    }
    return store_targets(&recording->base, &targets);
}

static Target *add_target(DrtVkDevice *device, Targets *targets, VkImageView view, DrtRole role)
{
    if (!view || targets->count == MAX_TARGETS)
        return NULL;
    targets->at[targets->count] = (Target){drt_vk_get_view(device, view), .role = role};
    return &targets->at[targets->count++];
}

/* The colours, then depth, then stencil. May give NULL. */
static const VkRenderingAttachmentInfo *get_attachment(const VkRenderingInfo *info, uint32_t index,
                                                       DrtRole *role)
{
    if (index < info->colorAttachmentCount) {
        *role = DRT_ROLE_COLOUR;
        return &info->pColorAttachments[index];
    }
    *role = index == info->colorAttachmentCount ? DRT_ROLE_DEPTH : DRT_ROLE_STENCIL;
    return *role == DRT_ROLE_DEPTH ? info->pDepthAttachment : info->pStencilAttachment;
}

static void add_resolves(DrtVkDevice *device, Targets *targets, const VkRenderingInfo *info)
{
    VkImageView last = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < info->colorAttachmentCount + 2; i++) {
        DrtRole role;
        const VkRenderingAttachmentInfo *from = get_attachment(info, i, &role);
        if (!from || !from->imageView || !from->resolveMode || from->resolveImageView == last)
            continue;
        last = from->resolveImageView;
        Target *target = add_target(device, targets, last, DRT_ROLE_RESOLVE);
        if (target)
            target->store =
                info->flags & VK_RENDERING_SUSPENDING_BIT ? DRT_STORE_SUSPEND : DRT_STORE_STORE;
    }
}

uint32_t drt_vk_describe_rendering(DrtVkRecording *recording, const VkRenderingInfo *info)
{
    if (!lists_passes(recording))
        return 0;
    DrtVkDevice *device = recording->device;
    Targets targets;
    targets.count = 0;
    uint32_t in_text = 0;
    bool resolves = false;
    VkImageView last = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < info->colorAttachmentCount + 2; i++) {
        DrtRole role;
        const VkRenderingAttachmentInfo *from = get_attachment(info, i, &role);
        Target *target = from ? add_target(device, &targets, from->imageView, role) : NULL;
        if (!target)
            continue;
        target->load =
            info->flags & VK_RENDERING_RESUMING_BIT ? DRT_LOAD_RESUME : convert_load(from->loadOp);
        target->store = info->flags & VK_RENDERING_SUSPENDING_BIT ? DRT_STORE_SUSPEND
                                                                  : convert_store(from->storeOp);
        /* Depth and stencil are one image. */
        target->is_in_text = from->imageView != last && in_text++ < MAX_ATTACHMENTS;
        last = from->imageView;
        resolves |= from->resolveMode != VK_RESOLVE_MODE_NONE;
    }
    if (resolves)
        add_resolves(device, &targets, info);

    const VkRenderingFragmentShadingRateAttachmentInfoKHR *rate = drt_vk_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
    const VkRenderingFragmentDensityMapAttachmentInfoEXT *density = drt_vk_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_INFO_EXT);
    if (rate || density)
        add_target(device, &targets, rate ? rate->imageView : density->imageView,
                   DRT_ROLE_SHADING_RATE);
    return store_targets(&recording->base, &targets);
}

/* An example of the in-program API: it chooses the size to render at from the GPU time of its own
 * last frame, so as to stay within a budget.
 *
 *     drawtime-dynamic-resolution [BUDGET_MS]
 *
 * Without a budget it takes a quarter of the time at full size. Drawtime's layer must be loaded;
 * see docs/api.md. */
#include "app/demo/kit/kit.h"

#include <drawtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene.frag.h"
#include "screen.vert.h"

#define FULL_SIZE 512
#define MIN_SIZE 32
#define FRAMES 40
#define WARM_UP_FRAMES 4

typedef struct {
    Kit kit;
    const DrawtimeApi *drawtime;
    KitImage image;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Renderer;

static void print_message(const char *message, void *user_data)
{
    fprintf(stderr, "Drawtime says: %s\n", message);
}

static void open_renderer(Renderer *self)
{
    Kit *kit = &self->kit;
    kit_open(kit, &(KitOptions){.name = "Dynamic resolution"});

    self->drawtime = drawtime_get_api(kit->device, vkGetDeviceProcAddr);
    if (!self->drawtime)
        kit_fail("Drawtime's layer is not loaded. Install Drawtime and set DRAWTIME_ENABLE=1.");
    self->drawtime->set_log_callback(kit->device, print_message, NULL);
    /* Samples are timed in every mode, so take one of the cheapest. */
    self->drawtime->set_setting(kit->device, "sampling_mode", "submit");

    VkExtent2D extent = {FULL_SIZE, FULL_SIZE};
    self->image = kit_create_image(
        kit, &(KitImageInfo){.extent = extent, .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
    self->pass =
        kit_create_render_pass(kit, &(KitPassInfo){.colors = {self->image.format},
                                                   .load = VK_ATTACHMENT_LOAD_OP_DONT_CARE});
    self->framebuffer = kit_create_framebuffer(kit, self->pass, extent, 1, &self->image.view);
    self->layout = kit_create_layout(kit, VK_NULL_HANDLE, 0);
    self->pipeline = kit_create_graphics_pipeline(kit, &(KitGraphicsInfo){
                                                           .layout = self->layout,
                                                           .vertex = KIT_CODE(screen_vert),
                                                           .fragment = KIT_CODE(scene_frag),
                                                           .render_pass = self->pass,
                                                           .colors = {self->image.format},
                                                       });
}

static void close_renderer(Renderer *self)
{
    VkDevice device = self->kit.device;
    vkDestroyPipeline(device, self->pipeline, NULL);
    vkDestroyPipelineLayout(device, self->layout, NULL);
    vkDestroyFramebuffer(device, self->framebuffer, NULL);
    vkDestroyRenderPass(device, self->pass, NULL);
    kit_destroy_image(&self->kit, &self->image);
    kit_close(&self->kit);
}

static void render(Renderer *self, uint32_t size)
{
    KitOnce frame = kit_once_begin(&self->kit);
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   NULL,
                                   self->pass,
                                   self->framebuffer,
                                   {.extent = {size, size}}};
    self->drawtime->begin_sample(frame.commands, "Scene");
    vkCmdBeginRenderPass(frame.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(frame.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->pipeline);
    kit_set_viewport(frame.commands, begin.renderArea);
    vkCmdDraw(frame.commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(frame.commands);
    self->drawtime->end_sample(frame.commands);
    kit_once_finish(&self->kit, &frame);
}

static const DrawtimeNode *find(const DrawtimeNode *node, const char *name)
{
    const DrawtimeNode *found = NULL;
    for (; node && !found; node = node->next_sibling)
        found = strcmp(node->name, name) ? find(node->first_child, name) : node;
    return found;
}

/* 0 if it is not known. */
static double get_scene_ms(Renderer *self)
{
    /* A program with frames in flight would take whichever frame is there, without this. */
    self->drawtime->flush(self->kit.device);
    DrawtimeFrame *frame = self->drawtime->get_frame(self->kit.device);
    const DrawtimeNode *scene = frame ? find(frame->first_submit, "Scene") : NULL;
    double ms =
        scene && scene->duration_ns != DRAWTIME_UNMEASURED ? (double)scene->duration_ns / 1e6 : 0;
    self->drawtime->free_frame(frame);
    return ms;
}

int main(int argc, char **argv)
{
    double budget_ms = argc > 1 ? strtod(argv[1], NULL) : 0;
    if (argc > 2 || (argc > 1 && !(budget_ms > 0)))
        kit_fail("Usage: drawtime-dynamic-resolution [BUDGET_MS]");
    Renderer renderer;
    open_renderer(&renderer);

    double size = FULL_SIZE;
    double full_ms = INFINITY;
    for (int frame = 0; frame < FRAMES; frame++) {
        render(&renderer, (uint32_t)size);
        double ms = get_scene_ms(&renderer);
        printf("frame %d: size %u, %.3f ms\n", frame, (uint32_t)size, ms);
        if (ms > 0 && frame < WARM_UP_FRAMES) {
            full_ms = fmin(full_ms, ms);
        } else if (ms > 0) {
            /* Time goes with the square of the size; half a step keeps it steady. */
            size *= pow((budget_ms > 0 ? budget_ms : full_ms / 4) / ms, 0.25);
            size = fmin(fmax(size, MIN_SIZE), FULL_SIZE);
        }
    }
    close_renderer(&renderer);
    return 0;
}

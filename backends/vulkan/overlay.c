#include "backends/vulkan/overlay.h"

#include "backends/vulkan/device.h"

/* A profiler that hangs must not leave old numbers on the screen. A program that seldom presents
 * gets pictures as seldom, so the age alone says nothing. */
#define STALE_NS (3000 * DRT_MS)
#define STALE_USES 8

#define CANVAS_HOLD_NS (1000 * DRT_MS)

/* A format of 32 bits that the picture can be copied into. Green lies in the middle. */
typedef struct {
    VkFormat format;
    uint8_t bits;
    bool is_red_low;
} Packing;

static const Packing *find_packing(VkSurfaceFormatKHR format)
{
    static const Packing packings[] = {
        {VK_FORMAT_B8G8R8A8_UNORM, 8},
        {VK_FORMAT_B8G8R8A8_SRGB, 8},
        {VK_FORMAT_R8G8B8A8_UNORM, 8, true},
        {VK_FORMAT_R8G8B8A8_SRGB, 8, true},
        {VK_FORMAT_A8B8G8R8_UNORM_PACK32, 8, true},
        {VK_FORMAT_A8B8G8R8_SRGB_PACK32, 8, true},
        {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 10},
        {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 10, true},
    };
    for (size_t i = 0; i < DRT_COUNT(packings); i++) {
        if (packings[i].format == format.format &&
            format.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR)
            return &packings[i];
    }
    return NULL;
}

static void pack(const Packing *packing, uint32_t *to, const uint32_t *from, size_t count)
{
    const unsigned bits = packing->bits;
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = UINT32_MAX << 3 * bits;
        for (unsigned channel = 0; channel < 3; channel++) {
            uint32_t value = (from[i] >> 8 * channel & 0xff) * 0x101 >> (16 - bits);
            pixel |= value << bits * (packing->is_red_low ? 2 - channel : channel);
        }
        to[i] = pixel;
    }
}

static bool make_room(DrtVkDevice *device, DrtVkLook *look, DrtVkSheet *sheet, size_t size_bytes)
{
    if (!look->is_copied && !look->pass.pipeline &&
        !drt_vk_overlay_pass_init(&look->pass, device, look->format))
        return false;
    if (sheet->mapped.size_bytes >= size_bytes)
        return true;
    drt_vk_mapped_finish(&sheet->mapped, device);
    return drt_vk_mapped_init(&sheet->mapped, device, size_bytes,
                              look->is_copied ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT
                                              : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                              VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) &&
           (look->is_copied ||
            drt_vk_overlay_pass_bind(&look->pass, device, &sheet->set, sheet->mapped.buffer));
}

/* NULL if it cannot be done, now or ever. */
static DrtVkSheet *write_sheet(DrtVkDevice *device, DrtVkLook *look,
                               const DrtPictureMessage *picture)
{
    DrtVkSheet *sheet = look->sheets;
    const DrtVkSheet *end = sheet + DRT_COUNT(look->sheets);
    while (sheet < end && (sheet == look->current || sheet->users))
        sheet++;
    if (sheet == end || look->has_failed)
        return NULL;

    const uint32_t *pixels = (const uint32_t *)(picture + 1);
    const size_t count = (size_t)picture->width * picture->height;
    const Packing *packing = find_packing(look->format);
    if (look->is_copied && !packing) {
        drt_stream_note(&device->stream, "The overlay cannot be shown: the program presents HDR or "
                                         "an unusual format from a queue without graphics. Turn "
                                         "off HDR or presenting from compute in the program.");
        look->has_failed = true;
    } else if (!make_room(device, look, sheet, count * sizeof *pixels)) {
        drt_stream_note(&device->stream, "The overlay cannot be shown: the driver had no memory "
                                         "for it. The recording goes on.");
        look->has_failed = true;
    } else if (look->is_copied) {
        pack(packing, sheet->mapped.data, pixels, count);
    } else {
        memcpy(sheet->mapped.data, pixels, count * sizeof *pixels);
    }
    sheet->area = (VkRect2D){{picture->x, picture->y}, {picture->width, picture->height}};
    return look->has_failed ? NULL : sheet;
}

void drt_vk_overlay_show(DrtStream *stream, const DrtPictureMessage *picture)
{
    DrtVkDevice *device = (DrtVkDevice *)stream;
    DrtVkOverlay *overlay = &device->presenting.overlay;
    for (DrtVkLook *look = overlay->looks; look; look = look->next) {
        DrtVkSheet *sheet = write_sheet(device, look, picture);
        pthread_mutex_lock(&overlay->lock);
        look->current = sheet;
        overlay->picture_ns = drt_now_ns();
        overlay->picture_uses = 0;
        pthread_mutex_unlock(&overlay->lock);
    }
}

static DrtCanvas get_canvas(VkExtent2D extent)
{
    return (DrtCanvas){DRT_MIN(extent.width, UINT16_MAX), DRT_MIN(extent.height, UINT16_MAX)};
}

static uint32_t get_area(DrtCanvas canvas)
{
    return (uint32_t)canvas.width * canvas.height;
}

bool drt_vk_overlay_offer_window(DrtVkDevice *device, VkExtent2D extent)
{
    DrtVkOverlay *overlay = &device->presenting.overlay;
    const DrtCanvas offered = get_canvas(extent);
    const int64_t now_ns = drt_now_ns();
    pthread_mutex_lock(&overlay->lock);
    bool is_largest = get_area(offered) >= get_area(device->stream.canvas) ||
                      now_ns - overlay->canvas_ns > CANVAS_HOLD_NS;
    if (is_largest) {
        device->stream.canvas = offered;
        overlay->canvas_ns = now_ns;
    }
    pthread_mutex_unlock(&overlay->lock);
    return is_largest;
}

void drt_vk_overlay_withdraw_window(DrtVkDevice *device, VkExtent2D extent)
{
    DrtVkOverlay *overlay = &device->presenting.overlay;
    pthread_mutex_lock(&overlay->lock);
    if (get_area(get_canvas(extent)) == get_area(device->stream.canvas))
        overlay->canvas_ns = 0;
    pthread_mutex_unlock(&overlay->lock);
}

DrtVkLook *drt_vk_overlay_get_look(DrtVkDevice *device, VkSurfaceFormatKHR format, uint32_t family)
{
    DrtVkOverlay *overlay = &device->presenting.overlay;
    pthread_mutex_lock(&overlay->lock);
    DrtVkLook *look = overlay->looks;
    while (look && (look->format.format != format.format ||
                    look->format.colorSpace != format.colorSpace || look->family != family))
        look = look->next;
    if (!look && (look = malloc(sizeof *look))) {
        VkQueueFlags abilities = device->physical.families.at[family].queueFlags;
        *look = (DrtVkLook){overlay->looks, format, family, !(abilities & VK_QUEUE_GRAPHICS_BIT)};
        overlay->looks = look;
    }
    pthread_mutex_unlock(&overlay->lock);
    return look;
}

DrtVkSheet *drt_vk_overlay_take_sheet(DrtVkDevice *device, DrtVkLook *look)
{
    DrtVkOverlay *overlay = &device->presenting.overlay;
    pthread_mutex_lock(&overlay->lock);
    bool is_fresh = overlay->picture_ns && (overlay->picture_uses < STALE_USES ||
                                            drt_now_ns() - overlay->picture_ns < STALE_NS);
    DrtVkSheet *sheet = is_fresh ? look->current : NULL;
    if (sheet) {
        sheet->users++;
        overlay->picture_uses++;
    }
    pthread_mutex_unlock(&overlay->lock);
    return sheet;
}

void drt_vk_overlay_finish(DrtVkDevice *device)
{
    for (DrtVkLook *look = device->presenting.overlay.looks, *next; look; look = next) {
        next = look->next;
        drt_vk_overlay_pass_finish(&look->pass, device);
        for (size_t i = 0; i < DRT_COUNT(look->sheets); i++)
            drt_vk_mapped_finish(&look->sheets[i].mapped, device);
        free(look);
    }
}

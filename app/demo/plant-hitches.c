/* The ways in which the demo makes one frame long. */
#include "app/demo/plants.h"

#include "app/demo/stand-in.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xcb/xcb.h>

#define RIVALS 5
#define ALLOCATION_BYTES (16u << 20)
#define ALLOCATIONS 4
#define USUAL_CLOCK_MHZ 1000
#define THROTTLED_CLOCK_MHZ 100
#define LEAST_THROTTLE_US 600000 /* several periods of a sensor */
#define THROTTLED_FRAMES 3       /* by then the demo has waited for the first one's work */

static void *spin(void *data)
{
    while (g_get_monotonic_time() < *(const int64_t *)data)
        continue;
    return NULL;
}

static void thicken_fog(Plants *plants, int64_t duration_us)
{
    plants->thick_layers = (uint32_t)((double)duration_us / plants->layer_us) + 1;
}

void plants_update_sensor(Plants *plants)
{
    const bool is_throttled = plants->throttled_frames > 0;
    const DemoSensor sensor = {is_throttled ? THROTTLED_CLOCK_MHZ : USUAL_CLOCK_MHZ, is_throttled};
    if (plants->sensor < 0 || pwrite(plants->sensor, &sensor, sizeof sensor, 0) < 0)
        kit_unsupported(_("The stand-in sensor cannot be written: %s. Leave \"throttle\" out."),
                        g_strerror(errno));
}

void plants_open_sensor(Plants *plants)
{
    plants->sensor = memfd_create(DEMO_SENSOR_NAME, MFD_CLOEXEC);
    plants_update_sensor(plants);
}

/* The GPU really takes that long. The reason is made up. */
static void throttle(Plants *plants, int64_t duration_us)
{
    thicken_fog(plants, MAX(duration_us, LEAST_THROTTLE_US));
    plants->throttled_frames = THROTTLED_FRAMES;
    plants_update_sensor(plants);
}

static void compute(Plants *plants, int64_t duration_us)
{
    spin(&(int64_t){g_get_monotonic_time() + duration_us});
}

/* New threads inherit the one core. */
static void share_core(Plants *plants, int64_t duration_us)
{
    int64_t end_us = g_get_monotonic_time() + duration_us;
    cpu_set_t before;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_getaffinity(0, sizeof before, &before);
    sched_setaffinity(0, sizeof one, &one);
    GThread *rivals[RIVALS];
    for (int i = 0; i < RIVALS; i++)
        rivals[i] = g_thread_new("rival", spin, &end_us);
    spin(&end_us);
    sched_setaffinity(0, sizeof before, &before);
    for (int i = 0; i < RIVALS; i++)
        g_thread_join(rivals[i]);
}

/* Each has a new constant, so that no cache has it. */
static void compile(Plants *plants, int64_t duration_us)
{
    for (int64_t end_us = g_get_monotonic_time() + duration_us; g_get_monotonic_time() < end_us;)
        vkDestroyPipeline(plants->kit->device,
                          plants_create_fog(plants, "Late fog", (float)g_random_double()), NULL);
}

static void *VKAPI_CALL allocate_slowly(void *data, size_t size_bytes, size_t alignment,
                                        VkSystemAllocationScope scope)
{
    int64_t *delay_us = data;
    g_usleep(*delay_us);
    *delay_us = 0;
    return aligned_alloc(alignment, (size_bytes + alignment - 1) / alignment * alignment);
}

static void *VKAPI_CALL reallocate(void *data, void *memory, size_t size_bytes, size_t alignment,
                                   VkSystemAllocationScope scope)
{
    return realloc(memory, size_bytes);
}

static void VKAPI_CALL release(void *data, void *memory)
{
    free(memory);
}

/* A driver with memory to spare is quick, so the host allocator that it calls stalls instead. */
static void allocate(Plants *plants, int64_t duration_us)
{
    const Kit *kit = plants->kit;
    int64_t delay_us;
    const VkAllocationCallbacks host = {&delay_us, allocate_slowly, reallocate, release};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                       ALLOCATION_BYTES};
    for (int64_t end_us = g_get_monotonic_time() + duration_us; g_get_monotonic_time() < end_us;) {
        VkDeviceMemory memory;
        delay_us = duration_us / ALLOCATIONS;
        if (vkAllocateMemory(kit->device, &info, &host, &memory) != VK_SUCCESS)
            continue;
        KIT_NAME(kit, DEVICE_MEMORY, memory, "Streamed texture");
        vkFreeMemory(kit->device, memory, &host);
    }
}

static void wait_in_vain(Plants *plants, int64_t duration_us)
{
    VkFence fence = kit_create_fence(plants->kit, false);
    KIT_CHECK(vkWaitForFences(plants->kit->device, 1, &fence, VK_TRUE, duration_us * 1000));
    vkDestroyFence(plants->kit->device, fence, NULL);
}

typedef struct {
    xcb_connection_t *connection;
    int64_t duration_us;
} Grab;

static void *hold_server(void *data)
{
    g_autofree Grab *grab = data;
    g_usleep(grab->duration_us);
    xcb_disconnect(grab->connection);
    return NULL;
}

/* While another client has grabbed the X server, it takes no picture from this one. */
static void stall_display(Plants *plants, int64_t duration_us)
{
    if (plants->helper)
        g_thread_join(plants->helper);
    Grab grab = {xcb_connect(NULL, NULL), duration_us * 3 / 2};
    free(xcb_request_check(grab.connection, xcb_grab_server_checked(grab.connection)));
    plants->helper = g_thread_new("grab", hold_server, g_memdup2(&grab, sizeof grab));
}

void plants_hitch(Plants *plants, PlantId id, int64_t duration_us)
{
    static void (*const hitches[PLANT_FIRST_HABIT])(Plants *, int64_t) = {
        [PLANT_GPU] = thicken_fog,       [PLANT_CPU] = compute,         [PLANT_CORE] = share_core,
        [PLANT_COMPILE] = compile,       [PLANT_ALLOCATION] = allocate, [PLANT_WAIT] = wait_in_vain,
        [PLANT_PRESENT] = stall_display, [PLANT_THROTTLE] = throttle,
    };
    hitches[id](plants, duration_us);
}

#include "app/demo/plants.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HITCH_FRAMES 5 /* a hitch lasts for at least so many usual ones */
#define GAP_SHARE 0.5
#define LEAST_GAP_US 20000 /* more than the display would have held the frame anyway */
#define TINY_SUBMITS 48
#define BALLAST_SHARE 0.93
/* For a recorder to see the stand-in's clock before it first falls. */
#define USUAL_CLOCK_US 400000

#define HITCHES ((1u << PLANT_FIRST_HABIT) - 1)
#define HABITS ((1u << PLANT_COUNT) - 1 - HITCHES)
#define WINDOWED (1u << PLANT_PRESENT | 1u << PLANT_GAPS | 1u << PLANT_TINY_SUBMITS)

/* As Drawtime's reports name them; a shortage of cores is a kind of "cpu" there. The first ones
 * are in the order of their ids. */
static const struct {
    const char *name;
    uint32_t plants;
} names[] = {
    {"gpu", 1u << PLANT_GPU},
    {"cpu", 1u << PLANT_CPU},
    {"core", 1u << PLANT_CORE},
    {"pipeline-compile", 1u << PLANT_COMPILE},
    {"allocation", 1u << PLANT_ALLOCATION},
    {"wait", 1u << PLANT_WAIT},
    {"present", 1u << PLANT_PRESENT},
    {"throttle", 1u << PLANT_THROTTLE},
    {"draining-barriers", 1u << PLANT_BARRIERS},
    {"idle-gaps", 1u << PLANT_GAPS},
    {"tiny-draws", 1u << PLANT_TINY_DRAWS},
    {"tiny-submits", 1u << PLANT_TINY_SUBMITS},
    {"redundant-binds", 1u << PLANT_BINDS},
    {"overdraw", 1u << PLANT_OVERDRAW},
    {"memory-budget", 1u << PLANT_MEMORY},
    {"compiling", 1u << PLANT_COMPILE},
    {"hitches", HITCHES},
    {"findings", HABITS | 1u << PLANT_COMPILE},
};

char *plants_list_names(void)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", names[i].name);
    return g_string_free(list, FALSE);
}

char *plants_parse(const char *text, uint32_t *chosen)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", ", -1);
    for (GStrv word = words; *word; word++) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(names) && g_ascii_strcasecmp(*word, names[i].name) != 0)
            i++;
        if (i < G_N_ELEMENTS(names)) {
            *chosen |= names[i].plants;
        } else if (**word) {
            g_autofree char *list = plants_list_names();
            return g_strdup_printf(_("--plant does not know \"%s\". Choose from %s"), *word, list);
        }
    }
    return NULL;
}

const char *plants_find_windowed(uint32_t chosen)
{
    return chosen & WINDOWED ? names[g_bit_nth_lsf(chosen & WINDOWED, -1)].name : NULL;
}

/* It is never touched, so a software device takes no real memory for it. */
static void take_ballast(Plants *plants)
{
    const VkPhysicalDeviceMemoryProperties *memory = &plants->kit->memory;
    uint32_t type = 0;
    while (!(memory->memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
        type++;
    VkDeviceSize heap_bytes = memory->memoryHeaps[memory->memoryTypes[type].heapIndex].size;
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = (VkDeviceSize)((double)heap_bytes * BALLAST_SHARE / PLANT_MAX_BALLAST),
        .memoryTypeIndex = type,
    };
    while (plants->ballast_count < PLANT_MAX_BALLAST &&
           vkAllocateMemory(plants->kit->device, &info, NULL,
                            &plants->ballast[plants->ballast_count]) == VK_SUCCESS)
        plants->ballast_count++;
}

void plants_init(Plants *plants, const Kit *kit, const PlantOptions *options)
{
    *plants = (Plants){*options, kit, .last_hitch = PLANT_FIRST_HABIT - 1};
    if (plants_have(plants, PLANT_THROTTLE))
        plants_open_sensor(plants);
    if (options->chosen)
        plants_init_fog(plants);
    if (plants_have(plants, PLANT_THROTTLE))
        g_usleep(USUAL_CLOCK_US);
}

void plants_finish(Plants *plants)
{
    if (!plants->options.chosen)
        return;
    if (plants->helper)
        g_thread_join(plants->helper);
    for (uint32_t i = 0; i < plants->ballast_count; i++)
        vkFreeMemory(plants->kit->device, plants->ballast[i], NULL);
    if (plants_have(plants, PLANT_THROTTLE))
        close(plants->sensor);
    plants_finish_fog(plants);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* The median of the last few. */
static int64_t time_frame(Plants *plants, uint64_t frame)
{
    int64_t now_us = g_get_monotonic_time();
    if (frame)
        plants->frames_us[(frame - 1) % PLANT_TIMED_FRAMES] = now_us - plants->frame_start_us;
    plants->frame_start_us = now_us;
    int64_t sorted_us[PLANT_TIMED_FRAMES];
    size_t count = CLAMP(frame, 1, PLANT_TIMED_FRAMES);
    memcpy(sorted_us, plants->frames_us, sizeof sorted_us);
    qsort(sorted_us, count, sizeof *sorted_us, compare_times);
    return sorted_us[(count - 1) / 2];
}

void plants_begin_frame(Plants *plants, uint64_t frame)
{
    if (!plants->options.chosen)
        return;
    int64_t usual_us = time_frame(plants, frame);
    plants->thick_layers = 0;
    if (plants->throttled_frames && !--plants->throttled_frames)
        plants_update_sensor(plants);
    /* Not before the first frame's targets, which must still fit. */
    if (frame == 1 && plants_have(plants, PLANT_MEMORY))
        take_ballast(plants);
    if (plants->options.chosen & HITCHES && frame && frame % plants->options.period_frames == 0) {
        do
            plants->last_hitch = (plants->last_hitch + 1) % PLANT_FIRST_HABIT;
        while (!plants_have(plants, plants->last_hitch));
        printf("Frame %llu: planting %s\n", (unsigned long long)frame,
               names[plants->last_hitch].name);
        fflush(stdout);
        plants_hitch(plants, plants->last_hitch,
                     MAX(plants->options.least_ms * INT64_C(1000), HITCH_FRAMES * usual_us));
    }

    VkQueue queue = plants->kit->queue;
    if (plants_have(plants, PLANT_GAPS)) {
        kit_submit(queue, 1, &plants->errand, VK_NULL_HANDLE);
        KIT_CHECK(vkQueueWaitIdle(queue));
        int64_t gap_us = MAX((int64_t)((double)usual_us * GAP_SHARE), LEAST_GAP_US);
        g_usleep(gap_us);
        plants->frame_start_us += gap_us;
    }
    for (int i = 0; plants_have(plants, PLANT_TINY_SUBMITS) && i < TINY_SUBMITS; i++)
        kit_submit(queue, 1, &plants->errand, VK_NULL_HANDLE);
}

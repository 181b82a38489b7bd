/* Faults that the demo commits on purpose, so that Drawtime can be seen to name them.
 *
 * A hitch comes every so many frames, and the chosen kinds take turns. A habit, which Drawtime
 * calls a finding, is in every frame. Their GPU work goes to a picture of its own, "Fog".
 *
 * One thread at a time. */
#pragma once

#include "app/demo/kit/kit.h"

#include <glib.h>

#define PLANT_TIMED_FRAMES 7
#define PLANT_MAX_BALLAST 128

typedef enum {
    PLANT_GPU,
    PLANT_CPU,
    PLANT_CORE,
    PLANT_COMPILE,
    PLANT_ALLOCATION,
    PLANT_WAIT,
    PLANT_PRESENT,
    PLANT_THROTTLE,

    PLANT_FIRST_HABIT,
    PLANT_BARRIERS = PLANT_FIRST_HABIT,
    PLANT_GAPS,
    PLANT_TINY_DRAWS,
    PLANT_TINY_SUBMITS,
    PLANT_BINDS,
    PLANT_OVERDRAW,
    PLANT_MEMORY,
    PLANT_COUNT
} PlantId;

typedef struct {
    uint32_t chosen; /* a bit for each PlantId */
    int period_frames;
    int least_ms; /* of a hitch, which also lasts several usual frames */
} PlantOptions;

typedef struct {
    PlantOptions options;
    const Kit *kit;

    VkRenderPass pass;
    KitImage image;
    VkFramebuffer framebuffer;
    KitBuffer buffer;
    KitSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkCommandPool pool;
    VkCommandBuffer errand; /* next to no work */
    VkDeviceMemory ballast[PLANT_MAX_BALLAST];
    uint32_t ballast_count;

    double layer_us;       /* for one layer of thick fog */
    uint32_t thick_layers; /* in this frame */
    PlantId last_hitch;
    GThread *helper;
    int sensor;           /* the stand-in's file */
    int throttled_frames; /* still to begin before its clock recovers */
    int64_t frame_start_us;
    int64_t frames_us[PLANT_TIMED_FRAMES];
} Plants;

/* Takes names separated by commas. Returns what is wrong, or NULL. */
char *plants_parse(const char *text, uint32_t *chosen);
/* "gpu, cpu, ..." */
char *plants_list_names(void);
/* The name of one that was chosen and cannot be planted without a window, or NULL. */
const char *plants_find_windowed(uint32_t chosen);

/* Without a choice, these do nothing. The first comes before the device's first work. */
void plants_init(Plants *plants, const Kit *kit, const PlantOptions *options);
void plants_finish(Plants *plants);
/* Before all else in a frame. It prints a line for each hitch. */
void plants_begin_frame(Plants *plants, uint64_t frame);
void plants_record(const Plants *plants, VkCommandBuffer commands);

/* Between the files of the plants. */
static inline bool plants_have(const Plants *plants, PlantId id)
{
    return plants->options.chosen >> id & 1;
}

VkPipeline plants_create_fog(const Plants *plants, const char *name, float seed);
void plants_init_fog(Plants *plants);
void plants_finish_fog(Plants *plants);
void plants_open_sensor(Plants *plants);
void plants_update_sensor(Plants *plants);
void plants_hitch(Plants *plants, PlantId id, int64_t duration_us);

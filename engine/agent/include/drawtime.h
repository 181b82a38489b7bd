/* Drawtime's in-program API: a program reads its own GPU times, with or without a profiler.
 *
 *     #include <vulkan/vulkan.h>
 *     #include <drawtime.h>
 *
 *     const DrawtimeApi *api = drawtime_get_api(device, vkGetDeviceProcAddr);
 *
 * There is nothing to link. The result is NULL when the layer is not loaded, and the program
 * should then go on without it. Timing starts when the table is fetched, so fetch it before
 * recording command buffers.
 *
 * Any thread may call any function. Those that take a command buffer need it to be externally
 * synchronised, like a vkCmd function.
 *
 * For OpenGL and OpenGL ES, include their header first, and see drawtime_get_gl_api().
 *
 * SPDX-License-Identifier: MIT */
#ifndef DRAWTIME_H
#define DRAWTIME_H

#include <stdint.h>

#ifdef GL_TRIANGLES
#include <dlfcn.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add members to the ends of structures. */
#define DRAWTIME_API_VERSION 2

/* A time that was not measured. */
#define DRAWTIME_UNMEASURED INT64_MIN

typedef enum {
    DRAWTIME_KIND_SUBMIT,
    DRAWTIME_KIND_COMMAND_BUFFER,
    DRAWTIME_KIND_LABEL, /* a debug label or a sample */
    DRAWTIME_KIND_PASS,
    DRAWTIME_KIND_PIPELINE,
    DRAWTIME_KIND_DRAW,
    DRAWTIME_KIND_DISPATCH,
    DRAWTIME_KIND_RAYTRACE,
    DRAWTIME_KIND_BUILD,
    DRAWTIME_KIND_TRANSFER,
    DRAWTIME_KIND_BARRIER,
    DRAWTIME_KIND_OTHER,
    DRAWTIME_KIND_MAX_ENUM = 0x7fffffff
} DrawtimeKind;

/* Times are nanoseconds of CLOCK_MONOTONIC. */
typedef struct DrawtimeNode {
    const struct DrawtimeNode *first_child;
    const struct DrawtimeNode *next_sibling;
    const char *name;     /* the label, the object's name, or else the command's */
    const char *pipeline; /* its name, or NULL */
    int64_t start_ns;
    int64_t duration_ns;
    DrawtimeKind kind;
    uint32_t queue;
    const double *values; /* as in its frame */
} DrawtimeNode;

typedef struct {
    const DrawtimeNode *first_submit; /* NULL in frame mode */
    uint64_t number;
    int64_t frame_ns; /* from the previous boundary to its own */
    int64_t gpu_ns;   /* how long any queue worked for it */
    uint64_t draws;
    uint64_t dispatches;

    /* A value for each enabled counter. It is NaN where there is none, as for a counter of another
     * frame's pass. The ids last as long as the device. */
    const char *const *counter_ids;
    const double *values;
    uint32_t counter_count;

    /* In auto mode: not 0 for a detail frame, which has a node for every command, and for a frame
     * whose times a detail frame has lengthened, itself included. Since version 2. */
    uint32_t is_detail;
    uint32_t is_slowed;
} DrawtimeFrame;

/* The text lasts as long as the device. */
typedef struct {
    const char *id; /* "pipeline.vertex_invocations" */
    const char *name;
    const char *group;
    const char *description;
    const char *unit; /* "count", "percent", "bytes" */
} DrawtimeCounter;

/* Runs on Drawtime's thread or inside flush(). It must not call Drawtime or the GPU's API. */
typedef void (*DrawtimeLogCallback)(const char *message, void *user_data);

typedef struct {
    const char *name;  /* "sampling_mode" */
    const char *value; /* "renderpass" */
} DrawtimeSetting;

#ifdef VK_VERSION_1_0

#define DRAWTIME_LAYER_NAME "VK_LAYER_DRAWTIME_profiler"
#define DRAWTIME_STRUCTURE_TYPE_DEVICE_CREATE_INFO ((VkStructureType)0x44525401)

/* For the pNext chain of VkDeviceCreateInfo. */
typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t settingCount;
    const DrawtimeSetting *pSettings;
} DrawtimeDeviceCreateInfo;

typedef struct {
    uint32_t version;

    /* False if there is no such setting or value, or if a connected profiler has set it. A new
     * sampling mode reaches each command buffer when that is next recorded. */
    VkBool32 (*set_setting)(VkDevice device, const char *name, const char *value);

    /* A copy of the last finished frame, or NULL before the first. It does not wait. */
    DrawtimeFrame *(*get_frame)(VkDevice device);
    void (*free_frame)(DrawtimeFrame *frame);
    /* Work that the GPU has finished reaches get_frame() a few milliseconds later. This brings
     * that forward, on the calling thread; it does not wait for the GPU. */
    void (*flush)(VkDevice device);

    /* Ends the frame after the work submitted so far. A device that has a swapchain ends frames at
     * presents instead, unless frame_delimiter is "boundary". */
    void (*mark_frame)(VkDevice device);

    /* A sample is a label that is timed in every mode. Samples nest with each other and with debug
     * labels, and begin and end in the same command buffer, primary or secondary. */
    void (*begin_sample)(VkCommandBuffer commands, const char *name);
    void (*end_sample)(VkCommandBuffer commands);

    /* Says what could not be done and why, beginning with what has been said so far. Once this
     * returns, the previous callback is not called again. NULL removes it. */
    void (*set_log_callback)(VkDevice device, DrawtimeLogCallback callback, void *user_data);

    /* Fills in at most `capacity` of the device's counters, measured and derived, and returns how
     * many there are. */
    uint32_t (*list_counters)(VkDevice device, uint32_t capacity, DrawtimeCounter *counters);
    /* Replaces the enabled counters with those of these ids, names or presets, separated by commas.
     * They reach each command buffer when that is next recorded. False, and nothing changes, if the
     * device lacks one or a connected profiler has chosen. */
    VkBool32 (*enable_counters)(VkDevice device, const char *request);
    /* How many frames it takes to collect each enabled counter once. */
    uint32_t (*get_pass_count)(VkDevice device);
} DrawtimeApi;

/* "vkGetDrawtimeApi": NULL if the layer is older than the version asked for. */
typedef const DrawtimeApi *(VKAPI_PTR *PFN_vkGetDrawtimeApi)(VkDevice device, uint32_t version);

static inline const DrawtimeApi *drawtime_get_api(VkDevice device, PFN_vkGetDeviceProcAddr look_up)
{
    PFN_vkGetDrawtimeApi get = (PFN_vkGetDrawtimeApi)look_up(device, "vkGetDrawtimeApi");
    return get ? get(device, DRAWTIME_API_VERSION) : (const DrawtimeApi *)0;
}

#endif /* VK_VERSION_1_0 */

/* DrawtimeApi for OpenGL. A table stands for all the contexts of one API on one
 * renderer, lasts as long as the process, and is passed in place of the device. */
typedef struct DrawtimeGlApi DrawtimeGlApi;

struct DrawtimeGlApi {
    uint32_t version;

    /* A new sampling mode holds from the next swap or flush. */
    int (*set_setting)(const DrawtimeGlApi *api, const char *name, const char *value);

    /* Times are read when their context next swaps or flushes, or its thread calls flush(). */
    DrawtimeFrame *(*get_frame)(const DrawtimeGlApi *api);
    void (*free_frame)(DrawtimeFrame *frame);
    void (*flush)(const DrawtimeGlApi *api);

    /* These three act on the calling thread's current context. */
    void (*mark_frame)(const DrawtimeGlApi *api);
    void (*begin_sample)(const DrawtimeGlApi *api, const char *name);
    void (*end_sample)(const DrawtimeGlApi *api);

    void (*set_log_callback)(const DrawtimeGlApi *api, DrawtimeLogCallback callback,
                             void *user_data);
    uint32_t (*list_counters)(const DrawtimeGlApi *api, uint32_t capacity,
                              DrawtimeCounter *counters);
    int (*enable_counters)(const DrawtimeGlApi *api, const char *request);
    uint32_t (*get_pass_count)(const DrawtimeGlApi *api);
};

#ifdef GL_TRIANGLES

/* The table for the current context. NULL without one, or if the program was not started through
 * Drawtime, or that is older than this header. Timing starts here. */
static inline const DrawtimeGlApi *drawtime_get_gl_api(void)
{
    union {
        void *symbol;
        const void *(*open)(unsigned version);
    } found;
    found.symbol = dlsym((void *)0, "drawtime_open_gl_api"); /* RTLD_DEFAULT */
    return (const DrawtimeGlApi *)(found.symbol ? found.open(DRAWTIME_API_VERSION) : found.symbol);
}

#endif /* GL_TRIANGLES */

#ifdef __cplusplus
}
#endif

#endif

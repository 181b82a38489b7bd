/* Takes a recording's counter readings with queries, and turns their results into values.
 *
 * A query never spans a subpass or a secondary, and gives way to the program's own of its type.
 * The driver's counters of a wider scope than a command are read for whole passes or buffers.
 *
 * For the thread that records the buffer, except where noted. */
#pragma once

#include "backends/vulkan/device.h"

typedef struct DrtVkRecording DrtVkRecording;

/* A recording's lists of queries. */
enum {
    DRT_VK_TIMESTAMPS,
    DRT_VK_STATISTICS,
    DRT_VK_MESH_STATISTICS, /* a mesh draw allows only some of them */
    DRT_VK_OCCLUSION,
    DRT_VK_PERFORMANCE,
    DRT_VK_ARGUMENTS, /* no queries, but memory: see indirect.h */
    DRT_VK_LISTS
};

typedef struct {
    uint32_t slots[DRT_VK_LISTS]; /* DRT_NO_SLOT where it has none */
    uint8_t view_count;
    uint8_t kind;
    bool is_mesh;
} DrtVkReading;

typedef struct {
    DRT_ARRAY(DrtVkReading) taken;
    DrtVkQuery open[DRT_VK_LISTS];
    DrtVkQuery total; /* the open query of a whole pass or buffer */
    VkPerformanceCounterScopeKHR scope;
    uint32_t forbidden; /* a bit for each query type that the program has active */
    bool is_mesh;
    bool is_broken;
    bool holds_lock;
    bool is_one_time;
} DrtVkReadings;

/* Any thread. */
bool drt_vk_prepare_counter_pass(DrtCounting *counting, DrtCounterPass *pass);
/* The worker. */
void drt_vk_read_counters(const DrtSubmission *submission, const DrtPart *part, uint32_t index,
                          double *values);

/* Before the driver begins the buffer. It may make the level finer, for a total to have a row. */
void drt_vk_readings_prepare(DrtVkRecording *recording, const DrtVkBuffer *buffer,
                             const VkCommandBufferBeginInfo *info, DrtRecordingOptions *options,
                             const uint32_t *expected);
/* Gives back the queries and the profiling lock. Any thread that has the only reference. */
void drt_vk_readings_release(DrtVkRecording *recording);
/* For the worker, once an execution has finished. The program may never begin the buffer again, so
 * one that cannot run again leaves its hold on the profiling lock to the device. */
void drt_vk_readings_end_execution(DrtVkRecording *recording);

void drt_vk_begin_reading(DrtRecording *base);
void drt_vk_end_reading(DrtRecording *base);
void drt_vk_readings_set_mesh(DrtVkRecording *recording, bool is_mesh);

/* Each does nothing unless the driver's counters have this scope. */
void drt_vk_begin_total(DrtVkRecording *recording, VkPerformanceCounterScopeKHR scope);
void drt_vk_end_total(DrtVkRecording *recording, VkPerformanceCounterScopeKHR scope);
/* What comes next may not stand inside a buffer's query. */
void drt_vk_abandon_total(DrtVkRecording *recording);

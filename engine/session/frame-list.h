/* The times of all of a stream's frames, in memory: what the frame strip and statistics read.
 *
 * Immutable: any thread, the main one too. Successive lists of a live session share memory. */
#pragma once

#include "engine/session/model.h"

#define DRT_NO_FRAME UINT32_MAX

typedef struct DrtFrameList DrtFrameList;

DrtFrameList *drt_frame_list_ref(DrtFrameList *self);
void drt_frame_list_unref(DrtFrameList *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtFrameList, drt_frame_list_unref)

/* Frames are numbered from 0 up to this, start-up and unfinished ones too. */
uint32_t drt_frame_list_get_length(const DrtFrameList *self);
DrtFrameTime drt_frame_list_get(const DrtFrameList *self, uint32_t number);

/* How many are neither start-up nor unfinished: the number of frames to show to people. */
uint32_t drt_frame_list_get_counted(const DrtFrameList *self);

/* The last that is not unfinished, else the last of all, else DRT_NO_FRAME. */
uint32_t drt_frame_list_get_latest(const DrtFrameList *self);

/* The last that starts at or before the time, else the first, else DRT_NO_FRAME. */
uint32_t drt_frame_list_find(const DrtFrameList *self, int64_t time_ns);

typedef struct {
    uint32_t first;
    uint32_t count;
    uint32_t longest;   /* the frame that has max_ns; `first` if none has */
    uint8_t flags;      /* those of any of its frames */
    int64_t max_ns;     /* of frame times; unmeasured if none of its frames has one */
    int64_t gpu_max_ns; /* of GPU busy times; likewise */
} DrtFrameBucket;

/* Shares `count` frames from `first` evenly among at most bucket_count buckets, and returns how
 * many it filled: with few frames, one for each. Frames that auto mode slowed count only in a
 * bucket that has no other frame time. */
uint32_t drt_frame_list_fill_buckets(const DrtFrameList *self, uint32_t first, uint32_t count,
                                     DrtFrameBucket *buckets, uint32_t bucket_count);

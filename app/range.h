/* The options that choose a range of a session's frames: by number, or by time. Main thread. */
#pragma once

#include "engine/session/session.h"

typedef struct {
    char *frames;
    char *seconds;
} DrtRangeOptions;

void drt_range_options_clear(DrtRangeOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtRangeOptions, drt_range_options_clear)

GOptionEntry drt_range_frames_option(DrtRangeOptions *self);
GOptionEntry drt_range_seconds_option(DrtRangeOptions *self);

/* Without either option that is 0 and UINT32_MAX; else the frames exist. Stream 0 is the default
 * one. If it fails, it has said why. */
gboolean drt_range_options_resolve(const DrtRangeOptions *self, DrtSession *session,
                                   uint32_t stream, uint32_t *first, uint32_t *count);

/* The render passes of a range of frames, each with what it draws to. Of many frames a sample is
 * taken, which may miss a rare pass.
 *
 * Load on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/attachments.h"
#include "engine/analysis/frame-sample.h"

/* A pass has one for each shape that its attachments have had. */
typedef struct {
    uint32_t pass; /* as in DrtNode */
    const char *name;
    DrtColourKey colour;
    uint32_t width; /* of the area that its first run drew */
    uint32_t height;
    const DrtAttachments *attachments; /* of that run */
    uint64_t varying; /* a bit for each of the first 64 whose image was another in a later run */

    uint64_t runs;    /* in the frames that were read */
    int64_t frame_ns; /* the mean GPU time for one that had it; may be unmeasured */
    DrtEventRef longest;
} DrtPassTargets;

typedef struct {
    DrtFrameSample sample;
    const DrtPassTargets *passes; /* in the order in which they were first seen */
    uint32_t pass_count;
} DrtTargets;

/* Of `count` frames from `first`, as far as they exist. */
DrtTargets *drt_targets_load(DrtSession *session, uint32_t stream, uint32_t first, uint32_t count,
                             GError **error);
void drt_targets_unref(DrtTargets *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTargets, drt_targets_unref)

static inline bool drt_pass_target_varies(const DrtPassTargets *pass, uint32_t attachment)
{
    return attachment < 64 && pass->varying >> attachment & 1;
}

/* Translated: its image's title, with "and others" if that varies. */
char *drt_pass_target_dup_title(const DrtPassTargets *pass, uint32_t attachment);

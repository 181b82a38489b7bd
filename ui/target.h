/* What to record, and how: all that it takes to make a recorder, and to make one again.
 *
 * Main thread. */
#pragma once

#include "engine/record/recorder.h"

typedef enum {
    DRT_TARGET_LAUNCH,
    DRT_TARGET_ATTACH,
    DRT_TARGET_AWAIT, /* the launch's program is the name, or empty for any */
} DrtTargetKind;

typedef struct {
    DrtTargetKind kind;
    DrtLaunch *launch; /* its own; when attaching, the program is only a name */
    pid_t pid;         /* to attach to */
    char *host;        /* its own; NULL for this machine */
    int64_t delay_ns;
    int64_t keep_ns;
    gboolean was_launched; /* by an earlier recording */
} DrtTarget;

/* Takes the launch. */
DrtTarget *drt_target_new(DrtTargetKind kind, DrtLaunch *launch);
void drt_target_free(DrtTarget *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTarget, drt_target_free)

DrtRecorder *drt_target_start(const DrtTarget *self, GError **error);

/* The way to record the same program once more, after its recorder has finished: attach while it
 * runs, else launch it, or else await it. */
DrtTargetKind drt_target_get_next_kind(const DrtTarget *self, DrtRecorder *recorder);
DrtTarget *drt_target_dup_next(const DrtTarget *self, DrtRecorder *recorder);

/* The one that was chosen, or else the default. */
uint32_t drt_launch_get_setting(const DrtLaunch *launch, DrtSettingId id);

/* What to record, and how: all that it takes to make a recorder, and to make one again.
 *
 * Main thread. */
#pragma once

#include "engine/remote/machine.h"

typedef struct {
    DrtTargetKind kind;
    DrtLaunch *launch;   /* its own; unless it is launched, its program is only a name */
    pid_t pid;           /* to attach to */
    DrtMachine *machine; /* held; NULL for this machine */
    int64_t delay_ns;
    int64_t keep_ns;
    char *refused_device;  /* its own; as in DrtTarget */
    gboolean was_launched; /* by an earlier recording */
} DrtRecipe;

/* Takes the launch. */
DrtRecipe *drt_recipe_new(DrtTargetKind kind, DrtLaunch *launch);
void drt_recipe_free(DrtRecipe *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtRecipe, drt_recipe_free)

DrtRecorder *drt_recipe_start(const DrtRecipe *self, GError **error);

/* The way to record the same program once more, after its recorder has finished: attach while it
 * runs, else launch it, or else await it. */
DrtTargetKind drt_recipe_get_next_kind(const DrtRecipe *self, DrtRecorder *recorder);
DrtRecipe *drt_recipe_dup_next(const DrtRecipe *self, DrtRecorder *recorder);

/* The one that was chosen, or else the default. */
uint32_t drt_launch_get_setting(const DrtLaunch *launch, DrtSettingId id);

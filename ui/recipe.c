#include "ui/recipe.h"

DrtRecipe *drt_recipe_new(DrtTargetKind kind, DrtLaunch *launch)
{
    return g_memdup2(&(DrtRecipe){kind, launch}, sizeof(DrtRecipe));
}

void drt_recipe_free(DrtRecipe *self)
{
    drt_launch_free(self->launch);
    drt_machine_unref(self->machine);
    g_free(self->refused_device);
    g_free(self);
}

DrtRecorder *drt_recipe_start(const DrtRecipe *self, GError **error)
{
    const DrtRecorderOptions options = {
        .capture_output = TRUE,
        .delay_ns = self->delay_ns,
        .keep_ns = self->keep_ns,
    };
    return drt_machine_record(
        self->machine, &(DrtTarget){self->kind, self->launch, self->pid, self->refused_device},
        &options, error);
}

DrtTargetKind drt_recipe_get_next_kind(const DrtRecipe *self, DrtRecorder *recorder)
{
    if (drt_recorder_get_status(recorder)->running)
        return DRT_TARGET_ATTACH;
    return self->was_launched || self->kind == DRT_TARGET_LAUNCH ? DRT_TARGET_LAUNCH
                                                                 : DRT_TARGET_AWAIT;
}

DrtRecipe *drt_recipe_dup_next(const DrtRecipe *self, DrtRecorder *recorder)
{
    DrtRecipe *next = g_memdup2(self, sizeof *self);
    next->kind = drt_recipe_get_next_kind(self, recorder);
    next->was_launched |= self->kind == DRT_TARGET_LAUNCH;
    next->launch = drt_launch_copy(self->launch);
    next->refused_device = NULL;
    next->pid = drt_recorder_get_status(recorder)->pid;
    drt_machine_ref(next->machine);
    g_free(next->launch->counters);
    next->launch->counters = g_strdup(drt_recorder_get_counters(recorder));
    if (next->kind == DRT_TARGET_ATTACH)
        next->delay_ns = 0;
    return next;
}

uint32_t drt_launch_get_setting(const DrtLaunch *launch, DrtSettingId id)
{
    return launch->settings[id] == DRT_SETTING_UNSET ? drt_settings[id].default_value
                                                     : (uint32_t)launch->settings[id];
}

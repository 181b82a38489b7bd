#include "ui/target.h"

DrtTarget *drt_target_new(DrtTargetKind kind, DrtLaunch *launch)
{
    return g_memdup2(&(DrtTarget){kind, launch}, sizeof(DrtTarget));
}

void drt_target_free(DrtTarget *self)
{
    drt_launch_free(self->launch);
    g_free(self->host);
    g_free(self);
}

DrtRecorder *drt_target_start(const DrtTarget *self, GError **error)
{
    const DrtRecorderOptions options = {
        .capture_output = TRUE,
        .delay_ns = self->delay_ns,
        .keep_ns = self->keep_ns,
    };
    return drt_recorder_launch(self->launch, &options, error);
}

DrtTargetKind drt_target_get_next_kind(const DrtTarget *self, DrtRecorder *recorder)
{
    return self->was_launched || self->kind == DRT_TARGET_LAUNCH ? DRT_TARGET_LAUNCH
                                                                 : DRT_TARGET_AWAIT;
}

DrtTarget *drt_target_dup_next(const DrtTarget *self, DrtRecorder *recorder)
{
    DrtTarget *next = g_memdup2(self, sizeof *self);
    next->kind = drt_target_get_next_kind(self, recorder);
    next->was_launched |= self->kind == DRT_TARGET_LAUNCH;
    next->launch = drt_launch_copy(self->launch);
    next->pid = drt_recorder_get_status(recorder)->pid;
    next->host = g_strdup(self->host);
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

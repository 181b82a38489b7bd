/* Short ways to start a recorder on each kind of target. `how` may be NULL. */
#pragma once

#include "engine/record/recorder.h"

static inline DrtRecorder *drt_test_record_launch(const DrtLaunch *launch,
                                                  const DrtRecorderOptions *options, GError **error)
{
    return drt_recorder_new(&(DrtTarget){DRT_TARGET_LAUNCH, launch}, options, error);
}

static inline DrtRecorder *drt_test_record_running(pid_t pid, const DrtLaunch *how,
                                                   const DrtRecorderOptions *options,
                                                   GError **error)
{
    g_autoptr(DrtLaunch) launch = how ? drt_launch_copy(how) : drt_launch_new("", NULL);
    return drt_recorder_new(&(DrtTarget){DRT_TARGET_ATTACH, launch, pid}, options, error);
}

static inline DrtRecorder *drt_test_record_next(const DrtRecorderOptions *options, GError **error)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("", NULL);
    return drt_recorder_new(&(DrtTarget){DRT_TARGET_AWAIT, launch}, options, error);
}

/* Recording shell scripts in tests. In a script, `agent STEP...` runs the fake agent, and the
 * working folder is the test's own. Main thread. */
#pragma once

#include "engine/record/recorder.h"
#include "engine/session/session.h"
#include "tests/engine/record/fake-agent.h"
#include "tests/support/support.h"

#define NO_OPTIONS ((DrtRecorderOptions){0})

DrtLaunch *make_script_launch(const char *script);

/* Captures the output. Without a path in the options, the session goes to the library. */
DrtRecorder *start_script(const char *script, DrtRecorderOptions options);
/* The same, to the end of the recording. */
DrtRecorder *record_script(const char *script, DrtRecorderOptions options);
void wait_until_finished(DrtRecorder *recorder);
void quit_and_wait(DrtRecorder *recorder);

DrtSessionInfo *read_session(const char *path);
void assert_frames(const DrtSessionInfo *info, uint32_t stream, uint32_t frames, uint64_t draws);

/* Files in the test's folder. */
void touch(const char *name);
gboolean exists(const char *name);
char *wait_and_read(const char *name);
/* Of a fake agent that ran the step "touch=NAME". */
int wait_for_pid(const char *name);

gboolean is_alive(int pid);

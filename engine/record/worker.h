/* The recorder's thread: it serves the agents, commits the session, decides when the recording is
 * over and why, and watches the program to its end. It is reached through the mailbox alone. */
#pragma once

#include "engine/record/mailbox.h"

/* Makes the session and starts a launched program, on the calling thread, then starts the
 * recorder's. Returns the session's path. */
char *drt_worker_start(const DrtTarget *target, const DrtRecorderOptions *options,
                       DrtMailbox *mailbox, GError **error);

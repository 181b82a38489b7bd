/* The recorder's thread: it serves the agents, commits the session, decides when the recording is
 * over and why, and watches the program to its end. It is reached through the mailbox alone. */
#pragma once

#include "engine/record/mailbox.h"

/* A DrtWorkerStart. A launched program is started on the calling thread. */
char *drt_worker_start(const DrtTarget *target, const DrtRecorderOptions *options,
                       DrtMailbox *mailbox, gpointer unused, GError **error);

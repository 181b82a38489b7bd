/* The near end of a recording on another machine. It stands in for the recorder's thread, behind
 * the same mailbox: requests go out over the link, and the session's changes and the status come
 * back. All that is recorded is decided at the far end, by an ordinary recorder. */
#pragma once

#include "engine/record/mailbox.h"

/* A DrtWorkerStart, whose data is the DrtMachine. */
char *drt_relay_start(const DrtTarget *target, const DrtRecorderOptions *options,
                      DrtMailbox *mailbox, gpointer machine, GError **error);

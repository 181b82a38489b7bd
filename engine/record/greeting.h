/* The profiler's first words to a dormant agent, and what to tell the user when the answer is no.
 * See engine/wire/attach.h. Any thread. */
#pragma once

#include "engine/record/messages.h"
#include "engine/wire/attach.h"

#include <glib.h>
#include <sys/types.h>

void drt_append_greeting(GByteArray *to, DrtPurpose purpose);

/* "Cannot attach to 4121 (game): " and the reason, as a DRT_RECORD_ERROR_ATTACH. */
GError *drt_attach_error_new(pid_t pid, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Without a refusal, the answer was not an agent's. */
GError *drt_attach_error_new_refused(pid_t pid, const DrtRefusalMessage *refusal);
GError *drt_attach_error_new_silent(pid_t pid);

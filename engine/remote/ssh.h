/* A link to "drawtime serve" on another machine, through the user's ssh.
 *
 * The command line holds nothing of a request, only where the far program is, so no shell ever sees
 * a program's arguments. One thread at a time. */
#pragma once

#include "engine/remote/link.h"

#define DRT_ENV_SSH "DRAWTIME_SSH"           /* a command in place of "ssh" */
#define DRT_ENV_FAR_PATH "DRAWTIME_FAR_PATH" /* of drawtime there, if it is not in PATH */

typedef struct DrtSsh DrtSsh;

gboolean drt_ssh_check_host(const char *host, GError **error);

/* Waits until the far end has greeted, which may take a password. */
DrtSsh *drt_ssh_connect(const char *host, GCancellable *cancellable, GError **error);
void drt_ssh_free(DrtSsh *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtSsh, drt_ssh_free)

DrtLink *drt_ssh_get_link(DrtSsh *self);

/* Why the link is of no more use; with DRT_LINK_GOT_NOTHING, because it has fallen silent. */
GError *drt_ssh_explain(DrtSsh *self, DrtLinkResult result);

/* Waits for the next message, which must be the answer or a failure. */
GVariant *drt_ssh_wait(DrtSsh *self, DrtLinkType answer, gint64 patience_us,
                       GCancellable *cancellable, GError **error);

/* The far end's note or error, saying where it arose. */
char *drt_ssh_decode_text(DrtSsh *self, const char *bytes);
GError *drt_ssh_decode_failure(DrtSsh *self, GVariant *body);

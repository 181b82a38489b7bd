/* Moves a session to the desktop's trash, and back. Any thread; both wait for the disk. */
#pragma once

#include "engine/session/model.h"

typedef struct DrtTrashed DrtTrashed;

/* A killed recorder's log is folded in first. A session that is being recorded is refused. */
DrtTrashed *drt_session_trash(const char *path, GError **error);

/* Never replaces a file that has taken its name since. */
bool drt_trashed_restore(const DrtTrashed *self, GError **error);
void drt_trashed_free(DrtTrashed *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTrashed, drt_trashed_free)

/* A machine's connections. Private to engine/remote. Any thread. */
#pragma once

#include "engine/remote/machine.h"
#include "engine/remote/ssh.h"

/* An idle connection that still works, or else a new one. It is the caller's. */
DrtSsh *drt_machine_connect(DrtMachine *self, GCancellable *cancellable, GError **error);

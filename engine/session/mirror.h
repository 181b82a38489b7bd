/* Keeps a session on another machine the same as one that is being written here, by passing on
 * each row that changes. So all that the recorder and the writer do is done once, where the program
 * runs, and what travels is already compressed.
 *
 * The replica has its own tables and takes only values, so the worst that a stranger can make of it
 * is a damaged session, which readers expect. The program's output is not passed on.
 *
 * The writer's thread. */
#pragma once

#include "engine/session/writer.h"

/* The same text wherever sessions have the same tables. Any thread. */
char *drt_mirror_dup_layout(void);

/* Calls the function with the changes of each commit, for as long as the writer lives. The first
 * has all that the session holds already. With `forgets`, old events leave the original once they
 * are passed on, which a flight recording, whose trimming must be passed on too, cannot allow. */
typedef void (*DrtMirrorFunc)(GBytes *changes, void *data);
void drt_mirror_start(DrtWriter *original, bool forgets, DrtMirrorFunc function, void *data);

typedef struct DrtReplica DrtReplica;

/* The writer is new, and borrowed: free the replica before it is finished. */
DrtReplica *drt_replica_new(DrtWriter *writer);
void drt_replica_free(DrtReplica *self);

/* Makes all of one commit's changes, or returns false and makes none if they are nonsense. A fault
 * of the disk shows at the writer's next commit. */
bool drt_replica_apply(DrtReplica *self, GBytes *changes);

/* How the original ended; DRT_ENDING_NONE if it has not. */
DrtEnding drt_replica_get_ending(DrtReplica *self, int *status);

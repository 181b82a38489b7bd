/* The real arguments of a frame's indirect draws and dispatches, where they were recorded.
 *
 * They are read with the tree, on the session's thread, and go with it to any thread. */
#pragma once

#include "engine/analysis/tree.h"
#include "engine/wire/tables.h"

typedef struct DrtIndirect DrtIndirect;

/* Sets the tree's `indirect`, if its stream has any. */
bool drt_indirect_read(DrtSession *session, DrtTree *tree, GError **error);
void drt_indirect_free(DrtIndirect *self);

/* A node's command, which its words follow; or NULL. */
const DrtIndirectCommand *drt_indirect_find(const DrtTree *tree, uint32_t node);

/* For people, as name, value, name, value, ..., NULL: the arguments of a single draw or dispatch,
 * or the totals of several and then up to `most` of them. Empty if it has none. */
GStrv drt_indirect_dup_facts(const DrtTree *tree, uint32_t node, uint32_t most);

/* Whether a command of this name is one of those whose arguments can be recorded. */
bool drt_indirect_can_be_read(const char *command);

/* Tells apart commands that share a name: each is numbered from 0 among those of its kind that its
 * frame lists. Any thread. */
#pragma once

#include "engine/analysis/tree.h"

/* A number for each node. */
uint32_t *drt_number_nodes(const DrtTree *tree);
/* "vkCmdDraw #12" for a command; otherwise only the name. */
char *drt_node_dup_title(const DrtTree *tree, const uint32_t *numbers, uint32_t node);

/* A comparison's rows as a tree: under a heading for each kind, and pipelines under their passes.
 * Siblings keep the comparison's order.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

typedef struct {
    const DrtChange *change; /* NULL for a heading */
    DrtChangeKind kind;
    uint32_t depth;
    uint32_t descendants; /* the nodes that follow it and lie under it */
    bool holds_news;      /* it, or something under it */
} DrtOutlineNode;

/* Whether it stands out, appeared or vanished. */
static inline bool drt_change_is_news(const DrtChange *change)
{
    return change->is_significant || change->match == DRT_MATCH_APPEARED ||
           change->match == DRT_MATCH_VANISHED;
}

/* Of DrtOutlineNode, in pre-order: the rows whose title or id holds `words` in any case, with those
 * above them. The frame's own figures are there without being news. */
GArray *drt_outline_new(const DrtComparison *comparison, bool only_news, const char *words);

/* Translated. */
const char *drt_outline_node_get_title(const DrtOutlineNode *node);

/* One frame's events as a tree in flat arrays, with names, self times and shares.
 *
 * Load on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/activity.h"
#include "engine/analysis/attachments.h"
#include "engine/session/names.h"

#define DRT_NO_NODE UINT32_MAX
#define DRT_MAX_TREE_NODES 8000000u /* a larger frame is an error here, but can be exported */

typedef enum {
    DRT_TREE_GPU, /* the queues' submits, queue by queue */
    DRT_TREE_CPU, /* the threads' spans, thread by thread; all are roots */
} DrtTreeSide;

typedef struct {
    DrtEvent event;       /* its kind, depth, flags, start and duration */
    DrtEventRef ref;      /* ref.track is its queue or thread */
    const char *name;     /* to show */
    const char *pipeline; /* its pipeline's name, or NULL */
    int64_t self_ns;      /* less its nearest measured descendants; unmeasured if it is */
    uint32_t parent;      /* or DRT_NO_NODE */
    uint32_t end;         /* its descendants are the nodes after it and before this one */
    uint32_t pass;        /* the id of the pass whose colour it has, or 0 */
    DrtColourKey colour;
} DrtNode;

typedef struct {
    uint32_t stream;
    DrtFrame frame;
    DrtActivity activity;
    int64_t total_ns;     /* the sum over the roots; unmeasured if no node is measured */
    const DrtNode *nodes; /* in pre-order; none on the GPU side in frame mode */
    uint32_t node_count;
    bool lists_every_command;
    bool predates_attach; /* its buffers were recorded before that, and no mode would show more */
    const uint32_t *numbers;      /* each node's among those of its kind, from 0 */
    DrtNames *names;              /* only those that its nodes need */
    struct DrtIndirect *indirect; /* for indirect.h; may be NULL */
} DrtTree;

DrtTree *drt_tree_load(DrtSession *session, uint32_t stream, uint32_t frame, DrtTreeSide side,
                       GError **error);
DrtTree *drt_tree_ref(DrtTree *self);
void drt_tree_unref(DrtTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTree, drt_tree_unref)

/* The node of an event, or DRT_NO_NODE. */
uint32_t drt_tree_find(const DrtTree *self, DrtEventRef ref);

/* The node in the same place as one of another frame's tree, or DRT_NO_NODE: to keep a selection
 * while stepping through frames. */
uint32_t drt_tree_find_like(const DrtTree *self, const DrtTree *other, uint32_t other_node);

/* Equal for siblings that are the same thing, or differ only in the numbers in their names. */
uint64_t drt_tree_hash_node(const DrtTree *self, uint32_t node);

/* For each node, the node of another frame that is the same work, or DRT_NO_NODE; free it with
 * g_free(). A pass is known by its identity, a command by its pass, pipeline, arguments and
 * occurrence, and any other node by all that it holds. */
uint32_t *drt_tree_match(const DrtTree *self, const DrtTree *other);

/* Equal for the same command with the same arguments. */
uint64_t drt_tree_hash_call(const DrtTree *self, uint32_t node);

static inline uint64_t drt_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) + word;
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

/* Its duration over total_ns, from 0 to 1; NAN if it is unmeasured. */
double drt_tree_get_share(const DrtTree *self, uint32_t node);

/* The name of its command ("vkCmdDraw", "Render pass"), whatever its own name; may be empty. */
const char *drt_tree_get_command(const DrtTree *self, uint32_t node);

/* How many commands of each kind it is or holds, as far as the tree lists them. */
DrtTotals drt_tree_count_commands(const DrtTree *self, uint32_t node);

/* The text of a string among any node's arguments. */
const char *drt_tree_get_string(const DrtTree *self, uint32_t id);

/* What a render pass draws to; for any other node, nothing. */
const DrtAttachments *drt_tree_get_attachments(const DrtTree *self, uint32_t node);

/* "vkCmdDraw #12" for a command; otherwise only the name. */
char *drt_tree_dup_title(const DrtTree *self, uint32_t node);

/* Its arguments for people, as name, value, name, value, ..., NULL. */
GStrv drt_tree_dup_arguments(const DrtTree *self, uint32_t node);
GStrv drt_event_dup_arguments(DrtNames *names, const DrtEvent *event);

/* In the same form: a transfer's bandwidth, and the moments that led up to its submit's start. */
GStrv drt_tree_dup_timing(const DrtTree *self, uint32_t node);

/* The translated word for a kind: "Command buffer", "Draw". */
const char *drt_kind_get_label(DrtKind kind);

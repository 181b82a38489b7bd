#include "engine/analysis/whereabouts.h"

#include "engine/analysis/tree.h"
#include "engine/wire/each.h"

/* Each step away is longer by this part of the distance so far. */
#define STRIDE_DIVISOR 4

static bool can_list(const DrtFrameTime *frame, DrtKind kind)
{
    if (frame->mode == DRT_MODE_AUTO)
        return kind == DRT_KIND_PASS || frame->flags & DRT_FRAME_DETAIL;
    return frame->mode <= (kind == DRT_KIND_PASS ? DRT_MODE_RENDERPASS : DRT_MODE_PIPELINE);
}

static DrtEventRef find_longest(const DrtTree *tree, const DrtSought *sought)
{
    const DrtNode *longest = NULL;
    DRT_FOR_EACH (const DrtNode, node, tree->nodes, tree->node_count) {
        uint32_t id = sought->kind == DRT_KIND_PASS ? node->pass : node->event.pipeline;
        if (node->event.kind == sought->kind && id == sought->id &&
            (!longest || node->event.duration_ns > longest->event.duration_ns))
            longest = node;
    }
    return longest ? longest->ref : (DrtEventRef){0};
}

bool drt_find_whereabouts(DrtSession *session, const DrtSought *sought, DrtEventRef *found,
                          GError **error)
{
    const DrtStream *stream = drt_session_get_stream(session, sought->stream, error);
    if (!stream)
        return false;
    int64_t length = drt_frame_list_get_length(stream->frames);
    int64_t next[2] = {MIN(sought->frame, length - 1), MIN(sought->frame, length - 1) + 1};
    *found = (DrtEventRef){0};

    for (int turn = 0; !found->track && (next[0] >= 0 || next[1] < length); turn++) {
        int64_t *number = &next[turn % 2];
        int step = turn % 2 ? 1 : -1;
        for (; *number >= 0 && *number < length; *number += step) {
            DrtFrameTime frame = drt_frame_list_get(stream->frames, *number);
            if (can_list(&frame, sought->kind))
                break;
        }
        if (*number < 0 || *number >= length)
            continue;
        g_autoptr(DrtTree) tree = drt_tree_load(session, stream->id, *number, DRT_TREE_GPU, error);
        if (!tree)
            return false;
        *found = find_longest(tree, sought);
        *number += step * (1 + ABS(*number - sought->frame) / STRIDE_DIVISOR);
    }
    return true;
}

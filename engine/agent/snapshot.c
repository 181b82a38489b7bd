#include "engine/agent/snapshot.h"

#include <string.h>

/* A frame that never ends must not take all memory. */
#define MAX_NODES (2 << 20)
#define MAX_TEXT_BYTES (64 << 20)

_Static_assert((int)DRAWTIME_KIND_OTHER == (int)DRT_KIND_OTHER &&
                   (int)DRAWTIME_KIND_DRAW == (int)DRT_KIND_DRAW,
               "the API's kinds are the wire's");

void drt_snapshot_finish(DrtSnapshot *snapshot)
{
    drt_array_finish(&snapshot->nodes);
    drt_array_finish(&snapshot->text);
}

/* Neighbouring commands mostly have the same name and pipeline. */
static uint32_t add_text(DrtSnapshot *snapshot, const char *text, uint32_t likely)
{
    if (!text)
        return 0;
    if (likely && !strcmp(snapshot->text.at + likely - 1, text))
        return likely;
    return drt_bytes_add_text(&snapshot->text, text);
}

void drt_snapshot_add(DrtSnapshot *snapshot, const DrtEvent *event, uint32_t queue,
                      const char *name, const char *pipeline)
{
    if (snapshot->is_cut)
        return;
    size_t count = snapshot->nodes.count;
    DrtSnapshotNode last = count ? snapshot->nodes.at[count - 1] : (DrtSnapshotNode){0};
    DrtSnapshotNode node = {event->start_ns, event->duration_ns, .queue = queue,
                            .kind = event->kind, .depth = event->depth};
    node.name = add_text(snapshot, name, last.name);
    node.pipeline = add_text(snapshot, pipeline, last.pipeline);
    if (count == MAX_NODES || snapshot->text.count > MAX_TEXT_BYTES || !node.name ||
        !drt_array_push(&snapshot->nodes, node)) {
        drt_snapshot_finish(snapshot);
        snapshot->is_cut = true;
    }
}

DrawtimeFrame *drt_snapshot_copy(const DrtSnapshot *snapshot)
{
    size_t count = snapshot->nodes.count;
    DrawtimeFrame *frame =
        malloc(sizeof *frame + count * sizeof(DrawtimeNode) + snapshot->text.count);
    if (!frame)
        return NULL;
    *frame = snapshot->frame;
    if (!count)
        return frame;

    DrawtimeNode *nodes = (DrawtimeNode *)(frame + 1);
    const char *text = memcpy(nodes + count, snapshot->text.at, snapshot->text.count);
    /* For each depth, where the next node is to be linked in. */
    const DrawtimeNode **links[DRT_MAX_DEPTH + 1] = {&frame->first_submit};
    for (size_t i = 0; i < count; i++) {
        const DrtSnapshotNode *node = &snapshot->nodes.at[i];
        nodes[i] = (DrawtimeNode){
            .name = text + node->name - 1,
            .pipeline = node->pipeline ? text + node->pipeline - 1 : NULL,
            .start_ns = node->start_ns,
            .duration_ns = node->duration_ns,
            .kind = node->kind,
            .queue = node->queue,
        };
        *links[node->depth] = &nodes[i];
        links[node->depth] = &nodes[i].next_sibling;
        links[node->depth + 1] = &nodes[i].first_child;
    }
    return frame;
}

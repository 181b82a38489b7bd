#include "engine/agent/snapshot.h"

#include "engine/counters/formula.h"

#include <math.h>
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
    drt_array_finish(&snapshot->values);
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
    if (event->kind == DRT_KIND_PASS)
        node.pixels = event->args[DRT_PASS_WIDTH] * event->args[DRT_PASS_HEIGHT];
    node.name = add_text(snapshot, name, last.name);
    node.pipeline = add_text(snapshot, pipeline, last.pipeline);
    if (count == MAX_NODES || snapshot->text.count > MAX_TEXT_BYTES || !node.name ||
        !drt_array_push(&snapshot->nodes, node)) {
        drt_snapshot_finish(snapshot);
        snapshot->is_cut = true;
    }
}

static double as_value(int64_t ns)
{
    return ns == DRT_UNMEASURED ? NAN : (double)ns;
}

/* The rows' elapsed times, their passes' pixels, and then each planned counter. */
static void fill_columns(const DrtSnapshot *snapshot, double *columns, size_t rows)
{
    size_t planned = snapshot->plan->planned.count;
    double pixels[DRT_MAX_DEPTH + 1] = {NAN};
    columns[0] = as_value(snapshot->frame.gpu_ns);
    columns[rows] = NAN;
    for (size_t row = 1; row < rows; row++) {
        const DrtSnapshotNode *node = &snapshot->nodes.at[row - 1];
        columns[row] = as_value(node->duration_ns);
        columns[rows + row] = pixels[node->depth + 1] =
            node->pixels ? node->pixels : pixels[node->depth];
    }
    for (size_t i = 0; i < rows * planned; i++)
        columns[(2 + i % planned) * rows + i / planned] = snapshot->values.at[i];
}

/* Sets a row of the chosen counters for the frame, then for each node. */
static bool evaluate(const DrtSnapshot *snapshot, double *values, size_t rows)
{
    const DrtPlan *plan = snapshot->plan;
    size_t planned = plan->planned.count;
    double *columns = calloc((3 + planned) * rows, sizeof *columns);
    if (!columns)
        return false;
    double *result = columns + (2 + planned) * rows;
    fill_columns(snapshot, columns, rows);

    for (size_t chosen = 0; chosen < plan->chosen.count; chosen++) {
        const double *inputs[DRT_MAX_FORMULA_INPUTS] = {0};
        uint32_t count;
        const uint32_t *needed =
            drt_catalogue_get_inputs(plan->catalogue, plan->chosen.at[chosen], &count);
        for (size_t i = 0; i < count * planned; i++) {
            if (plan->planned.at[i % planned].number == needed[i / planned] + 1)
                inputs[i / planned] = columns + (2 + i % planned) * rows;
        }
        drt_catalogue_evaluate(plan->catalogue, plan->chosen.at[chosen],
                               &(DrtFormulaColumns){inputs, columns, columns + rows, rows}, result);
        for (size_t row = 0; row < rows; row++)
            values[row * plan->chosen.count + chosen] = result[row];
    }
    free(columns);
    return true;
}

DrawtimeFrame *drt_snapshot_copy(const DrtSnapshot *snapshot)
{
    size_t count = snapshot->nodes.count;
    const DrtPlan *plan = snapshot->values.count ? snapshot->plan : NULL;
    size_t counters = plan ? plan->chosen.count : 0;
    size_t values_bytes = (1 + count) * counters * sizeof(double);
    DrawtimeFrame *frame = malloc(sizeof *frame + values_bytes + count * sizeof(DrawtimeNode) +
                                  counters * sizeof(char *) + snapshot->text.count);
    if (!frame)
        return NULL;
    double *values = (double *)(frame + 1);
    DrawtimeNode *nodes = (DrawtimeNode *)((char *)values + values_bytes);
    const char **ids = (const char **)(nodes + count);
    *frame = snapshot->frame;
    if (counters && evaluate(snapshot, values, 1 + count)) {
        for (size_t i = 0; i < counters; i++)
            ids[i] = drt_catalogue_get(plan->catalogue, plan->chosen.at[i])->id;
        frame->counter_count = counters;
        frame->counter_ids = ids;
        frame->values = values;
    }
    if (!count)
        return frame;

    const char *text = memcpy(ids + counters, snapshot->text.at, snapshot->text.count);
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
            .values = frame->values ? values + (1 + i) * counters : NULL,
        };
        *links[node->depth] = &nodes[i];
        links[node->depth] = &nodes[i].next_sibling;
        links[node->depth + 1] = &nodes[i].first_child;
    }
    return frame;
}

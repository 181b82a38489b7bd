/* Reads all that a session has, a little of each. It goes on after an error, as a user would. */
#include "engine/analysis/counters.h"
#include "engine/analysis/tree-view.h"
#include "engine/formats/comparison.h"
#include "engine/formats/export.h"
#include "engine/formats/pipelines.h"
#include "engine/formats/report.h"
#include "engine/session/row-blocks.h"
#include "engine/session/timeline.h"
#include "engine/session/waves.h"
#include "tests/fuzz/engine.h"

#define FEW 3
#define PIXELS 50

static void read_report(DrtSession *session, const DrtStream *stream, GError **error)
{
    g_autoptr(DrtReport) report = drt_report_new(session, stream->id, 0, UINT32_MAX, NULL, error);
    g_autofree char *text = report ? drt_report_to_text(report, session, error) : NULL;
    g_autofree char *json = text ? drt_report_to_json(report, session, error) : NULL;
    g_assert_true(!json || (g_utf8_validate(text, -1, NULL) && !strchr(text, '\033') &&
                            g_utf8_validate(json, -1, NULL)));
}

static void read_timeline(DrtSession *session, const DrtStream *stream, GError **error)
{
    for (int64_t end_ns = stream->end_ns; end_ns > 1000 && !*error; end_ns /= 1000) {
        g_autoptr(DrtTimeline) timeline =
            drt_timeline_query(session, &(DrtTimelineQuery){stream->id, 0, end_ns, PIXELS}, error);
        g_assert_true(!timeline != !*error);
    }
}

static void read_trees(DrtSession *session, const DrtStream *stream, GError **error)
{
    const uint32_t frames = drt_frame_list_get_length(stream->frames);
    for (DrtTreeSide side = DRT_TREE_GPU; frames && side <= DRT_TREE_CPU && !*error; side++) {
        g_autoptr(DrtTree) tree = drt_tree_load(session, stream->id, frames > 1, side, error);
        if (tree)
            drt_tree_view_free(drt_tree_view_new(tree, NULL));
        for (uint32_t node = 0; tree && node < tree->node_count; node++) {
            g_strfreev(drt_tree_dup_arguments(tree, node));
            g_strfreev(drt_tree_dup_timing(tree, node));
        }
    }
}

static void export_as(DrtExportOptions options, DrtSession *session, const DrtStream *stream,
                      GError **error)
{
    options.stream = stream->id;
    options.frame_count = drt_frame_list_get_length(stream->frames) > FEW ? FEW : 0;
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    if (!*error)
        drt_export(session, &options, out, NULL, error);
}

static void read_tables(DrtSession *session, const DrtStream *stream, GError **error)
{
    export_as((DrtExportOptions){DRT_EXPORT_CSV, DRT_CSV_EVENTS}, session, stream, error);
    export_as((DrtExportOptions){DRT_EXPORT_CSV, DRT_CSV_FRAMES}, session, stream, error);
    export_as((DrtExportOptions){DRT_EXPORT_CSV, DRT_CSV_COUNTERS}, session, stream, error);
}

static void read_traces(DrtSession *session, const DrtStream *stream, GError **error)
{
    export_as((DrtExportOptions){DRT_EXPORT_PERFETTO}, session, stream, error);
    export_as((DrtExportOptions){DRT_EXPORT_CHROME}, session, stream, error);
}

static void read_counters(DrtSession *session, const DrtStream *stream, GError **error)
{
    g_autoptr(DrtCounters) counters = drt_counters_load(session, stream->id, NULL, error);
    DrtCounterSummary graph[PIXELS];
    for (uint32_t i = 0; counters && i < MIN(counters->recorded_count, 2 * FEW) && !*error; i++)
        drt_counters_read_graph(counters, session, counters->recorded[i], 0, MAX(stream->end_ns, 1),
                                PIXELS, graph, error);
}

static void read_pipelines(DrtSession *session, const DrtStream *stream, GError **error)
{
    g_autoptr(DrtPipelines) pipelines =
        drt_pipelines_load(session, stream->id, 0, UINT32_MAX, error);
    g_autoptr(GArray) found =
        pipelines ? drt_pipelines_search(pipelines, session, "absent", true, error) : NULL;
    for (uint32_t i = 0; found && i < MIN(pipelines->count, FEW) && !*error; i++) {
        g_autoptr(DrtPipelineDetails) details =
            drt_pipeline_details_load(session, stream->id, pipelines->items[i].id, error);
        g_autoptr(GString) text = g_string_new(NULL);
        if (details)
            drt_pipeline_add_text(text, &pipelines->items[i], details, NULL);
    }
}

static void read_waves(DrtSession *session, const DrtStream *stream, GError **error)
{
    g_autoptr(DrtWaveTrace) trace = drt_wave_trace_load(session, stream->id, error);
    if (!trace || !drt_wave_trace_get_markers(trace, session, error))
        return;
    for (uint32_t i = 0; i < trace->engine_count && !*error; i++) {
        const DrtOccupancy *occupancy =
            drt_wave_trace_get_occupancy(trace, session, &trace->engines[i], error);
        if (occupancy)
            drt_occupancy_sum(occupancy, 1, trace->engines[i].end / 2);
    }
    for (uint32_t place = 0; place < trace->unit_count && !*error; place++) {
        const DrtWaveUnit *unit = &trace->units[place];
        g_autoptr(DrtUnitWaves) waves = drt_unit_waves_load(trace, session, unit, error);
        for (uint32_t i = 0; waves && i < MIN(waves->firsts[DRT_UNIT_LANES], 50) && !*error; i++) {
            g_autoptr(DrtWaveInstructions) instructions =
                drt_wave_instructions_load(trace, session, unit, &waves->waves[i], error);
            g_assert_true(!instructions != !*error);
        }
    }
}

static void take_row(const int64_t *values, const char *text, void *length)
{
    *(size_t *)length += strlen(text);
}

static void read_row_blocks(DrtSession *session, const DrtStream *stream, GError **error)
{
    drt_session_begin(session);
    for (DrtRowSource source = 0; source < DRT_ROW_SOURCES; source++)
        drt_row_blocks_visit(session, stream->id, source,
                             (DrtRowBounds){0, INT64_MAX, 0, INT64_MAX}, true, take_row,
                             &(size_t){0});
    drt_session_end(session, error);
}

/* Of a run with itself, which may well be refused. */
static void read_comparison(DrtSession *session, const DrtStream *stream, GError **error)
{
    const DrtRunChoice choices[] = {{session, "old", DRT_BASELINE, stream->id, 0, 20},
                                    {session, "new", DRT_CANDIDATE, stream->id, 20, 20}};
    g_autoptr(DrtComparison) comparison =
        drt_comparison_new(choices, 2, NULL, NULL, NULL, NULL, NULL);
    if (comparison)
        g_free(drt_comparison_to_text(comparison, NULL, true));
}

GError *fuzz_read_parts(DrtSession *session, uint32_t parts)
{
    static void (*const readers[])(DrtSession *, const DrtStream *, GError **) = {
        read_report,   read_timeline,  read_trees, read_tables,     read_traces,
        read_counters, read_pipelines, read_waves, read_comparison, read_row_blocks,
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(readers) == FUZZ_PARTS);
    GError *first = NULL;
    g_free(drt_session_dup_output(session, &first));
    const DrtSessionInfo *info = drt_session_get_info(session);
    for (uint32_t stream = 0; stream < MIN(info->stream_count, FEW); stream++) {
        for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
            g_autoptr(GError) error = NULL;
            if (parts >> i & 1)
                readers[i](session, &info->streams[stream], &error);
            if (!first && g_error_matches(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED))
                first = g_steal_pointer(&error);
        }
    }
    return first;
}

GError *fuzz_read_session(DrtSession *session)
{
    return fuzz_read_parts(session, UINT32_MAX);
}

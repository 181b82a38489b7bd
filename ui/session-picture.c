#include "config.h"

#include "ui/session-picture.h"

#include <glib/gi18n.h>
#include <math.h>

#define SINGLE_GRAPH_LANES 16

static void format_duration(double value, int unit, char *text, size_t size_bytes)
{
    g_strlcpy(text, drt_format_counter(value, unit).text, size_bytes);
}

/* Frames that auto mode slowed are left out, as they are from the statistics. */
static DrtGraphColumn sum_up(const DrtFrameList *frames, int64_t start_ns, int64_t end_ns,
                             gboolean of_gpu)
{
    DrtGraphColumn column = {NAN, 0, NAN};
    uint32_t count = 0;
    for (uint32_t i = drt_frame_list_find(frames, start_ns); i < drt_frame_list_get_length(frames);
         i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, i);
        int64_t time_ns = of_gpu ? frame.gpu_busy_ns : drt_frame_get_time_ns(&frame);
        if (frame.start_ns > end_ns)
            break;
        if (time_ns == DRT_UNMEASURED || frame.end_ns <= start_ns ||
            frame.flags & (DRT_FRAME_DETAIL | DRT_FRAME_DISTURBED))
            continue;
        column = (DrtGraphColumn){fmin(column.min, (double)time_ns), column.mean + (double)time_ns,
                                  fmax(column.max, (double)time_ns)};
        count++;
    }
    column.mean = count ? column.mean / count : NAN;
    return column;
}

static void add_frame_graph(DrtScene *scene, const DrtFrameList *frames, DrtTimeRange range,
                            gboolean of_gpu)
{
    DrtAxis axis = {range, 0, DRT_PICTURE_WIDTH};
    DrtGraphColumn *columns = g_new(DrtGraphColumn, DRT_PICTURE_WIDTH);
    for (int x = 0; x < DRT_PICTURE_WIDTH; x++)
        columns[x] =
            sum_up(frames, drt_axis_to_time(&axis, x), drt_axis_to_time(&axis, x + 1), of_gpu);
    DrtGraph graph = {"",
                      "",
                      1 + of_gpu,
                      SINGLE_GRAPH_LANES,
                      range,
                      columns,
                      DRT_PICTURE_WIDTH,
                      DRT_UNIT_NANOSECONDS,
                      format_duration};
    drt_scene_add_track(scene, 1 + of_gpu, of_gpu ? _("GPU time") : _("Frame time"), NULL)->graph =
        g_memdup2(&graph, sizeof graph);
}

gboolean drt_session_picture_write(const DrtSessionPicture *self, DrtSession *session,
                                   GOutputStream *out, GCancellable *cancellable, GError **error)
{
    DrtPicture picture = self->picture;
    DrtGraphQuery graphs = {self->subject == DRT_SUBJECT_FRAME_TIMES ? NULL : self->board,
                            self->subject == DRT_SUBJECT_TIMELINE ? DRT_SHOWN_PINNED
                                                                  : DRT_SHOWN_AS_GRAPH,
                            0, G_MAXUINT};
    DrtBoardEntry entry;
    DrtCounterBoard single;
    if (self->subject >= DRT_SUBJECT_COUNTER) {
        entry = self->board->entries[self->subject - DRT_SUBJECT_COUNTER];
        entry.shown = DRT_SHOWN_AS_GRAPH;
        single = (DrtCounterBoard){self->board->counters, &entry, 1};
        graphs.board = &single;
    }
    DrtSessionScene built = {0};
    DrtTimelineQuery query = {self->stream, picture.range.start_ns, picture.range.end_ns,
                              DRT_PICTURE_WIDTH};
    g_autoptr(GHashTable) figures = NULL;
    do {
        g_clear_pointer(&figures, g_hash_table_unref);
        drt_session_scene_clear(&built);
        if (!g_cancellable_set_error_if_cancelled(cancellable, error) &&
            drt_session_scene_build(&built, session, &query, &graphs, self->hues, error))
            figures = drt_graphs_read_figures(&graphs, session, picture.range, FALSE, error);
    } while (figures && drt_graphs_take_unfinished(&graphs));
    if (figures && self->subject >= DRT_SUBJECT_COUNTER)
        ((DrtSceneTrack *)built.scene->tracks->pdata[0])->graph->lanes = SINGLE_GRAPH_LANES;
    if (figures && self->subject == DRT_SUBJECT_FRAME_TIMES) {
        const DrtStream *stream = drt_session_get_stream(session, self->stream, NULL);
        add_frame_graph(built.scene, stream->frames, picture.range, FALSE);
        if (stream->gpu_busy_ns)
            add_frame_graph(built.scene, stream->frames, picture.range, TRUE);
    }
    picture.scene = built.scene;
    picture.figures = figures;
    gboolean is_written = figures && drt_picture_write(&picture, out, cancellable, error);
    drt_session_scene_clear(&built);
    return is_written;
}

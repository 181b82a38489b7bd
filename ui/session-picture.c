#include "config.h"

#include "ui/frame-range.h"
#include "ui/session-picture.h"

#include <glib/gi18n.h>
#include <math.h>

#define SINGLE_GRAPH_LANES 16

static void add_frame_graph(DrtScene *scene, const DrtFrameList *frames, DrtTimeRange range,
                            gboolean of_gpu)
{
    DrtAxis axis = {range, 0, DRT_PICTURE_WIDTH};
    DrtGraphColumn *columns = g_new(DrtGraphColumn, DRT_PICTURE_WIDTH);
    DrtFrameRange shown = drt_frames_in(frames, (DrtTimeRange){range.start_ns, range.end_ns - 1});
    DrtFrameFilter filter = drt_frame_filter(frames, shown.first, shown.count);
    for (int x = 0; x < DRT_PICTURE_WIDTH; x++) {
        DrtDistribution times = drt_frames_distribute(
            frames, filter, of_gpu, drt_axis_to_time(&axis, x), drt_axis_to_time(&axis, x + 1));
        columns[x] = times.samples ? (DrtGraphColumn){(double)times.min_ns, (double)times.mean_ns,
                                                      (double)times.max_ns}
                                   : (DrtGraphColumn){NAN, NAN, NAN};
    }
    DrtGraph graph = {"",
                      "",
                      1 + of_gpu,
                      SINGLE_GRAPH_LANES,
                      range,
                      columns,
                      DRT_PICTURE_WIDTH,
                      DRT_UNIT_NANOSECONDS,
                      drt_graph_format_counter};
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

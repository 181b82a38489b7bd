#include "config.h"

#include "ui/timeline-private.h"

#include "ui/frame-range.h"
#include "ui/tooltips.h"

#include <glib/gi18n.h>

#define FIT_FACTOR 1.06
#define FIT_EVENT_FACTOR 1.3
#define FIT_WORK_FACTOR 4
/* What live graphs show. */
#define RECENT_NS 10000000000LL

G_DEFINE_FINAL_TYPE(DrtTimelinePane, drt_timeline_pane, DRT_TYPE_PANE)

gboolean drt_timeline_is_ready(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    return document && (drt_document_get_selection(document)->tree ||
                        drt_stream_has_only_counters(drt_document_get_stream(document)));
}

DrtTimeRange drt_timeline_get_selected_time(DrtDocument *document)
{
    return drt_frames_get_time(drt_document_get_stream(document)->frames,
                               drt_selection_get_frames(drt_document_get_selection(document)));
}

/* The old scene holds nothing of a distant place, so the view waits for the new one. */
static void jump_to(DrtTimelinePane *self, DrtTimeRange range)
{
    self->range = drt_time_range_clamp(range, self->bounds);
    self->jumping = TRUE;
    drt_timeline_request_scene(self);
}

static void cancel_jump(DrtTimelinePane *self)
{
    self->range = drt_timeline_view_get_range(self->view);
    if (!self->jumping)
        return;
    self->jumping = FALSE;
    self->jump++;
    drt_timeline_show_selection(self);
    drt_timeline_request_scene(self);
}

static DrtTimeRange get_event_time(const DrtEvent *event)
{
    return (DrtTimeRange){event->start_ns, event->start_ns + event->duration_ns};
}

/* Of the nearest measured node; else of the frames, with the GPU's work for them. */
static DrtTimeRange get_selection_extent(DrtDocument *document)
{
    const DrtSelection *selection = drt_document_get_selection(document);
    const DrtTree *tree = selection->tree;
    for (uint32_t node = selection->node; node != DRT_NO_NODE; node = tree->nodes[node].parent) {
        if (tree->nodes[node].event.duration_ns != DRT_UNMEASURED)
            return get_event_time(&tree->nodes[node].event);
    }
    DrtTimeRange extent = drt_timeline_get_selected_time(document);
    extent.end_ns = MAX(extent.end_ns, tree->frame.gpu_end_ns);
    return extent;
}

void drt_timeline_show_selection(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (!drt_document_get_selection(document)->tree)
        return;
    const DrtNode *node = drt_document_get_node(document);
    gboolean measured = node && node->event.duration_ns != DRT_UNMEASURED;
    DrtTimelinePlace place = {0};
    if (measured)
        place =
            (DrtTimelinePlace){node->ref.track, node->event.depth, get_event_time(&node->event)};
    drt_timeline_view_set_selection(self->view, measured ? &place : NULL,
                                    drt_timeline_get_selected_time(document));
}

static void fit(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    double factor = drt_document_get_node(document) ? FIT_EVENT_FACTOR : FIT_FACTOR;
    jump_to(self, drt_time_range_zoom(get_selection_extent(document), factor, 0.5));
}

/* A fast GPU that waits for the display would leave only a sliver in the frame. */
static void fit_work(DrtTimelinePane *self, const DrtFrame *frame, DrtTimeRange extent)
{
    DrtTimeRange work = {frame->gpu_start_ns, frame->gpu_end_ns};
    if (work.start_ns == DRT_UNMEASURED ||
        drt_time_range_get_length_ns(work) >=
            drt_time_range_get_length_ns(extent) / FIT_WORK_FACTOR)
        fit(self);
    else
        jump_to(self, drt_time_range_zoom(work, FIT_WORK_FACTOR, 0.5));
}

/* A graph says little over one frame. */
static void follow(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (self->where == DRT_SHOWN_PINNED && drt_document_get_selection(document)->tree)
        fit_work(self, &drt_document_get_selection(document)->tree->frame,
                 get_selection_extent(document));
    else if (drt_document_is_recording(document))
        jump_to(self, (DrtTimeRange){MAX(self->bounds.start_ns, self->bounds.end_ns - RECENT_NS),
                                     self->bounds.end_ns});
    else
        jump_to(self, self->bounds);
}

static void describe_view(DrtTimelinePane *self)
{
    gboolean has_tracks = self->where == DRT_SHOWN_PINNED;
    gtk_accessible_update_property(
        GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
        has_tracks ? _("Timeline") : _("Graphs of counters"), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
        has_tracks ? _("The table below lists the same events")
                   : _("The details on the Timeline page list a frame’s values"),
        -1);
}

void drt_timeline_pane_show_graphs(DrtTimelinePane *self, gboolean graphs_only)
{
    DrtDocument *document = drt_pane_get_document(self);
    DrtShown where = graphs_only ? DRT_SHOWN_AS_GRAPH : DRT_SHOWN_PINNED;
    if (where == self->where)
        return;
    self->where = where;
    describe_view(self);
    drt_timeline_view_scroll(self->view, -G_MAXINT);
    /* A pane that has yet to be shown knows no bounds. */
    if (!drt_timeline_is_ready(self) || drt_time_range_get_length_ns(self->bounds) == 0)
        return;
    if (drt_document_is_following(document))
        follow(self);
    else
        drt_timeline_request_scene(self);
}

void drt_timeline_pane_fit_selection(DrtTimelinePane *self)
{
    if (drt_document_get_selection(drt_pane_get_document(self))->tree)
        fit(self);
}

void drt_timeline_pane_fit_all(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    drt_document_set_live(document, FALSE);
    if (drt_timeline_is_ready(self))
        jump_to(self, drt_time_range_zoom(self->bounds, FIT_FACTOR, 0.5));
}

static void shift_by(DrtTimelinePane *self, int64_t shift_ns)
{
    jump_to(self, (DrtTimeRange){self->range.start_ns + shift_ns, self->range.end_ns + shift_ns});
}

/* A sliver at the edge does not count. */
static gboolean is_in_view(DrtTimelinePane *self, DrtTimeRange extent)
{
    int64_t shown_ns =
        MIN(extent.end_ns, self->range.end_ns) - MAX(extent.start_ns, self->range.start_ns);
    return shown_ns >=
           MIN(drt_time_range_get_length_ns(extent), drt_time_range_get_length_ns(self->range)) /
               10;
}

/* A step keeps the selection's start in its place, unless what is selected now ends too soon. */
static void bring_into_view(DrtTimelinePane *self, DrtTimeRange extent, gboolean is_step)
{
    if (is_step && is_in_view(self, self->last_extent))
        shift_by(self, extent.start_ns - self->last_extent.start_ns);
    if (!is_in_view(self, extent))
        shift_by(self, extent.start_ns - self->range.start_ns -
                           drt_time_range_get_length_ns(self->range) / 4);
}

static void drt_timeline_pane_selected(DrtPane *pane, DrtReveal reveal)
{
    DrtTimelinePane *self = DRT_TIMELINE_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    if (!drt_document_get_selection(document)->tree)
        return;

    DrtTimeRange extent = get_selection_extent(document);
    if (reveal == DRT_REVEAL_WORK ||
        (drt_time_range_get_length_ns(self->range) == 0 && drt_document_is_following(document)))
        follow(self);
    else if (reveal == DRT_REVEAL_FIT || drt_time_range_get_length_ns(self->range) == 0)
        fit(self);
    else if (reveal != DRT_REVEAL_NOTHING)
        bring_into_view(self, extent, reveal == DRT_REVEAL_STEP);
    else if (!drt_document_is_live(document))
        cancel_jump(self);
    self->last_extent = extent;
    drt_timeline_request_figures_if_needed(self);

    if (!self->jumping || reveal == DRT_REVEAL_SHOW)
        drt_timeline_show_selection(self);
    if (reveal == DRT_REVEAL_SHOW)
        drt_timeline_view_scroll_to_selection(self->view);
}

static void drt_timeline_pane_changed(DrtPane *pane)
{
    DrtTimelinePane *self = DRT_TIMELINE_PANE(pane);
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(pane));
    if (!stream)
        return;
    DrtDocument *document = drt_pane_get_document(pane);
    gboolean grew = stream->end_ns != self->bounds.end_ns;
    self->bounds = (DrtTimeRange){stream->about.start_ns, stream->end_ns};
    drt_timeline_view_set_bounds(self->view, self->bounds);
    if (!drt_timeline_is_ready(self))
        return;
    /* Graphs move on even while the inspected frame stays, or there is none. */
    if (grew && self->where != DRT_SHOWN_PINNED && drt_document_is_following(document))
        follow(self);
    else if (drt_timeline_needs_other_marks(self))
        drt_timeline_request_scene(self);
    else
        drt_timeline_request_scene_if_needed(self);
}

static void on_moved(DrtTimelinePane *self)
{
    if (!self->scene.scene)
        return;
    cancel_jump(self);
    drt_document_set_live(drt_pane_get_document(self), FALSE);
    drt_timeline_request_scene_if_needed(self);
    g_signal_emit_by_name(self, "range-changed");
}

static void on_scrolled(DrtTimelinePane *self)
{
    if (self->scene.scene && drt_timeline_needs_other_graphs(self))
        drt_timeline_request_scene_if_needed(self);
}

static void select_hit(DrtTimelinePane *self, const DrtHit *hit, DrtReveal reveal)
{
    DrtDocument *document = drt_pane_get_document(self);
    const DrtSlice *slice = hit ? drt_session_scene_get_slice(&self->scene, hit) : NULL;
    if (slice) {
        drt_document_select_event(document, slice->event, reveal);
    } else if (hit && !hit->is_gap) {
        drt_document_select_frames(document, (DrtFrameRange){hit->span->id, hit->span->count},
                                   reveal);
    } else {
        drt_document_set_live(document, FALSE);
        drt_document_widen_selection(document);
    }
}

static void on_picked(DrtTimelinePane *self, const DrtHit *hit)
{
    select_hit(self, hit, DRT_REVEAL_NOTHING);
}

static void on_activated(DrtTimelinePane *self, const DrtHit *hit)
{
    select_hit(self, hit, DRT_REVEAL_FIT);
}

static gboolean on_query_tooltip(DrtTimelinePane *self, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self->view);
    g_autofree char *text =
        by_keyboard || !self->scene.scene
            ? NULL
            : drt_tooltip_for_timeline(&self->scene,
                                       drt_document_get_stream(drt_pane_get_document(self))->frames,
                                       &layout, x, y);
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

DrtTimelineView *drt_timeline_pane_get_view(DrtTimelinePane *self)
{
    return self->view;
}

static void drt_timeline_pane_finalize(GObject *object)
{
    drt_session_scene_clear(&DRT_TIMELINE_PANE(object)->scene);
    g_clear_pointer(&DRT_TIMELINE_PANE(object)->requested_graphs.board, drt_counter_board_unref);
    G_OBJECT_CLASS(drt_timeline_pane_parent_class)->finalize(object);
}

static void drt_timeline_pane_class_init(DrtTimelinePaneClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_timeline_pane_finalize;
    DRT_PANE_CLASS(klass)->changed = drt_timeline_pane_changed;
    DRT_PANE_CLASS(klass)->selected = drt_timeline_pane_selected;
    DRT_PANE_CLASS(klass)->counters_changed = drt_timeline_pane_changed;
    g_signal_new("range-changed", DRT_TYPE_TIMELINE_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void drt_timeline_pane_init(DrtTimelinePane *self)
{
    self->jump = 1;
    self->where = DRT_SHOWN_PINNED;
    self->view = g_object_new(DRT_TYPE_TIMELINE_VIEW, "has-tooltip", TRUE, NULL);
    describe_view(self);
    g_signal_connect_swapped(self->view, "moved", G_CALLBACK(on_moved), self);
    g_signal_connect_swapped(self->view, "resized",
                             G_CALLBACK(drt_timeline_request_scene_if_needed), self);
    g_signal_connect_swapped(self->view, "scrolled", G_CALLBACK(on_scrolled), self);
    g_signal_connect_swapped(self->view, "picked", G_CALLBACK(on_picked), self);
    g_signal_connect_swapped(self->view, "activated", G_CALLBACK(on_activated), self);
    g_signal_connect_swapped(self->view, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                                  GTK_POLICY_NEVER, "child", self->view, NULL));
}

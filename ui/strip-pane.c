#include "config.h"

#include "ui/strip-pane.h"

#include "engine/analysis/detail-frames.h"
#include "ui/frame-range.h"
#include "ui/tooltips.h"
#include "widgets/frame-strip.h"

#include <glib/gi18n.h>

struct _DrtStripPane {
    DrtPane parent_instance;
    DrtFrameStrip *strip;
    DrtSessionInfo *info; /* or NULL */
    DrtFrameList *frames; /* one of its streams' */
    DrtTimeRange visible;
};

G_DEFINE_FINAL_TYPE(DrtStripPane, drt_strip_pane, DRT_TYPE_PANE)

static guint fill_columns(DrtStripColumn *columns, guint capacity, gpointer data)
{
    const DrtStripPane *self = data;
    const DrtFrameList *frames = self->frames;
    g_autofree DrtFrameBucket *buckets = g_new(DrtFrameBucket, capacity);
    guint count = drt_frame_list_fill_buckets(frames, 0, drt_frame_list_get_length(frames), buckets,
                                              capacity);
    const DrtMark *mark = self->info->marks;
    const DrtMark *marks_end = mark + self->info->mark_count;
    for (guint i = 0; i < count; i++) {
        DrtFrameTime longest = drt_frame_list_get(frames, buckets[i].longest);
        uint32_t next = buckets[i].first + buckets[i].count;
        columns[i] = (DrtStripColumn){
            .frames = {buckets[i].first, buckets[i].count},
            .longest = buckets[i].longest,
            .frame_ns = buckets[i].max_ns,
            .gpu_ns = buckets[i].gpu_max_ns,
            .is_startup = (buckets[i].flags & DRT_FRAME_STARTUP) != 0,
            .is_slowed = drt_frame_is_slowed(&longest),
            .has_detail =
                (buckets[i].flags & DRT_FRAME_DETAIL) != 0 && !(longest.flags & DRT_FRAME_TRIMMED),
            .is_trimmed = (longest.flags & DRT_FRAME_TRIMMED) != 0,
        };
        int64_t next_ns = i + 1 < count ? drt_frame_list_get(frames, next).start_ns : INT64_MAX;
        for (; mark != marks_end && mark->time_ns < next_ns; mark++)
            columns[i].mark = mark->text;
    }
    return count;
}

static void update_marks(DrtStripPane *self)
{
    const DrtSelection *selection = drt_document_get_selection(drt_pane_get_document(self));
    const DrtFrame *frame = drt_selection_get_frame(selection);
    DrtFrameRange current = {0};
    DrtFrameRange visible = {0};
    if (frame && self->frames)
        current = (DrtFrameRange){frame->number, 1};
    if (current.count > 0 && self->visible.end_ns > self->visible.start_ns)
        visible = drt_frames_in(self->frames, self->visible);
    drt_frame_strip_set_marks(self->strip, current, selection->range, visible);
}

void drt_strip_pane_set_visible_range(DrtStripPane *self, DrtTimeRange range)
{
    self->visible = range;
    update_marks(self);
}

static void drt_strip_pane_changed(DrtPane *pane)
{
    DrtStripPane *self = DRT_STRIP_PANE(pane);
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(pane));
    DrtSessionInfo *info = drt_document_get_info(drt_pane_get_document(pane));
    if (!stream || (info == self->info && stream->frames == self->frames))
        return;
    g_clear_pointer(&self->info, drt_session_info_unref);
    self->info = drt_session_info_ref(info);
    self->frames = stream->frames;
    drt_frame_strip_set_source(self->strip, fill_columns, self);
    gtk_widget_set_visible(GTK_WIDGET(self->strip), drt_stream_has_frames(stream));
}

static void tell_value(DrtStripPane *self)
{
    const DrtFrame *frame =
        drt_selection_get_frame(drt_document_get_selection(drt_pane_get_document(self)));
    const uint32_t length = self->frames ? drt_frame_list_get_length(self->frames) : 0;
    if (!frame || frame->number >= length)
        return;
    const uint32_t number = frame->number;
    g_autofree char *text = drt_tooltip_for_frames(self->frames, number, 1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->strip), GTK_ACCESSIBLE_PROPERTY_VALUE_MIN,
                                   0.0, GTK_ACCESSIBLE_PROPERTY_VALUE_MAX, length - 1.0,
                                   GTK_ACCESSIBLE_PROPERTY_VALUE_NOW, (double)number,
                                   GTK_ACCESSIBLE_PROPERTY_VALUE_TEXT, text, -1);
    /* GTK 4.8 passes on the values of its own widgets only. */
    drt_painted_widget_describe(self->strip, text);
}

static void drt_strip_pane_selected(DrtPane *pane, DrtReveal reveal)
{
    update_marks(DRT_STRIP_PANE(pane));
    tell_value(DRT_STRIP_PANE(pane));
}

static void on_frames_picked(DrtStripPane *self, guint first, guint count)
{
    drt_document_select_frames(drt_pane_get_document(self), (DrtFrameRange){first, count},
                               DRT_REVEAL_FIT);
}

static gboolean on_query_tooltip(DrtStripPane *self, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
    const DrtStripColumn *column = by_keyboard ? NULL : drt_frame_strip_pick(self->strip, x);
    if (!column)
        return FALSE;
    g_autofree char *text =
        drt_tooltip_for_frames(self->frames, column->frames.first, column->frames.count);
    g_autofree char *mark = column->mark ? drt_tooltip_for_mark(column->mark) : NULL;
    g_autofree char *both = g_strjoin("\n\n", text, mark, NULL);
    gtk_tooltip_set_text(tooltip, both);
    return TRUE;
}

static void drt_strip_pane_finalize(GObject *object)
{
    g_clear_pointer(&DRT_STRIP_PANE(object)->info, drt_session_info_unref);
    G_OBJECT_CLASS(drt_strip_pane_parent_class)->finalize(object);
}

static void drt_strip_pane_class_init(DrtStripPaneClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_strip_pane_finalize;
    DRT_PANE_CLASS(klass)->changed = drt_strip_pane_changed;
    DRT_PANE_CLASS(klass)->selected = drt_strip_pane_selected;
}

static void drt_strip_pane_init(DrtStripPane *self)
{
    self->strip = g_object_new(DRT_TYPE_FRAME_STRIP, "has-tooltip", TRUE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->strip), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Frame times"), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   _("The left and right arrows step through frames"), -1);
    g_signal_connect_swapped(self->strip, "frames-picked", G_CALLBACK(on_frames_picked), self);
    g_signal_connect_swapped(self->strip, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->strip));
}

#include "config.h"

#include "ui/heaps-view.h"

#include "engine/analysis/units.h"
#include "engine/wire/each.h"
#include "ui/frame-range.h"
#include "ui/parts.h"
#include "widgets/budget-graph.h"

#include <glib/gi18n.h>
#include <math.h>

#define FIGURES_WIDTH_PX 270
#define MAX_HEIGHT_PX 190
#define TIGHT 0.9

typedef struct {
    const DrtHeap *heap;
    GtkWidget *box;
    GtkLabel *title;
    GtkLevelBar *level;
    GtkLabel *figures;
    DrtBudgetGraph *graph;
} HeapRow;

struct _DrtHeapsView {
    DrtPane parent_instance;
    GtkBox *list;
    DrtHeaps *heaps;
    HeapRow rows[DRT_MAX_HEAPS]; /* made as they are needed */
};

G_DEFINE_FINAL_TYPE(DrtHeapsView, drt_heaps_view, DRT_TYPE_PANE)

static double to_level(int64_t size_bytes)
{
    return size_bytes == DRT_UNMEASURED ? NAN : (double)size_bytes;
}

static DrtBudgetLevels read_levels(DrtTimeRange time, gpointer data)
{
    DrtHeapSummary summary =
        drt_heap_summarise(((HeapRow *)data)->heap, time.start_ns, time.end_ns);
    return (DrtBudgetLevels){to_level(summary.peak_allocated_bytes),
                             to_level(summary.peak_usage_bytes),
                             to_level(summary.least_limit_bytes)};
}

static gboolean on_query_tooltip(HeapRow *row, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
    DrtTimeRange time = drt_budget_graph_pick(row->graph, x);
    DrtHeapSummary summary = drt_heap_summarise(row->heap, time.start_ns, time.end_ns);
    if (summary.peak_allocated_bytes == DRT_UNMEASURED)
        return FALSE;
    g_autoptr(GString) text = g_string_new(drt_format_time(time.end_ns, 10000000).text);
    g_string_append_printf(text, _("\nAllocated by the program (area): %s"),
                           drt_format_size(MAX(summary.peak_allocated_bytes, 0)).text);
    if (summary.has_budget)
        g_string_append_printf(text, _("\nIn use, says the driver (line): %s"),
                               drt_format_size(summary.peak_usage_bytes).text);
    if (!isnan(summary.fullness))
        g_string_append_printf(text,
                               summary.has_budget ? _("\nBudget (dashes): %s")
                                                  : _("\nSize of the heap (dashes): %s"),
                               drt_format_size(summary.least_limit_bytes).text);
    gtk_tooltip_set_text(tooltip, text->str);
    return TRUE;
}

static void on_picked(DrtHeapsView *self, gint64 start_ns, gint64 end_ns)
{
    DrtDocument *document = drt_pane_get_document(self);
    const DrtStream *stream = drt_document_get_stream(document);
    if (drt_stream_has_frames(stream))
        drt_document_select_frames(document,
                                   drt_frames_in(stream->frames, (DrtTimeRange){start_ns, end_ns}),
                                   DRT_REVEAL_FIT);
}

static void make_row(DrtHeapsView *self, HeapRow *row)
{
    row->title = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                              "max-width-chars", 1, NULL);
    row->figures = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                "max-width-chars", 1, NULL);
    row->level = GTK_LEVEL_BAR(gtk_level_bar_new());
    gtk_level_bar_remove_offset_value(row->level, GTK_LEVEL_BAR_OFFSET_LOW);
    gtk_level_bar_remove_offset_value(row->level, GTK_LEVEL_BAR_OFFSET_FULL);
    gtk_level_bar_add_offset_value(row->level, GTK_LEVEL_BAR_OFFSET_HIGH, TIGHT);
    gtk_level_bar_add_offset_value(row->level, "tight", 1);
    gtk_widget_add_css_class(GTK_WIDGET(row->title), "heading");
    gtk_widget_add_css_class(GTK_WIDGET(row->figures), "caption");
    gtk_widget_add_css_class(GTK_WIDGET(row->figures), "numeric");
    GtkBox *side =
        g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 3,
                     "width-request", FIGURES_WIDTH_PX, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_box_append(side, GTK_WIDGET(row->title));
    gtk_box_append(side, GTK_WIDGET(row->level));
    gtk_box_append(side, GTK_WIDGET(row->figures));

    row->graph = g_object_new(DRT_TYPE_BUDGET_GRAPH, "hexpand", TRUE, "has-tooltip", TRUE, NULL);
    gtk_accessible_update_relation(GTK_ACCESSIBLE(row->graph), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                   row->title, NULL, -1);
    gtk_accessible_update_relation(GTK_ACCESSIBLE(row->level), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                   row->figures, NULL, -1);
    g_signal_connect_swapped(row->graph, "query-tooltip", G_CALLBACK(on_query_tooltip), row);
    g_signal_connect_swapped(row->graph, "picked", G_CALLBACK(on_picked), self);
    row->box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    gtk_widget_add_css_class(row->box, "heap");
    gtk_box_append(GTK_BOX(row->box), GTK_WIDGET(side));
    gtk_box_append(GTK_BOX(row->box), GTK_WIDGET(row->graph));
    gtk_box_append(self->list, row->box);
}

static void show_figures(HeapRow *row, DrtTimeRange span)
{
    DrtHeapSummary summary = drt_heap_summarise(row->heap, span.start_ns, span.end_ns);
    g_autofree char *title = drt_heap_dup_title(row->heap);
    g_autofree char *figures = NULL;
    DrtText allocated = drt_format_size(MAX(summary.peak_allocated_bytes, 0));
    DrtText share = drt_format_share(summary.fullness);
    DrtText limit = drt_format_size(MAX(summary.fullest_limit_bytes, 0));
    if (summary.peak_allocated_bytes == DRT_UNMEASURED)
        figures = g_strdup(_("Not yet sampled at this time\n"));
    else if (isnan(summary.fullness))
        figures = g_strdup_printf(_("Peak: %s allocated\nThe driver gives no size or budget"),
                                  allocated.text);
    else if (summary.has_budget)
        figures = g_strdup_printf(_("Peak: %s allocated\n%s in use, %s of the %s budget"),
                                  allocated.text, drt_format_size(summary.fullest_used_bytes).text,
                                  share.text, limit.text);
    else
        figures = g_strdup_printf(_("Peak: %s allocated, %s of %s\nThe driver gives no budget"),
                                  allocated.text, share.text, limit.text);
    drt_label_update(row->title, title);
    drt_label_update(row->figures, figures);
    gtk_widget_set_tooltip_text(GTK_WIDGET(row->figures),
                                summary.has_budget ? figures : drt_heap_explain_no_budget());
    gtk_widget_set_visible(GTK_WIDGET(row->level), row->heap->size_bytes != DRT_UNMEASURED);
    gtk_level_bar_set_value(row->level, fmin(fmax(summary.fullness, 0), 1));
}

void drt_heaps_view_show(DrtHeapsView *self, DrtHeaps *heaps, DrtTimeRange span, DrtTimeRange mark)
{
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(self));
    if (!drt_stream_has_frames(stream))
        return;
    g_clear_pointer(&self->heaps, drt_heaps_unref);
    self->heaps = drt_heaps_ref(heaps);
    DrtTimeRange all = {drt_frame_list_get(stream->frames, 0).start_ns, stream->end_ns};
    HeapRow *row = self->rows;
    DRT_FOR_EACH (const DrtHeap, heap, heaps->at, heaps->count) {
        if (drt_heap_summarise(heap, INT64_MIN, INT64_MAX).peak_allocated_bytes <= 0)
            continue;
        if (!row->box)
            make_row(self, row);
        row->heap = heap;
        show_figures(row, span);
        drt_budget_graph_set_source(row->graph, all, read_levels, row);
        drt_budget_graph_set_selection(row->graph, mark);
        gtk_widget_set_visible(row++->box, TRUE);
    }
    gtk_widget_set_visible(GTK_WIDGET(self), row > self->rows);
    for (; row < self->rows + DRT_MAX_HEAPS && row->box; row++)
        gtk_widget_set_visible(row->box, FALSE);
}

static void drt_heaps_view_finalize(GObject *object)
{
    g_clear_pointer(&DRT_HEAPS_VIEW(object)->heaps, drt_heaps_unref);
    G_OBJECT_CLASS(drt_heaps_view_parent_class)->finalize(object);
}

static void drt_heaps_view_class_init(DrtHeapsViewClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_heaps_view_finalize;
}

static void drt_heaps_view_init(DrtHeapsView *self)
{
    self->list = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    gtk_widget_add_css_class(GTK_WIDGET(self), "view");
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->list,
                                                  "hscrollbar-policy", GTK_POLICY_NEVER,
                                                  "propagate-natural-height", TRUE,
                                                  "max-content-height", MAX_HEIGHT_PX, NULL));
}

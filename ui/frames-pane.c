#include "config.h"

#include "ui/frames-pane.h"

#include "ui/details-pane.h"
#include "ui/marks-pane.h"
#include "ui/pane-sizes.h"
#include "ui/paragraphs.h"
#include "ui/parts.h"
#include "ui/shown-counters-pane.h"
#include "ui/strip-pane.h"
#include "ui/summary-pane.h"
#include "ui/tab-order.h"
#include "ui/timeline-pane.h"
#include "ui/tree-pane.h"

#include <glib/gi18n.h>

struct _DrtFramesPane {
    DrtPane parent_instance;
    GtkWidget *top;
    GtkStack *main;
    DrtStripPane *strip;
    DrtTimelinePane *timeline;
    DrtTreePane *tree;
    GtkStack *side;
    AdwStatusPage *no_graphs;
    GtkWidget *choose_button;
    const DrtPage *page;
    gboolean wants_side;
};

G_DEFINE_FINAL_TYPE(DrtFramesPane, drt_frames_pane, DRT_TYPE_PANE)

static DrtTimelineView *get_view(DrtFramesPane *self)
{
    return drt_timeline_pane_get_view(self->timeline);
}

static void zoom(DrtFramesPane *self, double factor)
{
    drt_timeline_view_zoom(get_view(self), factor);
}

static void pan(DrtFramesPane *self, double widths)
{
    drt_timeline_view_pan(get_view(self), widths);
}

static void scroll(DrtFramesPane *self, double lanes)
{
    drt_timeline_view_scroll(get_view(self), lanes);
}

static void step(DrtFramesPane *self, double frames)
{
    drt_document_step(drt_pane_get_document(self), (int64_t)frames);
}

/* By a frame, or with a greater amount by as many as it has. */
static void extend_range(DrtFramesPane *self, double amount)
{
    DrtDocument *document = drt_pane_get_document(self);
    DrtFrameRange range = drt_document_get_wanted_frames(document);
    if (!range.count)
        return;
    uint32_t more = ABS(amount) > 1 ? range.count : 1;
    if (amount < 0) {
        more = MIN(more, range.first);
        range.first -= more;
    }
    range.count += more;
    drt_document_select_frames(document, range, DRT_REVEAL_FIT);
}

static void step_to_detail(DrtFramesPane *self, double direction)
{
    drt_document_step_to_detail(drt_pane_get_document(self), (int)direction);
}

static void step_to_mark(DrtFramesPane *self, double direction)
{
    drt_pane_step_to_mark(self, (int)direction);
}

static void add_mark(DrtFramesPane *self, double unused)
{
    drt_pane_add_mark(self);
}

static void fit_selection(DrtFramesPane *self, double unused)
{
    drt_timeline_pane_fit_selection(self->timeline);
}

static void fit_all(DrtFramesPane *self, double unused)
{
    drt_timeline_pane_fit_all(self->timeline);
}

static void widen(DrtFramesPane *self, double unused)
{
    drt_document_widen_selection(drt_pane_get_document(self));
}

static void search(DrtFramesPane *self, double unused)
{
    GtkWidget *pane = gtk_stack_get_visible_child(self->main);
    if (self->page == &drt_timeline_page)
        drt_tree_pane_begin_search(self->tree);
    else if (DRT_IS_PANE(pane) && DRT_PANE_GET_CLASS(pane)->search)
        DRT_PANE_GET_CLASS(pane)->search(DRT_PANE(pane));
}

static const struct {
    guint keyval;
    GdkModifierType modifiers;
    void (*act)(DrtFramesPane *self, double amount);
    double amount;
    gboolean used_by_lists; /* the tree and the side panel keep it while they have the focus */
} keys[] = {
    {GDK_KEY_w, 0, zoom, 1 / DRT_KEY_ZOOM},
    {GDK_KEY_s, 0, zoom, DRT_KEY_ZOOM},
    {GDK_KEY_a, 0, pan, -DRT_KEY_PAN},
    {GDK_KEY_d, 0, pan, DRT_KEY_PAN},
    {GDK_KEY_f, 0, fit_selection},
    {GDK_KEY_f, GDK_SHIFT_MASK, fit_all},
    {GDK_KEY_f, GDK_CONTROL_MASK, search},
    {GDK_KEY_Escape, 0, widen},
    {GDK_KEY_Left, 0, step, -1},
    {GDK_KEY_Right, 0, step, 1},
    {GDK_KEY_Left, GDK_SHIFT_MASK, step, -10},
    {GDK_KEY_Right, GDK_SHIFT_MASK, step, 10},
    {GDK_KEY_Left, GDK_CONTROL_MASK, extend_range, -1},
    {GDK_KEY_Right, GDK_CONTROL_MASK, extend_range, 1},
    {GDK_KEY_Left, GDK_CONTROL_MASK | GDK_SHIFT_MASK, extend_range, -2},
    {GDK_KEY_Right, GDK_CONTROL_MASK | GDK_SHIFT_MASK, extend_range, 2},
    {GDK_KEY_n, 0, step_to_detail, 0},
    {GDK_KEY_comma, 0, step_to_detail, -1},
    {GDK_KEY_period, 0, step_to_detail, 1},
    {GDK_KEY_m, 0, add_mark},
    {GDK_KEY_bracketleft, 0, step_to_mark, -1},
    {GDK_KEY_bracketright, 0, step_to_mark, 1},
    {GDK_KEY_Home, 0, step, -(double)UINT32_MAX, TRUE},
    {GDK_KEY_End, 0, step, UINT32_MAX, TRUE},
    {GDK_KEY_Up, 0, scroll, -2, TRUE},
    {GDK_KEY_Down, 0, scroll, 2, TRUE},
};

gboolean drt_frames_pane_handle_key(DrtFramesPane *self, guint keyval, GdkModifierType modifiers)
{
    GtkWidget *pane = gtk_stack_get_visible_child(self->main);
    if (DRT_IS_PANE(pane) && DRT_PANE_GET_CLASS(pane)->handle_key)
        return DRT_PANE_GET_CLASS(pane)->handle_key(DRT_PANE(pane), keyval, modifiers);
    gboolean in_list = drt_has_focus(self->tree) || drt_has_focus(self->side);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        gboolean applies =
            !self->page->get_type || keys[i].act == search ||
            (drt_has_focus(self->strip) && (keys[i].act == step || keys[i].act == extend_range)) ||
            (keys[i].act == widen && self->page->flags & DRT_PAGE_STRIP);
        if (applies && keys[i].keyval == keyval && keys[i].modifiers == modifiers &&
            !(in_list && keys[i].used_by_lists)) {
            keys[i].act(self, keys[i].amount);
            return TRUE;
        }
    }
    return FALSE;
}

void drt_frames_pane_show_details(DrtFramesPane *self, gboolean shown)
{
    self->wants_side = shown;
    gtk_widget_set_visible(GTK_WIDGET(self->side), shown && self->page->flags & DRT_PAGE_SIDE);
}

static void explain_no_graphs(DrtPane *pane)
{
    DrtFramesPane *self = DRT_FRAMES_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtCounterBoard *board = drt_document_get_board(document);
    gboolean can_choose =
        drt_document_get_recorder(document) && drt_document_is_recording(document);
    gboolean shown = self->page == &drt_counters_page && board &&
                     drt_counter_board_count(board, DRT_SHOWN_AS_GRAPH) == 0;
    gtk_widget_set_visible(GTK_WIDGET(self->no_graphs), shown);
    if (!shown)
        return;
    gtk_widget_set_visible(self->choose_button, can_choose);
    if (drt_counter_board_count(board, DRT_SHOWN_IN_DETAILS) > 0)
        drt_status_page_update(self->no_graphs, _("No Graphs Shown"),
                               _("Tick a counter in the side panel to see its graph."));
    else if (*drt_document_get_info(document)->imported_from)
        drt_status_page_update(self->no_graphs, _("No Counters in This Log"),
                               _("Record the program with Drawtime to see its counters."));
    else if (can_choose)
        drt_status_page_update(self->no_graphs, _("No Counters Yet"),
                               _("Choose what to count. Its graph begins at once."));
    else
        drt_status_page_update(self->no_graphs, _("No Counters Recorded"),
                               _("Choose counters on the start page and record again, or give "
                                 "“drawtime record” the option --counters."));
}

DrtTimeRange drt_frames_pane_get_view(DrtFramesPane *self)
{
    return self->page->get_type ? (DrtTimeRange){0} : drt_timeline_view_get_range(get_view(self));
}

static void on_range_changed(DrtFramesPane *self)
{
    drt_strip_pane_set_visible_range(self->strip, drt_frames_pane_get_view(self));
}

static void on_timeline_mapped(DrtFramesPane *self)
{
    drt_document_need_trees(drt_pane_get_document(self));
}

static void show_own_pane(DrtFramesPane *self, uint64_t item)
{
    GtkWidget *pane = gtk_stack_get_child_by_name(self->main, self->page->name);
    if (!pane) {
        pane = g_object_new(self->page->get_type(), NULL);
        drt_simplify_paragraphs(pane);
        drt_pane_set_document(pane, drt_pane_get_document(self));
        gtk_stack_add_named(self->main, pane, self->page->name);
    }
    gtk_stack_set_visible_child(self->main, pane);
    if (item && DRT_PANE_GET_CLASS(pane)->reveal)
        DRT_PANE_GET_CLASS(pane)->reveal(DRT_PANE(pane), item);
}

void drt_frames_pane_show_page(DrtFramesPane *self, const DrtPage *page, uint64_t item)
{
    /* Or it would pass from what is hidden to the details' title, and select that. */
    gboolean had_focus = drt_has_focus(self);
    if (had_focus)
        gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
    self->page = page;
    gboolean shows_counters = page == &drt_counters_page;
    gtk_widget_set_visible(self->top, page->flags & DRT_PAGE_STRIP ? TRUE : FALSE);
    gtk_stack_set_visible_child_name(self->side, shows_counters ? "counters" : "details");
    drt_frames_pane_show_details(self, self->wants_side);
    if (page->get_type) {
        show_own_pane(self, item);
    } else {
        gtk_widget_set_visible(GTK_WIDGET(self->tree), !shows_counters);
        drt_timeline_pane_show_graphs(self->timeline, shows_counters);
        gtk_stack_set_visible_child_name(self->main, "timeline");
    }
    explain_no_graphs(DRT_PANE(self));
    on_range_changed(self);
    if (had_focus)
        gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_step(GtkWidget *widget, const char *name, GVariant *frames)
{
    step(DRT_FRAMES_PANE(widget), g_variant_get_int32(frames));
}

static void on_nearest_detail(GtkWidget *widget, const char *name, GVariant *parameter)
{
    step_to_detail(DRT_FRAMES_PANE(widget), 0);
}

static void on_fit(GtkWidget *widget, const char *name, GVariant *parameter)
{
    fit_selection(DRT_FRAMES_PANE(widget), 0);
}

static gboolean drt_frames_pane_grab_focus(GtkWidget *widget)
{
    DrtFramesPane *self = DRT_FRAMES_PANE(widget);
    if (!self->page->get_type)
        return gtk_widget_grab_focus(GTK_WIDGET(get_view(self)));
    /* The page is one Tab away from the strip. */
    return self->page->flags & DRT_PAGE_STRIP &&
           (drt_has_focus(self->strip) ||
            gtk_widget_child_focus(GTK_WIDGET(self->strip), GTK_DIR_TAB_FORWARD));
}

static void drt_frames_pane_class_init(DrtFramesPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    widget_class->grab_focus = drt_frames_pane_grab_focus;
    widget_class->focus = drt_bin_focus_child;
    DRT_PANE_CLASS(klass)->changed = explain_no_graphs;
    DRT_PANE_CLASS(klass)->counters_changed = explain_no_graphs;

    g_type_ensure(DRT_TYPE_SUMMARY_PANE);
    g_type_ensure(DRT_TYPE_STRIP_PANE);
    g_type_ensure(DRT_TYPE_TIMELINE_PANE);
    g_type_ensure(DRT_TYPE_TREE_PANE);
    g_type_ensure(DRT_TYPE_DETAILS_PANE);
    g_type_ensure(DRT_TYPE_SHOWN_COUNTERS_PANE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/frames-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, top);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, strip);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, timeline);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, tree);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, main);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, side);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, no_graphs);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, choose_button);
    gtk_widget_class_bind_template_callback(widget_class, on_range_changed);
    gtk_widget_class_install_action(widget_class, "frames.step", "i", on_step);
    gtk_widget_class_install_action(widget_class, "frames.fit", NULL, on_fit);
    gtk_widget_class_install_action(widget_class, "frames.nearest-detail", NULL, on_nearest_detail);
}

static void drt_frames_pane_init(DrtFramesPane *self)
{
    self->page = &drt_timeline_page;
    self->wants_side = TRUE;
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->timeline, "map", G_CALLBACK(on_timeline_mapped), self);
    drt_remember_pane_sizes(self);
    drt_simplify_paragraphs(GTK_WIDGET(self));
}

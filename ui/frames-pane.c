#include "config.h"

#include "ui/frames-pane.h"

#include "ui/details-pane.h"
#include "ui/strip-pane.h"
#include "ui/summary-pane.h"
#include "ui/timeline-pane.h"
#include "ui/tree-pane.h"

#define KEY_ZOOM 1.4
#define KEY_PAN 0.15

struct _DrtFramesPane {
    DrtPane parent_instance;
    DrtSummaryPane *summary;
    DrtStripPane *strip;
    DrtTimelinePane *timeline;
    DrtTreePane *tree;
    DrtDetailsPane *details;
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
    drt_tree_pane_begin_search(self->tree);
}

static const struct {
    guint keyval;
    GdkModifierType modifiers;
    void (*act)(DrtFramesPane *self, double amount);
    double amount;
    gboolean used_by_tree; /* which keeps it while it has the focus */
} keys[] = {
    {GDK_KEY_w, 0, zoom, 1 / KEY_ZOOM},
    {GDK_KEY_s, 0, zoom, KEY_ZOOM},
    {GDK_KEY_a, 0, pan, -KEY_PAN},
    {GDK_KEY_d, 0, pan, KEY_PAN},
    {GDK_KEY_f, 0, fit_selection},
    {GDK_KEY_f, GDK_SHIFT_MASK, fit_all},
    {GDK_KEY_f, GDK_CONTROL_MASK, search},
    {GDK_KEY_Escape, 0, widen},
    {GDK_KEY_Left, 0, step, -1},
    {GDK_KEY_Right, 0, step, 1},
    {GDK_KEY_Left, GDK_SHIFT_MASK, step, -10},
    {GDK_KEY_Right, GDK_SHIFT_MASK, step, 10},
    {GDK_KEY_Home, 0, step, -(double)UINT32_MAX, TRUE},
    {GDK_KEY_End, 0, step, UINT32_MAX, TRUE},
    {GDK_KEY_Up, 0, scroll, -2, TRUE},
    {GDK_KEY_Down, 0, scroll, 2, TRUE},
};

gboolean drt_frames_pane_handle_key(DrtFramesPane *self, guint keyval, GdkModifierType modifiers)
{
    gboolean in_tree =
        (gtk_widget_get_state_flags(GTK_WIDGET(self->tree)) & GTK_STATE_FLAG_FOCUS_WITHIN) != 0;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].keyval == keyval && keys[i].modifiers == modifiers &&
            !(in_tree && keys[i].used_by_tree)) {
            keys[i].act(self, keys[i].amount);
            return TRUE;
        }
    }
    return FALSE;
}

void drt_frames_pane_set_document(DrtFramesPane *self, DrtDocument *document)
{
    gpointer panes[] = {self,           self->summary, self->strip,
                        self->timeline, self->tree,    self->details};
    for (size_t i = 0; i < G_N_ELEMENTS(panes); i++)
        drt_pane_set_document(panes[i], document);
}

void drt_frames_pane_show_details(DrtFramesPane *self, gboolean shown)
{
    gtk_widget_set_visible(GTK_WIDGET(self->details), shown);
}

static void on_range_changed(DrtFramesPane *self)
{
    drt_strip_pane_set_visible_range(self->strip, drt_timeline_view_get_range(get_view(self)));
}

static void on_step(GtkWidget *widget, const char *name, GVariant *frames)
{
    step(DRT_FRAMES_PANE(widget), g_variant_get_int32(frames));
}

static void on_fit(GtkWidget *widget, const char *name, GVariant *parameter)
{
    fit_selection(DRT_FRAMES_PANE(widget), 0);
}

static gboolean drt_frames_pane_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(get_view(DRT_FRAMES_PANE(widget))));
}

static void drt_frames_pane_class_init(DrtFramesPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    widget_class->grab_focus = drt_frames_pane_grab_focus;

    g_type_ensure(DRT_TYPE_SUMMARY_PANE);
    g_type_ensure(DRT_TYPE_STRIP_PANE);
    g_type_ensure(DRT_TYPE_TIMELINE_PANE);
    g_type_ensure(DRT_TYPE_TREE_PANE);
    g_type_ensure(DRT_TYPE_DETAILS_PANE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/frames-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, summary);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, strip);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, timeline);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, tree);
    gtk_widget_class_bind_template_child(widget_class, DrtFramesPane, details);
    gtk_widget_class_bind_template_callback(widget_class, on_range_changed);
    gtk_widget_class_install_action(widget_class, "frames.step", "i", on_step);
    gtk_widget_class_install_action(widget_class, "frames.fit", NULL, on_fit);
}

static void drt_frames_pane_init(DrtFramesPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

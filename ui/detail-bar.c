#include "config.h"

#include "ui/detail-bar.h"

#include <glib/gi18n.h>

struct _DrtDetailBar {
    DrtPane parent_instance;
    GtkWidget *bar;
    GtkLabel *text;
    GtkWidget *nearest_button;
    GtkWidget *take_button;
};

G_DEFINE_FINAL_TYPE(DrtDetailBar, drt_detail_bar, DRT_TYPE_PANE)

static gboolean lists_every_command(const DrtTree *tree)
{
    uint64_t listed = 0;
    uint64_t executed = 0;
    for (uint32_t i = 0; i < tree->node_count; i++)
        listed += drt_kind_is_command(tree->nodes[i].event.kind);
    for (size_t i = 0; i < DRT_COMMAND_KINDS; i++)
        executed += tree->frame.counts.of[i];
    return listed >= executed;
}

static void update(DrtPane *pane)
{
    DrtDetailBar *self = DRT_DETAIL_BAR(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtSelection *selection = drt_document_get_selection(document);
    const DrtTree *tree = selection->tree;
    gboolean is_detail = tree && tree->frame.time.flags & DRT_FRAME_DETAIL;
    gboolean shown =
        tree && selection->side == DRT_TREE_GPU && tree->frame.time.mode == DRT_MODE_AUTO &&
        !(tree->frame.time.flags & DRT_FRAME_TRIMMED) && (is_detail || !lists_every_command(tree));
    gtk_widget_set_visible(self->bar, shown);
    if (!shown)
        return;
    drt_label_update(self->text, is_detail
                                     ? _("Detail frame: timing every command made it slower")
                                     : _("Plain frame: its passes were timed, but not its draws"));
    (is_detail ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->bar, "detail");
    gtk_widget_set_visible(self->nearest_button, !is_detail);
    gtk_widget_set_visible(self->take_button, drt_document_get_recorder(document) &&
                                                  drt_document_is_recording(document));
}

static void drt_detail_bar_selected(DrtPane *pane, DrtReveal reveal)
{
    update(pane);
}

static void drt_detail_bar_class_init(DrtDetailBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DRT_PANE_CLASS(klass)->changed = update;
    DRT_PANE_CLASS(klass)->selected = drt_detail_bar_selected;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/detail-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtDetailBar, bar);
    gtk_widget_class_bind_template_child(widget_class, DrtDetailBar, text);
    gtk_widget_class_bind_template_child(widget_class, DrtDetailBar, nearest_button);
    gtk_widget_class_bind_template_child(widget_class, DrtDetailBar, take_button);
}

static void drt_detail_bar_init(DrtDetailBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

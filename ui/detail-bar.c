#include "config.h"

#include "ui/detail-bar.h"

#include "ui/parts.h"

#include <glib/gi18n.h>

struct _DrtDetailBar {
    DrtPane parent_instance;
    GtkWidget *bar;
    GtkLabel *text;
    GtkWidget *nearest_button;
    GtkWidget *take_button;
};

G_DEFINE_FINAL_TYPE(DrtDetailBar, drt_detail_bar, DRT_TYPE_PANE)

static void update(DrtPane *pane)
{
    DrtDetailBar *self = DRT_DETAIL_BAR(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtSelection *selection = drt_document_get_selection(document);
    const DrtTree *tree = selection->tree;
    gboolean on_gpu = tree && tree->node_count > 0 && selection->side == DRT_TREE_GPU;
    gboolean is_early = on_gpu && tree->predates_attach;
    gboolean is_auto = on_gpu && !is_early && tree->frame.time.mode == DRT_MODE_AUTO;
    gboolean is_detail = is_auto && tree->frame.time.flags & DRT_FRAME_DETAIL;
    gboolean is_plain = is_auto && !is_detail && !tree->lists_every_command;
    gtk_widget_set_visible(self->bar, is_early || is_detail || is_plain);
    drt_label_update(self->text,
                     is_early ? _("Timed whole. To see inside, record the program from its start.")
                     : is_detail ? _("Detail frame: every command was timed, which slows it")
                                 : _("Plain frame: timed by pass"));
    (is_detail ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->bar, "detail");
    gtk_widget_set_visible(self->nearest_button, is_plain);
    gtk_widget_set_visible(self->take_button, is_auto && drt_document_get_recorder(document) &&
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

#include "ui/text-cell.h"

struct _DrtTextCell {
    GtkWidget parent_instance;
    char *text;
    PangoAttrList *attributes; /* or NULL */
    int least_chars;
    gboolean is_at_end;
    gboolean is_cut;
};

G_DEFINE_FINAL_TYPE(DrtTextCell, drt_text_cell, GTK_TYPE_WIDGET)

GtkWidget *drt_text_cell_new(int least_chars, gboolean is_at_end)
{
    DrtTextCell *self =
        g_object_new(DRT_TYPE_TEXT_CELL, "valign", GTK_ALIGN_CENTER, "has-tooltip", TRUE, NULL);
    self->least_chars = least_chars;
    self->is_at_end = is_at_end;
    return GTK_WIDGET(self);
}

void drt_text_cell_set_text(DrtTextCell *self, const char *text)
{
    if (g_strcmp0(text, self->text) == 0)
        return;
    g_free(self->text);
    self->text = g_strdup(text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void drt_text_cell_set_attributes(DrtTextCell *self, PangoAttrList *attributes)
{
    pango_attr_list_unref(self->attributes);
    self->attributes = pango_attr_list_ref(attributes);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

const char *drt_text_cell_get_text(DrtTextCell *self)
{
    return self->text;
}

/* A context keeps its metrics, so all cells ask the same one. */
static PangoFontMetrics *dup_metrics(GtkWidget *widget)
{
    GtkWidget *view = gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_VIEW);
    return pango_context_get_metrics(gtk_widget_get_pango_context(view ?: widget), NULL, NULL);
}

static void drt_text_cell_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                  int *minimum, int *natural, int *minimum_baseline,
                                  int *natural_baseline)
{
    PangoFontMetrics *metrics = dup_metrics(widget);
    *minimum = *natural = PANGO_PIXELS_CEIL(
        orientation == GTK_ORIENTATION_HORIZONTAL
            ? pango_font_metrics_get_approximate_digit_width(metrics) *
                  DRT_TEXT_CELL(widget)->least_chars
            : pango_font_metrics_get_ascent(metrics) + pango_font_metrics_get_descent(metrics));
    pango_font_metrics_unref(metrics);
}

static void drt_text_cell_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtTextCell *self = DRT_TEXT_CELL(widget);
    self->is_cut = FALSE;
    if (!self->text || !*self->text)
        return;
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, self->text);
    g_autoptr(PangoAttrList) attributes =
        pango_attr_list_copy(self->attributes) ?: pango_attr_list_new();
    if (self->is_at_end)
        pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_width(layout, gtk_widget_get_width(widget) * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_auto_dir(layout, FALSE);
    gboolean is_reversed = gtk_widget_get_direction(widget) == GTK_TEXT_DIR_RTL;
    pango_layout_set_alignment(layout, self->is_at_end != is_reversed ? PANGO_ALIGN_RIGHT
                                                                      : PANGO_ALIGN_LEFT);
    self->is_cut = pango_layout_is_ellipsized(layout);
    GdkRGBA color;
    gtk_style_context_get_color(gtk_widget_get_style_context(widget), &color);
    gtk_snapshot_append_layout(snapshot, layout, &color);
}

static gboolean drt_text_cell_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                            GtkTooltip *tooltip)
{
    gtk_tooltip_set_text(tooltip, DRT_TEXT_CELL(widget)->text);
    return DRT_TEXT_CELL(widget)->is_cut;
}

static void drt_text_cell_finalize(GObject *object)
{
    g_free(DRT_TEXT_CELL(object)->text);
    pango_attr_list_unref(DRT_TEXT_CELL(object)->attributes);
    G_OBJECT_CLASS(drt_text_cell_parent_class)->finalize(object);
}

static void drt_text_cell_class_init(DrtTextCellClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_text_cell_finalize;
    widget_class->measure = drt_text_cell_measure;
    widget_class->snapshot = drt_text_cell_snapshot;
    widget_class->query_tooltip = drt_text_cell_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "label");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void drt_text_cell_init(DrtTextCell *self)
{
}

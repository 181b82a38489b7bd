#include "ui/columns.h"

#define KEY "drt-columns"
/* Less of a column of text than this is not worth showing. */
#define LEGIBLE_PX 120

typedef struct Columns Columns;

typedef struct {
    Columns *all;
    DrtColumnSource source;
    GtkColumnViewColumn *widget;
    int wanted_px; /* by its owner or the user */
    int fitted_px;
} Column;

struct Columns {
    GtkColumnView *view;
    GPtrArray *columns;  /* in order */
    GHashTable *bound;   /* GtkListItem to its Column */
    const Column *asked; /* the one whose sorter was last consulted */
    guint fit_source;
};

static Columns *get_columns(GtkColumnView *view)
{
    return g_object_get_data(G_OBJECT(view), KEY);
}

static void on_setup(Column *column, GtkListItem *item)
{
    gtk_list_item_set_child(item, column->source.create(item, column->source.data));
}

static void fill(gpointer item, gpointer data, gpointer unused)
{
    const Column *column = data;
    column->source.fill(item, column->source.data);
}

static void on_bind(Column *column, GtkListItem *item)
{
    g_hash_table_insert(column->all->bound, item, column);
    fill(item, column, NULL);
}

static void on_unbind(Column *column, GtkListItem *item)
{
    g_hash_table_remove(column->all->bound, item);
}

void drt_columns_refill(GtkColumnView *view)
{
    g_hash_table_foreach(get_columns(view)->bound, fill, NULL);
}

static int note_sorter(gconstpointer a, gconstpointer b, gpointer data)
{
    const Column *column = data;
    column->all->asked = column;
    return column->source.flags & DRT_COLUMN_NUMERIC ? 1 : -1;
}

/* GTK 4.8 does not say which title was clicked, but a comparison shows it. */
gpointer drt_columns_get_sorted(GtkColumnView *view, gboolean *descending)
{
    Columns *self = get_columns(view);
    GtkSorter *sorter = gtk_column_view_get_sorter(view);
    self->asked = NULL;
    *descending = gtk_sorter_compare(sorter, sorter, view) == GTK_ORDERING_LARGER;
    return self->asked ? self->asked->source.data : NULL;
}

/* The column at the edge is narrowed to it. If it cannot be, the first column takes its room. */
static void fit(gpointer data)
{
    Columns *self = data;
    Column *first = self->columns->pdata[0];
    self->fit_source = 0;
    if (!gtk_widget_get_mapped(GTK_WIDGET(self->view)))
        return;
    int left_px = gtk_widget_get_width(GTK_WIDGET(self->view));
    for (guint i = 0; i < self->columns->len; i++) {
        Column *column = self->columns->pdata[i];
        const int width_px = gtk_column_view_column_get_fixed_width(column->widget);
        if (width_px != column->fitted_px)
            column->wanted_px = width_px;
        column->fitted_px = column->wanted_px;
        if (!gtk_column_view_column_get_visible(column->widget))
            continue;
        if (i > 0 && left_px > 0 && left_px < column->wanted_px) {
            if (left_px < LEGIBLE_PX || column->source.flags & DRT_COLUMN_NUMERIC)
                first->fitted_px += left_px;
            else
                column->fitted_px = left_px;
        }
        left_px -= column->wanted_px;
    }
    for (guint i = 0; i < self->columns->len; i++) {
        const Column *column = self->columns->pdata[i];
        gtk_column_view_column_set_fixed_width(column->widget, column->fitted_px);
    }
}

/* A new width is told during the layout, which is no time to change that. */
static void fit_soon(GtkColumnView *view)
{
    Columns *self = get_columns(view);
    const Column *first = self->columns->pdata[0];
    if (!self->fit_source && first->source.flags & DRT_COLUMN_EXPANDS)
        self->fit_source = g_idle_add_once(fit, self);
}

static void columns_free(gpointer data)
{
    Columns *self = data;
    g_clear_handle_id(&self->fit_source, g_source_remove);
    g_ptr_array_unref(self->columns);
    g_hash_table_unref(self->bound);
    g_free(self);
}

static void refit_at(gpointer instance, const char *signal, GtkColumnView *view)
{
    g_signal_connect_object(instance, signal, G_CALLBACK(fit_soon), view, G_CONNECT_SWAPPED);
}

static Columns *add_columns(GtkColumnView *view)
{
    Columns *self = g_new(Columns, 1);
    *self = (Columns){view, g_ptr_array_new_with_free_func(g_free), g_hash_table_new(NULL, NULL)};
    g_object_set_data_full(G_OBJECT(view), KEY, self, columns_free);
    refit_at(view, "map", view);
    refit_at(gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(view)), "notify::page-size", view);
    return self;
}

/* Titles have no API: the view's first child is its header, and each of its buttons has a box. */
static void style_new_title(GtkColumnView *view, DrtColumnFlags flags)
{
    GtkWidget *button = gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(view)));
    while (gtk_widget_has_css_class(button, "styled"))
        button = gtk_widget_get_prev_sibling(button);
    gtk_widget_add_css_class(button, "styled");
    if (flags & DRT_COLUMN_NUMERIC)
        gtk_widget_add_css_class(button, "longest-first");
    if (flags & DRT_COLUMN_AT_END) {
        gtk_widget_set_halign(gtk_widget_get_first_child(button), GTK_ALIGN_END);
        gtk_widget_add_css_class(button, "number");
    }
}

GtkColumnViewColumn *drt_columns_insert(GtkColumnView *view, guint position, const char *title,
                                        int width_px, const DrtColumnSource *source)
{
    Columns *self = get_columns(view) ?: add_columns(view);
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_autoptr(GtkColumnViewColumn) widget = gtk_column_view_column_new(title, factory);
    Column *column = g_new(Column, 1);
    *column = (Column){self, *source, widget, width_px, width_px};
    g_ptr_array_insert(self->columns, (int)position, column);

    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_setup), column);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bind), column);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(on_unbind), column);
    g_autoptr(GtkCustomSorter) sorter =
        source->flags & DRT_COLUMN_SORTS ? gtk_custom_sorter_new(note_sorter, column, NULL) : NULL;
    g_object_set(widget, "sorter", sorter, "fixed-width", width_px, "resizable", TRUE, "expand",
                 (source->flags & DRT_COLUMN_EXPANDS) != 0, NULL);
    gtk_column_view_insert_column(view, position, widget);
    style_new_title(view, source->flags);

    refit_at(widget, "notify::visible", view);
    fit_soon(view);
    return column->widget;
}

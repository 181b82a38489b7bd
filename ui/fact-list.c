#include "ui/fact-list.h"

#include "ui/paragraphs.h"
#include "ui/parts.h"

#define MAX_LINES 6
#define MAX_CHARACTERS_BESIDE 27 /* of a name and its value; a longer value goes below */
#define MAX_FIGURE_CHARACTERS 5  /* so short a value stays beside any name */

struct _DrtFactList {
    GtkBox parent_instance;
    GtkLabel *title;
    GtkWidget *card;
    GtkWidget *next_row; /* to reuse, or NULL */
};

G_DEFINE_FINAL_TYPE(DrtFactList, drt_fact_list, GTK_TYPE_BOX)

static GtkWidget *append_row(DrtFactList *self)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 1);
    GtkWidget *name = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "valign", GTK_ALIGN_START,
                                   "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *value = g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "wrap", TRUE, "wrap-mode",
                                    PANGO_WRAP_WORD_CHAR, "lines", MAX_LINES, "ellipsize",
                                    PANGO_ELLIPSIZE_END, "selectable", TRUE, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    gtk_label_set_attributes(GTK_LABEL(value), attributes);
    drt_simplify_paragraphs(value);
    gtk_widget_add_css_class(name, "secondary");
    gtk_widget_add_css_class(value, "numeric");
    gtk_accessible_update_relation(GTK_ACCESSIBLE(value), GTK_ACCESSIBLE_RELATION_DESCRIBED_BY,
                                   name, NULL, -1);
    gtk_box_append(GTK_BOX(row), name);
    gtk_box_append(GTK_BOX(row), value);
    gtk_box_append(GTK_BOX(self->card), row);
    return row;
}

void drt_fact_list_begin(DrtFactList *self, const char *title)
{
    drt_label_update(self->title, title);
    self->next_row = gtk_widget_get_first_child(self->card);
}

void drt_fact_list_add(DrtFactList *self, const char *name, const char *value)
{
    drt_fact_list_add_explained(self, name, value, "");
}

void drt_fact_list_add_explained(DrtFactList *self, const char *name, const char *value,
                                 const char *explanation)
{
    if (!value || !*value)
        return;
    GtkWidget *row = self->next_row ?: append_row(self);
    drt_label_update(GTK_LABEL(gtk_widget_get_first_child(row)), name);
    GtkLabel *value_label = GTK_LABEL(gtk_widget_get_last_child(row));
    glong length = g_utf8_strlen(value, -1);
    gboolean below =
        length > MAX_FIGURE_CHARACTERS && g_utf8_strlen(name, -1) + length > MAX_CHARACTERS_BESIDE;
    drt_label_update(value_label, value);
    gtk_label_set_xalign(value_label, below ? 0 : 1);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(row),
                                   below ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL);
    if (g_strcmp0(gtk_widget_get_tooltip_text(row), *explanation ? explanation : NULL) != 0)
        gtk_widget_set_tooltip_text(row, explanation);
    gtk_widget_set_visible(row, TRUE);
    self->next_row = gtk_widget_get_next_sibling(row);
}

void drt_fact_list_end(DrtFactList *self)
{
    gtk_widget_set_visible(GTK_WIDGET(self),
                           self->next_row != gtk_widget_get_first_child(self->card));
    for (GtkWidget *row = self->next_row; row; row = gtk_widget_get_next_sibling(row))
        gtk_widget_set_visible(row, FALSE);
}

static void drt_fact_list_class_init(DrtFactListClass *klass)
{
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "factlist");
}

static void drt_fact_list_init(DrtFactList *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "visible", FALSE,
                 NULL);
    self->title = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL);
    self->card = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_widget_add_css_class(GTK_WIDGET(self->title), "heading");
    gtk_widget_add_css_class(self->card, "facts");
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->title));
    gtk_box_append(GTK_BOX(self), self->card);
}

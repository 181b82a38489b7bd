#include "config.h"

#include "ui/card-list.h"

#include "ui/parts.h"
#include "widgets/share-bar.h"

#include <glib/gi18n.h>

#define BAR_WIDTH 56
#define VALUE_CHARS 7
/* Without it, GTK finds a paragraph's least width by breaking it after every letter. */
#define LEAST_CHARS 28

/* What was given, until the row is shown and has widgets. */
typedef struct {
    DrtCardRow given;
    GtkWidget *widget;
    GtkLabel *title, *value, *detail, *body, *advice;
    GtkWidget *bar;
} Row;

struct _DrtCardList {
    GtkBox parent_instance;
    GtkLabel *title;
    GtkLabel *remark;
    GtkWidget *list;
    GtkWidget *more;
    GtkLabel *note;
    GStringChunk *texts;
    GArray *rows;
    guint count;
    guint shown;
    gboolean is_expanded;
};

G_DEFINE_FINAL_TYPE(DrtCardList, drt_card_list, GTK_TYPE_BOX)

static guint activated_signal;

static GtkLabel *append_paragraph(GtkWidget *box, const char *style, const char *other_style)
{
    GtkWidget *label = drt_paragraph_new("", style);
    gtk_label_set_width_chars(GTK_LABEL(label), LEAST_CHARS);
    if (other_style)
        gtk_widget_add_css_class(label, other_style);
    gtk_box_append(GTK_BOX(box), label);
    return GTK_LABEL(label);
}

static void build_row(DrtCardList *self, Row *row)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10);
    row->title = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                              PANGO_ELLIPSIZE_MIDDLE, "single-line-mode", TRUE, NULL);
    row->value = g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", VALUE_CHARS, NULL);
    row->bar = drt_share_bar_new();
    gtk_widget_set_size_request(row->bar, BAR_WIDTH, -1);
    gtk_widget_add_css_class(GTK_WIDGET(row->value), "numeric");
    gtk_box_append(GTK_BOX(line), GTK_WIDGET(row->title));
    gtk_box_append(GTK_BOX(line), row->bar);
    gtk_box_append(GTK_BOX(line), GTK_WIDGET(row->value));
    gtk_box_append(GTK_BOX(box), line);
    row->detail = append_paragraph(box, "caption", "secondary");
    row->body = append_paragraph(box, "evidence", NULL);
    row->advice = append_paragraph(box, "evidence", "secondary");
    row->widget = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
    gtk_list_box_append(GTK_LIST_BOX(self->list), row->widget);
}

static void fill_row(const Row *row)
{
    const DrtCardRow *given = &row->given;
    drt_label_show(row->title, given->title);
    drt_label_show(row->value, given->value);
    drt_label_show(row->detail, given->detail);
    drt_label_show(row->body, given->body);
    drt_label_show(row->advice, given->advice);
    (given->body ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(row->title),
                                                                           "heading");
    gtk_widget_set_tooltip_text(GTK_WIDGET(row->title), given->body ? NULL : given->title);
    gtk_widget_set_visible(row->bar, given->has_bar);
    drt_share_bar_set(DRT_SHARE_BAR(row->bar), given->share, given->hue);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row->widget), given->leads);
    gtk_widget_set_focusable(row->widget, given->leads);
}

static void show_rows(DrtCardList *self)
{
    guint shown = self->is_expanded ? self->count : MIN(self->count, self->shown);
    for (guint i = 0; i < self->rows->len; i++) {
        Row *row = &g_array_index(self->rows, Row, i);
        if (i < shown && !row->widget)
            build_row(self, row);
        if (i < shown)
            fill_row(row);
        if (row->widget)
            gtk_widget_set_visible(row->widget, i < shown);
    }
    g_autofree char *more = g_strdup_printf(_("Show %u More"), self->count - shown);
    gtk_button_set_label(GTK_BUTTON(self->more), self->is_expanded ? _("Show Fewer") : more);
    gtk_widget_set_visible(self->more, self->count > self->shown);
    gtk_widget_set_visible(self->list, self->count > 0);
}

void drt_card_list_begin(DrtCardList *self, const char *title, const char *remark, guint shown)
{
    drt_label_update(self->title, title);
    drt_label_update(self->remark, remark);
    g_string_chunk_clear(self->texts);
    self->count = 0;
    self->shown = shown;
}

void drt_card_list_add(DrtCardList *self, const DrtCardRow *row)
{
    g_array_set_size(self->rows, MAX(self->rows->len, self->count + 1));
    DrtCardRow *kept = &g_array_index(self->rows, Row, self->count++).given;
    *kept = *row;
    const char **texts[] = {&kept->title, &kept->value, &kept->detail, &kept->body, &kept->advice};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? g_string_chunk_insert(self->texts, *texts[i]) : NULL;
}

void drt_card_list_end(DrtCardList *self, const char *note)
{
    show_rows(self);
    drt_label_update(self->note, note);
    gtk_widget_set_visible(gtk_widget_get_parent(self->more), *note || self->count > self->shown);
    gtk_widget_set_visible(GTK_WIDGET(self), self->count > 0 || *note);
}

static void on_row_activated(DrtCardList *self, GtkListBoxRow *row)
{
    g_signal_emit(self, activated_signal, 0, gtk_list_box_row_get_index(row));
}

static void on_more(DrtCardList *self)
{
    self->is_expanded = !self->is_expanded;
    show_rows(self);
}

static void drt_card_list_finalize(GObject *object)
{
    g_string_chunk_free(DRT_CARD_LIST(object)->texts);
    g_array_unref(DRT_CARD_LIST(object)->rows);
    G_OBJECT_CLASS(drt_card_list_parent_class)->finalize(object);
}

static void drt_card_list_class_init(DrtCardListClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_card_list_finalize;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "cardlist");
    activated_signal = g_signal_new("activated", DRT_TYPE_CARD_LIST, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void drt_card_list_init(DrtCardList *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "visible", FALSE,
                 NULL);
    self->texts = g_string_chunk_new(4096);
    self->rows = g_array_new(FALSE, TRUE, sizeof(Row));

    GtkWidget *head = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    self->title = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL);
    self->remark = g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "hexpand", TRUE, "ellipsize",
                                PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->title), "heading");
    gtk_widget_set_css_classes(GTK_WIDGET(self->remark),
                               (const char *[]){"caption", "secondary", NULL});
    gtk_box_append(GTK_BOX(head), GTK_WIDGET(self->title));
    gtk_box_append(GTK_BOX(head), GTK_WIDGET(self->remark));
    gtk_box_append(GTK_BOX(self), head);

    self->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "overflow",
                              GTK_OVERFLOW_HIDDEN, NULL);
    gtk_accessible_update_relation(GTK_ACCESSIBLE(self->list), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                   self->title, NULL, -1);
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(on_row_activated), self);
    gtk_box_append(GTK_BOX(self), self->list);

    GtkWidget *foot = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    self->note = append_paragraph(foot, "caption", "secondary");
    g_object_set(self->note, "hexpand", TRUE, "valign", GTK_ALIGN_START, NULL);
    self->more = g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "hexpand", FALSE, "valign",
                              GTK_ALIGN_START, NULL);
    g_signal_connect_swapped(self->more, "clicked", G_CALLBACK(on_more), self);
    gtk_box_append(GTK_BOX(foot), self->more);
    gtk_box_append(GTK_BOX(self), foot);
}

#include "config.h"

#include "ui/list-page.h"

#include "ui/parts.h"

#include <glib/gi18n.h>

#define GROWTH_PERIOD_MS 1000

/* What a load was asked for. */
typedef struct {
    uint32_t stream;
    DrtFrameRange range;
    uint32_t frame;
    gboolean is_recording;
} Subject;

typedef struct {
    GtkBox *top;
    GtkBox *tools;
    GtkLabel *summary;
    GtkStack *stack;
    DrtTableView *table;
    AdwStatusPage *empty;
    GtkWidget *side;
    GtkLabel *title;
    GtkLabel *subtitle;
    DrtFactList *facts;
    GtkBox *links;

    Subject subject;
    guint growth_source;
} DrtListPagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(DrtListPage, drt_list_page, DRT_TYPE_PANE)

static DrtListPagePrivate *get_private(gpointer page)
{
    return drt_list_page_get_instance_private(page);
}

GtkBox *drt_list_page_get_top(gpointer page)
{
    gtk_widget_set_visible(GTK_WIDGET(get_private(page)->top), TRUE);
    return get_private(page)->top;
}

GtkBox *drt_list_page_get_tools(gpointer page)
{
    gtk_widget_set_visible(GTK_WIDGET(get_private(page)->tools), TRUE);
    return get_private(page)->tools;
}

DrtTableView *drt_list_page_get_table(gpointer page)
{
    return get_private(page)->table;
}

static Subject get_subject(DrtListPage *self, DrtDocument *document)
{
    const DrtSelection *selection = drt_document_get_selection(document);
    gboolean has_frame = DRT_LIST_PAGE_GET_CLASS(self)->follows_frame && selection->tree &&
                         !selection->range.count && !drt_document_is_following(document);
    return (Subject){drt_document_get_stream(document)->id, selection->range,
                     has_frame ? selection->tree->frame.number : DRT_NO_FRAME,
                     drt_document_is_recording(document)};
}

void drt_list_page_reload(gpointer page)
{
    DrtListPagePrivate *priv = get_private(page);
    DrtDocument *document = drt_pane_get_document(page);
    g_clear_handle_id(&priv->growth_source, g_source_remove);
    if (!document || !drt_stream_has_frames(drt_document_get_stream(document)))
        return;
    priv->subject = get_subject(page, document);
    DRT_LIST_PAGE_GET_CLASS(page)->load(page, drt_document_get_stream(document),
                                        priv->subject.range);
}

static void on_growth(gpointer page)
{
    get_private(page)->growth_source = 0;
    drt_list_page_reload(page);
}

static void update(DrtPane *pane)
{
    DrtListPagePrivate *priv = get_private(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    if (!drt_stream_has_frames(drt_document_get_stream(document)))
        return;
    Subject subject = get_subject(DRT_LIST_PAGE(pane), document);
    if (memcmp(&subject, &priv->subject, sizeof subject) != 0)
        drt_list_page_reload(pane);
    else if (subject.is_recording && !priv->growth_source && !drt_pane_is_waiting(pane))
        priv->growth_source = g_timeout_add_once(GROWTH_PERIOD_MS, on_growth, pane);
}

static void drt_list_page_selected(DrtPane *pane, DrtReveal reveal)
{
    update(pane);
}

void drt_list_page_show(gpointer page, guint row_count, const char *summary,
                        const char *empty_title)
{
    DrtListPagePrivate *priv = get_private(page);
    drt_table_view_set_rows(priv->table, row_count);
    drt_label_update(priv->summary, summary);
    if (!row_count)
        drt_status_page_update(priv->empty, empty_title, summary);
    gtk_stack_set_visible_child_name(priv->stack, row_count ? "rows" : "empty");
}

static void on_row_selected(DrtListPage *self, guint row)
{
    DrtListPagePrivate *priv = get_private(self);
    gtk_widget_set_visible(priv->side, row != DRT_NO_ROW);
    if (row == DRT_NO_ROW)
        return;
    DrtRowDetails details = {.subtitle = "", .facts = priv->facts};
    drt_fact_list_begin(priv->facts, _("Details"));
    DRT_LIST_PAGE_GET_CLASS(self)->describe(self, row, &details);
    drt_fact_list_end(priv->facts);
    drt_label_update(priv->title, details.title);
    drt_label_update(priv->subtitle, details.subtitle);
    g_free(details.title);

    GtkWidget *button = gtk_widget_get_first_child(GTK_WIDGET(priv->links));
    for (guint i = 0; i < DRT_ROW_LINKS; i++, button = gtk_widget_get_next_sibling(button)) {
        gtk_widget_set_visible(button, details.links[i] != NULL);
        gtk_button_set_label(GTK_BUTTON(button), details.links[i] ?: "");
    }
}

static void on_row_activated(DrtListPage *self, guint row)
{
    DRT_LIST_PAGE_GET_CLASS(self)->follow(self, row, 0);
}

static guint count_before(GtkWidget *widget)
{
    guint count = 0;
    while ((widget = gtk_widget_get_prev_sibling(widget)))
        count++;
    return count;
}

static void on_link_clicked(DrtListPage *self, GtkWidget *button)
{
    guint row = drt_table_view_get_selected(get_private(self)->table);
    if (row != DRT_NO_ROW)
        DRT_LIST_PAGE_GET_CLASS(self)->follow(self, row, count_before(button));
}

static void on_close_clicked(DrtListPage *self)
{
    drt_table_view_select(get_private(self)->table, DRT_NO_ROW);
}

static void on_choice_toggled(GtkToggleButton *button, guint *chosen)
{
    if (!gtk_toggle_button_get_active(button))
        return;
    *chosen = count_before(GTK_WIDGET(button));
    GtkWidget *page = gtk_widget_get_ancestor(GTK_WIDGET(button), DRT_TYPE_LIST_PAGE);
    /* Other rows are coming, which are to be read from the top. */
    drt_table_view_set_rows(get_private(page)->table, 0);
    drt_list_page_reload(page);
}

GtkToggleButton *drt_list_page_add_choice(gpointer page, const char *const *labels, guint *chosen)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(box, "linked");
    for (guint i = 0; labels[i]; i++) {
        GtkWidget *button =
            g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _(labels[i]), "active", i == *chosen,
                         "group", gtk_widget_get_first_child(box), NULL);
        gtk_box_append(GTK_BOX(box), button);
        g_signal_connect(button, "toggled", G_CALLBACK(on_choice_toggled), chosen);
    }
    gtk_box_append(drt_list_page_get_tools(page), box);
    return GTK_TOGGLE_BUTTON(gtk_widget_get_first_child(box));
}

static void drt_list_page_constructed(GObject *object)
{
    G_OBJECT_CLASS(drt_list_page_parent_class)->constructed(object);
    drt_table_view_set_source(get_private(object)->table, DRT_LIST_PAGE_GET_CLASS(object)->source,
                              object);
    for (const DrtPage *const *page = drt_pages; *page; page++) {
        if ((*page)->get_type && (*page)->get_type() == G_OBJECT_TYPE(object))
            adw_status_page_set_icon_name(get_private(object)->empty, (*page)->icon);
    }
}

static void drt_list_page_dispose(GObject *object)
{
    g_clear_handle_id(&get_private(object)->growth_source, g_source_remove);
    G_OBJECT_CLASS(drt_list_page_parent_class)->dispose(object);
}

static void drt_list_page_class_init(DrtListPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->constructed = drt_list_page_constructed;
    G_OBJECT_CLASS(klass)->dispose = drt_list_page_dispose;
    DRT_PANE_CLASS(klass)->changed = update;
    DRT_PANE_CLASS(klass)->selected = drt_list_page_selected;

    g_type_ensure(DRT_TYPE_TABLE_VIEW);
    g_type_ensure(DRT_TYPE_FACT_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/list-page.ui");
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, top);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, tools);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, summary);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, stack);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, table);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, empty);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, side);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, title);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, subtitle);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, facts);
    gtk_widget_class_bind_template_child_private(widget_class, DrtListPage, links);
    gtk_widget_class_bind_template_callback(widget_class, on_row_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_close_clicked);
}

static void drt_list_page_init(DrtListPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    for (guint i = 0; i < DRT_ROW_LINKS; i++) {
        GtkWidget *button = gtk_button_new();
        g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_link_clicked), self);
        gtk_box_append(get_private(self)->links, button);
    }
}

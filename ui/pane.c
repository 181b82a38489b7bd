#include "ui/pane.h"

typedef struct {
    DrtDocument *document;
} DrtPanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(DrtPane, drt_pane, ADW_TYPE_BIN)

void drt_pane_set_document(gpointer pane, DrtDocument *document)
{
    DrtPanePrivate *priv = drt_pane_get_instance_private(pane);
    const DrtPaneClass *klass = DRT_PANE_GET_CLASS(pane);
    priv->document = g_object_ref(document);
    if (klass->selected)
        g_signal_connect_object(document, "selected", G_CALLBACK(klass->selected), pane,
                                G_CONNECT_SWAPPED);
    if (klass->counters_changed)
        g_signal_connect_object(document, "counters-changed", G_CALLBACK(klass->counters_changed),
                                pane, G_CONNECT_SWAPPED);
    if (klass->changed) {
        g_signal_connect_object(document, "changed", G_CALLBACK(klass->changed), pane,
                                G_CONNECT_SWAPPED);
        klass->changed(pane);
    }
}

DrtDocument *drt_pane_get_document(gpointer pane)
{
    return ((DrtPanePrivate *)drt_pane_get_instance_private(pane))->document;
}

void drt_pane_submit(gpointer pane, const DrtJobType *type, gpointer job)
{
    DrtWorker *worker = drt_document_get_worker(drt_pane_get_document(pane));
    if (worker)
        drt_worker_submit(worker, type, pane, job);
    else
        type->free(job);
}

void drt_label_update(GtkLabel *label, const char *text)
{
    if (!g_str_equal(gtk_label_get_text(label), text))
        gtk_label_set_text(label, text);
}

void drt_status_page_update(AdwStatusPage *page, const char *title, const char *description)
{
    g_autofree char *markup = g_markup_escape_text(description, -1);
    adw_status_page_set_title(page, title);
    adw_status_page_set_description(page, markup);
}

GtkWidget *drt_paragraph_new(const char *text, const char *style_class)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    gtk_widget_add_css_class(label, style_class);
    return label;
}

static void drt_pane_finalize(GObject *object)
{
    DrtPanePrivate *priv = drt_pane_get_instance_private(DRT_PANE(object));
    g_clear_object(&priv->document);
    G_OBJECT_CLASS(drt_pane_parent_class)->finalize(object);
}

static void drt_pane_class_init(DrtPaneClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_pane_finalize;
}

static void drt_pane_init(DrtPane *self)
{
}

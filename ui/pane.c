#include "ui/pane.h"

#include "ui/pages.h"

typedef enum {
    MISSED_CHANGE = 1 << 0,
    MISSED_COUNTERS = 1 << 1,
    MISSED_SELECTION = 1 << 2,
} Missed;

typedef struct {
    DrtDocument *document;
    Missed missed;
    DrtReveal reveal; /* of the missed selections */
} DrtPanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(DrtPane, drt_pane, ADW_TYPE_BIN)

static void tell(DrtPane *self, Missed news)
{
    DrtPanePrivate *priv = drt_pane_get_instance_private(self);
    const DrtPaneClass *klass = DRT_PANE_GET_CLASS(self);
    priv->missed |= news;
    if (!priv->document || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;

    DrtPanePrivate due = *priv;
    *priv = (DrtPanePrivate){due.document};
    if (due.missed & MISSED_CHANGE && klass->changed)
        klass->changed(self);
    if (due.missed & MISSED_COUNTERS && klass->counters_changed)
        klass->counters_changed(self);
    if (due.missed & MISSED_SELECTION && klass->selected)
        klass->selected(self, due.reveal);
}

static void on_changed(DrtPane *self)
{
    tell(self, MISSED_CHANGE);
}

static void on_counters_changed(DrtPane *self)
{
    tell(self, MISSED_COUNTERS);
}

static void on_selected(DrtPane *self, DrtReveal reveal)
{
    DrtPanePrivate *priv = drt_pane_get_instance_private(self);
    priv->reveal = reveal >= DRT_REVEAL_FIT ? reveal : MAX(priv->reveal, reveal);
    tell(self, MISSED_SELECTION);
}

static void give_document(GtkWidget *widget, DrtDocument *document)
{
    if (DRT_IS_PANE(widget) && !drt_pane_get_document(widget)) {
        DrtPanePrivate *priv = drt_pane_get_instance_private(DRT_PANE(widget));
        *priv = (DrtPanePrivate){g_object_ref(document), ~(Missed)0};
        g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), widget,
                                G_CONNECT_SWAPPED);
        g_signal_connect_object(document, "counters-changed", G_CALLBACK(on_counters_changed),
                                widget, G_CONNECT_SWAPPED);
        g_signal_connect_object(document, "selected", G_CALLBACK(on_selected), widget,
                                G_CONNECT_SWAPPED);
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        give_document(child, document);
    if (DRT_IS_PANE(widget))
        tell(DRT_PANE(widget), 0);
}

void drt_pane_set_document(gpointer pane, DrtDocument *document)
{
    give_document(pane, document);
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

gboolean drt_pane_is_waiting(gpointer pane)
{
    DrtWorker *worker = drt_document_get_worker(drt_pane_get_document(pane));
    return worker && drt_worker_is_busy_for(worker, pane);
}

void drt_pane_go_to_page(gpointer pane, const char *name, uint64_t item)
{
    gtk_widget_activate_action(pane, "session.show-item", "(st)", name, item);
}

void drt_pane_go_to_frames(gpointer pane, DrtFrameRange frames)
{
    drt_pane_go_to_page(pane, drt_timeline_page.name, 0);
    drt_document_select_frames(drt_pane_get_document(pane), frames, DRT_REVEAL_FIT);
}

void drt_pane_go_to_event(gpointer pane, DrtEventRef event)
{
    drt_pane_go_to_page(pane, drt_timeline_page.name, 0);
    drt_document_select_event(drt_pane_get_document(pane), event, DRT_REVEAL_FIT);
}

void drt_pane_go_to_costliest(gpointer pane, DrtKind kind, uint32_t id, uint32_t frame)
{
    drt_pane_go_to_page(pane, drt_timeline_page.name, 0);
    drt_document_select_costliest(drt_pane_get_document(pane), kind, id, frame);
}

static void drt_pane_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(drt_pane_parent_class)->map(widget);
    tell(DRT_PANE(widget), 0);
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
    GTK_WIDGET_CLASS(klass)->map = drt_pane_map;
}

static void drt_pane_init(DrtPane *self)
{
}

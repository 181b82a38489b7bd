#include "config.h"

#include "ui/overhead-pane.h"

#include "ui/fact-list.h"
#include "ui/parts.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

#define WIDTH_CHARACTERS 40

struct _DrtOverheadPane {
    DrtPane parent_instance;
    DrtFactList *facts;
    GtkLabel *description;
};

G_DEFINE_FINAL_TYPE(DrtOverheadPane, drt_overhead_pane, DRT_TYPE_PANE)

static void drt_overhead_pane_changed(DrtPane *pane)
{
    DrtOverheadPane *self = DRT_OVERHEAD_PANE(pane);
    const DrtSummary *summary = drt_document_get_summary(drt_pane_get_document(pane));
    if (!summary)
        return;
    const DrtOverhead *overhead = &summary->overhead;
    g_autofree char *description = drt_overhead_describe(overhead);
    DrtFactList *facts = self->facts;
    drt_fact_list_begin(facts, _("The Cost of Profiling"));
    drt_fact_list_add(facts, _("In all"), drt_format_share(overhead->share).text);
    drt_fact_list_add(facts, _("Detail frames"), drt_format_share(overhead->detail_share).text);
    drt_fact_list_add(facts, _("In submits"), drt_format_share(overhead->submit_share).text);
    drt_fact_list_add(facts, _("Dropped events"), drt_format_count(overhead->dropped_events).text);
    drt_fact_list_add(facts, _("Clock error"), drt_format_duration(overhead->clock_error_ns).text);
    drt_fact_list_end(facts);
    drt_label_update(self->description, description ?: _("This session holds no figures on it."));
}

static void drt_overhead_pane_class_init(DrtOverheadPaneClass *klass)
{
    DRT_PANE_CLASS(klass)->changed = drt_overhead_pane_changed;
}

static void drt_overhead_pane_init(DrtOverheadPane *self)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 10);
    self->facts = g_object_new(DRT_TYPE_FACT_LIST, NULL);
    self->description = GTK_LABEL(drt_paragraph_new("", "secondary"));
    g_object_set(self->description, "width-chars", WIDTH_CHARACTERS, "max-width-chars",
                 WIDTH_CHARACTERS, NULL);
    gtk_widget_set_can_focus(box, FALSE);
    gtk_widget_add_css_class(box, "notes-list");
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->facts));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->description));
    adw_bin_set_child(ADW_BIN(self), box);
}

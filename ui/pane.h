/* A part of the session page: a view of one document, told whenever that changes.
 *
 * Main thread. */
#pragma once

#include "ui/document.h"

#include <adwaita.h>

#define DRT_TYPE_PANE (drt_pane_get_type())
G_DECLARE_DERIVABLE_TYPE(DrtPane, drt_pane, DRT, PANE, AdwBin)

/* The document's signals; any may be NULL. */
struct _DrtPaneClass {
    AdwBinClass parent_class;
    void (*changed)(DrtPane *self);
    void (*selected)(DrtPane *self, DrtReveal reveal);
    void (*counters_changed)(DrtPane *self);
};

/* Once, while the document is still empty. */
void drt_pane_set_document(gpointer pane, DrtDocument *document);
DrtDocument *drt_pane_get_document(gpointer pane);

/* Runs a job on the document's worker, with the pane as its owner. */
void drt_pane_submit(gpointer pane, const DrtJobType *type, gpointer job);

/* Leaves a label alone, and so the layout and any selection in it, if the text is the same. */
void drt_label_update(GtkLabel *label, const char *text);
/* The description is plain text. */
void drt_status_page_update(AdwStatusPage *page, const char *title, const char *description);
/* A label of plain text that wraps. */
GtkWidget *drt_paragraph_new(const char *text, const char *style_class);

/* A part of the session page: a view of one document, told whenever that changes.
 *
 * A pane that is out of sight is told nothing, and so does no work. When it comes into sight it is
 * told once of each kind of change that it missed, and the first time of all three.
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
    /* Of a page: shows the item that drt_pane_go_to_page() names, once it has loaded. */
    void (*reveal)(DrtPane *self, uint64_t item);
    /* Of a page: Ctrl+F. */
    void (*search)(DrtPane *self);
    /* Of a page: a key, in lower case, wherever the focus is. Returns whether it was used. */
    gboolean (*handle_key)(DrtPane *self, guint keyval, GdkModifierType modifiers);
};

/* Once. The panes inside it get the document too. */
void drt_pane_set_document(gpointer pane, DrtDocument *document);
DrtDocument *drt_pane_get_document(gpointer pane);

/* Runs a job on the document's worker, with the pane as its owner. */
void drt_pane_submit(gpointer pane, const DrtJobType *type, gpointer job);
/* Whether such a job has yet to end, well or badly. */
gboolean drt_pane_is_waiting(gpointer pane);

/* Shows a page of ui/pages.c, and there the item, unless that is 0. */
void drt_pane_go_to_page(gpointer pane, const char *name, uint64_t item);
/* These show the timeline and the tree at that place; see the document's functions for selecting.
 */
void drt_pane_go_to_frames(gpointer pane, DrtFrameRange frames);
void drt_pane_go_to_event(gpointer pane, DrtEventRef event);
void drt_pane_go_to_costliest(gpointer pane, DrtKind kind, uint32_t id, uint32_t frame);

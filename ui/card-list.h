/* A titled list of rows that lead somewhere, all plain text. It shows the first few, with a button
 * for the rest, and hides while it has neither a row nor a note.
 *
 * Rows are reused from one filling to the next, so a live view builds no widgets.
 *
 * Signals:
 *   "activated" (guint row)
 *
 * Main thread. */
#pragma once

#include <gtk/gtk.h>
#include <stdint.h>

/* Any text may be NULL. */
typedef struct {
    const char *title;
    const char *value;  /* beside the title */
    const char *detail; /* below it, in small type */
    const char *body;   /* paragraphs */
    const char *advice;
    gboolean has_bar;
    double share;
    uint32_t hue;
    gboolean leads;
} DrtCardRow;

#define DRT_TYPE_CARD_LIST (drt_card_list_get_type())
G_DECLARE_FINAL_TYPE(DrtCardList, drt_card_list, DRT, CARD_LIST, GtkBox)

/* `remark` stands beside the title. */
void drt_card_list_begin(DrtCardList *self, const char *title, const char *remark, guint shown);
void drt_card_list_add(DrtCardList *self, const DrtCardRow *row);
/* The note stands below the rows, and may be empty. */
void drt_card_list_end(DrtCardList *self, const char *note);

/* A page that is a table about the selected frames: tools, a summary, the rows, and beside them the
 * details of the selected one.
 *
 * It asks for a load when the stream or the selection has changed, and once a second while the
 * session grows. Main thread. */
#pragma once

#include "ui/pages.h"
#include "ui/table-view.h"

#define DRT_ROW_LINKS 2

/* Text is plain, and borrowed unless it says so. */
typedef struct {
    char *title; /* owned */
    const char *subtitle;
    DrtFactList *facts;
    const char *links[DRT_ROW_LINKS]; /* the labels of buttons, or NULL */
} DrtRowDetails;

#define DRT_TYPE_LIST_PAGE (drt_list_page_get_type())
G_DECLARE_DERIVABLE_TYPE(DrtListPage, drt_list_page, DRT, LIST_PAGE, DrtPane)

struct _DrtListPageClass {
    DrtPaneClass parent_class;
    const DrtTableSource *source; /* whose data is the page */
    gboolean follows_frame;       /* without a range, it depends on a chosen frame */

    /* Submits a job, which ends in drt_list_page_show(). A range without frames stands for all. */
    void (*load)(DrtListPage *self, const DrtStream *stream, DrtFrameRange range);
    void (*describe)(DrtListPage *self, guint row, DrtRowDetails *details);
    /* Activating a row follows its first link, even if that has no button. */
    void (*follow)(DrtListPage *self, guint row, guint link);
};

/* Both start empty, and stay out of sight until they have a child. */
GtkBox *drt_list_page_get_top(gpointer page);
GtkBox *drt_list_page_get_tools(gpointer page);
DrtTableView *drt_list_page_get_table(gpointer page);

/* After a change of its own choices. */
void drt_list_page_reload(gpointer page);

/* The summary stands above the rows; without any, it explains the empty title. */
void drt_list_page_show(gpointer page, guint row_count, const char *summary,
                        const char *empty_title);

/* Adds linked buttons to the tools. A choice sets *chosen to its number, and reloads. The labels
 * are marked with N_() and end with NULL. Returns the first button. */
GtkToggleButton *drt_list_page_add_choice(gpointer page, const char *const *labels, guint *chosen);

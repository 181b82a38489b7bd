/* The pages of a session. A page is a pane (ui/pane.h) and this description, in a file of its own.
 *
 * Main thread. */
#pragma once

#include "ui/fact-list.h"
#include "ui/pane.h"

typedef enum {
    DRT_PAGE_STRIP = 1 << 0, /* it has the summary and the frame strip above it */
    DRT_PAGE_SIDE = 1 << 1,  /* and the details of the selection beside it */
} DrtPageFlags;

typedef struct {
    const char *name;
    const char *title; /* marked with N_() */
    const char *icon;
    char key; /* with Alt */
    DrtPageFlags flags;
    /* Its pane, which is made when it is first shown. The page applies to the stream by then. */
    GType (*get_type)(void);

    /* For the details; either may be NULL, and neither may read the session.
     * What the page has to show about a node, or 0: a button then leads to the pane's reveal(). */
    uint64_t (*find_item)(const DrtTree *tree, uint32_t node);
    /* Fills a card about a node, or about the frame for DRT_NO_NODE. It has the page's title, until
     * drt_fact_list_begin() gives another. */
    void (*add_facts)(DrtFactList *card, DrtDocument *document, const DrtTree *tree, uint32_t node);
} DrtPage;

extern const DrtPage drt_overview_page;
extern const DrtPage drt_timeline_page, drt_counters_page, drt_pipelines_page, drt_output_page;
extern const DrtPage drt_memory_page, drt_barriers_page, drt_targets_page;
extern const DrtPage drt_trace_overview_page, drt_waves_page;

/* In the switcher's order, up to a NULL. A saved session opens on the first. */
extern const DrtPage *const drt_pages[];

/* Or NULL. */
const DrtPage *drt_page_find(const char *name);

/* False where the session cannot hold what the page shows: a log, a thread trace, or a program
 * without an agent. A file that does not open has no page. */
gboolean drt_page_applies(const DrtPage *page, DrtDocument *document);

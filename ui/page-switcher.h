/* The header's switcher between pages. It shows as much of their icons and titles as there is room
 * for, and at the least a menu. Main thread. */
#pragma once

#include "ui/pages.h"

#define DRT_TYPE_PAGE_SWITCHER (drt_page_switcher_get_type())
G_DECLARE_FINAL_TYPE(DrtPageSwitcher, drt_page_switcher, DRT, PAGE_SWITCHER, GtkWidget)

void drt_page_switcher_set_page(DrtPageSwitcher *self, const DrtPage *page);
/* Leaves only the pages that apply to the document. */
void drt_page_switcher_suit(DrtPageSwitcher *self, DrtDocument *document);

/* The header's switcher between pages: labels beside the icons, or below them where room is short.
 *
 * Main thread. */
#pragma once

#include <adwaita.h>

#define DRT_TYPE_PAGE_SWITCHER (drt_page_switcher_get_type())
G_DECLARE_FINAL_TYPE(DrtPageSwitcher, drt_page_switcher, DRT, PAGE_SWITCHER, GtkWidget)

void drt_page_switcher_set_stack(DrtPageSwitcher *self, AdwViewStack *stack);

/* All sessions of the library, to search, sort, open and tidy. Main thread. */
#pragma once

#include "ui/library/shelf.h"

#include <adwaita.h>

#define DRT_TYPE_LIBRARY_VIEW (drt_library_view_get_type())
G_DECLARE_FINAL_TYPE(DrtLibraryView, drt_library_view, DRT, LIBRARY_VIEW, AdwBin)

/* Once. */
void drt_library_view_set_shelf(DrtLibraryView *self, DrtShelf *shelf);

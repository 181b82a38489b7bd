/* The dialog that moves old or large sessions to the trash, after saying how many. Main thread. */
#pragma once

#include "ui/library/shelf.h"

#include <adwaita.h>

#define DRT_TYPE_CLEAN_UP (drt_clean_up_get_type())
G_DECLARE_FINAL_TYPE(DrtCleanUp, drt_clean_up, DRT, CLEAN_UP, AdwWindow)

void drt_clean_up_present(GtkWidget *parent, DrtShelf *shelf);

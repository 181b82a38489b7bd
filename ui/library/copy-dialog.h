/* The dialog that saves a copy of a session, or of a range of it. Closing it cancels the copy.
 *
 * Main thread. */
#pragma once

#include "widgets/paint/strip-paint.h"

#include <adwaita.h>

#define DRT_TYPE_COPY_DIALOG (drt_copy_dialog_get_type())
G_DECLARE_FINAL_TYPE(DrtCopyDialog, drt_copy_dialog, DRT, COPY_DIALOG, AdwWindow)

/* The range is of that stream, and may be empty. */
void drt_copy_dialog_present(GtkWidget *parent, const char *path, uint32_t stream,
                             DrtFrameRange range);
/* What follows the choice of a file. */
void drt_copy_dialog_save(DrtCopyDialog *self, const char *path);

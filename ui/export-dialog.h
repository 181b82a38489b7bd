/* Exports a document as a trace, a table or a picture. Closing it cancels. Main thread. */
#pragma once

#include "ui/document.h"
#include "widgets/paint/axis.h"

#include <adwaita.h>

#define DRT_TYPE_EXPORT_DIALOG (drt_export_dialog_get_type())
G_DECLARE_FINAL_TYPE(DrtExportDialog, drt_export_dialog, DRT, EXPORT_DIALOG, AdwWindow)

/* The document has work. `view` is what its timeline shows, or empty if that is not on show. */
void drt_export_dialog_present(GtkWidget *parent, DrtDocument *document, DrtTimeRange view);

/* As if the file chooser had given this path. */
void drt_export_dialog_save(DrtExportDialog *self, const char *path);

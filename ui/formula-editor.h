/* The dialog in which the user's formula files are edited. It checks the text as it is typed, on
 * another thread. Saving activates "app.reload-formulas".
 *
 * Signals:
 *   "saved" (void)
 *
 * Main thread. */
#pragma once

#include "engine/record/survey.h"
#include "ui/pane.h"

#define DRT_TYPE_FORMULA_EDITOR (drt_formula_editor_get_type())
G_DECLARE_FINAL_TYPE(DrtFormulaEditor, drt_formula_editor, DRT, FORMULA_EDITOR, AdwWindow)

/* Over the window of `parent`. Formulas are checked against the document's stream, or against the
 * survey: give one of the two. */
DrtFormulaEditor *drt_formula_editor_new(GtkWidget *parent, DrtDocument *document,
                                         DrtSurvey *survey);

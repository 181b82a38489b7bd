/* The runs on each side of a comparison: to add, remove, move across, and limit to a range.
 *
 * Signals:
 *   "changed" (void)   by the user
 *
 * Main thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

#include <adwaita.h>

#define DRT_TYPE_SIDES_EDITOR (drt_sides_editor_get_type())
G_DECLARE_FINAL_TYPE(DrtSidesEditor, drt_sides_editor, DRT, SIDES_EDITOR, GtkBox)

/* The choice has no session. */
void drt_sides_editor_add(DrtSidesEditor *self, const DrtRunChoice *choice);
void drt_sides_editor_swap(DrtSidesEditor *self);

/* Of DrtRunChoice, without sessions. It owns their paths. */
GArray *drt_sides_editor_dup_choices(DrtSidesEditor *self);
/* What the user has named the runs, by path. It keeps a reference. */
void drt_sides_editor_set_titles(DrtSidesEditor *self, GHashTable *titles);
/* A run's title, or else its file's name. */
char *drt_sides_editor_dup_name(DrtSidesEditor *self, const char *path);

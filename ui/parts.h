/* Small parts of lists and dialogs, all of which take plain text. Main thread. */
#pragma once

#include <adwaita.h>

/* The subtitle may be NULL. Nothing is laid out again if the text is the same. */
void drt_row_set_words(gpointer row, const char *title, const char *subtitle);
AdwActionRow *drt_row_new(const char *title, const char *subtitle);

/* A flat button that puts the text on the clipboard, and shows for a moment that it has. */
GtkWidget *drt_copy_button_new(const char *text, const char *tooltip);

void drt_list_box_clear(GtkListBox *list);
/* Shows a message in a label of the class "error", or hides that for NULL. */
void drt_error_label_show(GtkLabel *label, const char *message);

/* Shows a new dialog over the window of any widget. Escape closes it. */
gpointer drt_dialog_present(GType type, gpointer parent);

/* Whether the widget has the focus, or one inside it. */
gboolean drt_has_focus(gpointer widget);

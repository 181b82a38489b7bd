/* Small parts of pages, lists and dialogs, all of which take plain text. Main thread. */
#pragma once

#include <adwaita.h>

/* Leaves a label alone, and so the layout and any selection in it, if the text is the same. */
void drt_label_update(GtkLabel *label, const char *text);
/* Likewise, and hides the label for a text that is NULL or empty. */
void drt_label_show(GtkLabel *label, const char *text);
void drt_status_page_update(AdwStatusPage *page, const char *title, const char *description);
/* A label that wraps. */
GtkWidget *drt_paragraph_new(const char *text, const char *style_class);
/* A flat one. */
GtkWidget *drt_icon_button_new(const char *icon, const char *tooltip);

/* The subtitle may be NULL. Nothing is laid out again if the text is the same. */
void drt_row_set_words(gpointer row, const char *title, const char *subtitle);
AdwActionRow *drt_row_new(const char *title, const char *subtitle);

/* A flat button that puts the text on the clipboard, and shows for a moment that it has. */
GtkWidget *drt_copy_button_new(const char *text, const char *tooltip);

void drt_list_box_clear(GtkListBox *list);

/* Shows a new dialog over the window of any widget. Escape closes it. */
gpointer drt_dialog_present(GType type, gpointer parent);

/* Whether the widget has the focus, or one inside it. */
gboolean drt_has_focus(gpointer widget);

#include "ui/parts.h"

#include "ui/paragraphs.h"

#define COPY_ICON "edit-copy-symbolic"
#define COPIED_MS 1500

void drt_label_update(GtkLabel *label, const char *text)
{
    if (!g_str_equal(gtk_label_get_text(label), text))
        gtk_label_set_text(label, text);
}

void drt_label_show(GtkLabel *label, const char *text)
{
    drt_label_update(label, text ?: "");
    gtk_widget_set_visible(GTK_WIDGET(label), text && *text);
}

void drt_status_page_update(AdwStatusPage *page, const char *title, const char *description)
{
    g_autofree char *markup = g_markup_escape_text(description, -1);
    adw_status_page_set_title(page, title);
    adw_status_page_set_description(page, markup);
}

GtkWidget *drt_paragraph_new(const char *text, const char *style_class)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    gtk_widget_add_css_class(label, style_class);
    drt_simplify_paragraphs(label);
    return label;
}

GtkWidget *drt_icon_button_new(const char *icon, const char *tooltip)
{
    /* Giving a visible widget a tooltip asks the X server where the pointer is. */
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "visible", FALSE, "icon-name", icon,
                                     "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_widget_set_tooltip_text(button, tooltip);
    gtk_widget_set_visible(button, TRUE);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                   -1);
    return button;
}

void drt_row_set_words(gpointer row, const char *title, const char *subtitle)
{
    g_autofree char *title_markup = g_markup_escape_text(title, -1);
    g_autofree char *subtitle_markup = g_markup_escape_text(subtitle ?: "", -1);
    adw_preferences_row_set_title(row, title_markup);
    adw_action_row_set_subtitle(row, subtitle_markup);
}

AdwActionRow *drt_row_new(const char *title, const char *subtitle)
{
    AdwActionRow *row = ADW_ACTION_ROW(adw_action_row_new());
    drt_row_set_words(row, title, subtitle);
    return row;
}

static void on_copied_long_ago(gpointer button)
{
    gtk_button_set_icon_name(button, COPY_ICON);
    g_object_unref(button);
}

static void on_copy(GtkButton *button, const char *text)
{
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(button)), text);
    gtk_button_set_icon_name(button, "emblem-ok-symbolic");
    g_timeout_add_once(COPIED_MS, on_copied_long_ago, g_object_ref(button));
}

GtkWidget *drt_copy_button_new(const char *text, const char *tooltip)
{
    GtkWidget *button = drt_icon_button_new(COPY_ICON, tooltip);
    char *copy = g_strdup(text);
    g_object_set_data_full(G_OBJECT(button), "text", copy, g_free);
    g_signal_connect(button, "clicked", G_CALLBACK(on_copy), copy);
    return button;
}

void drt_list_box_clear(GtkListBox *list)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
        gtk_list_box_remove(list, GTK_WIDGET(row));
}

gpointer drt_dialog_present(GType type, gpointer parent)
{
    GtkWindow *dialog = g_object_new(type, "transient-for", gtk_widget_get_root(parent), "modal",
                                     TRUE, "destroy-with-parent", TRUE, NULL);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_named_action_new("window.close")));
    gtk_widget_add_controller(GTK_WIDGET(dialog), keys);
    gtk_window_present(dialog);
    return dialog;
}

gboolean drt_has_focus(gpointer widget)
{
    return (gtk_widget_get_state_flags(widget) & GTK_STATE_FLAG_FOCUS_WITHIN) != 0;
}

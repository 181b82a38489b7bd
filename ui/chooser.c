#include "ui/chooser.h"

#include "engine/record/library.h"

#define CHOOSER_KEY "drt-chooser"

static void on_response(GtkFileChooser *chooser, int response, GObject *widget)
{
    g_autoptr(GFile) file = gtk_file_chooser_get_file(chooser);
    DrtChosen chosen = g_object_get_data(G_OBJECT(chooser), CHOOSER_KEY);
    if (response == GTK_RESPONSE_ACCEPT && file && g_file_peek_path(file))
        chosen(widget, g_file_peek_path(file));
}

GtkNativeDialog *drt_chooser_new(gpointer widget, const char *title, GtkFileChooserAction action,
                                 DrtChosen chosen)
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(widget)), action, NULL, NULL);
    /* GTK does not keep a native dialog alive, so the widget keeps its latest. */
    g_object_set_data_full(widget, CHOOSER_KEY, chooser, g_object_unref);
    g_object_set_data(G_OBJECT(chooser), CHOOSER_KEY, chosen);
    g_signal_connect_object(chooser, "response", G_CALLBACK(on_response), widget, 0);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    return GTK_NATIVE_DIALOG(chooser);
}

void drt_chooser_show_saving(gpointer widget, const char *title, const char *name, DrtChosen chosen)
{
    GtkNativeDialog *chooser = drt_chooser_new(widget, title, GTK_FILE_CHOOSER_ACTION_SAVE, chosen);
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), name);
    gtk_native_dialog_show(chooser);
}

GtkNativeDialog *drt_chooser_new_in_library(gpointer widget, const char *title, DrtChosen chosen)
{
    GtkNativeDialog *chooser = drt_chooser_new(widget, title, GTK_FILE_CHOOSER_ACTION_OPEN, chosen);
    g_autofree char *path = drt_library_dup_folder();
    g_autoptr(GFile) library = g_file_new_for_path(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser), library, NULL);
    return chooser;
}

#include "ui/chooser.h"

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

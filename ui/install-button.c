#include "config.h"

#include "ui/install-button.h"

#include "engine/record/source-data.h"
#include "ui/chooser.h"
#include "ui/chore.h"

#include <glib/gi18n.h>

#define INSTALLED_KEY "drt-installed"

typedef struct {
    char *path;
    char *sentence;
} Installation;

static gboolean run(gpointer data, GCancellable *cancellable, GError **error)
{
    Installation *job = data;
    job->sentence = drt_source_data_install(job->path, error);
    return job->sentence != NULL;
}

static void on_done(gpointer owner, gpointer data, const GError *error)
{
    DrtInstalled installed = g_object_get_data(owner, INSTALLED_KEY);
    installed(owner, ((Installation *)data)->sentence, error);
}

static void installation_free(gpointer data)
{
    g_free(((Installation *)data)->path);
    g_free(((Installation *)data)->sentence);
    g_free(data);
}

static void on_chosen(gpointer owner, const char *path)
{
    static const DrtChoreType installation = {run, on_done, installation_free};
    Installation job = {g_strdup(path)};
    drt_chore_start(&installation, owner, g_memdup2(&job, sizeof job), NULL);
}

static void on_clicked(gpointer owner)
{
    gtk_native_dialog_show(drt_chooser_new(owner, _("Install a File for Counters"),
                                           GTK_FILE_CHOOSER_ACTION_OPEN, on_chosen));
}

GtkWidget *drt_install_button_new(gpointer owner, DrtInstalled installed)
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("_Install File…"), "use-underline",
                                     TRUE, "valign", GTK_ALIGN_CENTER, NULL);
    g_object_set_data(owner, INSTALLED_KEY, installed);
    g_signal_connect_object(button, "clicked", G_CALLBACK(on_clicked), owner, G_CONNECT_SWAPPED);
    return button;
}

#include "config.h"

#include "ui/application.h"

#include "ui/global-shortcuts.h"
#include "ui/icon-guard.h"
#include "ui/resources.h"
#include "ui/spoken-names.h"
#include "ui/window.h"
#include "widgets/unit-breaks.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

static const struct {
    const char *action;
    const char *keys[2];
} accelerators[] = {
    {"app.new-window", {"<Control>n"}},   {"app.quit", {"<Control>q"}},
    {"win.new-tab", {"<Control>t"}},      {"win.close-tab", {"<Control>w"}},
    {"win.open", {"<Control>o"}},         {"win.back", {"<Alt>Left"}},
    {"win.record-again", {"<Control>r"}}, {"win.preferences", {"<Control>comma"}},
};

static void present_window(GtkApplication *application)
{
    gtk_window_present(GTK_WINDOW(drt_window_new(application, NULL)));
}

static void on_new_window(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    present_window(application);
}

static void on_quit(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
    for (GList *link = windows; link; link = link->next)
        gtk_window_close(link->data);
}

static void on_reload_formulas(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autoptr(GPtrArray) tabs = drt_window_list_tabs(application);
    for (guint i = 0; i < tabs->len; i++) {
        if (drt_tab_get_document(tabs->pdata[i]))
            drt_document_reload_formulas(drt_tab_get_document(tabs->pdata[i]));
    }
}

static void on_reload_sessions(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autoptr(GPtrArray) tabs = drt_window_list_tabs(application);
    for (guint i = 0; i < tabs->len; i++)
        drt_tab_reload(tabs->pdata[i]);
}

static void on_about(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    adw_show_about_window(gtk_application_get_active_window(application), "application-name",
                          _("Drawtime"), "application-icon", DRT_APP_ID, "version", DRT_VERSION,
                          "comments", _("See where each frame’s GPU time goes, down to the draw."),
                          "license-type", GTK_LICENSE_MIT_X11, NULL);
}

static void follow_contrast(AdwStyleManager *manager, GParamSpec *spec, GtkStyleProvider *sheet)
{
    GdkDisplay *display = gdk_display_get_default();
    gtk_style_context_remove_provider_for_display(display, sheet);
    if (adw_style_manager_get_high_contrast(manager))
        gtk_style_context_add_provider_for_display(display, sheet,
                                                   GTK_STYLE_PROVIDER_PRIORITY_APPLICATION + 1);
}

/* Libadwaita 1.9 warns of a style-hc.css, and GTK 4.8 has no media queries to use instead. */
static void load_high_contrast_style(void)
{
    AdwStyleManager *manager = adw_style_manager_get_default();
    GtkCssProvider *sheet = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(sheet, DRT_RESOURCES "/high-contrast.css");
    g_signal_connect(manager, "notify::high-contrast", G_CALLBACK(follow_contrast), sheet);
    follow_contrast(manager, NULL, GTK_STYLE_PROVIDER(sheet));
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry actions[] = {
        {"new-window", on_new_window},
        {"quit", on_quit},
        {"about", on_about},
        {"reload-formulas", on_reload_formulas},
        {"reload-sessions", on_reload_sessions},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                    application);
    for (size_t i = 0; i < G_N_ELEMENTS(accelerators); i++)
        gtk_application_set_accels_for_action(application, accelerators[i].action,
                                              accelerators[i].keys);
    drt_guard_icons();
    drt_keep_units_in_labels();
    drt_global_shortcuts_install(application);
    drt_complete_spoken_names();
    load_high_contrast_style();
    gtk_window_set_default_icon_name(DRT_APP_ID);
    /* The default of later versions. Without it, GTK 4.8 cuts the dots off some labels' i. */
    g_object_set(gtk_settings_get_default(), "gtk-hint-font-metrics", TRUE, NULL);

    /* Drawing on the CPU keeps the window off the GPU that it measures. The choice is made on the
     * display, because the profiled program would inherit it from the environment. */
    if (!g_getenv("GSK_RENDERER"))
        g_object_set_data(G_OBJECT(gdk_display_get_default()), "gsk-renderer", "cairo");
}

static void on_open(GtkApplication *application, GFile **files, int count)
{
    DrtWindow *window = drt_window_find_latest(application);
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_file_get_path(files[i]) ?: g_file_get_uri(files[i]);
        if (window)
            drt_window_open(window, path);
        else
            window = drt_window_new(application, path);
    }
    gtk_window_present(GTK_WINDOW(window));
}

GtkApplication *drt_application_new(bool is_unique)
{
    drt_register_resource();
    GtkApplication *application = GTK_APPLICATION(adw_application_new(
        DRT_APP_ID, G_APPLICATION_HANDLES_OPEN | (is_unique ? 0 : G_APPLICATION_NON_UNIQUE)));
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(present_window), NULL);
    g_signal_connect(application, "open", G_CALLBACK(on_open), NULL);
    return application;
}

static gboolean on_signal(gpointer application)
{
    g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
    for (GList *link = windows; link; link = link->next) {
        if (DRT_IS_WINDOW(link->data))
            drt_window_finish_and_close(link->data);
    }
    return G_SOURCE_REMOVE;
}

int drt_ui_main(int argc, char **argv)
{
    /* GTK may draw with Vulkan, and the window must not profile itself. */
    g_unsetenv(DRT_ENV_ENABLE);
    g_set_prgname(DRT_APP_ID);
    g_set_application_name(_("Drawtime"));

    if (!gtk_init_check()) {
        g_printerr("%s\n", _("Cannot open the window: there is no display. Run Drawtime in a "
                             "desktop session, or use “drawtime record” and “drawtime report”."));
        return 2;
    }
    /* Files go to a Drawtime that is running. A start page does not: a program must be launched
     * from the folder and the environment in which this very command was given. */
    g_autoptr(GtkApplication) application = drt_application_new(true);
    if (argc == 1 && g_application_register(G_APPLICATION(application), NULL, NULL) &&
        g_application_get_is_remote(G_APPLICATION(application))) {
        g_object_unref(application);
        application = drt_application_new(false);
    }
    g_unix_signal_add(SIGINT, on_signal, application);
    g_unix_signal_add(SIGTERM, on_signal, application);
    int status = g_application_run(G_APPLICATION(application), argc, argv);
    g_settings_sync();
    return status;
}

#include "config.h"

#include "ui/global-shortcuts.h"

#include "engine/record/discovery.h"
#include "ui/chore.h"
#include "ui/preferences.h"
#include "ui/window.h"

#include <glib/gi18n.h>

#define PORTAL_KEY "drt-portal"

typedef struct {
    DrtTrigger trigger;
    GPtrArray *programs; /* if it is to start, and nothing is being recorded */
} Press;

static gboolean run_press(gpointer data, GCancellable *cancellable, GError **error)
{
    Press *press = data;
    if (drt_trigger_send(press->trigger, NULL, 0).heard == 0 && press->trigger == DRT_TRIGGER_START)
        press->programs = drt_discover();
    return TRUE;
}

static void on_press_sent(gpointer window, gpointer data, const GError *error)
{
    const Press *press = data;
    if (!press->programs)
        return;
    const DrtRunningProgram *game = drt_choose_game(press->programs);
    if (!game) {
        drt_window_add_toast(window,
                             drt_toast_new(_("There is no program with an agent to record")));
        return;
    }
    if (!drt_tab_shows_start(drt_window_get_tab(window)))
        drt_window_show_tab(window, drt_window_add_tab(window, NULL));
    drt_tab_attach_here(drt_window_get_tab(window), game->pid, game->name);
}

static void press_free(gpointer data)
{
    g_clear_pointer(&((Press *)data)->programs, g_ptr_array_unref);
    g_free(data);
}

static const DrtChoreType press_chore = {run_press, on_press_sent, press_free};

static void on_triggered(GtkApplication *application, DrtTrigger trigger)
{
    DrtWindow *window = drt_window_find_latest(application);
    if (window)
        drt_chore_start(&press_chore, window, g_memdup2(&(Press){trigger}, sizeof(Press)), NULL);
}

static void follow_preference(GtkApplication *application)
{
    gboolean is_on = g_settings_get_boolean(drt_preferences_get(), DRT_GLOBAL_SHORTCUTS_KEY);
    if (is_on == (drt_global_shortcuts_get_portal(application) != NULL))
        return;
    DrtPortal *portal = is_on ? drt_portal_new() : NULL;
    if (portal)
        g_signal_connect_swapped(portal, "triggered", G_CALLBACK(on_triggered), application);
    g_object_set_data_full(G_OBJECT(application), PORTAL_KEY, portal,
                           portal ? g_object_unref : NULL);
}

void drt_global_shortcuts_install(GtkApplication *application)
{
    g_signal_connect_object(drt_preferences_get(), "changed::" DRT_GLOBAL_SHORTCUTS_KEY,
                            G_CALLBACK(follow_preference), application, G_CONNECT_SWAPPED);
    follow_preference(application);
}

DrtPortal *drt_global_shortcuts_get_portal(GtkApplication *application)
{
    return g_object_get_data(G_OBJECT(application), PORTAL_KEY);
}

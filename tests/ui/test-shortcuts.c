/* Global shortcuts, against a stand-in for the desktop's portal on a bus of its own. */
#include "tests/ui/driver.h"
#include "ui/preferences.h"

#define PORTAL_PATH "/org/freedesktop/portal/desktop"
#define SHORTCUTS "org.freedesktop.portal.GlobalShortcuts"
#define SESSION PORTAL_PATH "/session/1/drawtime"
#define REQUEST PORTAL_PATH "/request/1/t"

static const char interfaces[] =
    "<node><interface name='" SHORTCUTS "'>"
    "<method name='CreateSession'><arg type='a{sv}'/><arg type='o' direction='out'/></method>"
    "<method name='BindShortcuts'><arg type='o'/><arg type='a(sa{sv})'/><arg type='s'/>"
    "<arg type='a{sv}'/><arg type='o' direction='out'/></method>"
    "</interface></node>";

static struct {
    GDBusConnection *bus;
    char *client;
    guint32 answer; /* the user's: 0 agrees */
    char *bound;    /* the ids that were asked for */
} portal;

static void emit(const char *path, const char *interface, const char *name, GVariant *arguments)
{
    g_assert_true(g_dbus_connection_emit_signal(portal.bus, portal.client, path, interface, name,
                                                arguments, NULL));
}

static void on_call(GDBusConnection *bus, const char *sender, const char *path,
                    const char *interface, const char *method, GVariant *arguments,
                    GDBusMethodInvocation *call, gpointer data)
{
    GVariant *response;
    g_free(portal.client);
    portal.client = g_strdup(sender);
    if (g_str_equal(method, "CreateSession")) {
        response = g_variant_new_parsed("(@u 0, {'session_handle': <%s>})", SESSION);
    } else {
        g_free(portal.bound);
        portal.bound = g_variant_print(arguments, FALSE);
        response = g_variant_new_parsed(
            "(%u, {'shortcuts': <[('mark', {'trigger_description': <'Press <F9>'>})]>})",
            portal.answer);
    }
    g_dbus_method_invocation_return_value(call, g_variant_new("(o)", REQUEST));
    emit(REQUEST, "org.freedesktop.portal.Request", "Response", response);
}

static void start_portal(const char *address)
{
    static const GDBusInterfaceVTable table = {on_call};
    g_autoptr(GDBusNodeInfo) node = g_dbus_node_info_new_for_xml(interfaces, NULL);
    portal.bus =
        g_dbus_connection_new_for_address_sync(address,
                                               G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                   G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                               NULL, NULL, NULL);
    g_dbus_connection_register_object(portal.bus, PORTAL_PATH, node->interfaces[0], &table, NULL,
                                      NULL, NULL);
    g_autoptr(GVariant) reply = g_dbus_connection_call_sync(
        portal.bus, "org.freedesktop.DBus", "/", "org.freedesktop.DBus", "RequestName",
        g_variant_new("(su)", "org.freedesktop.portal.Desktop", 0), NULL, 0, -1, NULL, NULL);
    g_assert_nonnull(reply);
}

static void press_globally(const char *id)
{
    emit(PORTAL_PATH, SHORTCUTS, "Activated",
         g_variant_new("(osta{sv})", SESSION, id, (guint64)0, NULL));
}

static void ask_again(GtkWindow *dialog, const char *outcome)
{
    gtk_switch_set_active(find_in(dialog, "shortcuts"), FALSE);
    gtk_switch_set_active(find_in(dialog, "shortcuts"), TRUE);
    drt_test_wait_until(find_text(dialog, outcome));
}

static void test_portal(gconstpointer address)
{
    open_window();
    gtk_widget_activate_action(GTK_WIDGET(get_window()), "win.preferences", NULL);
    GtkWindow *dialog = wait_for_dialog("DrtPreferencesDialog");
    ask_again(dialog, "has no portal");
    start_portal(address);
    portal.answer = 1;
    ask_again(dialog, "gave no keys");
    portal.answer = 0;
    ask_again(dialog, "Press <F9>");
    const char *const parts[] = {(SESSION), "('mark'", "('detail'", "('start'", "('stop'"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        drt_test_assert_contains(portal.bound, parts[i]);
    gtk_window_close(dialog);

    gtk_switch_set_active(find_hidden("on_request"), TRUE);
    g_autofree char *demo = drt_test_dup_built_path("app/demo/drawtime-demo");
    launch(demo, "--headless --size 32x18 --draws 100");
    wait_for_text("status", "Ready to Start");
    press_globally("nonsense");
    press_globally("start");
    drt_test_wait_until(get_frame() != DRT_NO_FRAME);
    press_globally("mark");
    drt_test_wait_until(get_status()->marks == 1);
    press_globally("stop");
    click(find("quit_button"));
    drt_test_wait_until(!get_status()->running);
    g_settings_reset(drt_preferences_get(), DRT_GLOBAL_SHORTCUTS_KEY);
    close_window();
}

int main(int argc, char **argv)
{
    drt_test_start_display();
    enter_own_namespaces();
    g_autofree char *runtime = drt_test_make_folder();
    g_autoptr(GTestDBus) bus = g_test_dbus_new(G_TEST_DBUS_NONE);
    g_test_dbus_up(bus);
    g_setenv("XDG_RUNTIME_DIR", runtime, TRUE);
    driver_init(&argc, &argv);
    g_test_add_data_func("/shortcuts/portal", g_test_dbus_get_bus_address(bus), test_portal);
    int status = g_test_run();
    /* GTK holds its connection for good, so there is no waiting for that to close. */
    g_autoptr(GDBusConnection) shared = g_bus_get_sync(G_BUS_TYPE_SESSION, NULL, NULL);
    g_dbus_connection_set_exit_on_close(shared, FALSE);
    g_test_dbus_stop(g_steal_pointer(&bus));
    return status;
}

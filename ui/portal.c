#include "config.h"

#include "ui/portal.h"

#include <glib/gi18n.h>

#define PORTAL_NAME "org.freedesktop.portal.Desktop"
#define PORTAL_PATH "/org/freedesktop/portal/desktop"
#define SHORTCUTS_INTERFACE "org.freedesktop.portal.GlobalShortcuts"

struct _DrtPortal {
    GObject parent_instance;
    GCancellable *cancellable;
    /* One of its own: a program outside a sandbox must give its id before any other portal call,
     * and closing it ends the session. */
    GDBusConnection *bus;
    guint subscription;
    char *session; /* NULL until it is made */
    DrtPortalState state;
    char *keys[DRT_TRIGGER_COUNT];
};

G_DEFINE_FINAL_TYPE(DrtPortal, drt_portal, G_TYPE_OBJECT)

/* Only proposals: the desktop and the user decide. */
static const char *const preferred_keys[DRT_TRIGGER_COUNT] = {
    [DRT_TRIGGER_MARK] = "CTRL+SHIFT+F9",   [DRT_TRIGGER_DETAIL] = "CTRL+SHIFT+F10",
    [DRT_TRIGGER_START] = "CTRL+SHIFT+F11", [DRT_TRIGGER_STOP] = "CTRL+SHIFT+F12",
    [DRT_TRIGGER_TRACE] = "CTRL+SHIFT+F8",
};

static void set_state(DrtPortal *self, DrtPortalState state)
{
    self->state = state;
    g_signal_emit_by_name(self, "changed");
}

static DrtTrigger find_trigger(const char *name)
{
    DrtTrigger trigger = 0;
    while (trigger < DRT_TRIGGER_COUNT && !g_str_equal(drt_triggers[trigger].name, name))
        trigger++;
    return trigger;
}

/* `data` has gone if the call was cancelled. */
static void on_called(GObject *bus, GAsyncResult *result, gpointer data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) reply =
        g_dbus_connection_call_finish(G_DBUS_CONNECTION(bus), result, &error);
    if (!reply && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        set_state(data, error->domain == G_DBUS_ERROR ? DRT_PORTAL_ABSENT : DRT_PORTAL_REFUSED);
}

static void call(DrtPortal *self, const char *interface, const char *method, GVariant *arguments,
                 GAsyncReadyCallback then)
{
    g_dbus_connection_call(self->bus, PORTAL_NAME, PORTAL_PATH, interface, method, arguments, NULL,
                           G_DBUS_CALL_FLAGS_NONE, -1, self->cancellable, then, self);
}

static void bind_shortcuts(DrtPortal *self)
{
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a(sa{sv})"));
    for (DrtTrigger trigger = 0; trigger < DRT_TRIGGER_COUNT; trigger++) {
        if (preferred_keys[trigger])
            g_variant_builder_add_parsed(
                &list, "(%s, {'description': <%s>, 'preferred_trigger': <%s>})",
                drt_triggers[trigger].name, _(drt_triggers[trigger].description),
                preferred_keys[trigger]);
    }
    call(self, SHORTCUTS_INTERFACE, "BindShortcuts",
         g_variant_new("(oa(sa{sv})sa{sv})", self->session, &list, "", NULL), on_called);
}

static void take_keys(DrtPortal *self, GVariant *shortcuts)
{
    for (DrtTrigger trigger = 0; trigger < DRT_TRIGGER_COUNT; trigger++)
        g_clear_pointer(&self->keys[trigger], g_free);
    for (gsize i = 0; shortcuts && i < g_variant_n_children(shortcuts); i++) {
        const char *name;
        g_autoptr(GVariant) facts = NULL;
        g_variant_get_child(shortcuts, i, "(&s@a{sv})", &name, &facts);
        DrtTrigger trigger = find_trigger(name);
        if (trigger < DRT_TRIGGER_COUNT && !self->keys[trigger])
            g_variant_lookup(facts, "trigger_description", "s", &self->keys[trigger]);
    }
    set_state(self, DRT_PORTAL_BOUND);
}

/* There is one request at a time on this connection: first for the session, then for the keys. */
static void on_response(DrtPortal *self, GVariant *arguments)
{
    guint32 response;
    g_autoptr(GVariant) results = NULL;
    g_variant_get(arguments, "(u@a{sv})", &response, &results);
    if (response == 0 && self->session) {
        g_autoptr(GVariant) shortcuts =
            g_variant_lookup_value(results, "shortcuts", G_VARIANT_TYPE("a(sa{sv})"));
        take_keys(self, shortcuts);
    } else if (response == 0 && g_variant_lookup(results, "session_handle", "s", &self->session) &&
               g_variant_is_object_path(self->session)) {
        bind_shortcuts(self);
    } else {
        set_state(self, DRT_PORTAL_REFUSED);
    }
}

static void on_signal(GDBusConnection *bus, const char *sender, const char *path,
                      const char *interface, const char *name, GVariant *arguments, gpointer data)
{
    DrtPortal *self = data;
    g_autofree char *signature = g_strconcat(name, g_variant_get_type_string(arguments), NULL);
    if (g_str_equal(signature, "Response(ua{sv})")) {
        on_response(self, arguments);
    } else if (g_str_equal(signature, "Activated(osta{sv})")) {
        const char *id;
        g_variant_get_child(arguments, 1, "&s", &id);
        if (find_trigger(id) < DRT_TRIGGER_COUNT)
            g_signal_emit_by_name(self, "triggered", find_trigger(id));
    } else if (g_str_equal(signature, "ShortcutsChanged(oa(sa{sv}))")) {
        g_autoptr(GVariant) shortcuts = g_variant_get_child_value(arguments, 1);
        take_keys(self, shortcuts);
    } else if (g_strcmp0(path, self->session) == 0 && g_str_equal(name, "Closed")) {
        take_keys(self, NULL);
        set_state(self, DRT_PORTAL_REFUSED);
    }
}

/* Older portals have no registry, and need none. */
static void on_registered(GObject *bus, GAsyncResult *result, gpointer data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) reply =
        g_dbus_connection_call_finish(G_DBUS_CONNECTION(bus), result, &error);
    if (reply || !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        call(data, SHORTCUTS_INTERFACE, "CreateSession",
             g_variant_new_parsed("({'session_handle_token': <'drawtime'>},)"), on_called);
}

static void on_connected(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autoptr(GError) error = NULL;
    GDBusConnection *bus = g_dbus_connection_new_for_address_finish(result, &error);
    if (!bus) {
        if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
            set_state(data, DRT_PORTAL_ABSENT);
        return;
    }
    DrtPortal *self = data;
    self->bus = bus;
    self->subscription = g_dbus_connection_signal_subscribe(bus, PORTAL_NAME, NULL, NULL, NULL,
                                                            NULL, 0, on_signal, self, NULL);
    call(self, "org.freedesktop.host.portal.Registry", "Register",
         g_variant_new("(sa{sv})", DRT_APP_ID, NULL), on_registered);
}

DrtPortal *drt_portal_new(void)
{
    DrtPortal *self = g_object_new(DRT_TYPE_PORTAL, NULL);
    g_autofree char *address = g_dbus_address_get_for_bus_sync(G_BUS_TYPE_SESSION, NULL, NULL);
    if (address)
        g_dbus_connection_new_for_address(address,
                                          G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                              G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                          NULL, self->cancellable, on_connected, self);
    else
        self->state = DRT_PORTAL_ABSENT;
    return self;
}

DrtPortalState drt_portal_get_state(DrtPortal *self)
{
    return self->state;
}

const char *drt_portal_get_key(DrtPortal *self, DrtTrigger trigger)
{
    return self->keys[trigger];
}

static void drt_portal_finalize(GObject *object)
{
    DrtPortal *self = DRT_PORTAL(object);
    g_cancellable_cancel(self->cancellable);
    g_object_unref(self->cancellable);
    if (self->bus) {
        g_dbus_connection_signal_unsubscribe(self->bus, self->subscription);
        g_dbus_connection_close(self->bus, NULL, NULL, NULL);
        g_object_unref(self->bus);
    }
    g_free(self->session);
    for (DrtTrigger trigger = 0; trigger < DRT_TRIGGER_COUNT; trigger++)
        g_free(self->keys[trigger]);
    G_OBJECT_CLASS(drt_portal_parent_class)->finalize(object);
}

static void drt_portal_class_init(DrtPortalClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_portal_finalize;
    g_signal_new("changed", DRT_TYPE_PORTAL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
    g_signal_new("triggered", DRT_TYPE_PORTAL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_INT);
}

static void drt_portal_init(DrtPortal *self)
{
    self->cancellable = g_cancellable_new();
}

#include "config.h"

#include "engine/remote/far-recording.h"

#include "engine/record/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define FOLDER_PREFIX "far-"
#define DESKTOP_PATIENCE_MS 2000

struct DrtFarRecording {
    DrtLink *link;
    char *folder;
    int folder_fd; /* locked while it is in use; or -1 */
    DrtRecorder *recorder;
    DrtLaunch *told_launch;
};

/* Those that were left by a kill or a loss of power. */
static void remove_stale_folders(const char *cache)
{
    g_autoptr(GDir) entries = g_dir_open(cache, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(cache, name, NULL);
        const int fd = g_str_has_prefix(name, FOLDER_PREFIX) ? drt_open_folder(path) : -1;
        if (fd < 0)
            continue;
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            drt_remove_folder(path);
        close(fd);
    }
}

/* Not the temporary folder, which is often in memory. */
static gboolean make_folder(DrtFarRecording *self, GError **error)
{
    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "drawtime", NULL);
    g_autofree char *folder = g_build_filename(cache, FOLDER_PREFIX "XXXXXX", NULL);
    /* Its lock keeps another's tidying from a folder that is made but not yet locked. */
    const int cache_fd = g_mkdir_with_parents(cache, 0700) == 0
                             ? open(cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                             : -1;
    if (cache_fd >= 0) {
        flock(cache_fd, LOCK_EX);
        remove_stale_folders(cache);
        self->folder_fd = g_mkdtemp(folder) ? drt_open_folder(folder) : -1;
    }
    if (self->folder_fd >= 0) {
        flock(self->folder_fd, LOCK_EX);
        self->folder = g_steal_pointer(&folder);
    } else {
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_OUTPUT,
                    _("Cannot write in %s: %s. Make it a folder that you can write to."), cache,
                    g_strerror(errno));
    }
    if (cache_fd >= 0)
        close(cache_fd);
    return self->folder != NULL;
}

static void drop_folder(DrtFarRecording *self)
{
    if (!self->folder)
        return;
    drt_remove_folder(self->folder);
    close(self->folder_fd);
    g_clear_pointer(&self->folder, g_free);
}

/* Desktops leave their variables with systemd. */
static GStrv dup_desktop_environment(void)
{
    g_autoptr(GDBusConnection) bus = g_bus_get_sync(G_BUS_TYPE_SESSION, NULL, NULL);
    g_autoptr(GVariant) answer =
        bus ? g_dbus_connection_call_sync(
                  bus, "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                  "org.freedesktop.DBus.Properties", "Get",
                  g_variant_new("(ss)", "org.freedesktop.systemd1.Manager", "Environment"),
                  G_VARIANT_TYPE("(v)"), G_DBUS_CALL_FLAGS_NO_AUTO_START, DESKTOP_PATIENCE_MS, NULL,
                  NULL)
            : NULL;
    if (!answer)
        return NULL;
    g_dbus_connection_set_exit_on_close(bus, FALSE);
    g_autoptr(GVariant) value = NULL;
    g_variant_get(answer, "(v)", &value);
    return g_variant_is_of_type(value, G_VARIANT_TYPE_STRING_ARRAY)
               ? g_variant_dup_strv(value, NULL)
               : NULL;
}

/* A login through ssh has no screen, and a game belongs on this machine's. */
static void add_screen(DrtLaunch *launch)
{
    static const char *const names[] = {"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"};
    if (g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY"))
        return;
    g_auto(GStrv) desktop = dup_desktop_environment();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = g_environ_getenv(desktop, names[i]);
        if (value)
            launch->environment = g_environ_setenv(launch->environment, names[i], value, FALSE);
    }
}

/* On the recorder's thread. While it waits, the agents drop events and say so. */
static void on_changes(GBytes *changes, void *link)
{
    drt_link_wait_for_room(link);
    drt_link_send(link, DRT_LINK_CHANGES,
                  g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, changes, TRUE));
}

static void on_output(DrtLink *link, const char *text)
{
    /* A flood on a slow link must not fill our memory. */
    if (drt_link_has_room(link))
        drt_link_send(link, DRT_LINK_OUTPUT, g_variant_new_string(text));
}

static void on_note(DrtLink *link, const char *text)
{
    drt_link_send(link, DRT_LINK_NOTE, g_variant_new_bytestring(text));
}

static void on_changed(DrtFarRecording *self)
{
    const DrtLaunch *launch = drt_recorder_get_launch(self->recorder);
    if (!drt_launch_equal(launch, self->told_launch)) {
        drt_launch_free(self->told_launch);
        self->told_launch = drt_launch_copy(launch);
        drt_link_send(self->link, DRT_LINK_LAUNCH, drt_launch_to_variant(launch));
    }
    const DrtRecorderStatus *status = drt_recorder_get_status(self->recorder);
    const GError *error = drt_recorder_get_error(self->recorder);
    if (status->state == DRT_RECORDER_FINISHED && self->folder) {
        drop_folder(self);
        if (error)
            drt_link_send(self->link, DRT_LINK_FAILURE, drt_encode_error(error));
    }
    drt_link_send(self->link, DRT_LINK_STATUS, drt_encode_status(status));
}

static gboolean start(DrtFarRecording *self, const DrtTarget *target, DrtRecorderOptions options,
                      GError **error)
{
    if (!make_folder(self, error))
        return FALSE;
    g_autofree char *path = g_build_filename(self->folder, "session.drawtime", NULL);
    options.path = path;
    options.capture_output = TRUE;
    options.mirror = on_changes;
    options.mirror_data = self->link;
    self->recorder = drt_recorder_new(target, &options, error);
    if (!self->recorder)
        return FALSE;
    g_signal_connect_swapped(self->recorder, "output", G_CALLBACK(on_output), self->link);
    g_signal_connect_swapped(self->recorder, "note", G_CALLBACK(on_note), self->link);
    g_signal_connect_swapped(self->recorder, "changed", G_CALLBACK(on_changed), self);
    return TRUE;
}

DrtFarRecording *drt_far_recording_new(DrtLink *link, GVariant *order)
{
    uint32_t kind;
    int32_t pid;
    g_autoptr(GVariant) how = NULL;
    g_autoptr(GVariant) limits = NULL;
    g_variant_get(order, "(ui@a{sv}@ax)", &kind, &pid, &how, &limits);
    if (kind > DRT_TARGET_AWAIT)
        return NULL;

    DrtFarRecording *self = g_new(DrtFarRecording, 1);
    *self = (DrtFarRecording){link, .folder_fd = -1, .told_launch = drt_launch_read_variant(how)};
    if (kind == DRT_TARGET_LAUNCH)
        add_screen(self->told_launch);
    g_autoptr(GError) error = NULL;
    if (!start(self, &(DrtTarget){kind, self->told_launch, pid}, drt_decode_options(limits),
               &error)) {
        const DrtRecorderStatus over = {DRT_RECORDER_FINISHED, .mode = DRT_SETTING_UNSET};
        drop_folder(self);
        drt_link_send(link, DRT_LINK_FAILURE, drt_encode_error(error));
        drt_link_send(link, DRT_LINK_STATUS, drt_encode_status(&over));
    }
    return self;
}

void drt_far_recording_free(DrtFarRecording *self)
{
    g_clear_object(&self->recorder);
    drop_folder(self);
    drt_launch_free(self->told_launch);
    g_free(self);
}

gboolean drt_far_recording_obey(DrtFarRecording *self, DrtLinkType type, GVariant *body)
{
    uint32_t which, value;
    const char *text;
    if (!self->recorder || type == DRT_LINK_PING)
        return TRUE;

    switch (type) {
    case DRT_LINK_SETTING:
        g_variant_get(body, "(uu)", &which, &value);
        if (!drt_setting_is_valid(which, value))
            return FALSE;
        drt_recorder_set_setting(self->recorder, which, value);
        return TRUE;
    case DRT_LINK_COUNTERS:
        drt_recorder_set_counters(self->recorder, g_variant_get_bytestring(body));
        return TRUE;
    case DRT_LINK_PULL:
        g_variant_get(body, "(u^&ay)", &which, &text);
        if (which >= DRT_TRIGGER_COUNT)
            return FALSE;
        drt_recorder_trigger(self->recorder, which, text);
        return TRUE;
    case DRT_LINK_SIGNAL:
        which = g_variant_get_int32(body);
        if (which < 1 || which > 64)
            return FALSE;
        drt_recorder_signal_program(self->recorder, (int)which);
        return TRUE;
    case DRT_LINK_STOP:
        drt_recorder_stop(self->recorder);
        return TRUE;
    case DRT_LINK_QUIT:
        drt_recorder_quit_program(self->recorder);
        return TRUE;
    default:
        return FALSE;
    }
}

#include "config.h"

#include "engine/record/probe.h"

#include "engine/record/error.h"
#include "engine/record/paths.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#define TIMEOUT_S 30
#define MAX_OUTPUT_BYTES (64u << 20)
#define MAX_DEVICES 256
#define STREAM_TEXTS 6

static void free_device(gpointer data)
{
    DrtProbedDevice *device = data;
    g_free(device->name);
    g_free(device->driver);
    drt_catalogue_free(device->counters);
    g_ptr_array_unref(device->notes);
    g_hash_table_unref(device->planned);
    g_ptr_array_unref(device->ids);
    g_free(device);
}

static gboolean split(const DrtMessageHeader *header, size_t body_bytes, const char **texts,
                      int count)
{
    return header->size_bytes >= sizeof *header + body_bytes &&
           drt_message_split_texts(header, body_bytes, texts, count);
}

static gboolean take_stream(GPtrArray *devices, const DrtMessageHeader *header)
{
    const char *texts[STREAM_TEXTS];
    if (devices->len == MAX_DEVICES ||
        !split(header, sizeof(DrtStreamMessage), texts, STREAM_TEXTS))
        return FALSE;
    const DrtProbedDevice device = {
        .message = *(const DrtStreamMessage *)(header + 1),
        .name = g_utf8_make_valid(texts[2], -1),
        .driver = g_utf8_make_valid(texts[3], -1),
        .counters = drt_catalogue_new(),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .planned = g_hash_table_new(g_str_hash, g_str_equal),
        .stream = header->stream,
        .ids = g_ptr_array_new_with_free_func(g_free),
    };
    g_ptr_array_add(devices, g_memdup2(&device, sizeof device));
    return TRUE;
}

static gboolean take_counter(DrtProbedDevice *device, const DrtMessageHeader *header)
{
    const char *texts[DRT_COUNTER_TEXTS];
    const DrtCounterMessage *message = (const void *)(header + 1);
    if (!split(header, sizeof *message, texts, DRT_COUNTER_TEXTS) ||
        drt_check_counter(&device->checker, message, texts[0]))
        return FALSE;
    drt_catalogue_add_message(device->counters, message, texts);
    g_ptr_array_add(device->ids, g_strdup(texts[0]));
    return TRUE;
}

static gboolean take_plan(DrtProbedDevice *device, const DrtMessageHeader *header)
{
    const DrtCounterPlanMessage *message = (const void *)(header + 1);
    if (!split(header, sizeof *message, NULL, 0) || drt_check_plan(&device->checker, header))
        return FALSE;
    const DrtPlannedCounter *planned = (const void *)(message + 1);
    device->pass_count = message->pass_count;
    for (uint32_t i = 0; i < message->count; i++)
        g_hash_table_add(device->planned, device->ids->pdata[planned[i].number - 1]);
    return TRUE;
}

static gboolean take_message(GPtrArray *devices, GPtrArray *notes, const DrtMessageHeader *header)
{
    DrtProbedDevice *device = NULL;
    for (guint i = 0; i < devices->len; i++) {
        if (((DrtProbedDevice *)devices->pdata[i])->stream == header->stream)
            device = devices->pdata[i];
    }
    const DrtHelloMessage *hello = (const void *)(header + 1);
    const char *text = NULL;
    switch (header->type) {
    case DRT_MESSAGE_HELLO:
        return split(header, sizeof *hello, NULL, 0) && hello->magic == DRT_WIRE_MAGIC &&
               hello->version == DRT_WIRE_VERSION;
    case DRT_MESSAGE_STREAM:
        return !device && take_stream(devices, header);
    case DRT_MESSAGE_COUNTER:
        return device && take_counter(device, header);
    case DRT_MESSAGE_COUNTER_PLAN:
        return device && take_plan(device, header);
    case DRT_MESSAGE_NOTE:
        if (split(header, 0, &text, 1))
            g_ptr_array_add(device ? device->notes : notes, g_utf8_make_valid(text, -1));
        return text != NULL;
    default:
        return header->type < DRT_MESSAGE_SETTING;
    }
}

static gboolean parse(const GByteArray *output, GPtrArray *devices, GPtrArray *notes)
{
    for (size_t at = 0; at < output->len;) {
        const DrtMessageHeader *header = (const void *)(output->data + at);
        if (output->len - at < sizeof *header || header->size_bytes < sizeof *header ||
            header->size_bytes > output->len - at || header->size_bytes % 8 != 0 ||
            !take_message(devices, notes, header))
            return FALSE;
        at += header->size_bytes;
    }
    return output->len > 0;
}

/* FALSE if the end of it did not come in time. */
static gboolean read_output(GSubprocess *process, GByteArray *output, GCancellable *cancellable)
{
    const gint64 until_us = g_get_monotonic_time() + TIMEOUT_S * G_TIME_SPAN_SECOND;
    GPollFD fds[2] = {
        {g_unix_input_stream_get_fd(G_UNIX_INPUT_STREAM(g_subprocess_get_stdout_pipe(process))),
         G_IO_IN},
    };
    const gboolean can_cancel = g_cancellable_make_pollfd(cancellable, &fds[1]);
    ssize_t count = -1;
    while (count != 0 && output->len < MAX_OUTPUT_BYTES && g_get_monotonic_time() < until_us &&
           !g_cancellable_is_cancelled(cancellable)) {
        guint8 bytes[1 << 14];
        if (g_poll(fds, 1 + can_cancel, 1000) <= 0 || !fds[0].revents)
            continue;
        count = read(fds[0].fd, bytes, sizeof bytes);
        g_byte_array_append(output, bytes, MAX(count, 0));
    }
    if (can_cancel)
        g_cancellable_release_fd(cancellable);
    return count == 0;
}

static GSubprocess *spawn(const char *const *variables, const char *choice, GError **error)
{
    g_autofree char *path = drt_part_dup_path(DRT_PART_PROBE, error);
    if (!path)
        return NULL;
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        if (parts[0] && parts[1])
            g_subprocess_launcher_setenv(launcher, parts[0], parts[1], TRUE);
    }
    g_subprocess_launcher_unsetenv(launcher, DRT_ENV_ENABLE);
    return g_subprocess_launcher_spawn(launcher, error, path, choice, NULL);
}

GPtrArray *drt_probe_run(const char *const *variables, const char *choice, GPtrArray *notes,
                         GCancellable *cancellable, GError **error)
{
    GPtrArray *devices = g_ptr_array_new_with_free_func(free_device);
    g_autoptr(GSubprocess) process = spawn(variables, choice, error);
    if (!process)
        return devices;

    g_autoptr(GByteArray) output = g_byte_array_new();
    const gboolean has_ended = read_output(process, output, cancellable);
    /* Its output ends when it does. One that is stuck in the kernel is not waited for. */
    if (!has_ended)
        g_subprocess_force_exit(process);
    const gboolean has_crashed = has_ended && g_subprocess_wait(process, cancellable, NULL) &&
                                 g_subprocess_get_if_signaled(process);
    const gboolean is_understood = parse(output, devices, notes);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return devices;

    const char *fault = !has_ended       ? _("did not answer")
                        : has_crashed    ? _("crashed")
                        : !is_understood ? _("gave an answer that makes no sense")
                                         : NULL;
    if (fault)
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("A driver %s when it was asked for its counters, so some may be missing. "
                      "Check that vulkaninfo works."),
                    fault);
    return devices;
}

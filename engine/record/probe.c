#include "config.h"

#include "engine/record/probe.h"

#include "engine/record/error.h"
#include "engine/record/helper.h"
#include "engine/record/launch.h"
#include "engine/record/messages.h"

#include <glib/gi18n-lib.h>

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

GPtrArray *drt_probed_devices_new(void)
{
    return g_ptr_array_new_with_free_func(free_device);
}

static gboolean take_stream(GPtrArray *devices, const DrtMessageHeader *header)
{
    const char *texts[STREAM_TEXTS];
    if (devices->len == MAX_DEVICES ||
        !drt_message_split_texts(header, sizeof(DrtStreamMessage), texts, STREAM_TEXTS))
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
    if (!drt_message_split_texts(header, sizeof *message, texts, DRT_COUNTER_TEXTS) ||
        drt_check_counter(&device->checker, message, texts[0]))
        return FALSE;
    drt_catalogue_add_message(device->counters, message, texts);
    g_ptr_array_add(device->ids, g_strdup(texts[0]));
    return TRUE;
}

static gboolean take_plan(DrtProbedDevice *device, const DrtMessageHeader *header)
{
    const DrtCounterPlanMessage *message = (const void *)(header + 1);
    if (!drt_message_split_texts(header, sizeof *message, NULL, 0) ||
        drt_check_plan(&device->checker, header))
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
        return drt_message_split_texts(header, sizeof *hello, NULL, 0) &&
               hello->magic == DRT_WIRE_MAGIC && hello->version == DRT_WIRE_VERSION;
    case DRT_MESSAGE_STREAM:
        return !device && take_stream(devices, header);
    case DRT_MESSAGE_COUNTER:
        return device && take_counter(device, header);
    case DRT_MESSAGE_COUNTER_PLAN:
        return device && take_plan(device, header);
    case DRT_MESSAGE_NOTE:
        if (drt_message_split_texts(header, 0, &text, 1))
            g_ptr_array_add(device ? device->notes : notes, g_utf8_make_valid(text, -1));
        return text != NULL;
    default:
        return header->type < DRT_MESSAGE_SETTING;
    }
}

gboolean drt_probe_parse(const GByteArray *output, GPtrArray *devices, GPtrArray *notes)
{
    for (size_t at = 0; at < output->len;) {
        const DrtMessageHeader *header = drt_message_at(output, at);
        if (!header || !take_message(devices, notes, header))
            return FALSE;
        at += header->size_bytes;
    }
    return output->len > 0;
}

GPtrArray *drt_probe_run(const DrtApi *api, const char *const *variables, const char *choice,
                         GPtrArray *notes, GCancellable *cancellable, GError **error)
{
    GPtrArray *devices = drt_probed_devices_new();
    g_autofree char *path = api->probe.built ? drt_where_dup_path(&api->probe, error) : NULL;
    g_auto(GStrv) environment = g_environ_setenv(drt_environment_add(g_get_environ(), variables),
                                                 DRT_ENV_DISABLE, "1", TRUE);
    g_autoptr(GByteArray) output = g_byte_array_new();
    DrtHelperEnd end;
    if (!path || !drt_helper_run((const char *const[]){path, choice, NULL}, environment, output,
                                 &end, cancellable, error))
        return devices;

    if (drt_probe_parse(output, devices, notes) && end == DRT_HELPER_ANSWERED)
        return devices;
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                /* Translators: an API, and a command; so too in the next two. */
                end == DRT_HELPER_HUNG ? _("A driver did not answer when %s was asked for its "
                                           "counters, so some may be missing. \"%s\" shows more.")
                : end == DRT_HELPER_CRASHED
                    ? _("A driver crashed when %s was asked for its counters, so some may be "
                        "missing. \"%s\" shows more.")
                    : _("A driver gave an answer that makes no sense when %s was asked for its "
                        "counters, so some may be missing. \"%s\" shows more."),
                api->name, api->driver_trial);
    return devices;
}

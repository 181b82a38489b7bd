#include "backends/opengl/device.h"

#include "backends/opengl/abilities.h"
#include "backends/opengl/batch.h"
#include "backends/opengl/memory.h"

#include <stdio.h>

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static DrtGlDevice *devices;

/* Only a context's thread can read the GPU's clock, so this is its last reading. */
static bool calibrate(DrtStream *stream, DrtCalibration *calibration)
{
    DrtGlDevice *device = (DrtGlDevice *)stream;
    pthread_mutex_lock(&device->lock);
    *calibration = device->calibration;
    pthread_mutex_unlock(&device->lock);
    return calibration->ns;
}

static bool start_stream(DrtGlDevice *device, const DrtGlContext *context, DrtStreamInfo info)
{
    static const DrtBackend backend = {
        .commands = drt_gl_commands,
        .command_count = DRT_GL_PAST_LAST - DRT_COMMAND_FIRST_OWN,
        .poll = drt_gl_batch_poll,
        .release = drt_gl_batch_release,
        .calibrate = calibrate,
        .read_counters = drt_gl_get_counters,
        .sample = drt_gl_sample_heap,
    };
    DrtConfig config;
    drt_config_init(&config);
    drt_config_read_files(&config);
    drt_config_read_environment(&config);
    drt_inventory_init(&device->inventory, &device->stream);
    info.counting = &device->offer.counting;
    if (!drt_gl_offer_init(&device->offer, context) ||
        !drt_stream_init(&device->stream, &backend, &info, &config))
        return false;
    drt_gl_add_heap(device, context);
    return true;
}

static DrtGlDevice *add_device(const DrtGlContext *context, const DrtStreamInfo *info,
                               const char *key)
{
    DrtGlDevice *device = malloc(sizeof *device);
    if (device) {
        *device = (DrtGlDevice){.next = devices,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .program_sets = DRT_MAP_INIT,
                                .shelf.rows = DRT_MAP_INIT};
        memcpy(device->key, key, sizeof device->key);
        if (start_stream(device, context, *info))
            return devices = device;
        drt_gl_offer_finish(&device->offer);
        free(device);
    }
    drt_stream_report_failure("OpenGL context");
    return NULL;
}

DrtGlDevice *drt_gl_get_device(const DrtGlContext *context)
{
    const DrtStreamInfo info = drt_gl_describe_device(context);
    char key[sizeof devices->key] = "";
    snprintf(key, sizeof key, "%s\n%s", info.api, info.device);
    pthread_mutex_lock(&devices_lock);
    DrtGlDevice *device = devices;
    while (device && strcmp(device->key, key) != 0)
        device = device->next;
    if (!device)
        device = add_device(context, &info, key);
    pthread_mutex_unlock(&devices_lock);
    return device;
}

void drt_gl_forget_devices(void)
{
    devices_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    devices = NULL;
}

DrtGlQueue *drt_gl_device_take_queue(DrtGlDevice *device, uint32_t timestamp_bits)
{
    pthread_mutex_lock(&device->lock);
    DrtGlQueue **link = &device->queues;
    uint32_t number = 0;
    for (; *link && ((*link)->is_taken || (*link)->timestamp_bits != timestamp_bits); number++)
        link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof **link))) {
        DrtQueue *base = &(*link)->base;
        **link = (DrtGlQueue){{number, .last_end_ns = DRT_UNMEASURED}, NULL, timestamp_bits};
        snprintf(base->default_name, sizeof base->default_name, "Context %u", number + 1);
        drt_clock_init(&base->clock, 1, timestamp_bits);
    }
    DrtGlQueue *queue = *link;
    if (queue)
        queue->is_taken = true;
    pthread_mutex_unlock(&device->lock);
    return queue;
}

void drt_gl_device_give_queue(DrtGlDevice *device, DrtGlQueue *queue)
{
    pthread_mutex_lock(&device->lock);
    queue->is_taken = false;
    pthread_mutex_unlock(&device->lock);
}

/* The function table of drawtime.h for OpenGL. Each stream has its own, which stands for it. */
#include "engine/agent/api.h"

#include "backends/opengl/commands.h"
#include "backends/opengl/flushes.h"
#include "backends/opengl/preload.h"
#include "engine/agent/worker.h"

typedef struct DrtGlApi {
    DrawtimeGlApi table;
    DrtGlDevice *device;
} DrtGlApi;

static DrtStream *get_stream(const DrawtimeGlApi *api)
{
    return &((const DrtGlApi *)api)->device->stream;
}

/* Like drt_gl_enter(), but only for a context of this stream. */
static DrtGlContext *enter(const DrawtimeGlApi *api)
{
    const DrtGlContext *context = drt_gl_thread.context;
    return context && &context->device->stream == get_stream(api) ? drt_gl_enter() : NULL;
}

static int set_setting(const DrawtimeGlApi *api, const char *name, const char *text)
{
    return drt_api_set_setting(get_stream(api), name, text);
}

static DrawtimeFrame *get_frame(const DrawtimeGlApi *api)
{
    return drt_api_get_frame(get_stream(api));
}

static void flush(const DrawtimeGlApi *api)
{
    DrtGlContext *context = enter(api);
    if (context) {
        drt_gl_settle(context, true);
        drt_gl_leave(context);
    }
    drt_worker_flush(get_stream(api));
}

static void mark_frame(const DrawtimeGlApi *api)
{
    DrtGlContext *context = enter(api);
    if (!context) {
        drt_api_mark_frame(get_stream(api));
        return;
    }
    drt_gl_mark_frame(context);
    drt_gl_leave(context);
}

static void begin_sample(const DrawtimeGlApi *api, const char *name)
{
    DrtGlContext *context = enter(api);
    if (context) {
        drt_gl_begin_label(context, name, -1, true);
        drt_gl_leave(context);
    }
}

static void end_sample(const DrawtimeGlApi *api)
{
    DrtGlContext *context = enter(api);
    if (context) {
        drt_gl_end_label(context, true);
        drt_gl_leave(context);
    }
}

static void set_log_callback(const DrawtimeGlApi *api, DrawtimeLogCallback callback, void *data)
{
    drt_worker_set_log(get_stream(api), callback, data);
}

static uint32_t list_counters(const DrawtimeGlApi *api, uint32_t capacity,
                              DrawtimeCounter *counters)
{
    return drt_api_list_counters(get_stream(api), capacity, counters);
}

static int enable_counters(const DrawtimeGlApi *api, const char *request)
{
    return drt_api_enable_counters(get_stream(api), request);
}

static uint32_t get_pass_count(const DrawtimeGlApi *api)
{
    return drt_api_get_pass_count(get_stream(api));
}

const void *drt_gl_open_api(unsigned version)
{
    static const DrawtimeGlApi table = {
        DRAWTIME_API_VERSION, set_setting,    get_frame,  drt_api_free_frame, flush,
        mark_frame,           begin_sample,   end_sample, set_log_callback,   list_counters,
        enable_counters,      get_pass_count,
    };
    DrtGlContext *context = drt_gl_thread.context;
    if (!context || !drt_api_open(&context->device->stream, version))
        return NULL;
    /* What is open was only being counted. */
    if (context->batch && context->batch->recording.state.options.is_dormant && !context->hold)
        drt_gl_discard_batch(context);

    DrtGlDevice *device = context->device;
    pthread_mutex_lock(&device->lock);
    if (!device->api && (device->api = malloc(sizeof *device->api)))
        *device->api = (DrtGlApi){table, device};
    pthread_mutex_unlock(&device->lock);
    return device->api;
}

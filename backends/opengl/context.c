#include "backends/opengl/context.h"

#include "backends/opengl/abilities.h"
#include "backends/opengl/memory.h"
#include "backends/opengl/programs.h"
#include "backends/opengl/read-back.h"
#include "backends/opengl/uses.h"

_Thread_local DrtGlThread drt_gl_thread __attribute__((tls_model("initial-exec")));
DrtRecording drt_gl_idle_recording;

DrtGlContext *drt_gl_context_new(DrtGlContext *shared)
{
    DrtGlContext *context = malloc(sizeof *context);
    DrtGlGroup *group = shared ? shared->group : malloc(sizeof *group);
    if (!context || !group) {
        free(context);
        free(shared ? NULL : group);
        return NULL;
    }
    if (!shared)
        *group = (DrtGlGroup){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .programs = DRT_MAP_INIT,
                              .images = DRT_MAP_INIT,
                              .resources = DRT_MAP_INIT};
    group->references++;
    *context = (DrtGlContext){
        .quick = &drt_gl_idle_recording,
        .group = group,
        .queries.owners = DRT_MAP_INIT,
        .framebuffers = DRT_MAP_INIT,
        .program_pipelines = DRT_MAP_INIT,
    };
    return context;
}

void drt_gl_context_free(DrtGlContext *context)
{
    DrtGlGroup *group = context->group;
    if (context->device) {
        drt_gl_abandon_batches(context);
        drt_gl_device_give_queue(context->device, context->queue);
    }
    drt_gl_finish_program_uses(context);
    drt_map_finish(&context->framebuffers, free);
    drt_map_finish(&context->queries.owners, NULL);
    drt_array_finish(&context->queries.timestamps);
    for (size_t i = 0; i < DRT_GL_TARGETS; i++)
        drt_array_finish(&context->reader.pools[i]);
    drt_gl_finish_monitors(&context->monitors);
    drt_array_finish(&context->deferred_labels);
    drt_array_finish(&context->can.extensions);
    free(context);
    if (--group->references)
        return;
    drt_gl_finish_programs(group);
    drt_gl_finish_resources(group);
    drt_map_finish(&group->images, free);
    free(group);
}

static void note_limits(const DrtGlContext *context)
{
    DrtStream *stream = &context->device->stream;
    if (!context->can.timestamp_bits)
        drt_stream_note(stream,
                        "The driver gives a context of this program no timestamp queries (%s). "
                        "Its frames are timed on the CPU and its commands are counted, but it has "
                        "no GPU times.",
                        context->can.is_es ? "GL_EXT_disjoint_timer_query" : "GL_ARB_timer_query");
    else if (context->can.is_tiled)
        drt_stream_note(stream, "This GPU renders in tiles, so passes are timed but the commands "
                                "inside them cannot be.");
}

void drt_gl_context_start(DrtGlContext *context, void *(*look_up)(const char *name))
{
    if (!drt_gl_context_examine(context, look_up))
        return;

    /* The ids of a group's pipelines are those of one stream. */
    DrtGlGroup *group = context->group;
    pthread_mutex_lock(&group->lock);
    if (!group->device)
        group->device = drt_gl_get_device(context);
    pthread_mutex_unlock(&group->lock);
    if (group->device)
        context->queue = drt_gl_device_take_queue(group->device, context->can.timestamp_bits);
    if (!context->queue)
        return;
    context->device = group->device;
    note_limits(context);
    drt_gl_take_disjoint(context);
}

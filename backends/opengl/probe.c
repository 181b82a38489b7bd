/* drawtime-opengl-probe [CHOICE]: writes on standard output what an agent would say of each of
 * EGL's devices: its counters, why it lacks others, and the plan for a choice of them.
 *
 * It is a process of its own so that a driver that crashes does not take the profiler with it. */
#include "backends/opengl/context.h"
#include "backends/opengl/headless.h"
#include "engine/wire/translatable.h"

#include <stdio.h>
#include <unistd.h>

static void note(DrtConnection *out, uint32_t stream, const char *text)
{
    drt_connection_send(out, &(DrtPacket){DRT_MESSAGE_NOTE, stream, .texts = {text}});
}

static void note_lacks(const DrtGlContext *context, const DrtGlOffer *offer, DrtConnection *out,
                       uint32_t stream)
{
    if (!context->can.timestamp_bits) {
        note(out, stream, N_("No counters for each draw: the driver has no timestamp queries."));
        return;
    }
    if (!(drt_gl_list_targets(context) & 1))
        note(out, stream,
             N_("No pipeline statistics: the driver has no GL_ARB_pipeline_statistics_query."));
    if (!offer->places.count)
        note(out, stream,
             N_("No hardware counters for each draw: the driver offers none through "
                "GL_AMD_performance_monitor or GL_INTEL_performance_query."));
    if (offer->is_cut)
        note(out, stream,
             N_("The driver has more than 4,096 counters, so only the first of each group are "
                "offered."));
}

static void describe(DrtGlContext *context, const char *choice, DrtConnection *out, uint32_t stream)
{
    DrtGlOffer offer;
    if (drt_gl_offer_init(&offer, context)) {
        DrtStreamInfo info = drt_gl_describe_device(context);
        /* A GPU is listed once for each API, and this tells them apart. */
        char driver[256];
        snprintf(driver, sizeof driver, "%s %s, %s", info.api, info.api_version, info.driver);
        info.driver = driver;
        info.counting = &offer.counting;
        drt_stream_describe(&info, drt_now_ns(), out, stream);
        note_lacks(context, &offer, out, stream);
        if (choice && drt_counting_choose(&offer.counting, choice, false))
            drt_plan_send(offer.counting.plan, out, stream);
    }
    drt_gl_offer_finish(&offer);
}

int main(int argc, char **argv)
{
    /* Whatever a driver prints must not mix with the messages. */
    DrtConnection out = {dup(STDOUT_FILENO)};
    FILE *file = fdopen(out.fd, "we");
    if (!file || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return 1;
    drt_connection_say_hello(&out);

    const bool has_library = !drt_gl_headless_load();
    for (uint32_t stream = 1; has_library && drt_gl_headless_next(); stream++) {
        DrtGlContext *context = drt_gl_context_new(NULL);
        if (context && drt_gl_context_examine(context, drt_gl_headless_look_up))
            describe(context, argc > 1 ? argv[1] : NULL, &out, stream);
    }
    /* The drivers are left as they are: the answer is complete, and they need not be waited for. */
    _exit(fwrite(out.out.at, 1, out.out.count, file) != out.out.count || fclose(file));
}

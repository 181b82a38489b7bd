/* drawtime-opengl-probe [CHOICE]: see engine/agent/probe.h. */
#include "engine/agent/probe.h"
#include "backends/opengl/abilities.h"
#include "backends/opengl/headless.h"
#include "engine/wire/translatable.h"

#include <stdio.h>

static void note_lacks(const DrtGlContext *context, const DrtGlOffer *offer, DrtProbe *probe)
{
    if (!context->can.timestamp_bits) {
        drt_probe_note(probe,
                       N_("No counters for each draw: the driver has no timestamp queries."));
        return;
    }
    if (!(drt_gl_list_targets(context) & 1))
        drt_probe_note(
            probe,
            N_("No pipeline statistics: the driver has no GL_ARB_pipeline_statistics_query."));
    if (!offer->places.count)
        drt_probe_note(probe,
                       N_("No hardware counters for each draw: the driver offers none through "
                          "GL_AMD_performance_monitor or GL_INTEL_performance_query."));
    if (offer->is_cut)
        drt_probe_note(
            probe,
            N_("The driver has more than 4,096 counters, so only the first of each group are "
               "offered."));
}

static void describe(DrtGlContext *context, DrtProbe *probe)
{
    DrtGlOffer offer;
    if (drt_gl_offer_init(&offer, context)) {
        DrtStreamInfo info = drt_gl_describe_device(context);
        /* A GPU is listed once for each API, and this tells them apart. */
        char driver[256];
        snprintf(driver, sizeof driver, "%s %s, %s", info.api, info.api_version, info.driver);
        info.driver = driver;
        info.counting = &offer.counting;
        drt_probe_add_device(probe, &info);
        note_lacks(context, &offer, probe);
        drt_probe_add_plan(probe, &offer.counting);
    }
    drt_gl_offer_finish(&offer);
}

static void examine(DrtProbe *probe)
{

    if (!drt_gl_headless_load())
        return;
    while (drt_gl_headless_next()) {
        DrtGlContext *context = drt_gl_context_new(NULL);
        if (context && drt_gl_context_examine(context, drt_gl_headless_look_up))
            describe(context, probe);
    }
}

int main(int argc, char **argv)
{
    return drt_probe_run(argv[1], examine);
}

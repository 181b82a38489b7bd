/* What a request comes to on each device of a survey. */
#include "config.h"

#include "engine/record/backends.h"
#include "engine/record/error.h"
#include "engine/record/probe.h"
#include "engine/record/source-set.h"
#include "engine/record/survey.h"

#include <glib/gi18n-lib.h>

static void plan_streaming(const DrtSurveyDevice *device, const char *request,
                           const DrtChoice *choice, DrtPlan *plan)
{
    g_auto(GStrv) ids = drt_choice_dup_streaming_ids(choice, device->catalogue);
    for (const DrtSource *const *source = drt_backends_get()->sources; *source; source++) {
        if ((*source)->batch && drt_source_serves(*source, device->gpu) &&
            drt_request_needs_source(request, device->catalogue, *source)) {
            g_autoptr(DrtSourceSet) set = drt_source_set_open(*source, device->gpu, 0);
            drt_source_set_choose(set, (const char *const *)ids, plan->left_out);
        }
    }
}

static gboolean plan_discrete(const DrtSurvey *self, const DrtSurveyDevice *device,
                              const DrtChoice *choice, DrtPlan *plan, GCancellable *cancellable,
                              GError **error)
{
    if (!choice->agent_text || !*choice->agent_text)
        return TRUE;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    GError *cause = NULL;
    g_autoptr(GPtrArray) devices = drt_probe_run(device->api, (const char *const *)self->variables,
                                                 choice->agent_text, notes, cancellable, &cause);
    const DrtProbedDevice *probed =
        device->index < devices->len ? devices->pdata[device->index] : NULL;
    if (!cause && !(probed && g_str_equal(probed->name, device->name)))
        cause = g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                            _("%s is no longer there. List the counters again."), device->name);
    if (cause || !probed) {
        g_propagate_error(error, cause);
        return FALSE;
    }

    plan->pass_count = MAX(probed->pass_count, g_hash_table_size(probed->planned) > 0);
    for (uint32_t i = 0; i < choice->measured_count; i++) {
        const DrtCounter *counter = drt_catalogue_get(device->catalogue, choice->measured[i]);
        if (counter->traits.sampling == DRT_SAMPLING_DISCRETE &&
            !g_hash_table_contains(probed->planned, counter->id))
            g_ptr_array_add(plan->left_out, g_strdup(counter->id));
    }
    return TRUE;
}

static void clear_plan(gpointer data)
{
    g_clear_pointer(&((DrtPlan *)data)->left_out, g_ptr_array_unref);
}

GArray *drt_plans_new(guint count)
{
    GArray *plans = g_array_new(FALSE, TRUE, sizeof(DrtPlan));
    g_array_set_clear_func(plans, clear_plan);
    g_array_set_size(plans, count);
    for (guint i = 0; i < count; i++)
        g_array_index(plans, DrtPlan, i).left_out = g_ptr_array_new_with_free_func(g_free);
    return plans;
}

GArray *drt_survey_plan(const DrtSurvey *self, const char *request, GCancellable *cancellable,
                        GError **error)
{
    g_autoptr(GArray) plans = drt_plans_new(self->devices->len);
    for (guint i = 0; i < self->devices->len; i++) {
        const DrtSurveyDevice *device = self->devices->pdata[i];
        DrtPlan *plan = &g_array_index(plans, DrtPlan, i);
        g_auto(DrtChoice) choice = {0};
        drt_choice_init(&choice, device->catalogue, request);
        if (!plan_discrete(self, device, &choice, plan, cancellable, error))
            return NULL;
        plan_streaming(device, request, &choice, plan);
    }
    return g_steal_pointer(&plans);
}

/* drawtime counters */
#include "config.h"

#include "app/cli.h"
#include "app/counter-list.h"
#include "engine/record/source-set.h"

#include <glib/gi18n.h>

/* A whole list has the unavailable ones too, but a raw one only on request. */
static GArray *pick_counters(const DrtCatalogue *catalogue, const char *request, gboolean show_raw)
{
    GArray *counters = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (request) {
        g_auto(DrtChoice) choice = {0};
        drt_choice_init(&choice, catalogue, request);
        g_array_append_vals(counters, choice.chosen, choice.chosen_count);
        g_array_append_vals(counters, choice.unavailable, choice.unavailable_count);
        return counters;
    }
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        if (drt_counter_is_listed(drt_catalogue_get(catalogue, i), show_raw))
            g_array_append_val(counters, i);
    }
    return counters;
}

/* Leaves out the streaming counters that the same GPU has under an earlier API. */
static void drop_repeats(DrtListedDevice *listed, const DrtSurvey *survey, guint index)
{
    const DrtSurveyDevice *device = survey->devices->pdata[index];
    guint first = 0;
    while (first < index &&
           !drt_gpu_is_same(((const DrtSurveyDevice *)survey->devices->pdata[first])->gpu,
                            device->gpu))
        first++;
    if (first == index)
        return;
    const DrtSurveyDevice *twin = survey->devices->pdata[first];
    uint32_t *indices = (uint32_t *)listed->counters->data;
    guint kept = 0;
    for (guint i = 0; i < listed->counters->len; i++) {
        const DrtCounter *counter = drt_listed_device_get(listed, i);
        uint32_t same = drt_catalogue_find_id(twin->catalogue, counter->id);
        if (counter->traits.sampling != DRT_SAMPLING_STREAMING || same == DRT_NO_COUNTER ||
            !counter->unavailable != !drt_catalogue_get(twin->catalogue, same)->unavailable)
            indices[kept++] = indices[i];
    }
    listed->twin = kept < listed->counters->len ? twin->driver : NULL;
    g_array_set_size(listed->counters, kept);
}

static void clear_device(gpointer data)
{
    g_array_unref(((DrtListedDevice *)data)->counters);
}

static GArray *list_devices(const DrtSurvey *survey, const char *request, const GArray *plans,
                            gboolean show_raw)
{
    GArray *devices = g_array_new(FALSE, FALSE, sizeof(DrtListedDevice));
    g_array_set_clear_func(devices, clear_device);
    for (guint i = 0; i < MAX(survey->devices->len, 1); i++) {
        DrtListedDevice listed = {.catalogue = survey->catalogue};
        if (i < survey->devices->len) {
            const DrtSurveyDevice *device = survey->devices->pdata[i];
            listed =
                (DrtListedDevice){device->name, device->driver, device->catalogue, device->notes,
                                  .plan = plans ? &g_array_index(plans, DrtPlan, i) : NULL};
        }
        listed.counters = pick_counters(listed.catalogue, request, show_raw);
        g_array_append_val(devices, listed);
    }
    return devices;
}

int drt_verb_counters(const DrtVerb *verb, int argc, char **argv)
{
    gboolean as_json = FALSE, show_raw = FALSE;
    g_autofree char *host = NULL;
    g_autoptr(DrtMachine) machine = NULL;
    const GOptionEntry entries[] = {
        drt_cli_json_option(&as_json),
        {"raw", 0, 0, G_OPTION_ARG_NONE, &show_raw, N_("List the raw counters too")},
        drt_cli_host_option(&host),
        G_OPTION_ENTRY_NULL,
    };
    char **words = drt_cli_parse(verb, entries, FALSE, argc, argv);
    if (!words || !drt_cli_parse_host(host, &machine))
        return DRT_EXIT_ERROR;

    g_autofree char *request = *words ? g_strjoinv(",", words) : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSurvey) survey = drt_machine_survey(machine, request, NULL, NULL, &error);
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    drt_cli_say_problems(survey->catalogue, NULL);
    g_autoptr(GArray) plans = request && drt_survey_check(survey, request, &error)
                                  ? drt_machine_plan(machine, survey, request, NULL, &error)
                                  : NULL;
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;

    g_autoptr(GArray) devices = list_devices(survey, request, plans, show_raw);
    /* A script takes one device's list by itself. */
    for (guint i = 0; !as_json && i < survey->devices->len; i++)
        drop_repeats(&g_array_index(devices, DrtListedDevice, i), survey, i);
    const DrtCounterListing listing = {survey, devices, request != NULL};
    g_autofree char *text =
        (as_json ? drt_counter_listing_dup_json : drt_counter_listing_dup_text)(&listing);
    return drt_cli_print(text);
}

#include "config.h"

#include "app/demo/options.h"

#include <glib/gi18n.h>
#include <math.h>

#define MIN_DRAWS 100
#define MAX_DRAWS 1000000
#define MAX_SIDE 8192
#define MIN_LOAD 0.1
#define MAX_LOAD 100.0
#define MIN_PLANT_PERIOD 8 /* more often, long frames would be the rhythm */
#define MAX_PLANT_MS 1000  /* drivers reset a GPU whose work takes two seconds */

static bool parse_size(const char *text, VkExtent2D *size)
{
    g_auto(GStrv) sides = g_strsplit(text, "x", 0);
    guint64 width, height;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, 1, MAX_SIDE, &width, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, 1, MAX_SIDE, &height, NULL))
        return false;
    *size = (VkExtent2D){width, height};
    return true;
}

char *options_parse(DemoOptions *options, int argc, char **argv)
{
    *options = (DemoOptions){
        .draws = 2400, .load = 1, .occlusion_load = 1, .size = {800, 450}, .plants = {0, 60, 100}};
    g_autofree char *plants = NULL;
    g_autofree char *size = NULL;
    const GOptionEntry entries[] = {
        {"draws", 0, 0, G_OPTION_ARG_INT, &options->draws, N_("Draws in each frame (2400)"), "N"},
        {"size", 0, 0, G_OPTION_ARG_STRING, &size, N_("Size of the picture (800x450)"), "WxH"},
        {"load", 0, 0, G_OPTION_ARG_DOUBLE, &options->load,
         N_("Multiply the shaders’ sample counts (1)"), N_("FACTOR")},
        {"occlusion", 0, 0, G_OPTION_ARG_DOUBLE, &options->occlusion_load,
         N_("Multiply those of ambient occlusion alone, to have runs to compare (1)"),
         N_("FACTOR")},
        {"wave", 0, 0, G_OPTION_ARG_DOUBLE, &options->wave_s,
         N_("Let the load rise from its least to FACTOR and fall again, in this time"),
         N_("SECONDS")},
        {"frames", 0, 0, G_OPTION_ARG_INT, &options->frames, N_("Stop after this many frames"),
         "N"},
        {"headless", 0, 0, G_OPTION_ARG_NONE, &options->headless, N_("Render without a window")},
        {"save", 0, 0, G_OPTION_ARG_FILENAME, &options->save_path,
         N_("Render without a window and save the last frame as PPM"), N_("FILE")},
        {"plant", 0, 0, G_OPTION_ARG_STRING, &plants, N_("Commit these faults, listed below"),
         N_("NAME,...")},
        {"plant-every", 0, 0, G_OPTION_ARG_INT, &options->plants.period_frames,
         N_("Frames from one planted hitch to the next (60)"), "N"},
        {"plant-ms", 0, 0, G_OPTION_ARG_INT, &options->plants.least_ms,
         N_("The least length of a planted hitch (100)"), "MS"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, _("Renders an island town for Drawtime to profile."));
    g_autofree char *names = plants_list_names();
    g_autofree char *faults = g_strdup_printf(_("Faults: %s."), names);
    g_option_context_set_description(context, faults);
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return g_strdup(error->message);
    if (argc > 1)
        return g_strdup(_("It takes only options"));
    if (options->draws < MIN_DRAWS || options->draws > MAX_DRAWS)
        return g_strdup_printf(_("--draws must be from %d to %d"), MIN_DRAWS, MAX_DRAWS);
    if (!(options->load >= MIN_LOAD && options->load <= MAX_LOAD))
        return g_strdup_printf(_("--load must be from %g to %g"), MIN_LOAD, MAX_LOAD);
    if (!(options->occlusion_load >= MIN_LOAD && options->occlusion_load <= MAX_LOAD))
        return g_strdup_printf(_("--occlusion must be from %g to %g"), MIN_LOAD, MAX_LOAD);
    if (!(options->wave_s >= 0 && isfinite(options->wave_s)))
        return g_strdup(_("--wave must be a number of seconds"));
    if (options->frames < 0)
        return g_strdup(_("--frames must not be negative"));
    if (size && !parse_size(size, &options->size))
        return g_strdup_printf(_("--size must be like 1280x720, each side from 1 to %d"), MAX_SIDE);
    if (options->plants.period_frames < MIN_PLANT_PERIOD)
        return g_strdup_printf(_("--plant-every must be at least %d"), MIN_PLANT_PERIOD);
    if (options->plants.least_ms < 1 || options->plants.least_ms > MAX_PLANT_MS)
        return g_strdup_printf(_("--plant-ms must be from 1 to %d"), MAX_PLANT_MS);
    if (options->save_path && !options->frames)
        options->frames = 1;
    options->headless |= options->save_path != NULL;
    return plants ? plants_parse(plants, &options->plants.chosen) : NULL;
}

double options_get_load(const DemoOptions *options, double time_s)
{
    if (options->wave_s == 0)
        return options->load;
    const double rise = (1 - cos(2 * G_PI * time_s / options->wave_s)) / 2;
    return MIN_LOAD + (options->load - MIN_LOAD) * rise;
}

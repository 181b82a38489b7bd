/* drawtime record: its options. */
#include "config.h"

#include "app/cli.h"
#include "app/recording.h"
#include "engine/record/survey.h"

#include <glib/gi18n.h>

#define MAX_DURATION_S 1e9

/* The settings that have an effect. Unless it says otherwise, an option has its setting's name. */
static const struct {
    DrtSettingId id;
    const char *name;
} offered[] = {
    {DRT_SETTING_SAMPLING_MODE, "mode"},
    {DRT_SETTING_SYNC_MODE},
    {DRT_SETTING_FRAME_DELIMITER},
    {DRT_SETTING_PASS_BEGIN_END},
};

typedef struct {
    char name[64];
    char choices[128];
    char help[256];
    char *text;
    gboolean is_on;
} SettingOption;

typedef struct {
    char *path;
    char *frames;
    char *duration;
    GStrv counters;
    gboolean force;
    gboolean kill;
    gboolean stable_clocks;
    SettingOption settings[G_N_ELEMENTS(offered)];
} Options;

static void clear_options(Options *options)
{
    g_free(options->path);
    g_free(options->frames);
    g_free(options->duration);
    g_strfreev(options->counters);
    for (size_t i = 0; i < G_N_ELEMENTS(offered); i++)
        g_free(options->settings[i].text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static GOptionEntry describe_setting(size_t index, SettingOption *option)
{
    const DrtSetting *setting = &drt_settings[offered[index].id];
    g_strlcpy(option->name, offered[index].name ? offered[index].name : setting->name,
              sizeof option->name);
    g_strdelimit(option->name, "_", '-');
    if (setting->is_switch)
        return (GOptionEntry){option->name,        0, 0, G_OPTION_ARG_NONE, &option->is_on,
                              setting->description};

    drt_setting_list_choices(offered[index].id, option->choices, sizeof option->choices);
    g_snprintf(option->help, sizeof option->help, "%s: %s", _(setting->description),
               option->choices);
    return (GOptionEntry){option->name, 0,         0, G_OPTION_ARG_FILENAME, &option->text,
                          option->help, N_("NAME")};
}

static char **parse(const DrtVerb *verb, Options *options, int argc, char **argv)
{
    const GOptionEntry own[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->path,
         N_("Save to this file, not in the session library"), N_("FILE")},
        {"force", 0, 0, G_OPTION_ARG_NONE, &options->force, N_("Replace the file if it exists")},
        {"frames", 0, 0, G_OPTION_ARG_FILENAME, &options->frames,
         N_("End the recording after this many frames"), N_("N")},
        {"duration", 0, 0, G_OPTION_ARG_FILENAME, &options->duration,
         N_("End the recording this long after the launch"), N_("SECONDS")},
        {"kill", 0, 0, G_OPTION_ARG_NONE, &options->kill,
         N_("End the program when the recording ends")},
        {"counters", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->counters,
         N_("Also record these counters or sets; see \"drawtime counters\""), N_("ID,...")},
        {"stable-clocks", 0, 0, G_OPTION_ARG_NONE, &options->stable_clocks,
         N_("Hold an AMD GPU's clocks steady while recording")},
    };
    GOptionEntry entries[G_N_ELEMENTS(own) + G_N_ELEMENTS(offered) + 1] = {0};
    memcpy(entries, own, sizeof own);
    for (size_t i = 0; i < G_N_ELEMENTS(offered); i++)
        entries[G_N_ELEMENTS(own) + i] = describe_setting(i, &options->settings[i]);

    char **command = drt_cli_parse(verb, entries, TRUE, argc, argv);
    if (!command)
        return NULL;
    if (!command[0])
        drt_cli_say(_("No program was named. Write \"drawtime record -- PROGRAM\"."));
    else if (options->path && (!*options->path || g_str_equal(options->path, "-")))
        drt_cli_say(_("A session can only be saved to a file. Give -o a file name."));
    else
        return command;
    return NULL;
}

static gboolean apply_settings(const Options *options, DrtLaunch *launch)
{
    for (size_t i = 0; i < G_N_ELEMENTS(offered); i++) {
        const SettingOption *option = &options->settings[i];
        uint32_t value = option->is_on;
        if (option->text && !drt_setting_parse(offered[i].id, option->text, &value)) {
            drt_cli_say(_("--%s cannot be \"%s\". Choose %s."), option->name, option->text,
                        option->choices);
            return FALSE;
        }
        if (option->text || option->is_on)
            launch->settings[offered[i].id] = (int)value;
    }
    return TRUE;
}

static gboolean parse_duration(const char *text, int64_t *duration_ns)
{
    if (!text)
        return TRUE;
    char *end = NULL;
    double seconds = g_ascii_strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= MAX_DURATION_S)) {
        drt_cli_say(_("--duration cannot be \"%s\". Give a number of seconds above 0, such as 10 "
                      "or 0.5."),
                    text);
        return FALSE;
    }
    *duration_ns = MAX((int64_t)(seconds * 1e9), 1);
    return TRUE;
}

static gboolean apply_counters(const Options *options, DrtLaunch *launch)
{
    launch->stable_clocks = options->stable_clocks;
    if (!options->counters)
        return TRUE;
    launch->counters = g_strjoinv(",", options->counters);
    g_autoptr(DrtSurvey) survey = drt_survey_new_for(launch->counters, NULL, NULL);
    drt_cli_say_problems(survey->catalogue, NULL);
    g_autoptr(GError) error = NULL;
    if (!drt_survey_check(survey, launch->counters, &error))
        drt_cli_say("%s", error->message);
    return !error;
}

int drt_verb_record(const DrtVerb *verb, int argc, char **argv)
{
    g_auto(Options) options = {0};
    char **command = parse(verb, &options, argc, argv);
    if (!command)
        return DRT_EXIT_RECORD_FAILED;

    g_autoptr(DrtLaunch) launch = drt_launch_new(command[0], (const char *const *)command + 1);
    DrtRecorderOptions recording = {.path = options.path, .replace = options.force};
    if (!apply_settings(&options, launch) ||
        !drt_cli_parse_count("--frames", options.frames, &recording.frame_limit) ||
        !parse_duration(options.duration, &recording.duration_limit_ns) ||
        !apply_counters(&options, launch))
        return DRT_EXIT_RECORD_FAILED;
    return drt_cli_record(launch, &recording, options.kill);
}

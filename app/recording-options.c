#include "config.h"

#include "app/recording-options.h"

#include "engine/record/survey.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>

#define MAX_DURATION_S 1e9
#define UNTIL_TRIGGER "trigger"

/* The settings that have an effect. Unless it says otherwise, an option has its setting's name. */
static const struct {
    DrtSettingId id;
    gboolean needs_start; /* the agent reads it only as the program starts */
    const char *name;
    const char *placeholder;
} offered[] = {
    {DRT_SETTING_SAMPLING_MODE, .name = "mode"},
    {DRT_SETTING_BUDGET, .name = "budget", N_("PERCENT")},
    {DRT_SETTING_OVERLAY, .name = "overlay"},
    {DRT_SETTING_SHADERS},
    {DRT_SETTING_INDIRECT_ARGUMENTS, .needs_start = TRUE},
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
    char *host;
    char *frames;
    char *duration;
    char *delay;
    char *keep;
    GStrv counters;
    gboolean stable_clocks;
    gboolean thread_traces;
    char *trace_frame;
    char *trace_after;
    SettingOption settings[G_N_ELEMENTS(offered)];
} Texts;

static void clear_texts(Texts *texts)
{
    g_free(texts->host);
    g_free(texts->frames);
    g_free(texts->duration);
    g_free(texts->delay);
    g_free(texts->keep);
    g_free(texts->trace_frame);
    g_free(texts->trace_after);
    g_strfreev(texts->counters);
    for (size_t i = 0; i < G_N_ELEMENTS(offered); i++)
        g_free(texts->settings[i].text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Texts, clear_texts)

void drt_cli_recording_clear(DrtCliRecording *self)
{
    g_clear_pointer(&self->launch, drt_launch_free);
    drt_machine_unref(self->machine);
    g_free((char *)self->recorder.path);
}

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
               drt_translate_message(option->choices));
    return (GOptionEntry){option->name,
                          0,
                          0,
                          G_OPTION_ARG_FILENAME,
                          &option->text,
                          option->help,
                          offered[index].placeholder ? offered[index].placeholder : N_("NAME")};
}

static void add_recorder_entries(DrtCliRecording *self, Texts *texts, GArray *entries)
{
    const GOptionEntry added[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->recorder.path,
         N_("Save to this file, not in the session library"), N_("FILE")},
        drt_cli_force_option(&self->recorder.replace),
        {"frames", 0, 0, G_OPTION_ARG_FILENAME, &texts->frames,
         N_("End the recording after this many frames"), N_("N")},
        {"duration", 0, 0, G_OPTION_ARG_FILENAME, &texts->duration,
         N_("End the recording this long after it began"), N_("SECONDS")},
        {"delay", 0, 0, G_OPTION_ARG_FILENAME, &texts->delay,
         N_("Begin this much later; with \"trigger\", at \"drawtime trigger start\""),
         N_("SECONDS")},
        {"keep", 0, 0, G_OPTION_ARG_FILENAME, &texts->keep,
         N_("Keep only this much of the latest detail, and that around hitches and marks"),
         N_("SECONDS")},
        {"kill", 0, 0, G_OPTION_ARG_NONE, &self->kill_at_end,
         N_("End the program when the recording ends")},
        {"counters", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &texts->counters,
         N_("Also record these counters or sets; see \"drawtime counters\""), N_("ID,...")},
        {"stable-clocks", 0, 0, G_OPTION_ARG_NONE, &texts->stable_clocks,
         N_("Hold an AMD GPU's clocks steady while recording")},
        drt_cli_host_option(&texts->host),
    };
    g_array_append_vals(entries, added, G_N_ELEMENTS(added));
}

static void add_trace_entries(DrtCliAbilities abilities, Texts *texts, GArray *entries)
{
    const struct {
        DrtCliAbilities needs;
        GOptionEntry entry;
    } added[] = {
        {DRT_CLI_STARTS,
         {"thread-traces", 0, 0, G_OPTION_ARG_NONE, &texts->thread_traces,
          N_("Set an AMD GPU's driver up for \"drawtime trigger trace\"")}},
        {DRT_CLI_STARTS | DRT_CLI_RECORDS,
         {"trace-frame", 0, 0, G_OPTION_ARG_FILENAME, &texts->trace_frame,
          N_("Capture a thread trace of the Nth presented frame"), N_("N")}},
        {DRT_CLI_RECORDS,
         {"trace-after", 0, 0, G_OPTION_ARG_FILENAME, &texts->trace_after,
          N_("Capture a thread trace this long after the recording began"), N_("SECONDS")}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++) {
        if ((abilities & added[i].needs) == added[i].needs)
            g_array_append_val(entries, added[i].entry);
    }
}

/* GOption would take the program or the pid after a bare --shaders for its value. */
static char **parse_with_bare_shaders(const DrtVerb *verb, const GOptionEntry *entries,
                                      gboolean is_wrapper, int argc, char **argv)
{
    static char bare[] = "--shaders";
    static char whole[] = "--shaders=keep";
    uint32_t value = 0;
    for (int i = 1; i < argc; i++) {
        if (g_str_equal(argv[i], bare) &&
            (i + 1 == argc || !g_ascii_isalpha(*argv[i + 1]) ||
             !drt_setting_parse(DRT_SETTING_SHADERS, argv[i + 1], &value)))
            argv[i] = whole;
    }
    char **words = drt_cli_parse(verb, entries, is_wrapper, argc, argv);
    for (char **word = words; word && *word; word++)
        *word = *word == whole ? bare : *word;
    return words;
}

static gboolean apply_settings(const Texts *texts, DrtLaunch *launch)
{
    for (size_t i = 0; i < G_N_ELEMENTS(offered); i++) {
        const SettingOption *option = &texts->settings[i];
        uint32_t value = option->is_on;
        if (option->text && !drt_setting_parse(offered[i].id, option->text, &value)) {
            drt_cli_say(_("--%s cannot be \"%s\". Choose %s."), option->name, option->text,
                        drt_translate_message(option->choices));
            return FALSE;
        }
        if (option->text || option->is_on)
            launch->settings[offered[i].id] = (int)value;
    }
    return TRUE;
}

static gboolean parse_seconds(const char *option, const char *text, int64_t *time_ns)
{
    if (!text)
        return TRUE;
    char *end = NULL;
    double seconds = g_ascii_strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= MAX_DURATION_S)) {
        drt_cli_say(_("%s cannot be \"%s\". Give a number of seconds above 0, such as 10 or 0.5."),
                    option, text);
        return FALSE;
    }
    *time_ns = MAX((int64_t)(seconds * 1e9), 1000);
    return TRUE;
}

static gboolean parse_delay(const char *text, int64_t *delay_ns)
{
    if (text && drt_is_among(text, UNTIL_TRIGGER " 0")) {
        *delay_ns = *text == '0' ? 0 : DRT_DELAY_UNTIL_START;
        return TRUE;
    }
    return parse_seconds("--delay", text, delay_ns);
}

static gboolean apply_traces(const Texts *texts, const DrtRecorderOptions *options,
                             DrtLaunch *launch)
{
    launch->thread_traces = texts->thread_traces || texts->trace_frame || texts->trace_after;
    if (!drt_cli_parse_count("--trace-frame", texts->trace_frame, &launch->traced_frame) ||
        !parse_seconds("--trace-after", texts->trace_after, &launch->trace_after_ns))
        return FALSE;
    if (launch->traced_frame == 1 || launch->traced_frame > G_MAXINT32)
        drt_cli_say(_("--trace-frame cannot be %u: a trace begins at a present. Choose a frame "
                      "from 2 to %d."),
                    launch->traced_frame, G_MAXINT32);
    else if (launch->traced_frame && options->delay_ns)
        drt_cli_say(_("--trace-frame counts from the program's start, so it does not go with "
                      "--delay. Use --trace-after."));
    else if ((options->frame_limit && launch->traced_frame > options->frame_limit) ||
             (options->duration_limit_ns && launch->trace_after_ns >= options->duration_limit_ns))
        drt_cli_say(_("The recording would end before its thread trace. Trace earlier, or record "
                      "for longer."));
    else
        return TRUE;
    return FALSE;
}

static gboolean apply_counters(const Texts *texts, DrtMachine *machine, DrtLaunch *launch)
{
    launch->stable_clocks = texts->stable_clocks;
    if (!texts->counters)
        return TRUE;
    launch->counters = g_strjoinv(",", texts->counters);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSurvey) survey = drt_machine_survey(machine, launch->counters, NULL, NULL, &error);
    if (survey) {
        drt_cli_say_problems(survey->catalogue, NULL);
        drt_survey_check(survey, launch->counters, &error);
    }
    return !drt_cli_say_error(error);
}

gboolean drt_cli_recording_parse(DrtCliRecording *self, const DrtVerb *verb,
                                 DrtCliAbilities abilities, const GOptionEntry *own, int argc,
                                 char **argv)
{
    const gboolean starts = (abilities & DRT_CLI_STARTS) != 0;
    g_auto(Texts) texts = {0};
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    if (abilities & DRT_CLI_RECORDS)
        add_recorder_entries(self, &texts, entries);
    add_trace_entries(abilities, &texts, entries);
    for (size_t i = 0; i < G_N_ELEMENTS(offered); i++) {
        const GOptionEntry entry = describe_setting(i, &texts.settings[i]);
        if (starts || !offered[i].needs_start)
            g_array_append_val(entries, entry);
    }

    self->words = parse_with_bare_shaders(verb, (const void *)entries->data, starts, argc, argv);
    if (!self->words || !drt_cli_check_session_name(self->recorder.path))
        return FALSE;

    self->launch = starts && self->words[0]
                       ? drt_launch_new(self->words[0], (const char *const *)self->words + 1)
                       : drt_launch_new("", NULL);
    return apply_settings(&texts, self->launch) &&
           drt_cli_parse_count("--frames", texts.frames, &self->recorder.frame_limit) &&
           parse_seconds("--duration", texts.duration, &self->recorder.duration_limit_ns) &&
           parse_delay(texts.delay, &self->recorder.delay_ns) &&
           parse_seconds("--keep", texts.keep, &self->recorder.keep_ns) &&
           apply_traces(&texts, &self->recorder, self->launch) &&
           drt_cli_parse_host(texts.host, &self->machine) &&
           apply_counters(&texts, self->machine, self->launch);
}

gboolean drt_cli_parse_pid(const char *text, pid_t *pid)
{
    guint64 number = *pid;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &number, NULL)) {
        drt_cli_say(
            _("\"%s\" is no process id. \"drawtime list\" shows those that can be attached to."),
            text);
        return FALSE;
    }
    *pid = (pid_t)number;
    return TRUE;
}

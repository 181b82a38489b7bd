#include "engine/wire/settings.h"

#include "engine/wire/translatable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHOICES(array) array, sizeof(array) / sizeof *(array)

static const DrtSettingChoice modes[] = {
    [DRT_MODE_DRAWCALL] = {"drawcall", N_("Draw Calls"), N_("Times every command")},
    [DRT_MODE_PIPELINE] = {"pipeline", N_("Pipelines"),
                           N_("Times each continuous use of one set of shaders")},
    [DRT_MODE_RENDERPASS] = {"renderpass", N_("Render Passes"),
                             N_("Times render, compute and copy passes")},
    [DRT_MODE_COMMANDBUFFER] = {"commandbuffer", N_("Command Buffers"),
                                N_("Times whole command buffers")},
    [DRT_MODE_SUBMIT] = {"submit", N_("Submits"), N_("Times whole submits")},
    [DRT_MODE_FRAME] = {"frame", N_("Frames"), N_("Times whole frames"), "present"},
    [DRT_MODE_AUTO] = {"auto", N_("Automatic"),
                       N_("Times passes in every frame, and every command in some")},
};

static const DrtSettingChoice syncs[] = {
    [DRT_SYNC_PRESENT] = {"present", "Present", "Waits for the device at each present"},
    [DRT_SYNC_SUBMIT] = {"submit", "Submit", "Waits for the queue after each submit"},
    [DRT_SYNC_NONE] = {"none", "None", "Never waits"},
};

static const DrtSettingChoice delimiters[] = {
    [DRT_DELIMITER_PRESENT] = {"present", "Present", "Frames end at each present"},
    [DRT_DELIMITER_SUBMIT] = {"submit", "Submit", "Frames end at each submit"},
    [DRT_DELIMITER_BOUNDARY] = {"boundary", "Boundary", "Frames end where the program marks them",
                                "frame_boundary_ext"},
    [DRT_DELIMITER_AUTO] = {"auto", "Automatic",
                            "At presents, else at the program's marks, else at submits"},
};

static const DrtSettingChoice shaders[] = {
    [DRT_SHADERS_NONE] = {"none", N_("Leave Out"),
                          N_("No code, for a session that is to be shared"), "off no false"},
    [DRT_SHADERS_AUTO] = {"auto", N_("Code"),
                          N_("The code of shaders that are made while recording")},
    [DRT_SHADERS_KEEP] = {"keep", N_("Code, Kept"),
                          N_("Also keeps code in the program, for attaching later"), "on yes true"},
    [DRT_SHADERS_STATISTICS] = {"statistics", N_("Driver’s Statistics"),
                                N_("Adds registers and sizes; the first run compiles anew")},
    [DRT_SHADERS_ISA] = {"isa", N_("Machine Code"),
                         N_("Adds the driver’s listings; every run may compile anew")},
};

static const DrtSettingChoice off_on[] = {
    {"false", "Off", "", "off no"},
    {"true", "On", "", "on yes"},
};

/* VulkanProfiler names a vendor here. */
static const DrtSettingChoice off_on_vendor[] = {
    {"false", "Off", "", "off no none"},
    {"true", "On", "", "on yes intel khr nvidia"},
};

const DrtSetting drt_settings[DRT_SETTING_COUNT] = {
    [DRT_SETTING_SAMPLING_MODE] = {"sampling_mode", "DRAWTIME_SAMPLING_MODE", "Sampling mode",
                                   N_("The smallest piece of work that is timed"), CHOICES(modes),
                                   DRT_MODE_AUTO},
    [DRT_SETTING_SYNC_MODE] = {"sync_mode", "DRAWTIME_SYNC_MODE", "Synchronisation",
                               N_("Makes the program wait for the GPU, to time work in isolation"),
                               CHOICES(syncs), DRT_SYNC_NONE},
    [DRT_SETTING_FRAME_DELIMITER] = {"frame_delimiter", "DRAWTIME_FRAME_DELIMITER",
                                     "Frame delimiter", N_("What ends a frame"),
                                     CHOICES(delimiters), DRT_DELIMITER_AUTO},
    [DRT_SETTING_PASS_BEGIN_END] = {"enable_render_pass_begin_end_profiling",
                                    "DRAWTIME_ENABLE_RENDER_PASS_BEGIN_END_PROFILING",
                                    "Time loads and stores",
                                    N_("Shows what the beginning and the end of each pass cost"),
                                    CHOICES(off_on), false, true},
    [DRT_SETTING_OVERLAY] = {"enable_overlay", "DRAWTIME_ENABLE_OVERLAY", "Overlay",
                             N_("Shows frame times, passes and counters over the program's window"),
                             CHOICES(off_on), false, true},
    [DRT_SETTING_PERFORMANCE_QUERY] =
        {"enable_performance_query_ext", "DRAWTIME_ENABLE_PERFORMANCE_QUERY_EXT",
         "Hardware counters",
         N_("Offers the driver's own counters, through VK_KHR_performance_query"),
         CHOICES(off_on_vendor), true, true},
    [DRT_SETTING_BUDGET] = {"overhead_budget", "DRAWTIME_OVERHEAD_BUDGET", "Overhead budget",
                            N_("The most time that detail frames may add in auto mode, in percent"),
                            NULL, 101, 2},
    [DRT_SETTING_SHADERS] = {"shaders", "DRAWTIME_SHADERS", "Shaders",
                             N_("What is recorded of shaders"), CHOICES(shaders), DRT_SHADERS_AUTO},
    [DRT_SETTING_INDIRECT_ARGUMENTS] =
        {"indirect_arguments", "DRAWTIME_INDIRECT_ARGUMENTS", "Indirect arguments",
         N_("Copies the real arguments of indirect draws and dispatches"), CHOICES(off_on), false,
         true},
};

/* In ASCII, because the program's locale may fold "I" to something other than "i". */
static bool is_first_word(const char *text, const char *words)
{
    for (; *words && *words != ' '; words++, text++) {
        if (*text != *words && !(*text >= 'A' && *text <= 'Z' && *text + 32 == *words))
            return false;
    }
    return !*text;
}

bool drt_is_among(const char *text, const char *words)
{
    for (const char *word = words; word; word = strchr(word, ' ')) {
        word += *word == ' ';
        if (is_first_word(text, word))
            return true;
    }
    return false;
}

bool drt_setting_parse(DrtSettingId id, const char *text, uint32_t *value)
{
    const DrtSetting *setting = &drt_settings[id];
    if (!setting->choices) {
        char *end;
        unsigned long number = strtoul(text, &end, 10);
        if (*text < '0' || *text > '9' || number >= setting->choice_count || end[strspn(end, " %")])
            return false;
        *value = number;
        return true;
    }
    for (uint32_t i = 0; i < setting->choice_count; i++) {
        const char number[] = {(char)('0' + i), '\0'};
        if (drt_is_among(text, setting->choices[i].name) ||
            drt_is_among(text, setting->choices[i].aliases) || drt_is_among(text, number)) {
            *value = i;
            return true;
        }
    }
    return false;
}

void drt_setting_format(DrtSettingId id, uint32_t value, char *text, size_t size_bytes)
{
    if (drt_settings[id].choices)
        snprintf(text, size_bytes, "%s", drt_settings[id].choices[value].name);
    else
        snprintf(text, size_bytes, "%u", value);
}

void drt_setting_list_choices(DrtSettingId id, char *text, size_t size_bytes)
{
    const DrtSetting *setting = &drt_settings[id];
    if (!setting->choices) {
        snprintf(text, size_bytes, N_("a whole number from 0 to %u"), setting->choice_count - 1);
        return;
    }
    size_t length = 0;
    for (uint32_t i = 0; i < setting->choice_count && length < size_bytes; i++) {
        const char *separator = i == 0 ? "" : i + 1 < setting->choice_count ? ", " : " or ";
        length += snprintf(text + length, size_bytes - length, "%s%s", separator,
                           setting->choices[i].name);
    }
}

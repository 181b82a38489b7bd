/* A launch: which program to start, and how. It can be saved and restored, for recent launches.
 *
 * Plain data: one thread at a time. */
#pragma once

#include "engine/wire/settings.h"

#include <glib.h>

/* The user made no choice, so the program's own settings file or the default decides. */
#define DRT_SETTING_UNSET (-1)

#define DRT_LAUNCH_VARIANT_TYPE G_VARIANT_TYPE_VARDICT

/* It owns its fields. Strings are in the file system's encoding, and the lists are never NULL. */
typedef struct {
    char *program;     /* a name to look up in PATH, or a path, which is relative to the folder */
    GStrv arguments;   /* without the program */
    char *folder;      /* the working folder, or NULL for ours */
    GStrv environment; /* "NAME=value", on top of ours */
    int settings[DRT_SETTING_COUNT]; /* the mode is settings[DRT_SETTING_SAMPLING_MODE] */
    /* Counters besides the default ones, as a request of engine/counters/choice.h; or NULL. What
     * the device lacks becomes a note: drt_survey_check() finds slips of the pen beforehand. */
    char *counters;
    gboolean stable_clocks; /* hold the GPU's clocks steady, where Drawtime can */
    /* Set the driver up for thread traces. One is taken of this presented frame, from 2, and one
     * this long after the recording began, unless they are 0. */
    gboolean thread_traces;
    uint32_t traced_frame;
    int64_t trace_after_ns;
} DrtLaunch;

/* arguments may be NULL. Every setting starts unset. */
DrtLaunch *drt_launch_new(const char *program, const char *const *arguments);
DrtLaunch *drt_launch_copy(const DrtLaunch *launch);
void drt_launch_free(DrtLaunch *launch);
gboolean drt_launch_equal(const DrtLaunch *a, const DrtLaunch *b);

/* The program, then its arguments. */
GStrv drt_launch_dup_argv(const DrtLaunch *launch);

/* The lists as the text of an entry: words quoted as in a shell, with nothing expanded. On an
 * error (an open quote, a word of the environment that is not NAME=value) nothing changes. */
gboolean drt_launch_parse_arguments(DrtLaunch *launch, const char *text, GError **error);
gboolean drt_launch_parse_environment(DrtLaunch *launch, const char *text, GError **error);
char *drt_launch_dup_arguments_text(const DrtLaunch *launch);
char *drt_launch_dup_environment_text(const DrtLaunch *launch);

/* Whether each is "NAME=value". */
gboolean drt_launch_check_variables(const char *const *variables, GError **error);
/* Sets those that are, in the manner of g_environ_setenv(). The list may be NULL. */
GStrv drt_environment_add(GStrv environment, const char *const *variables);

/* For display, in UTF-8: "vkcube", and "vkcube --c 100". */
char *drt_launch_dup_name(const DrtLaunch *launch);
char *drt_launch_dup_command_text(const DrtLaunch *launch);

/* A floating "a{sv}", so a GSettings key of recent launches has the type "aa{sv}". */
GVariant *drt_launch_to_variant(const DrtLaunch *launch);
/* NULL if it describes no launch. */
DrtLaunch *drt_launch_new_from_variant(GVariant *variant);
/* The same for any "a{sv}": what it lacks is empty, even the program. */
DrtLaunch *drt_launch_read_variant(GVariant *variant);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtLaunch, drt_launch_free)

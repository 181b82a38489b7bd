/* The options of the verbs that start or make a recording. Functions that fail have said why. Main
 * thread. */
#pragma once

#include "app/cli.h"
#include "engine/record/recorder.h"

typedef enum {
    DRT_CLI_STARTS = 1 << 0,  /* the verb starts a program, whose arguments follow the options */
    DRT_CLI_RECORDS = 1 << 1, /* it makes a session */
} DrtCliAbilities;

typedef struct {
    DrtLaunch *launch; /* the settings and counters; with DRT_CLI_STARTS, the command too */
    DrtRecorderOptions recorder;
    DrtMachine *machine; /* NULL for this one */
    gboolean kill_at_end;
    char **words; /* the arguments that are no options; part of argv */
} DrtCliRecording;

/* The verb's own entries may be NULL. */
gboolean drt_cli_recording_parse(DrtCliRecording *self, const DrtVerb *verb,
                                 DrtCliAbilities abilities, const GOptionEntry *own, int argc,
                                 char **argv);
void drt_cli_recording_clear(DrtCliRecording *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtCliRecording, drt_cli_recording_clear)

/* From 1 to the largest that Linux allows. Without text, the value stays. */
gboolean drt_cli_parse_pid(const char *text, pid_t *pid);

/* What the verbs of the command line share: exit statuses, messages and options. Main thread. */
#pragma once

#include "engine/remote/machine.h"
#include "engine/session/formula-files.h"
#include "engine/session/session.h"

enum {
    DRT_EXIT_ERROR = 2,
    /* Those of `record` and `run`, whose other statuses are the program's. */
    DRT_EXIT_RECORD_FAILED = 125,
    DRT_EXIT_NOT_EXECUTABLE = 126,
    DRT_EXIT_NOT_FOUND = 127,
};

typedef struct DrtVerb DrtVerb;
struct DrtVerb {
    const char *name;
    const char *parameters; /* both untranslated */
    const char *summary;
    /* The arguments begin with the verb. */
    int (*run)(const DrtVerb *verb, int argc, char **argv);
};

int drt_verb_record(const DrtVerb *verb, int argc, char **argv);
int drt_verb_run(const DrtVerb *verb, int argc, char **argv);
int drt_verb_list(const DrtVerb *verb, int argc, char **argv);
int drt_verb_attach(const DrtVerb *verb, int argc, char **argv);
int drt_verb_trigger(const DrtVerb *verb, int argc, char **argv);
int drt_verb_everywhere(const DrtVerb *verb, int argc, char **argv);
int drt_verb_report(const DrtVerb *verb, int argc, char **argv);
int drt_verb_compare(const DrtVerb *verb, int argc, char **argv);
int drt_verb_pipelines(const DrtVerb *verb, int argc, char **argv);
int drt_verb_traces(const DrtVerb *verb, int argc, char **argv);
int drt_verb_copy(const DrtVerb *verb, int argc, char **argv);
int drt_verb_export(const DrtVerb *verb, int argc, char **argv);
int drt_verb_import(const DrtVerb *verb, int argc, char **argv);
int drt_verb_counters(const DrtVerb *verb, int argc, char **argv);
int drt_verb_doctor(const DrtVerb *verb, int argc, char **argv);
int drt_verb_serve(const DrtVerb *verb, int argc, char **argv);

/* One line on standard error, with control characters escaped. */
void drt_cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Writes to standard output, and returns the exit status. */
int drt_cli_print(const char *text);

/* Functions below that can fail have said why. */

/* Returns the arguments that are no options, which are part of argv, or NULL. With is_wrapper,
 * options end at the first of those. Declare text options as file names, which are not converted
 * from the locale's encoding. */
char **drt_cli_parse(const DrtVerb *verb, const GOptionEntry *entries, gboolean is_wrapper,
                     int argc, char **argv);

/* From 1 to UINT32_MAX. Without text, the value stays. */
gboolean drt_cli_parse_count(const char *option, const char *text, uint32_t *value);

/* What -o gave, or NULL. A session cannot go to standard output. */
gboolean drt_cli_check_session_name(const char *path);

/* The options --json and --force. */
GOptionEntry drt_cli_json_option(gboolean *is_given);
GOptionEntry drt_cli_force_option(gboolean *is_given);
/* The --stream option, for a `char *`. */
GOptionEntry drt_cli_stream_option(char **text);

/* The --host option, for a `char *`, and its machine: NULL without the option. */
GOptionEntry drt_cli_host_option(char **text);
gboolean drt_cli_parse_host(const char *text, DrtMachine **machine);

/* Says it, if there is one, and returns whether there is. */
gboolean drt_cli_say_error(const GError *error);
/* Says it, and returns the exit status. */
int drt_cli_fail(const GError *error);

/* A session, or another tool's log. */
DrtSession *drt_cli_open_file(const char *path);

/* Opens the one file that is named, and finds the stream: 0 if none was asked for. */
DrtSession *drt_cli_open_session(const DrtVerb *verb, char **files, const char *stream_text,
                                 uint32_t *stream);

/* For 0, the default one; NULL in a session without GPU work. */
const DrtStream *drt_cli_get_stream(DrtSession *session, uint32_t id);
/* Says the faults in the formulas; with `only`, those in its files that are the user's. */
void drt_cli_say_problems(const DrtCatalogue *catalogue, const DrtFormulaFiles *only);

/* The user's present formulas. It says what keeps any of them from working on this stream. */
DrtFormulaFiles *drt_cli_load_formulas(DrtSession *session, uint32_t stream);

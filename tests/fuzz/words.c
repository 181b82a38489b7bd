/* What people type, and the stored sentences that are taken apart to be translated. The first byte
 * says which parser gets the text. */
#include "config.h"

#include "app/range.h"
#include "app/recording-options.h"
#include "backends/amd/sources.h"
#include "engine/record/near-matches.h"
#include "engine/session/language.h"
#include "engine/session/listing.h"
#include "tests/engine/counters/device.h"
#include "tests/fuzz/engine.h"
#include "tests/support/support.h"

#include <libintl.h>
#include <stdio.h>

static DrtSession *session;
static DrtCatalogue *catalogue;
static locale_t german;

/* Each line is an option's letter and its value. GLib parses the rest, and --help would exit.
 * --counters and --host are left out, since together they start ssh. */
static bool parse_recording(const char *text)
{
    static const char *const options[] = {
        "frames", "duration", "delay",   "keep",      "trace-frame",     "trace-after",
        "mode",   "budget",   "shaders", "sync-mode", "frame-delimiter", "output",
    };
    g_auto(GStrv) lines = g_strsplit(text, "\n", 20);
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_ptr_array_add(words, g_strdup("record"));
    for (GStrv line = lines; *line && **line; line++) {
        const char *option = options[(uint8_t)(**line - 'a') % G_N_ELEMENTS(options)];
        g_ptr_array_add(words, g_strconcat("--", option, "=", *line + 1, NULL));
    }
    g_autofree char **argv = g_memdup2(words->pdata, (words->len + 1) * sizeof *argv);
    g_auto(DrtCliRecording) recording = {0};
    if (!drt_cli_recording_parse(&recording, &(DrtVerb){"record", "PROGRAM", "Record"},
                                 DRT_CLI_STARTS | DRT_CLI_RECORDS, NULL, (int)words->len, argv))
        return false;
    for (DrtSettingId id = 0; id < DRT_SETTING_COUNT; id++)
        g_assert_true(recording.launch->settings[id] == DRT_SETTING_UNSET ||
                      drt_setting_is_valid(id, recording.launch->settings[id]));
    g_assert_true(recording.recorder.duration_limit_ns >= 0 && recording.recorder.keep_ns >= 0 &&
                  recording.launch->trace_after_ns >= 0);
    return true;
}

static bool resolve(DrtRangeOptions options)
{
    const DrtStream *stream = drt_session_info_get_default_stream(drt_session_get_info(session));
    uint32_t first, count;
    if (!drt_range_options_resolve(&options, session, 0, &first, &count))
        return false;
    g_assert_true(count && (uint64_t)first + count <= drt_frame_list_get_length(stream->frames));
    return true;
}

static bool parse_frames(const char *text)
{
    return resolve((DrtRangeOptions){.frames = (char *)text});
}

static bool parse_seconds(const char *text)
{
    return resolve((DrtRangeOptions){.seconds = (char *)text});
}

static bool parse_pid(const char *text)
{
    pid_t pid = 1;
    const bool is_taken = drt_cli_parse_pid(text, &pid);
    g_assert_cmpint(pid, >, 0);
    return is_taken;
}

/* A machine is not called until it is asked something. */
static bool parse_host(const char *text)
{
    g_autoptr(DrtMachine) machine = NULL;
    if (!drt_cli_parse_host(text, &machine))
        return false;
    const char *host = drt_machine_get_host(machine);
    g_assert_true(*host != '-' && !strpbrk(host, " \t\n'\"`$;&|<>()\\"));
    return true;
}

/* What the launch form shows must read back as the same words. */
static bool parse_launch(const char *text)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new(text, NULL);
    g_free(drt_launch_dup_name(launch));
    drt_launch_parse_environment(launch, text, NULL);
    if (!drt_launch_parse_arguments(launch, text, NULL) || !g_utf8_validate(text, -1, NULL))
        return false;
    g_autofree char *arguments = drt_launch_dup_arguments_text(launch);
    g_autofree char *environment = drt_launch_dup_environment_text(launch);
    g_autoptr(DrtLaunch) again = drt_launch_new(text, NULL);
    g_assert_true(drt_launch_parse_arguments(again, arguments, NULL) &&
                  drt_launch_parse_environment(again, environment, NULL));
    g_assert_cmpstrv(again->arguments, launch->arguments);
    g_assert_cmpstrv(again->environment, launch->environment);
    return true;
}

static bool match_counter(const char *text)
{
    g_autofree char *matches = drt_dup_near_matches(catalogue, text);
    return matches;
}

static bool search_library(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return drt_listed_session_matches(&(DrtListedSession){.path = "/game.drawtime",
                                                          .title = "Größe",
                                                          .comment = "",
                                                          .tags = DRT_STRV("v2"),
                                                          .program = "game",
                                                          .arguments = "--level 2",
                                                          .device = "GPU"},
                                      valid);
}

static bool parse_file_name(const char *text)
{
    g_autofree char *process = drt_rgp_dup_process_name(text);
    return process;
}

/* From glibc 2.39 on, this locale translates nothing. */
static bool translate(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const locale_t former = uselocale(german);
    const char *translated = drt_translate_message(valid);
    const bool is_taken = translated != valid || !*dgettext(GETTEXT_PACKAGE, "");
    uselocale(former);
    g_assert_true(g_utf8_validate(translated, -1, NULL));
    return is_taken;
}

static const struct {
    bool (*parse)(const char *text);
    const char *good;
} parsers[] = {
    {parse_recording, "a100\nb2.5\nd1e1\ne5\nf0.5\ngDrawCall\nh5 %\niisa\nj1\nkpresent\nlout"},
    {parse_recording, "ctrigger"},
    {parse_frames, " 0 – 200"},
    {parse_seconds, "0..10.5 s"},
    {parse_pid, "4121"},
    {parse_host, "ssh://me@[::1]:22"},
    {parse_launch, "A=1 'B=c d' \"E=\\\"f\" G=h\\ i"},
    {match_counter, "T bites"},
    {search_library, "GRÖSSE v2"},
    {parse_file_name, "game_2026.02.28_01.02.03.rgp"},
    {translate, "Shader engine 3: Only the first 16 waves are shown. Trace less work."},
};

/* What is said of bad input is one line that is safe for a terminal. */
static bool run(const uint8_t *bytes, size_t size_bytes)
{
    if (!size_bytes)
        return false;
    g_autofree char *text = fuzz_dup_text(bytes + 1, size_bytes - 1);
    g_autofree char *said = NULL;
    size_t said_bytes;
    FILE *const terminal = stderr;
    stderr = open_memstream(&said, &said_bytes);
    const bool is_taken = parsers[*bytes % G_N_ELEMENTS(parsers)].parse(text);
    fclose(stderr);
    stderr = terminal;
    g_assert_true(!*said || (!is_taken && g_utf8_validate(said, -1, NULL) &&
                             strcspn(said, "\n\r\033") == said_bytes - 1));
    return is_taken;
}

static void prepare(GPtrArray *seeds)
{
    g_autofree char *catalogues = drt_test_dup_built_path("po");
    bindtextdomain(GETTEXT_PACKAGE, catalogues);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    g_setenv("LANGUAGE", "de", TRUE);
    german = newlocale(LC_ALL_MASK, "C.UTF-8", NULL);
    session = drt_session_open(fuzz_get_sample(1), NULL);
    catalogue = device_new("[set mine]\ncounters = t.a");
    for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++)
        fuzz_add_tagged_seed(seeds, i, parsers[i].good, strlen(parsers[i].good));
}

const FuzzTarget fuzz_words = {"words", prepare, run, 1000};

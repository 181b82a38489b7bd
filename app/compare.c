/* drawtime compare */
#include "config.h"

#include "app/cli.h"
#include "app/range.h"
#include "app/task.h"
#include "engine/formats/comparison.h"

#define EXIT_REGRESSION 1
#define DIVIDER "vs"

/* What is chosen of each run: for the baseline, for the candidate, and for both. */
typedef struct {
    DrtRangeOptions range;
    char *stream;
} Choice;

typedef struct {
    gboolean as_json;
    gboolean as_markdown;
    gboolean lists_all;
    char *limit;
    char **metrics;
    Choice choices[DRT_SIDES + 1];
} Options;

static void clear_options(Options *self)
{
    g_free(self->limit);
    g_strfreev(self->metrics);
    for (size_t i = 0; i < G_N_ELEMENTS(self->choices); i++) {
        drt_range_options_clear(&self->choices[i].range);
        g_free(self->choices[i].stream);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static GOptionEntry for_side(GOptionEntry entry, const char *name, DrtSide side)
{
    entry.long_name = name;
    entry.description = side == DRT_BASELINE ? N_("The same, for the baseline alone")
                                             : N_("The same, for the candidate alone");
    return entry;
}

static char **parse(Options *self, const DrtVerb *verb, int argc, char **argv)
{
    Choice *baseline = &self->choices[DRT_BASELINE];
    Choice *candidate = &self->choices[DRT_CANDIDATE];
    Choice *both = &self->choices[DRT_SIDES];
    const GOptionEntry entries[] = {
        drt_cli_json_option(&self->as_json),
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &self->as_markdown,
         N_("Write Markdown, for a pull request")},
        {"all", 0, 0, G_OPTION_ARG_NONE, &self->lists_all,
         N_("List every row, not only those that stand out")},
        {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &self->limit,
         N_("Exit with 1 if the frame time is significantly worse, by more than this"),
         N_("PERCENT")},
        {"metric", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->metrics,
         N_("Check this instead: gpu_time, frame_p99, a counter, or 'pass:Shadow*'; repeatable"),
         N_("NAME")},
        drt_range_frames_option(&both->range),
        for_side(drt_range_frames_option(&baseline->range), "baseline-frames", DRT_BASELINE),
        for_side(drt_range_frames_option(&candidate->range), "candidate-frames", DRT_CANDIDATE),
        drt_range_seconds_option(&both->range),
        for_side(drt_range_seconds_option(&baseline->range), "baseline-seconds", DRT_BASELINE),
        for_side(drt_range_seconds_option(&candidate->range), "candidate-seconds", DRT_CANDIDATE),
        drt_cli_stream_option(&both->stream),
        for_side(drt_cli_stream_option(&baseline->stream), "baseline-stream", DRT_BASELINE),
        for_side(drt_cli_stream_option(&candidate->stream), "candidate-stream", DRT_CANDIDATE),
        G_OPTION_ENTRY_NULL,
    };
    return drt_cli_parse(verb, entries, FALSE, argc, argv);
}

static gboolean check_options(const Options *self, double *percent)
{
    if (self->as_json && self->as_markdown) {
        drt_cli_say(_("--json and --markdown both choose the output. Give only one of them."));
        return FALSE;
    }
    if (self->metrics && !self->limit) {
        drt_cli_say(_("--metric names what --fail-above checks. Give that too."));
        return FALSE;
    }
    if (!self->limit)
        return TRUE;
    if (!g_regex_match_simple("^\\s*([0-9]{1,9}\\.?[0-9]*|\\.[0-9]+)\\s*%?\\s*$", self->limit,
                              G_REGEX_RAW, 0)) {
        drt_cli_say(_("--fail-above takes a percentage, such as 5 or 2.5, not \"%s\"."),
                    self->limit);
        return FALSE;
    }
    *percent = g_ascii_strtod(self->limit, NULL);
    return TRUE;
}

static void clear_run(void *data)
{
    DrtRunChoice *run = data;
    g_clear_pointer(&run->session, drt_session_free);
    g_free((char *)run->path);
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(((const DrtRunChoice *)first)->path, ((const DrtRunChoice *)second)->path);
}

/* A folder stands for the sessions in it. */
static gboolean add_runs(GArray *runs, const char *path, DrtSide side)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    const guint first = runs->len;
    if (!folder)
        g_array_append_vals(runs, &(DrtRunChoice){.path = g_strdup(path), side}, 1);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_suffix(name, DRT_SESSION_SUFFIX))
            g_array_append_vals(
                runs, &(DrtRunChoice){.path = g_build_filename(path, name, NULL), side}, 1);
    }
    if (runs->len == first) {
        drt_cli_say(_("The folder %s holds no sessions. Name the files, as in \"drawtime compare "
                      "OLD... vs NEW...\"."),
                    path);
        return FALSE;
    }
    qsort(&g_array_index(runs, DrtRunChoice, first), runs->len - first, sizeof(DrtRunChoice),
          compare_paths);
    return TRUE;
}

static gboolean list_runs(GArray *runs, char **words)
{
    const guint count = g_strv_length(words);
    guint dividers = 0;
    guint divider = 1;
    for (guint i = 0; i < count; i++) {
        if (g_str_equal(words[i], DIVIDER)) {
            dividers++;
            divider = i;
        }
    }
    if (dividers ? dividers > 1 || divider == 0 || divider == count - 1 : count != DRT_SIDES) {
        drt_cli_say(_("\"compare\" takes a baseline and a candidate. For repeated runs, give two "
                      "folders, or put \"vs\" between the two lists of files."));
        return FALSE;
    }
    for (guint i = 0; i < count; i++) {
        if (!(dividers && i == divider) && !add_runs(runs, words[i], i >= divider))
            return FALSE;
    }
    return TRUE;
}

static gboolean open_run(DrtRunChoice *run, const DrtVerb *verb, const Options *options)
{
    const Choice *own = &options->choices[run->side];
    const Choice *both = &options->choices[DRT_SIDES];
    const DrtRangeOptions *range =
        own->range.frames || own->range.seconds ? &own->range : &both->range;
    run->session = drt_cli_open_session(verb, (char *[]){(char *)run->path, NULL},
                                        own->stream ?: both->stream, &run->stream);
    return run->session &&
           drt_range_options_resolve(range, run->session, run->stream, &run->first, &run->count);
}

int drt_verb_compare(const DrtVerb *verb, int argc, char **argv)
{
    g_auto(Options) options = {0};
    char **words = parse(&options, verb, argc, argv);
    double percent = 0;
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(DrtRunChoice));
    g_array_set_clear_func(list, clear_run);
    if (!words || !check_options(&options, &percent) || !list_runs(list, words))
        return DRT_EXIT_ERROR;

    g_autoptr(GError) error = NULL;
    DrtRunChoice *runs = (DrtRunChoice *)list->data;
    drt_comparison_check_sides(runs, list->len, &error);
    for (guint i = 0; i < list->len && !error; i++) {
        if (!open_run(&runs[i], verb, &options))
            return DRT_EXIT_ERROR;
    }
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;

    g_autoptr(DrtFormulaFiles) formulas = drt_cli_load_formulas(runs->session, runs->stream);
    DrtTask task;
    drt_task_begin(&task, _("Comparing"));
    g_autoptr(DrtComparison) comparison = drt_comparison_new(
        runs, list->len, formulas, drt_task_progress, &task, task.cancellable, &error);
    drt_task_end(&task);
    g_autoptr(DrtGate) gate =
        comparison && options.limit
            ? drt_gate_new(comparison, (const char *const *)options.metrics, percent, &error)
            : NULL;
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;

    g_autofree char *text =
        options.as_json
            ? drt_comparison_to_json(comparison, gate)
            : (options.as_markdown ? drt_comparison_to_markdown
                                   : drt_comparison_to_text)(comparison, gate, options.lists_all);
    int status = drt_cli_print(text);
    if (status != EXIT_SUCCESS || !gate || !gate->failures->len)
        return status;
    /* The output may have gone to a file, and the log should still say why the job failed. */
    g_autofree char *result = drt_gate_dup_result(gate);
    drt_cli_say("%s", result);
    return EXIT_REGRESSION;
}

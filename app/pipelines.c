/* drawtime pipelines */
#include "config.h"

#include "engine/formats/pipelines.h"

#include "app/cli.h"
#include "app/destination.h"
#include "app/range.h"
#include "engine/analysis/code-text.h"
#include "engine/formats/json-text.h"
#include "engine/formats/plain-text.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <unistd.h>

static const struct {
    const char *name;
    DrtCodeForm form;
    bool is_binary;
} forms[] = {
    {"glsl", DRT_CODE_GLSL},   {"source", DRT_CODE_GLSL},           {"spirv", DRT_CODE_ASSEMBLY},
    {"isa", DRT_CODE_LISTING}, {"binary", DRT_CODE_ASSEMBLY, true},
};

typedef struct {
    gboolean as_json;
    gboolean in_code;
    char *stream;
    char *code;
    char *stage;
    const char *wanted; /* or NULL */
    size_t form;
    DrtRangeOptions range;
    uint32_t first_frame;
    uint32_t frame_count;
} Options;

static void options_clear(Options *self)
{
    g_free(self->stream);
    g_free(self->code);
    g_free(self->stage);
    drt_range_options_clear(&self->range);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool check(Options *options)
{
    while (options->code && options->form < G_N_ELEMENTS(forms) &&
           g_ascii_strcasecmp(forms[options->form].name, options->code) != 0)
        options->form++;
    if (options->form == G_N_ELEMENTS(forms))
        drt_cli_say(_("--code takes glsl, source, spirv, isa or binary, not “%s”."), options->code);
    else if (options->code && (!options->wanted || options->as_json))
        drt_cli_say(_("--code writes one pipeline's shaders, as they are. Name that pipeline after "
                      "the file, and leave out --json."));
    else if (options->stage && !options->code)
        drt_cli_say(_("--stage chooses among shaders. Give --code too."));
    else
        return true;
    return false;
}

/* An id or a whole name comes before any that only holds the text. */
static GArray *choose(const DrtPipelines *pipelines, DrtSession *session, const Options *options,
                      GError **error)
{
    g_autoptr(GArray) exact = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    guint64 id = 0;
    if (options->wanted && !options->in_code)
        g_ascii_string_to_unsigned(options->wanted, 10, 1, UINT32_MAX, &id, NULL);
    for (uint32_t i = 0; options->wanted && !options->in_code && i < pipelines->count; i++) {
        if (id ? pipelines->items[i].id == id
               : g_str_equal(pipelines->items[i].name, options->wanted))
            g_array_append_val(exact, i);
    }
    return exact->len
               ? g_steal_pointer(&exact)
               : drt_pipelines_search(pipelines, session, options->wanted ? options->wanted : "",
                                      options->in_code, error);
}

static int write_binary(GBytes *bytes)
{
    DrtDestination destination;
    g_autoptr(GError) error = NULL;
    if (isatty(STDOUT_FILENO)) {
        drt_cli_say(_("SPIR-V is no text. Send it to a file: add “> shader.spv”."));
        return DRT_EXIT_ERROR;
    }
    if (!drt_destination_open(&destination, NULL, FALSE, NULL))
        return DRT_EXIT_ERROR;
    g_output_stream_write_all(destination.stream, g_bytes_get_data(bytes, NULL),
                              g_bytes_get_size(bytes), NULL, NULL, &error);
    return drt_destination_close(&destination, error) ? 0 : DRT_EXIT_ERROR;
}

static int print_code(DrtSession *session, const DrtCode *code, const Options *options,
                      bool has_title)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = drt_code_dup_bytes(code, session, &error);
    if (bytes && forms[options->form].is_binary)
        return write_binary(bytes);
    g_autofree char *text = bytes ? drt_code_dup_text(code, bytes, NULL, &error) : NULL;
    if (!text)
        return drt_cli_fail(error);
    g_autoptr(GString) out = g_string_new(NULL);
    if (has_title)
        drt_append_line(out, "%s %s: %s", code->form == DRT_CODE_GLSL ? "//" : ";", code->owner,
                        code->name);
    g_string_append_printf(out, "%s%s", text, has_title ? "\n" : "");
    return drt_cli_print(out->str);
}

static int print_codes(DrtSession *session, const DrtStream *stream,
                       const DrtPipelineDetails *details, const Options *options)
{
    DrtCodeForm form = forms[options->form].form;
    g_autoptr(GPtrArray) codes = g_ptr_array_new();
    g_autoptr(GString) owners = g_string_new(NULL);
    DRT_FOR_EACH (const DrtCode, code, details->codes, details->code_count) {
        if (code->form != form)
            continue;
        if (code == details->codes || code->owner != code[-1].owner || code[-1].form != form)
            drt_text_add_listed(owners, code->owner);
        if (!options->stage || strcasestr(code->owner, options->stage))
            g_ptr_array_add(codes, (void *)code);
    }
    if (!owners->len) {
        drt_cli_say("%s", form == DRT_CODE_LISTING ? drt_pipeline_explain_no_statistics(details)
                                                   : drt_pipeline_explain_no_code(details, stream));
        return DRT_EXIT_ERROR;
    }
    if (!codes->len || (codes->len > 1 && forms[options->form].is_binary)) {
        drt_cli_say(_("Choose one of this pipeline's shaders with --stage: %s."), owners->str);
        return DRT_EXIT_ERROR;
    }
    int status = 0;
    for (guint i = 0; i < codes->len; i++)
        status |= print_code(session, codes->pdata[i], options, codes->len > 1);
    return status;
}

static int print_json(DrtSession *session, const DrtPipelineChoice *choice, bool has_details)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    drt_json_add_integer(json, "frames", choice->pipelines->frames);
    drt_session_begin(session);
    drt_pipelines_add_array(json, choice, has_details ? session : NULL);
    if (!drt_session_end(session, &error))
        return drt_cli_fail(error);
    g_autofree char *text = drt_json_dup_text(json_builder_end_object(json));
    return drt_cli_print(text);
}

static int print_text(DrtSession *session, const DrtStream *stream, const DrtPipelineChoice *choice,
                      const Options *options)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (options->wanted && choice->count == 1) {
        g_autoptr(GError) error = NULL;
        const DrtPipeline *item = &choice->pipelines->items[*choice->chosen];
        g_autoptr(DrtPipelineDetails) details =
            drt_pipeline_details_load(session, stream->id, item->id, &error);
        if (!details)
            return drt_cli_fail(error);
        if (options->code)
            return print_codes(session, stream, details, options);
        drt_pipeline_add_text(out, item, details, choice->counters);
    } else if (options->code) {
        drt_cli_say(
            ngettext("%u pipeline matches “%s”. List them without --code, and give the id of one.",
                     "%u pipelines match “%s”. List them without --code, and give the id of one.",
                     choice->count),
            choice->count, options->wanted);
        return DRT_EXIT_ERROR;
    } else if (!choice->count) {
        drt_append_line(out, "%s", _("The session holds no pipelines."));
    } else {
        g_autofree char *cover = drt_pipelines_describe(choice->pipelines, stream);
        drt_pipelines_add_table(out, choice);
        drt_text_add_paragraph(out, 2, cover);
    }
    return drt_cli_print(out->str);
}

static int print(DrtSession *session, const DrtStream *stream, const Options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtPipelines) pipelines =
        drt_pipelines_load(session, stream->id, options->first_frame, options->frame_count, &error);
    g_autoptr(GArray) chosen = pipelines ? choose(pipelines, session, options, &error) : NULL;
    if (!chosen)
        return drt_cli_fail(error);
    if (options->wanted && !chosen->len) {
        drt_cli_say(_("No pipeline has the id, name or hash “%s”. Leave it out to list them all."),
                    options->wanted);
        return DRT_EXIT_ERROR;
    }

    g_autoptr(DrtPipelineCounters) values = NULL;
    if (options->as_json || (options->wanted && !options->code)) {
        g_autoptr(DrtFormulaFiles) formulas = drt_cli_load_formulas(session, stream->id);
        g_autoptr(DrtCounters) counters = drt_counters_load(session, stream->id, formulas, &error);
        values = counters ? drt_pipeline_counters_load(session, counters, options->first_frame,
                                                       options->frame_count, &error)
                          : NULL;
        if (!values)
            return drt_cli_fail(error);
    }
    DrtPipelineChoice choice = {pipelines, values, (const uint32_t *)chosen->data, chosen->len};
    return options->as_json ? print_json(session, &choice, options->wanted)
                            : print_text(session, stream, &choice, options);
}

int drt_verb_pipelines(const DrtVerb *verb, int argc, char **argv)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"code", 0, 0, G_OPTION_ARG_FILENAME, &options.code,
         N_("Write the pipeline's shaders as glsl, source, spirv, isa or binary"), N_("FORM")},
        {"stage", 0, 0, G_OPTION_ARG_FILENAME, &options.stage,
         N_("Only the shader of this stage, such as fragment"), N_("STAGE")},
        {"in-code", 0, 0, G_OPTION_ARG_NONE, &options.in_code,
         N_("Look for PIPELINE among the names inside shaders too")},
        drt_cli_json_option(&options.as_json),
        drt_range_frames_option(&options.range),
        drt_range_seconds_option(&options.range),
        drt_cli_stream_option(&options.stream),
        G_OPTION_ENTRY_NULL,
    };
    char **words = drt_cli_parse(verb, entries, FALSE, argc, argv);
    if (words && words[0] && words[1] && !words[2])
        options.wanted = words[1];
    uint32_t id = 0;
    g_autoptr(DrtSession) session =
        words && check(&options)
            ? drt_cli_open_session(verb, options.wanted ? (char *[]){words[0], NULL} : words,
                                   options.stream, &id)
            : NULL;
    if (!session || !drt_range_options_resolve(&options.range, session, id, &options.first_frame,
                                               &options.frame_count))
        return DRT_EXIT_ERROR;

    const DrtStream *stream = drt_cli_get_stream(session, id);
    if (stream)
        return print(session, stream, &options);
    drt_cli_say(_("The session holds no GPU work."));
    return DRT_EXIT_ERROR;
}

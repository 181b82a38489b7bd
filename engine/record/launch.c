#include "config.h"

#include "engine/record/launch.h"

#include "engine/record/error.h"

#include <glib/gi18n-lib.h>

static GStrv copy_list(const char *const *list)
{
    return list ? g_strdupv((GStrv)list) : g_new0(char *, 1);
}

static void replace_list(GStrv *list, GStrv words)
{
    g_strfreev(*list);
    *list = words;
}

DrtLaunch *drt_launch_new(const char *program, const char *const *arguments)
{
    DrtLaunch *launch = g_new0(DrtLaunch, 1);
    launch->program = g_strdup(program);
    launch->arguments = copy_list(arguments);
    launch->environment = copy_list(NULL);
    for (int id = 0; id < DRT_SETTING_COUNT; id++)
        launch->settings[id] = DRT_SETTING_UNSET;
    return launch;
}

DrtLaunch *drt_launch_copy(const DrtLaunch *launch)
{
    DrtLaunch *copy = g_memdup2(launch, sizeof *launch);
    copy->program = g_strdup(launch->program);
    copy->arguments = g_strdupv(launch->arguments);
    copy->folder = g_strdup(launch->folder);
    copy->environment = g_strdupv(launch->environment);
    copy->counters = g_strdup(launch->counters);
    return copy;
}

void drt_launch_free(DrtLaunch *launch)
{
    g_free(launch->program);
    g_strfreev(launch->arguments);
    g_free(launch->folder);
    g_strfreev(launch->environment);
    g_free(launch->counters);
    g_free(launch);
}

gboolean drt_launch_equal(const DrtLaunch *a, const DrtLaunch *b)
{
    g_autoptr(GVariant) first = g_variant_ref_sink(drt_launch_to_variant(a));
    g_autoptr(GVariant) second = g_variant_ref_sink(drt_launch_to_variant(b));
    return g_variant_equal(first, second);
}

GStrv drt_launch_dup_argv(const DrtLaunch *launch)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, launch->program);
    g_strv_builder_addv(builder, (const char **)launch->arguments);
    return g_strv_builder_end(builder);
}

static GStrv split_words(const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GStrv words = NULL;
    if (g_shell_parse_argv(text, NULL, &words, &cause))
        return words;
    if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
        return copy_list(NULL);
    g_set_error_literal(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID,
                        _("A quotation mark or a backslash is left open. Close or remove it."));
    return NULL;
}

gboolean drt_launch_parse_arguments(DrtLaunch *launch, const char *text, GError **error)
{
    GStrv words = split_words(text, error);
    if (words)
        replace_list(&launch->arguments, words);
    return words != NULL;
}

gboolean drt_launch_check_variables(const char *const *variables, GError **error)
{
    for (; *variables; variables++) {
        if (**variables == '=' || !strchr(*variables, '=')) {
            g_autofree char *shown = g_utf8_make_valid(*variables, -1);
            g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID,
                        _("\"%s\" sets no variable. Write NAME=value, with quotation marks around "
                          "a value that has spaces."),
                        shown);
            return FALSE;
        }
    }
    return TRUE;
}

GStrv drt_environment_add(GStrv environment, const char *const *variables)
{
    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        if (parts[0] && parts[1])
            environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

gboolean drt_launch_parse_environment(DrtLaunch *launch, const char *text, GError **error)
{
    g_auto(GStrv) words = split_words(text, error);
    if (!words || !drt_launch_check_variables((const char *const *)words, error))
        return FALSE;
    replace_list(&launch->environment, g_steal_pointer(&words));
    return TRUE;
}

static void append_word(GString *text, const char *word)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";
    g_autofree char *valid = g_utf8_make_valid(word, -1);
    g_autofree char *quoted = g_shell_quote(valid);
    if (text->len > 0)
        g_string_append_c(text, ' ');
    g_string_append(text, *valid && !valid[strspn(valid, plain)] ? valid : quoted);
}

static char *join_words(const char *first, GStrv words)
{
    GString *text = g_string_new(NULL);
    if (first)
        append_word(text, first);
    for (; *words; words++)
        append_word(text, *words);
    return g_string_free(text, FALSE);
}

char *drt_launch_dup_arguments_text(const DrtLaunch *launch)
{
    return join_words(NULL, launch->arguments);
}

char *drt_launch_dup_environment_text(const DrtLaunch *launch)
{
    return join_words(NULL, launch->environment);
}

char *drt_launch_dup_name(const DrtLaunch *launch)
{
    /* Under Wine, a process gives its own path in the manner of Windows. */
    const char *last =
        g_ascii_isalpha(*launch->program) && g_str_has_prefix(launch->program + 1, ":\\")
            ? strrchr(launch->program, '\\') + 1
            : launch->program;
    return *last ? g_filename_display_basename(last) : g_strdup("");
}

char *drt_launch_dup_command_text(const DrtLaunch *launch)
{
    return join_words(launch->program, launch->arguments);
}

GVariant *drt_launch_to_variant(const DrtLaunch *launch)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, DRT_LAUNCH_VARIANT_TYPE);
    g_variant_builder_add_parsed(&builder, "{'program', <%^ay>}", launch->program);
    g_variant_builder_add_parsed(&builder, "{'arguments', <%^aay>}", launch->arguments);
    g_variant_builder_add_parsed(&builder, "{'environment', <%^aay>}", launch->environment);
    if (launch->folder)
        g_variant_builder_add_parsed(&builder, "{'folder', <%^ay>}", launch->folder);
    if (launch->counters)
        g_variant_builder_add_parsed(&builder, "{'counters', <%^ay>}", launch->counters);
    if (launch->stable_clocks)
        g_variant_builder_add_parsed(&builder, "{'stable-clocks', <true>}");
    if (launch->thread_traces)
        g_variant_builder_add_parsed(&builder, "{'thread-traces', <(%u, %x)>}",
                                     launch->traced_frame, launch->trace_after_ns);
    for (int id = 0; id < DRT_SETTING_COUNT; id++) {
        if (launch->settings[id] == DRT_SETTING_UNSET)
            continue;
        char value[32];
        drt_setting_format(id, launch->settings[id], value, sizeof value);
        g_variant_builder_add_parsed(&builder, "{%s, <%s>}", drt_settings[id].name, value);
    }
    return g_variant_builder_end(&builder);
}

DrtLaunch *drt_launch_new_from_variant(GVariant *variant)
{
    const char *text = NULL;
    if (!g_variant_is_of_type(variant, DRT_LAUNCH_VARIANT_TYPE) ||
        !g_variant_lookup(variant, "program", "^&ay", &text) || !*text)
        return NULL;
    return drt_launch_read_variant(variant);
}

DrtLaunch *drt_launch_read_variant(GVariant *variant)
{
    const char *text = "";
    g_variant_lookup(variant, "program", "^&ay", &text);
    DrtLaunch *launch = drt_launch_new(text, NULL);
    GStrv words = NULL;
    if (g_variant_lookup(variant, "arguments", "^aay", &words))
        replace_list(&launch->arguments, words);
    if (g_variant_lookup(variant, "environment", "^aay", &words))
        replace_list(&launch->environment, words);
    g_variant_lookup(variant, "folder", "^ay", &launch->folder);
    g_variant_lookup(variant, "counters", "^ay", &launch->counters);
    g_variant_lookup(variant, "stable-clocks", "b", &launch->stable_clocks);
    launch->thread_traces = g_variant_lookup(variant, "thread-traces", "(ux)",
                                             &launch->traced_frame, &launch->trace_after_ns);
    for (int id = 0; id < DRT_SETTING_COUNT; id++) {
        uint32_t value = 0;
        if (g_variant_lookup(variant, drt_settings[id].name, "&s", &text) &&
            drt_setting_parse(id, text, &value))
            launch->settings[id] = (int)value;
    }
    return launch;
}

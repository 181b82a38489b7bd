/* Saves and deletes the user's formula files and sets. */
#include "engine/counters/naming.h"
#include "engine/session/formula-files.h"

#include <errno.h>
#include <glib/gi18n.h>

static char *dup_path(const char *name)
{
    g_autofree char *folder = drt_formula_files_dup_folder();
    return g_build_filename(folder, name, NULL);
}

G_GNUC_PRINTF(3, 4) static bool refuse(GError **error, GIOErrorEnum code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(G_IO_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool drt_formula_file_save(const char *name, const char *text, GError **error)
{
    if (*name == '.' || strchr(name, '/') || !g_str_has_suffix(name, DRT_FORMULA_SUFFIX))
        return refuse(error, G_IO_ERROR_INVALID_FILENAME,
                      _("Cannot save formulas as \"%s\". Choose a name that ends in .counters, "
                        "without a slash or a leading dot."),
                      name);
    if (strlen(text) > DRT_MAX_FORMULA_FILE_BYTES)
        return refuse(error, G_IO_ERROR_INVALID_DATA,
                      _("Cannot save %s: it is larger than 1 MiB. Split it."), name);
    g_autofree char *folder = drt_formula_files_dup_folder();
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return refuse(error, G_IO_ERROR_FAILED,
                      _("Cannot make the folder %s: %s. Check its permissions."), folder,
                      g_strerror(errno));
    /* Through a link, as dotfile managers make them, rather than over it. */
    g_autofree char *path = dup_path(name);
    g_autofree char *target = realpath(path, NULL);
    return g_file_set_contents(target ? target : path, text, -1, error);
}

/* A name that an id cannot spell gets its hash too, so that two such sets stay two. */
static char *dup_set_id(const char *name)
{
    char id[64];
    drt_counter_make_id(g_ascii_isalpha(*name) ? "" : "set_", name, id, sizeof id);
    g_autofree char *spelt = g_strdelimit(g_ascii_strdown(name, -1), " ", '_');
    return g_str_equal(id, spelt) ? g_strdup(id) : g_strdup_printf("%s_%x", id, g_str_hash(name));
}

bool drt_counter_set_save(const char *name, const char *const *ids, GError **error)
{
    g_autofree char *plain = g_strstrip(g_strdelimit(g_utf8_make_valid(name, -1), "\r\n", ' '));
    if (!*plain)
        return refuse(error, G_IO_ERROR_INVALID_ARGUMENT, _("A set needs a name. Give it one."));
    g_autofree char *id = dup_set_id(plain);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "[set %s]\nname = %s\ncounters =\n", id, plain);
    for (; *ids; ids++) {
        if (!drt_counter_id_is_valid(*ids))
            return refuse(error, G_IO_ERROR_INVALID_ARGUMENT,
                          _("Cannot save the set: \"%s\" is not a counter's id."), *ids);
        g_string_append_printf(text, "    %s\n", *ids);
    }
    g_autofree char *file = g_strconcat("set-", id, DRT_FORMULA_SUFFIX, NULL);
    return drt_formula_file_save(file, text->str, error);
}

/* Whether deleting the file loses nothing but one set. */
static bool has_one_section(const char *text)
{
    return strchr(text, '[') &&
           !g_regex_match_simple("\\[.*^\\s*\\[", text, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0);
}

bool drt_counter_set_delete(const DrtCounterSet *set, GError **error)
{
    g_autofree char *file = g_strconcat("set-", set->id, DRT_FORMULA_SUFFIX, NULL);
    g_autofree char *path = dup_path(file);
    g_autofree char *text = NULL;
    if (set->shipped)
        return refuse(error, G_IO_ERROR_READ_ONLY, _("Cannot delete %s: it is a preset."),
                      set->name);
    if (!g_file_get_contents(path, &text, NULL, NULL) || !has_one_section(text))
        return refuse(error, G_IO_ERROR_NOT_SUPPORTED,
                      _("Cannot delete %s: it has no file to itself. Remove it from its formula "
                        "file."),
                      set->name);
    g_autoptr(GFile) location = g_file_new_for_path(path);
    return g_file_delete(location, NULL, error);
}

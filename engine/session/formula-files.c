#include "engine/session/formula-files.h"

#include "engine/session/inputs.h"
#include "engine/session/language.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

typedef struct {
    DrtFormulaFiles public;
    GStringChunk *pool;
    GArray *files;
    GPtrArray *errors;
} Files;

static void files_clear(void *data)
{
    Files *self = data;
    g_array_unref(self->files);
    g_ptr_array_unref(self->errors);
    g_string_chunk_free(self->pool);
}

void drt_formula_files_unref(DrtFormulaFiles *self)
{
    g_atomic_rc_box_release_full(self, files_clear);
}

static Files *files_new(void)
{
    Files *self = g_atomic_rc_box_new0(Files);
    self->pool = g_string_chunk_new(4096);
    self->files = g_array_new(FALSE, FALSE, sizeof(DrtFormulaFile));
    self->errors = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    size_t count;
    const DrtFormulaFile *shipped = drt_shipped_formulas(&count);
    g_array_append_vals(self->files, shipped, count);
    return self;
}

static void add_file(Files *self, const char *name, const char *text)
{
    DrtFormulaFile file = {g_string_chunk_insert(self->pool, name),
                           g_string_chunk_insert(self->pool, text)};
    g_array_append_val(self->files, file);
}

static int compare_files(const void *first, const void *second)
{
    const DrtFormulaFile *a = first;
    const DrtFormulaFile *b = second;
    return a->shipped || b->shipped ? b->shipped - a->shipped : strcmp(a->name, b->name);
}

static DrtFormulaFiles *files_finish(Files *self)
{
    g_array_sort(self->files, compare_files);
    self->public = (DrtFormulaFiles){(const DrtFormulaFile *)self->files->data, self->files->len,
                                     (const char *const *)self->errors->pdata};
    return &self->public;
}

char *drt_formula_files_dup_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "drawtime", "counters", NULL);
}

/* Returns why not, or NULL. */
static char *load_file(Files *self, const char *path, const char *name)
{
    struct stat status;
    const char *cause = drt_explain_unreadable(path, &status);
    if (cause)
        return g_strdup(cause);
    if (status.st_size > DRT_MAX_FORMULA_FILE_BYTES)
        return g_strdup(_("it is larger than 1 MiB"));
    if (self->files->len >= DRT_MAX_FORMULA_FILES)
        return g_strdup(_("the folder has too many formula files"));

    g_autofree char *text = NULL;
    size_t size_bytes;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, &size_bytes, &error))
        return g_strdup(error->message);
    if (!g_utf8_validate_len(text, size_bytes, NULL))
        return g_strdup(_("it is not saved as UTF-8"));
    add_file(self, name, text);
    return NULL;
}

static void add_error(Files *self, const char *path, const char *cause)
{
    g_autofree char *shown = g_filename_display_name(path);
    g_ptr_array_add(self->errors, g_strdup_printf(_("Cannot read the formulas in %s: %s. They are "
                                                    "left out until that is put right."),
                                                  shown, cause));
}

G_LOCK_DEFINE_STATIC(substitute);
static DrtFormulaFiles *substitute;

void drt_formula_files_substitute(const DrtFormulaFile *files, size_t count)
{
    Files *self = files_new();
    for (size_t i = 0; i < count; i++)
        add_file(self, files[i].name, files[i].text);
    G_LOCK(substitute);
    g_clear_pointer(&substitute, drt_formula_files_unref);
    substitute = files_finish(self);
    G_UNLOCK(substitute);
}

DrtFormulaFiles *drt_formula_files_load(void)
{
    G_LOCK(substitute);
    DrtFormulaFiles *given = substitute ? g_atomic_rc_box_acquire(substitute) : NULL;
    G_UNLOCK(substitute);
    if (given)
        return given;

    Files *self = files_new();
    g_autofree char *folder = drt_formula_files_dup_folder();
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
    if (error && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        add_error(self, folder, error->message);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (*name == '.' || !g_str_has_suffix(name, DRT_FORMULA_SUFFIX))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *cause = load_file(self, path, name);
        if (cause)
            add_error(self, path, cause);
    }
    return files_finish(self);
}

DrtFormulaFiles *drt_formula_files_with(const DrtFormulaFiles *self, const char *name,
                                        const char *text)
{
    Files *copy = files_new();
    DRT_FOR_EACH (const DrtFormulaFile, file, self->files, self->count) {
        if (!file->shipped && !g_str_equal(file->name, name))
            add_file(copy, file->name, file->text);
    }
    add_file(copy, name, text);
    for (const char *const *error = self->errors; *error; error++)
        g_ptr_array_add(copy->errors, g_strdup(*error));
    return files_finish(copy);
}

bool drt_formula_files_has_own(const DrtFormulaFiles *self, const char *name)
{
    for (uint32_t i = 0; i < self->count; i++) {
        if (!self->files[i].shipped && g_str_equal(self->files[i].name, name))
            return true;
    }
    return false;
}

void drt_formula_files_apply(const DrtFormulaFiles *self, DrtCatalogue *catalogue)
{
    for (uint32_t i = 0; i < self->count; i++)
        drt_require_memory(drt_catalogue_add_formulas(catalogue, &self->files[i]));
    drt_require_memory(drt_catalogue_compile(catalogue));
}

char *drt_formula_problem_describe(const DrtFormulaProblem *problem)
{
    /* Messages quote only ids, which are ASCII; a file may be named anything. */
    g_autofree char *file = g_utf8_make_valid(problem->file, -1);
    GString *text = g_string_new(NULL);
    for (const char *at = file; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(text,
                                g_unichar_isprint(g_utf8_get_char(at)) ? g_utf8_get_char(at) : '?');
    g_string_append_printf(text, ":%u:%u: %s", problem->line, problem->column,
                           drt_translate_message(problem->message));
    return g_string_free(text, FALSE);
}

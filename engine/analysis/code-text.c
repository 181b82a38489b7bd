#include "engine/analysis/code-text.h"

#include "engine/analysis/units.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_COMPLAINT_BYTES 300

/* SPIRV-Cross's words, which tell entry points of one name apart. */
static const char *const stage_words[][2] = {
    {"VERTEX", "vert"},       {"TESSELLATION_CONTROL", "tesc"},
    {"GEOMETRY", "geom"},     {"TESSELLATION_EVALUATION", "tese"},
    {"FRAGMENT", "frag"},     {"COMPUTE", "comp"},
    {"RAYGEN", "rgen"},       {"ANY_HIT", "rahit"},
    {"CLOSEST_HIT", "rchit"}, {"MISS", "rmiss"},
    {"INTERSECTION", "rint"}, {"CALLABLE", "rcall"},
};

static char *dup_safe(const char *bytes, size_t size_bytes)
{
    g_autofree char *valid = g_utf8_make_valid(size_bytes ? bytes : "", (gssize)size_bytes);
    GString *text = g_string_sized_new(size_bytes);
    drt_append_escaped(text, valid, "\n\t");
    return g_string_free(text, FALSE);
}

static char *dup_contents(int file, size_t most_bytes)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, NULL);
    return mapped ? dup_safe(g_mapped_file_get_contents(mapped),
                             MIN(g_mapped_file_get_length(mapped), most_bytes))
                  : g_strdup("");
}

static void set_limit(int resource, rlim_t most)
{
    struct rlimit limit = {most, most};
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(limit.rlim_max, most);
    setrlimit(resource, &limit);
}

static void set_limits(gpointer unused)
{
    set_limit(RLIMIT_CPU, DRT_CODE_TOOL_SECONDS);
    set_limit(RLIMIT_AS, (rlim_t)DRT_CODE_TOOL_MEMORY_MB << 20);
    set_limit(RLIMIT_FSIZE, (rlim_t)DRT_CODE_TOOL_OUTPUT_MB << 20);
    set_limit(RLIMIT_CORE, 0);
}

static GSubprocess *start(const DrtCode *code, const char *tool, const int *files, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, tool, "-", NULL);
    if (code->form == DRT_CODE_GLSL) {
        g_strv_builder_add_many(words, "--vulkan-semantics", "--version", "460", "--no-es", NULL);
        if (*code->stage->entry)
            g_strv_builder_add_many(words, "--entry", code->stage->entry, NULL);
        for (size_t i = 0; *code->stage->entry && i < G_N_ELEMENTS(stage_words); i++) {
            if (g_str_equal(stage_words[i][0], code->stage->kind))
                g_strv_builder_add_many(words, "--stage", stage_words[i][1], NULL);
        }
    }
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_take_stdin_fd(launcher, dup(files[STDIN_FILENO]));
    g_subprocess_launcher_take_stdout_fd(launcher, dup(files[STDOUT_FILENO]));
    g_subprocess_launcher_take_stderr_fd(launcher, dup(files[STDERR_FILENO]));
    g_subprocess_launcher_set_child_setup(launcher, set_limits, NULL, NULL);
    return g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, error);
}

static void explain(GSubprocess *process, const char *tool, int complaints, GError **error)
{
    int signal_number =
        g_subprocess_get_if_signaled(process) ? g_subprocess_get_term_sig(process) : 0;
    g_autofree char *words =
        g_strstrip(g_strdelimit(dup_contents(complaints, MAX_COMPLAINT_BYTES), "\n\t", ' '));
    if (signal_number == SIGXCPU)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                    _("%s had not finished this shader after %d seconds, and was stopped."), tool,
                    DRT_CODE_TOOL_SECONDS);
    else if (signal_number == SIGXFSZ)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                    _("%s made more than %d MB of text from this shader, and was stopped."), tool,
                    DRT_CODE_TOOL_OUTPUT_MB);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    _("%s cannot read this shader, which is damaged or uses something that it does "
                      "not know; a newer version may. It says: %s"),
                    tool,
                    *words          ? words
                    : signal_number ? g_strsignal(signal_number)
                                    : "?");
}

static char *run(const DrtCode *code, const int *files, GCancellable *cancellable, GError **error)
{
    bool is_glsl = code->form == DRT_CODE_GLSL;
    const char *tool = is_glsl ? "spirv-cross" : "spirv-dis";
    g_autoptr(GError) failure = NULL;
    g_autoptr(GSubprocess) process = start(code, tool, files, &failure);
    if (g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    _("This needs the program %s. Install the package “%s”."), tool,
                    is_glsl ? "spirv-cross" : "spirv-tools");
    } else if (!process) {
        g_propagate_error(error, g_steal_pointer(&failure));
    } else if (!g_subprocess_wait(process, cancellable, error)) {
        g_subprocess_force_exit(process);
    } else if (!g_subprocess_get_successful(process)) {
        explain(process, tool, files[STDERR_FILENO], error);
    } else {
        return dup_contents(files[STDOUT_FILENO], SIZE_MAX);
    }
    return NULL;
}

char *drt_code_dup_text(const DrtCode *code, GBytes *bytes, GCancellable *cancellable,
                        GError **error)
{
    size_t size_bytes;
    const char *data = g_bytes_get_data(bytes, &size_bytes);
    if (!drt_code_is_spirv(code))
        return dup_safe(data, size_bytes);

    /* Files, unlike pipes, have a limit that the kernel enforces. */
    int files[3];
    bool has_files = true;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        has_files &= (files[i] = memfd_create("shader", MFD_CLOEXEC)) >= 0;
    char *text = NULL;
    if (has_files && pwrite(files[STDIN_FILENO], data, size_bytes, 0) == (ssize_t)size_bytes)
        text = run(code, files, cancellable, error);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    _("Cannot hand the shader to its tool: %s"), g_strerror(errno));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (files[i] >= 0)
            close(files[i]);
    }
    return text;
}

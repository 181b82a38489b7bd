/* RADV's thread traces. Mesa 23.2 renamed the variables, and each version passes over the other's.
 */
#include "config.h"

#include "backends/amd/sources.h"

#include <glib/gi18n-lib.h>

#define KINDS "MESA_VK_TRACE"
#define TRIGGER "MESA_VK_TRACE_TRIGGER"
#define FRAME "MESA_VK_TRACE_FRAME"
#define OLD_TRIGGER "RADV_THREAD_TRACE_TRIGGER"
#define OLD_FRAME "RADV_THREAD_TRACE"

#define DATE_PATTERN "_0000.00.00_00.00.00.rgp"

static gboolean has_new_kind(GStrv environment)
{
    const char *kinds = g_environ_getenv(environment, KINDS);
    return kinds && strstr(kinds, "rgp");
}

static gboolean is_set_up(GStrv environment)
{
    return has_new_kind(environment) || g_environ_getenv(environment, OLD_FRAME) ||
           g_environ_getenv(environment, OLD_TRIGGER);
}

static const char *get_trigger_path(GStrv environment)
{
    const char *path = has_new_kind(environment) ? g_environ_getenv(environment, TRIGGER) : NULL;
    return path ? path : g_environ_getenv(environment, OLD_TRIGGER);
}

static GStrv prepare(GStrv environment, const char *trigger_path, uint32_t frame)
{
    const char *others = g_environ_getenv(environment, KINDS);
    g_autofree char *kinds = g_strjoin(",", "rgp", others && *others ? others : NULL, NULL);
    if (!has_new_kind(environment))
        environment = g_environ_setenv(environment, KINDS, kinds, TRUE);
    environment = g_environ_setenv(environment, TRIGGER, trigger_path, TRUE);
    environment = g_environ_setenv(environment, OLD_TRIGGER, trigger_path, TRUE);
    /* With it, Mesa heeds no trigger. */
    environment = g_environ_unsetenv(environment, "MESA_VK_TRACE_PER_SUBMIT");
    /* The file names the peak clock whatever the level, and its cycles are turned into time. */
    environment = g_environ_setenv(environment, "RADV_PROFILE_PSTATE", "peak", FALSE);
    if (frame < 2)
        return environment;
    /* Both name the present after which the trace begins, but Mesa 22.3 counts from 0 and Mesa 25.0
     * from 1. The first versions with the new name still count from 0, and are a frame late. */
    g_autofree char *number = g_strdup_printf("%u", frame - 1);
    g_autofree char *old_number = g_strdup_printf("%u", frame - 2);
    environment = g_environ_setenv(environment, FRAME, number, TRUE);
    return g_environ_setenv(environment, OLD_FRAME, old_number, TRUE);
}

static gboolean serves(const DrtStreamDescription *stream)
{
    return g_str_equal(stream->api, "Vulkan") && strcasestr(stream->driver, "radv");
}

static void add_last_part(GStrvBuilder *names, const char *path)
{
    const char *slash = strrchr(path, '/') ?: strrchr(path, '\\');
    g_strv_builder_add(names, slash ? slash + 1 : path);
}

static GStrv list_process_names(pid_t pid, GStrv environment)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *command_path = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *link_path = g_strdup_printf("/proc/%d/exe", pid);
    g_autofree char *file = g_file_read_link(link_path, NULL);
    g_autofree char *command = NULL;
    const char *given = g_environ_getenv(environment, "MESA_PROCESS_NAME");
    if (g_file_get_contents(command_path, &command, NULL, NULL) && *command)
        add_last_part(names, command);
    /* Mesa takes this for a program that puts its arguments into argv[0]. */
    if (file && command && g_str_has_prefix(command, file))
        add_last_part(names, file);
    if (given)
        g_strv_builder_add(names, given);
    return g_strv_builder_end(names);
}

char *drt_rgp_dup_process_name(const char *file_name)
{
    const size_t length = strlen(file_name);
    if (length <= strlen(DATE_PATTERN))
        return NULL;
    const char *date = file_name + length - strlen(DATE_PATTERN);
    for (size_t i = 0; date[i]; i++) {
        if (DATE_PATTERN[i] == '0' ? !g_ascii_isdigit(date[i]) : date[i] != DATE_PATTERN[i])
            return NULL;
    }
    return g_strndup(file_name, date - file_name);
}

const DrtTracer drt_radv_tracer = {
    .folder = "/tmp",
    .api = "vulkan",
    .driver = "radv",
    .prepare = prepare,
    .is_set_up = is_set_up,
    .get_trigger_path = get_trigger_path,
    .serves = serves,
    .list_process_names = list_process_names,
    .dup_process_name = drt_rgp_dup_process_name,
    .scope = N_("Thread traces need Vulkan on an AMD GPU, with Mesa’s driver RADV."),
    .cost = N_("While RADV is set up for thread traces, it offers no hardware counters for each "
               "draw (hw.*). Record those in a run of their own."),
    .no_file =
        N_("RADV says why in the program’s output. Its buffer may be too small even after it tried "
           "larger ones: set RADV_THREAD_TRACE_INSTRUCTION_TIMING=false, or a "
           "RADV_THREAD_TRACE_BUFFER_SIZE in bytes. Or it could not hold the GPU’s clocks: close "
           "other profilers, or write profile_peak to power_dpm_force_performance_level. Or /tmp "
           "cannot be written."),
    .too_new_or_old = N_("RADV traces no GPU before GCN 3, and none that is too new for this Mesa. "
                         "Update Mesa. To trace on a second GPU, make it the only one with "
                         "MESA_VK_DEVICE_SELECT=VENDOR:DEVICE! in the environment."),
    .program_abort = N_("RADV does that when it is set up for thread traces on a GPU that it "
                        "cannot trace: one before GCN 3, or one too new for this Mesa. Record "
                        "without thread traces, or update Mesa."),
};

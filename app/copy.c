/* drawtime copy */
#include "config.h"

#include "app/cli.h"
#include "app/range.h"
#include "app/task.h"
#include "engine/session/copy.h"

#include <glib/gi18n.h>

static bool is_damage(const GError *error)
{
    return g_error_matches(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_CUT_SHORT) ||
           g_error_matches(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED);
}

static bool is_damaged(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(path, &error);
    return !session && is_damage(error);
}

static int salvage(const char *cut_path, const char *path, const DrtCopyOptions *options,
                   DrtTask *task)
{
    g_autoptr(GError) error = NULL;
    drt_task_begin(task, _("Copying"));
    drt_session_salvage(cut_path, path, options, task->cancellable, &error);
    drt_task_end(task);
    if (is_damage(error)) {
        drt_cli_say(_("Too little of the session is intact to save. Copy it again from its source, "
                      "or record a new one."));
        return DRT_EXIT_ERROR;
    }
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    drt_cli_say(_("The session is damaged or cut short. The copy holds what was intact."));
    return EXIT_SUCCESS;
}

int drt_verb_copy(const DrtVerb *verb, int argc, char **argv)
{
    g_autofree char *path = NULL;
    g_autofree char *stream_text = NULL;
    g_auto(DrtRangeOptions) range = {0};
    gboolean without_shaders = FALSE;
    gboolean force = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("Write the copy to this file"),
         N_("FILE")},
        drt_cli_force_option(&force),
        {"no-shaders", 0, 0, G_OPTION_ARG_NONE, &without_shaders,
         N_("Leave out shader code, and what the driver made of it")},
        drt_cli_stream_option(&stream_text),
        drt_range_frames_option(&range),
        drt_range_seconds_option(&range),
        G_OPTION_ENTRY_NULL,
    };
    char **files = drt_cli_parse(verb, entries, FALSE, argc, argv);
    if (!files || !drt_cli_check_session_name(path))
        return DRT_EXIT_ERROR;
    if (!path) {
        drt_cli_say(_("The copy has no name. Add -o FILE."));
        return DRT_EXIT_ERROR;
    }
    DrtTask task;
    DrtCopyOptions options = {.without_shaders = without_shaders, force, drt_task_progress, &task};
    const bool is_whole = !stream_text && !range.frames && !range.seconds;
    if (is_whole && g_strv_length(files) == 1 && is_damaged(files[0]))
        return salvage(files[0], path, &options, &task);
    g_autoptr(DrtSession) session = drt_cli_open_session(verb, files, stream_text, &options.stream);
    uint32_t count;
    if (!session ||
        !drt_range_options_resolve(&range, session, options.stream, &options.first_frame, &count))
        return DRT_EXIT_ERROR;

    if (count != UINT32_MAX || options.stream) {
        const DrtStream *stream = drt_cli_get_stream(session, options.stream);
        options.stream = stream->id;
        options.frame_count = MIN(count, drt_frame_list_get_length(stream->frames));
    }
    g_autoptr(GError) error = NULL;
    drt_task_begin(&task, _("Copying"));
    drt_session_save_copy(session, path, &options, task.cancellable, &error);
    drt_task_end(&task);
    if (is_whole && is_damage(error))
        return salvage(files[0], path, &options, &task);
    return drt_cli_say_error(error) ? DRT_EXIT_ERROR : EXIT_SUCCESS;
}

#include "config.h"

#include "ui/session-status.h"

#include "engine/analysis/report.h"
#include "engine/analysis/units.h"
#include "engine/record/apis.h"

#include <glib/gi18n.h>

static void add_sentence(GString *text, const char *sentence)
{
    if (sentence && !strstr(text->str, sentence))
        g_string_append_printf(text, "%s%s", text->len ? " " : "", sentence);
}

static gboolean ended_badly(const DrtSessionInfo *info)
{
    return info->state == DRT_SESSION_INTERRUPTED || info->ending == DRT_ENDING_SIGNALED ||
           info->ending == DRT_ENDING_DISK_FULL || info->ending == DRT_ENDING_FAILED ||
           (info->ending == DRT_ENDING_EXITED && info->status != 0);
}

static char *dup_warning(DrtDocument *document)
{
    DrtRecorder *recorder = drt_document_get_recorder(document);
    const DrtSessionInfo *info = drt_document_get_info(document);
    const GError *error = drt_document_get_error(document);
    g_autofree char *ending = recorder            ? drt_recorder_dup_exit_text(recorder)
                              : ended_badly(info) ? drt_describe_ending(info)
                                                  : NULL;
    GString *text = g_string_new(error ? error->message : NULL);
    add_sentence(text, ending);
    if (ending && info->state != DRT_SESSION_INTERRUPTED)
        add_sentence(text, _("The frames up to then are saved."));
    if (drt_stream_has_only_counters(drt_document_get_stream(document)) && !*info->imported_from)
        add_sentence(text, _("This program was started without the agent, so there are only "
                             "counters. For frames and draws, launch it from the start page, with "
                             "“drawtime run” or with the Steam launch option."));
    if (drt_document_get_stream(document)->dropped_events > 0)
        add_sentence(text, _("Recording could not keep up, so some events were dropped; the "
                             "timeline shows the gaps. A coarser mode makes fewer events."));
    return g_string_free(text, FALSE);
}

static const char *get_failure_title(DrtDocument *document, const GError *error)
{
    DrtRecorder *recorder = drt_document_get_recorder(document);
    if (!recorder)
        return g_error_matches(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_A_SESSION)
                   ? _("Not a Session or a Log")
                   : _("Cannot Open the Session");

    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    if (drt_document_get_recipe(document)->kind == DRT_TARGET_ATTACH &&
        !g_error_matches(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK))
        return _("Cannot Attach");
    if (status->exit_signal && !status->quit)
        return _("The Program Crashed");
    return g_error_matches(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_NO_WORK)
               ? _("No GPU Work Was Seen")
               : _("Recording Failed");
}

static char *dup_failure(DrtDocument *document, const GError *error)
{
    DrtRecorder *recorder = drt_document_get_recorder(document);
    g_autofree char *ending = recorder ? drt_recorder_dup_exit_text(recorder) : NULL;
    GString *text = g_string_new(ending);
    add_sentence(text, error->message);
    return g_string_free(text, FALSE);
}

static gboolean is_before_the_beginning(DrtDocument *document)
{
    DrtRecorder *recorder = drt_document_get_recorder(document);
    const DrtRecorderStatus *status = recorder ? drt_recorder_get_status(recorder) : NULL;
    return status && status->state < DRT_RECORDER_FINISHING &&
           (status->pid == 0 || status->delay_left_ns > 0 ||
            drt_document_get_recipe(document)->kind == DRT_TARGET_ATTACH);
}

static DrtSessionStatus describe_waiting(DrtDocument *document)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(drt_document_get_recorder(document));
    const DrtRecipe *recipe = drt_document_get_recipe(document);
    g_autofree char *name = g_filename_display_name(recipe->launch->program);
    DrtSessionStatus waiting = {DRT_STATUS_WAITING};
    if (status->pid == 0 && !status->is_connecting && recipe->kind == DRT_TARGET_AWAIT) {
        waiting.title = _("Waiting for the Program");
        waiting.text =
            *name ? g_strdup_printf(_("Start “%s” with the Steam launch option or with “drawtime "
                                      "run”. It is recorded from its first frame."),
                                    name)
                  : g_strdup(_("Start a program with the Steam launch option or with “drawtime "
                               "run”. It is recorded from its first frame."));
    } else if (status->pid == 0) {
        waiting.title = _("Connecting…");
        waiting.text = g_strdup(recipe->machine ? drt_machine_get_host(recipe->machine) : "");
    } else if (status->delay_left_ns == DRT_DELAY_UNTIL_START) {
        waiting.title = _("Ready to Start");
        waiting.text =
            g_strdup(_("The program is running, and nothing is measured yet. Start here, "
                       "with the shortcut, or with “drawtime trigger start”."));
    } else if (status->delay_left_ns > 0) {
        waiting.title = _("Waiting to Start");
        waiting.text = g_strdup_printf(_("Recording begins in %d s."),
                                       (int)(status->delay_left_ns / 1000000000) + 1);
    } else {
        waiting.title = _("Attached");
        waiting.text = g_strdup(status->counters_only
                                    ? _("The first counters are on their way.")
                                    : _("The program has finished no GPU work since. If it is "
                                        "paused or minimised, let it draw."));
    }
    return waiting;
}

DrtSessionStatus drt_session_status_of(DrtDocument *document)
{
    const GError *error = drt_document_get_error(document);
    const DrtStream *stream = drt_document_get_stream(document);
    const DrtSessionInfo *info = drt_document_get_info(document);

    if (drt_document_has_work(document))
        return (DrtSessionStatus){DRT_STATUS_READY, NULL, dup_warning(document)};
    if (error)
        return (DrtSessionStatus){DRT_STATUS_FAILED, get_failure_title(document, error),
                                  dup_failure(document, error)};
    if (is_before_the_beginning(document))
        return describe_waiting(document);
    g_autofree char *apis = drt_apis_dup_names();
    if (drt_document_is_recording(document))
        return (DrtSessionStatus){
            DRT_STATUS_WAITING, _("Waiting for the First Frame"),
            stream
                ? g_strdup(_("The program has opened a device, but has finished no GPU work yet."))
                : g_strdup_printf(_("The program is running, but has not used %s yet."), apis)};
    if (!info || info->state == DRT_SESSION_RECORDING)
        return (DrtSessionStatus){DRT_STATUS_WAITING, _("Opening…"), g_strdup("")};

    g_autofree char *ending = drt_describe_ending(info);
    return (DrtSessionStatus){
        DRT_STATUS_FAILED, _("No Frames"),
        g_strdup_printf(_("The recording ended before any GPU work was finished. %s Record again, "
                          "and let the program draw for a moment."),
                        ending)};
}

#include "config.h"

#include "engine/record/greeting.h"

#include "engine/record/error.h"
#include "engine/record/process.h"

#include <glib/gi18n-lib.h>

void drt_append_greeting(GByteArray *to, DrtPurpose purpose)
{
    const DrtGreetingMessage greeting = {DRT_WIRE_MAGIC, DRT_WIRE_VERSION, purpose};
    drt_append_message(to, DRT_MESSAGE_GREETING, &greeting, sizeof greeting);
}

GError *drt_attach_error_new(pid_t pid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *name = drt_process_dup_name(pid);
    return *name ? g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_ATTACH,
                               _("Cannot attach to %d (%s): %s"), pid, name, reason)
                 : g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_ATTACH,
                               _("Cannot attach to %d: %s"), pid, reason);
}

GError *drt_attach_error_new_refused(pid_t pid, const DrtRefusalMessage *refusal)
{
    if (!refusal || refusal->magic != DRT_WIRE_MAGIC)
        return drt_attach_error_new(pid, _("what it answered is not what an agent says. Start it "
                                           "again, and check it for memory errors."));
    if (refusal->version != DRT_WIRE_VERSION)
        return drt_attach_error_new(
            pid,
            _("its agent is from another version of Drawtime (protocol %u, not %u). Start it again "
              "with this version's \"drawtime run\", or attach with that version."),
            refusal->version, DRT_WIRE_VERSION);
    if (refusal->reason == DRT_REFUSED_BUSY)
        return drt_attach_error_new(pid,
                                    _("another profiler is recording it. Stop that recording "
                                      "first, such as with \"drawtime trigger stop --pid %d\"."),
                                    pid);
    if (refusal->reason == DRT_REFUSED_USER)
        return drt_attach_error_new(pid,
                                    _("it belongs to another user. Run Drawtime as that user."));
    return drt_attach_error_new(pid, _("its agent could not make sense of what Drawtime sent, and "
                                       "is dormant again. Report this as a fault in Drawtime."));
}

GError *drt_attach_error_new_silent(pid_t pid)
{
    return drt_attach_error_new(pid, _("its agent does not answer. If the program is paused, as by "
                                       "Ctrl+Z or a debugger, let it go on."));
}

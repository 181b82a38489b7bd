/* Another machine, reached through the user's own ssh, which runs "drawtime serve" there.
 *
 * Each function does there what its namesake does here. A NULL machine is this one, so callers
 * need no second path. Connections are made when they are needed and kept for the next request
 * until the last reference goes, so keep the machine for as long as the user works with it: a
 * password is then asked for as seldom as can be. Nothing that comes back is trusted.
 *
 * Errors are DRT_RECORD_ERRORs that are ready to be shown, or G_IO_ERROR_CANCELLED. Cancellables
 * may be NULL. Any thread, except as the namesakes say. */
#pragma once

#include "engine/doctor/doctor.h"
#include "engine/record/discovery.h"
#include "engine/record/recorder.h"
#include "engine/record/survey.h"

typedef struct DrtMachine DrtMachine;

/* "deck", "deck@192.0.2.7" or "deck:2222", as typed. It only checks the spelling. */
DrtMachine *drt_machine_new(const char *host, GError **error);
/* Both take NULL. */
DrtMachine *drt_machine_ref(DrtMachine *self);
void drt_machine_unref(DrtMachine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtMachine, drt_machine_unref)

const char *drt_machine_get_host(const DrtMachine *self);

/* These block. */
GPtrArray *drt_machine_discover(DrtMachine *self, GCancellable *cancellable, GError **error);
GPtrArray *drt_machine_examine(DrtMachine *self, GCancellable *cancellable, GError **error);
gboolean drt_machine_trigger(DrtMachine *self, DrtTrigger trigger, const char *text, pid_t pid,
                             DrtTriggerResult *result, GError **error);
/* As drt_survey_new_for(), with the formulas of this machine's user. */
DrtSurvey *drt_machine_survey(DrtMachine *self, const char *request, const char *const *variables,
                              GCancellable *cancellable, GError **error);
GArray *drt_machine_plan(DrtMachine *self, const DrtSurvey *survey, const char *request,
                         GCancellable *cancellable, GError **error);

/* These do not. */

/* As drt_discovery_new(). If the machine cannot be reached, the list is empty and stays so, and
 * drt_discovery_get_error() says why. */
DrtDiscovery *drt_machine_watch(DrtMachine *self);

/* The session is a file on this machine, and live. For another machine only a fault of that file
 * is known at once: the rest is the recorder's error when it finishes, with the code that it would
 * have had here. Output is always captured, and a launch's folder and environment are on top of
 * those of a login there. */
DrtRecorder *drt_machine_record(DrtMachine *self, const DrtTarget *target,
                                const DrtRecorderOptions *options, GError **error);

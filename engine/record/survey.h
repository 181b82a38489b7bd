/* What counters this machine offers, and why not the rest, with no program running.
 *
 * The drivers are asked by a separate program, so one that crashes or hangs costs only its own
 * counters. Making a survey and planning take up to seconds, so a window calls them on a worker
 * thread. A survey never changes, and any number of threads may use it.
 *
 * A request is as in engine/counters/choice.h: what DrtLaunch.counters holds. */
#pragma once

#include "engine/record/apis.h"
#include "engine/record/gpu.h"
#include "engine/session/formula-files.h"

#include <gio/gio.h>

typedef struct {
    char *name;   /* in valid UTF-8, as all text here */
    char *driver; /* the API's: "radv Mesa 25.0.7" */
    DrtGpu *gpu;
    /* Compiled, with the shipped formulas and the user's. It also holds the counters that Drawtime
     * knows from other devices, each with the reason why this one lacks it. */
    DrtCatalogue *catalogue;
    GPtrArray *notes;  /* sentences on whole kinds of counters that it lacks */
    const DrtApi *api; /* NULL for another machine's */
    guint index;       /* among that API's devices */
} DrtSurveyDevice;

typedef struct {
    GPtrArray *devices; /* of DrtSurveyDevice, one API's after another's; may be empty */
    /* All devices' counters together, for choosing before it is known which device the program
     * will use. A counter is available here if it is on any of them. */
    DrtCatalogue *catalogue;
    GPtrArray *notes; /* sentences on what kept the survey from being complete */
    GStrv variables;
    /* The one of those notes that asks for a file (see source-data.h), or NULL. Another machine's
     * survey has none, since the file is needed there. */
    const char *file_note;
} DrtSurvey;

/* `variables` are "NAME=value" on top of ours, as a launch's environment; it may be NULL, and so
 * may the cancellable. It never fails: a cancelled survey is only incomplete. Given a request, it
 * is quicker and enough to check that: slow sources that it does not name are taken on trust. */
DrtSurvey *drt_survey_new_for(const char *request, const char *const *variables,
                              GCancellable *cancellable);
/* With no device and no counter yet, to be filled in. It notes the formula files' faults. */
DrtSurvey *drt_survey_new_empty(const char *const *variables, const DrtFormulaFiles *formulas);
DrtSurvey *drt_survey_ref(DrtSurvey *self);
void drt_survey_unref(DrtSurvey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtSurvey, drt_survey_unref)

/* Quick. Fails with DRT_RECORD_ERROR_INVALID, naming near matches, if an item means nothing on any
 * device. A counter that is known but unavailable is no error. */
gboolean drt_survey_check(const DrtSurvey *self, const char *request, GError **error);

/* What a request comes to on one device. */
typedef struct {
    /* Over how many frames the discrete counters take turns: 0 if none is chosen. */
    uint32_t pass_count;
    /* Ids of available counters that would not be collected: a discrete one that alone needs
     * several passes, or a streaming one for which the hardware has no room left. */
    GPtrArray *left_out;
} DrtPlan;

/* An array of so many DrtPlans, to be filled in. */
GArray *drt_plans_new(guint count);

/* An array with a DrtPlan for each of the survey's devices, or NULL if a driver did not answer. */
GArray *drt_survey_plan(const DrtSurvey *self, const char *request, GCancellable *cancellable,
                        GError **error);

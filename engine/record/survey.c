#include "config.h"

#include "engine/record/survey.h"

#include "engine/record/backends.h"
#include "engine/record/error.h"
#include "engine/record/near-matches.h"
#include "engine/record/probe.h"
#include "engine/record/source-set.h"
#include "engine/session/formula-files.h"
#include "engine/session/language.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const DrtSource *batch;
    const DrtGpu *gpu;
    DrtSourceSet *set; /* closed */
} Answer;

typedef struct {
    const DrtFormulaFiles *formulas;
    const char *request; /* or NULL for everything */
    DrtSurvey *survey;
    GArray *answers;
} Job;

static void free_device(gpointer data)
{
    DrtSurveyDevice *device = data;
    g_free(device->name);
    g_free(device->driver);
    drt_gpu_free(device->gpu);
    drt_catalogue_free(device->catalogue);
    g_ptr_array_unref(device->notes);
    g_free(device);
}

/* A source without a table of its own has no counter to carry the reason. */
static void note_failure(DrtSurvey *self, const DrtSourceFailure *failure)
{
    char *note = g_utf8_make_valid(failure->reason, -1);
    if (g_ptr_array_find_with_equal_func(self->notes, note, g_str_equal, NULL)) {
        g_free(note);
        return;
    }
    g_ptr_array_add(self->notes, note);
    if (failure->needs_file)
        self->file_note = note;
}

static void clear_answer(gpointer data)
{
    drt_source_set_free(((Answer *)data)->set);
}

/* A GPU comes up once for each API, and a source may take a second to open. */
static const DrtSourceSet *ask(const Job *job, const DrtSource *batch, const DrtGpu *gpu)
{
    for (guint i = 0; i < job->answers->len; i++) {
        const Answer *answer = &g_array_index(job->answers, Answer, i);
        if (answer->batch == batch && drt_gpu_is_same(answer->gpu, gpu))
            return answer->set;
    }
    Answer answer = {batch, gpu, drt_source_set_open(batch, gpu, 0)};
    drt_source_set_close(answer.set);
    g_array_append_val(job->answers, answer);
    return answer.set;
}

static void add_offer(const Job *job, DrtSurveyDevice *device, const DrtSource *batch)
{
    const DrtSourceSet *set = ask(job, batch, device->gpu);
    drt_offer_add_to(&set->offer, device->catalogue);
    drt_offer_add_to(&set->offer, job->survey->catalogue);
    if (batch && batch->table.count == 0 && set->offer.failures->len > 0)
        note_failure(job->survey, &g_array_index(set->offer.failures, DrtSourceFailure, 0));
}

static gboolean is_needed(const Job *job, const DrtSurveyDevice *device, const DrtSource *batch)
{
    if (!job->request || batch->batch->get_formulas)
        return TRUE;
    g_autoptr(DrtCatalogue) presumed = drt_catalogue_new();
    drt_catalogue_add_all(presumed, device->catalogue);
    drt_source_add_presumed(batch, presumed);
    drt_formula_files_apply(job->formulas, presumed);
    return drt_request_needs_source(job->request, presumed, batch);
}

static DrtSurveyDevice *survey_device(const Job *job, const DrtApi *api, guint index,
                                      DrtProbedDevice *probed)
{
    const DrtBackends *backends = drt_backends_get();
    DrtSurveyDevice *device = g_new(DrtSurveyDevice, 1);
    *device = (DrtSurveyDevice){
        g_strdup(probed->name),
        g_strdup(probed->driver),
        drt_gpu_find(backends->root, &probed->message),
        drt_catalogue_new(),
        g_ptr_array_ref(probed->notes),
        api,
        index,
    };
    drt_catalogue_add_all(device->catalogue, probed->counters);
    drt_catalogue_add_all(job->survey->catalogue, probed->counters);
    add_offer(job, device, NULL);
    drt_sources_add_foreign(device->gpu, device->catalogue);
    for (const DrtSource *const *source = backends->sources; *source; source++) {
        if (!(*source)->batch || !drt_source_serves(*source, device->gpu))
            continue;
        if (is_needed(job, device, *source)) {
            add_offer(job, device, *source);
        } else {
            drt_source_add_presumed(*source, device->catalogue);
            drt_source_add_presumed(*source, job->survey->catalogue);
        }
    }
    drt_formula_files_apply(job->formulas, device->catalogue);
    return device;
}

DrtSurvey *drt_survey_new_empty(const char *const *variables, const DrtFormulaFiles *formulas)
{
    DrtSurvey *self = g_atomic_rc_box_new(DrtSurvey);
    *self = (DrtSurvey){
        g_ptr_array_new_with_free_func(free_device),
        drt_catalogue_new(),
        g_ptr_array_new_with_free_func(g_free),
        g_strdupv((GStrv)variables),
    };
    for (const char *const *text = formulas->errors; *text; text++)
        g_ptr_array_add(self->notes, g_utf8_make_valid(*text, -1));
    return self;
}

static void survey_api(const Job *job, const DrtApi *api, GCancellable *cancellable)
{
    DrtSurvey *self = job->survey;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) probed = drt_probe_run(api, (const char *const *)self->variables, NULL,
                                                self->notes, cancellable, &error);
    if (error)
        g_ptr_array_add(self->notes, g_utf8_make_valid(error->message, -1));
    for (guint i = 0; i < probed->len && !g_cancellable_is_cancelled(cancellable); i++)
        g_ptr_array_add(self->devices, survey_device(job, api, i, probed->pdata[i]));
}

DrtSurvey *drt_survey_new_for(const char *request, const char *const *variables,
                              GCancellable *cancellable)
{
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    DrtSurvey *self = drt_survey_new_empty(variables, formulas);
    g_autoptr(GArray) answers = g_array_new(FALSE, FALSE, sizeof(Answer));
    g_array_set_clear_func(answers, clear_answer);
    const Job job = {formulas, request, self, answers};
    for (const DrtApi *const *api = drt_apis_get(); *api; api++)
        survey_api(&job, *api, cancellable);

    /* What needs no GPU, and then whatever no device has a better word on. */
    g_autoptr(DrtGpu) none = drt_gpu_find(drt_backends_get()->root, &(DrtStreamMessage){0});
    g_autoptr(DrtSourceSet) set = drt_source_set_open(NULL, none, 0);
    drt_offer_add_to(&set->offer, self->catalogue);
    drt_sources_add_foreign(none, self->catalogue);
    drt_formula_files_apply(formulas, self->catalogue);
    return self;
}

DrtSurvey *drt_survey_ref(DrtSurvey *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear_survey(gpointer data)
{
    DrtSurvey *self = data;
    g_ptr_array_unref(self->devices);
    drt_catalogue_free(self->catalogue);
    g_ptr_array_unref(self->notes);
    g_strfreev(self->variables);
}

void drt_survey_unref(DrtSurvey *self)
{
    g_atomic_rc_box_release_full(self, clear_survey);
}

gboolean drt_survey_check(const DrtSurvey *self, const char *request, GError **error)
{
    g_auto(DrtChoice) choice = {0};
    drt_choice_init(&choice, self->catalogue, request);
    if (choice.unknown_count == 0)
        return TRUE;

    g_autofree char *word = g_utf8_make_valid(choice.unknown[0], -1);
    g_autofree char *near = drt_dup_near_matches(self->catalogue, word);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, _("This machine has no counter or set “%s”."), word);
    if (near)
        g_string_append_printf(text, _(" Did you mean %s?"), near);
    for (guint i = 0; i < self->notes->len; i++)
        g_string_append_printf(text, " %s", drt_translate_message(self->notes->pdata[i]));
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID,
                _("%s “drawtime counters” lists them."), text->str);
    return FALSE;
}

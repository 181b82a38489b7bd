#include "config.h"

#include "engine/analysis/compare/comparison.h"

#include "engine/analysis/compare/rows.h"
#include "engine/analysis/compare/warm-up.h"
#include "engine/analysis/threads.h"
#include "engine/session/events.h"
#include "engine/wire/each.h"

#include <math.h>
#include <sys/stat.h>

/* Together, the 5 % of comparisons of like with like in which anything may stand out. */
#define FRAME_TIME_RISK 0.015
static const double risks[DRT_CHANGE_KINDS] = {
    [DRT_CHANGE_FRAME] = 0.005,
    [DRT_CHANGE_PASS] = 0.01,
    [DRT_CHANGE_PIPELINE] = 0.01,
    [DRT_CHANGE_COUNTER] = 0.01,
};

#define NOTABLE_STARVING 0.2

typedef struct {
    DrtComparison result;
    DrtChangeRows rows;
    DrtComparedRun runs[DRT_SIDES][DRT_MAX_SIDE_RUNS];
    GPtrArray *changes;
    GArray *conditions; /* or NULL */
    GArray *notes;
} Comparison;

void drt_comparison_free(DrtComparison *result)
{
    Comparison *self = (Comparison *)result;
    drt_change_rows_clear(&self->rows);
    g_ptr_array_unref(self->changes);
    g_clear_pointer(&self->conditions, g_array_unref);
    g_array_unref(self->notes);
    g_free(self);
}

double drt_change_get_share(const DrtChange *self, double difference)
{
    if (difference == 0 && self->values[DRT_BASELINE] == 0)
        return 0;
    return difference / fabs(self->values[DRT_BASELINE]);
}

static bool is_cost(DrtChangeKind kind)
{
    return kind == DRT_CHANGE_PASS || kind == DRT_CHANGE_PIPELINE;
}

static bool is_whole(const DrtRunChoice *choice)
{
    return choice->first == 0 && choice->count == UINT32_MAX;
}

static bool has_frame_time(const DrtFrameList *frames, uint32_t number)
{
    DrtFrameTime frame = drt_frame_list_get(frames, number);
    return drt_frame_get_time_ns(&frame) != DRT_UNMEASURED;
}

static bool begin_run(DrtRunReading *run, const DrtRunChoice *choice, GError **error)
{
    run->session = choice->session;
    run->stream = choice->stream
                      ? drt_session_get_stream(run->session, choice->stream, error)
                      : drt_session_info_get_default_stream(drt_session_get_info(run->session));
    if (!run->stream) {
        if (!choice->stream)
            g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND,
                        _("%s holds no GPU work to compare. Record the program again."),
                        choice->path);
        return false;
    }
    const DrtFrameList *frames = run->stream->frames;
    uint32_t end = MIN((uint64_t)choice->first + choice->count, drt_frame_list_get_length(frames));
    uint32_t first = MIN(choice->first, end);
    while (first < end && !has_frame_time(frames, first))
        first++;
    while (first < end && !has_frame_time(frames, end - 1))
        end--;
    const bool needs_frames = drt_frame_list_get_length(frames) && !run->stream->has_waves;
    if (first == end && (!is_whole(choice) || needs_frames)) {
        g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND,
                    is_whole(choice)
                        ? _("%s has no whole frame to compare. Record for longer.")
                        : _("The range of %s has no whole frame to compare. Choose a longer one."),
                    choice->path);
        return false;
    }
    run->about = (DrtComparedRun){choice->path, run->stream->id, first, end - first,
                                  .has_waves = run->stream->has_waves};
    return true;
}

/* A run that counted twice would make the runs seem to agree. */
static bool is_repeated(const DrtRunReading *run, GError **error)
{
    struct stat own, other;
    for (const DrtRunReading *earlier = run - run->number; earlier < run; earlier++) {
        if (earlier->stream->id == run->stream->id && earlier->about.first == run->about.first &&
            earlier->about.count == run->about.count && stat(run->about.path, &own) == 0 &&
            stat(earlier->about.path, &other) == 0 && own.st_dev == other.st_dev &&
            own.st_ino == other.st_ino) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                        _("%s is on one side twice. Give each run once."), run->about.path);
            return true;
        }
    }
    return false;
}

/* All runs lose the same share, so that they go on showing the same part of the program. */
static void cut_warm_up(DrtRunReading *runs, const bool *are_whole, uint32_t count)
{
    uint32_t most[DRT_SIDES * DRT_MAX_SIDE_RUNS] = {0};
    double share = 0;
    for (uint32_t i = 0; i < count; i++) {
        const DrtComparedRun *about = &runs[i].about;
        if (are_whole[i] && about->count) {
            DrtWarmUp found = drt_find_warm_up(runs[i].stream->frames, about->first, about->count);
            share = MAX(share, (double)found.needed / about->count);
            most[i] = found.most;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        DrtComparedRun *about = &runs[i].about;
        about->warm_up = (uint32_t)MIN(round(share * about->count), most[i]);
        about->first += about->warm_up;
        about->count -= about->warm_up;
    }
}

static bool is_trimmed(const DrtRunReading *run, uint32_t number)
{
    return drt_frame_list_get(run->stream->frames, number).flags & DRT_FRAME_TRIMMED;
}

/* The earlier stretches that a flight recording keeps are its hitches, which are not typical. */
static void find_kept(DrtRunReading *run)
{
    uint32_t end = run->about.first + run->about.count;
    while (end > run->about.first && is_trimmed(run, end - 1))
        end--;
    run->kept_first = run->stream->trim_count ? end : run->about.first;
    while (run->kept_first > run->about.first && !is_trimmed(run, run->kept_first - 1))
        run->kept_first--;
    run->kept_count = end - run->kept_first;
}

static void read_starving(DrtChangeRows *rows, const DrtRunReading *run)
{
    DrtThreadTime threads[DRT_MAX_THREADS];
    uint32_t count = drt_threads_read(run->session, run->stream, drt_run_get_start_ns(run),
                                      drt_run_get_end_ns(run), rows->pool, threads);
    DRT_FOR_EACH (const DrtThreadTime, thread, threads, count)
        rows->starved = MAX(rows->starved, drt_thread_get_share(thread, thread->waiting_ns));
}

static bool read_run(Comparison *self, DrtRunReading *run, const DrtFormulaFiles *formulas,
                     GError **error)
{
    find_kept(run);
    drt_compare_read_frames(&self->rows, run);
    drt_session_begin(run->session);
    read_starving(&self->rows, run);
    drt_compare_read_costs(&self->rows, run);
    drt_compare_read_waves(&self->rows, run);
    bool is_read = drt_compare_read_counters(&self->rows, run, formulas, error);
    self->runs[run->side][run->number] = run->about;
    self->runs[run->side][run->number].path =
        g_string_chunk_insert(self->rows.pool, run->about.path);
    return drt_session_end(run->session, is_read ? error : NULL) && is_read;
}

static void gather_evidence(const DrtChangeRows *rows, DrtChangeRow *row)
{
    const DrtChangeKind kind = row->change.kind;
    const uint64_t measured = is_cost(kind) ? rows->timed_runs[kind] : row->runs;
    for (uint32_t run = 0; run < rows->run_counts[0] + rows->run_counts[1]; run++)
        row->means[run] = measured >> run & 1 ? row->means[run] : NAN;
    /* A program's threads keep each other waiting a little in every run alike. Long waits are for
     * other programs, which come and go. */
    if (!row->is_tally)
        row->evidence.allowance.share += rows->starved * rows->starved;
    row->evidence.wave_count = MIN(row->evidence.wave_count, rows->wave_counts[kind]);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        int count = __builtin_popcountll(measured & drt_change_rows_get_side_mask(rows, side));
        for (uint32_t wave = 0; count && wave < DRT_WAVES; wave++)
            row->evidence.waves[side][wave] /= count;
        for (uint32_t point = 0; count && point < row->change.course_points; point++)
            row->courses[side][point] /= (float)count;
    }
}

static void conclude(const DrtChangeRows *rows, DrtChangeRow *row)
{
    DrtChange *change = &row->change;
    change->difference = row->evidence.values[DRT_CANDIDATE] - row->evidence.values[DRT_BASELINE];
    change->margin = row->evidence.margin;
    change->is_significant = fabs(change->difference) > change->margin;
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        bool has_it = row->runs & drt_change_rows_get_side_mask(rows, side);
        change->values[side] = has_it ? row->evidence.values[side] : NAN;
        change->courses[side] = has_it && change->course_points ? row->courses[side] : NULL;
        if (!has_it)
            change->match = !is_cost(change->kind) ? DRT_MATCH_UNMEASURED
                            : side == DRT_BASELINE ? DRT_MATCH_APPEARED
                                                   : DRT_MATCH_VANISHED;
    }

    DrtChangeRow *pass = row->is_shared ? NULL : drt_change_row_resolve(row->pass);
    change->pass = pass && pass->is_listed ? &pass->change : NULL;
    if (change->pass && change->is_significant && change->difference * change->pass->difference < 0)
        pass->is_mixed = true;
}

/* Timed in other frames, a pipeline may seem to have changed more than the pass that it is a part
 * of. That can be true only where another one went the other way. */
static void weigh(DrtChange *change)
{
    if (!is_cost(change->kind) || !change->is_significant)
        return;
    change->effect_ns = fabs(change->difference);
    const DrtChange *pass = change->pass;
    if (pass && pass->is_significant && !((const DrtChangeRow *)pass)->is_mixed)
        change->effect_ns = MIN(change->effect_ns, pass->effect_ns);
}

static bool is_on_both_sides(const DrtChangeRows *rows, uint64_t runs)
{
    return runs & drt_change_rows_get_side_mask(rows, DRT_BASELINE) &&
           runs & drt_change_rows_get_side_mask(rows, DRT_CANDIDATE);
}

static void judge_kind(Comparison *self, DrtChangeKind kind)
{
    DrtChangeRows *rows = &self->rows;
    if (is_cost(kind) && !is_on_both_sides(rows, rows->timed_runs[kind]))
        return;
    drt_change_rows_match(rows, kind);
    DrtFamily family = {{rows->run_counts[0], rows->run_counts[1]}, FRAME_TIME_RISK};
    const guint first = self->changes->len;
    g_autoptr(GPtrArray) evidence = g_ptr_array_new();
    for (guint i = 0; i < rows->rows[kind]->len; i++) {
        DrtChangeRow *row = rows->rows[kind]->pdata[i];
        if (row->merged_into)
            continue;
        row->is_listed = true;
        g_ptr_array_add(self->changes, row);
        gather_evidence(rows, row);
        if (kind == DRT_CHANGE_FRAME && row == drt_compare_find_figure(rows, DRT_FIGURE_FRAME_TIME))
            drt_judge(&family, &(DrtEvidence *){&row->evidence}, 1);
        else
            g_ptr_array_add(evidence, &row->evidence);
    }
    family.risk = risks[kind];
    family.are_alike = is_cost(kind);
    drt_judge(&family, (DrtEvidence *const *)evidence->pdata, evidence->len);
    for (guint i = first; i < self->changes->len; i++)
        conclude(rows, self->changes->pdata[i]);
    for (guint i = first; i < self->changes->len; i++)
        weigh(self->changes->pdata[i]);
}

static int get_tier(const DrtChange *change)
{
    return (change->is_significant ? 0 : 3) + (is_cost(change->kind)              ? 0
                                               : change->kind == DRT_CHANGE_FRAME ? 1
                                                                                  : 2);
}

static double get_size(const DrtChange *change)
{
    double size = change->effect_ns > 0 ? change->effect_ns : fabs(change->difference);
    if (change->kind == DRT_CHANGE_COUNTER && size > 0)
        size /= MAX(fabs(change->values[0]), fabs(change->values[1]));
    return isnan(size) ? -1 : size;
}

/* The sort is stable, so a pass stays ahead of its pipeline, and the figures keep their order. */
static int compare_changes(const void *first, const void *second)
{
    const DrtChange *a = *(const DrtChange *const *)first;
    const DrtChange *b = *(const DrtChange *const *)second;
    int tiers = get_tier(a) - get_tier(b);
    if (tiers || a->kind == DRT_CHANGE_FRAME)
        return tiers;
    return (get_size(a) < get_size(b)) - (get_size(a) > get_size(b));
}

static void end_note(Comparison *self, DrtSaying *saying)
{
    const char *note = drt_saying_take(saying);
    g_array_append_val(self->notes, note);
}

static void add_notes(Comparison *self, const DrtRunReading *runs, uint32_t count)
{
    const DrtChangeRows *rows = &self->rows;
    g_auto(DrtSaying) saying;
    drt_saying_init(&saying, rows->pool);
    static const char *const untimed[DRT_CHANGE_KINDS] = {
        [DRT_CHANGE_PASS] = N_("Passes are not compared, since one side did not time them."),
        [DRT_CHANGE_PIPELINE] =
            N_("Pipelines are not compared, since one side did not time them after its warm-up. "
               "Record for longer, or in the mode “pipeline”."),
    };
    for (DrtChangeKind kind = DRT_CHANGE_PASS; kind <= DRT_CHANGE_PIPELINE; kind++) {
        if (rows->timed_runs[kind] && !is_on_both_sides(rows, rows->timed_runs[kind])) {
            drt_say(&saying, "%s", _(untimed[kind]));
            end_note(self, &saying);
        }
    }
    if (is_on_both_sides(rows, rows->timed_runs[DRT_CHANGE_PIPELINE]) &&
        rows->wave_counts[DRT_CHANGE_PIPELINE] < DRT_WAVES / 2 && count == DRT_SIDES) {
        drt_say(&saying, _("Few frames timed every pipeline, so little can be said of those. "
                           "Record for longer, or in the mode “pipeline”."));
        end_note(self, &saying);
    }
    if (rows->traced_engines & (rows->traced_engines - 1)) {
        drt_say(&saying, _("The traces cover different numbers of shader engines, so their "
                           "counts of waves are not comparable."));
        end_note(self, &saying);
    }
    if (rows->starved > NOTABLE_STARVING) {
        drt_say(&saying,
                _("A thread waited for a core for %.0f %% of a run, so the intervals are wider. "
                  "Record on a quieter machine, or repeat the runs."),
                rows->starved * 100);
        end_note(self, &saying);
    }
    DRT_FOR_EACH (const DrtRunReading, run, runs, count) {
        g_autofree char *name = g_filename_display_basename(run->about.path);
        if (run->kept_count < run->about.count) {
            drt_say(&saying,
                    _("%s lacks some events: its passes, pipelines and counters are from the "
                      "last frames that it kept whole, %u in all."),
                    name, run->kept_count);
            end_note(self, &saying);
        }
    }
}

static void publish(Comparison *self, const DrtRunReading *runs, uint32_t count)
{
    DrtComparison *result = &self->result;
    g_ptr_array_sort(self->changes, compare_changes);
    result->changes = (const DrtChange *const *)self->changes->pdata;
    result->change_count = self->changes->len;
    for (uint32_t i = 0; i < result->change_count; i++)
        result->significant_count += result->changes[i]->is_significant;
    for (DrtFrameFigure figure = 0; figure < DRT_FIGURES; figure++)
        result->figures[figure] = (const DrtChange *)drt_compare_find_figure(&self->rows, figure);
    for (DrtFrameFigure figure = 0; figure < G_N_ELEMENTS(result->histograms); figure++)
        result->histograms[figure] = drt_compare_bin_frames(runs, count, figure);
    const DrtChange *frame = result->figures[DRT_FIGURE_FRAME_TIME];
    result->busy_cycles =
        frame ? NULL : (const DrtChange *)drt_compare_find_busy_cycles(&self->rows);
    const DrtChange *judge = frame ?: result->busy_cycles;
    if (judge && judge->is_significant)
        result->outcome = judge->difference > 0 ? DRT_OUTCOME_SLOWER : DRT_OUTCOME_FASTER;
    result->conditions = (const DrtCondition *)self->conditions->data;
    result->condition_count = self->conditions->len;
    add_notes(self, runs, count);
    result->notes = (const char *const *)self->notes->data;
    result->note_count = self->notes->len;
}

static void count_runs(const DrtRunChoice *choices, uint32_t count, uint32_t *counts)
{
    for (uint32_t i = 0; i < count; i++)
        counts[choices[i].side]++;
}

bool drt_comparison_check_sides(const DrtRunChoice *choices, uint32_t count, GError **error)
{
    uint32_t counts[DRT_SIDES] = {0};
    count_runs(choices, count, counts);
    if (MIN(counts[0], counts[1]) > 0 && MAX(counts[0], counts[1]) <= DRT_MAX_SIDE_RUNS)
        return true;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                ngettext("The baseline has %u run and the candidate %u. Give each from 1 to %d.",
                         "The baseline has %u runs and the candidate %u. Give each from 1 to %d.",
                         counts[0]),
                counts[0], counts[1], DRT_MAX_SIDE_RUNS);
    return false;
}

DrtComparison *drt_comparison_new(const DrtRunChoice *choices, uint32_t count,
                                  const DrtFormulaFiles *formulas,
                                  void (*progress)(double fraction, void *data),
                                  void *progress_data, GCancellable *cancellable, GError **error)
{
    uint32_t counts[DRT_SIDES] = {0};
    if (!drt_comparison_check_sides(choices, count, error))
        return NULL;
    count_runs(choices, count, counts);
    Comparison *self = g_new0(Comparison, 1);
    g_autoptr(DrtComparison) result = &self->result;
    drt_change_rows_init(&self->rows, counts);
    self->changes = g_ptr_array_new();
    self->notes = g_array_new(FALSE, FALSE, sizeof(const char *));

    g_autofree DrtRunReading *runs = g_new0(DrtRunReading, count);
    bool are_whole[DRT_SIDES * DRT_MAX_SIDE_RUNS] = {0};
    DRT_FOR_EACH (const DrtRunChoice, choice, choices, count) {
        const uint32_t number = result->run_counts[choice->side]++;
        const uint32_t index = number + (choice->side == DRT_CANDIDATE ? counts[DRT_BASELINE] : 0);
        result->runs[choice->side] = self->runs[choice->side];
        runs[index] = (DrtRunReading){.side = choice->side, index, number};
        are_whole[index] = is_whole(choice);
        if (!begin_run(&runs[index], choice, error) || is_repeated(&runs[index], error))
            return NULL;
    }
    cut_warm_up(runs, are_whole, count);
    for (uint32_t i = 0; i < count; i++) {
        if (progress)
            progress((double)i / count, progress_data);
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !read_run(self, &runs[i], formulas, error))
            return NULL;
    }
    for (DrtChangeKind kind = 0; kind < DRT_CHANGE_KINDS; kind++)
        judge_kind(self, kind);
    self->conditions = drt_compare_find_conditions(&self->rows, runs, count, error);
    if (!self->conditions)
        return NULL;
    publish(self, runs, count);
    return g_steal_pointer(&result);
}

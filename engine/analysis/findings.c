/* A check fires on counts wherever it can, since they do not depend on the machine or its load. */
#include "engine/analysis/findings.h"

#include "engine/analysis/compiles.h"
#include "engine/analysis/overdraw.h"
#include "engine/analysis/play.h"
#include "engine/session/outer-frames.h"
#include "engine/session/rows.h"
#include "engine/wire/each.h"

#include <math.h>

/* For a frame. */
#define MANY_BARRIERS 16
#define COSTLY_BARRIERS_SHARE 0.1
#define LONG_GAPS_NS 500000
#define LONG_GAPS_SHARE 0.1
#define MANY_TINY_DRAWS 1000
#define MANY_TINY_SUBMITS 20
#define MANY_REDUNDANT_BINDS 200
#define REDUNDANT_BINDS_SHARE 0.25

#define LONG_COMPILING_NS 4000000
#define FULL_HEAP 0.9

typedef enum {
    CLEAR,
    FOUND,
    UNCHECKED,
} Outcome;

/* Each says its evidence, or why it cannot tell. */
typedef Outcome (*Check)(DrtInquiry *inquiry, const DrtFindingFacts *facts, DrtFinding *finding);

static Outcome give_up(DrtInquiry *inquiry, const char *reason)
{
    drt_say(inquiry->saying, "%s", reason);
    return UNCHECKED;
}

static Outcome lack_commands(DrtInquiry *inquiry, const DrtFindingFacts *facts)
{
    if (facts->commands->sample.is_unusual)
        return give_up(inquiry, _("The detail frames here have far more commands than the "
                                  "others, as while loading. Record for longer."));
    return give_up(inquiry, _("None of these frames lists every command. That takes a detail "
                              "frame of auto mode, or drawcall mode."));
}

/* Gives CLEAR if the submits can be judged. */
static Outcome check_submits_known(DrtInquiry *inquiry, const DrtFindingFacts *facts)
{
    if (inquiry->stream->delimiter == DRT_DELIMITER_SUBMIT)
        return give_up(inquiry, _("Each submit is a frame of its own here, since the program "
                                  "neither presents nor marks its frames."));
    if (!facts->queues->sample.read)
        return give_up(inquiry, _("None of these frames lists its submits. That takes any mode "
                                  "but frame mode."));
    return CLEAR;
}

static DrtText format_mean(double count)
{
    return drt_format_count((uint64_t)llround(count));
}

static int64_t take_share(int64_t time_ns, double share)
{
    return time_ns == DRT_UNMEASURED || isnan(share) ? DRT_UNMEASURED
                                                     : llround((double)time_ns * MIN(share, 1));
}

static Outcome found_in_sample(DrtInquiry *inquiry, DrtFrameSample sample)
{
    if (drt_frame_sample_is_partial(sample))
        drt_say(inquiry->saying, "%s",
                drt_pool_take(inquiry->saying->pool, drt_frame_sample_describe(sample)));
    return FOUND;
}

static Outcome check_barriers(DrtInquiry *inquiry, const DrtFindingFacts *facts,
                              DrtFinding *finding)
{
    if (!facts->commands->is_complete)
        return lack_commands(inquiry, facts);
    const DrtBarriers *barriers = facts->barriers;
    if (!barriers)
        return CLEAR;
    double all = drt_barriers_get_per_frame(barriers, barriers->all.count);
    double draining = drt_barriers_get_per_frame(barriers, barriers->draining.count);
    double share = drt_barriers_get_share(barriers, &barriers->draining);
    if (draining < MANY_BARRIERS &&
        !(draining >= DRT_SOME_BARRIERS && share >= COSTLY_BARRIERS_SHARE))
        return CLEAR;

    finding->stake_ns = take_share(facts->statistics->gpu_busy.mean_ns, share);
    drt_say(inquiry->saying,
            _("%s of the %s barriers in a frame let no later work start until all earlier work "
              "has ended."),
            format_mean(draining).text, format_mean(all).text);
    for (uint32_t i = 0; i < barriers->group_count && !finding->event.track; i++) {
        const DrtBarrierGroup *group = &barriers->groups[i];
        if (!group->drains)
            continue;
        finding->event = group->longest;
        if (*group->from && *group->to)
            drt_say(inquiry->saying, _("The costliest are from %s to %s."), group->from, group->to);
    }
    drt_say(inquiry->saying, _("The overlap that they prevent comes on top of their own time."));
    return found_in_sample(inquiry, barriers->sample);
}

static Outcome check_gaps(DrtInquiry *inquiry, const DrtFindingFacts *facts, DrtFinding *finding)
{
    const DrtQueues *queues = facts->queues;
    if (check_submits_known(inquiry, facts) == UNCHECKED)
        return UNCHECKED;
    /* A submit that waits for the display leaves a gap that costs nothing. */
    int64_t gaps_ns = queues->median_gaps_ns -
                      (facts->bounds->verdict == DRT_BOUND_PRESENT ? facts->bounds->held_ns : 0);
    if (gaps_ns < LONG_GAPS_NS ||
        gaps_ns < take_share(facts->statistics->frame_time.median_ns, LONG_GAPS_SHARE))
        return CLEAR;
    finding->stake_ns = queues->gaps_ns;
    finding->event = queues->after_longest_gap;
    drt_say(inquiry->saying,
            _("Between a frame's %s submits, every queue stands idle for %s. The longest gap is "
              "%s."),
            format_mean(queues->submits).text, drt_format_duration(queues->gaps_ns).text,
            drt_format_duration(queues->longest_gap_ns).text);
    if (facts->bounds->wait_ns >= LONG_GAPS_NS)
        drt_say(inquiry->saying, _("The program also waits %s a frame for the GPU."),
                drt_format_duration(facts->bounds->wait_ns).text);
    return found_in_sample(inquiry, queues->sample);
}

static Outcome check_tiny_draws(DrtInquiry *inquiry, const DrtFindingFacts *facts,
                                DrtFinding *finding)
{
    const DrtCommands *commands = facts->commands;
    if (!commands->is_complete)
        return lack_commands(inquiry, facts);
    if (commands->tiny_draws < MANY_TINY_DRAWS)
        return CLEAR;
    finding->stake_ns =
        MAX(commands->tiny_ns,
            take_share(facts->bounds->recording_ns, commands->tiny_draws / commands->commands));
    finding->event = commands->tiny_pass.event;
    drt_say(inquiry->saying, _("%s of the %s draws in a frame have at most %d vertices."),
            format_mean(commands->tiny_draws).text, format_mean(commands->draws).text,
            DRT_TINY_DRAW_VERTICES);
    if (*commands->tiny_pass.name)
        drt_say(inquiry->saying, _("The pass \"%s\" has the most."), commands->tiny_pass.name);
    return found_in_sample(inquiry, commands->sample);
}

static Outcome check_tiny_submits(DrtInquiry *inquiry, const DrtFindingFacts *facts,
                                  DrtFinding *finding)
{
    const DrtQueues *queues = facts->queues;
    if (check_submits_known(inquiry, facts) == UNCHECKED)
        return UNCHECKED;
    if (queues->tiny_submits < MANY_TINY_SUBMITS)
        return CLEAR;
    finding->stake_ns =
        take_share(facts->bounds->submitting_ns, queues->tiny_submits / queues->submits);
    finding->event = queues->tiny_submit;
    drt_say(inquiry->saying,
            _("%s of the %s submits in a frame hold less than %s, or %d %%, of its GPU work."),
            format_mean(queues->tiny_submits).text, format_mean(queues->submits).text,
            drt_format_duration(DRT_TINY_SUBMIT_NS).text, DRT_TINY_SUBMIT_PERCENT);
    if (facts->bounds->submitting_ns != DRT_UNMEASURED)
        drt_say(inquiry->saying, _("Submitting takes the CPU %s a frame."),
                drt_format_duration(facts->bounds->submitting_ns).text);
    return found_in_sample(inquiry, queues->sample);
}

static Outcome check_binds(DrtInquiry *inquiry, const DrtFindingFacts *facts, DrtFinding *finding)
{
    const DrtCommands *commands = facts->commands;
    if (!commands->is_complete)
        return lack_commands(inquiry, facts);
    if (commands->binds == 0 && commands->draws > 0)
        return give_up(inquiry, _("The session holds no counts of binds."));
    if (commands->redundant_binds <
        MAX(MANY_REDUNDANT_BINDS, commands->binds * REDUNDANT_BINDS_SHARE))
        return CLEAR;
    finding->stake_ns =
        take_share(facts->bounds->recording_ns,
                   commands->redundant_binds / (commands->binds + commands->commands));
    finding->event = commands->redundant_buffer.event;
    drt_say(inquiry->saying,
            _("%s of the %s binds in a frame name the pipeline, descriptor sets or buffers that "
              "are bound already."),
            format_mean(commands->redundant_binds).text, format_mean(commands->binds).text);
    if (*commands->redundant_buffer.name)
        drt_say(inquiry->saying, _("The command buffer \"%s\" has the most."),
                commands->redundant_buffer.name);
    return found_in_sample(inquiry, commands->sample);
}

static Outcome check_overdraw(DrtInquiry *inquiry, const DrtFindingFacts *facts,
                              DrtFinding *finding)
{
    DrtOverdraw overdraw = drt_overdraw_read(inquiry, facts->first, facts->count);
    /* A compute program could not be given that counter. */
    if (!overdraw.sample.read && facts->commands->is_complete && facts->commands->draws == 0)
        return CLEAR;
    if (!overdraw.sample.read)
        return give_up(inquiry, _("That takes the counter \"overdraw\", and a mode that times "
                                  "passes."));
    if (!overdraw.heavy_passes)
        return CLEAR;
    finding->stake_ns = overdraw.excess_ns;
    finding->event = overdraw.event;
    drt_say(inquiry->saying,
            _("The pass \"%s\" shades each pixel %.0f times, and takes %s a frame."),
            drt_names_get_pass(inquiry->names, overdraw.pass)->name, overdraw.ratio,
            drt_format_duration(overdraw.pass_ns).text);
    if (overdraw.heavy_passes > 1)
        drt_say(inquiry->saying, _("In all, %u passes shade each pixel at least %d times."),
                overdraw.heavy_passes, DRT_HEAVY_OVERDRAW);
    return found_in_sample(inquiry, overdraw.sample);
}

/* A program that was launched has made pipelines, so without any the session is an older one. */
static bool has_compiles(const DrtInquiry *inquiry)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        inquiry->session, "SELECT 1 FROM compiles WHERE stream = ? LIMIT 1", inquiry->stream->id);
    return drt_query_step(&query);
}

/* Threads compile side by side, so the frames wait for the one that takes longest. NULL if none
 * takes long. */
static const DrtTrack *find_compiler(const DrtInquiry *inquiry, const DrtBounds *bounds,
                                     const DrtPlay *play, uint32_t count, DrtCompiles *worst)
{
    const DrtStream *stream = inquiry->stream;
    const DrtTrack *found = NULL;
    *worst = (DrtCompiles){0};
    for (uint32_t i = 0; i < bounds->render_thread_count; i++) {
        const DrtTrack *thread = bounds->render_threads[i];
        DrtCompiles compiles = {0};
        for (uint32_t j = 0; thread->number && j < count; j++)
            drt_compiles_add(&compiles, inquiry->session, stream->id, inquiry->names,
                             drt_frame_list_get(stream->frames, play[j].first).start_ns,
                             drt_frame_list_get(stream->frames, play[j].last).end_ns,
                             thread->number);
        if (compiles.total_ns >= LONG_COMPILING_NS && compiles.total_ns > worst->total_ns) {
            *worst = compiles;
            found = thread;
        }
    }
    return found;
}

static Outcome check_compiling(DrtInquiry *inquiry, const DrtFindingFacts *facts,
                               DrtFinding *finding)
{
    const DrtStream *stream = inquiry->stream;
    const DrtBounds *bounds = facts->bounds;
    if (!bounds->render_thread_count)
        return give_up(inquiry, _("The session holds nothing on the program's threads."));
    bool was_running = stream->about.flags & DRT_STREAM_ATTACHED;
    if (!was_running && !stream->trim_count && !has_compiles(inquiry))
        return give_up(inquiry, _("The session holds nothing on compiling."));
    uint32_t first = MAX(facts->first, stream->startup_frames);
    int64_t opening;
    if (!was_running &&
        drt_session_find_opening(inquiry->session, stream, &opening, &(DrtFrame){0}))
        first = MAX(first, opening + DRT_OPENING_FRAMES);
    uint32_t last = MIN(facts->first + facts->count - 1, drt_frame_list_get_latest(stream->frames));
    if (first > last)
        return CLEAR;

    /* Loading screens take longer to find, so they are looked for only where they may matter. */
    DrtCompiles worst;
    const DrtPlay all = {first, last};
    if (!find_compiler(inquiry, bounds, &all, 1, &worst))
        return CLEAR;
    g_autoptr(GArray) play = drt_play_find(inquiry->session, stream, all);
    const DrtTrack *thread =
        find_compiler(inquiry, bounds, (const DrtPlay *)play->data, play->len, &worst);
    if (!thread)
        return CLEAR;
    finding->stake_ns = worst.total_ns / MAX(facts->statistics->frames, 1);
    finding->frame = drt_frame_list_find(stream->frames, worst.longest[0].start_ns);
    drt_say(inquiry->saying, _("From frame %u on, the rendering thread \"%s\" spent %s making %s."),
            g_array_index(play, DrtPlay, 0).first, thread->name,
            drt_format_duration(worst.total_ns).text,
            drt_pool_take(inquiry->saying->pool, drt_compiles_describe(&worst)));
    if (play->len > 1)
        drt_say(inquiry->saying, _("Loading screens are left out."));
    if (worst.cache_hits)
        drt_say(inquiry->saying, _("Hits in the program's cache: %s of %s."),
                drt_format_count(worst.cache_hits).text,
                drt_format_count(worst.cache_hits + worst.cache_misses).text);
    return FOUND;
}

static Outcome check_memory(DrtInquiry *inquiry, const DrtFindingFacts *facts, DrtFinding *finding)
{
    const DrtFrameList *frames = inquiry->stream->frames;
    const DrtHeaps *heaps = facts->heaps;
    if (!heaps || !heaps->count)
        return give_up(inquiry, _("The session holds nothing on memory."));
    if (heaps->count == 1 && heaps->at[0].size_bytes == DRT_UNMEASURED)
        return give_up(inquiry, _("The driver does not say how much memory there is."));
    DrtHeapSummary worst = {.fullness = FULL_HEAP};
    const DrtHeap *fullest = NULL;
    int64_t start_ns = drt_frame_list_get(frames, facts->first).start_ns;
    DRT_FOR_EACH (const DrtHeap, heap, heaps->at, heaps->count) {
        DrtHeapSummary summary = drt_heap_summarise(
            heap, start_ns, drt_frame_list_get(frames, facts->first + facts->count - 1).end_ns);
        /* A software device counts the whole machine's use. */
        if (summary.fullness >= worst.fullness &&
            summary.peak_allocated_bytes >= summary.fullest_used_bytes / 4) {
            worst = summary;
            fullest = heap;
        }
    }
    if (!fullest)
        return CLEAR;
    finding->frame = drt_frame_list_find(frames, MAX(worst.fullest_ns, start_ns));
    drt_say(inquiry->saying,
            worst.has_budget ? _("Heap %u held %s in frame %u: %s of its budget of %s.")
                             : _("Heap %u held %s in frame %u: %s of its size of %s."),
            fullest->number, drt_format_size(worst.fullest_used_bytes).text, finding->frame,
            drt_format_share(worst.fullness).text, drt_format_size(worst.fullest_limit_bytes).text);
    return FOUND;
}

static const struct {
    DrtFindingText text;
    Check check;
} kinds[DRT_FINDING_KINDS] = {
    [DRT_FINDING_BARRIERS] =
        /* Translators: this and the like fill "Not checked for %s." */
    {{"draining-barriers", N_("draining barriers"), N_("Barriers drain the GPU"),
      N_("Name only the stages or kinds of access that need it. Merge neighbouring barriers "
         "into one call, and put independent work between a write and its barrier.")},
     check_barriers},
    [DRT_FINDING_IDLE_GAPS] =
        {{"idle-gaps", N_("idle gaps"), N_("The GPU idles between submits"),
          N_("Do not wait for the GPU inside a frame: read results a frame or two later. Record "
             "ahead, so that the next submit is queued before the last one ends.")},
         check_gaps},
    [DRT_FINDING_TINY_DRAWS] =
        {{"tiny-draws", N_("tiny draws"), N_("Many tiny draws"),
          N_("Batch them into shared buffers, or use instancing or multi-draw indirect.")},
         check_tiny_draws},
    [DRT_FINDING_TINY_SUBMITS] =
        {{"tiny-submits", N_("tiny submits"), N_("Many tiny submits"),
          N_("Gather their work into a few submits or flushes for each queue and frame.")},
         check_tiny_submits},
    [DRT_FINDING_REDUNDANT_BINDS] =
        {{"redundant-binds", N_("redundant binds"), N_("Redundant binds"),
          N_("Remember what each command buffer has bound, and skip the call if it is the same.")},
         check_binds},
    [DRT_FINDING_OVERDRAW] =
        {{"overdraw", N_("overdraw"), N_("Heavy overdraw"),
          N_("Draw opaque things from front to back, or after a depth pre-pass. Draw blended "
             "layers fewer, tighter, or at a lower resolution.")},
         check_overdraw},
    [DRT_FINDING_COMPILING] =
        {{"compiling", N_("compiling during play"), N_("Compiling during play"),
          N_("Create pipelines while loading, or on another thread, and keep what was compiled "
             "between runs, in a pipeline cache or as program binaries. Libraries link quickly "
             "when they are first needed.")},
         check_compiling},
    [DRT_FINDING_MEMORY_BUDGET] =
        {{"memory-budget", N_("the memory budget"), N_("Memory is near its budget"),
          N_("Past the budget, the driver moves memory off the GPU or allocations fail. Free what "
             "is unused, stream textures, and alias render targets.")},
         check_memory},
};

const DrtFindingText *drt_finding_get_text(DrtFindingKind kind)
{
    return &kinds[kind].text;
}

/* Why nothing at all can be checked, or NULL. */
static const char *find_lack(const DrtStream *stream, const DrtFindingFacts *facts)
{
    if (!facts->count || !stream->track_count)
        return _("The session holds nothing of the program's own work.");
    for (uint32_t i = facts->first; i < facts->first + facts->count; i++) {
        if (!(drt_frame_list_get(stream->frames, i).flags & DRT_FRAME_TRIMMED))
            return NULL;
    }
    return _("The recording did not keep the events of these frames.");
}

void drt_findings_find(DrtFindings *self, DrtInquiry *inquiry, const DrtFindingFacts *facts)
{
    *self = (DrtFindings){0};
    const char *lack = find_lack(inquiry->stream, facts);
    for (DrtFindingKind kind = 0; kind < DRT_FINDING_KINDS; kind++) {
        DrtFinding finding = {kind, DRT_UNMEASURED, .frame = DRT_NO_FRAME};
        Outcome outcome =
            lack ? give_up(inquiry, lack) : kinds[kind].check(inquiry, facts, &finding);
        finding.evidence = drt_saying_take(inquiry->saying);
        if (outcome == UNCHECKED)
            self->unchecked[self->unchecked_count++] = (DrtUnchecked){kind, finding.evidence};
        if (outcome != FOUND)
            continue;
        if (finding.event.track)
            finding.frame = finding.event.frame;
        uint32_t place = self->count++;
        for (; place && self->found[place - 1].stake_ns < finding.stake_ns; place--)
            self->found[place] = self->found[place - 1];
        self->found[place] = finding;
    }
}

#include "engine/analysis/bounds.h"

#include "engine/wire/each.h"

#include <math.h>

/* Costs, in the time that one span takes. */
#define BUDGET 1200000.0
#define FRAME_COST 30
#define THREAD_COST 2  /* for each frame */
#define JUMP_COST 2048 /* for each thread: it decodes a block */

#define MIN_PARTS 8
#define CHUNK_FRAMES 256

typedef struct {
    DrtBounds *bounds;
    DrtSession *session;
    const DrtStream *stream;
    DrtFrameFilter filter;
    bool needs_events; /* some frames have lost theirs, and without them only the GPU can show */
    bool *roles;
    DrtActivity *activities;
    uint32_t gpu_frames;
    uint32_t cpu_frames;
    double frame_ns, gpu_ns, own_ns, wait_ns, held_ns, recording_ns, submitting_ns;
} Survey;

static bool is_wanted(const Survey *survey, uint32_t number)
{
    DrtFrameTime frame = drt_frame_list_get(survey->stream->frames, number);
    return drt_filter_get_time_ns(survey->filter, &frame) != DRT_UNMEASURED &&
           !(survey->needs_events && frame.flags & DRT_FRAME_TRIMMED);
}

static void add_frame(Survey *survey, DrtBoundPart *part, uint32_t number,
                      const DrtActivity *activity)
{
    DrtFrameTime frame = drt_frame_list_get(survey->stream->frames, number);
    int64_t time_ns = drt_frame_get_time_ns(&frame);
    part->frames[activity->bound]++;
    survey->bounds->frames[activity->bound]++;
    survey->bounds->time_ns[activity->bound] += time_ns;
    survey->bounds->sample.read++;
    if (activity->gpu_ns != DRT_UNMEASURED) {
        survey->gpu_frames++;
        survey->frame_ns += (double)time_ns;
        survey->gpu_ns += (double)MIN(activity->gpu_ns, time_ns);
    }
    if (activity->thread) {
        survey->cpu_frames++;
        survey->own_ns += (double)drt_activity_get_own_ns(activity, time_ns);
        survey->wait_ns += (double)drt_activity_get_calls(activity, DRT_KIND_CPU_WAIT)->total_ns;
        survey->held_ns += (double)activity->held_ns;
        survey->recording_ns += (double)activity->recording_ns;
        survey->submitting_ns += (double)activity->submitting_ns;
    }
}

/* Returns how many frames it read. */
static uint32_t read_part(Survey *survey, DrtBoundPart *part, uint32_t allowed)
{
    uint32_t read = 0;
    uint32_t end = part->first + part->count;
    for (uint32_t first = part->first; first < end && read < allowed;) {
        if (!is_wanted(survey, first)) {
            first++;
            continue;
        }
        uint32_t count = MIN(MIN(allowed - read, CHUNK_FRAMES), end - first);
        drt_activity_read(survey->session, survey->stream, first, count, survey->activities,
                          survey->roles);
        for (uint32_t i = 0; i < count; i++) {
            if (is_wanted(survey, first + i))
                add_frame(survey, part, first + i, &survey->activities[i]);
        }
        first += count;
        read += count;
    }
    return read;
}

static int64_t get_mean_ns(double sum_ns, uint32_t count)
{
    return count ? llround(sum_ns / count) : DRT_UNMEASURED;
}

static void conclude(const Survey *survey)
{
    DrtBounds *self = survey->bounds;
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++) {
        if (self->time_ns[bound] > self->time_ns[self->verdict])
            self->verdict = bound;
    }
    self->frame_ns = get_mean_ns(survey->frame_ns, survey->gpu_frames);
    self->gpu_ns = get_mean_ns(survey->gpu_ns, survey->gpu_frames);
    self->own_ns = get_mean_ns(survey->own_ns, survey->cpu_frames);
    self->wait_ns = get_mean_ns(survey->wait_ns, survey->cpu_frames);
    self->held_ns = get_mean_ns(survey->held_ns, survey->cpu_frames);
    self->recording_ns = get_mean_ns(survey->recording_ns, survey->cpu_frames);
    self->submitting_ns = get_mean_ns(survey->submitting_ns, survey->cpu_frames);
    for (uint32_t i = 0; i < survey->stream->track_count; i++) {
        if (survey->roles[i + 1] && self->render_thread_count < DRT_MAX_RENDER_THREADS)
            self->render_threads[self->render_thread_count++] = &survey->stream->tracks[i];
    }
}

void drt_bounds_read(DrtBounds *self, DrtSession *session, const DrtStream *stream, uint32_t first,
                     uint32_t count, const DrtFrameStatistics *statistics)
{
    *self = (DrtBounds){DRT_BOUND_UNKNOWN, {0, statistics->frame_time.samples}};
    g_autofree bool *roles = g_new0(bool, stream->track_count + 1);
    g_autofree DrtActivity *activities = g_new(DrtActivity, CHUNK_FRAMES);
    Survey survey = {self, session, stream, statistics->filter, true, roles, activities};
    uint32_t number = first;
    while (number < first + count && !is_wanted(&survey, number))
        number++;
    survey.needs_events = number < first + count;

    double frame_cost = FRAME_COST;
    double jump_cost = 1;
    DRT_FOR_EACH (const DrtTrack, track, stream->tracks, stream->track_count) {
        if (track->kind != DRT_TRACK_THREAD)
            continue;
        frame_cost += THREAD_COST + (double)track->event_count /
                                        MAX(drt_frame_list_get_length(stream->frames), 1);
        jump_cost += (double)MIN(track->event_count / 16, JUMP_COST);
    }
    uint32_t allowed = (uint32_t)(BUDGET / frame_cost) + MIN_PARTS;
    self->part_count = MIN(count, DRT_BOUND_PARTS);
    if (count > allowed) {
        double affordable = BUDGET / 2 / (jump_cost + 3 * frame_cost);
        self->part_count = MIN(self->part_count, (uint32_t)MAX(affordable, MIN_PARTS));
        allowed = MAX(allowed / 2, self->part_count);
    }
    for (uint64_t i = 0, read = 0; i < self->part_count; i++) {
        DrtBoundPart *part = &self->parts[i];
        part->first = first + count * i / self->part_count;
        part->count = first + count * (i + 1) / self->part_count - part->first;
        /* What a part without events leaves unspent goes to the next. */
        read +=
            read_part(&survey, part,
                      count <= allowed ? part->count : allowed * (i + 1) / self->part_count - read);
    }
    conclude(&survey);
}

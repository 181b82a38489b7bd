#include "engine/analysis/queues.h"

#include "engine/session/events.h"

#include <math.h>

/* The frames after a sampled one cost little, since its block is decoded anyway. */
#define RUN_FRAMES 64
#define RUN_EVENTS 16384
/* Past so many, each place costs a block. Half as many are then read twice as far. */
#define LARGE_TRACK_EVENTS 4000000

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    DrtEventRef ref;
    uint32_t place; /* its frame's among those that count, or UINT32_MAX */
} Submit;

typedef struct {
    DrtQueues *queues;
    DrtSession *session;
    const DrtStream *stream;
    DrtFrameFilter filter;
    GArray *submits;
    double frames_ns;
    double busy_ns[DRT_MAX_QUEUES];
} Survey;

/* Returns how many events it has. Frames that do not count still fill the gaps of others. */
static uint64_t read_frame(Survey *survey, uint32_t number)
{
    DrtQueues *self = survey->queues;
    DrtFrameTime frame = drt_frame_list_get(survey->stream->frames, number);
    int64_t time_ns = drt_filter_get_time_ns(survey->filter, &frame);
    bool counts = time_ns != DRT_UNMEASURED && frame.mode != DRT_MODE_FRAME &&
                  !(frame.flags & (DRT_FRAME_INCOMPLETE | DRT_FRAME_TRIMMED));
    uint64_t events = 0;
    for (uint32_t queue = 0; queue < self->queue_count; queue++) {
        const DrtTrack *track = self->queues[queue].track;
        DrtEventCursor cursor = {survey->session, survey->stream->id, track, number,
                                 .is_passing = true};
        for (; drt_event_cursor_next(&cursor); events += cursor.count) {
            for (uint32_t i = 0; i < cursor.count; i++) {
                const DrtEvent *event = &cursor.events[i].event;
                if (event->depth || event->start_ns == DRT_UNMEASURED)
                    continue;
                Submit submit = {event->start_ns,
                                 event->start_ns + event->duration_ns,
                                 {track->id, number, cursor.first_index + i},
                                 counts ? self->sample.read : UINT32_MAX};
                g_array_append_val(survey->submits, submit);
                if (!counts)
                    continue;
                survey->busy_ns[queue] += (double)event->duration_ns;
                self->submits++;
                if (event->duration_ns <
                    MAX(DRT_TINY_SUBMIT_NS, frame.gpu_busy_ns / 100 * DRT_TINY_SUBMIT_PERCENT)) {
                    self->tiny_submits++;
                    self->tiny_submit = submit.ref;
                }
            }
        }
    }
    self->sample.read += counts;
    survey->frames_ns += counts ? (double)time_ns : 0;
    return events;
}

static int compare_starts(const void *a, const void *b)
{
    int64_t a_ns = ((const Submit *)a)->start_ns;
    int64_t b_ns = ((const Submit *)b)->start_ns;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

static void find_gaps(DrtQueues *self, GArray *submits)
{
    g_autofree int64_t *gaps_ns = g_new0(int64_t, self->sample.read);
    g_array_sort(submits, compare_starts);
    const Submit *latest = NULL; /* to end */
    for (uint32_t i = 0; i < submits->len; i++) {
        const Submit *submit = &g_array_index(submits, Submit, i);
        int64_t gap_ns = latest ? submit->start_ns - latest->end_ns : 0;
        if (gap_ns > 0 && submit->place == latest->place && submit->place != UINT32_MAX) {
            gaps_ns[submit->place] += gap_ns;
            if (gap_ns > self->longest_gap_ns) {
                self->longest_gap_ns = gap_ns;
                self->after_longest_gap = submit->ref;
            }
        }
        if (!latest || submit->end_ns > latest->end_ns)
            latest = submit;
    }
    DrtDistribution gaps = drt_distribution_of(gaps_ns, self->sample.read);
    self->gaps_ns = gaps.mean_ns;
    self->median_gaps_ns = gaps.median_ns;
}

static void set_times(DrtQueueTime *queue, int64_t busy_ns, int64_t frame_ns)
{
    queue->busy_ns = busy_ns;
    queue->idle_ns = busy_ns == DRT_UNMEASURED ? DRT_UNMEASURED : MAX(frame_ns - busy_ns, 0);
}

void drt_queues_read(DrtQueues *self, DrtSession *session, const DrtStream *stream, uint32_t first,
                     uint32_t count, const DrtFrameStatistics *statistics, const DrtBounds *bounds)
{
    *self = (DrtQueues){{0, statistics->frame_time.samples}};
    for (uint32_t i = 0; i < stream->track_count && self->queue_count < DRT_MAX_QUEUES; i++) {
        if (stream->tracks[i].kind == DRT_TRACK_QUEUE)
            self->queues[self->queue_count++] =
                (DrtQueueTime){&stream->tracks[i], DRT_UNMEASURED, DRT_UNMEASURED};
    }
    if (!self->queue_count)
        return;

    g_autoptr(GArray) submits = g_array_new(FALSE, FALSE, sizeof(Submit));
    Survey survey = {self, session, stream, statistics->filter, submits};
    g_autoptr(GArray) chosen = drt_frame_sample_choose(session, stream, first, count,
                                                       DRT_MODE_SUBMIT, &(DrtFrameSample){0});
    const uint32_t *numbers = (const uint32_t *)chosen->data;
    uint32_t run_frames = MAX(RUN_FRAMES * RUN_FRAMES / MAX(chosen->len, RUN_FRAMES), 1);
    uint32_t step = 1;
    for (uint32_t i = 0; i < self->queue_count; i++)
        step = self->queues[i].track->event_count > LARGE_TRACK_EVENTS ? 2 : step;
    for (uint32_t i = 0; i < chosen->len; i += step) {
        uint32_t end = i + step < chosen->len ? numbers[i + step] : first + count;
        uint64_t events = 0;
        for (uint32_t number = numbers[i];
             number < MIN(end, numbers[i] + run_frames * step) && events < RUN_EVENTS * step;
             number++)
            events += read_frame(&survey, number);
    }

    uint32_t read = self->sample.read;
    self->times_sample = self->sample;
    if (read) {
        find_gaps(self, submits);
        self->submits /= read;
        self->tiny_submits /= read;
        for (uint32_t i = 0; i < self->queue_count; i++)
            set_times(&self->queues[i], llround(survey.busy_ns[i] / read),
                      llround(survey.frames_ns / read));
    }
    /* An only queue does all that the GPU does, which is known without any submit. */
    if (self->queue_count == 1) {
        set_times(&self->queues[0], bounds->gpu_ns, bounds->frame_ns);
        self->times_sample = bounds->sample;
    }
}

double drt_queue_get_busy_share(const DrtQueueTime *self)
{
    return self->busy_ns == DRT_UNMEASURED
               ? NAN
               : (double)self->busy_ns / (double)MAX(self->busy_ns + self->idle_ns, 1);
}

#include "engine/analysis/overdraw.h"

#include "engine/analysis/counter-reader.h"
#include "engine/session/events.h"
#include "engine/session/values.h"

#define ORDINARY_OVERDRAW 3
/* In a smaller pass, the helper invocations around small triangles outnumber the pixels. */
#define MIN_PIXELS (256 * 256)
/* Values take longer to decode than events. */
#define MAX_FRAMES 48
#define MAX_EVENTS 200000

typedef struct {
    double fragments;
    double pixels;
    double total_ns;
    DrtEventRef event;
} PassSum;

typedef struct {
    const DrtInquiry *inquiry;
    DrtValueReader *values;
    double **columns;
    uint32_t number; /* of the counter */
    GArray *passes;  /* PassSum, by id */
    uint64_t events;
} Survey;

/* Returns whether any pass has a value. */
static bool add_stretch(Survey *survey, const DrtEventCursor *cursor)
{
    g_autofree double *fragments = g_new(double, cursor->count);
    for (uint32_t i = 0; i < cursor->count; i++)
        fragments[i] = NAN;
    survey->columns[survey->number] = fragments;
    drt_value_reader_read(survey->values, cursor->track->id, cursor->first_index, cursor->count,
                          survey->columns, 0);
    survey->columns[survey->number] = NULL;
    survey->events += cursor->count;

    bool has_value = false;
    for (uint32_t i = 0; i < cursor->count; i++) {
        const DrtEvent *event = &cursor->events[i].event;
        if (event->kind != DRT_KIND_PASS || event->start_ns == DRT_UNMEASURED ||
            isnan(fragments[i]))
            continue;
        has_value = true;
        double pixels = (double)event->args[DRT_PASS_WIDTH] * event->args[DRT_PASS_HEIGHT];
        if (pixels < MIN_PIXELS)
            continue;
        uint16_t pass = drt_names_get_pass(survey->inquiry->names, cursor->events[i].pass)->id;
        g_array_set_size(survey->passes, MAX(survey->passes->len, pass + 1u));
        PassSum *sum = &g_array_index(survey->passes, PassSum, pass);
        sum->fragments += fragments[i];
        sum->pixels += pixels;
        sum->total_ns += (double)event->duration_ns;
        sum->event = (DrtEventRef){cursor->track->id, cursor->frame, cursor->first_index + i};
    }
    return has_value;
}

static bool read_frame(Survey *survey, uint32_t frame)
{
    const DrtStream *stream = survey->inquiry->stream;
    bool has_value = false;
    for (uint32_t i = 0; i < stream->track_count; i++) {
        DrtEventCursor cursor = {survey->inquiry->session, stream->id, &stream->tracks[i], frame};
        while (cursor.track->kind == DRT_TRACK_QUEUE && drt_event_cursor_next(&cursor))
            has_value |= add_stretch(survey, &cursor);
    }
    return has_value;
}

static void conclude(DrtOverdraw *self, const GArray *passes)
{
    double worst_ns = -1;
    double sum_ns = 0;
    for (uint32_t pass = 0; pass < passes->len; pass++) {
        const PassSum *sum = &g_array_index(passes, PassSum, pass);
        double ratio = sum->fragments / MAX(sum->pixels, 1);
        if (!(ratio >= DRT_HEAVY_OVERDRAW))
            continue;
        double pass_ns = sum->total_ns / self->sample.read;
        double excess_ns = pass_ns * (1 - ORDINARY_OVERDRAW / ratio);
        self->heavy_passes++;
        sum_ns += excess_ns;
        if (excess_ns > worst_ns) {
            worst_ns = excess_ns;
            self->pass = pass;
            self->ratio = ratio;
            self->pass_ns = llround(pass_ns);
            self->event = sum->event;
        }
    }
    self->excess_ns = llround(sum_ns);
}

DrtOverdraw drt_overdraw_read(const DrtInquiry *inquiry, uint32_t first, uint32_t count)
{
    DrtOverdraw self = {0};
    uint32_t counter = drt_inquiry_find_counter(inquiry, "pipeline.fragment_invocations");
    const DrtStoredCounter *stored =
        counter == DRT_NO_COUNTER ? NULL : drt_counters_get_stored(inquiry->counters, counter);
    if (!stored || stored->number >= DRT_FIRST_STREAMING_NUMBER)
        return self;

    g_autoptr(GArray) frames = drt_frame_sample_choose(inquiry->session, inquiry->stream, first,
                                                       count, DRT_MODE_RENDERPASS, &self.sample);
    g_autoptr(DrtValueReader) values = drt_value_reader_new(inquiry->session, inquiry->stream->id);
    g_autofree double **columns = g_new0(double *, DRT_FIRST_STREAMING_NUMBER);
    g_autoptr(GArray) passes = g_array_new(FALSE, TRUE, sizeof(PassSum));
    Survey survey = {inquiry, values, columns, stored->number, passes};
    self.sample.read = 0;
    /* Counters take turns, and an odd step meets every turn of two, four or eight. */
    uint32_t step = frames->len / MAX_FRAMES | 1;
    for (uint64_t i = 0; i < frames->len; i += step) {
        if (survey.events <= MAX_EVENTS * i / frames->len || !self.sample.read)
            self.sample.read += read_frame(&survey, g_array_index(frames, uint32_t, i));
    }
    conclude(&self, passes);
    return self;
}

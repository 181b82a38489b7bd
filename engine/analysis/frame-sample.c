#include "engine/analysis/frame-sample.h"

#include "engine/analysis/statistics.h"
#include "engine/analysis/units.h"
#include "engine/session/events.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

/* Costs, in the time that one event takes to decode. */
#define BUDGET 700000
#define FRAME_COST 100
#define JUMP_COST 65536 /* a frame on its own decodes a whole block */

/* A detail frame is unusual with so many times the commands of the median of some plain ones. */
#define UNUSUAL_RATIO 3
#define UNUSUAL_COMMANDS 32 /* and so many more */
#define PLAIN_FRAMES 31

#define MIN_COSTLIEST 4

static bool has_level(const DrtFrameTime *frame, DrtMode level)
{
    if (frame->flags & DRT_FRAME_DETAIL)
        return true;
    return (frame->mode == DRT_MODE_AUTO ? DRT_MODE_RENDERPASS : frame->mode) <= level;
}

static GArray *list_eligible(const DrtFrameList *frames, uint32_t first, uint32_t end,
                             DrtMode level)
{
    GArray *whole = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t *numbers = (uint32_t *)g_array_set_size(whole, end - MIN(first, end))->data;
    uint32_t count = 0;
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t number = first; number < end; number++) {
        DrtFrameTime frame = drt_frame_list_get(frames, number);
        bool is_slowed = frame.flags & DRT_FRAME_DETAIL ? level >= DRT_MODE_RENDERPASS
                                                        : frame.flags & DRT_FRAME_DISTURBED;
        bool is_whole = drt_frame_is_counted(&frame) && !is_slowed &&
                        !(frame.flags & (DRT_FRAME_FIRST | DRT_FRAME_INCOMPLETE));
        if (!has_level(&frame, level) || frame.flags & DRT_FRAME_TRIMMED)
            continue;
        if (is_whole)
            numbers[count++] = number;
        else
            g_array_append_val(others, number);
    }
    g_array_set_size(whole, count);
    return whole->len ? whole : g_array_append_vals(whole, others->data, others->len);
}

static int64_t count_commands(DrtSession *session, const DrtStream *stream, uint32_t number)
{
    DrtFrame frame = {0};
    drt_session_read_frames(session, stream->id, number, 1, &frame, NULL);
    int64_t count = 0;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        count += (int64_t)MIN(frame.counts.of[i], UINT32_MAX);
    return count;
}

static uint32_t count_affordable(DrtSession *session, const DrtStream *stream,
                                 const GArray *eligible)
{
    const uint32_t *numbers = (const uint32_t *)eligible->data;
    double share =
        (numbers[eligible->len - 1] - numbers[0] + 1.0) / drt_frame_list_get_length(stream->frames);
    double range_events = 0;
    uint64_t frame_events = 0, jumps = 0;
    /* A frame of several blocks is too dear to read for its size, and nearly all commands. */
    uint32_t middle = numbers[eligible->len / 2];
    DrtFrameTime frame = drt_frame_list_get(stream->frames, middle);
    int64_t listed =
        has_level(&frame, DRT_MODE_DRAWCALL) ? count_commands(session, stream, middle) : 0;
    if (listed > JUMP_COST)
        return CLAMP(BUDGET / (listed + listed / 8 + JUMP_COST), 1, eligible->len);
    DRT_FOR_EACH (const DrtTrack, track, stream->tracks, stream->track_count) {
        if (track->kind != DRT_TRACK_QUEUE)
            continue;
        range_events += share * (double)track->event_count;
        jumps += MIN(track->event_count / 16, JUMP_COST);
        DrtEventCursor cursor = {session, stream->id, track, middle};
        while (drt_event_cursor_next(&cursor))
            frame_events += cursor.count;
    }
    uint64_t cost = FRAME_COST + frame_events + (range_events > BUDGET ? jumps : 0);
    return CLAMP(BUDGET / cost, 1, eligible->len);
}

static bool is_detail(const DrtStream *stream, uint32_t number)
{
    return drt_frame_list_get(stream->frames, number).flags & DRT_FRAME_DETAIL;
}

static void drop_unusual(DrtSession *session, const DrtStream *stream, uint32_t first, uint32_t end,
                         uint32_t *numbers, DrtFrameSample *sample)
{
    int64_t counts[PLAIN_FRAMES];
    uint32_t plain = 0;
    for (uint64_t i = 0, steps = MIN(end - first, PLAIN_FRAMES); i < steps; i++) {
        uint32_t number = first + (end - first) * (2 * i + 1) / (2 * steps);
        DrtFrameTime frame = drt_frame_list_get(stream->frames, number);
        if (drt_frame_is_counted(&frame) && !is_detail(stream, number))
            counts[plain++] = count_commands(session, stream, number);
    }
    if (!plain)
        return;
    int64_t most = drt_distribution_of(counts, plain).median_ns * UNUSUAL_RATIO + UNUSUAL_COMMANDS;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sample->read; i++) {
        if (!is_detail(stream, numbers[i]) || count_commands(session, stream, numbers[i]) <= most)
            numbers[kept++] = numbers[i];
    }
    sample->is_unusual = !kept;
    sample->read = kept ? kept : sample->read;
}

GArray *drt_frame_sample_choose(DrtSession *session, const DrtStream *stream, uint32_t first,
                                uint32_t count, DrtMode level, DrtFrameSample *sample)
{
    uint32_t end = MIN((uint64_t)first + count, drt_frame_list_get_length(stream->frames));
    GArray *frames = list_eligible(stream->frames, first, end, level);
    uint32_t *numbers = (uint32_t *)frames->data;
    *sample =
        (DrtFrameSample){frames->len ? count_affordable(session, stream, frames) : 0, frames->len};

    /* One from each stretch, at no fixed place in it: some work comes every so many frames. */
    for (uint64_t i = 0; i < sample->read; i++) {
        uint64_t start = i * frames->len / sample->read;
        uint64_t length = (i + 1) * frames->len / sample->read - start;
        numbers[i] = numbers[start + (length * (uint32_t)(i * 0x9e3779b9) >> 32)];
    }
    if (sample->read && is_detail(stream, numbers[0]))
        drop_unusual(session, stream, first, end, numbers, sample);
    return g_array_set_size(frames, sample->read);
}

GArray *drt_frame_sample_list_costliest(DrtSession *session, const DrtStream *stream,
                                        uint32_t first, uint32_t count, DrtMode level,
                                        const GArray *chosen)
{
    uint32_t end = MIN((uint64_t)first + count, drt_frame_list_get_length(stream->frames));
    GArray *frames = list_eligible(stream->frames, first, end, level);
    uint32_t *numbers = (uint32_t *)frames->data;
    g_autofree int64_t *busy_ns = g_new(int64_t, frames->len);
    uint32_t others = 0;
    for (uint32_t i = 0, taken = 0; i < frames->len; i++) {
        int64_t frame_ns = drt_frame_list_get(stream->frames, numbers[i]).gpu_busy_ns;
        if (taken < chosen->len && numbers[i] == g_array_index(chosen, uint32_t, taken)) {
            taken++;
        } else if (frame_ns != DRT_UNMEASURED) {
            busy_ns[others] = frame_ns;
            numbers[others++] = numbers[i];
        }
    }
    uint32_t wanted = MAX(chosen->len / 4, MIN(chosen->len, MIN_COSTLIEST));
    int64_t too_little_ns =
        others > wanted ? drt_select_rank(busy_ns, others, others - wanted - 1) : -1;
    DrtFrameSample sample = {0};
    for (uint32_t i = 0; i < others; i++) {
        if (drt_frame_list_get(stream->frames, numbers[i]).gpu_busy_ns > too_little_ns)
            numbers[sample.read++] = numbers[i];
    }
    if (sample.read && is_detail(stream, numbers[0]))
        drop_unusual(session, stream, first, end, numbers, &sample);
    return g_array_set_size(frames, sample.is_unusual ? 0 : sample.read);
}

char *drt_frame_sample_describe(DrtFrameSample sample)
{
    if (sample.is_unusual)
        return g_strdup(_("From detail frames that have far more commands than the others."));
    if (sample.read < sample.eligible)
        return g_strdup_printf(ngettext("From a sample of %s of %s frame.",
                                        "From a sample of %s of %s frames.", sample.eligible),
                               drt_format_count(sample.read).text,
                               drt_format_count(sample.eligible).text);
    return g_strdup_printf(ngettext("From %s frame.", "From %s frames.", sample.read),
                           drt_format_count(sample.read).text);
}

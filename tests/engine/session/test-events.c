/* Random trees come back exactly, and the timeline agrees with them at every zoom. */
#include "engine/analysis/tree.h"
#include "engine/session/events.h"
#include "engine/session/timeline.h"
#include "engine/wire/each.h"
#include "tests/engine/session/fixture.h"

#define EVENTS 650000 /* enough for summaries of summaries */

typedef struct {
    Fixture *fixture;
    GRand *random;
    GArray *events;
    GArray *frame_ends; /* the index after each frame's last event */
    int64_t now_ns;
} Recording;

static Recording recording;

static uint32_t roll(uint32_t sides)
{
    return g_rand_int_range(recording.random, 0, (int32_t)sides);
}

static void add_subtree(uint8_t depth)
{
    bool is_leaf = depth == 4 || (depth && roll(3) == 0);
    DrtEvent event = {
        .start_ns = recording.now_ns,
        .name = roll(2) ? 0 : 1,
        .pipeline = roll(4),
        .command = roll(20) ? 1 : roll(256),
        .kind = is_leaf ? DRT_KIND_DRAW + roll(DRT_COMMAND_KINDS) : depth,
        .depth = depth,
        .flags = roll(30) ? 0 : roll(8),
    };
    for (int i = 0; i < DRT_EVENT_ARGS && is_leaf; i++)
        event.args[i] = roll(2) ? 0 : g_rand_int(recording.random) >> roll(32);
    uint32_t index = recording.events->len;
    g_array_append_val(recording.events, event);

    for (uint32_t children = is_leaf ? 0 : roll(depth == 3 ? 60 : 7); children; children--)
        add_subtree(depth + 1);
    recording.now_ns += roll(5000) ? roll(2) * roll(3000) : roll(50 * MS);
    DrtEvent *added = &g_array_index(recording.events, DrtEvent, index);
    added->duration_ns = recording.now_ns - added->start_ns;
    if (roll(10) == 0)
        added->start_ns = added->duration_ns = DRT_UNMEASURED;
}

static void record(void)
{
    recording = (Recording){
        fixture_new(),
        g_rand_new_with_seed(3),
        g_array_new(FALSE, FALSE, sizeof(DrtEvent)),
        g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        -5000,
    };
    Fixture *fixture = recording.fixture;
    fixture_add_string(fixture, "Named");
    while (recording.events->len < EVENTS) {
        for (uint32_t submits = roll(200) ? roll(4) : 150; submits; submits--) {
            uint32_t first = recording.events->len;
            add_subtree(0);
            drt_writer_add_events(
                fixture->writer, STREAM,
                &(DrtEventsMessage){QUEUE, fixture->frames, recording.events->len - first},
                &g_array_index(recording.events, DrtEvent, first));
            recording.now_ns += roll(500) ? roll(100000) : roll(2000 * MS);
        }
        g_array_append_val(recording.frame_ends, recording.events->len);
        fixture_end_frame(fixture, MS, 0, DRT_UNMEASURED);
        if (roll(50) == 0)
            fixture_commit(fixture);
    }
    fixture_finish(fixture);
}

static void check_frame(uint32_t frame)
{
    DrtSession *session = recording.fixture->session;
    const uint32_t *ends = (const uint32_t *)recording.frame_ends->data;
    uint64_t index = frame ? ends[frame - 1] : 0;
    DrtEventCursor cursor = {session, STREAM, fixture_get_stream(recording.fixture)->tracks, frame};
    drt_session_begin(session);
    while (drt_event_cursor_next(&cursor)) {
        g_assert_cmpuint(cursor.first_index, ==, index);
        for (uint32_t i = 0; i < cursor.count; i++, index++)
            g_assert_cmpmem(&cursor.events[i].event, sizeof(DrtEvent),
                            &g_array_index(recording.events, DrtEvent, index), sizeof(DrtEvent));
    }
    g_assert_true(drt_session_end(session, NULL));
    g_assert_cmpuint(index, ==, ends[frame]);
}

static void test_round_trip(void)
{
    for (uint32_t frame = 0; frame < recording.frame_ends->len; frame++)
        check_frame(frame);
    for (int i = 0; i < 300; i++)
        check_frame(roll(recording.frame_ends->len));
}

static void check_slices(const DrtTimelineTrack *track)
{
    const uint32_t *ends = (const uint32_t *)recording.frame_ends->data;
    DRT_FOR_EACH (const DrtSlice, slice, track->slices, track->slice_count) {
        const DrtEvent *longest = &g_array_index(recording.events, DrtEvent, slice->event.index);
        g_assert_cmpint(longest->duration_ns, ==, slice->longest_ns);
        g_assert_cmpint(longest->depth, ==, slice->depth);
        g_assert_cmpint(longest->kind, ==, slice->kind);
        g_assert_cmpint(longest->start_ns, >=, slice->start_ns);
        g_assert_cmpint(g_str_equal(slice->name, "Named"), ==, longest->name);
        g_assert_cmpuint(slice->event.index, <, ends[slice->event.frame]);
        g_assert_true(!slice->event.frame || slice->event.index >= ends[slice->event.frame - 1]);
        if (slice > track->slices && slice[-1].depth == slice->depth)
            g_assert_cmpint(slice[-1].end_ns, <=, slice->start_ns);
    }
}

static void check_zoom(int64_t start_ns, int64_t end_ns, uint32_t width_px, bool is_everything)
{
    g_autoptr(DrtTimeline) timeline = drt_timeline_query(
        recording.fixture->session,
        &(DrtTimelineQuery){STREAM, start_ns, end_ns, width_px, (uint32_t[]){QUEUE}, 1}, NULL);
    const DrtTimelineTrack *track = &timeline->tracks[0];
    g_assert_cmpuint(track->slice_count, <=, 5 * (width_px + 4));
    check_slices(track);

    int64_t visible_ns = (end_ns - start_ns) * DRT_FOLD_PX / width_px + 2;
    uint64_t in_range = 0;
    for (uint32_t i = 0; i < recording.events->len; i++) {
        const DrtEvent *event = &g_array_index(recording.events, DrtEvent, i);
        if (event->start_ns == DRT_UNMEASURED || event->start_ns > end_ns ||
            event->start_ns + event->duration_ns < start_ns)
            continue;
        in_range++;
        const DrtSlice *slice =
            find_slice(track, event->depth, event->start_ns + event->duration_ns / 2, 0);
        g_assert_nonnull(slice);
        if (event->duration_ns >= visible_ns) {
            g_assert_cmpuint(slice->count, ==, 1);
            g_assert_cmpuint(slice->event.index, ==, i);
        }
    }
    uint64_t counted = 0;
    for (uint32_t i = 0; i < track->slice_count; i++)
        counted += track->slices[i].count;
    /* A run at the edge may reach out of the range. */
    g_assert_true(is_everything ? counted == in_range : counted >= in_range);
}

static void test_timeline(void)
{
    for (uint32_t width_px = 1; width_px < 30000; width_px *= 7)
        check_zoom(-MS, recording.now_ns, width_px, true);
    for (int64_t span_ns = recording.now_ns; span_ns > 100; span_ns /= 2) {
        int64_t start_ns = (int64_t)g_rand_double_range(recording.random, 0, recording.now_ns);
        check_zoom(start_ns - span_ns / 2, start_ns + span_ns / 2, 200 + roll(2000), false);
    }
}

static DrtTimeline *query(Fixture *fixture, int64_t start_ns, int64_t end_ns)
{
    return drt_timeline_query(fixture->session, &(DrtTimelineQuery){STREAM, start_ns, end_ns, 300},
                              NULL);
}

static void test_gaps(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int64_t i = 0; i < 20000; i++)
        drt_writer_add_events(fixture->writer, STREAM,
                              &(DrtEventsMessage){QUEUE, 0, 0, 5, i * 100, i * 100 + 60, {{3}}},
                              NULL);
    fixture_end_frame(fixture, 777, 0, DRT_UNMEASURED);
    drt_writer_add_events(fixture->writer, STREAM,
                          &(DrtEventsMessage){THREAD, 1, 0, 2, DRT_UNMEASURED, DRT_UNMEASURED},
                          NULL);
    fixture_finish(fixture);
    g_assert_cmpuint(fixture_get_stream(fixture)->dropped_events, ==, 100002);
    g_assert_cmpuint(fixture_get_stream(fixture)->counts.of[0], ==, 60000);

    g_autoptr(DrtTimeline) all = query(fixture, 0, 2000000);
    uint64_t dropped = 0;
    for (uint32_t i = 0; i < all->tracks[0].gap_count; i++)
        dropped += all->tracks[0].gaps[i].dropped_events;
    g_assert_cmpuint(dropped, ==, 100000);
    g_assert_cmpuint(all->tracks[0].gap_count, <=, 101);
    g_assert_cmpuint(all->tracks[THREAD - 1].gap_count, ==, 1);
    g_assert_cmpint(all->tracks[THREAD - 1].gaps[0].start_ns, ==, 777);

    g_autoptr(DrtTimeline) near = query(fixture, 530, 710);
    const DrtGap expected[] = {{500, 560, 5}, {600, 660, 5}, {700, 760, 5}};
    g_assert_cmpmem(near->tracks[0].gaps, near->tracks[0].gap_count * sizeof(DrtGap), expected,
                    sizeof expected);
}

static void test_links(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int64_t i = 0; i < 20000; i++)
        drt_writer_add_link(fixture->writer, STREAM,
                            &(DrtLinkMessage){i * 100, i * 100 + 60, QUEUE, OTHER_QUEUE});
    fixture_finish(fixture);

    g_autoptr(DrtTimeline) all = query(fixture, 0, 2000000);
    g_assert_cmpuint(all->link_count, >=, 30);
    g_assert_cmpuint(all->link_count, <=, 300);
    g_assert_cmpint(all->links[all->link_count - 1].wait_ns, >, 1900000);
    g_autoptr(DrtTimeline) near = query(fixture, 530, 710);
    const DrtLinkMessage expected[] = {
        {500, 560, QUEUE, OTHER_QUEUE},
        {600, 660, QUEUE, OTHER_QUEUE},
        {700, 760, QUEUE, OTHER_QUEUE},
    };
    g_assert_cmpmem(near->links, near->link_count * sizeof(DrtLinkMessage), expected,
                    sizeof expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    record();
    g_test_add_func("/events/round-trip", test_round_trip);
    g_test_add_func("/events/timeline", test_timeline);
    g_test_add_func("/events/gaps", test_gaps);
    g_test_add_func("/events/links", test_links);
    return g_test_run();
}

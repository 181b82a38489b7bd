/* Real sessions of every format version open whole, and stay as they are. The figures are those
 * that the version which recorded each one exported and reported. */
#include "engine/analysis/report.h"
#include "engine/session/rows.h"
#include "engine/session/timeline.h"
#include "tests/support/support.h"

typedef struct {
    const char *name;
    uint64_t frames;
    uint64_t events; /* of the GPU */
    int64_t start_sum_ns;
    int64_t duration_sum_ns;
    const char *pass; /* the costliest */
    int64_t pass_ns;
    const char *pipeline;
    int64_t pipeline_ns;
    const char *counter;
    double counter_max;
    bool has_rows;
} Sample;

static const Sample samples[] = {
    {"format-1", 12, 2690, 866750257326, 2332165048, "Shadows / Cascade 2 / Shadow pass", 59482507,
     "Shadow caster", 120083571, "pipeline.fragment_invocations", 2400352},
    {"format-1-long", 2100, 10503, 4282174163783, 1237328928, "Render pass 64×64", 303835450,
     "Pipeline 1", 98642096, "process.memory", 81702912},
    {"format-2", 60, 2783, 6783607922138, 23170162681, "Shadows / Cascade 0 / Shadow pass",
     823074463, "Shadow caster", 120463416, "pipeline.fragment_invocations", 2409168, true},
    {"format-3", 8, 138, 367853122260, 273327, "Write buffer", 25476, "stir", 23342,
     "process.memory", 225181696, true},
};

static void check_events(DrtSession *session, const DrtStream *stream, const Sample *sample)
{
    Sample found = {0};
    drt_session_begin(session);
    for (uint32_t frame = 0; frame < drt_frame_list_get_length(stream->frames); frame++) {
        for (uint32_t i = 0; i < stream->track_count; i++) {
            DrtEventCursor cursor = {session, stream->id, &stream->tracks[i], frame};
            while (cursor.track->kind == DRT_TRACK_QUEUE && drt_event_cursor_next(&cursor)) {
                found.events += cursor.count;
                for (uint32_t j = 0; j < cursor.count; j++) {
                    const DrtEvent *event = &cursor.events[j].event;
                    found.start_sum_ns += MAX(event->start_ns, 0);
                    found.duration_sum_ns += MAX(event->duration_ns, 0);
                }
            }
        }
    }
    g_assert_true(drt_session_end(session, NULL));
    g_assert_cmpuint(found.events, ==, sample->events);
    g_assert_cmpint(found.start_sum_ns, ==, sample->start_sum_ns);
    g_assert_cmpint(found.duration_sum_ns, ==, sample->duration_sum_ns);
}

static void check_timeline(DrtSession *session, const DrtStream *stream)
{
    g_autoptr(DrtTimeline) timeline = drt_timeline_query(
        session, &(DrtTimelineQuery){stream->id, 0, stream->end_ns, .width_px = 300}, NULL);
    for (uint32_t i = 0; i < stream->track_count; i++) {
        uint64_t shown = 0;
        for (uint32_t j = 0; j < timeline->tracks[i].slice_count; j++)
            shown += timeline->tracks[i].slices[j].count;
        if (stream->tracks[i].kind == DRT_TRACK_THREAD)
            g_assert_cmpuint(shown, ==, stream->tracks[i].event_count);
    }
}

static void check_report(DrtSession *session, const Sample *sample)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(report->passes[0].name, ==, sample->pass);
    g_assert_cmpint(report->passes[0].total_ns, ==, sample->pass_ns);
    g_assert_cmpstr(report->pipelines[0].name, ==, sample->pipeline);
    g_assert_cmpint(report->pipelines[0].total_ns, ==, sample->pipeline_ns);
    double max = 0;
    for (uint32_t i = 0; i < report->total_count; i++) {
        if (report->totals[i].counter ==
            drt_catalogue_find(report->counters->catalogue, sample->counter))
            max = report->totals[i].summary.max;
    }
    g_assert_cmpfloat(max, ==, sample->counter_max);
}

static bool has_rows(DrtSession *session)
{
    drt_session_begin(session);
    DrtQuery query = DRT_SELECT(session, "SELECT id FROM overhead UNION SELECT id FROM marks");
    bool found = drt_query_step(&query);
    drt_query_clear(&query);
    g_assert_true(drt_session_end(session, NULL));
    return found;
}

static GBytes *load(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_load_bytes(file, NULL, NULL, NULL);
}

static void test_sample(const void *data)
{
    const Sample *sample = data;
    g_autofree char *original = g_strconcat(SAMPLES "/", sample->name, DRT_SESSION_SUFFIX, NULL);
    g_autoptr(GBytes) before = load(original);
    g_autofree char *path = drt_test_dup_temp_path("sample.drawtime");
    g_assert_true(g_file_set_contents(path, g_bytes_get_data(before, NULL),
                                      (gssize)g_bytes_get_size(before), NULL));

    g_autoptr(GError) error = NULL;
    DrtSession *session = drt_session_open(path, &error);
    g_assert_no_error(error);
    const DrtStream *stream = drt_session_get_stream(session, 1, NULL);
    g_assert_cmpuint(drt_frame_list_get_counted(stream->frames), ==, sample->frames);
    check_events(session, stream, sample);
    check_timeline(session, stream);
    check_report(session, sample);
    g_assert_cmpint(has_rows(session), ==, sample->has_rows);
    drt_session_free(session);

    g_autoptr(GBytes) after = load(path);
    g_assert_true(g_bytes_equal(before, after));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *path = g_strconcat("/formats/", samples[i].name, NULL);
        g_test_add_data_func(path, &samples[i], test_sample);
    }
    return g_test_run();
}

/* What goes in comes out: the description, streams, frames and the program's output. */
#include "tests/engine/session/fixture.h"

static void test_description(void)
{
    g_autofree char *path = drt_test_dup_temp_path("a.drawtime");
    DrtWriterOptions options = {
        .argv = DRT_STRV("/opt/my game", "", "caf\xe9"),
        .folder = "/opt",
        .environment = DRT_STRV("RADV_DEBUG=a=b", "HOME=/home/me", "AWS_SECRET_ACCESS_KEY=x",
                                "VK_ACCESS_TOKEN=x", "MESA_CI_PASSWORD=x", "DRAWTIME_SOCKET=x",
                                "DXVK_HUD=1", "broken"),
    };
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &options, NULL);
    for (int i = 0; i < 3; i++)
        drt_writer_add_note(writer, 0, "Once");
    drt_writer_finish(writer, DRT_ENDING_SIGNALED, 11, NULL);

    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_cmpstr(info->program, ==, "my game");
    g_assert_cmpstrv(info->argv, DRT_STRV("/opt/my game", "", "caf\uFFFD"));
    g_assert_cmpstrv(info->environment, DRT_STRV("DXVK_HUD=1", "RADV_DEBUG=a=b"));
    g_assert_cmpstr(info->folder, ==, "/opt");
    g_assert_cmpint(info->ending, ==, DRT_ENDING_SIGNALED);
    g_assert_cmpint(info->status, ==, 11);
    g_assert_cmpuint(info->note_count, ==, 1);
    g_assert_null(drt_session_info_get_default_stream(info));
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(info->date, NULL);
    g_assert_cmpint(ABS(g_date_time_to_unix(date) - g_get_real_time() / G_USEC_PER_SEC), <, 600);
}

static void test_streams(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_end_frame(fixture, 100, 0, 10);
    drt_writer_add_track(fixture->writer, STREAM, &(DrtTrackMessage){THREAD, DRT_TRACK_THREAD, 42},
                         "renamed");
    drt_writer_add_stream(fixture->writer, 2, &(DrtStreamDescription){"child", .pid = 43});
    drt_writer_add_frame(fixture->writer, 2, &(DrtFrameMessage){0, 100, 0, 50, 50});
    drt_writer_end_stream(fixture->writer, 2);

    const DrtSessionInfo *info = drt_session_get_info(fixture_finish(fixture));
    const DrtStream *busiest = drt_session_info_get_default_stream(info);
    g_assert_cmpuint(busiest->id, ==, 2);
    g_assert_cmpstr(busiest->about.process, ==, "child");
    g_assert_cmpstr(busiest->about.driver, ==, "");
    g_assert_true(busiest->ended);
    g_assert_cmpstr(fixture_get_stream(fixture)->tracks[THREAD - 1].name, ==, "renamed");
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_session_get_stream(fixture->session, 3, &error));
    drt_test_assert_contains(error->message, "1, 2");
}

static void test_frames(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < 5000; i++) {
        if (i == 3)
            drt_writer_set_delimiter(fixture->writer, STREAM,
                                     &(DrtDelimiterMessage){3, DRT_DELIMITER_PRESENT});
        fixture_end_frame(fixture, i == 2500 ? 9000 : 1000, 0, i % 2 ? i : DRT_UNMEASURED);
        if (i % 700 == 0) {
            fixture_commit(fixture);
            fixture_read(fixture);
        }
    }
    fixture_add(fixture, QUEUE, "0 submit 0 10");
    fixture_finish(fixture);

    const DrtFrameList *frames = fixture_get_stream(fixture)->frames;
    g_assert_cmpuint(drt_frame_list_get_length(frames), ==, 5001);
    g_assert_cmpuint(drt_frame_list_get_counted(frames), ==, 4997);
    g_assert_cmpuint(drt_frame_list_get_latest(frames), ==, 4999);
    for (uint32_t i = 0; i < 5000; i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, i);
        g_assert_cmpint(frame.start_ns, ==, i * 1000 + (i > 2500) * 8000);
        g_assert_cmpint(frame.gpu_busy_ns, ==, i % 2 ? i : DRT_UNMEASURED);
        g_assert_cmpint(drt_frame_get_time_ns(&frame) == DRT_UNMEASURED, ==, i < 3);
        g_assert_cmpuint(drt_frame_list_find(frames, frame.start_ns), ==, i);
        g_assert_cmpuint(drt_frame_list_find(frames, frame.end_ns - 1), ==, i);
    }

    DrtFrameBucket buckets[7];
    g_assert_cmpuint(drt_frame_list_fill_buckets(frames, 0, UINT32_MAX, buckets, 7), ==, 7);
    g_assert_cmpuint(buckets[3].longest, ==, 2500);
    g_assert_cmpint(buckets[3].max_ns, ==, 9000);
    g_assert_cmpint(buckets[0].gpu_max_ns, ==, 713);
    g_assert_cmpuint(buckets[6].first + buckets[6].count, ==, 5001);
    g_assert_cmpuint(drt_frame_list_fill_buckets(frames, 4999, 10, buckets, 7), ==, 2);
    g_assert_cmpint(buckets[1].max_ns, ==, DRT_UNMEASURED);
}

static void test_late_work(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_add(fixture, QUEUE, "0 submit 0 10\n1 draw 0 10");
    drt_writer_add_frame(fixture->writer, STREAM,
                         &(DrtFrameMessage){0, 100, 0, 10, 10, 0, DRT_FRAME_INCOMPLETE});
    fixture_commit(fixture);
    fixture_add(fixture, OTHER_QUEUE, "0 submit 0 900\n1 dispatch 0 900");

    DrtFrame frame;
    g_assert_true(drt_session_read_frames(fixture_finish(fixture), STREAM, 0, 1, &frame, NULL));
    g_assert_cmpuint(frame.submits, ==, 2);
    g_assert_cmpuint(drt_totals_get(&frame.counts, DRT_KIND_DRAW), ==, 1);
    g_assert_cmpuint(drt_totals_get(&frame.counts, DRT_KIND_DISPATCH), ==, 1);
    g_assert_cmpint(frame.time.gpu_busy_ns, ==, DRT_UNMEASURED);
    g_assert_cmpint(fixture_get_stream(fixture)->end_ns, ==, 900);
    g_autoptr(GError) error = NULL;
    g_assert_false(drt_session_read_frames(fixture->session, STREAM, 1, 1, &frame, &error));
    g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND);
}

static void test_output(void)
{
    static const char start[] = "\033[1;31mred\033[0m\r\n\033]0;title\a\r1%\r\r2%\b\t\xc3";
    g_autoptr(Fixture) fixture = fixture_new();
    drt_writer_add_output(fixture->writer, start, strlen(start));
    fixture_commit(fixture);
    drt_writer_add_output(fixture->writer, "\xa9\xff", 2);
    fixture_commit(fixture);
    g_autofree char *plain = drt_session_dup_output(fixture_read(fixture), NULL);
    g_assert_cmpstr(plain, ==, "red\n1%\n2%\té\uFFFD");

    for (int i = 0; i < 40; i++) {
        g_autofree char *flood = g_strnfill(300000, (char)('A' + i % 26));
        drt_writer_add_output(fixture->writer, flood, 300000);
        if (i < 20)
            fixture_commit(fixture);
    }
    drt_writer_add_output(fixture->writer, "end", 3);
    g_autofree char *tail = drt_session_dup_output(fixture_finish(fixture), NULL);
    g_assert_cmpuint(strlen(tail), ==, DRT_MAX_OUTPUT_BYTES);
    g_assert_cmpint(tail[0], ==, 'K');
    g_assert_true(g_str_has_suffix(tail, "NNend"));
    g_assert_cmpuint(drt_session_get_info(fixture->session)->size_bytes, <,
                     3 * DRT_MAX_OUTPUT_BYTES);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/contents/description", test_description);
    g_test_add_func("/contents/streams", test_streams);
    g_test_add_func("/contents/frames", test_frames);
    g_test_add_func("/contents/late-work", test_late_work);
    g_test_add_func("/contents/output", test_output);
    return g_test_run();
}

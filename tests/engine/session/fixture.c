#include "tests/engine/session/fixture.h"

static void define_commands(DrtWriter *writer)
{
    static const char *const commands[DRT_KIND_COUNT][2] = {
        [DRT_KIND_SUBMIT] = {"vkQueueSubmit", ""},
        [DRT_KIND_PASS] = {"Render pass",
                           "u:width,u:height,s:attachments,u:commands,p:first pipeline"},
        [DRT_KIND_DRAW] = {"vkCmdDraw", "u:vertexCount,i:offset,x:mask"},
        [DRT_KIND_TRANSFER] = {"vkCmdCopyBuffer", "s:source,b:size,s:target,b:cut off"},
    };
    for (uint32_t kind = 0; kind < DRT_KIND_COUNT; kind++) {
        if (commands[kind][0])
            drt_writer_add_command(writer, STREAM, kind + 1, commands[kind][0], commands[kind][1]);
    }
}

Fixture *fixture_new(void)
{
    Fixture *self = g_new0(Fixture, 1);
    g_autofree char *folder = drt_test_make_folder();
    self->path = g_build_filename(folder, "a 100% odd?name.drawtime", NULL);
    g_autoptr(GError) error = NULL;
    DrtWriter *writer = self->writer = drt_writer_new(
        self->path, &(DrtWriterOptions){.argv = DRT_STRV("/opt/game", "--level", "3")}, &error);
    g_assert_no_error(error);

    drt_writer_add_stream(writer, STREAM,
                          &(DrtStreamDescription){"game", "Vulkan", "1.3", "Device", .pid = 42});
    drt_writer_add_track(writer, STREAM, &(DrtTrackMessage){QUEUE, DRT_TRACK_QUEUE, 0}, "Graphics");
    drt_writer_add_track(writer, STREAM, &(DrtTrackMessage){OTHER_QUEUE, DRT_TRACK_QUEUE, 1}, "");
    drt_writer_add_track(writer, STREAM, &(DrtTrackMessage){THREAD, DRT_TRACK_THREAD, 42}, "main");
    drt_writer_add_track(writer, STREAM, &(DrtTrackMessage){OTHER_THREAD, DRT_TRACK_THREAD, 43},
                         "");
    drt_writer_add_pipeline(writer, STREAM, &(DrtPipelineMessage){0xa, 1}, "Opaque");
    drt_writer_add_pipeline(writer, STREAM, &(DrtPipelineMessage){0xb, 2}, "");
    drt_writer_add_pipeline(writer, STREAM, &(DrtPipelineMessage){0xc, 3}, "Glass");
    define_commands(writer);
    return self;
}

void fixture_free(Fixture *self)
{
    g_clear_pointer(&self->session, drt_session_free);
    g_clear_pointer(&self->writer, drt_writer_free);
    g_free(self->path);
    g_free(self);
}

uint32_t fixture_add_string(Fixture *self, const char *text)
{
    drt_writer_add_string(self->writer, STREAM, ++self->strings, text);
    return self->strings;
}

static int64_t parse_number(const char *text)
{
    return g_ascii_strtoll(text, NULL, 10);
}

static DrtEvent parse_event(Fixture *self, const char *line)
{
    g_auto(GStrv) halves = g_strsplit(line, " =", 2);
    g_auto(GStrv) words = g_strsplit(halves[0], " ", -1);
    bool measured = !g_str_equal(words[2], "-");
    DrtEvent event = {
        .start_ns = measured ? self->boundary_ns + parse_number(words[2]) : DRT_UNMEASURED,
        .duration_ns = measured ? parse_number(words[3]) : DRT_UNMEASURED,
        .name = halves[1] ? fixture_add_string(self, halves[1]) : 0,
        .depth = parse_number(words[0]),
    };
    while (!g_str_equal(drt_kind_name(event.kind), words[1]))
        g_assert_cmpint(++event.kind, <, DRT_KIND_COUNT);
    event.command = event.kind + 1;
    for (char **word = words + 4; *word; word++) {
        uint32_t value = parse_number(*word + 1);
        if (**word == 'p' && event.kind == DRT_KIND_PASS)
            event.args[DRT_PASS_FIRST_PIPELINE] = value;
        else if (**word == 'p')
            event.pipeline = value;
        else if (**word == 'w')
            event.args[DRT_PASS_WIDTH] = event.args[DRT_PASS_HEIGHT] = value;
        else
            event.flags = DRT_EVENT_CONTINUED;
    }
    return event;
}

void fixture_add(Fixture *self, uint32_t track, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    DrtEventsMessage message = {track, self->frames,   g_strv_length(lines),
                                0,     DRT_UNMEASURED, DRT_UNMEASURED};
    g_autofree DrtEvent *events = g_new(DrtEvent, message.event_count);
    for (uint32_t i = 0; i < message.event_count; i++) {
        events[i] = parse_event(self, lines[i]);
        if (drt_kind_is_command(events[i].kind))
            message.counts.of[events[i].kind - DRT_KIND_DRAW]++;
    }
    drt_writer_add_events(self->writer, STREAM, &message, events);
}

void fixture_end_frame(Fixture *self, int64_t duration_ns, int64_t gpu_offset_ns,
                       int64_t gpu_busy_ns)
{
    bool measured = gpu_busy_ns != DRT_UNMEASURED;
    DrtFrameMessage frame = {
        .start_ns = self->boundary_ns,
        .end_ns = self->boundary_ns + duration_ns,
        .gpu_start_ns = measured ? self->boundary_ns + gpu_offset_ns : DRT_UNMEASURED,
        .gpu_end_ns = measured ? self->boundary_ns + gpu_offset_ns + gpu_busy_ns : DRT_UNMEASURED,
        .gpu_busy_ns = gpu_busy_ns,
        .number = self->frames,
        .flags = self->frames && self->frames != self->opening_frame ? 0 : DRT_FRAME_FIRST,
    };
    drt_writer_add_frame(self->writer, STREAM, &frame);
    self->frames++;
    self->boundary_ns = frame.end_ns;
}

void fixture_commit(Fixture *self)
{
    g_autoptr(GError) error = NULL;
    drt_writer_commit(self->writer, &error);
    g_assert_no_error(error);
}

DrtSession *fixture_read(Fixture *self)
{
    g_autoptr(GError) error = NULL;
    if (self->session)
        drt_session_refresh(self->session, &error);
    else
        self->session = drt_session_open(self->path, &error);
    g_assert_no_error(error);
    return self->session;
}

DrtSession *fixture_finish(Fixture *self)
{
    g_autoptr(GError) error = NULL;
    drt_writer_finish(self->writer, DRT_ENDING_EXITED, 3, &error);
    g_assert_no_error(error);
    return fixture_read(self);
}

const DrtStream *fixture_get_stream(Fixture *self)
{
    return drt_session_get_stream(self->session, STREAM, NULL);
}

const DrtSlice *find_slice(const DrtTimelineTrack *track, uint32_t depth, int64_t time_ns,
                           int64_t slack_ns)
{
    uint32_t after = 0;
    for (uint32_t high = track->slice_count; after < high;) {
        uint32_t middle = after + (high - after) / 2;
        const DrtSlice *slice = &track->slices[middle];
        if (slice->depth < depth || (slice->depth == depth && slice->start_ns <= time_ns))
            after = middle + 1;
        else
            high = middle;
    }
    const DrtSlice *nearest = NULL;
    for (uint32_t i = after ? after - 1 : 0; i <= after && i < track->slice_count; i++) {
        const DrtSlice *slice = &track->slices[i];
        int64_t distance_ns = MAX(slice->start_ns - time_ns, time_ns - slice->end_ns);
        if (slice->depth == depth && distance_ns <= slack_ns) {
            nearest = slice;
            slack_ns = distance_ns;
        }
    }
    return nearest;
}

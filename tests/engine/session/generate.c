#include "tests/engine/session/generate.h"

#include "engine/session/counter-writer.h"

#define MAX_COUNTERS 8
#define RUN_DRAWS 8
#define HITCH_NS 50000000
#define EVENTS_BETWEEN_COMMITS 2000000

enum {
    COMMAND_SUBMIT = 1,
    COMMAND_BUFFER,
    COMMAND_PASS,
    COMMAND_DRAW,
    COMMAND_RECORD,
    COMMAND_WAIT,
    COMMAND_PRESENT,
};

struct DrtGenerator {
    DrtWriter *writer;
    DrtGenerateOptions options;
    uint32_t frame;
    uint32_t strings; /* the first ones name the passes */
    uint32_t written_strings;
    GString *new_strings;
    int64_t cpu_ns;
    int64_t gpu_ns;
    int64_t writer_us;
    GArray *events;
    uint32_t open[DRT_MAX_DEPTH];
    uint8_t depth;
};

static uint32_t scramble(uint64_t value)
{
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (value ^ value >> 31) * UINT64_C(0xbf58476d1ce4e5b9) >> 32;
}

static uint32_t add_string(DrtGenerator *self, const char *word, int64_t number)
{
    char text[64];
    g_snprintf(text, sizeof text, number < 0 ? "%s" : "%s %" G_GINT64_FORMAT, word, number);
    g_string_append_len(self->new_strings, text, (gssize)strlen(text) + 1);
    return ++self->strings;
}

static void write_strings(DrtGenerator *self)
{
    const GString *texts = self->new_strings;
    for (const char *at = texts->str; at < texts->str + texts->len; at += strlen(at) + 1)
        drt_writer_add_string(self->writer, DRT_GENERATED_STREAM, ++self->written_strings, at);
    g_string_truncate(self->new_strings, 0);
}

static void define_stream(DrtGenerator *self)
{
    static const char *const commands[][2] = {
        [COMMAND_SUBMIT] = {"vkQueueSubmit", ""},
        [COMMAND_BUFFER] = {"Command buffer", ""},
        [COMMAND_PASS] = {"Render pass",
                          "u:width,u:height,s:attachments,u:commands,p:first pipeline"},
        [COMMAND_DRAW] =
            {"vkCmdDrawIndexed",
             "u:indexCount,u:instanceCount,u:firstIndex,i:vertexOffset,u:firstInstance"},
        [COMMAND_RECORD] = {"Record", ""},
        [COMMAND_WAIT] = {"vkWaitForFences", ""},
        [COMMAND_PRESENT] = {"vkQueuePresentKHR", ""},
    };
    static const char *const passes[] = {"Shadow", "Geometry", "Lighting", "Post"};
    DrtWriter *writer = self->writer;
    const uint32_t stream = DRT_GENERATED_STREAM;

    drt_writer_add_stream(writer, stream,
                          &(DrtStreamDescription){"generated", "Vulkan", "1.3", "Made-up device",
                                                  "Made-up driver", "", "", .pid = 1});
    drt_writer_add_track(writer, stream, &(DrtTrackMessage){DRT_GENERATED_QUEUE, DRT_TRACK_QUEUE},
                         "Graphics queue");
    drt_writer_add_track(writer, stream,
                         &(DrtTrackMessage){DRT_GENERATED_THREAD, DRT_TRACK_THREAD, 1}, "main");
    drt_writer_set_delimiter(writer, stream, &(DrtDelimiterMessage){0, DRT_DELIMITER_PRESENT});
    for (uint32_t id = 1; id < G_N_ELEMENTS(commands); id++)
        drt_writer_add_command(writer, stream, id, commands[id][0], commands[id][1]);
    for (uint32_t id = 1; id <= self->options.pipelines; id++) {
        g_autofree char *name = g_strdup_printf("Material %u", id);
        drt_writer_add_pipeline(writer, stream, &(DrtPipelineMessage){scramble(id), id}, name);
    }
    for (uint32_t i = 0; i < self->options.passes; i++) {
        if (i < G_N_ELEMENTS(passes))
            add_string(self, passes[i], -1);
        else
            add_string(self, "Pass", i);
    }
}

static void define_counters(DrtGenerator *self)
{
    static const char *const ids[MAX_COUNTERS] = {
        "pipeline.input_vertices",       "pipeline.fragment_invocations",
        "pipeline.vertex_invocations",   "pipeline.clipping_primitives",
        "pipeline.input_primitives",     "pipeline.clipping_invocations",
        "pipeline.geometry_invocations", "pipeline.samples_passed",
    };
    DrtPlannedCounter plan[MAX_COUNTERS];
    for (uint32_t i = 0; i < MAX_COUNTERS; i++) {
        drt_writer_add_agent_counter(self->writer, DRT_GENERATED_STREAM,
                                     &(DrtCounterMessage){.number = i + 1}, ids[i], "", "", "");
        plan[i] = (DrtPlannedCounter){i + 1, i % 2};
    }
    drt_writer_add_plan(self->writer, DRT_GENERATED_STREAM,
                        &(DrtCounterPlanMessage){2, self->options.counters}, plan);
}

DrtGenerator *drt_generator_new(DrtWriter *writer, const DrtGenerateOptions *options)
{
    DrtGenerator *self = g_new0(DrtGenerator, 1);
    self->writer = writer;
    self->options = *options;
    self->options.passes = options->passes ? options->passes : 4;
    self->options.draws = options->draws ? options->draws : 100;
    self->options.pipelines = options->pipelines ? options->pipelines : 16;
    self->events = g_array_new(FALSE, FALSE, sizeof(DrtEvent));
    self->new_strings = g_string_new(NULL);
    define_stream(self);
    write_strings(self);
    if (options->counters)
        define_counters(self);
    return self;
}

void drt_generator_free(DrtGenerator *self)
{
    g_array_unref(self->events);
    g_string_free(self->new_strings, TRUE);
    g_free(self);
}

int64_t drt_generator_get_writer_us(const DrtGenerator *self)
{
    return self->writer_us;
}

static void open_event(DrtGenerator *self, DrtEvent event)
{
    event.start_ns = self->gpu_ns;
    event.depth = self->depth;
    self->open[self->depth++] = self->events->len;
    g_array_append_val(self->events, event);
}

static void close_event(DrtGenerator *self, int64_t self_ns)
{
    self->gpu_ns += self_ns;
    DrtEvent *event = &g_array_index(self->events, DrtEvent, self->open[--self->depth]);
    event->duration_ns = self->gpu_ns - event->start_ns;
}

/* Draws take from 0.3 to 8 µs, most of them little, give or take a tenth in each frame. */
static void add_draw(DrtGenerator *self, uint32_t draw, uint32_t pipeline, int64_t extra_ns)
{
    uint64_t serial = (uint64_t)self->frame * self->options.draws + draw;
    uint32_t mesh = scramble(draw) % 2000;
    uint32_t usual_ns = (300 + scramble(mesh) % 200) << scramble(mesh + 5000) % 5;
    if (self->options.label_each_draw)
        open_event(self, (DrtEvent){.kind = DRT_KIND_LABEL,
                                    .name = add_string(self, "Object", (int64_t)serial)});
    open_event(self,
               (DrtEvent){
                   .kind = DRT_KIND_DRAW,
                   .command = COMMAND_DRAW,
                   .pipeline = pipeline,
                   .args = {3 * (12 + scramble(mesh) % 4000), 1, mesh * 6000, mesh * 1500, draw},
               });
    close_event(self, usual_ns * 9 / 10 + scramble(serial) % (usual_ns / 5) + extra_ns);
    if (self->options.label_each_draw)
        close_event(self, 0);
}

static uint32_t get_pipeline(const DrtGenerator *self, uint32_t draw)
{
    uint32_t runs = self->options.draws / RUN_DRAWS + 1;
    /* With more pipelines than runs, each frame goes on to others. */
    uint64_t first = self->options.pipelines > runs * 2 ? (uint64_t)self->frame * runs : 0;
    return 1 + (first + draw / RUN_DRAWS) % self->options.pipelines;
}

static void add_pass(DrtGenerator *self, uint32_t pass)
{
    const DrtGenerateOptions *options = &self->options;
    uint32_t first = (uint64_t)options->draws * pass / options->passes;
    uint32_t end = (uint64_t)options->draws * (pass + 1) / options->passes;
    bool hitches =
        self->frame && self->frame == options->hitch_frame && pass + 1 == options->passes;

    open_event(self, (DrtEvent){.kind = DRT_KIND_LABEL, .name = pass + 1});
    open_event(self, (DrtEvent){.kind = DRT_KIND_PASS,
                                .command = COMMAND_PASS,
                                .args = {1280, 720, 0, end - first, get_pipeline(self, first)}});
    for (uint32_t draw = first; draw < end;) {
        uint32_t pipeline = get_pipeline(self, draw);
        bool has_run = !options->label_each_draw;
        if (has_run)
            open_event(self, (DrtEvent){.kind = DRT_KIND_PIPELINE, .pipeline = pipeline});
        for (uint32_t i = 0; i < RUN_DRAWS && draw < end; i++, draw++)
            add_draw(self, draw, pipeline, hitches && draw == first ? HITCH_NS : 0);
        if (has_run)
            close_event(self, 0);
    }
    close_event(self, 2000);
    close_event(self, 0);
}

/* The first pass's follow from a draw's arguments, and the second's change from frame to frame. */
static void add_values(DrtGenerator *self)
{
    DrtValuesMessage message = {self->options.counters / 2, self->events->len};
    uint32_t numbers[MAX_COUNTERS];
    g_autofree double *columns = g_new0(double, (size_t)message.counter_count *message.row_count);
    for (uint32_t i = 0; i < message.counter_count; i++) {
        numbers[i] = 2 * i + self->frame % 2 + 1;
        double *column = columns + (size_t)i * message.row_count;
        for (uint32_t row = 0; row < message.row_count; row++) {
            const DrtEvent *event = &g_array_index(self->events, DrtEvent, row);
            uint32_t noise = self->frame % 2 ? scramble(event->start_ns + i) % 1000 : 0;
            uint32_t value = event->kind == DRT_KIND_DRAW ? event->args[0] / (i + 1) + noise : 0;
            self->open[event->depth] = row;
            for (uint32_t depth = 0; depth <= event->depth; depth++)
                column[self->open[depth]] += value;
        }
    }
    int64_t start_us = g_get_monotonic_time();
    drt_writer_add_values(self->writer, DRT_GENERATED_STREAM, &message, numbers, columns);
    self->writer_us += g_get_monotonic_time() - start_us;
}

void drt_generator_add_frame(DrtGenerator *self)
{
    int64_t start_ns = self->cpu_ns;
    int64_t submit_ns = start_ns + 5000 + self->options.draws * 100;
    int64_t gpu_start_ns = self->gpu_ns = submit_ns + 3000;

    g_array_set_size(self->events, 0);
    open_event(self, (DrtEvent){.kind = DRT_KIND_SUBMIT, .command = COMMAND_SUBMIT});
    open_event(self, (DrtEvent){.kind = DRT_KIND_COMMAND_BUFFER, .command = COMMAND_BUFFER});
    open_event(self,
               (DrtEvent){.kind = DRT_KIND_LABEL, .name = add_string(self, "Frame", self->frame)});
    for (uint32_t pass = 0; pass < self->options.passes; pass++)
        add_pass(self, pass);
    while (self->depth)
        close_event(self, 100);

    self->cpu_ns = self->gpu_ns + 10000 + scramble(self->frame) % 5000;
    self->cpu_ns = MAX(self->cpu_ns, (self->frame + 1) * self->options.period_ns);
    const DrtEvent spans[] = {
        {start_ns, submit_ns - start_ns, .command = COMMAND_RECORD, .kind = DRT_KIND_CPU_RECORD},
        {submit_ns, 2000, .command = COMMAND_SUBMIT, .kind = DRT_KIND_CPU_SUBMIT},
        {gpu_start_ns, self->gpu_ns - gpu_start_ns, .command = COMMAND_WAIT,
         .kind = DRT_KIND_CPU_WAIT},
        {self->gpu_ns, self->cpu_ns - self->gpu_ns, .command = COMMAND_PRESENT,
         .kind = DRT_KIND_CPU_PRESENT},
    };
    if (self->options.counters)
        add_values(self);

    int64_t start_us = g_get_monotonic_time();
    write_strings(self);
    drt_writer_add_events(self->writer, DRT_GENERATED_STREAM,
                          &(DrtEventsMessage){DRT_GENERATED_QUEUE,
                                              self->frame,
                                              self->events->len,
                                              0,
                                              gpu_start_ns,
                                              self->gpu_ns,
                                              {{self->options.draws}}},
                          (const DrtEvent *)self->events->data);
    drt_writer_add_events(self->writer, DRT_GENERATED_STREAM,
                          &(DrtEventsMessage){DRT_GENERATED_THREAD, self->frame,
                                              G_N_ELEMENTS(spans), 0, DRT_UNMEASURED,
                                              DRT_UNMEASURED},
                          spans);
    drt_writer_add_frame(self->writer, DRT_GENERATED_STREAM,
                         &(DrtFrameMessage){start_ns, self->cpu_ns, gpu_start_ns, self->gpu_ns,
                                            self->gpu_ns - gpu_start_ns, self->frame,
                                            self->frame ? 0 : DRT_FRAME_FIRST, DRT_MODE_DRAWCALL});
    self->writer_us += g_get_monotonic_time() - start_us;
    self->frame++;
}

void drt_generate_session(const char *path, const DrtGenerateOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtWriter) writer = drt_writer_new(
        path, &(DrtWriterOptions){.argv = (const char *[]){"generated", NULL}, .replace = true},
        &error);
    g_assert_no_error(error);
    g_autoptr(DrtGenerator) generator = drt_generator_new(writer, options);
    uint64_t uncommitted = 0;
    for (uint32_t i = 0; i < (options->frames ? options->frames : 100); i++) {
        drt_generator_add_frame(generator);
        uncommitted += generator->events->len;
        if (uncommitted >= EVENTS_BETWEEN_COMMITS) {
            uncommitted = 0;
            drt_writer_commit(writer, &error);
            g_assert_no_error(error);
        }
    }
    drt_writer_end_stream(writer, DRT_GENERATED_STREAM);
    drt_writer_finish(writer, DRT_ENDING_EXITED, 0, &error);
    g_assert_no_error(error);
}

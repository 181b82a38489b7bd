/* VulkanProfiler's trace. It writes frame after frame, each in the order of its commands, so one
 * pass that holds one submit is enough. */
#include "engine/analysis/units.h"
#include "engine/formats/log-formats.h"
#include "engine/formats/span-tree.h"
#include "engine/formats/trace-names.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <math.h>

#define STREAM DRT_TRACE_STREAM
#define MAX_QUEUES 64
#define MAX_SUBMIT_EVENTS (8u << 20)
/* It multiplies the CPU's nanoseconds by 10^9 in 64 bits, so they begin again this often. */
#define CPU_WRAP_NS (0x1p64 / 1e9)
/* Its times are floats, whose steps pass a microsecond here. */
#define COARSE_NS INT64_C(16000000000)

static const struct {
    const char *category;
    DrtKind kind;
    DrtMode mode; /* the coarsest that has it */
} categories[] = {
    {"Drawcalls", DRT_KIND_OTHER, DRT_MODE_DRAWCALL},
    {"Pipelines", DRT_KIND_PIPELINE, DRT_MODE_PIPELINE},
    {"Debug", DRT_KIND_LABEL, DRT_MODE_FRAME},
    {"Render passes", DRT_KIND_PASS, DRT_MODE_RENDERPASS},
    {"Command buffers", DRT_KIND_COMMAND_BUFFER, DRT_MODE_COMMANDBUFFER},
};

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} Span;

typedef struct {
    uint32_t number;
    int64_t since_ns;
    double value; /* NaN between two measurements */
} Counter;

typedef struct {
    DrtLog *log;
    DrtTraceEvent event;
    DrtTraceNames *names;
    DrtSpanTree tree;
    GHashTable *counters; /* by name */

    GPtrArray *queues; /* their names; the track is the position + 1 */
    int64_t queue_ends_ns[MAX_QUEUES];
    guint queue;       /* of the open submit */
    DrtKind open_kind; /* of the open command */

    bool is_in_frame;
    bool presents;
    DrtFrameMessage frame;
    uint64_t last_index; /* as VulkanProfiler numbers frames */
    int64_t begun_ns;    /* on the GPU */
    int64_t boundary_ns; /* on the CPU */
    uint32_t untimed_frames;
    GArray *busy; /* of Span: the frame's command buffers */
} Reader;

static void end_submit(Reader *self)
{
    DrtSpanTree *tree = &self->tree;
    if (!drt_span_tree_find(tree, DRT_KIND_SUBMIT))
        return;
    /* Only labels outlast a submit, but in a damaged file. */
    for (DrtKind kind = DRT_KIND_OTHER; kind > DRT_KIND_SUBMIT; kind--) {
        while (kind != DRT_KIND_LABEL && drt_span_tree_find(tree, kind))
            drt_span_tree_end(tree, kind, DRT_UNMEASURED);
    }
    drt_span_tree_end(tree, DRT_KIND_SUBMIT, tree->cursor_ns);
    self->queue_ends_ns[self->queue] = tree->cursor_ns;

    DrtEvent *events = (DrtEvent *)tree->events->data;
    DrtEventsMessage message = {self->queue + 1, self->frame.number, tree->events->len};
    DrtEvent *pass = NULL;
    DRT_FOR_EACH (DrtEvent, event, events, message.event_count) {
        if (event->kind == DRT_KIND_PASS)
            pass = event;
        else if (pass && event->depth <= pass->depth)
            pass = NULL;
        if (pass && !pass->args[DRT_PASS_FIRST_PIPELINE])
            pass->args[DRT_PASS_FIRST_PIPELINE] = event->pipeline;
        if (drt_kind_is_command(event->kind)) {
            message.counts.of[event->kind - DRT_KIND_DRAW]++;
            if (pass)
                pass->args[DRT_PASS_COMMANDS]++;
        }
        if (event->depth == 1 && event->start_ns == DRT_UNMEASURED) {
            self->frame.flags |= DRT_FRAME_INCOMPLETE;
            events->start_ns = events->duration_ns = DRT_UNMEASURED;
        } else if (event->depth == 1) {
            g_array_append_vals(self->busy,
                                &(Span){event->start_ns, event->start_ns + event->duration_ns}, 1);
        }
    }
    message.start_ns = message.end_ns = events->start_ns;
    if (events->start_ns != DRT_UNMEASURED)
        message.end_ns += events->duration_ns;
    drt_writer_add_events(self->log->writer, STREAM, &message, events);
    g_array_set_size(tree->events, 0);
}

static void begin_submit(Reader *self)
{
    const char *name = self->event.thread;
    if (!g_ptr_array_find_with_equal_func(self->queues, name, g_str_equal, &self->queue)) {
        if (self->queues->len == MAX_QUEUES) {
            drt_log_fail(self->log, _("it has more than %u queues. Trace again."), MAX_QUEUES);
            self->queue = 0;
            return;
        }
        self->queue = self->queues->len;
        g_ptr_array_add(self->queues, g_strdup(name));
        g_autofree char *title = g_strdup_printf(_("Queue %u"), self->queue);
        drt_writer_add_track(self->log->writer, STREAM,
                             &(DrtTrackMessage){self->queue + 1, DRT_TRACK_QUEUE, self->queue},
                             title);
    }
    self->tree.cursor_ns = self->queue_ends_ns[self->queue];
    DrtEvent submit = drt_trace_names_convert(self->names, &self->event, DRT_KIND_SUBMIT);
    drt_span_tree_begin(&self->tree, &submit);
}

static void begin_span(Reader *self, DrtKind kind)
{
    DrtSpanTree *tree = &self->tree;
    if (!drt_span_tree_find(tree, DRT_KIND_SUBMIT) && kind != DRT_KIND_LABEL)
        begin_submit(self);
    if (tree->events->len > MAX_SUBMIT_EVENTS)
        drt_log_fail(self->log, _("a submit has more than %u events. Trace in a coarser mode."),
                     MAX_SUBMIT_EVENTS);
    DrtEvent event = drt_trace_names_convert(self->names, &self->event, kind);
    const DrtOpenSpan *run = drt_span_tree_find(tree, DRT_KIND_PIPELINE);
    if (kind == DRT_KIND_OTHER) {
        self->open_kind = event.kind;
        event.pipeline = run ? run->event.pipeline : 0;
    }
    drt_span_tree_begin(tree, &event);
}

static void add_span(Reader *self, DrtKind kind, DrtMode mode)
{
    const DrtTraceEvent *event = &self->event;
    /* The calls that begin and end a pass are its own time. */
    if (event->phase == 'X' && (g_str_has_prefix(event->name, "vkCmdBeginRender") ||
                                g_str_has_prefix(event->name, "vkCmdEndRender")))
        return;
    if (event->time_ns != DRT_UNMEASURED)
        self->frame.mode = MIN(self->frame.mode, mode);
    if (event->phase == 'B' || event->phase == 'X')
        begin_span(self, kind);
    if (event->phase != 'E' && event->phase != 'X')
        return;
    int64_t end_ns = event->time_ns;
    if (event->phase == 'X' && end_ns != DRT_UNMEASURED)
        end_ns = event->duration_ns >= 0 ? end_ns + event->duration_ns : DRT_UNMEASURED;
    drt_span_tree_end(&self->tree, kind == DRT_KIND_OTHER ? self->open_kind : kind, end_ns);
}

static void add_call(Reader *self)
{
    bool is_present = g_str_equal(self->event.name, "vkQueuePresentKHR");
    if (!is_present && !g_str_equal(self->event.name, "vkQueueSubmit"))
        return;
    end_submit(self);
    if (is_present && !self->presents)
        drt_writer_set_delimiter(self->log->writer, STREAM,
                                 &(DrtDelimiterMessage){self->frame.number, DRT_DELIMITER_PRESENT});
    self->presents |= is_present;
    if (is_present || !self->presents)
        self->boundary_ns = self->event.time_ns;
}

static int compare_spans(const void *a, const void *b)
{
    int64_t a_ns = ((const Span *)a)->start_ns;
    int64_t b_ns = ((const Span *)b)->start_ns;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

static void measure_frame(Reader *self)
{
    DrtFrameMessage *frame = &self->frame;
    g_array_sort(self->busy, compare_spans);
    frame->gpu_start_ns = frame->gpu_end_ns = DRT_UNMEASURED;
    frame->gpu_busy_ns = self->busy->len ? 0 : DRT_UNMEASURED;
    for (guint i = 0; i < self->busy->len; i++) {
        Span span = g_array_index(self->busy, Span, i);
        if (i == 0)
            frame->gpu_start_ns = span.start_ns;
        frame->gpu_busy_ns += MAX(span.end_ns - MAX(span.start_ns, frame->gpu_end_ns), 0);
        frame->gpu_end_ns = MAX(frame->gpu_end_ns, span.end_ns);
    }
    g_array_set_size(self->busy, 0);
}

static void end_frame(Reader *self, uint8_t flags)
{
    DrtFrameMessage *frame = &self->frame;
    end_submit(self);
    measure_frame(self);
    frame->start_ns = frame->end_ns;
    int64_t near_ns = MAX(self->begun_ns, frame->start_ns);
    if (self->boundary_ns == DRT_UNMEASURED) {
        frame->flags |= DRT_FRAME_FIRST;
        frame->end_ns = MAX(frame->gpu_end_ns, frame->start_ns);
        self->last_index = UINT64_MAX - 1;
    } else {
        double wraps = round((double)(near_ns - self->boundary_ns) / CPU_WRAP_NS);
        frame->end_ns = MAX(self->boundary_ns + llround(wraps * CPU_WRAP_NS), frame->start_ns);
    }
    self->untimed_frames += !flags && frame->flags & DRT_FRAME_INCOMPLETE;
    frame->flags |= flags;
    drt_writer_add_frame(self->log->writer, STREAM, frame);
    self->log->frames += !(flags & DRT_FRAME_UNFINISHED);
    frame->number++;
    self->is_in_frame = false;
}

static void begin_frame(Reader *self)
{
    if (self->is_in_frame)
        end_frame(self, DRT_FRAME_INCOMPLETE);
    const char *hash = strchr(self->event.name, '#');
    uint64_t index = hash ? g_ascii_strtoull(hash + 1, NULL, 10) : self->last_index + 1;
    /* Frames without GPU work are not in the file, so the next one's start is not known. */
    self->frame.flags = self->frame.number && index == self->last_index + 1 ? 0 : DRT_FRAME_FIRST;
    self->last_index = index;
    self->begun_ns = self->event.time_ns;
    self->boundary_ns = DRT_UNMEASURED;
    self->is_in_frame = true;
}

static Counter *get_counter(Reader *self, const char *name)
{
    Counter *counter = g_hash_table_lookup(self->counters, name);
    if (counter || g_hash_table_size(self->counters) == DRT_MAX_COUNTERS)
        return counter;
    char id[DRT_MAX_ID_BYTES];
    drt_log_make_counter_id(self->log, "hw.", name, id, sizeof id);
    counter = g_new(Counter, 1);
    *counter = (Counter){.value = NAN};
    counter->number = drt_writer_add_counter(
        self->log->writer, STREAM,
        &(DrtCounter){id, name, _("Hardware"), _("The trace gives no unit for it."),
                      drt_vulkanprofiler_format.name,
                      .traits = {.type = DRT_COUNTER_REAL,
                                 .sampling = DRT_SAMPLING_STREAMING,
                                 .aggregation = DRT_AGGREGATE_NONE}});
    g_hash_table_insert(self->counters, g_strdup(name), counter);
    return counter;
}

/* Values hold until the next ones. It ends a measurement by setting all of them to 0. */
static void add_counters(Reader *self)
{
    const GArray *arguments = self->event.arguments;
    bool is_end = true;
    for (guint i = 0; i < arguments->len; i++)
        is_end &= g_array_index(arguments, DrtTraceArgument, i).number == 0;
    for (guint i = 0; i < arguments->len && self->event.time_ns != DRT_UNMEASURED; i++) {
        const DrtTraceArgument *argument = &g_array_index(arguments, DrtTraceArgument, i);
        Counter *counter = get_counter(self, argument->name);
        if (!counter)
            continue;
        drt_writer_add_sample(self->log->writer, STREAM, counter->number, counter->since_ns,
                              self->event.time_ns, counter->value);
        counter->since_ns = self->event.time_ns;
        counter->value = is_end ? NAN : argument->number;
    }
}

static void add_event(Reader *self)
{
    const DrtTraceEvent *event = &self->event;
    bool is_frame = g_str_equal(event->category, "Frames");
    if (is_frame && event->phase == 'B' && g_str_has_prefix(event->thread, "VkQueue"))
        begin_frame(self);
    if (!self->is_in_frame)
        return;
    if (is_frame && event->phase == 'E')
        end_frame(self, 0);
    else if (event->phase == 'C')
        add_counters(self);
    else if (g_str_equal(event->category, "API"))
        add_call(self);
    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++) {
        if (g_str_equal(event->category, categories[i].category))
            add_span(self, categories[i].kind, categories[i].mode);
    }
}

static void finish(Reader *self, bool is_cut, bool has_events)
{
    DrtLog *log = self->log;
    if (has_events && !self->frame.number && !self->is_in_frame)
        drt_log_fail(log, _("it is a trace, but not VulkanProfiler’s. Open it in Perfetto."));
    if (self->is_in_frame)
        end_frame(self, DRT_FRAME_UNFINISHED | DRT_FRAME_INCOMPLETE);
    if (is_cut)
        drt_log_add_note(log, _("The trace is cut short. All its whole frames are here."));
    if (self->untimed_frames)
        drt_log_add_note(
            log,
            _("The trace lacks some GPU times in %u of its frames. What it lacks is left empty."),
            self->untimed_frames);
    if (self->frame.end_ns > COARSE_NS)
        drt_log_add_note(log,
                         _("VulkanProfiler rounds its times, to about %s by the end of this trace. "
                           "Events that are not much longer are right only on average."),
                         drt_format_duration(self->frame.end_ns >> 23).text);
    drt_writer_end_stream(log->writer, STREAM);
}

static void read_log(DrtLog *log)
{
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(DrtTraceArgument));
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(DrtEvent));
    g_autoptr(GArray) busy = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GPtrArray) queues = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader self = {log,
                   .event.arguments = arguments,
                   .names = drt_trace_names_new(log->writer),
                   .tree.events = events,
                   .counters = counters,
                   .queues = queues,
                   .open_kind = DRT_KIND_OTHER,
                   .frame.mode = DRT_MODE_FRAME,
                   .busy = busy};
    drt_writer_add_stream(log->writer, STREAM, &(DrtStreamDescription){log->program, "Vulkan"});

    DrtJsonScanner json = {log};
    drt_log_rewind(log);
    bool has_events = false;
    if (!drt_trace_find_events(&json))
        drt_log_fail(log,
                     _("it is JSON, but has no traceEvents. Choose a trace of VulkanProfiler."));
    for (; !log->error && drt_trace_event_read(&self.event, &json); has_events = true)
        add_event(&self);
    bool is_cut = json.token == DRT_JSON_END;
    while (json.depth && drt_json_scanner_next(&json))
        continue;
    if (drt_json_scanner_next(&json) != DRT_JSON_END)
        drt_json_scanner_fail(&json);
    finish(&self, is_cut, has_events);
    drt_trace_names_free(self.names);
}

static bool recognise(DrtLog *log)
{
    const char *text = log->head->str + strspn(log->head->str, " \t\r\n");
    return (*text == '{' || *text == '[') && strchr("\"{}]", text[1 + strspn(text + 1, " \t\r\n")]);
}

const DrtLogFormat drt_vulkanprofiler_format = {"VulkanProfiler", recognise, read_log};

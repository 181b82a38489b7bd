#include "backends/amd/sqtt-markers.h"

#include "backends/amd/sqtt-format.h"

#include <glib/gi18n.h>

#define USER_DATA_2 0xc342       /* and 3, which follows it */
#define ROCM_GREETING 0x434f5200 /* ROCm's profiler uses these registers in another way */
#define MAX_TEXT_BYTES 65536
#define KEPT_WORDS 66

static const DrtSqttField queue_field = {7, 4}, address_field = {16, 16};
static const DrtSqttField identifier_field = {0, 4}, command_field = {7, 23},
                          has_size_field = {31, 1}, buffer_field = {7, 20}, action_field = {12, 8},
                          bind_point_field = {7, 1};

typedef enum {
    MARKER_COMMAND = 0,
    MARKER_BUFFER_START = 1,
    MARKER_BUFFER_END = 2,
    MARKER_BARRIER_START = 3,
    MARKER_BARRIER_END = 4,
    MARKER_LABEL = 5,
    MARKER_CALL = 6,
    MARKER_TRANSITION = 9,
    MARKER_BIND = 12,
} Identifier;

enum {
    LABEL_INSERT,
    LABEL_POP,
    LABEL_PUSH,
};

/* At least; 0 for what Mesa does not write. */
static const uint8_t lengths_in_words[16] = {
    [MARKER_COMMAND] = 3,       [MARKER_BUFFER_START] = 4, [MARKER_BUFFER_END] = 3,
    [MARKER_BARRIER_START] = 2, [MARKER_BARRIER_END] = 2,  [MARKER_LABEL] = 1,
    [MARKER_CALL] = 1,          [MARKER_TRANSITION] = 2,   [MARKER_BIND] = 3,
};

typedef struct {
    const char *name;
    DrtKind kind;
} Command;

static const Command commands[] = {
    {"vkCmdDraw", DRT_KIND_DRAW},
    {"vkCmdDrawIndexed", DRT_KIND_DRAW},
    {"vkCmdDrawIndirect", DRT_KIND_DRAW},
    {"vkCmdDrawIndexedIndirect", DRT_KIND_DRAW},
    {"vkCmdDrawIndirectCountAMD", DRT_KIND_DRAW},
    {"vkCmdDrawIndexedIndirectCountAMD", DRT_KIND_DRAW},
    {"vkCmdDispatch", DRT_KIND_DISPATCH},
    {"vkCmdDispatchIndirect", DRT_KIND_DISPATCH},
    {"vkCmdCopyBuffer", DRT_KIND_TRANSFER},
    {"vkCmdCopyImage", DRT_KIND_TRANSFER},
    {"vkCmdBlitImage", DRT_KIND_TRANSFER},
    {"vkCmdCopyBufferToImage", DRT_KIND_TRANSFER},
    {"vkCmdCopyImageToBuffer", DRT_KIND_TRANSFER},
    {"vkCmdUpdateBuffer", DRT_KIND_TRANSFER},
    {"vkCmdFillBuffer", DRT_KIND_TRANSFER},
    {"vkCmdClearColorImage", DRT_KIND_TRANSFER},
    {"vkCmdClearDepthStencilImage", DRT_KIND_TRANSFER},
    {"vkCmdClearAttachments", DRT_KIND_TRANSFER},
    {"vkCmdResolveImage", DRT_KIND_TRANSFER},
    {"vkCmdWaitEvents", DRT_KIND_OTHER}, /* these two are the work within a barrier */
    {"vkCmdPipelineBarrier", DRT_KIND_OTHER},
    {"vkCmdResetQueryPool", DRT_KIND_OTHER},
    {"vkCmdCopyQueryPoolResults", DRT_KIND_TRANSFER},
    {N_("Colour clear"), DRT_KIND_TRANSFER},
    {N_("Depth and stencil clear"), DRT_KIND_TRANSFER},
    {N_("Resolve"), DRT_KIND_TRANSFER},
    {N_("The driver’s own work"), DRT_KIND_OTHER},
    {"vkCmdDrawIndirectCount", DRT_KIND_DRAW},
    {"vkCmdDrawIndexedIndirectCount", DRT_KIND_DRAW},
    [30] = {"vkCmdTraceRaysKHR", DRT_KIND_RAYTRACE},
    {"vkCmdTraceRaysIndirectKHR", DRT_KIND_RAYTRACE},
    {"vkCmdBuildAccelerationStructuresKHR", DRT_KIND_BUILD},
    {"vkCmdBuildAccelerationStructuresIndirectKHR", DRT_KIND_BUILD},
    {"vkCmdCopyAccelerationStructureKHR", DRT_KIND_BUILD},
    {"vkCmdCopyAccelerationStructureToMemoryKHR", DRT_KIND_BUILD},
    {"vkCmdCopyMemoryToAccelerationStructureKHR", DRT_KIND_BUILD},
    [41] = {"vkCmdDrawMeshTasksEXT", DRT_KIND_DRAW},
    {"vkCmdDrawMeshTasksIndirectCountEXT", DRT_KIND_DRAW},
    {"vkCmdDrawMeshTasksIndirectEXT", DRT_KIND_DRAW},
};

/* What may be open at once. */
enum {
    OPEN_BUFFER,
    OPEN_COMMAND,
    OPEN_BARRIER,
    OPEN_LABELS,
    OPEN_COUNT = OPEN_LABELS + DRT_LABEL_DEPTHS
};

typedef struct {
    uint32_t words[KEPT_WORDS];
    uint32_t word_count;
    int64_t time; /* of the first word */
    bool is_stopped;
    uint32_t open[OPEN_COUNT]; /* each marker's index plus 1, or 0 */
    uint32_t label_depth;
    uint64_t pipelines[2]; /* for graphics, and for compute */
} Queue;

struct DrtSqttMarkers {
    GArray *markers;
    GStringChunk *names;
    char *problem;
    Queue queues[DRT_MARKER_QUEUES];
};

DrtSqttMarkers *drt_sqtt_markers_new(void)
{
    DrtSqttMarkers *self = g_new0(DrtSqttMarkers, 1);
    self->markers = g_array_new(FALSE, FALSE, sizeof(DrtMarker));
    self->names = g_string_chunk_new(4096);
    return self;
}

void drt_sqtt_markers_free(DrtSqttMarkers *self)
{
    g_array_unref(self->markers);
    g_string_chunk_free(self->names);
    g_free(self->problem);
    g_free(self);
}

static void end_marker(DrtSqttMarkers *self, Queue *queue, uint32_t place, int64_t time)
{
    if (queue->open[place])
        g_array_index(self->markers, DrtMarker, queue->open[place] - 1).end = time;
    queue->open[place] = 0;
}

static void end_all(DrtSqttMarkers *self, Queue *queue, int64_t time)
{
    for (uint32_t place = 0; place < OPEN_COUNT; place++)
        end_marker(self, queue, place, time);
}

static void stop_queue(DrtSqttMarkers *self, Queue *queue)
{
    end_all(self, queue, queue->time);
    queue->is_stopped = true;
}

void drt_sqtt_markers_stop(DrtSqttMarkers *self)
{
    for (uint32_t i = 0; i < DRT_MARKER_QUEUES; i++)
        stop_queue(self, &self->queues[i]);
}

static void begin_marker(DrtSqttMarkers *self, Queue *queue, uint32_t place, DrtKind kind,
                         const char *name)
{
    end_marker(self, queue, place, queue->time);
    if (self->markers->len == DRT_MAX_MARKERS) {
        self->problem =
            self->problem
                ?: g_strdup_printf(_("Only the first %u markers are shown."), DRT_MAX_MARKERS);
        drt_sqtt_markers_stop(self);
        return;
    }
    DrtMarker marker = {
        queue->time,          queue->time, g_string_chunk_insert_const(self->names, name),
        queue - self->queues, kind,        MAX(place, OPEN_LABELS) - OPEN_LABELS};
    queue->open[place] = g_array_append_val(self->markers, marker)->len;
}

static void add_command(DrtSqttMarkers *self, Queue *queue)
{
    const uint32_t *words = queue->words;
    const uint64_t number = drt_sqtt_get(words[0], command_field);
    const bool has_size = drt_sqtt_get(words[0], has_size_field);
    Command command = {N_("Command"), DRT_KIND_OTHER};
    if (number < G_N_ELEMENTS(commands) && commands[number].name)
        command = commands[number];
    /* Compute runtimes leave the number at 0. */
    if (has_size && number == 0)
        command = (Command){N_("Dispatch"), DRT_KIND_DISPATCH};

    g_autoptr(GString) name = g_string_new(_(command.name));
    if (has_size)
        g_string_append_printf(name, " %u×%u×%u", words[3], words[4], words[5]);
    const uint64_t pipeline = queue->pipelines[command.kind == DRT_KIND_DISPATCH];
    if (pipeline && (command.kind == DRT_KIND_DRAW || command.kind == DRT_KIND_DISPATCH))
        g_string_append_printf(name, " · %016" G_GINT64_MODIFIER "x", pipeline);
    begin_marker(self, queue, OPEN_COMMAND, command.kind, name->str);
}

static void add_label(DrtSqttMarkers *self, Queue *queue)
{
    const uint64_t action = drt_sqtt_get(queue->words[0], action_field);
    if (action == LABEL_POP && queue->label_depth && --queue->label_depth < DRT_LABEL_DEPTHS)
        end_marker(self, queue, OPEN_LABELS + queue->label_depth, queue->time);
    if (action != LABEL_PUSH && action != LABEL_INSERT)
        return;
    const uint32_t depth = queue->label_depth;
    queue->label_depth += action == LABEL_PUSH;
    if (depth >= DRT_LABEL_DEPTHS)
        return;
    char text[4 * KEPT_WORDS] = "";
    for (uint32_t i = 0; i < MIN(queue->words[1], 4 * (KEPT_WORDS - 2)); i++)
        text[i] = (char)(queue->words[2 + i / 4] >> i % 4 * 8);
    begin_marker(self, queue, OPEN_LABELS + depth, DRT_KIND_LABEL, text);
    if (action == LABEL_INSERT)
        end_marker(self, queue, OPEN_LABELS + depth, queue->time);
}

static void take_marker(DrtSqttMarkers *self, Queue *queue, Identifier identifier)
{
    const uint32_t *words = queue->words;
    g_autofree char *name = NULL;
    switch (identifier) {
    case MARKER_COMMAND:
        add_command(self, queue);
        break;
    case MARKER_BUFFER_START:
        name =
            g_strdup_printf(_("Command buffer %x"), (unsigned)drt_sqtt_get(words[0], buffer_field));
        begin_marker(self, queue, OPEN_BUFFER, DRT_KIND_COMMAND_BUFFER, name);
        break;
    case MARKER_BUFFER_END:
        end_marker(self, queue, OPEN_BUFFER, queue->time);
        end_marker(self, queue, OPEN_COMMAND, queue->time);
        break;
    case MARKER_BARRIER_START:
        end_marker(self, queue, OPEN_COMMAND, queue->time);
        begin_marker(self, queue, OPEN_BARRIER, DRT_KIND_BARRIER, _("Barrier"));
        break;
    case MARKER_BARRIER_END:
        end_marker(self, queue, OPEN_BARRIER, queue->time);
        break;
    case MARKER_LABEL:
        add_label(self, queue);
        break;
    case MARKER_BIND:
        queue->pipelines[drt_sqtt_get(words[0], bind_point_field)] =
            (uint64_t)words[2] << 32 | words[1];
        break;
    default:
        break;
    }
}

/* As far as its words so far tell; 0 if it cannot be read. */
static uint32_t get_length_in_words(const Queue *queue, Identifier identifier)
{
    const uint32_t *words = queue->words;
    if (identifier == MARKER_COMMAND && drt_sqtt_get(words[0], has_size_field))
        return lengths_in_words[identifier] + 3;
    if (identifier != MARKER_LABEL || drt_sqtt_get(words[0], action_field) == LABEL_POP)
        return lengths_in_words[identifier];
    if (queue->word_count < 2)
        return 2;
    return words[1] <= MAX_TEXT_BYTES ? 2 + (words[1] + 3) / 4 : 0;
}

void drt_sqtt_markers_add(DrtSqttMarkers *self, uint64_t token, int64_t time)
{
    Queue *queue = &self->queues[drt_sqtt_get(token, queue_field)];
    if ((drt_sqtt_get(token, address_field) & ~1u) != USER_DATA_2 || queue->is_stopped)
        return;
    if (!queue->word_count)
        queue->time = time;
    if (queue->word_count++ < KEPT_WORDS)
        queue->words[queue->word_count - 1] = token >> 32;
    if (queue->words[0] == ROCM_GREETING) {
        drt_sqtt_markers_stop(self);
        return;
    }
    const Identifier identifier = drt_sqtt_get(queue->words[0], identifier_field);
    const uint32_t length = get_length_in_words(queue, identifier);
    if (!length) {
        self->problem =
            self->problem
                ?: g_strdup_printf(_("The marker 0x%08x at cycle %lld is not known, so its queue’s "
                                     "later markers are left out."),
                                   queue->words[0], (long long)queue->time);
        stop_queue(self, queue);
    } else if (queue->word_count == length) {
        take_marker(self, queue, identifier);
        queue->word_count = 0;
    }
}

const GArray *drt_sqtt_markers_close(DrtSqttMarkers *self, int64_t time)
{
    for (Queue *queue = self->queues; queue < self->queues + DRT_MARKER_QUEUES; queue++)
        end_all(self, queue, MAX(time, queue->time));
    return self->markers;
}

const char *drt_sqtt_markers_get_problem(const DrtSqttMarkers *self)
{
    return self->problem;
}

#include "engine/session/pass-finder.h"

#define NO_DEPTH DRT_MAX_DEPTH

/* A label around the current event, and outside any pass. */
typedef struct {
    uint32_t index;
    bool has_pass;
} OpenLabel;

typedef struct {
    uint64_t shader_hash;
    guint name_hash;
} Pipeline;

struct DrtPassFinder {
    DrtPasses *passes;
    DrtStringWriter *strings;
    GArray *known;
    GHashTable *pipelines; /* their positions among those, from 1, by id */
    GArray *event_passes;
    GString *path;
    char *commands[256];
};

DrtPassFinder *drt_pass_finder_new(DrtPasses *passes, DrtStringWriter *strings)
{
    DrtPassFinder *self = g_new(DrtPassFinder, 1);
    *self = (DrtPassFinder){
        .passes = passes,
        .strings = strings,
        .known = g_array_new(FALSE, FALSE, sizeof(Pipeline)),
        .pipelines = g_hash_table_new(NULL, NULL),
        .event_passes = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .path = g_string_new(NULL),
    };
    return self;
}

void drt_pass_finder_free(DrtPassFinder *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(self->commands); i++)
        g_free(self->commands[i]);
    g_array_unref(self->known);
    g_hash_table_unref(self->pipelines);
    g_array_unref(self->event_passes);
    g_string_free(self->path, TRUE);
    g_free(self);
}

void drt_pass_finder_add_command(DrtPassFinder *self, uint8_t id, const char *name)
{
    if (!self->commands[id] && name)
        self->commands[id] = g_utf8_make_valid(name, -1);
}

static Pipeline *find_pipeline(const DrtPassFinder *self, uint32_t id)
{
    uint32_t position =
        GPOINTER_TO_UINT(g_hash_table_lookup(self->pipelines, GUINT_TO_POINTER(id)));
    return position ? &g_array_index(self->known, Pipeline, position - 1) : NULL;
}

void drt_pass_finder_add_pipeline(DrtPassFinder *self, const DrtPipelineMessage *pipeline,
                                  const char *name)
{
    Pipeline described = {pipeline->shader_hash, g_str_hash(name ? name : "")};
    Pipeline *known = find_pipeline(self, pipeline->id);
    if (known) {
        *known = described;
        return;
    }
    g_array_append_val(self->known, described);
    g_hash_table_insert(self->pipelines, GUINT_TO_POINTER(pipeline->id),
                        GUINT_TO_POINTER(self->known->len));
}

/* A pass that is named like the label right around it says nothing new. */
static void append_own_name(GString *path, size_t last_label, const char *name)
{
    size_t end = path->len;
    drt_pass_path_append(path, name);
    if (path->len - end == end - last_label &&
        memcmp(path->str + last_label, path->str + end, end - last_label) == 0)
        g_string_truncate(path, end);
}

static uint32_t add_pass(DrtPassFinder *self, uint32_t frame, const DrtEvent *events,
                         const DrtEvent *pass, OpenLabel *labels, uint32_t label_count)
{
    GString *path = g_string_truncate(self->path, 0);
    size_t last_label = 0;
    for (uint32_t i = 0; i < label_count; i++) {
        last_label = path->len;
        drt_pass_path_append(path,
                             drt_string_writer_get(self->strings, events[labels[i].index].name));
    }
    const char *name = drt_string_writer_get(self->strings, pass->name);
    const Pipeline *pipeline = find_pipeline(self, pass->args[DRT_PASS_FIRST_PIPELINE]);
    bool is_exact = !label_count && *name && pipeline && pipeline->name_hash == g_str_hash(name);
    append_own_name(path, last_label, name);

    DrtPassSighting sighting = {
        .path = path,
        .command = self->commands[pass->command] ? self->commands[pass->command] : "",
        .attachments = drt_string_writer_get(self->strings, pass->args[DRT_PASS_ATTACHMENTS]),
        .shader_hash = pipeline ? pipeline->shader_hash : 0,
        .is_exact = is_exact,
        .event = pass,
    };
    uint32_t id = drt_passes_add(self->passes, frame, &sighting);

    for (uint32_t i = 0; i < label_count; i++) {
        uint32_t *colour = &g_array_index(self->event_passes, uint32_t, labels[i].index);
        *colour = !labels[i].has_pass || *colour == id ? id : 0;
        labels[i].has_pass = true;
    }
    return id;
}

const uint32_t *drt_pass_finder_add_events(DrtPassFinder *self, uint32_t frame,
                                           const DrtEvent *events, uint32_t count,
                                           DrtRunFinder runs)
{
    uint32_t *passes = (uint32_t *)g_array_set_size(self->event_passes, count)->data;
    OpenLabel labels[DRT_MAX_DEPTH];
    uint32_t label_count = 0;
    uint32_t pass = 0;
    uint32_t pass_depth = NO_DEPTH;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = i + drt_run_finder_skip(&runs, &events[i], sizeof *events, count - i);
        while (i < next)
            passes[i++] = pass;
        if (i == count)
            break;
        const DrtEvent *event = &events[i];
        if (event->depth <= pass_depth) {
            pass = 0;
            pass_depth = NO_DEPTH;
            while (label_count && events[labels[label_count - 1].index].depth >= event->depth)
                label_count--;
            if (event->kind == DRT_KIND_LABEL) {
                labels[label_count++] = (OpenLabel){.index = i};
            } else if (event->kind == DRT_KIND_PASS) {
                pass = add_pass(self, frame, events, event, labels, label_count);
                pass_depth = event->depth;
            }
        }
        passes[i] = pass;
        drt_run_finder_add(&runs, event, frame, pass);
    }
    return passes;
}

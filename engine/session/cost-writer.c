#include "engine/session/cost-writer.h"

#include "engine/session/passes.h"
#include "engine/session/tally.h"

#define CACHED_STRINGS 4096
#define NO_DEPTH DRT_MAX_DEPTH

typedef struct {
    uint32_t id;
    uint64_t shader_hash;
    DrtTallies tallies;
    bool changed;
} Pipeline;

typedef struct {
    uint32_t id;
    char *text;
} CachedString;

/* A label around the current event, and outside any pass. */
typedef struct {
    uint32_t index;
    bool has_pass;
} OpenLabel;

struct DrtCostWriter {
    DrtDatabase *database;
    uint32_t stream;
    uint32_t first_frame;
    bool with_opening; /* as last saved */
    DrtPasses *passes;
    GArray *pipelines;
    GHashTable *positions; /* of those, from 1, by id */
    GArray *event_passes;
    GString *path;
    char *commands[256];
    CachedString strings[CACHED_STRINGS];
};

DrtCostWriter *drt_cost_writer_new(DrtDatabase *database, uint32_t stream)
{
    DrtCostWriter *self = g_new0(DrtCostWriter, 1);
    self->database = database;
    self->stream = stream;
    self->passes = drt_passes_new();
    self->pipelines = g_array_new(FALSE, TRUE, sizeof(Pipeline));
    self->positions = g_hash_table_new(NULL, NULL);
    self->event_passes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->path = g_string_new(NULL);
    return self;
}

void drt_cost_writer_free(DrtCostWriter *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(self->commands); i++)
        g_free(self->commands[i]);
    for (size_t i = 0; i < CACHED_STRINGS; i++)
        g_free(self->strings[i].text);
    drt_passes_free(self->passes);
    g_array_unref(self->pipelines);
    g_hash_table_unref(self->positions);
    g_array_unref(self->event_passes);
    g_string_free(self->path, TRUE);
    g_free(self);
}

static Pipeline *get_pipeline(const DrtCostWriter *self, uint32_t id)
{
    uint32_t position =
        GPOINTER_TO_UINT(g_hash_table_lookup(self->positions, GUINT_TO_POINTER(id)));
    return position ? &g_array_index(self->pipelines, Pipeline, position - 1) : NULL;
}

void drt_cost_writer_add_pipeline(DrtCostWriter *self, const DrtPipelineMessage *pipeline,
                                  const char *name)
{
    if (!get_pipeline(self, pipeline->id)) {
        g_array_append_vals(self->pipelines, &(Pipeline){.id = pipeline->id}, 1);
        g_hash_table_insert(self->positions, GUINT_TO_POINTER(pipeline->id),
                            GUINT_TO_POINTER(self->pipelines->len));
    }
    get_pipeline(self, pipeline->id)->shader_hash = pipeline->shader_hash;
    char hash[17];
    g_snprintf(hash, sizeof hash, "%016" G_GINT64_MODIFIER "x", pipeline->shader_hash);
    DRT_RUN(DRT_QUERY(self->database,
                      "INSERT INTO pipelines VALUES (?1, ?2, ?3, ?4, ?5, 0, 0, 0, 0)"
                      " ON CONFLICT DO UPDATE SET shader_hash = ?4, name = ?5",
                      self->stream, pipeline->id, pipeline->kind),
            hash, name);
}

static char *dup_text(DrtCostWriter *self, const char *sql, uint32_t id)
{
    g_auto(DrtQuery) query = DRT_QUERY(self->database, sql, self->stream, id);
    size_t size_bytes = 0;
    const char *text = drt_query_step(&query) ? drt_query_read_blob(&query, &size_bytes) : NULL;
    return g_strndup(text ? text : "", size_bytes);
}

/* Lasts until the next call. */
static const char *get_string(DrtCostWriter *self, uint32_t id)
{
    if (!id)
        return "";
    CachedString *cached = &self->strings[id % CACHED_STRINGS];
    if (cached->id != id) {
        g_free(cached->text);
        cached->text = dup_text(self, "SELECT text FROM strings WHERE key = ? << 32 | ?", id);
        cached->id = id;
    }
    return cached->text;
}

static const char *get_command(DrtCostWriter *self, uint8_t id)
{
    if (!self->commands[id])
        self->commands[id] =
            dup_text(self, "SELECT name FROM commands WHERE stream = ? AND id = ?", id);
    return self->commands[id];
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

static uint32_t add_pass(DrtCostWriter *self, uint32_t frame, const DrtEvent *events,
                         const DrtEvent *pass, OpenLabel *labels, uint32_t label_count)
{
    GString *path = g_string_truncate(self->path, 0);
    size_t last_label = 0;
    for (uint32_t i = 0; i < label_count; i++) {
        last_label = path->len;
        drt_pass_path_append(path, get_string(self, events[labels[i].index].name));
    }
    append_own_name(path, last_label, get_string(self, pass->name));

    const Pipeline *first = get_pipeline(self, pass->args[DRT_PASS_FIRST_PIPELINE]);
    DrtPassSighting sighting = {
        .path = path,
        .command = get_command(self, pass->command),
        .attachments = get_string(self, pass->args[DRT_PASS_ATTACHMENTS]),
        .shader_hash = first ? first->shader_hash : 0,
        .event = pass,
    };
    uint32_t id = drt_passes_add(self->passes, frame, &sighting, self->first_frame);

    for (uint32_t i = 0; i < label_count; i++) {
        uint32_t *colour = &g_array_index(self->event_passes, uint32_t, labels[i].index);
        *colour = !labels[i].has_pass || *colour == id ? id : 0;
        labels[i].has_pass = true;
    }
    return id;
}

const uint32_t *drt_cost_writer_add_events(DrtCostWriter *self, uint32_t frame,
                                           const DrtEvent *events, uint32_t count)
{
    uint32_t *passes = (uint32_t *)g_array_set_size(self->event_passes, count)->data;
    OpenLabel labels[DRT_MAX_DEPTH];
    uint32_t label_count = 0;
    uint32_t pass = 0;
    uint32_t pass_depth = NO_DEPTH;
    uint32_t run_depth = NO_DEPTH; /* of the measured run that stands for what it holds */

    for (uint32_t i = 0; i < count; i++) {
        const DrtEvent *event = &events[i];
        if (event->depth > run_depth) {
            passes[i] = pass;
            continue;
        }
        run_depth = NO_DEPTH;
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

        Pipeline *pipeline = get_pipeline(self, event->pipeline);
        if (pipeline && (event->kind == DRT_KIND_PIPELINE || drt_kind_is_command(event->kind)) &&
            drt_tallies_add(&pipeline->tallies, self->first_frame, frame, event)) {
            pipeline->changed = true;
            run_depth = event->depth;
        }
    }
    return passes;
}

void drt_cost_writer_restart(DrtCostWriter *self, uint32_t first_frame)
{
    self->first_frame = first_frame;
    drt_passes_restart(self->passes);
    for (uint32_t i = 0; i < self->pipelines->len; i++) {
        Pipeline *pipeline = &g_array_index(self->pipelines, Pipeline, i);
        pipeline->changed |= drt_tallies_get(&pipeline->tallies, true).frames > 0;
        pipeline->tallies = (DrtTallies){0};
    }
}

void drt_cost_writer_save(DrtCostWriter *self, bool is_last, bool with_opening)
{
    if (is_last)
        drt_passes_settle(self->passes);
    drt_passes_save(self->passes, self->database, self->stream, with_opening);
    for (uint32_t i = 0; i < self->pipelines->len; i++) {
        Pipeline *pipeline = &g_array_index(self->pipelines, Pipeline, i);
        if (!pipeline->changed &&
            (with_opening == self->with_opening || !pipeline->tallies.opening.frames))
            continue;
        DrtTally tally = drt_tallies_get(&pipeline->tallies, with_opening);
        DRT_RUN(DRT_QUERY(self->database,
                          "UPDATE pipelines SET (" DRT_SQL_TALLY ") = (?, ?, ?, ?)"
                          " WHERE stream = ? AND id = ?",
                          DRT_TALLY_VALUES(tally), self->stream, pipeline->id));
        pipeline->changed = false;
    }
    self->with_opening = with_opening;
}

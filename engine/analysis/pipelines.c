#include "engine/analysis/pipelines.h"

#include "engine/analysis/text-search.h"
#include "engine/analysis/units.h"
#include "engine/session/rows.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <math.h>

#define SLOWED_NOTABLY 1.2

typedef struct {
    DrtPipelines public;
    GStringChunk *pool;
    GArray *items;
    GHashTable *places; /* 1 more than the index of each id */
} Pipelines;

static void pipelines_clear(void *data)
{
    Pipelines *self = data;
    g_array_unref(self->items);
    g_string_chunk_free(self->pool);
    g_hash_table_unref(self->places);
}

DrtPipelines *drt_pipelines_ref(DrtPipelines *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_pipelines_unref(DrtPipelines *self)
{
    g_atomic_rc_box_release_full(self, pipelines_clear);
}

static uint32_t find_place(const Pipelines *self, uint32_t id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->places, GUINT_TO_POINTER(id)));
}

/* Or where it is already. */
static DrtPipeline *add_item(Pipelines *self, uint32_t id)
{
    uint32_t place = find_place(self, id);
    if (!place) {
        DrtPipeline item = {id,
                            .made_as = DRT_COMPILED_KINDS,
                            .name = "",
                            .compile_ns = DRT_UNMEASURED,
                            .frame_ns = DRT_UNMEASURED,
                            .frame_calls = NAN,
                            .share = NAN};
        place = g_array_append_val(self->items, item)->len;
        g_hash_table_insert(self->places, GUINT_TO_POINTER(id), GUINT_TO_POINTER(place));
    }
    return &g_array_index(self->items, DrtPipeline, place - 1);
}

static void add_costs(Pipelines *self, const DrtCostList *costs)
{
    uint32_t frames = MAX(costs->frames, 1);
    DRT_FOR_EACH (const DrtItemCost, cost, costs->items, costs->count) {
        DrtPipeline *item = add_item(self, cost->id);
        item->tally = cost->tally;
        item->frame_ns = cost->tally.total_ns / frames;
        if (cost->tally.commands)
            item->frame_calls = (double)cost->tally.commands / frames;
        if (costs->total_ns > 0)
            item->share = MIN((double)cost->tally.total_ns / (double)costs->total_ns, 1);
    }
    self->public.timed_count = self->items->len;
    self->public.frames = costs->frames;
}

static double get_slowdown(const DrtCostList *passes)
{
    double plain_ns = 0;
    double detail_ns = 0;
    DRT_FOR_EACH (const DrtItemCost, cost, passes->items, passes->count) {
        double slowdown = drt_item_cost_get_slowdown(cost);
        plain_ns += slowdown > 0 ? (double)cost->tally.total_ns : 0;
        detail_ns += slowdown * (double)cost->tally.total_ns;
    }
    return detail_ns / MAX(plain_ns, 1);
}

static void add_definitions(Pipelines *self, DrtSession *session)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT id, kind, shader_hash, iif(name <> '', name, 'Pipeline ' || id)"
                   " FROM pipelines WHERE stream = ? ORDER BY id",
                   self->public.stream);
    while (drt_query_step(&query)) {
        DrtPipeline *item = add_item(self, drt_query_read_count(&query));
        item->kind = drt_query_read_count(&query) % DRT_PIPELINE_KINDS;
        item->hash = g_ascii_strtoull(drt_query_peek_text(&query), NULL, 16);
        item->name = drt_query_read_text(&query, self->pool);
    }
}

static void add_details(const int64_t *values, void *data)
{
    Pipelines *self = data;
    uint32_t place = find_place(self, MAX(values[0], 0));
    if (!place)
        return;
    DrtPipeline *item = &g_array_index(self->items, DrtPipeline, place - 1);
    item->made_as = MAX(values[1], 0) % DRT_COMPILED_KINDS;
    item->compile_ns = values[2] == DRT_UNMEASURED ? values[2] : drt_clamp_time(values[2]);
    item->cache = drt_cache_result_of(values[3]);
}

static void add_first_use(const int64_t *values, void *data)
{
    Pipelines *self = data;
    uint32_t place = find_place(self, MAX(values[0], 0));
    if (!place || values[1] == DRT_UNMEASURED)
        return;
    int64_t *compile_ns = &g_array_index(self->items, DrtPipeline, place - 1).compile_ns;
    *compile_ns = drt_clamp_time(MAX(*compile_ns, 0) + drt_clamp_time(values[1]));
}

DrtPipelines *drt_pipelines_load(DrtSession *session, uint32_t stream, uint32_t first,
                                 uint32_t count, GError **error)
{
    if (!drt_session_get_stream(session, stream, error))
        return NULL;
    Pipelines *self = g_atomic_rc_box_new0(Pipelines);
    g_autoptr(DrtPipelines) result = &self->public;
    drt_session_begin(session);
    g_autoptr(DrtCosts) costs = drt_session_read_costs(session, stream, first, count);
    *self = (Pipelines){{stream, first, count},
                        g_string_chunk_new(16384),
                        g_array_sized_new(FALSE, FALSE, sizeof(DrtPipeline),
                                          costs->of[DRT_COSTS_OF_PIPELINES].count),
                        g_hash_table_new(NULL, NULL)};
    add_costs(self, &costs->of[DRT_COSTS_OF_PIPELINES]);
    result->slowdown = get_slowdown(&costs->of[DRT_COSTS_OF_PASSES]);
    add_definitions(self, session);
    drt_query_visit(DRT_SELECT(session,
                               "SELECT visit(id, made_as, compile_ns, cache_hit)"
                               " FROM pipeline_details WHERE stream = ?",
                               stream),
                    add_details, self);
    drt_query_visit(
        DRT_SELECT(
            session,
            "SELECT visit(pipeline, duration_ns) FROM compiles WHERE stream = ? AND kind = ?",
            stream, DRT_COMPILED_FIRST_USE),
        add_first_use, self);
    result->count = self->items->len;
    result->items = (const DrtPipeline *)self->items->data;
    return drt_session_end(session, error) ? g_steal_pointer(&result) : NULL;
}

static bool code_has_text(GBytes *code, const char *needle)
{
    size_t size_bytes;
    g_autofree char *bytes = g_bytes_unref_to_data(code, &size_bytes);
    for (size_t i = 0; i < size_bytes; i++)
        bytes[i] = g_ascii_tolower(bytes[i]);
    return size_bytes && memmem(bytes, size_bytes, needle, strlen(needle));
}

/* A set of hashes, as the text of stages has them. */
static GHashTable *search_code(DrtSession *session, uint32_t stream, const char *needle)
{
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(DrtQuery) query =
        DRT_SELECT(session, "SELECT id, spirv FROM shader_code WHERE stream = ?", stream);
    while (drt_query_step(&query)) {
        DrtText hash = drt_format_hash(drt_query_read_integer(&query));
        GBytes *code = drt_session_dup_blob(session, drt_query_read_integer(&query));
        if (code && code_has_text(code, needle))
            g_hash_table_add(found, g_strdup(hash.text));
    }
    return found;
}

static bool stages_match(char *lines, const char *needle, GHashTable *code)
{
    for (char *line; (line = strsep(&lines, "\n"));) {
        for (int field = 0; line; field++) {
            const char *text = strsep(&line, "\t");
            if ((field == DRT_STAGE_CODE && code && g_hash_table_contains(code, text)) ||
                (field == DRT_STAGE_CODE && g_str_has_prefix(text, needle)) ||
                (field == DRT_STAGE_NAME && drt_text_has(text, needle)))
                return true;
        }
    }
    return false;
}

static void search_stages(const DrtPipelines *self, DrtSession *session, const char *needle,
                          bool in_code, bool *matches)
{
    g_autoptr(GHashTable) code = in_code ? search_code(session, self->stream, needle) : NULL;
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT id, stages FROM pipeline_details WHERE stream = ?", self->stream);
    while (drt_query_step(&query)) {
        uint32_t place = find_place((const Pipelines *)self, drt_query_read_count(&query));
        g_autofree char *lines = g_strdup(drt_query_peek_text(&query));
        if (place)
            matches[place - 1] = stages_match(lines, needle, code);
    }
}

GArray *drt_pipelines_search(const DrtPipelines *self, DrtSession *session, const char *text,
                             bool in_code, GError **error)
{
    g_autofree char *needle = drt_text_dup_needle(text);
    g_autofree bool *matches = g_new0(bool, self->count + 1);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    drt_session_begin(session);
    if (*needle)
        search_stages(self, session, needle, in_code, matches);
    for (uint32_t i = 0; i < self->count; i++) {
        const DrtPipeline *item = &self->items[i];
        if (!*needle || matches[i] || drt_text_has(item->name, needle) ||
            (item->hash && g_str_has_prefix(drt_format_hash(item->hash).text, needle)))
            g_array_append_val(found, i);
    }
    return drt_session_end(session, error) ? g_steal_pointer(&found) : NULL;
}

const char *drt_pipeline_get_label(const DrtPipeline *self)
{
    static const char *const labels[DRT_PIPELINE_KINDS][DRT_COMPILED_KINDS + 1] = {
        {N_("Graphics"), N_("Graphics library"), N_("Graphics, from libraries"),
         N_("Graphics, shader objects")},
        {N_("Compute"), [DRT_COMPILED_SHADER] = N_("Compute, shader object")},
        {N_("Ray tracing"), N_("Ray-tracing library"), N_("Ray tracing, from libraries")},
    };
    const char *label = labels[self->kind][self->made_as];
    return _(label ? label : labels[self->kind][DRT_COMPILED_PIPELINE]);
}

char *drt_pipelines_describe(const DrtPipelines *self, const DrtStream *stream)
{
    uint32_t length = drt_frame_list_get_length(stream->frames);
    uint32_t last = MIN((uint64_t)self->first_frame + MAX(self->frame_count, 1), length) - 1;
    DrtMode mode = length ? drt_frame_list_get(stream->frames, last).mode : DRT_MODE_DRAWCALL;
    DrtText frames = drt_format_count(self->frames);
    if (stream->about.flags & DRT_STREAM_TRACED_FRAME)
        return g_strdup(_("A thread trace has all the pipelines that the program had, and the "
                          "driver’s own, with their registers. It does not time them."));
    if (self->frames && self->slowdown >= SLOWED_NOTABLY)
        return g_strdup_printf(
            ngettext("Means for a frame, from %s detail frame, whose passes took %.1f times as "
                     "long as usual. Timing every command slows small draws most.",
                     "Means for a frame, from %s detail frames, whose passes took %.1f times as "
                     "long as usual. Timing every command slows small draws most.",
                     self->frames),
            frames.text, self->slowdown);
    if (self->frames && mode == DRT_MODE_AUTO)
        return g_strdup_printf(ngettext("Means for a frame, from %s frame that timed pipelines.",
                                        "Means for a frame, from %s frames that timed pipelines.",
                                        self->frames),
                               frames.text);
    if (self->frames)
        return g_strdup_printf(ngettext("Means for a frame, from %s frame.",
                                        "Means for a frame, from %s frames.", self->frames),
                               frames.text);
    if (mode == DRT_MODE_AUTO)
        return g_strdup(_("Pipelines are timed in detail frames, and these frames have none. Take "
                          "in more frames, or record in drawcall mode."));
    if (mode > DRT_MODE_PIPELINE)
        return g_strdup_printf(_("Pipelines are not timed in %s mode. Record in auto, pipeline or "
                                 "drawcall mode."),
                               drt_mode_name(mode));
    return g_strdup(_("No pipeline was timed in these frames."));
}

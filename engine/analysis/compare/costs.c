/* A run's passes and pipelines, and what each is known by in other runs. */
#include "engine/analysis/compare/rows.h"

#include "engine/session/costs.h"
#include "engine/session/names.h"
#include "engine/session/rows.h"
#include "engine/wire/each.h"

/* For the grain of the GPU's clock, and the way that short work falls between its neighbours. */
static const DrtAllowance allowance = {0.03, 1000};

#define AFFORDABLE_EVENTS 5000000
#define SAMPLED_FRAMES 8
#define SAMPLED_EVENTS 500000
#define SHORT_HASH_DIGITS 8

typedef struct {
    double totals_ns[DRT_COST_PARTS];
    uint32_t frame; /* the middle part's that has it, or the nearest before */
    DrtChangeRow *row;
} Item;

typedef struct {
    DrtChangeRows *rows;
    DrtRunReading *run;
    GHashTable *items[DRT_COST_KINDS]; /* by id */
    DrtParts parts[DRT_COST_KINDS];
    GStringChunk *pool;
} Reader;

static const DrtChangeKind change_kinds[] = {
    [DRT_COSTS_OF_PASSES] = DRT_CHANGE_PASS, [DRT_COSTS_OF_PIPELINES] = DRT_CHANGE_PIPELINE};

/* Whether the frame has the figures that costs.h prefers. */
static bool is_fit(const DrtRunReading *run, uint32_t number, DrtCostKind kind)
{
    DrtFrameTime frame = drt_frame_list_get(run->stream->frames, number);
    if (frame.flags & DRT_FRAME_DETAIL)
        return kind == DRT_COSTS_OF_PIPELINES;
    return !(frame.flags & DRT_FRAME_DISTURBED) &&
           (kind == DRT_COSTS_OF_PASSES || frame.mode != DRT_MODE_AUTO);
}

static uint32_t find_fit(const DrtRunReading *run, uint32_t first, uint32_t end, DrtCostKind kind)
{
    while (first < end && !is_fit(run, first, kind))
        first++;
    return first < end ? first : DRT_NO_FRAME;
}

static Item *find_item(const Reader *self, DrtCostKind kind, uint32_t id)
{
    return g_hash_table_lookup(self->items[kind], GUINT_TO_POINTER(id));
}

static Item *add_new_item(Reader *self, DrtCostKind kind, uint32_t id)
{
    Item *item = g_new0(Item, 1);
    g_hash_table_insert(self->items[kind], GUINT_TO_POINTER(id), item);
    return item;
}

/* Even parts line up best between runs, but where the session has only a few batches of sums they
 * are read event by event. */
static uint32_t choose_part_count(const DrtRunReading *run)
{
    uint64_t events = 0;
    for (uint32_t i = 0; i < run->stream->track_count; i++)
        events += run->stream->tracks[i].event_count;
    g_auto(DrtQuery) query =
        DRT_SELECT(run->session,
                   "SELECT count(DISTINCT first_frame) FROM cost_batches WHERE stream = ?"
                   " AND first_frame > ? AND first_frame < ?",
                   run->stream->id, run->kept_first, run->kept_first + run->kept_count);
    uint64_t batches = drt_query_step(&query) ? drt_query_read_count(&query) : 0;
    return events > AFFORDABLE_EVENTS && batches > DRT_WAVES ? MIN(batches, DRT_COST_PARTS)
                                                             : DRT_COST_PARTS;
}

/* A part without fit frames gets other figures from the session, which must not be mixed in. */
static void read_parts(Reader *self)
{
    const DrtRunReading *run = self->run;
    uint32_t bounds[DRT_COST_PARTS + 1];
    const uint32_t count =
        drt_session_split_frames(run->session, run->stream->id, run->kept_first, run->kept_count,
                                 choose_part_count(run), bounds);
    double weights[DRT_COST_KINDS][DRT_COST_PARTS] = {0};
    bool has_fit[DRT_COST_KINDS];
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++)
        has_fit[kind] = find_fit(run, bounds[0], bounds[count], kind) != DRT_NO_FRAME;

    for (uint32_t part = 0; part < count; part++) {
        g_autoptr(DrtCosts) costs = drt_session_read_costs(
            run->session, run->stream->id, bounds[part], bounds[part + 1] - bounds[part]);
        for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++) {
            const DrtCostList *list = &costs->of[kind];
            if (has_fit[kind] &&
                find_fit(run, bounds[part], bounds[part + 1], kind) == DRT_NO_FRAME)
                continue;
            weights[kind][part] = list->frames;
            DRT_FOR_EACH (const DrtItemCost, cost, list->items, list->count) {
                Item *item = find_item(self, kind, cost->id);
                if (!item || part <= count / 2) {
                    item = item ?: add_new_item(self, kind, cost->id);
                    item->frame = MIN(cost->tally.max_frame, bounds[part + 1] - 1);
                }
                item->totals_ns[part] = (double)cost->tally.total_ns;
            }
        }
    }
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++) {
        DrtChangeKind of = change_kinds[kind];
        drt_parts_init(&self->parts[kind], weights[kind], count);
        if (self->parts[kind].count) {
            self->rows->timed_runs[of] |= UINT64_C(1) << run->index;
            self->rows->wave_counts[of] =
                MIN(self->rows->wave_counts[of], self->parts[kind].wave_count);
        }
    }
}

static DrtChangeRow *add_item(Reader *self, DrtCostKind kind, uint32_t id, const char *key)
{
    Item *item = find_item(self, kind, id);
    const DrtRunReading *run = self->run;
    DrtChangeRow *row = item->row = drt_change_rows_get(self->rows, change_kinds[kind], key);
    const double before_ns = row->means[run->index];
    drt_change_row_add(row, run, &self->parts[kind], item->totals_ns);
    row->evidence.allowance = allowance;
    /* Above 0 even for what took no time, and the costliest of the first run that has it. */
    double cost = row->means[run->index] - before_ns + 1;
    if (row->change.places[run->side].run == run->number && cost > row->place_costs[run->side]) {
        row->place_costs[run->side] = cost;
        row->change.places[run->side] = (DrtChangePlace){run->number, id, item->frame};
    }
    return row;
}

/* A pipeline that the agent named after its shaders has the start of their hash appended. Returns
 * the length of the name without that. */
static size_t measure_name(const char *name, const char *hash)
{
    char suffix[SHORT_HASH_DIGITS + sizeof " ()"];
    g_snprintf(suffix, sizeof suffix, " (%.*s)", SHORT_HASH_DIGITS, hash);
    return strlen(name) - (g_str_has_suffix(name, suffix) ? strlen(suffix) : 0);
}

static void name_pipeline(Reader *self, DrtChangeRow *row, uint32_t id, const char *name,
                          const char *hash)
{
    GStringChunk *pool = self->rows->pool;
    const size_t length = measure_name(name, hash);
    row->change.id = g_string_chunk_insert(pool, hash);
    row->change.name =
        *name   ? g_string_chunk_insert(pool, name)
        : *hash ? drt_pool_take(self->rows->pool,
                                g_strdup_printf("Pipeline %u (%.*s)", id, SHORT_HASH_DIGITS, hash))
                : "Unnamed pipelines";
    row->has_given_name = length && !name[length];
    row->aliases[DRT_ALIAS_SHADERS] = *hash ? row->change.id : NULL;
    if (length)
        row->aliases[DRT_ALIAS_NAME] =
            name[length] ? g_string_chunk_insert_len(pool, name, (gssize)length) : row->change.name;
}

static void add_pipelines(Reader *self)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GHashTable) by_shader_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(DrtQuery) query = DRT_SELECT(
        self->run->session, "SELECT id, shader_hash, name FROM pipelines WHERE stream = ?",
        self->run->stream->id);
    while (drt_query_step(&query)) {
        uint32_t id = drt_query_read_count(&query);
        if (!find_item(self, DRT_COSTS_OF_PIPELINES, id))
            continue;
        const char *hash = drt_query_read_text(&query, self->pool);
        const char *name = drt_query_read_text(&query, self->pool);
        hash = hash[strspn(hash, "0")] ? hash : "";
        g_string_append(g_string_append_c(g_string_assign(key, hash), ' '), name);
        DrtChangeRow *row = add_item(self, DRT_COSTS_OF_PIPELINES, id, key->str);
        if (!row->change.name)
            name_pipeline(self, row, id, name, hash);

        /* Where every shader is called "fragment", that tells nothing. */
        const char *alias = row->aliases[DRT_ALIAS_NAME];
        if (!alias || row->has_given_name)
            continue;
        DrtChangeRow *namesake = g_hash_table_lookup(by_shader_names, alias);
        if (namesake && namesake != row)
            namesake->aliases[DRT_ALIAS_NAME] = row->aliases[DRT_ALIAS_NAME] = NULL;
        g_hash_table_insert(by_shader_names, (char *)alias, row);
    }
}

static void add_passes(Reader *self)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        self->run->session,
        "SELECT passes.id, identity, passes.name, first_pipeline, shader_hash, pipelines.name,"
        " count(*) OVER (PARTITION BY passes.name) FROM passes LEFT JOIN pipelines"
        " ON pipelines.stream = ?1 AND pipelines.id = first_pipeline"
        " WHERE passes.stream = ?1 AND NOT merged_into ORDER BY 1",
        self->run->stream->id);
    while (drt_query_step(&query)) {
        uint32_t id = drt_query_read_count(&query);
        if (!find_item(self, DRT_COSTS_OF_PASSES, id))
            continue;
        DrtChangeRow *row =
            add_item(self, DRT_COSTS_OF_PASSES, id, drt_query_read_text(&query, self->pool));
        if (row->change.name)
            continue;
        const char *name = drt_query_read_text(&query, self->pool);
        uint32_t pipeline = drt_query_read_count(&query);
        const char *hash = drt_query_read_text(&query, self->pool);
        const char *given = drt_query_read_text(&query, self->pool);
        bool has_namesakes = drt_query_read_count(&query) > 1;
        row->change.name = drt_pool_take(
            self->rows->pool, !has_namesakes || !pipeline ? g_strdup(name)
                              : *given                    ? g_strdup_printf("%s (%s)", name, given)
                                       : g_strdup_printf("%s (Pipeline %u)", name, pipeline));
        /* Without a label it is known by its first shaders, which go by their name if edited. */
        if (*given)
            row->aliases[DRT_ALIAS_NAME] = drt_pool_take(
                self->rows->pool,
                g_strdup_printf("%s\n%.*s", name, (int)measure_name(given, hash), given));
    }
}

static void note_event(Reader *self, DrtNames *names, const DrtStoredEvent *stored)
{
    const DrtEvent *event = &stored->event;
    if (event->kind == DRT_KIND_PASS && event->args[DRT_PASS_WIDTH]) {
        self->run->width = event->args[DRT_PASS_WIDTH];
        self->run->height = event->args[DRT_PASS_HEIGHT];
    }
    const Item *pipeline =
        event->pipeline ? find_item(self, DRT_COSTS_OF_PIPELINES, event->pipeline) : NULL;
    if (!pipeline || !pipeline->row)
        return;
    const Item *pass =
        find_item(self, DRT_COSTS_OF_PASSES, drt_names_get_pass(names, stored->pass)->id);
    DrtChangeRow *row = pipeline->row;
    if (!pass || !pass->row)
        return;
    /* An edited pass is another row until the runs are matched. */
    row->is_shared |=
        row->pass && row->pass != pass->row && row->pass->runs >> self->run->index & 1;
    row->pass = pass->row;
}

/* A few frames show which pass each pipeline works in. */
static void sample_frames(Reader *self)
{
    const DrtRunReading *run = self->run;
    const uint32_t end = run->kept_first + run->kept_count;
    g_autoptr(DrtNames) names = drt_names_new(run->session, run->stream->id);
    uint64_t events = 0;
    for (uint32_t i = 0, next = 0; i < SAMPLED_FRAMES && events < SAMPLED_EVENTS; i++) {
        next = MAX(next, run->kept_first + (uint64_t)run->kept_count * i / SAMPLED_FRAMES);
        uint32_t frame = MIN(find_fit(run, next, end, DRT_COSTS_OF_PIPELINES), i ? end : end - 1);
        if (frame >= end)
            break;
        next = frame + 1;
        for (uint32_t track = 0; track < run->stream->track_count; track++) {
            DrtEventCursor cursor = {run->session, run->stream->id, &run->stream->tracks[track],
                                     frame};
            while (cursor.track->kind == DRT_TRACK_QUEUE && drt_event_cursor_next(&cursor)) {
                for (uint32_t event = 0; event < cursor.count; event++)
                    note_event(self, names, &cursor.events[event]);
                events += cursor.count;
            }
        }
    }
}

void drt_compare_read_costs(DrtChangeRows *rows, DrtRunReading *run)
{
    if (!run->kept_count)
        return;
    g_autofree Reader *self = g_new(Reader, 1);
    *self = (Reader){rows, run, .pool = g_string_chunk_new(16384)};
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++)
        self->items[kind] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    read_parts(self);
    add_passes(self);
    add_pipelines(self);
    sample_frames(self);
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++)
        g_hash_table_unref(self->items[kind]);
    g_string_chunk_free(self->pool);
}

#include "engine/analysis/commands.h"

#include "engine/analysis/rankings.h"
#include "engine/analysis/tree.h"
#include "engine/analysis/units.h"
#include "engine/session/arguments.h"
#include "engine/session/events.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <math.h>

/* Past this many different calls, a new one must be longer than most to be followed. */
#define FOLLOWED_FREELY 2048
#define LONG_RATIO 2
#define FILTER_SIZE 65536

typedef struct {
    uint64_t key;
    DrtStoredEvent longest;
    DrtEventRef ref;
    bool is_rare; /* only the costliest frames have it */
    uint64_t seen;
    uint64_t count; /* of those, how many are in the total */
    double total_ns;
} Call;

/* Which args of a draw hold its size; -1 for none. */
typedef struct {
    bool is_known;
    int vertices;
    int instances;
} DrawShape;

typedef struct {
    uint64_t count; /* of tiny draws */
    DrtEventRef example;
    double total_ns; /* of all its commands */
} PassTally;

typedef struct {
    DrtCommands *commands;
    DrtNames *names;
    GHashTable *calls;
    bool *may_be_followed; /* by some bits of the key: it spares most look-ups */
    DrawShape shapes[256];
    GArray *passes;  /* PassTally, by id */
    GArray *tiny_ns; /* of each tiny draw that was timed */
    double timed;
    double total_ns;
    DrtEvent worst_buffer;
    bool is_past_sample; /* it is reading the costliest frames, which must not sway a mean */
    /* The last pass that was looked up, and the id that stands for it. */
    uint32_t stored_pass;
    uint16_t pass;
} Survey;

static int find_argument(const char *signature, const char *wanted)
{
    g_auto(GStrv) arguments = g_strsplit(signature, ",", -1);
    int slot = 0;
    for (GStrv argument = arguments; *argument && slot < DRT_EVENT_ARGS; argument++) {
        if (g_str_equal(*argument, wanted))
            return slot;
        slot += **argument == DRT_ARG_BYTES ? 2 : 1;
    }
    return -1;
}

static bool is_tiny(Survey *survey, const DrtEvent *draw)
{
    DrawShape *shape = &survey->shapes[draw->command];
    if (!shape->is_known) {
        const char *signature = drt_names_get_command(survey->names, draw->command)->signature;
        *shape = (DrawShape){
            true,
            MAX(find_argument(signature, "u:vertexCount"),
                find_argument(signature, "u:indexCount")),
            find_argument(signature, "u:instanceCount"),
        };
    }
    uint64_t instances = shape->instances < 0 ? 1 : draw->args[shape->instances];
    return shape->vertices >= 0 &&
           draw->args[shape->vertices] * instances <= DRT_TINY_DRAW_VERTICES;
}

static void follow(Survey *survey, const DrtStoredEvent *stored, DrtEventRef ref)
{
    const DrtEvent *event = &stored->event;
    const uint32_t *args = event->args;
    uint64_t key = drt_hash_mix((uint64_t)survey->pass << 8 | event->command,
                                (uint64_t)event->pipeline << 32 | args[0]);
    key = drt_hash_mix(drt_hash_mix(key, (uint64_t)args[1] << 32 | args[2]),
                       (uint64_t)args[3] << 32 | args[4]);
    bool *may_be_followed = &survey->may_be_followed[key >> 48];
    Call *call = *may_be_followed ? g_hash_table_lookup(survey->calls, &key) : NULL;
    if (!call) {
        guint followed = g_hash_table_size(survey->calls);
        double ratio = LONG_RATIO * (followed / (double)FOLLOWED_FREELY);
        if (followed >= FOLLOWED_FREELY &&
            (double)event->duration_ns * survey->timed < ratio * survey->total_ns)
            return;
        call = g_new(Call, 1);
        *call = (Call){key, *stored, ref, survey->is_past_sample};
        g_hash_table_add(survey->calls, call);
        *may_be_followed = true;
    }
    call->seen++;
    if (call->is_rare == survey->is_past_sample) {
        call->count++;
        call->total_ns += (double)event->duration_ns;
    }
    if (event->duration_ns > call->longest.event.duration_ns) {
        call->longest = *stored;
        call->ref = ref;
    }
}

static void add_command(Survey *survey, const DrtStoredEvent *stored, DrtEventRef ref)
{
    DrtCommands *self = survey->commands;
    const DrtEvent *event = &stored->event;
    double duration_ns = event->start_ns == DRT_UNMEASURED ? 0 : (double)event->duration_ns;
    if (stored->pass != survey->stored_pass) {
        survey->stored_pass = stored->pass;
        survey->pass = drt_names_get_pass(survey->names, stored->pass)->id;
        g_array_set_size(survey->passes, MAX(survey->passes->len, survey->pass + 1u));
    }
    if (survey->is_past_sample) {
        if (event->start_ns != DRT_UNMEASURED)
            follow(survey, stored, ref);
        return;
    }
    self->commands++;
    self->barriers += event->kind == DRT_KIND_BARRIER;
    self->draws += event->kind == DRT_KIND_DRAW;
    PassTally *tally = &g_array_index(survey->passes, PassTally, survey->pass);
    tally->total_ns += duration_ns;
    if (event->kind == DRT_KIND_DRAW && is_tiny(survey, event)) {
        if (!tally->count++)
            tally->example = ref;
        self->tiny_draws++;
        if (event->start_ns != DRT_UNMEASURED)
            g_array_append_val(survey->tiny_ns, event->duration_ns);
    }
    if (event->start_ns != DRT_UNMEASURED) {
        survey->timed++;
        survey->total_ns += duration_ns;
        follow(survey, stored, ref);
    }
}

static void add_buffer(Survey *survey, const DrtEvent *buffer, DrtEventRef ref)
{
    uint32_t redundant = buffer->args[DRT_BUFFER_REDUNDANT_BINDS];
    survey->commands->binds += buffer->args[DRT_BUFFER_BINDS];
    survey->commands->redundant_binds += redundant;
    if (redundant > survey->worst_buffer.args[DRT_BUFFER_REDUNDANT_BINDS]) {
        survey->worst_buffer = *buffer;
        survey->commands->redundant_buffer.event = ref;
    }
}

static void read_frame(Survey *survey, DrtSession *session, const DrtStream *stream, uint32_t frame)
{
    DrtFrame row = {0};
    drt_session_read_frames(session, stream->id, frame, 1, &row, NULL);
    for (uint32_t i = 0; !survey->is_past_sample && i < DRT_COMMAND_KINDS; i++)
        survey->commands->executed += (double)row.counts.of[i];
    for (uint32_t track = 0; track < stream->track_count; track++) {
        DrtEventCursor cursor = {session, stream->id, &stream->tracks[track], frame,
                                 .is_passing = true};
        while (cursor.track->kind == DRT_TRACK_QUEUE && drt_event_cursor_next(&cursor)) {
            for (uint32_t i = 0; i < cursor.count; i++) {
                const DrtStoredEvent *stored = &cursor.events[i];
                DrtEventRef ref = {cursor.track->id, frame, cursor.first_index + i};
                if (drt_kind_is_command(stored->event.kind))
                    add_command(survey, stored, ref);
                else if (stored->event.kind == DRT_KIND_COMMAND_BUFFER && !survey->is_past_sample)
                    add_buffer(survey, &stored->event, ref);
            }
        }
    }
}

static int compare_means(const void *a, const void *b)
{
    const Call *first = a;
    const Call *second = b;
    double first_ns = first->total_ns / (double)first->count;
    double second_ns = second->total_ns / (double)second->count;
    return first_ns != second_ns ? (first_ns < second_ns ? 1 : -1)
                                 : (first->key > second->key) - (first->key < second->key);
}

static char *join_arguments(DrtNames *names, const DrtEvent *event)
{
    g_auto(GStrv) arguments = drt_event_dup_arguments(names, event);
    GString *text = g_string_new(NULL);
    for (GStrv pair = arguments; *pair; pair += 2) {
        if (!g_str_equal(pair[1], "0"))
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", pair[0], pair[1]);
    }
    return g_string_free(text, FALSE);
}

static void rank(const Survey *survey, const DrtInquiry *inquiry)
{
    GStringChunk *pool = inquiry->saying->pool;
    DrtPassName passes[DRT_MAX_COSTLY_COMMANDS];
    DrtCommands *self = survey->commands;
    DrtNames *names = survey->names;
    g_autoptr(GList) calls = g_list_sort(g_hash_table_get_keys(survey->calls), compare_means);
    for (GList *link = calls; link && self->count < DRT_MAX_COSTLY_COMMANDS; link = link->next) {
        const Call *call = link->data;
        const DrtEvent *event = &call->longest.event;
        const DrtPassName *pass = drt_names_get_pass(names, call->longest.pass);
        passes[self->count] = *pass;
        self->costliest[self->count++] = (DrtCommandCost){
            g_string_chunk_insert(pool, drt_names_get_command(names, event->command)->name),
            drt_pool_take(pool, join_arguments(names, event)),
            g_string_chunk_insert(pool, drt_names_get_pipeline(names, event->pipeline) ?: ""),
            pass->name,
            pass->colour,
            event->kind,
            call->seen,
            (int64_t)(call->total_ns / (double)call->count),
            event->duration_ns,
            call->ref,
            drt_event_get_bandwidth(drt_names_get_command(names, event->command)->signature, event,
                                    call->total_ns / (double)call->count),
        };
    }
    drt_tell_passes_apart(inquiry->session, inquiry->stream->id, names, pool, passes, self->count);
    for (uint32_t i = 0; i < self->count; i++)
        self->costliest[i].pass = passes[i].name;
}

static void name_places(const Survey *survey, GStringChunk *pool)
{
    DrtCommands *self = survey->commands;
    const PassTally *tallies = (const PassTally *)survey->passes->data;
    uint32_t worst = 0;
    for (uint32_t pass = 0; pass < survey->passes->len; pass++)
        worst = tallies[pass].count > tallies[worst].count ? pass : worst;
    self->tiny_pass = (DrtWorstPlace){
        g_string_chunk_insert(pool, drt_names_get_pass(survey->names, worst)->name),
        tallies[worst].example,
    };
    self->redundant_buffer.name =
        g_string_chunk_insert(pool, drt_names_get_string(survey->names, survey->worst_buffer.name));
}

/* Timing every draw slows tiny ones most, so they get a share of what their passes take without
 * it. Each counts as the median one, since a triangle that fills the screen is tiny too. */
static int64_t estimate_tiny_ns(const Survey *survey, const DrtCostList *costs)
{
    if (!survey->tiny_ns->len)
        return DRT_UNMEASURED;
    double median_ns = (double)drt_select_rank((int64_t *)survey->tiny_ns->data,
                                               survey->tiny_ns->len, survey->tiny_ns->len / 2);
    double sum_ns = 0;
    DRT_FOR_EACH (const DrtItemCost, cost, costs->items, costs->count) {
        if (cost->id >= survey->passes->len)
            continue;
        const PassTally *tally = &g_array_index(survey->passes, PassTally, cost->id);
        sum_ns += (double)cost->tally.total_ns *
                  MIN((double)tally->count * median_ns / MAX(tally->total_ns, 1), 1);
    }
    return sum_ns > 0 ? llround(sum_ns / MAX(costs->frames, 1)) : DRT_UNMEASURED;
}

void drt_commands_read(DrtCommands *self, const DrtInquiry *inquiry, uint32_t first, uint32_t count,
                       const DrtCostList *passes)
{
    DrtSession *session = inquiry->session;
    const DrtStream *stream = inquiry->stream;
    *self = (DrtCommands){0};
    DrtMode level = DRT_MODE_DRAWCALL;
    g_autoptr(GArray) frames =
        drt_frame_sample_choose(session, stream, first, count, level, &self->sample);
    /* Command buffers that are recorded once list their first commands in plain frames. */
    if (!frames->len && count &&
        drt_frame_list_get(stream->frames, first + count - 1).mode == DRT_MODE_AUTO) {
        g_array_unref(frames);
        level = DRT_MODE_RENDERPASS;
        frames = drt_frame_sample_choose(session, stream, first, count, level, &self->sample);
    }
    g_autoptr(GHashTable) calls = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autofree bool *may_be_followed = g_new0(bool, FILTER_SIZE);
    g_autoptr(GArray) tallies = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(PassTally)), 1);
    g_autoptr(GArray) tiny_ns = g_array_new(FALSE, FALSE, sizeof(int64_t));
    Survey survey = {
        self, inquiry->names, calls, may_be_followed, .passes = tallies, .tiny_ns = tiny_ns};
    for (uint32_t i = 0; i < frames->len; i++)
        read_frame(&survey, session, stream, g_array_index(frames, uint32_t, i));
    if (self->sample.read < self->sample.eligible) {
        g_autoptr(GArray) costliest =
            drt_frame_sample_list_costliest(session, stream, first, count, level, frames);
        survey.is_past_sample = true;
        for (uint32_t i = 0; i < costliest->len; i++)
            read_frame(&survey, session, stream, g_array_index(costliest, uint32_t, i));
    }
    rank(&survey, inquiry);
    name_places(&survey, inquiry->saying->pool);

    self->is_complete =
        frames->len && !self->sample.is_unusual && self->commands >= self->executed / 2;
    self->tiny_ns = estimate_tiny_ns(&survey, passes);
    double *sums[] = {&self->executed,   &self->commands, &self->draws,          &self->barriers,
                      &self->tiny_draws, &self->binds,    &self->redundant_binds};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        *sums[i] /= MAX(frames->len, 1);
}

char *drt_commands_describe(const DrtCommands *self)
{
    g_autofree char *sample = drt_frame_sample_is_partial(self->sample)
                                  ? drt_frame_sample_describe(self->sample)
                                  : g_strdup("");
    if (self->executed - self->commands < 1)
        return g_steal_pointer(&sample);
    return g_strstrip(g_strdup_printf(
        _("%s Only %s of a frame's %s commands are listed, so a costlier one may be among the "
          "rest. Drawcall mode lists all, if it is set from the program's start."),
        sample, drt_format_count(llround(self->commands)).text,
        drt_format_count(llround(self->executed)).text));
}

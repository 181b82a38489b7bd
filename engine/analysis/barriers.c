#include "engine/analysis/barriers.h"

#include "engine/analysis/units.h"
#include "engine/session/events.h"
#include "engine/session/names.h"
#include "engine/wire/each.h"
#include "engine/wire/resource.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    DrtBarriers public;
    DrtNames *names;
    GArray *groups;
} Barriers;

/* One whose place shows only with the next work. */
typedef struct {
    DrtEvent event;
    DrtEventRef ref;
    bool is_adjacent;
} Pending;

/* Of interned text, since one text may have several ids. */
typedef struct {
    const char *command;
    const char *texts[DRT_BARRIER_LAYOUTS + 1];
    uintptr_t place;
    uintptr_t pass;
} Key;

typedef struct {
    Barriers *result;
    bool by_place;
    GHashTable *groups; /* Key to 1 more than an index */
    GHashTable *texts;  /* the first of each */
    GHashTable *by_id;  /* a string's id to that */
    GArray *pending;
} Reader;

static guint hash_key(const void *data)
{
    const Key *key = data;
    uint64_t hash = drt_hash_mix((uintptr_t)key->command, key->pass << 2 | key->place);
    for (size_t i = 0; i < G_N_ELEMENTS(key->texts); i++)
        hash = drt_hash_mix(hash, (uintptr_t)key->texts[i]);
    return hash >> 32;
}

static gboolean equal_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

static const char *intern(Reader *reader, uint32_t id)
{
    const char *text = g_hash_table_lookup(reader->by_id, GUINT_TO_POINTER(id));
    if (text)
        return text;
    const char *own = drt_names_get_string(reader->result->names, id);
    text = g_hash_table_lookup(reader->texts, own) ?: own;
    g_hash_table_add(reader->texts, (char *)text);
    g_hash_table_insert(reader->by_id, GUINT_TO_POINTER(id), (char *)text);
    return text;
}

static bool has_any(const char *stages, const char *const *wanted)
{
    g_auto(GStrv) words = g_strsplit(stages, DRT_STAGE_SEPARATOR, -1);
    while (*wanted && !g_strv_contains((const char *const *)words, *wanted))
        wanted++;
    return *wanted;
}

static DrtBarrierGroup *get_group(Reader *reader, const Key *key, const DrtPassName *pass,
                                  DrtEventRef ref)
{
    GArray *groups = reader->result->groups;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->groups, key));
    if (number)
        return &g_array_index(groups, DrtBarrierGroup, number - 1);

    DrtBarrierGroup group = {
        .command = key->command,
        .from = key->texts[DRT_BARRIER_FROM],
        .to = key->texts[DRT_BARRIER_TO],
        .layouts = key->texts[DRT_BARRIER_LAYOUTS],
        .pass = pass->name,
        .pass_id = pass->id,
        .colour = pass->colour,
        .sum.total_ns = DRT_UNMEASURED,
        .max_ns = DRT_UNMEASURED,
        .longest = ref,
    };
    group.drains = !strstr(group.command, DRT_SPLIT_BARRIER_WORD) &&
                   has_any(group.from, (const char *[]){DRT_STAGES_OF_ALL_BEFORE, NULL}) &&
                   has_any(group.to, (const char *[]){DRT_STAGES_OF_ALL_AFTER, NULL});
    g_array_append_val(groups, group);
    g_hash_table_insert(reader->groups, g_memdup2(key, sizeof *key), GUINT_TO_POINTER(groups->len));
    return &g_array_index(groups, DrtBarrierGroup, groups->len - 1);
}

static void add_to_sum(DrtBarrierSum *sum, const Pending *barrier)
{
    sum->count++;
    sum->adjacent += barrier->is_adjacent;
    if (barrier->event.duration_ns != DRT_UNMEASURED)
        sum->total_ns = MIN(MAX(sum->total_ns, 0), INT64_MAX / 2) + barrier->event.duration_ns;
}

static void add_barrier(Reader *reader, const Pending *barrier, DrtBarrierPlace place,
                        const DrtPassName *pass)
{
    const DrtEvent *event = &barrier->event;
    const DrtCommandName *command = drt_names_get_command(reader->result->names, event->command);
    bool is_whole = g_str_equal(command->signature, DRT_BARRIER_SIGNATURE);
    size_t known = is_whole ? DRT_BARRIER_LAYOUTS + 1 : command->signature[0] == DRT_ARG_STRING;
    Key key = {command->name, .place = reader->by_place ? place : 0,
               .pass = reader->by_place ? pass->id : 0};
    for (size_t i = 0; i < G_N_ELEMENTS(key.texts); i++)
        key.texts[i] = intern(reader, i < known ? event->args[i] : 0);

    DrtBarrierGroup *group = get_group(reader, &key, pass, barrier->ref);
    if (!group->sum.count)
        group->place = place;
    if (group->place != place || group->pass_id != pass->id) {
        group->place = DRT_PLACE_ANY;
        group->pass = "";
        group->pass_id = 0;
        group->colour = DRT_NO_COLOUR;
    }
    if (is_whole) {
        group->buffers += event->args[DRT_BARRIER_BUFFERS];
        group->images += event->args[DRT_BARRIER_IMAGES];
    }
    if (event->duration_ns > group->max_ns) {
        group->max_ns = event->duration_ns;
        group->longest = barrier->ref;
    }
    add_to_sum(&group->sum, barrier);
    add_to_sum(&reader->result->public.all, barrier);
    if (group->drains)
        add_to_sum(&reader->result->public.draining, barrier);
}

static void place_pending(Reader *reader, DrtBarrierPlace place, uint32_t pass)
{
    if (!reader->pending->len)
        return;
    const DrtPassName *name = drt_names_get_pass(reader->result->names, pass);
    for (guint i = 0; i < reader->pending->len; i++)
        add_barrier(reader, &g_array_index(reader->pending, Pending, i),
                    pass ? place : DRT_PLACE_ANY, name);
    g_array_set_size(reader->pending, 0);
}

static bool is_work(DrtKind kind)
{
    return kind >= DRT_KIND_DRAW && kind < DRT_KIND_BARRIER;
}

static void read_queue(Reader *reader, DrtEventCursor cursor)
{
    uint32_t pass = 0;
    bool follows_barrier = false;
    while (drt_event_cursor_next(&cursor)) {
        for (uint32_t i = 0; i < cursor.count; i++) {
            const DrtStoredEvent *stored = &cursor.events[i];
            DrtKind kind = stored->event.kind;
            if (kind == DRT_KIND_BARRIER) {
                Pending barrier = {stored->event,
                                   {cursor.track->id, cursor.frame, cursor.first_index + i},
                                   follows_barrier};
                g_array_append_val(reader->pending, barrier);
            } else if (kind == DRT_KIND_PASS) {
                pass = stored->pass;
                place_pending(reader, DRT_PLACE_BEFORE, pass);
            } else if (is_work(kind)) {
                place_pending(reader, DRT_PLACE_INSIDE, stored->pass);
            }
            if (kind != DRT_KIND_LABEL)
                follows_barrier = kind == DRT_KIND_BARRIER;
        }
    }
    place_pending(reader, DRT_PLACE_AFTER, pass);
}

static void read_frame(Reader *reader, DrtSession *session, const DrtStream *stream,
                       uint32_t number)
{
    DrtBarriers *result = &reader->result->public;
    DrtFrame frame;
    if (!drt_session_read_frames(session, stream->id, number, 1, &frame, NULL))
        return;
    uint64_t executed = drt_totals_get(&frame.counts, DRT_KIND_BARRIER);
    result->executed += executed;
    if (frame.time.gpu_busy_ns == DRT_UNMEASURED || result->gpu_busy_ns == DRT_UNMEASURED)
        result->gpu_busy_ns = DRT_UNMEASURED;
    else
        result->gpu_busy_ns = MIN(result->gpu_busy_ns, INT64_MAX / 2) + frame.time.gpu_busy_ns;
    for (uint32_t i = 0; executed && i < stream->track_count; i++) {
        if (stream->tracks[i].kind == DRT_TRACK_QUEUE)
            read_queue(reader, (DrtEventCursor){session, stream->id, &stream->tracks[i], number,
                                                .is_passing = true});
    }
}

static int compare_groups(const void *a, const void *b)
{
    const DrtBarrierSum *first = &((const DrtBarrierGroup *)a)->sum;
    const DrtBarrierSum *second = &((const DrtBarrierGroup *)b)->sum;
    if (first->total_ns != second->total_ns)
        return first->total_ns > second->total_ns ? -1 : 1;
    return (first->count < second->count) - (first->count > second->count);
}

static void barriers_clear(void *data)
{
    Barriers *self = data;
    drt_names_free(self->names);
    g_array_unref(self->groups);
}

DrtBarriers *drt_barriers_ref(DrtBarriers *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_barriers_unref(DrtBarriers *self)
{
    g_atomic_rc_box_release_full(self, barriers_clear);
}

DrtBarriers *drt_barriers_load(DrtSession *session, uint32_t stream, uint32_t first, uint32_t count,
                               bool by_place, GError **error)
{
    const DrtStream *from = drt_session_get_stream(session, stream, error);
    if (!from)
        return NULL;
    Barriers *self = g_atomic_rc_box_new0(Barriers);
    self->names = drt_names_new(session, stream);
    self->groups = g_array_new(FALSE, FALSE, sizeof(DrtBarrierGroup));
    g_autoptr(DrtBarriers) barriers = &self->public;
    barriers->all.total_ns = barriers->draining.total_ns = DRT_UNMEASURED;

    g_autoptr(GHashTable) groups = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    Reader reader = {self, by_place, groups, texts, by_id, pending};

    drt_session_begin(session);
    g_autoptr(GArray) frames =
        drt_frame_sample_choose(session, from, first, count, DRT_MODE_DRAWCALL, &barriers->sample);
    /* Command buffers that are recorded once list their first commands in plain frames. */
    if (!frames->len) {
        g_array_unref(frames);
        frames = drt_frame_sample_choose(session, from, first, count, DRT_MODE_RENDERPASS,
                                         &barriers->sample);
    }
    for (guint i = 0; i < frames->len; i++)
        read_frame(&reader, session, from, g_array_index(frames, uint32_t, i));
    drt_names_detach(self->names);
    if (!drt_session_end(session, error))
        return NULL;

    g_array_sort(self->groups, compare_groups);
    barriers->groups = (const DrtBarrierGroup *)self->groups->data;
    barriers->group_count = self->groups->len;
    return g_steal_pointer(&barriers);
}

double drt_barriers_get_per_frame(const DrtBarriers *self, uint64_t count)
{
    return self->sample.read ? (double)count / self->sample.read : NAN;
}

int64_t drt_barriers_get_frame_ns(const DrtBarriers *self, const DrtBarrierSum *sum)
{
    return sum->total_ns == DRT_UNMEASURED ? DRT_UNMEASURED : sum->total_ns / self->sample.read;
}

double drt_barriers_get_share(const DrtBarriers *self, const DrtBarrierSum *sum)
{
    return sum->total_ns == DRT_UNMEASURED || self->gpu_busy_ns <= 0
               ? NAN
               : MIN((double)sum->total_ns / (double)self->gpu_busy_ns, 1);
}

static bool is_like(const DrtBarrierGroup *group, const DrtTree *tree, uint32_t node)
{
    const char *texts[] = {group->from, group->to, group->layouts};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (!g_str_equal(texts[i], drt_tree_get_string(tree, tree->nodes[node].event.args[i])))
            return false;
    }
    return g_str_equal(group->command, drt_tree_get_command(tree, node));
}

const DrtBarrierGroup *drt_barriers_find(const DrtBarriers *self, const DrtTree *tree,
                                         uint32_t node)
{
    const DrtNode *next = &tree->nodes[node];
    const DrtNode *end = tree->nodes + tree->node_count;
    while (next < end && next->event.kind != DRT_KIND_PASS && !is_work(next->event.kind))
        next++;
    bool is_last = next == end || next->ref.track != tree->nodes[node].ref.track;
    DrtBarrierPlace place = is_last                     ? DRT_PLACE_AFTER
                            : is_work(next->event.kind) ? DRT_PLACE_INSIDE
                                                        : DRT_PLACE_BEFORE;
    DRT_FOR_EACH (const DrtBarrierGroup, group, self->groups, self->group_count) {
        bool is_there = group->place == place && (is_last || group->pass_id == next->pass);
        if ((is_there || group->place == DRT_PLACE_ANY) && is_like(group, tree, node))
            return group;
    }
    return NULL;
}

char *drt_barrier_group_dup_stages(const DrtBarrierGroup *group)
{
    return g_strconcat(group->from, *group->to ? " → " : "", group->to, NULL);
}

char *drt_barrier_group_dup_place(const DrtBarrierGroup *group)
{
    switch (group->place) {
    case DRT_PLACE_BEFORE:
        return g_strdup_printf(_("Before %s"), group->pass);
    case DRT_PLACE_INSIDE:
        return g_strdup_printf(_("Inside %s"), group->pass);
    case DRT_PLACE_AFTER:
        return g_strdup_printf(_("After %s"), group->pass);
    default:
        return g_strdup(_("Various places"));
    }
}

char *drt_barriers_dup_origin(const DrtBarriers *self)
{
    if (!self->sample.read || (self->executed && !self->all.count))
        return g_strdup(_("Barriers are listed in the detail frames of auto mode, and in every "
                          "frame of drawcall mode. These frames are neither."));
    g_autofree char *sample = drt_frame_sample_describe(self->sample);
    if (self->all.count >= self->executed && self->gpu_busy_ns == DRT_UNMEASURED)
        return g_steal_pointer(&sample);
    if (self->all.count >= self->executed)
        return g_strdup_printf(_("%s There every command is timed, and the GPU works %s a frame."),
                               sample,
                               drt_format_duration(self->gpu_busy_ns / self->sample.read).text);
    return g_strdup_printf(
        _("%s Only %s of their %s barriers are listed: the rest were recorded with less "
          "detail, or dropped."),
        sample, drt_format_count(self->all.count).text, drt_format_count(self->executed).text);
}

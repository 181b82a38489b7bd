#include "engine/analysis/tree.h"

#include "engine/analysis/indirect.h"
#include "engine/analysis/units.h"
#include "engine/session/arguments.h"
#include "engine/session/events.h"
#include "engine/session/large-memory.h"
#include "engine/session/names.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_EXPECTED_NODES (1u << 20)

typedef struct {
    DrtTree public;
    GArray *nodes;
    DrtAttachmentCache *attachments;
    bool has_ids[256]; /* among a command's arguments */
} Tree;

static void tree_clear(void *data)
{
    Tree *self = data;
    g_array_unref(self->nodes);
    g_clear_pointer(&self->public.indirect, drt_indirect_free);
    drt_names_free(self->public.names);
    g_free((void *)self->public.numbers);
    drt_attachment_cache_free(self->attachments);
}

DrtTree *drt_tree_ref(DrtTree *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_tree_unref(DrtTree *self)
{
    g_atomic_rc_box_release_full(self, tree_clear);
}

/* The text of arguments is read now, while the session is at hand. */
static void name_nodes(Tree *self, DrtSession *session, uint32_t stream)
{
    DrtNames *names = self->public.names;
    bool seen[256] = {false};
    for (uint32_t i = 0; i < self->nodes->len; i++) {
        DrtNode *node = &g_array_index(self->nodes, DrtNode, i);
        const DrtEvent *event = &node->event;
        const DrtPassName *pass = drt_names_get_pass(names, node->pass);
        node->pass = pass->id;
        node->colour = pass->colour;
        node->name = drt_names_get_event(names, event);
        node->pipeline = drt_names_get_pipeline(names, event->pipeline);
        if (event->kind == DRT_KIND_PASS) {
            uint32_t id = event->args[DRT_PASS_ATTACHMENTS];
            drt_attachment_cache_read(self->attachments, session, stream, id,
                                      drt_names_get_string(names, id));
        }
        if (seen[event->command] && !self->has_ids[event->command])
            continue;

        DrtArgument arguments[DRT_EVENT_ARGS];
        uint32_t count = drt_arguments_decode(
            drt_names_get_command(names, event->command)->signature, event, arguments);
        seen[event->command] = true;
        for (uint32_t j = 0; j < count; j++) {
            if (drt_argument_look_up(names, &arguments[j]))
                self->has_ids[event->command] = true;
        }
    }
}

/* Room for every command and a label around each. Only the pages that get used take memory. */
static GArray *new_nodes(const DrtFrame *frame)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        count += 2 * MIN(frame->counts.of[i], MAX_EXPECTED_NODES);
    count = MIN(count + count / 8, MAX_EXPECTED_NODES);
    GArray *nodes = g_array_sized_new(FALSE, FALSE, sizeof(DrtNode), count);
    drt_advise_large(nodes->data, count / 2 * sizeof(DrtNode));
    return nodes;
}

/* Nodes up to the limit take most of a gigabyte, so a frame that seems past it is counted first. */
static bool may_fit(DrtSession *session, const DrtStream *stream, const DrtFrame *frame)
{
    uint64_t commands = 0;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        commands += MIN(frame->counts.of[i], DRT_MAX_TREE_NODES);
    uint64_t events = 0;
    for (uint32_t i = 0; commands >= DRT_MAX_TREE_NODES / 2 && i < stream->track_count; i++) {
        DrtEventCursor cursor = {session, stream->id, &stream->tracks[i], frame->number,
                                 .is_passing = true};
        while (cursor.track->kind == DRT_TRACK_QUEUE && events <= DRT_MAX_TREE_NODES &&
               drt_event_cursor_next(&cursor))
            events += cursor.count;
    }
    return events <= DRT_MAX_TREE_NODES;
}

/* Returns false if they are too many. */
static bool append_events(GArray *nodes, DrtEventCursor cursor)
{
    while (drt_event_cursor_next(&cursor)) {
        uint32_t first = nodes->len;
        if (first + cursor.count > DRT_MAX_TREE_NODES)
            return false;
        g_array_set_size(nodes, first + cursor.count);
        for (uint32_t i = 0; i < cursor.count; i++) {
            DrtNode *node = &g_array_index(nodes, DrtNode, first + i);
            *node = (DrtNode){
                .event = cursor.events[i].event,
                .ref = {cursor.track->id, cursor.frame, cursor.first_index + i},
                .self_ns = cursor.events[i].event.duration_ns,
                .pass = cursor.events[i].pass,
            };
            if (cursor.track->kind == DRT_TRACK_THREAD)
                node->event.depth = 0;
        }
    }
    return true;
}

/* Returns the time of the measured nodes that have no measured ancestor. */
static int64_t link_nodes(DrtNode *nodes, uint32_t count)
{
    int64_t total_ns = DRT_UNMEASURED;
    uint32_t open[DRT_MAX_DEPTH];
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        DrtNode *node = &nodes[i];
        while (open_count > node->event.depth)
            nodes[open[--open_count]].end = i;
        node->event.depth = open_count;
        node->parent = open_count ? open[open_count - 1] : DRT_NO_NODE;
        open[open_count++] = i;

        int64_t duration_ns = node->event.duration_ns;
        if (duration_ns == DRT_UNMEASURED)
            continue;
        uint32_t above = node->parent;
        while (above != DRT_NO_NODE && nodes[above].self_ns == DRT_UNMEASURED)
            above = nodes[above].parent;
        if (above == DRT_NO_NODE)
            total_ns = MAX(total_ns, 0) + duration_ns;
        else
            nodes[above].self_ns = MAX(nodes[above].self_ns - duration_ns, 0);
    }
    while (open_count)
        nodes[open[--open_count]].end = count;
    return total_ns;
}

static void number_nodes(DrtTree *tree)
{
    uint32_t seen[DRT_KIND_COUNT] = {0};
    uint32_t *numbers = g_new(uint32_t, tree->node_count);
    uint8_t flags = 0;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        numbers[i] = seen[tree->nodes[i].event.kind]++;
        flags |= tree->nodes[i].event.flags;
    }
    uint64_t listed = 0;
    uint64_t executed = 0;
    for (DrtKind kind = DRT_KIND_DRAW; drt_kind_is_command(kind); kind++) {
        listed += seen[kind];
        executed += drt_totals_get(&tree->frame.counts, kind);
    }
    tree->numbers = numbers;
    tree->lists_every_command = listed >= executed;
    tree->predates_attach = flags & DRT_EVENT_BEFORE_ATTACH && !seen[DRT_KIND_PASS];
}

DrtTree *drt_tree_load(DrtSession *session, uint32_t stream, uint32_t frame, DrtTreeSide side,
                       GError **error)
{
    const DrtStream *from = drt_session_get_stream(session, stream, error);
    if (!from)
        return NULL;
    Tree *self = g_atomic_rc_box_new0(Tree);
    self->public.names = drt_names_new(session, stream);
    self->attachments = drt_attachment_cache_new();
    g_autoptr(DrtTree) tree = &self->public;

    drt_session_begin(session);
    bool has_frame = drt_session_read_frames(session, stream, frame, 1, &tree->frame, error);
    if (has_frame)
        drt_activity_read(session, from, frame, 1, &tree->activity, NULL);
    self->nodes = new_nodes(&tree->frame);
    bool fits = side != DRT_TREE_GPU || !has_frame || may_fit(session, from, &tree->frame);
    DrtTrackKind kind = side == DRT_TREE_GPU ? DRT_TRACK_QUEUE : DRT_TRACK_THREAD;
    for (uint32_t i = 0; has_frame && fits && i < from->track_count; i++) {
        if (from->tracks[i].kind == kind)
            fits = append_events(self->nodes, (DrtEventCursor){session, stream, &from->tracks[i],
                                                               frame, .is_passing = true});
    }
    if (fits)
        name_nodes(self, session, stream);
    drt_names_detach(tree->names);
    if (!drt_session_end(session, has_frame ? error : NULL) || !has_frame)
        return NULL;
    if (!fits) {
        g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IO,
                    _("Cannot show frame %u as a tree: it has more than %s events. Export the "
                      "session as CSV to see them."),
                    frame, drt_format_count(DRT_MAX_TREE_NODES).text);
        return NULL;
    }

    tree->stream = stream;
    tree->nodes = (const DrtNode *)self->nodes->data;
    tree->node_count = self->nodes->len;
    tree->total_ns = link_nodes((DrtNode *)self->nodes->data, self->nodes->len);
    number_nodes(tree);
    if (side == DRT_TREE_GPU && !drt_indirect_read(session, tree, error))
        return NULL;
    return g_steal_pointer(&tree);
}

static int compare_ref(const void *key, const void *element)
{
    const DrtEventRef *a = key;
    const DrtEventRef *b = &((const DrtNode *)element)->ref;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

uint32_t drt_tree_find(const DrtTree *self, DrtEventRef ref)
{
    const DrtNode *node =
        self->node_count ? bsearch(&ref, self->nodes, self->node_count, sizeof *node, compare_ref)
                         : NULL;
    return node ? node - self->nodes : DRT_NO_NODE;
}

uint64_t drt_tree_hash_node(const DrtTree *self, uint32_t node)
{
    const DrtNode *from = &self->nodes[node];
    uint64_t hash = (uint64_t)from->event.pipeline << 32 | from->ref.track << 8 | from->event.kind;
    for (const char *at = from->name; *at; at++) {
        if (!g_ascii_isdigit(*at))
            hash = (hash ^ (uint8_t)*at) * UINT64_C(0x100000001b3);
    }
    return hash;
}

uint64_t drt_tree_hash_call(const DrtTree *self, uint32_t node)
{
    const DrtEvent *event = &self->nodes[node].event;
    uint64_t hash = event->command;
    if (!((const Tree *)self)->has_ids[event->command]) {
        for (uint32_t i = 0; i < DRT_EVENT_ARGS; i++)
            hash = drt_hash_mix(hash, event->args[i]);
        return hash;
    }
    /* One text may have several ids. */
    DrtArgument arguments[DRT_EVENT_ARGS];
    uint32_t count = drt_arguments_decode(
        drt_names_get_command(self->names, event->command)->signature, event, arguments);
    for (uint32_t i = 0; i < count; i++) {
        const char *text = drt_argument_look_up(self->names, &arguments[i]);
        hash = drt_hash_mix(hash, text ? 0 : arguments[i].value);
        for (; text && *text; text++)
            hash = drt_hash_mix(hash, (uint8_t)*text);
    }
    return hash;
}

static uint32_t get_end(const DrtTree *self, uint32_t parent)
{
    return parent == DRT_NO_NODE ? self->node_count : self->nodes[parent].end;
}

uint32_t drt_tree_find_like(const DrtTree *self, const DrtTree *other, uint32_t other_node)
{
    if (other_node >= other->node_count)
        return DRT_NO_NODE;
    uint32_t other_parent = other->nodes[other_node].parent;
    uint32_t parent = drt_tree_find_like(self, other, other_parent);
    if (parent == DRT_NO_NODE && other_parent != DRT_NO_NODE)
        return DRT_NO_NODE;

    /* The first child follows its parent, and the first root follows DRT_NO_NODE. */
    uint64_t hash = drt_tree_hash_node(other, other_node);
    uint32_t occurrence = 0;
    for (uint32_t i = other_parent + 1; i < other_node; i = other->nodes[i].end)
        occurrence += drt_tree_hash_node(other, i) == hash;
    for (uint32_t i = parent + 1; i < get_end(self, parent); i = self->nodes[i].end) {
        if (drt_tree_hash_node(self, i) == hash && occurrence-- == 0)
            return i;
    }
    return DRT_NO_NODE;
}

double drt_tree_get_share(const DrtTree *self, uint32_t node)
{
    int64_t duration_ns = self->nodes[node].event.duration_ns;
    if (duration_ns == DRT_UNMEASURED)
        return NAN;
    return self->total_ns > 0 ? MIN((double)duration_ns / (double)self->total_ns, 1) : 0;
}

const char *drt_tree_get_command(const DrtTree *self, uint32_t node)
{
    return drt_names_get_command(self->names, self->nodes[node].event.command)->name;
}

const char *drt_tree_get_string(const DrtTree *self, uint32_t id)
{
    return drt_names_get_string(self->names, id);
}

const DrtAttachments *drt_tree_get_attachments(const DrtTree *self, uint32_t node)
{
    const DrtEvent *event = &self->nodes[node].event;
    return drt_attachment_cache_get(((const Tree *)self)->attachments,
                                    event->kind == DRT_KIND_PASS ? event->args[DRT_PASS_ATTACHMENTS]
                                                                 : 0);
}

DrtTotals drt_tree_count_commands(const DrtTree *self, uint32_t node)
{
    DrtTotals totals = {0};
    for (uint32_t i = node; i < self->nodes[node].end; i++) {
        DrtKind kind = self->nodes[i].event.kind;
        if (drt_kind_is_command(kind))
            totals.of[kind - DRT_KIND_DRAW]++;
    }
    return totals;
}

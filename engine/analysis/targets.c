#include "engine/analysis/targets.h"

#include "engine/analysis/rankings.h"
#include "engine/analysis/tree.h"
#include "engine/session/events.h"
#include "engine/session/names.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

/* Where every frame has new images, each set costs a query. Past this many, no more frames are
 * begun. */
#define MAX_SETS 5000

typedef struct {
    DrtTargets public;
    DrtNames *names;
    DrtAttachmentCache *cache;
    GArray *passes;
    GStringChunk *pool;
} Targets;

typedef struct {
    uint64_t key;
    guint index;
    int64_t total_ns;
    int64_t max_ns;
    uint32_t frames; /* in which it was measured */
    uint32_t last_frame;
} Entry;

typedef struct {
    Targets *result;
    GHashTable *entries;
    GHashTable *sets; /* those that were seen */
} Reader;

static void add_pass(Reader *reader, const DrtEventCursor *cursor, uint32_t index)
{
    Targets *self = reader->result;
    const DrtEvent *event = &cursor->events[index].event;
    uint32_t id = event->args[DRT_PASS_ATTACHMENTS];
    const DrtAttachments *attachments = drt_attachment_cache_read(
        self->cache, cursor->session, cursor->stream, id, drt_names_get_string(self->names, id));
    g_hash_table_add(reader->sets, (void *)attachments);
    const DrtPassName *name = drt_names_get_pass(self->names, cursor->events[index].pass);
    DrtEventRef ref = {cursor->track->id, cursor->frame, cursor->first_index + index};

    uint64_t key = drt_hash_mix(attachments->shape, name->id);
    Entry *entry = g_hash_table_lookup(reader->entries, &key);
    if (!entry) {
        entry = g_new(Entry, 1);
        *entry = (Entry){key, self->passes->len, DRT_UNMEASURED, DRT_UNMEASURED};
        g_hash_table_add(reader->entries, entry);
        DrtPassTargets first = {name->id,
                                name->name,
                                name->colour,
                                event->args[DRT_PASS_WIDTH],
                                event->args[DRT_PASS_HEIGHT],
                                attachments,
                                .longest = ref};
        g_array_append_val(self->passes, first);
    }
    DrtPassTargets *pass = &g_array_index(self->passes, DrtPassTargets, entry->index);
    pass->runs++;
    for (uint32_t i = 0; i < MIN(MIN(attachments->count, pass->attachments->count), 64); i++)
        pass->varying |= (uint64_t)(attachments->at[i].image != pass->attachments->at[i].image)
                         << i;
    if (event->duration_ns != DRT_UNMEASURED) {
        entry->total_ns = CLAMP(entry->total_ns, 0, INT64_MAX / 2) + event->duration_ns;
        entry->frames += !entry->frames || entry->last_frame != cursor->frame;
        entry->last_frame = cursor->frame;
    }
    if (event->duration_ns > entry->max_ns) {
        entry->max_ns = event->duration_ns;
        pass->longest = ref;
    }
}

static void read_frame(Reader *reader, DrtSession *session, const DrtStream *stream, uint32_t frame)
{
    DRT_FOR_EACH (const DrtTrack, track, stream->tracks, stream->track_count) {
        DrtEventCursor cursor = {session, stream->id, track, frame, .is_passing = true};
        while (track->kind == DRT_TRACK_QUEUE && drt_event_cursor_next(&cursor)) {
            for (uint32_t i = 0; i < cursor.count; i++) {
                const DrtEvent *event = &cursor.events[i].event;
                if (event->kind == DRT_KIND_PASS && event->args[DRT_PASS_WIDTH])
                    add_pass(reader, &cursor, i);
            }
        }
    }
}

static void tell_apart(Targets *self, DrtSession *session, uint32_t stream)
{
    DrtPassTargets *passes = (DrtPassTargets *)self->passes->data;
    g_autofree DrtPassName *named = g_new(DrtPassName, self->passes->len);
    for (guint i = 0; i < self->passes->len; i++)
        named[i] = (DrtPassName){passes[i].pass, .name = passes[i].name};
    drt_tell_passes_apart(session, stream, self->names, self->pool, named, self->passes->len);
    for (guint i = 0; i < self->passes->len; i++)
        passes[i].name = named[i].name;
}

static void targets_clear(void *data)
{
    Targets *self = data;
    drt_names_free(self->names);
    drt_attachment_cache_free(self->cache);
    g_array_unref(self->passes);
    g_string_chunk_free(self->pool);
}

void drt_targets_unref(DrtTargets *self)
{
    g_atomic_rc_box_release_full(self, targets_clear);
}

DrtTargets *drt_targets_load(DrtSession *session, uint32_t stream, uint32_t first, uint32_t count,
                             GError **error)
{
    const DrtStream *from = drt_session_get_stream(session, stream, error);
    if (!from)
        return NULL;
    Targets *self = g_atomic_rc_box_new0(Targets);
    self->names = drt_names_new(session, stream);
    self->cache = drt_attachment_cache_new();
    self->passes = g_array_new(FALSE, FALSE, sizeof(DrtPassTargets));
    self->pool = g_string_chunk_new(256);
    g_autoptr(DrtTargets) targets = &self->public;
    g_autoptr(GHashTable) entries =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) sets = g_hash_table_new(NULL, NULL);
    Reader reader = {self, entries, sets};

    drt_session_begin(session);
    g_autoptr(GArray) frames =
        drt_frame_sample_choose(session, from, first, count, DRT_MODE_RENDERPASS, &targets->sample);
    uint32_t read = 0;
    while (read < frames->len && g_hash_table_size(sets) < MAX_SETS)
        read_frame(&reader, session, from, g_array_index(frames, uint32_t, read++));
    targets->sample.read = read;
    tell_apart(self, session, stream);
    drt_names_detach(self->names);
    if (!drt_session_end(session, error))
        return NULL;

    GHashTableIter iter;
    g_hash_table_iter_init(&iter, entries);
    for (void *data; g_hash_table_iter_next(&iter, &data, NULL);) {
        const Entry *entry = data;
        g_array_index(self->passes, DrtPassTargets, entry->index).frame_ns =
            entry->frames ? entry->total_ns / entry->frames : DRT_UNMEASURED;
    }
    targets->passes = (const DrtPassTargets *)self->passes->data;
    targets->pass_count = self->passes->len;
    return g_steal_pointer(&targets);
}

char *drt_pass_target_dup_title(const DrtPassTargets *pass, uint32_t attachment)
{
    const char *title = pass->attachments->at[attachment].title;
    return drt_pass_target_varies(pass, attachment) ? g_strdup_printf(_("%s and others"), title)
                                                    : g_strdup(title);
}

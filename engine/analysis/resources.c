#include "engine/analysis/resources.h"

#include "engine/analysis/resource-search.h"
#include "engine/session/row-blocks.h"

/* No resource is near this, and sums of sizes up to it do not overflow. */
#define MAX_SIZE_BYTES (INT64_C(1) << 48)

#define SEARCHED_AT_ONCE 65536

/* These come from an index alone. A "+" keeps SQLite from choosing the other index. */
#define VISIT_MEMBERS "SELECT visit(id, kind, size_bytes, parent) FROM "
#define SELECT_MEMBERS VISIT_MEMBERS "resources WHERE stream = ?1 AND "
#define SHORT_LIVED "destroyed_ns > ?2 AND destroyed_ns <= ?3 AND +created_ns > ?2"

typedef struct {
    DrtResources public;
    GArray *listed;
    GStringChunk *text;
} Resources;

/* What is read of all in a set. The rest is read only of those to list. */
typedef struct {
    uint64_t id;
    uint64_t parent;
    int64_t size_bytes;
    uint8_t kind;
    bool is_gone;
    bool is_wanted;
} Member;

typedef struct {
    uint64_t id;
    DrtAmount amount;
    Member largest;
} Contents;

typedef struct {
    Resources *result;
    DrtSession *session;
    const DrtStream *stream;
    const DrtResourceQuery *query;
    GArray *members;           /* those that may be listed */
    Member last;               /* with an id, none that comes after it may */
    DrtResourceSearch *search; /* or NULL */
    GArray *unsearched;
    bool has_blocks;
    bool reads_gone;
    GHashTable *contents;
    Contents *last_contents;
    GHashTable *titles; /* by id */
} Reader;

static void add_amount(DrtAmount *amount, int64_t size_bytes)
{
    amount->count++;
    amount->size_bytes += MAX(size_bytes, 0);
}

/* False for one of an unknown kind. */
static inline bool to_member(const int64_t *values, Member *member)
{
    *member = (Member){
        .id = values[0],
        .kind = values[1],
        .size_bytes = values[2] < 0 ? DRT_UNMEASURED : MIN(values[2], MAX_SIZE_BYTES),
        .parent = values[3] == DRT_UNMEASURED ? 0 : values[3],
    };
    return (uint64_t)values[1] < DRT_RESOURCE_KINDS;
}

static void collect_member(const int64_t *values, void *members)
{
    Member member;
    if (to_member(values, &member))
        g_array_append_val(members, member);
}

static GArray *read_members(DrtQuery query)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(Member));
    drt_query_visit(query, collect_member, members);
    return members;
}

/* Reads the name into the pool; it is empty if there is no such resource. */
static const char *read_name(DrtSession *session, uint32_t stream, uint64_t id, GStringChunk *pool,
                             DrtResourceKind *kind)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT kind, name FROM resources WHERE stream = ? AND id = ?", stream, id);
    bool is_found = drt_query_step(&query);
    uint64_t number = is_found ? drt_query_read_count(&query) : 0;
    *kind = number < DRT_RESOURCE_KINDS ? number : DRT_RESOURCE_ALLOCATION;
    return is_found ? drt_query_read_text(&query, pool) : "";
}

DrtTurnover drt_turnover_read(DrtSession *session, uint32_t stream, int64_t start_ns,
                              int64_t end_ns)
{
    DrtTurnover turnover = {0};
    Member largest = {0}, inside = {0};
    g_autoptr(GArray) created = read_members(DRT_SELECT(
        session, SELECT_MEMBERS "created_ns > ?2 AND created_ns <= ?3", stream, start_ns, end_ns));
    g_autoptr(GArray) destroyed =
        read_members(DRT_SELECT(session, SELECT_MEMBERS "destroyed_ns > ?2 AND destroyed_ns <= ?3",
                                stream, start_ns, end_ns));
    for (guint i = 0; i < destroyed->len; i++) {
        const Member *member = &g_array_index(destroyed, Member, i);
        add_amount(&turnover.destroyed[member->kind], member->size_bytes);
    }
    for (guint i = 0; i < created->len; i++) {
        const Member *member = &g_array_index(created, Member, i);
        add_amount(&turnover.created[member->kind], member->size_bytes);
        if (member->kind == DRT_RESOURCE_ALLOCATION && member->size_bytes > largest.size_bytes)
            largest = *member;
    }
    for (guint i = 0; largest.id && i < created->len; i++) {
        const Member *member = &g_array_index(created, Member, i);
        if (member->parent == largest.id && member->size_bytes > inside.size_bytes)
            inside = *member;
    }
    DrtResourceKind kind;
    g_autoptr(GStringChunk) pool = g_string_chunk_new(256);
    const char *name = read_name(session, stream, largest.id, pool, &kind);
    if (!*name)
        name = read_name(session, stream, inside.id, pool, &kind);
    /* Whole characters, of four bytes at most. */
    g_utf8_strncpy(turnover.largest_name, name, (sizeof turnover.largest_name - 1) / 4);
    turnover.largest_bytes = largest.size_bytes;
    return turnover;
}

static bool is_larger(const Member *a, const Member *b)
{
    return a->size_bytes != b->size_bytes ? a->size_bytes > b->size_bytes : a->id < b->id;
}

static bool comes_first(const Member *a, const Member *b)
{
    return a->is_wanted != b->is_wanted ? a->is_wanted : is_larger(a, b);
}

static int compare_members(const void *a, const void *b)
{
    return comes_first(b, a) - comes_first(a, b);
}

static int compare_ids(const void *a, const void *b)
{
    const Member *first = a, *second = b;
    return (first->id > second->id) - (first->id < second->id);
}

static bool may_be_listed(const Reader *reader, const Member *member)
{
    uint32_t kinds = reader->query->kinds;
    return (!kinds || kinds >> member->kind & 1) &&
           (!reader->last.id || comes_first(member, &reader->last));
}

/* A million may come, of which few are wanted. One more than those shows that there are more. */
static void keep(Reader *reader, const Member *member)
{
    uint32_t limit = reader->query->limit;
    GArray *members = g_array_append_vals(reader->members, member, 1);
    if (members->len / 2 > limit) {
        g_array_sort(members, compare_members);
        g_array_set_size(members, limit + 1);
        reader->last = g_array_index(members, Member, limit);
    }
}

static void search_members(Reader *reader)
{
    GArray *members = reader->unsearched;
    g_array_sort(members, compare_ids);
    for (guint i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        if (may_be_listed(reader, member) &&
            drt_resource_search_look_up(reader->search, member->id, member->kind))
            keep(reader, member);
    }
    g_array_set_size(members, 0);
}

static void add_to_parent(Reader *reader, const Member *member)
{
    Contents *contents = reader->last_contents;
    if (!contents || contents->id != member->parent)
        contents = g_hash_table_lookup(reader->contents, &member->parent);
    if (!contents) {
        contents = g_memdup2(&(Contents){member->parent, .largest = *member}, sizeof *contents);
        g_hash_table_add(reader->contents, contents);
    }
    add_amount(&contents->amount, member->size_bytes);
    if (is_larger(member, &contents->largest))
        contents->largest = *member;
    reader->last_contents = contents;
}

/* With a name, the type follows the other values. */
static void add_member(const int64_t *values, const char *name, void *data)
{
    Reader *reader = data;
    DrtResources *result = &reader->result->public;
    Member member;
    if (!to_member(values, &member))
        return;
    member.is_gone = reader->reads_gone;
    member.is_wanted = member.id == reader->query->wanted;
    result->count++;
    add_amount(&(member.is_gone ? result->gone : result->totals)[member.kind], member.size_bytes);
    if (member.parent)
        add_to_parent(reader, &member);
    if (!may_be_listed(reader, &member))
        return;
    if (!reader->search || (name && drt_resource_search_matches(reader->search, member.id,
                                                                member.kind, values[4], name)))
        keep(reader, &member);
    else if (!name && g_array_append_val(reader->unsearched, member)->len == SEARCHED_AT_ONCE)
        search_members(reader);
}

static void add_indexed_member(const int64_t *values, void *reader)
{
    add_member(values, NULL, reader);
}

static void add_members(Reader *reader, DrtQuery query)
{
    drt_query_visit(query, add_indexed_member, reader);
}

/* False if the session has only the table. */
static bool add_from_blocks(Reader *reader, DrtRowBounds bounds)
{
    if (reader->has_blocks)
        drt_row_blocks_visit(reader->session, reader->stream->id, DRT_ROWS_OF_RESOURCES, bounds,
                             reader->search != NULL, add_member, reader);
    return reader->has_blocks;
}

/* Those created within the span that outlive it. */
static void add_survivors(Reader *reader, int64_t start_ns, int64_t end_ns)
{
    uint32_t stream = reader->stream->id;
    if (add_from_blocks(reader, (DrtRowBounds){start_ns + 1, end_ns, end_ns + 1, INT64_MAX}))
        return;
    add_members(reader, DRT_SELECT(reader->session,
                                   SELECT_MEMBERS "destroyed_ns IS NULL AND created_ns > ?2"
                                                  " AND created_ns <= ?3 UNION ALL " SELECT_MEMBERS
                                                  "destroyed_ns > ?3 AND +created_ns <= ?3"
                                                  " AND +created_ns > ?2",
                                   stream, start_ns, end_ns));
}

/* About how many were created by then, since agents count ids up. */
static int64_t guess_created(Reader *reader, int64_t time_ns)
{
    g_auto(DrtQuery) query = DRT_SELECT(reader->session,
                                        "SELECT id FROM resources WHERE stream = ?"
                                        " AND created_ns <= ? ORDER BY created_ns DESC LIMIT 1",
                                        reader->stream->id, time_ns);
    return drt_query_step(&query) ? (int64_t)drt_query_read_count(&query) : 0;
}

/* Those from before the span that end in it: looked for among the old, if those are far fewer. */
static void add_gone(Reader *reader, int64_t start_ns, int64_t end_ns)
{
    static const char *const searches[] = {
        SELECT_MEMBERS "destroyed_ns > ?2 AND destroyed_ns <= ?3 AND +created_ns <= ?2",
        SELECT_MEMBERS "+destroyed_ns > ?2 AND +destroyed_ns <= ?3 AND created_ns <= ?2",
    };
    reader->reads_gone = true;
    if (add_from_blocks(reader, (DrtRowBounds){INT64_MIN, start_ns, start_ns + 1, end_ns}))
        return;
    bool has_few_old = guess_created(reader, start_ns) < guess_created(reader, end_ns) / 10;
    add_members(reader, DRT_SELECT(reader->session, searches[has_few_old], reader->stream->id,
                                   start_ns, end_ns));
}

static void add_short_lived(Reader *reader, int64_t start_ns, int64_t end_ns)
{
    DrtResources *result = &reader->result->public;
    uint32_t stream = reader->stream->id;
    if (add_from_blocks(reader, (DrtRowBounds){start_ns + 1, INT64_MAX, start_ns + 1, end_ns}))
        return;
    add_members(reader,
                DRT_SELECT(reader->session,
                           VISIT_MEMBERS "(SELECT id, kind, size_bytes, parent FROM resources"
                                         " WHERE stream = ?1 AND " SHORT_LIVED " LIMIT ?4)",
                           stream, start_ns, end_ns, DRT_MAX_SHORT_LIVED));
    if (result->count < DRT_MAX_SHORT_LIVED)
        return;
    g_auto(DrtQuery) query = DRT_SELECT(
        reader->session, "SELECT count(*) FROM resources WHERE stream = ?1 AND " SHORT_LIVED,
        stream, start_ns, end_ns);
    if (drt_query_step(&query))
        result->count = drt_query_read_count(&query);
    result->is_partial = result->count > DRT_MAX_SHORT_LIVED;
}

static void read_set(Reader *reader, const DrtResourceQuery *query)
{
    /* The least number of all would be bound as NULL, and the greatest has none after it. */
    const int64_t first_ns = INT64_MIN + 1, last_ns = INT64_MAX - 1;
    int64_t start_ns = CLAMP(query->start_ns, first_ns, last_ns);
    int64_t end_ns = CLAMP(query->end_ns, first_ns, last_ns);
    switch (query->set) {
    case DRT_RESOURCES_ALIVE:
        add_survivors(reader, first_ns, end_ns);
        break;
    case DRT_RESOURCES_CHANGED:
        add_survivors(reader, start_ns, end_ns);
        add_gone(reader, start_ns, end_ns);
        break;
    case DRT_RESOURCES_SHORT_LIVED:
        add_short_lived(reader, start_ns, end_ns);
        break;
    case DRT_RESOURCES_LEFT:
        add_survivors(reader, first_ns, last_ns);
        break;
    }
}

static const char *keep_title(Reader *reader, DrtResourceKind kind, uint64_t id, const char *name)
{
    if (*name)
        return name;
    g_autofree char *title = drt_resource_dup_title(kind, id, name);
    return g_string_chunk_insert(reader->result->text, title);
}

static const char *get_title(Reader *reader, uint64_t id)
{
    const char *title = id ? g_hash_table_lookup(reader->titles, &id) : "";
    if (!title) {
        DrtResourceKind kind;
        const char *name =
            read_name(reader->session, reader->stream->id, id, reader->result->text, &kind);
        title = keep_title(reader, kind, id, name);
        g_hash_table_insert(reader->titles, g_memdup2(&id, sizeof id), (char *)title);
    }
    return title;
}

static uint32_t find_frame(const DrtStream *stream, int64_t time_ns)
{
    uint32_t number = drt_frame_list_find(stream->frames, time_ns);
    return number == DRT_NO_FRAME || time_ns < drt_frame_list_get(stream->frames, number).start_ns
               ? DRT_NO_FRAME
               : number;
}

static bool read_resource(Reader *reader, const Member *member, DrtResource *resource)
{
    GStringChunk *text = reader->result->text;
    g_auto(DrtQuery) query = DRT_SELECT(
        reader->session,
        "SELECT name, usage, format, heap, created_ns, destroyed_ns, offset_bytes, width, height,"
        " depth, layers, levels, samples FROM resources AS r LEFT JOIN resource_types AS t"
        " ON t.stream = r.stream AND t.id = r.type WHERE r.stream = ? AND r.id = ?",
        reader->stream->id, member->id);
    if (!drt_query_step(&query))
        return false;
    *resource = (DrtResource){member->id, member->kind, member->is_gone,
                              .size_bytes = member->size_bytes, .parent = member->parent};
    resource->name = drt_query_read_text(&query, text);
    resource->title = keep_title(reader, member->kind, member->id, resource->name);
    resource->usage = drt_query_read_text(&query, text);
    resource->format = drt_query_read_text(&query, text);
    resource->heap = drt_query_read_optional(&query);
    resource->created_ns = drt_query_read_time(&query);
    resource->destroyed_ns = drt_query_read_time(&query);
    resource->offset_bytes = drt_query_read_optional(&query);
    uint32_t *shape[] = {&resource->width,  &resource->height, &resource->depth,
                         &resource->layers, &resource->levels, &resource->samples};
    for (size_t i = 0; i < G_N_ELEMENTS(shape); i++)
        *shape[i] = drt_query_read_count(&query);
    return true;
}

static void relate(Reader *reader, DrtResourceSet set, DrtResource *resource)
{
    /* In the other sets, what a resource holds is there only in part. */
    const Contents *contents = set == DRT_RESOURCES_ALIVE || set == DRT_RESOURCES_LEFT
                                   ? g_hash_table_lookup(reader->contents, &resource->id)
                                   : NULL;
    if (contents)
        resource->contents = contents->amount;
    resource->largest_title = get_title(reader, contents ? contents->largest.id : 0);
    resource->parent_title = get_title(reader, resource->parent);
    resource->created_frame = find_frame(reader->stream, resource->created_ns);
    resource->destroyed_frame = find_frame(reader->stream, resource->destroyed_ns);
}

static void list_largest(Reader *reader, const DrtResourceQuery *query)
{
    g_array_sort(reader->members, compare_members);
    reader->result->public.has_more = reader->members->len > query->limit;
    for (guint i = 0; i < MIN(reader->members->len, query->limit); i++) {
        DrtResource resource;
        if (read_resource(reader, &g_array_index(reader->members, Member, i), &resource)) {
            relate(reader, query->set, &resource);
            g_array_append_val(reader->result->listed, resource);
        }
    }
}

static DrtFate read_fate(DrtSession *session, const DrtStream *stream)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT 1 FROM heaps WHERE stream = ? AND closed_ns IS NOT NULL", stream->id);
    if (drt_query_step(&query))
        return DRT_FATE_NEVER_FREED;
    return stream->ended && drt_session_get_info(session)->ending == DRT_ENDING_EXITED
               ? DRT_FATE_ALIVE_AT_EXIT
               : DRT_FATE_STILL_ALIVE;
}

static void resources_clear(void *data)
{
    Resources *self = data;
    g_array_unref(self->listed);
    g_string_chunk_free(self->text);
}

void drt_resources_unref(DrtResources *self)
{
    g_atomic_rc_box_release_full(self, resources_clear);
}

DrtResources *drt_resources_load(DrtSession *session, uint32_t stream,
                                 const DrtResourceQuery *query, GError **error)
{
    const DrtStream *from = drt_session_get_stream(session, stream, error);
    if (!from)
        return NULL;
    Resources *self = g_atomic_rc_box_new0(Resources);
    self->listed = g_array_new(FALSE, FALSE, sizeof(DrtResource));
    self->text = g_string_chunk_new(4096);
    g_autoptr(DrtResources) resources = &self->public;

    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) titles = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) unsearched = g_array_new(FALSE, FALSE, sizeof(Member));
    Reader reader = {self,
                     session,
                     from,
                     query,
                     members,
                     .unsearched = unsearched,
                     .contents = contents,
                     .titles = titles};

    drt_session_begin(session);
    resources->set = query->set;
    resources->fate = read_fate(session, from);
    resources->last_frame = drt_frame_list_get_latest(from->frames);
    reader.has_blocks = drt_row_blocks_exist(session, stream, DRT_ROWS_OF_RESOURCES);
    if (query->search && *query->search)
        reader.search = drt_resource_search_new(session, stream, query->search);
    read_set(&reader, query);
    search_members(&reader);
    g_clear_pointer(&reader.search, drt_resource_search_free);
    list_largest(&reader, query);
    if (!drt_session_end(session, error))
        return NULL;
    resources->listed = (const DrtResource *)self->listed->data;
    resources->listed_count = self->listed->len;
    return g_steal_pointer(&resources);
}

void drt_resource_query_set_frames(DrtResourceQuery *query, const DrtStream *stream, uint32_t first,
                                   uint32_t count)
{
    const DrtFrameList *frames = stream->frames;
    uint32_t last = count ? first + count - 1 : drt_frame_list_get_latest(frames);
    if (last == DRT_NO_FRAME) {
        query->start_ns = stream->about.start_ns;
        query->end_ns = stream->end_ns;
        return;
    }
    const DrtFrameTime opening = drt_frame_list_get(frames, MIN(stream->startup_frames, last));
    if (count || stream->about.flags & DRT_STREAM_EXCERPT)
        query->start_ns = drt_frame_list_get(frames, count ? first : 0).start_ns;
    else
        query->start_ns = opening.end_ns;
    query->end_ns = drt_frame_list_get(frames, last).end_ns;
}

#include "engine/session/names.h"

#include "engine/session/reader.h"
#include "engine/session/string-writer.h"

/* Ids are mostly met in order, and a row costs far less than a query. */
#define PAGE_IDS 32

typedef struct {
    const char *texts[PAGE_IDS];
} Page;

typedef struct {
    const char *sql;
    GHashTable *pages;
    Page *last; /* that was asked for while attached, and its number */
    uint32_t last_number;
} PagedTable;

struct DrtNames {
    DrtSession *session;
    DrtDatabase *database; /* NULL once detached */
    uint32_t stream;
    GStringChunk *pool;
    PagedTable strings;
    PagedTable pipelines;
    GHashTable *passes;
    const DrtPassName *last_pass; /* likewise */
    uint32_t last_pass_id;
    DrtCommandName commands[256];
};

static GHashTable *new_id_table(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

DrtNames *drt_names_new(DrtSession *session, uint32_t stream)
{
    DrtNames *self = g_new0(DrtNames, 1);
    self->session = session;
    self->database = &session->database;
    self->stream = stream;
    self->pool = g_string_chunk_new(16384);
    self->strings = (PagedTable){
        "SELECT key, text FROM strings WHERE key BETWEEN ?1 << 32 | ?2 AND ?1 << 32 | ?3",
        new_id_table()};
    self->pipelines = (PagedTable){
        "SELECT id, name FROM pipelines WHERE stream = ? AND id BETWEEN ? AND ?", new_id_table()};
    self->passes = new_id_table();
    return self;
}

void drt_names_detach(DrtNames *self)
{
    self->database = NULL;
}

void drt_names_free(DrtNames *self)
{
    g_hash_table_unref(self->strings.pages);
    g_hash_table_unref(self->pipelines.pages);
    g_hash_table_unref(self->passes);
    g_string_chunk_free(self->pool);
    g_free(self);
}

static Page *add_page(PagedTable *table, uint32_t id)
{
    Page *page = g_hash_table_lookup(table->pages, GUINT_TO_POINTER(id / PAGE_IDS));
    if (!page) {
        page = g_new0(Page, 1);
        g_hash_table_insert(table->pages, GUINT_TO_POINTER(id / PAGE_IDS), page);
    }
    return page;
}

/* NULL if it is detached and has not read the id's page. */
static const char **get_slot(DrtNames *self, PagedTable *table, uint32_t id)
{
    if (table->last && table->last_number == id / PAGE_IDS)
        return &table->last->texts[id % PAGE_IDS];
    Page *page = g_hash_table_lookup(table->pages, GUINT_TO_POINTER(id / PAGE_IDS));
    if (!page && self->database) {
        page = add_page(table, id);
        uint32_t first = id - id % PAGE_IDS;
        g_auto(DrtQuery) query =
            DRT_QUERY(self->database, table->sql, self->stream, first, first + PAGE_IDS - 1);
        while (drt_query_step(&query)) {
            uint64_t found = drt_query_read_count(&query);
            page->texts[found % PAGE_IDS] = drt_query_read_text(&query, self->pool);
        }
    }
    if (self->database) {
        table->last = page;
        table->last_number = id / PAGE_IDS;
    }
    return page ? &page->texts[id % PAGE_IDS] : NULL;
}

static void read_string_block(DrtNames *self, uint32_t id)
{
    DrtStringBlock block;
    if (!drt_string_block_read(&block, self->database, self->session->unpacker, self->stream, id,
                               self->pool))
        drt_session_fail_damaged(self->session);
    add_page(&self->strings, id)->texts[id % PAGE_IDS] = "";
    Page *page = NULL;
    for (uint32_t i = 0; i < block.count; i++) {
        uint32_t found = block.first_id + i;
        if (!page || found % PAGE_IDS == 0)
            page = add_page(&self->strings, found);
        page->texts[found % PAGE_IDS] = block.texts[i];
    }
}

const char *drt_names_get_string(DrtNames *self, uint32_t id)
{
    const char **slot = id ? get_slot(self, &self->strings, id) : NULL;
    if (slot && !*slot && self->database)
        read_string_block(self, id);
    return slot && *slot ? *slot : "";
}

const char *drt_names_get_pipeline(DrtNames *self, uint32_t id)
{
    if (!id)
        return NULL;
    const char **slot = get_slot(self, &self->pipelines, id);
    if (slot && self->database && (!*slot || !**slot)) {
        /* Not translated: it is a name, and exports hold it. */
        char name[32];
        g_snprintf(name, sizeof name, "Pipeline %u", id);
        *slot = g_string_chunk_insert(self->pool, name);
    }
    return slot && *slot ? *slot : "";
}

const DrtCommandName *drt_names_get_command(DrtNames *self, uint8_t id)
{
    static const DrtCommandName unknown = {"", ""};
    DrtCommandName *command = &self->commands[id];
    if (!command->name && self->database) {
        *command = unknown;
        g_auto(DrtQuery) query = DRT_QUERY(
            self->database, "SELECT name, signature FROM commands WHERE stream = ? AND id = ?",
            self->stream, id);
        if (drt_query_step(&query)) {
            command->name = drt_query_read_text(&query, self->pool);
            command->signature = drt_query_read_text(&query, self->pool);
        }
    }
    return command->name ? command : &unknown;
}

const DrtPassName *drt_names_get_pass(DrtNames *self, uint32_t id)
{
    static const DrtPassName unknown = {0, DRT_NO_COLOUR, ""};
    if (self->last_pass && self->last_pass_id == id)
        return self->last_pass;
    DrtPassName *pass = id ? g_hash_table_lookup(self->passes, GUINT_TO_POINTER(id)) : NULL;
    if (!pass && id && self->database) {
        pass = g_memdup2(&unknown, sizeof unknown);
        g_hash_table_insert(self->passes, GUINT_TO_POINTER(id), pass);
        g_auto(DrtQuery) query =
            DRT_QUERY(self->database,
                      "SELECT id, name, colour FROM passes WHERE stream = ?1 AND id ="
                      " (SELECT iif(merged_into, merged_into, id) FROM passes"
                      " WHERE stream = ?1 AND id = ?2)",
                      self->stream, id);
        if (drt_query_step(&query)) {
            pass->id = drt_query_read_count(&query);
            pass->name = drt_query_read_text(&query, self->pool);
            pass->colour = drt_query_read_count(&query);
        }
    }
    if (self->database) {
        self->last_pass = pass;
        self->last_pass_id = id;
    }
    return pass ? pass : &unknown;
}

char *drt_name_unnamed_pass(const char *command, const DrtEvent *pass)
{
    const char *type = *command ? command : drt_kind_name(DRT_KIND_PASS);
    uint32_t width = pass->args[DRT_PASS_WIDTH];
    return width ? g_strdup_printf("%s %u×%u", type, width, pass->args[DRT_PASS_HEIGHT])
                 : g_strdup(type);
}

const char *drt_names_get_event(DrtNames *self, const DrtEvent *event)
{
    const char *name = drt_names_get_string(self, event->name);
    if (*name)
        return name;
    if (event->kind == DRT_KIND_PIPELINE && event->pipeline)
        return drt_names_get_pipeline(self, event->pipeline);
    name = drt_names_get_command(self, event->command)->name;
    if (event->kind == DRT_KIND_PASS && self->database) {
        g_autofree char *sized = drt_name_unnamed_pass(name, event);
        return g_string_chunk_insert_const(self->pool, sized);
    }
    return *name ? name : drt_kind_name(event->kind);
}

#include "engine/analysis/resource-search.h"

#include "engine/analysis/text-search.h"
#include "engine/session/rows.h"

/* Passing over so many rows costs what a new look-up does. */
#define NEAR_ROWS 8

struct DrtResourceSearch {
    DrtSession *session;
    uint32_t stream;
    char *needle;
    GHashTable *types; /* the ids of those that match */
    DrtQuery rows;
    uint64_t row_id;
    /* Titles without a name end in a number. */
    char *labels[DRT_RESOURCE_KINDS];
    bool has_digit;
};

static void find_types(DrtResourceSearch *self)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(self->session, "SELECT id, usage, format FROM resource_types WHERE stream = ?",
                   self->stream);
    while (drt_query_step(&query)) {
        int64_t id = drt_query_read_integer(&query);
        const char *usage = drt_query_peek_text(&query);
        const char *format = drt_query_peek_text(&query);
        if (drt_text_has(usage, self->needle) || drt_text_has(format, self->needle))
            g_hash_table_add(self->types, g_memdup2(&id, sizeof id));
    }
}

DrtResourceSearch *drt_resource_search_new(DrtSession *session, uint32_t stream, const char *text)
{
    DrtResourceSearch *self = g_new(DrtResourceSearch, 1);
    *self = (DrtResourceSearch){session, stream, drt_text_dup_needle(text),
                                g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    self->has_digit = strpbrk(self->needle, "0123456789");
    for (DrtResourceKind kind = 0; kind < DRT_RESOURCE_KINDS; kind++)
        self->labels[kind] = drt_text_dup_needle(drt_resource_kind_get_label(kind));
    find_types(self);
    return self;
}

void drt_resource_search_free(DrtResourceSearch *self)
{
    drt_query_clear(&self->rows);
    for (DrtResourceKind kind = 0; kind < DRT_RESOURCE_KINDS; kind++)
        g_free(self->labels[kind]);
    g_hash_table_unref(self->types);
    g_free(self->needle);
    g_free(self);
}

static bool go_to(DrtResourceSearch *self, uint64_t id)
{
    if (!self->rows.statement || id <= self->row_id || id - self->row_id > NEAR_ROWS) {
        drt_query_clear(&self->rows);
        self->rows = DRT_SELECT(
            self->session,
            "SELECT id, type, name FROM resources WHERE stream = ? AND id >= ? ORDER BY id",
            self->stream, id);
    }
    while (drt_query_step(&self->rows)) {
        self->row_id = drt_query_read_integer(&self->rows);
        if (self->row_id >= id)
            return self->row_id == id;
    }
    drt_query_clear(&self->rows);
    return false;
}

bool drt_resource_search_matches(DrtResourceSearch *self, uint64_t id, DrtResourceKind kind,
                                 int64_t type, const char *name)
{
    if (g_hash_table_contains(self->types, &type))
        return true;
    if (*name)
        return drt_text_has(name, self->needle);
    if (!self->has_digit)
        return strstr(self->labels[kind], self->needle);
    char title[128];
    g_snprintf(title, sizeof title, "%s %" G_GUINT64_FORMAT, self->labels[kind], id);
    return strstr(title, self->needle);
}

bool drt_resource_search_look_up(DrtResourceSearch *self, uint64_t id, DrtResourceKind kind)
{
    if (!go_to(self, id))
        return false;
    int64_t type = drt_query_read_optional(&self->rows);
    return drt_resource_search_matches(self, id, kind, type, drt_query_peek_text(&self->rows));
}

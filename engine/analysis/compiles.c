#include "engine/analysis/compiles.h"

#include "engine/analysis/units.h"
#include "engine/session/rows.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

static int64_t get_weight_ns(const DrtCompile *compile)
{
    return compile->duration_ns != DRT_UNMEASURED ? compile->duration_ns
                                                  : compile->end_ns - compile->start_ns;
}

static void rank(DrtCompiles *self, const DrtCompile *compile)
{
    uint32_t at = self->longest_count;
    while (at && get_weight_ns(&self->longest[at - 1]) < get_weight_ns(compile))
        at--;
    if (at == DRT_LONGEST_COMPILES)
        return;
    self->longest_count = MIN(self->longest_count + 1, DRT_LONGEST_COMPILES);
    memmove(&self->longest[at + 1], &self->longest[at],
            (self->longest_count - at - 1) * sizeof *compile);
    self->longest[at] = *compile;
}

static int64_t read_longest_call_ns(DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session, "SELECT max(end_ns - start_ns) FROM compiles WHERE stream = ?", stream);
    return drt_query_step(&query) ? MAX(drt_query_read_time(&query), 0) : 0;
}

void drt_compiles_add(DrtCompiles *self, DrtSession *session, uint32_t stream, DrtNames *names,
                      int64_t start_ns, int64_t end_ns, uint32_t thread)
{
    int64_t longest_ns = read_longest_call_ns(session, stream);
    int64_t last_end_ns = MIN(end_ns, INT64_MAX - longest_ns) + longest_ns;
    g_auto(DrtQuery) query = DRT_SELECT(
        session,
        "SELECT start_ns, end_ns, duration_ns, kind, pipeline, hash, cache_hit, position"
        " FROM compiles WHERE stream = ?1 AND end_ns > ?2 AND end_ns <= ?3 AND start_ns < ?4"
        " AND (?5 = 0 OR thread = ?5)",
        stream, MAX(start_ns, -INT64_MAX), last_end_ns, end_ns, thread);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    while (drt_query_step(&query)) {
        DrtCompile compile = {.name = ""};
        compile.start_ns = drt_query_read_time(&query);
        compile.end_ns = drt_query_read_time(&query);
        compile.duration_ns = drt_query_read_time(&query);
        compile.kind = drt_query_read_count(&query) % DRT_COMPILED_KINDS;
        compile.pipeline = drt_query_read_count(&query);
        compile.hash = drt_query_read_integer(&query);
        compile.cache = drt_cache_result_of(drt_query_read_optional(&query));
        /* Those of one call share its time. */
        if (!drt_query_read_count(&query)) {
            int64_t inside_ns = MIN(compile.end_ns, end_ns) - MAX(compile.start_ns, start_ns);
            self->total_ns += CLAMP(inside_ns, 0, INT64_MAX - self->total_ns);
        }
        /* A program that is linked and then finished at its first use is one pipeline. */
        if (compile.kind == DRT_COMPILED_SHADER)
            self->shaders++;
        else if (g_hash_table_add(counted, GUINT_TO_POINTER(compile.pipeline)) ||
                 compile.kind != DRT_COMPILED_FIRST_USE)
            self->pipelines++;
        self->cache_hits += compile.cache == DRT_CACHE_HIT;
        self->cache_misses += compile.cache == DRT_CACHE_MISS;
        rank(self, &compile);
    }
    DRT_FOR_EACH (DrtCompile, ranked, self->longest, self->longest_count) {
        if (ranked->pipeline)
            ranked->name = drt_names_get_pipeline(names, ranked->pipeline);
    }
}

DrtCompiles drt_compiles_read(DrtSession *session, uint32_t stream, DrtNames *names,
                              int64_t start_ns, int64_t end_ns, uint32_t thread)
{
    DrtCompiles self = {0};
    drt_compiles_add(&self, session, stream, names, start_ns, end_ns, thread);
    return self;
}

char *drt_compile_dup_title(const DrtCompile *self)
{
    if (*self->name)
        return g_strdup_printf(
            /* Translators: a pipeline library; this and the next messages name what was compiled.
             */
            self->kind == DRT_COMPILED_LIBRARY ? _("the library “%s”") : _("“%s”"), self->name);
    return g_strdup_printf(self->kind == DRT_COMPILED_SHADER ? _("shader %s") : _("pipeline %s"),
                           drt_format_hash(self->hash).text);
}

char *drt_compiles_describe(const DrtCompiles *self)
{
    if (!self->longest_count)
        return NULL;
    const DrtCompile *first = &self->longest[0];
    g_autofree char *title = drt_compile_dup_title(first);
    GString *text = g_string_new(title);
    const char *cache = first->cache == DRT_CACHE_HIT    ? _("from the cache")
                        : first->cache == DRT_CACHE_MISS ? _("not in the cache")
                                                         : "";
    DrtText duration = drt_format_duration(first->duration_ns);
    if (*duration.text || *cache)
        g_string_append_printf(text, " (%s%s%s)", duration.text,
                               *duration.text && *cache ? ", " : "", cache);
    uint64_t others = self->pipelines + self->shaders - 1;
    if (others)
        g_string_append_printf(text,
                               /* Translators: follows the name of what took longest to compile. */
                               ngettext(" and %s more pipeline or shader",
                                        " and %s more pipelines and shaders", others),
                               drt_format_count(others).text);
    return g_string_free(text, FALSE);
}

#include "engine/analysis/pipeline-details.h"

#include "engine/session/language.h"
#include "engine/session/rows.h"

#include <glib/gi18n.h>

/* A stranger's file may claim any number. */
#define MAX_FACTS 256
#define MAX_STATISTICS_BYTES (256 << 10)

typedef struct {
    DrtPipelineDetails public;
    DrtCompileKind made_as;
    GStringChunk *pool;
    GArray *stages;
    GArray *states;
    GArray *executables;
    GArray *codes;
} Details;

static const struct {
    const char *id;
    const char *title;
} parts[DRT_STATE_PARTS] = {
    [DRT_PART_CREATION] = {"general", N_("General")},
    [DRT_PART_INPUT] = {"input", N_("Vertex Input")},
    [DRT_PART_GEOMETRY] = {"rasterization", N_("Rasterization")},
    [DRT_PART_FRAGMENT] = {"depth_stencil", N_("Depth and Stencil")},
    [DRT_PART_OUTPUT] = {"output", N_("Output")},
};

static void details_clear(void *data)
{
    Details *self = data;
    g_string_chunk_free(self->pool);
    g_array_unref(self->stages);
    g_array_unref(self->states);
    g_array_unref(self->executables);
    g_array_unref(self->codes);
}

DrtPipelineDetails *drt_pipeline_details_ref(DrtPipelineDetails *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_pipeline_details_unref(DrtPipelineDetails *self)
{
    g_atomic_rc_box_release_full(self, details_clear);
}

static void clear_group(void *group)
{
    g_free((void *)((DrtFactGroup *)group)->facts);
}

/* Cuts the next line that is not empty off the text, and into fields. */
static bool take_line(char **text, const char **fields, size_t count)
{
    char *line;
    do
        line = strsep(text, "\n");
    while (line && !*line);
    bool has_line = line;
    for (size_t i = 0; i < count; i++)
        fields[i] = line ? strsep(&line, "\t") : "";
    return has_line;
}

static void add_facts(Details *self, GArray *facts, const char *text)
{
    char *rest = g_string_chunk_insert(self->pool, text);
    const char *fields[3];
    while (facts->len < MAX_FACTS && take_line(&rest, fields, G_N_ELEMENTS(fields)))
        g_array_append_vals(facts, &(DrtFact){fields[0], fields[1], fields[2]}, 1);
}

GArray *drt_fact_groups_new(void)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(DrtFactGroup));
    g_array_set_clear_func(groups, clear_group);
    return groups;
}

void drt_fact_groups_add(GArray *groups, const char *id, const char *title, GArray *facts)
{
    DrtFactGroup group = {id, title, .fact_count = facts->len};
    group.facts = (DrtFact *)g_array_free(facts, FALSE);
    g_array_append_val(groups, group);
}

static void add_state(Details *self, DrtSession *session, uint32_t stream, DrtStatePart part,
                      int64_t id)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT text FROM pipeline_states WHERE stream = ? AND id = ?", stream, id);
    if (!drt_query_step(&query))
        return;
    GArray *facts = g_array_new(FALSE, FALSE, sizeof(DrtFact));
    add_facts(self, facts, drt_query_read_text(&query, self->pool));
    drt_fact_groups_add(self->states, parts[part].id, _(parts[part].title), facts);
}

static void add_stages(Details *self, const char *text)
{
    char *rest = g_string_chunk_insert(self->pool, text);
    const char *fields[DRT_STAGE_FIELDS];
    while (take_line(&rest, fields, DRT_STAGE_FIELDS)) {
        char *title =
            g_strdelimit(g_string_chunk_insert(self->pool, fields[DRT_STAGE_KIND]), "_", ' ');
        for (size_t i = 0; title[i]; i++)
            title[i] = (i ? g_ascii_tolower : g_ascii_toupper)(title[i]);
        DrtShaderStage stage = {fields[DRT_STAGE_KIND],
                                title,
                                fields[DRT_STAGE_NAME],
                                fields[DRT_STAGE_ENTRY],
                                fields[DRT_STAGE_CONSTANTS],
                                g_ascii_strtoull(fields[DRT_STAGE_CODE], NULL, 16),
                                DRT_UNMEASURED,
                                fields[DRT_STAGE_LANGUAGE]};
        g_array_append_val(self->stages, stage);
    }
}

static void add_code(Details *self, DrtSession *session, uint32_t stream, DrtShaderStage *stage)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT spirv, size_bytes FROM shader_code JOIN blobs"
                   " ON blobs.id = spirv WHERE stream = ? AND shader_code.id = ?",
                   stream, (int64_t)stage->hash);
    if (!drt_query_step(&query))
        return;
    int64_t blob = drt_query_read_integer(&query);
    stage->size_bytes = (int64_t)drt_query_read_count(&query);
    if (*stage->language) {
        const DrtCode source = {DRT_CODE_GLSL, stage->title, stage->language, stage, blob};
        g_array_append_val(self->codes, source);
        return;
    }
    const DrtCode codes[] = {{DRT_CODE_GLSL, stage->title, "GLSL", stage, blob},
                             {DRT_CODE_ASSEMBLY, stage->title, "SPIR-V", stage, blob}};
    g_array_append_vals(self->codes, codes, G_N_ELEMENTS(codes));
}

static void add_description(Details *self, DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session,
        "SELECT made_as, created_ns, stages, creation_state, input_state, geometry_state,"
        " fragment_state, output_state FROM pipeline_details WHERE stream = ? AND id = ?",
        stream, self->public.pipeline);
    self->public.is_described = drt_query_step(&query);
    if (!self->public.is_described)
        return;
    self->made_as = drt_query_read_count(&query);
    self->public.created_ns = drt_query_read_time(&query);
    add_stages(self, drt_query_read_text(&query, self->pool));
    for (DrtStatePart part = 0; part < DRT_STATE_PARTS; part++)
        add_state(self, session, stream, part, drt_query_read_integer(&query));
    for (guint i = 0; i < self->stages->len; i++)
        add_code(self, session, stream, &g_array_index(self->stages, DrtShaderStage, i));
}

static void add_listings(Details *self, DrtSession *session, uint32_t stream, int64_t executable,
                         const char *owner)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT name, text FROM listings WHERE stream = ? AND id BETWEEN ? AND ? LIMIT 16",
        stream, DRT_PART_ID(executable, 0), DRT_PART_ID(executable, DRT_MAX_PARTS - 1));
    while (drt_query_step(&query)) {
        DrtCode code = {DRT_CODE_LISTING, owner, drt_query_read_text(&query, self->pool)};
        code.blob = drt_query_read_integer(&query);
        if (code.blob)
            g_array_append_val(self->codes, code);
    }
}

static void add_executables(Details *self, DrtSession *session, uint32_t stream)
{
    uint32_t pipeline = self->public.pipeline;
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT executables.id, name, subgroup_size, iif(size_bytes <= ?, statistics, 0)"
                   " FROM executables LEFT JOIN blobs ON blobs.id = statistics"
                   " WHERE stream = ? AND executables.id BETWEEN ? AND ?",
                   MAX_STATISTICS_BYTES, stream, DRT_PART_ID(pipeline, 0),
                   DRT_PART_ID(pipeline, DRT_MAX_PARTS - 1));
    while (drt_query_step(&query)) {
        int64_t id = drt_query_read_integer(&query);
        const char *name = drt_query_read_text(&query, self->pool);
        const char *subgroup_size = drt_query_read_text(&query, self->pool);
        GArray *facts = g_array_new(FALSE, FALSE, sizeof(DrtFact));
        if (*subgroup_size)
            g_array_append_vals(facts, &(DrtFact){_("Subgroup size"), subgroup_size, ""}, 1);
        g_autoptr(GBytes) statistics =
            drt_session_dup_blob(session, drt_query_read_integer(&query));
        if (statistics && g_bytes_get_size(statistics)) {
            g_autofree char *text = g_utf8_make_valid(g_bytes_get_data(statistics, NULL),
                                                      (gssize)g_bytes_get_size(statistics));
            add_facts(self, facts, text);
        }
        for (guint i = 0; i < facts->len; i++) {
            DrtFact *fact = &g_array_index(facts, DrtFact, i);
            fact->name = drt_translate(fact->name);
            fact->description = drt_translate(fact->description);
        }
        drt_fact_groups_add(self->executables, name, name, facts);
        add_listings(self, session, stream, id, name);
    }
}

DrtPipelineDetails *drt_pipeline_details_load(DrtSession *session, uint32_t stream,
                                              uint32_t pipeline, GError **error)
{
    Details *self = g_atomic_rc_box_new0(Details);
    *self = (Details){
        .public = {pipeline, .created_ns = DRT_UNMEASURED},
        .pool = g_string_chunk_new(4096),
        .stages = g_array_new(FALSE, FALSE, sizeof(DrtShaderStage)),
        .states = drt_fact_groups_new(),
        .executables = drt_fact_groups_new(),
        .codes = g_array_new(FALSE, FALSE, sizeof(DrtCode)),
    };
    g_autoptr(DrtPipelineDetails) result = &self->public;

    drt_session_begin(session);
    add_description(self, session, stream);
    add_executables(self, session, stream);
    result->stages = (DrtShaderStage *)self->stages->data;
    result->stage_count = self->stages->len;
    result->states = (DrtFactGroup *)self->states->data;
    result->state_count = self->states->len;
    result->executables = (DrtFactGroup *)self->executables->data;
    result->executable_count = self->executables->len;
    result->codes = (DrtCode *)self->codes->data;
    result->code_count = self->codes->len;
    return drt_session_end(session, error) ? g_steal_pointer(&result) : NULL;
}

GBytes *drt_code_dup_bytes(const DrtCode *self, DrtSession *session, GError **error)
{
    drt_session_begin(session);
    g_autoptr(GBytes) bytes = drt_session_dup_blob(session, self->blob);
    if (!drt_session_end(session, error))
        return NULL;
    return bytes ? g_steal_pointer(&bytes) : g_bytes_new(NULL, 0);
}

static const char *explain_undescribed(void)
{
    return _("The session does not describe this pipeline. Record the program again with this "
             "version of Drawtime.");
}

/* No call made it: it stands for what is drawn with no shaders, or with a set of other pipelines.
 */
static bool is_implied(const DrtPipelineDetails *self)
{
    return self->is_described && self->created_ns == DRT_UNMEASURED && !self->state_count;
}

static bool is_fixed_function(const DrtPipelineDetails *self)
{
    return is_implied(self) && !self->stage_count &&
           ((const Details *)self)->made_as == DRT_COMPILED_PIPELINE;
}

const char *drt_pipeline_explain_no_state(const DrtPipelineDetails *self)
{
    if (!self->is_described)
        return explain_undescribed();
    if (is_fixed_function(self) ||
        (is_implied(self) && self->stage_count && *self->stages->language))
        return _("It has no state of its own. The program sets all of it between its commands.");
    return ((const Details *)self)->made_as == DRT_COMPILED_SHADER
               ? _("Shader objects have no state of their own. The program sets all of it in its "
                   "command buffers.")
               : _("This pipeline has no state beside its shaders.");
}

const char *drt_pipeline_explain_no_code(const DrtPipelineDetails *self, const DrtStream *stream)
{
    bool has_code = false;
    for (uint32_t i = 0; i < self->stage_count; i++)
        has_code |= self->stages[i].hash != 0;
    if (stream->about.flags & DRT_STREAM_TRACED_FRAME)
        return _("A thread trace has only machine code. To read that and the source, record with "
                 "Shaders set to Machine Code (“--shaders=isa”).");
    if (!self->is_described)
        return explain_undescribed();
    if (is_fixed_function(self))
        return _(
            "It stands for what is drawn with no shader program, so there is no code to show.");
    if (!self->stage_count)
        return ((const Details *)self)->made_as == DRT_COMPILED_LIBRARY
                   ? _("This library holds state alone, and no shaders.")
                   : _("The program gave no shaders for this pipeline, or only a binary from its "
                       "cache. Remove that cache and record again.");
    if (self->code_count)
        return _("Its shaders came as source text, which “--code source” writes.");
    if (!has_code)
        return _(
            "The program made this pipeline from its cache, and never gave its shaders. Remove "
            "that cache and record again.");
    if (stream->about.flags & DRT_STREAM_ATTACHED)
        return _("Its shaders were made before Drawtime attached, or were left out. Start the "
                 "program with “drawtime run --shaders” to have them kept.");
    return _("Shaders were left out of this session. Record it again with shaders to see them.");
}

const char *drt_pipeline_explain_no_statistics(const DrtPipelineDetails *self)
{
    const Details *private = (const Details *)self;
    if (self->executable_count)
        return _(
            "The driver gave statistics and no listings. Either Shaders was not set to Machine "
            "Code (“--shaders=isa”), or it has none, as NVIDIA’s has not.");
    if (is_fixed_function(self))
        return _("Drivers give no statistics for what is drawn with no shader program.");
    if (self->stage_count && *self->stages->language)
        return _("Drivers give no statistics for shaders that came as source text.");
    if (self->is_described && private->made_as == DRT_COMPILED_SHADER)
        return _("Drivers give no statistics for shader objects.");
    if (private->made_as == DRT_COMPILED_LIBRARY)
        return _("A library has none of its own. See a pipeline that was made from it.");
    return _(
        "Record with Shaders set to Driver’s Statistics or Machine Code (“--shaders=statistics” or "
        "“=isa”), on a driver that has them. It then compiles even what it has in its cache.");
}

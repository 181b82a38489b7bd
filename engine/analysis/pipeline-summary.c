#include "engine/analysis/pipeline-summary.h"

#include "engine/analysis/units.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    GStringChunk *pool;
    GArray *groups;
    GArray *facts;
} Summary;

static void add(Summary *self, const char *name, const char *value, const char *description)
{
    if (!*value)
        return;
    DrtFact fact = {g_string_chunk_insert(self->pool, name),
                    g_string_chunk_insert(self->pool, value),
                    g_string_chunk_insert(self->pool, description)};
    g_array_append_val(self->facts, fact);
}

static void end_group(Summary *self, const char *title)
{
    if (!self->facts->len)
        return;
    drt_fact_groups_add(self->groups, "", g_string_chunk_insert(self->pool, title), self->facts);
    self->facts = g_array_new(FALSE, FALSE, sizeof(DrtFact));
}

static void add_cost(Summary *self, const DrtPipeline *pipeline)
{
    const DrtCostTally *tally = &pipeline->tally;
    if (!tally->frames)
        return;
    add(self, _("Time per frame"), drt_format_duration(pipeline->frame_ns).text,
        _("The mean over the frames that timed pipelines"));
    if (tally->total_ns / tally->frames != pipeline->frame_ns)
        add(self, _("Time when used"), drt_format_duration(tally->total_ns / tally->frames).text,
            _("The mean over the frames in which it ran"));
    add(self, _("Share"), drt_format_share(pipeline->share).text,
        _("Of the time of all pipelines"));
    add(self, _("Calls per frame"), drt_format_counter(pipeline->frame_calls, DRT_UNIT_COUNT).text,
        _("Draws, dispatches and ray traces"));
    if (tally->commands)
        add(self, _("Time per call"),
            drt_format_duration(tally->total_ns / (int64_t)MIN(tally->commands, INT64_MAX)).text,
            "");
    add(self, C_("uses of a pipeline", "Runs"), drt_format_count(tally->executions).text,
        _("Unbroken uses, in all"));
    add(self, _("Longest run"), drt_format_duration(tally->max_ns).text, "");
    add(self, _("Total"), drt_format_duration(tally->total_ns).text, "");
    add(self, _("Frames"), drt_format_count(tally->frames).text, _("In which it was timed"));
    end_group(self, _("GPU Time"));
}

static void add_making(Summary *self, const DrtPipeline *pipeline,
                       const DrtPipelineDetails *details)
{
    static const char *const results[] = {
        [DRT_CACHE_MISS] = N_("Miss"), [DRT_CACHE_HIT] = N_("Hit")};
    if (details->created_ns != DRT_UNMEASURED)
        add(self, _("Made at"),
            details->created_ns < 0 ? _("Before recording")
                                    : drt_format_time(details->created_ns, 1000000).text,
            "");
    add(self, _("Compile time"), drt_format_duration(pipeline->compile_ns).text, "");
    add(self, _("Pipeline cache"), pipeline->cache ? _(results[pipeline->cache]) : "",
        _("The program’s own. After a miss, the driver’s cache on disk may still have had it."));
    end_group(self, _("Creation"));
}

static void add_stage(Summary *self, const DrtShaderStage *stage)
{
    add(self, _("Name"), stage->name, "");
    add(self, _("Entry point"), stage->entry, "");
    add(self, _("Hash"), stage->hash ? drt_format_hash(stage->hash).text : "",
        _("Of its code. Search for it to find the pipelines that share it."));
    add(self, _("Size"),
        stage->size_bytes == DRT_UNMEASURED ? "" : drt_format_size(stage->size_bytes).text, "");
    add(self, _("Constants"), stage->constants, _("Specialization constants, by id"));
    g_autofree char *title = g_strdup_printf(_("%s Shader"), stage->title);
    end_group(self, title);
}

GArray *drt_pipeline_summarise(const DrtPipeline *pipeline, const DrtPipelineDetails *details,
                               const DrtPipelineCounters *counters, GStringChunk *pool)
{
    Summary self = {pool, drt_fact_groups_new(), g_array_new(FALSE, FALSE, sizeof(DrtFact))};
    add_cost(&self, pipeline);
    for (uint32_t i = 0; counters && i < counters->column_count; i++) {
        const DrtCounter *counter = drt_pipeline_counters_get_counter(counters, i);
        add(&self, drt_translate(counter->name),
            drt_format_counter(drt_pipeline_counters_get(counters, pipeline->id, i),
                               counter->traits.unit)
                .text,
            drt_translate(counter->description));
    }
    end_group(&self, _("Counters for a Frame"));
    add_making(&self, pipeline, details);
    for (uint32_t i = 0; i < MIN(details->stage_count, DRT_SUMMARY_STAGES); i++)
        add_stage(&self, &details->stages[i]);
    if (details->stage_count > DRT_SUMMARY_STAGES)
        add(&self, _("Not listed"),
            drt_format_count(details->stage_count - DRT_SUMMARY_STAGES).text, "");
    end_group(&self, _("More Shaders"));
    g_array_unref(self.facts);
    return self.groups;
}

#include "engine/formats/pipelines.h"

#include "engine/formats/json-text.h"
#include "engine/formats/plain-text.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <math.h>

#define NAME_COLUMNS 28

static const char *const kind_names[DRT_PIPELINE_KINDS] = {"graphics", "compute", "raytracing"};
static const char *const making_names[DRT_COMPILED_KINDS + 1] = {"pipeline", "library", "link",
                                                                 "shader", "first-use"};

static const DrtPipeline *get_chosen(const DrtPipelineChoice *choice, uint32_t index)
{
    return &choice->pipelines->items[choice->chosen ? choice->chosen[index] : index];
}

void drt_pipelines_add_table(GString *out, const DrtPipelineChoice *choice)
{
    g_autofree char *rest = g_strdup_printf("%-16s  %s", _("Shader hash"), _("Name"));
    drt_text_add_row(out, DRT_CELLS(_("Time"), _("Share"), _("Calls"), _("Longest"), _("Id")),
                     rest);
    for (uint32_t i = 0; i < choice->count; i++) {
        const DrtPipeline *item = get_chosen(choice, i);
        char id[16];
        g_snprintf(id, sizeof id, "%u", item->id);
        g_autofree char *text = g_strdup_printf(
            "%-16s  %s", item->hash ? drt_format_hash(item->hash).text : "", item->name);
        drt_text_add_row(
            out,
            DRT_CELLS(drt_format_duration(item->frame_ns).text, drt_format_share(item->share).text,
                      drt_format_counter(item->frame_calls, DRT_UNIT_COUNT).text,
                      item->tally.frames ? drt_format_duration(item->tally.max_ns).text : "", id),
            text);
    }
}

static void add_groups_text(GString *out, const DrtFactGroup *groups, uint32_t count,
                            const char *format)
{
    DRT_FOR_EACH (const DrtFactGroup, group, groups, count) {
        g_autofree char *title = g_strdup_printf(format, group->title);
        drt_text_add_heading(out, title);
        DRT_FOR_EACH (const DrtFact, fact, group->facts, group->fact_count)
            drt_append_line(out, "  %-*s %s", drt_text_get_width(fact->name, NAME_COLUMNS),
                            fact->name, fact->value);
    }
}

void drt_pipeline_add_text(GString *out, const DrtPipeline *pipeline,
                           const DrtPipelineDetails *details, const DrtPipelineCounters *counters)
{
    g_autoptr(GStringChunk) pool = g_string_chunk_new(1024);
    g_autoptr(GArray) groups = drt_pipeline_summarise(pipeline, details, counters, pool);
    drt_text_add_fact(out, _("Pipeline"), pipeline->name);
    drt_text_add_fact(out, _("Kind"), drt_pipeline_get_label(pipeline));
    drt_text_add_fact(out, _("Shader hash"),
                      pipeline->hash ? drt_format_hash(pipeline->hash).text : "");
    add_groups_text(out, (const DrtFactGroup *)groups->data, groups->len, "%s");
    add_groups_text(out, details->states, details->state_count, _("State: %s"));
    add_groups_text(out, details->executables, details->executable_count,
                    _("The driver’s statistics: %s"));
}

void drt_json_add_hash(JsonBuilder *json, const char *name, uint64_t hash)
{
    drt_json_add_text(json, name, hash ? drt_format_hash(hash).text : NULL);
}

void drt_json_add_made_as(JsonBuilder *json, DrtCompileKind kind)
{
    drt_json_add_text(json, "made_as", making_names[kind]);
}

void drt_json_add_cache_hit(JsonBuilder *json, DrtCacheResult cache)
{
    if (cache == DRT_CACHE_UNKNOWN)
        drt_json_add_null(json, "cache_hit");
    else
        drt_json_add_boolean(json, "cache_hit", cache == DRT_CACHE_HIT);
}

static void add_statistic(JsonBuilder *json, const DrtFact *fact)
{
    char *end;
    double real = g_ascii_strtod(fact->value, &end);
    gint64 whole;
    if (g_ascii_string_to_signed(fact->value, 10, -G_MAXINT64, G_MAXINT64, &whole, NULL))
        drt_json_add_integer(json, fact->name, whole);
    else if (!*end && strpbrk(fact->value, ".e"))
        drt_json_add_number(json, fact->name, real);
    else if (g_str_equal(fact->value, "true") || g_str_equal(fact->value, "false"))
        drt_json_add_boolean(json, fact->name, *fact->value == 't');
    else
        drt_json_add_text(json, fact->name, fact->value);
}

static void add_details_json(JsonBuilder *json, const DrtPipelineDetails *details)
{
    drt_json_add_ms(json, "created_ms", details->created_ns);
    drt_json_begin_array(json, "stages");
    DRT_FOR_EACH (const DrtShaderStage, stage, details->stages, details->stage_count) {
        json_builder_begin_object(json);
        drt_json_add_text(json, "stage", stage->kind);
        drt_json_add_text(json, "name", stage->name);
        drt_json_add_text(json, "entry", stage->entry);
        drt_json_add_text(json, "constants", stage->constants);
        drt_json_add_hash(json, "hash", stage->hash);
        drt_json_add_integer(json, "size_bytes", stage->size_bytes);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);

    drt_json_begin_object(json, "state");
    DRT_FOR_EACH (const DrtFactGroup, part, details->states, details->state_count) {
        drt_json_begin_object(json, part->id);
        for (uint32_t i = 0; i < part->fact_count; i++)
            drt_json_add_text(json, part->facts[i].name, part->facts[i].value);
        json_builder_end_object(json);
    }
    json_builder_end_object(json);

    drt_json_begin_array(json, "executables");
    DRT_FOR_EACH (const DrtFactGroup, executable, details->executables, details->executable_count) {
        json_builder_begin_object(json);
        drt_json_add_text(json, "name", executable->id);
        drt_json_begin_object(json, "statistics");
        for (uint32_t i = 0; i < executable->fact_count; i++)
            add_statistic(json, &executable->facts[i]);
        json_builder_end_object(json_builder_end_object(json));
    }
    json_builder_end_array(json);
}

static void add_cost_json(JsonBuilder *json, const DrtPipeline *item)
{
    const DrtCostTally *tally = &item->tally;
    bool is_timed = tally->frames;
    drt_json_add_ms(json, "total_ms", is_timed ? tally->total_ns : DRT_UNMEASURED);
    drt_json_add_ms(json, "mean_ms", is_timed ? tally->total_ns / tally->frames : DRT_UNMEASURED);
    drt_json_add_ms(json, "max_ms", is_timed ? tally->max_ns : DRT_UNMEASURED);
    drt_json_add_integer(json, "frames", tally->frames);
    drt_json_add_integer(json, "executions",
                         is_timed ? (int64_t)tally->executions : DRT_UNMEASURED);
    drt_json_add_number(json, "share", item->share);
    drt_json_add_integer(json, "calls",
                         tally->commands ? (int64_t)tally->commands : DRT_UNMEASURED);
    drt_json_add_ms(json, "frame_ms", item->frame_ns);
    drt_json_add_number(json, "frame_calls", item->frame_calls);
}

void drt_pipelines_add_array(JsonBuilder *json, const DrtPipelineChoice *choice,
                             DrtSession *session)
{
    const DrtPipelineCounters *counters = choice->counters;
    drt_json_begin_array(json, "pipelines");
    for (uint32_t i = 0; i < choice->count; i++) {
        const DrtPipeline *item = get_chosen(choice, i);
        json_builder_begin_object(json);
        drt_json_add_text(json, "name", item->name);
        drt_json_add_integer(json, "id", item->id);
        drt_json_add_hash(json, "hash", item->hash);
        drt_json_add_text(json, "kind", kind_names[item->kind]);
        drt_json_add_made_as(json, item->made_as);
        add_cost_json(json, item);
        drt_json_add_ms(json, "compile_ms", item->compile_ns);
        drt_json_add_cache_hit(json, item->cache);
        drt_json_begin_object(json, "counters");
        for (uint32_t column = 0; counters && column < counters->column_count; column++)
            drt_json_add_number(json, drt_pipeline_counters_get_counter(counters, column)->id,
                                drt_pipeline_counters_get(counters, item->id, column));
        json_builder_end_object(json);
        g_autoptr(DrtPipelineDetails) details =
            session ? drt_pipeline_details_load(session, choice->pipelines->stream, item->id, NULL)
                    : NULL;
        if (details)
            add_details_json(json, details);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

/* The report's sections on pipelines and on compiling. */
#include "engine/formats/pipelines.h"
#include "engine/formats/report-parts.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

static DrtPipelines *load_range(const DrtReport *report, DrtSession *session)
{
    if (!report->stream)
        return NULL;
    return drt_pipelines_load(session, report->stream->id, report->first_frame,
                              report->is_whole ? UINT32_MAX : report->frame_count, NULL);
}

static DrtCompiles read_compiles(const DrtReport *report, DrtSession *session, DrtNames *names)
{
    return drt_compiles_read(session, report->stream->id, names, report->start_ns, report->end_ns,
                             0);
}

static void add_compiles_text(GString *out, const DrtCompiles *compiles)
{
    g_autofree char *sentence = g_strdup_printf(
        _("Pipelines: %s. Shaders: %s. Time in their calls: %s."),
        drt_format_count(compiles->pipelines).text, drt_format_count(compiles->shaders).text,
        drt_format_duration(compiles->total_ns).text);
    drt_text_add_heading(out, _("Compiling"));
    drt_text_add_paragraph(out, 2, sentence);
    if (compiles->cache_hits + compiles->cache_misses)
        drt_append_line(out, _("  Found in the program’s pipeline cache: %s of %s."),
                        drt_format_count(compiles->cache_hits).text,
                        drt_format_count(compiles->cache_hits + compiles->cache_misses).text);
    drt_text_add_row(out, DRT_CELLS(_("Time"), _("At")), "");
    DRT_FOR_EACH (const DrtCompile, compile, compiles->longest, compiles->longest_count) {
        g_autofree char *title =
            *compile->name ? g_strdup(compile->name) : drt_compile_dup_title(compile);
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_duration(compile->duration_ns).text,
                                   drt_format_time(compile->start_ns, 1000000).text),
                         title);
    }
}

void drt_pipelines_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtPipelines) pipelines = load_range(report, session);
    if (pipelines && pipelines->timed_count) {
        g_autofree char *cover = drt_pipelines_describe(pipelines, report->stream);
        drt_text_add_heading(out, _("Costliest pipelines"));
        drt_pipelines_add_table(out, &(DrtPipelineChoice){
                                         pipelines,
                                         .count = MIN(pipelines->timed_count, DRT_REPORT_LISTED),
                                     });
        drt_text_add_paragraph(out, 2, cover);
        drt_text_add_paragraph(out, 2,
                               _("“drawtime pipelines” has them all, with their counters, state "
                                 "and shaders."));
    }
}

void drt_compiles_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtNames) names = drt_names_new(session, report->stream->id);
    DrtCompiles compiles = read_compiles(report, session, names);
    if (compiles.longest_count)
        add_compiles_text(out, &compiles);
}

static void add_compiles_json(JsonBuilder *json, const DrtCompiles *compiles)
{
    drt_json_begin_object(json, "compiles");
    drt_json_add_integer(json, "pipelines", (int64_t)compiles->pipelines);
    drt_json_add_integer(json, "shaders", (int64_t)compiles->shaders);
    drt_json_add_integer(json, "cache_hits", (int64_t)compiles->cache_hits);
    drt_json_add_integer(json, "cache_misses", (int64_t)compiles->cache_misses);
    drt_json_add_ms(json, "total_ms", compiles->total_ns);
    drt_json_begin_array(json, "longest");
    DRT_FOR_EACH (const DrtCompile, compile, compiles->longest, compiles->longest_count) {
        json_builder_begin_object(json);
        drt_json_add_made_as(json, compile->kind);
        drt_json_add_nonzero(json, "id", compile->pipeline);
        drt_json_add_text(json, "name", compile->name);
        drt_json_add_hash(json, "hash", compile->hash);
        drt_json_add_ms(json, "start_ms", compile->start_ns);
        drt_json_add_ms(json, "ms", compile->duration_ns);
        drt_json_add_cache_hit(json, compile->cache);
        json_builder_end_object(json);
    }
    json_builder_end_object(json_builder_end_array(json));
}

void drt_pipelines_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtPipelines) pipelines = load_range(report, session);
    g_autoptr(DrtPipelineCounters) counters =
        report->counters
            ? drt_pipeline_counters_load(session, report->counters, report->first_frame,
                                         report->frame_count, NULL)
            : NULL;
    uint32_t count = pipelines ? MIN(pipelines->timed_count, DRT_MAX_RANKED) : 0;
    drt_pipelines_add_array(json, &(DrtPipelineChoice){pipelines, counters, NULL, count}, NULL);
}

void drt_compiles_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtNames) names = drt_names_new(session, report->stream->id);
    DrtCompiles compiles = read_compiles(report, session, names);
    if (compiles.longest_count)
        add_compiles_json(json, &compiles);
    else
        drt_json_add_null(json, "compiles");
}

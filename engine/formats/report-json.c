#include "engine/formats/json-text.h"
#include "engine/formats/report.h"

#include "engine/counters/naming.h"

#include <json-glib/json-glib.h>
#include <math.h>

static void add_integer(JsonBuilder *json, const char *name, int64_t value)
{
    json_builder_set_member_name(json, name);
    json_builder_add_int_value(json, value);
}

static void add_number(JsonBuilder *json, const char *name, double value)
{
    json_builder_set_member_name(json, name);
    json_builder_add_double_value(json, value);
}

static void add_null(JsonBuilder *json, const char *name)
{
    json_builder_set_member_name(json, name);
    json_builder_add_null_value(json);
}

static void add_text(JsonBuilder *json, const char *name, const char *text)
{
    json_builder_set_member_name(json, name);
    json_builder_add_string_value(json, text);
}

static void add_ms(JsonBuilder *json, const char *name, int64_t duration_ns)
{
    if (duration_ns == DRT_UNMEASURED)
        add_null(json, name);
    else
        add_number(json, name, (double)duration_ns / 1e6);
}

static void begin_object(JsonBuilder *json, const char *name)
{
    json_builder_set_member_name(json, name);
    json_builder_begin_object(json);
}

static void begin_array(JsonBuilder *json, const char *name)
{
    json_builder_set_member_name(json, name);
    json_builder_begin_array(json);
}

static void add_texts(JsonBuilder *json, const char *name, const char *const *texts)
{
    begin_array(json, name);
    for (; *texts; texts++)
        json_builder_add_string_value(json, *texts);
    json_builder_end_array(json);
}

static void add_session(JsonBuilder *json, const DrtSessionInfo *info)
{
    static const char *const states[] = {
        [DRT_SESSION_RECORDING] = "recording",
        [DRT_SESSION_FINISHED] = "finished",
        [DRT_SESSION_INTERRUPTED] = "interrupted",
    };
    static const char *const endings[DRT_ENDING_COUNT] = {
        [DRT_ENDING_NONE] = "none",       [DRT_ENDING_EXITED] = "exited",
        [DRT_ENDING_SIGNALED] = "signal", [DRT_ENDING_STOPPED] = "stopped",
        [DRT_ENDING_LIMIT] = "limit",     [DRT_ENDING_DISK_FULL] = "disk-full",
        [DRT_ENDING_FAILED] = "failed",
    };
    begin_object(json, "session");
    add_text(json, "program", info->program);
    add_texts(json, "command", info->argv);
    add_text(json, "folder", info->folder);
    add_texts(json, "environment", info->environment);
    add_text(json, "date", info->date);
    add_text(json, "system", info->system);
    add_text(json, "kernel", info->kernel);
    add_text(json, "processor", info->processor);
    add_text(json, "version", info->version);
    add_text(json, "state", states[info->state]);
    add_text(json, "ending", endings[info->ending]);
    if (info->ending == DRT_ENDING_EXITED || info->ending == DRT_ENDING_SIGNALED)
        add_integer(json, "status", info->status);
    else
        add_null(json, "status");
    json_builder_end_object(json);
}

static void add_streams(JsonBuilder *json, const DrtSessionInfo *info)
{
    begin_array(json, "streams");
    for (uint32_t i = 0; i < info->stream_count; i++) {
        const DrtStream *stream = &info->streams[i];
        json_builder_begin_object(json);
        add_integer(json, "id", stream->id);
        add_integer(json, "pid", stream->about.pid);
        add_text(json, "process", stream->about.process);
        add_text(json, "api", stream->about.api);
        add_text(json, "api_version", stream->about.api_version);
        add_text(json, "device", stream->about.device);
        add_text(json, "driver", stream->about.driver);
        add_integer(json, "frames", drt_frame_list_get_counted(stream->frames));
        add_ms(json, "gpu_total_ms", stream->gpu_busy_ns ? stream->gpu_busy_ns : DRT_UNMEASURED);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_counts(JsonBuilder *json, const DrtReport *report)
{
    static const char *const names[DRT_COMMAND_KINDS] = {
        "draws", "dispatches", "raytraces", "builds", "transfers", "barriers", "others",
    };
    const DrtStream *stream = report->stream ? report->stream : &(DrtStream){0};
    add_integer(json, "frames", report->statistics.frames);
    add_integer(json, "startup_frames", stream->startup_frames);
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        add_integer(json, names[i], (int64_t)stream->counts.of[i]);
    add_integer(json, "dropped_events", (int64_t)stream->dropped_events);

    begin_array(json, "modes");
    for (DrtMode mode = 0; mode < DRT_MODE_COUNT; mode++) {
        if (report->statistics.modes & 1u << mode)
            json_builder_add_string_value(json, drt_mode_name(mode));
    }
    json_builder_end_array(json);
}

static void add_distribution(JsonBuilder *json, const char *name, const DrtDistribution *times)
{
    begin_object(json, name);
    add_ms(json, "mean", times->mean_ns);
    add_ms(json, "median", times->median_ns);
    add_ms(json, "p99", times->p99_ns);
    add_ms(json, "min", times->min_ns);
    add_ms(json, "max", times->max_ns);
    add_integer(json, "samples", times->samples);
    json_builder_end_object(json);
}

static void add_hitches(JsonBuilder *json, const DrtReport *report)
{
    add_integer(json, "hitches_found", report->hitches_found);
    begin_array(json, "hitches");
    for (uint32_t i = 0; i < report->hitch_count; i++) {
        const DrtHitch *hitch = &report->hitches[i];
        json_builder_begin_object(json);
        add_integer(json, "frame", hitch->frame);
        add_ms(json, "ms", hitch->duration_ns);
        add_ms(json, "usual_ms", hitch->usual_ns);
        add_text(json, "cause", drt_cause_name(hitch->cause));
        add_text(json, "detail", hitch->plain_detail);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_value(JsonBuilder *json, const char *name, double value)
{
    if (isnan(value))
        add_null(json, name);
    else if (fabs(value) < 0x1p53 && value == floor(value))
        add_integer(json, name, (int64_t)value);
    else
        add_number(json, name, value);
}

static void add_summary(JsonBuilder *json, const DrtCounterSummary *summary)
{
    add_value(json, "min", summary->min);
    add_value(json, "mean", summary->mean);
    add_value(json, "max", summary->max);
}

static void add_counters(JsonBuilder *json, const DrtReport *report)
{
    const DrtCounters *counters = report->counters ? report->counters : &(DrtCounters){0};
    begin_array(json, "counters");
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounter *counter =
            drt_catalogue_get(counters->catalogue, report->totals[i].counter);
        json_builder_begin_object(json);
        add_text(json, "id", counter->id);
        add_text(json, "name", counter->name);
        add_text(json, "unit", drt_unit_name(counter->traits.unit));
        add_text(json, "sampling", drt_sampling_name(counter->traits.sampling));
        add_text(json, "source", counter->source);
        add_ms(json, "period_ms", counter->period_ns ? counter->period_ns : DRT_UNMEASURED);
        add_summary(json, &report->totals[i].summary);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    add_integer(json, "counter_passes", counters->pass_count);

    begin_array(json, "counter_gaps");
    for (uint32_t i = 0; i < counters->gap_count; i++) {
        json_builder_begin_object(json);
        add_text(json, "source", counters->gaps[i].source);
        add_ms(json, "start_ms", counters->gaps[i].start_ns);
        add_ms(json, "end_ms", counters->gaps[i].end_ns);
        add_text(json, "reason", counters->gaps[i].reason);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_pass_counters(JsonBuilder *json, const DrtReport *report, uint32_t pass)
{
    begin_object(json, "counters");
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounterTotals *total = &report->totals[i];
        if (!total->passes)
            continue;
        begin_object(json, drt_catalogue_get(report->counters->catalogue, total->counter)->id);
        add_summary(json, &total->passes[pass]);
        json_builder_end_object(json);
    }
    json_builder_end_object(json);
}

static void add_costs(JsonBuilder *json, const DrtReport *report, const char *name,
                      const DrtCost *costs, uint32_t count)
{
    begin_array(json, name);
    for (uint32_t i = 0; i < count; i++) {
        json_builder_begin_object(json);
        add_text(json, "name", costs[i].name);
        add_ms(json, "mean_ms", costs[i].mean_ns);
        add_ms(json, "max_ms", costs[i].max_ns);
        add_ms(json, "total_ms", costs[i].total_ns);
        add_number(json, "share", costs[i].share);
        add_integer(json, "frames", (int64_t)costs[i].frames);
        add_integer(json, "executions", (int64_t)costs[i].executions);
        if (costs == report->passes)
            add_pass_counters(json, report, i);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_notes(JsonBuilder *json, const DrtReport *report)
{
    begin_array(json, "notes");
    for (uint32_t i = 0; i < report->info->note_count; i++) {
        if (drt_report_has_note(report, &report->info->notes[i]))
            json_builder_add_string_value(json, report->info->notes[i].text);
    }
    json_builder_end_array(json);
}

char *drt_report_to_json(const DrtReport *report)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    add_session(json, report->info);
    add_streams(json, report->info);
    if (report->stream)
        add_integer(json, "stream", report->stream->id);
    else
        add_null(json, "stream");
    add_counts(json, report);
    add_distribution(json, "frame_ms", &report->statistics.frame_time);
    add_distribution(json, "gpu_ms", &report->statistics.gpu_busy);
    add_hitches(json, report);
    add_costs(json, report, "passes", report->passes, report->pass_count);
    add_costs(json, report, "pipelines", report->pipelines, report->pipeline_count);
    add_counters(json, report);
    add_notes(json, report);
    json_builder_end_object(json);

    g_autoptr(JsonNode) root = json_builder_get_root(json);
    return drt_json_dup_text(root);
}

#include "engine/formats/report-parts.h"
#include "engine/formats/report.h"
#include "engine/session/events.h"

static void add_texts(JsonBuilder *json, const char *name, const char *const *texts)
{
    drt_json_begin_array(json, name);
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
        [DRT_ENDING_FAILED] = "failed",   [DRT_ENDING_GONE] = "gone",
    };
    drt_json_begin_object(json, "session");
    drt_json_add_text(json, "program", info->program);
    add_texts(json, "command", info->argv);
    drt_json_add_text(json, "folder", info->folder);
    add_texts(json, "environment", info->environment);
    drt_json_add_text(json, "date", info->date);
    drt_json_add_text(json, "system", info->system);
    drt_json_add_text(json, "kernel", info->kernel);
    drt_json_add_text(json, "processor", info->processor);
    drt_json_add_text(json, "version", info->version);
    drt_json_add_text(json, "imported_from", info->imported_from);
    drt_json_add_text(json, "state", states[info->state]);
    drt_json_add_text(json, "ending", endings[info->ending]);
    if (info->ending == DRT_ENDING_EXITED || info->ending == DRT_ENDING_SIGNALED)
        drt_json_add_integer(json, "status", info->status);
    else
        drt_json_add_null(json, "status");
    json_builder_end_object(json);
}

static void add_streams(JsonBuilder *json, const DrtSessionInfo *info)
{
    drt_json_begin_array(json, "streams");
    for (uint32_t i = 0; i < info->stream_count; i++) {
        const DrtStream *stream = &info->streams[i];
        json_builder_begin_object(json);
        drt_json_add_integer(json, "id", stream->id);
        drt_json_add_integer(json, "pid", stream->about.pid);
        drt_json_add_text(json, "process", stream->about.process);
        drt_json_add_text(json, "api", stream->about.api);
        drt_json_add_text(json, "api_version", stream->about.api_version);
        drt_json_add_text(json, "device", stream->about.device);
        drt_json_add_text(json, "driver", stream->about.driver);
        drt_json_add_boolean(json, "inner", stream->about.flags & DRT_STREAM_INNER);
        drt_json_add_integer(json, "frames", drt_frame_list_get_counted(stream->frames));
        drt_json_add_ms(json, "gpu_total_ms",
                        stream->gpu_busy_ns ? stream->gpu_busy_ns : DRT_UNMEASURED);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_range(JsonBuilder *json, const DrtReport *report)
{
    if (report->is_whole || !report->frame_count) {
        drt_json_add_null(json, "range");
        return;
    }
    drt_json_begin_object(json, "range");
    drt_json_add_integer(json, "first_frame", report->first_frame);
    drt_json_add_integer(json, "last_frame", report->first_frame + report->frame_count - 1);
    drt_json_add_ms(json, "start_ms", report->start_ns);
    drt_json_add_ms(json, "end_ms", report->end_ns);
    json_builder_end_object(json);
}

static void add_counts(JsonBuilder *json, const DrtReport *report)
{
    static const char *const names[DRT_COMMAND_KINDS] = {
        "draws", "dispatches", "raytraces", "builds", "transfers", "barriers", "others",
    };
    const DrtStream *stream = report->stream ? report->stream : &(DrtStream){0};
    drt_json_add_integer(json, "frames", report->statistics.frames);
    drt_json_add_integer(json, "startup_frames", stream->startup_frames);
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++) {
        if (stream->lacks_counts)
            drt_json_add_null(json, names[i]);
        else
            drt_json_add_integer(json, names[i], (int64_t)report->counts.of[i]);
    }
    drt_json_add_integer(json, "dropped_events", (int64_t)report->dropped_events);

    drt_json_begin_array(json, "modes");
    for (DrtMode mode = 0; mode < DRT_MODE_COUNT; mode++) {
        if (report->statistics.modes & 1u << mode)
            json_builder_add_string_value(json, drt_mode_name(mode));
    }
    json_builder_end_array(json);
}

static void add_notes(JsonBuilder *json, const DrtReport *report)
{
    drt_json_begin_array(json, "notes");
    for (uint32_t i = 0; i < report->info->note_count; i++) {
        if (drt_report_has_note(report, &report->info->notes[i]))
            json_builder_add_string_value(json, report->info->notes[i].text);
    }
    json_builder_end_array(json);
}

char *drt_report_to_json(const DrtReport *report, DrtSession *session, GError **error)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    add_session(json, report->info);
    add_streams(json, report->info);
    if (report->stream)
        drt_json_add_integer(json, "stream", report->stream->id);
    else
        drt_json_add_null(json, "stream");
    add_range(json, report);
    add_counts(json, report);
    drt_json_add_distribution(json, "frame_ms", &report->statistics.frame_time);
    drt_json_add_distribution(json, "gpu_ms", &report->statistics.gpu_busy);
    drt_session_begin(session);
    /* These are there even without a stream. */
    drt_hitches_add_json(json, report, session);
    drt_costs_add_json(json, report, session);
    drt_counters_add_json(json, report);
    for (const DrtReportSection *section = drt_report_sections; report->stream && section->add_text;
         section++) {
        if (section->add_json)
            section->add_json(json, report, session);
    }
    if (!drt_session_end(session, error))
        return NULL;
    add_notes(json, report);
    return drt_json_dup_text(json_builder_end_object(json));
}

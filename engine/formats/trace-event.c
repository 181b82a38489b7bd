#include "engine/formats/trace-event.h"

#include <math.h>

static bool next_member(DrtJsonScanner *json, char *name, size_t name_bytes)
{
    DrtJsonToken token = drt_json_scanner_next(json);
    if (token > DRT_JSON_CLOSE && token != DRT_JSON_STRING)
        drt_json_scanner_fail(json);
    g_strlcpy(name, json->text, name_bytes);
    return token == DRT_JSON_STRING && drt_json_scanner_next(json) > DRT_JSON_CLOSE;
}

bool drt_trace_find_events(DrtJsonScanner *json)
{
    char name[16];
    if (drt_json_scanner_next(json) == DRT_JSON_OBJECT) {
        while (next_member(json, name, sizeof name) && !g_str_equal(name, "traceEvents"))
            drt_json_scanner_skip(json);
    }
    return json->token == DRT_JSON_ARRAY;
}

static void read_shaders(DrtTraceEvent *self, DrtJsonScanner *json)
{
    bool is_identifier = false;
    for (uint64_t depth = json->depth; json->depth >= depth && drt_json_scanner_next(json);) {
        for (const char *at = json->text; is_identifier && *at; at++)
            self->shader_hash = (self->shader_hash ^ (uint8_t)*at) * UINT64_C(0x100000001b3);
        is_identifier = g_str_equal(json->text, "shaderIdentifier");
        if (g_str_equal(json->text, "Compute shader"))
            self->pipeline_kind = DRT_PIPELINE_COMPUTE;
        else if (g_str_has_prefix(json->text, "Ray "))
            self->pipeline_kind = DRT_PIPELINE_RAYTRACING;
    }
}

static void read_arguments(DrtTraceEvent *self, DrtJsonScanner *json)
{
    DrtTraceArgument argument;
    while (next_member(json, argument.name, sizeof argument.name)) {
        if (json->token == DRT_JSON_ARRAY && g_str_equal(argument.name, "shaders")) {
            read_shaders(self, json);
        } else if (json->token < DRT_JSON_STRING) {
            drt_json_scanner_skip(json);
        } else if (self->arguments->len < DRT_MAX_COUNTERS && !g_str_equal(json->text, "null")) {
            g_strlcpy(argument.text, json->text, sizeof argument.text);
            argument.number = drt_json_scanner_get_number(json);
            g_array_append_val(self->arguments, argument);
        }
    }
}

/* A timestamp that was never written comes out as centuries. */
static int64_t read_time(DrtJsonScanner *json)
{
    double time_ns = 1e3 * drt_json_scanner_get_number(json);
    if (isnan(time_ns) && !g_str_equal(json->text, "null"))
        drt_json_scanner_fail(json);
    return fabs(time_ns) < DRT_LOG_MAX_NS ? llround(time_ns) : DRT_UNMEASURED;
}

bool drt_trace_event_read(DrtTraceEvent *self, DrtJsonScanner *json)
{
    if (drt_json_scanner_next(json) != DRT_JSON_OBJECT) {
        if (json->token > DRT_JSON_CLOSE)
            drt_json_scanner_fail(json);
        return false;
    }
    self->phase = *self->category = *self->thread = *self->name = '\0';
    self->time_ns = self->duration_ns = DRT_UNMEASURED;
    self->shader_hash = 0;
    self->pipeline_kind = DRT_PIPELINE_GRAPHICS;
    g_array_set_size(self->arguments, 0);

    char name[8];
    while (next_member(json, name, sizeof name)) {
        if (json->token == DRT_JSON_OBJECT && g_str_equal(name, "args"))
            read_arguments(self, json);
        else if (json->token < DRT_JSON_STRING)
            drt_json_scanner_skip(json);
        else if (g_str_equal(name, "ph"))
            self->phase = *json->text;
        else if (g_str_equal(name, "cat"))
            g_strlcpy(self->category, json->text, sizeof self->category);
        else if (g_str_equal(name, "tid"))
            g_strlcpy(self->thread, json->text, sizeof self->thread);
        else if (g_str_equal(name, "name"))
            g_strlcpy(self->name, json->text, sizeof self->name);
        else if (g_str_equal(name, "ts"))
            self->time_ns = read_time(json);
        else if (g_str_equal(name, "dur"))
            self->duration_ns = read_time(json);
    }
    return json->token == DRT_JSON_CLOSE && !json->log->error;
}

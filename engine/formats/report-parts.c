#include "engine/formats/report-parts.h"

void drt_text_add_sample(GString *out, DrtFrameSample sample)
{
    g_autofree char *text = drt_frame_sample_describe(sample);
    if (drt_frame_sample_is_partial(sample))
        drt_text_add_paragraph(out, 2, text);
}

void drt_json_add_distribution(JsonBuilder *json, const char *name, const DrtDistribution *times)
{
    drt_json_begin_object(json, name);
    drt_json_add_ms(json, "mean", times->mean_ns);
    drt_json_add_ms(json, "median", times->median_ns);
    drt_json_add_ms(json, "p95", times->p95_ns);
    drt_json_add_ms(json, "p99", times->p99_ns);
    drt_json_add_ms(json, "min", times->min_ns);
    drt_json_add_ms(json, "max", times->max_ns);
    drt_json_add_integer(json, "samples", times->samples);
    json_builder_end_object(json);
}

void drt_json_add_sample(JsonBuilder *json, const char *name, DrtFrameSample sample)
{
    drt_json_begin_object(json, name);
    drt_json_add_integer(json, "read", sample.read);
    drt_json_add_integer(json, "of", sample.eligible);
    json_builder_end_object(json);
}

void drt_json_add_frames_read(JsonBuilder *json, DrtFrameSample sample)
{
    drt_json_add_integer(json, "frames_read", sample.read);
    drt_json_add_integer(json, "frames_eligible", sample.eligible);
}

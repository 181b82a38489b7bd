#include "engine/formats/comparison.h"

#include "engine/analysis/compare/words.h"
#include "engine/counters/naming.h"
#include "engine/formats/json-text.h"

#include <math.h>

static const char *const side_names[DRT_SIDES] = {"baseline", "candidate"};

static void add_change(JsonBuilder *json, const DrtChange *change)
{
    const bool is_counter = change->kind == DRT_CHANGE_COUNTER;
    const double scale = is_counter ? 1 : 1e6;
    json_builder_begin_object(json);
    drt_json_add_text(json, "kind", drt_change_kind_name(change->kind));
    drt_json_add_text(json, "name", change->name);
    drt_json_add_known_text(json, "id", change->id);
    drt_json_add_text(json, "unit", is_counter ? drt_unit_name(change->unit) : "ms");
    for (DrtSide side = 0; side < DRT_SIDES; side++)
        drt_json_add_number(json, side_names[side], change->values[side] / scale);
    drt_json_add_number(json, "change", change->difference / scale);
    drt_json_add_number(json, "percent", drt_change_get_share(change, change->difference) * 100);
    drt_json_add_number(json, "low", drt_change_get_low(change) / scale);
    drt_json_add_number(json, "high", (change->difference + change->margin) / scale);
    drt_json_add_boolean(json, "significant", change->is_significant);
    if (change->kind != DRT_CHANGE_FRAME)
        drt_json_add_number(json, "effect_ms", change->effect_ns / 1e6);
    drt_json_add_text(json, "match", drt_match_name(change->match));
    if (change->pass)
        drt_json_add_text(json, "pass", change->pass->name);
    json_builder_end_object(json);
}

/* The frame's totals hold the other rows, so they are not ranked among them. */
static void add_changes(JsonBuilder *json, const DrtComparison *comparison)
{
    drt_json_begin_array(json, "totals");
    for (DrtFrameFigure figure = 0; figure < DRT_FIGURES; figure++) {
        if (comparison->figures[figure])
            add_change(json, comparison->figures[figure]);
    }
    json_builder_end_array(json);
    drt_json_begin_array(json, "changes");
    for (uint32_t i = 0; i < comparison->change_count; i++) {
        if (comparison->changes[i]->kind != DRT_CHANGE_FRAME)
            add_change(json, comparison->changes[i]);
    }
    json_builder_end_array(json);
}

static void add_runs(JsonBuilder *json, const DrtComparison *comparison, DrtSide side)
{
    drt_json_begin_array(json, side_names[side]);
    for (uint32_t i = 0; i < comparison->run_counts[side]; i++) {
        const DrtComparedRun *run = &comparison->runs[side][i];
        g_autofree char *path = g_utf8_make_valid(run->path, -1);
        json_builder_begin_object(json);
        drt_json_add_text(json, "file", path);
        drt_json_add_integer(json, "stream", run->stream);
        drt_json_add_integer(json, "first_frame", run->first);
        drt_json_add_integer(json, "frames", run->count);
        drt_json_add_integer(json, "warm_up_frames", run->warm_up);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_conditions(JsonBuilder *json, const DrtComparison *comparison)
{
    drt_json_begin_array(json, "conditions");
    for (uint32_t i = 0; i < comparison->condition_count; i++) {
        const DrtCondition *condition = &comparison->conditions[i];
        json_builder_begin_object(json);
        drt_json_add_text(json, "id", condition->id);
        drt_json_add_text(json, "name", condition->label);
        for (DrtSide side = 0; side < DRT_SIDES; side++)
            drt_json_add_text(json, side_names[side], condition->values[side]);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_histogram(JsonBuilder *json, const DrtOverlaidTimes *histogram)
{
    if (isnan(histogram->low_ns)) {
        drt_json_add_null(json, "distribution");
        return;
    }
    drt_json_begin_object(json, "distribution");
    drt_json_add_number(json, "from_ms", histogram->low_ns / 1e6);
    drt_json_add_number(json, "to_ms", histogram->high_ns / 1e6);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        drt_json_begin_array(json, side_names[side]);
        for (int bin = 0; bin < DRT_OVERLAID_BINS; bin++)
            json_builder_add_double_value(json, histogram->shares[side][bin]);
        json_builder_end_array(json);
    }
    json_builder_end_object(json);
}

char *drt_comparison_to_json(const DrtComparison *comparison, const DrtGate *gate)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    drt_json_add_text(json, "verdict", drt_outcome_name(comparison->outcome));
    if (gate) {
        drt_json_begin_object(json, "gate");
        drt_json_add_number(json, "fail_above", gate->percent);
        drt_json_add_boolean(json, "passed", !gate->failures->len);
        drt_json_begin_array(json, "failures");
        for (guint i = 0; i < gate->failures->len; i++)
            add_change(json, gate->failures->pdata[i]);
        json_builder_end_array(json);
        json_builder_end_object(json);
    }
    for (DrtSide side = 0; side < DRT_SIDES; side++)
        add_runs(json, comparison, side);
    add_conditions(json, comparison);
    drt_json_begin_array(json, "notes");
    for (uint32_t i = 0; i < comparison->note_count; i++)
        json_builder_add_string_value(json, comparison->notes[i]);
    json_builder_end_array(json);
    add_changes(json, comparison);
    add_histogram(json, &comparison->histograms[DRT_FIGURE_FRAME_TIME]);
    return drt_json_dup_text(json_builder_end_object(json));
}

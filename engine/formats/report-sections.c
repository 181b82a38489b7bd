#include "engine/formats/report-parts.h"

const DrtReportSection drt_report_sections[] = {
    {drt_waves_add_text, drt_waves_add_json, true},
    {drt_traced_frame_add_text, NULL, true},
    {drt_verdict_add_text, drt_verdict_add_json},
    {drt_findings_add_text, drt_findings_add_json},
    {drt_hitches_add_text, NULL},
    {drt_marks_add_text, drt_marks_add_json},
    {drt_frames_add_text, drt_frames_add_json},
    {drt_bounds_add_text, drt_bounds_add_json},
    {drt_costs_add_text, NULL},
    {drt_compiles_add_text, drt_compiles_add_json},
    {drt_barriers_add_text, drt_barriers_add_json},
    {drt_targets_add_text, drt_targets_add_json},
    {drt_memory_add_text, drt_memory_add_json},
    {drt_counters_add_text, NULL, true},
    {drt_overhead_add_text, drt_overhead_add_json},
    {NULL, NULL},
};

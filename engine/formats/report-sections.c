#include "engine/formats/report-parts.h"

const DrtReportSection drt_report_sections[] = {
    {drt_barriers_add_text, drt_barriers_add_json},
    {drt_targets_add_text, drt_targets_add_json},
    {drt_memory_add_text, drt_memory_add_json},
    {drt_counters_add_text, NULL},
    {NULL, NULL},
};

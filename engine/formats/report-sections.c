#include "engine/formats/report-parts.h"

const DrtReportSection drt_report_sections[] = {
    {drt_counters_add_text, NULL},
    {NULL, NULL},
};

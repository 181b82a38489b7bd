/* The sections of a report, as text and as JSON.
 *
 * To add a section, write its two functions in a file of their own, declare them at the end of this
 * one, and list them in report-sections.c. They run on the session's thread, between
 * drt_session_begin() and drt_session_end(), which reports any fault in reading. They cover the
 * report's range, and are called only if it has a stream. */
#pragma once

#include "engine/analysis/report.h"
#include "engine/analysis/units.h"
#include "engine/formats/json-text.h"
#include "engine/formats/plain-text.h"

#define DRT_REPORT_LISTED 10 /* rows of a ranking in the text */

/* Says so if figures come from only some of the frames. */
void drt_text_add_sample(GString *out, DrtFrameSample sample);

void drt_json_add_distribution(JsonBuilder *json, const char *name, const DrtDistribution *times);
void drt_json_add_sample(JsonBuilder *json, const char *name, DrtFrameSample sample);
/* The same as two members of the object that is open. */
void drt_json_add_frames_read(JsonBuilder *json, DrtFrameSample sample);

typedef struct {
    void (*add_text)(GString *out, const DrtReport *report, DrtSession *session);
    void (*add_json)(JsonBuilder *json, const DrtReport *report, DrtSession *session);
    bool suits_traces; /* it is in the text of a thread trace, which has no frame times */
} DrtReportSection;

/* In the order of the text, up to one without text. The JSON may be NULL. */
extern const DrtReportSection drt_report_sections[];

void drt_waves_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_waves_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_traced_frame_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_verdict_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_verdict_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_findings_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_findings_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_hitches_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_hitches_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_marks_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_marks_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_frames_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_frames_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_bounds_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_bounds_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_costs_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_costs_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_counters_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_counters_add_json(JsonBuilder *json, const DrtReport *report);
void drt_pass_counters_add_json(JsonBuilder *json, const DrtReport *report, uint32_t pass);
void drt_barriers_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_barriers_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_targets_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_targets_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_memory_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_memory_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);

void drt_overhead_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_overhead_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_pipelines_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_pipelines_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);
void drt_compiles_add_text(GString *out, const DrtReport *report, DrtSession *session);
void drt_compiles_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session);

/* A report in words, alike in the window and the text. What is returned is translated.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/report.h"

/* Sets the headline and the verdict, from the rest. */
void drt_report_give_verdict(DrtReport *report, DrtSaying *saying);

/* Sentences; each may be empty. */
char *drt_report_describe_frames(const DrtReport *report); /* which ones the statistics cover */
char *drt_report_describe_pacing(const DrtReport *report);
char *drt_report_describe_hitches(const DrtReport *report);
const char *drt_describe_lows(void);

/* "Not checked for idle gaps, tiny submits. Each submit...", for each reason; ends with NULL. */
GStrv drt_report_list_unchecked(const DrtReport *report);

/* The program, the machine, the driver and the settings, as name, value, name, value, ..., NULL. */
GStrv drt_report_list_setup(const DrtReport *report);

/* "Draws", for DRT_KIND_DRAW. */
const char *drt_kind_get_plural(DrtKind kind);

/* "vkCmdDraw with Glass in Lighting". */
char *drt_command_cost_dup_title(const DrtCommandCost *cost);

/* Its name, else "Queue 1". */
char *drt_queue_dup_title(const DrtQueueTime *queue);

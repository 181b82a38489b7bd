/* A comparison in words, alike in the window, the terminal and Markdown. All is plain text.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

/* The words in files and scripts: "pass", "appeared", "slower". */
const char *drt_change_kind_name(DrtChangeKind kind);
const char *drt_match_name(DrtMatch match);
const char *drt_outcome_name(DrtOutcome outcome);

/* All below is translated, and empty where there is no value. */
const char *drt_side_get_label(DrtSide side);
const char *drt_change_get_title(const DrtChange *change);
/* "Slower", "Appeared", "Within noise". */
const char *drt_change_get_finding(const DrtChange *change);

DrtText drt_change_format_value(const DrtChange *change, double value);
DrtText drt_change_format_difference(const DrtChange *change); /* "+120 µs" */
DrtText drt_change_format_share(const DrtChange *change);      /* "+5.0 %", "×12.5" */
/* "+3.1 % to +6.9 %"; in the row's unit where it is wider than the baseline's value. */
DrtText drt_change_format_interval(const DrtChange *change);

/* "Slower by 12.0 %", and the sentences that go under that. */
char *drt_comparison_dup_headline(const DrtComparison *self);
char *drt_comparison_dup_summary(const DrtComparison *self);

const char *drt_condition_get_label(const DrtCondition *condition);
const char *drt_condition_get_value(const DrtCondition *condition, DrtSide side);

/* "Frames 30–599, after 29 of warm-up" */
char *drt_compared_run_dup_range(const DrtComparedRun *run);

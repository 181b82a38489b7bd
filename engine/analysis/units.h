/* Numbers and text for people, alike in the window and the CLI. Files use none of this.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/wire/counter.h"

#include <glib.h>
#include <stdint.h>

/* Returned by value, so that drt_format_duration(ns).text can be passed on with nothing to free.
 * It lasts until the end of the full expression. */
typedef struct {
    char text[48];
} DrtText;

/* Three significant digits: "840 ns", "12.3 µs", "1.67 ms", "2.50 s"; then "3 min 20 s". Empty if
 * unmeasured. */
DrtText drt_format_duration(int64_t duration_ns);

/* A point in time, with the digits to tell it from one step_ns away: "1.2345 s". */
DrtText drt_format_time(int64_t time_ns, int64_t step_ns);

/* "59.9 fps": of a rate, and of a mean frame time. Empty without one. */
DrtText drt_format_fps(double frames_per_s);
DrtText drt_format_rate(int64_t mean_ns);

DrtText drt_format_hash(uint64_t hash);       /* 16 hexadecimal digits */
DrtText drt_format_size(uint64_t size_bytes); /* "1.2 MB" */
DrtText drt_format_count(uint64_t count);     /* grouped as the locale does */
DrtText drt_format_share(double share);       /* 0.123 is "12.3 %"; NAN is empty */

/* With its unit: "12,345", "1.82", "63.0 %", "1.20 GB/s", "1.41 GHz". NaN is empty. */
DrtText drt_format_counter(double value, DrtUnit unit);

/* A program's text made safe for one line of a terminal: control characters become escapes. */
char *drt_escape_controls(const char *text);

/* The same for valid UTF-8, except for the control characters in `kept`. */
void drt_append_escaped(GString *to, const char *text, const char *kept);

/* Adds one line that is safe in that way, without spaces at its end. */
void drt_append_line(GString *to, const char *format, ...) G_GNUC_PRINTF(2, 3);

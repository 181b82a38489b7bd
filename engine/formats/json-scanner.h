/* Reads a log's JSON a token at a time, since JSON-GLib would hold all of it in memory.
 *
 * It takes commas and colons for space. Faults go to the log. Private to engine/formats. One thread
 * at a time. */
#pragma once

#include "engine/formats/log.h"

typedef enum {
    DRT_JSON_END,   /* of the file, even in the middle of a token; or a fault */
    DRT_JSON_CLOSE, /* of an object or an array */
    DRT_JSON_OBJECT,
    DRT_JSON_ARRAY,
    DRT_JSON_STRING,
    DRT_JSON_WORD, /* a number, true, false or null */
} DrtJsonToken;

/* Start with {log}, after drt_log_rewind(). */
typedef struct {
    DrtLog *log;
    DrtJsonToken token;
    char text[DRT_MAX_TEXT_BYTES]; /* of a string or a word; a longer one is cut */
    size_t length;
    uint64_t depth;
    uint64_t lines;
    const char *at;
    const char *end;
} DrtJsonScanner;

DrtJsonToken drt_json_scanner_next(DrtJsonScanner *self);

/* If the token opens an object or an array, goes to its close. */
void drt_json_scanner_skip(DrtJsonScanner *self);

/* Of the token, which may be a string too; else NaN. */
double drt_json_scanner_get_number(const DrtJsonScanner *self);

void drt_json_scanner_fail(DrtJsonScanner *self);

/* Gives ids to a stream's strings and details, and defines each new one to the recorder.
 *
 * It is a cache, emptied when it grows large, so a program that makes up a label for every draw
 * costs flat memory; a string then comes to have a second id.
 *
 * For the worker. */
#pragma once

#include "engine/agent/connection.h"
#include "engine/agent/recording.h"

typedef struct {
    uint32_t hash;
    uint32_t key_offset; /* in `bytes`: a detail, or the text itself */
    uint32_t key_bytes;
    uint32_t text_offset;
} DrtStringEntry;

typedef struct DrtStrings {
    DrtConnection *connection;
    uint32_t stream;
    uint32_t forgotten; /* how many ids came before the first entry's */
    DRT_ARRAY(DrtStringEntry) entries;
    DRT_ARRAY(uint32_t) buckets; /* 1 more than an entry's index; a power of two of them */
    DrtBytes bytes;
} DrtStrings;

void drt_strings_finish(DrtStrings *strings);

/* Both return 0 for empty text. */
uint32_t drt_strings_intern(DrtStrings *strings, const char *text);
uint32_t drt_strings_intern_detail(DrtStrings *strings, const DrtDetail *detail);

/* Of an id given since the last trim. */
const char *drt_strings_get_text(const DrtStrings *strings, uint32_t id);
void drt_strings_trim(DrtStrings *strings);

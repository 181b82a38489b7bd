/* The pyramid for zooming out.
 *
 * Folding at a resolution keeps every event that is at least that long, and merges the shorter
 * ones of each depth into runs of about that length, each described by its longest event. A summary
 * of level 0 is a full event block, folded; one of any higher level is DRT_SUMMARY_FANOUT
 * summaries of the level below, folded again. A query folds once more, to its pixels.
 *
 * Private to engine/session. A folder is used by one thread at a time. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/events.h"

#define DRT_SUMMARY_FANOUT 8
#define DRT_SUMMARY_LEVELS 12
#define DRT_SUMMARY_STEPS 512 /* its span over its resolution */
#define DRT_SUMMARY_MAX_SPANS DRT_MAX_COLUMN_VALUES

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    uint64_t count;

    /* The longest event: enough to name it and to find it. */
    int64_t longest_ns;
    uint64_t index;
    uint32_t frame;
    uint32_t pass;
    uint32_t name;
    uint32_t pipeline;
    uint32_t width; /* of a pass */
    uint32_t height;
    uint8_t command;
    uint8_t kind;
    uint8_t depth;
    uint8_t flags;
} DrtSpan;

/* `into` grows to take in a later span. */
void drt_span_merge(DrtSpan *into, const DrtSpan *span);

/* The longest event, with no times. */
DrtEvent drt_span_get_event(const DrtSpan *span);

typedef struct {
    int64_t resolution_ns;
    int64_t start_ns; /* what lies wholly outside these is left out */
    int64_t end_ns;
    uint64_t span_count;
    GArray *spans[DRT_MAX_DEPTH];
    DrtSpan *runs[DRT_MAX_DEPTH]; /* the last of those, if it can take more */
} DrtFolder;

/* Each depth's events must come in time order. */
void drt_folder_init(DrtFolder *self, int64_t resolution_ns, int64_t start_ns, int64_t end_ns);
void drt_folder_add_spans(DrtFolder *self, const DrtSpan *spans, uint32_t count);
void drt_folder_add_events(DrtFolder *self, const DrtStoredEvent *events, uint32_t count,
                           uint64_t first_index);

/* Gives the DrtSpan items by depth, then by time, and frees the rest. */
GArray *drt_folder_finish(DrtFolder *self);

const GByteArray *drt_summary_pack(DrtPacker *packer, const DrtSpan *spans, uint32_t count);
bool drt_summary_unpack(DrtUnpacker *unpacker, const void *blob, size_t size_bytes, DrtSpan *spans,
                        uint32_t count);

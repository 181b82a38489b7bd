/* Tells the writer of a flight recording which moments to keep: the seconds around each hitch,
 * found as frames arrive by the rule that reports use, and around each mark. One thread at a time.
 */
#pragma once

#include "engine/session/hitch-rule.h"
#include "engine/session/writer.h"

/* On each side of a moment; less, if less is kept. */
#define DRT_FLIGHT_MARGIN_NS INT64_C(2000000000)

#define DRT_HITCH_WATCH_FRAMES (4 * DRT_HITCH_REACH)

typedef struct {
    DrtWriter *writer; /* borrowed */
    int64_t keep_ns;
} DrtFlight;

/* One stream's latest frames. Start with zeros. */
typedef struct {
    DrtFrameTime frames[DRT_HITCH_WATCH_FRAMES];
    bool is_held[DRT_HITCH_WATCH_FRAMES];
    uint32_t count;
    uint32_t judged;  /* how many have had all their neighbours */
    uint32_t guessed; /* and how many have been looked at without */
} DrtHitchWatch;

void drt_flight_add_frame(const DrtFlight *self, DrtHitchWatch *watch,
                          const DrtFrameMessage *frame);
/* No more frames will come. */
void drt_flight_end_stream(const DrtFlight *self, DrtHitchWatch *watch);

void drt_flight_add_mark(const DrtFlight *self, int64_t time_ns);

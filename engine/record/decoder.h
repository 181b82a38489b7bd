/* Decodes the messages of one agent: takes them apart, has them checked, and passes them to the
 * sink. Nothing that an agent says is trusted. One thread at a time. */
#pragma once

#include "engine/record/sink.h"

#include <sys/types.h>

/* How the connection came about. */
typedef enum {
    DRT_MEETING_LAUNCHED, /* the agent came, with its settings in its environment */
    DRT_MEETING_CALLED,   /* we called a dormant one, which waits for a greeting */
    DRT_MEETING_AWAITED,  /* it came, and holds up its program until we speak */
} DrtMeeting;

typedef struct {
    DrtMeeting meeting;
    DrtSink *sink;
    int64_t origin_ns;
    pid_t pid;     /* as we see it, or 0 */
    char *process; /* its name; NULL until it has said HELLO */
    GHashTable *streams;
    uint32_t inner_count; /* the sink's, when all were taken */
} DrtDecoder;

void drt_decoder_init(DrtDecoder *self, DrtSink *sink, int64_t origin_ns, pid_t pid,
                      DrtMeeting meeting);
void drt_decoder_finish(DrtDecoder *self);

/* A stream that has become inner, as its agent numbers it: each once, and then 0. */
uint32_t drt_decoder_take_inner(DrtDecoder *self);

/* Both fail with DRT_RECORD_ERROR_PROTOCOL or _ATTACH, which ends the connection. The header is
 * checked as soon as it has come, so that no memory is spent on the body of nonsense. */
gboolean drt_decoder_check_header(const DrtDecoder *self, const DrtMessageHeader *header,
                                  GError **error);
/* The whole message, which it changes. */
gboolean drt_decoder_take(DrtDecoder *self, DrtMessageHeader *header, GError **error);

/* Decodes the messages of one process: takes them apart, has them checked, and passes them to the
 * sink. Nothing that an agent says is trusted. One thread at a time. */
#pragma once

#include "engine/record/sink.h"

#include <sys/types.h>

typedef struct {
    DrtSink *sink;
    int64_t origin_ns;
    pid_t pid;     /* as we see it, or 0 */
    char *process; /* its name; NULL until it has said HELLO */
    GHashTable *streams;
} DrtDecoder;

void drt_decoder_init(DrtDecoder *self, DrtSink *sink, int64_t origin_ns, pid_t pid);
void drt_decoder_finish(DrtDecoder *self);

/* Both fail with DRT_RECORD_ERROR_PROTOCOL, which ends the connection. The header is checked as
 * soon as it has come, so that no memory is spent on the body of nonsense. */
gboolean drt_decoder_check_header(const DrtDecoder *self, const DrtMessageHeader *header,
                                  GError **error);
/* The whole message, which it changes. */
gboolean drt_decoder_take(DrtDecoder *self, DrtMessageHeader *header, GError **error);

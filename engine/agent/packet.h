/* Writes and walks messages in the wire's layout, for the socket and for the worker's inbox.
 *
 * A buffer is used by one thread at a time. */
#pragma once

#include "engine/agent/array.h"
#include "engine/wire/message.h"
#include "engine/wire/tables.h"

typedef struct {
    uint32_t type;
    uint32_t stream;
    const void *body;
    size_t body_bytes;
    const void *tail;
    size_t tail_bytes;
    const char *texts[6]; /* up to the first NULL */
    const DrtRow *row;
} DrtPacket;

#define DRT_BODY(value) .body = &(value), .body_bytes = sizeof(value)

/* Appends all of it or, when memory has run out, nothing. */
bool drt_packet_append(DrtBytes *bytes, const DrtPacket *packet);

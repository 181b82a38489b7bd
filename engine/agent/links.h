/* Finds which submit's signal each wait on another queue was waiting for.
 *
 * Binary semaphores are given values as they are used, so that both kinds look like timelines.
 * A DrtSemaphore is for the threads that submit; DrtLinks is the worker's. */
#pragma once

#include "engine/agent/array.h"
#include "engine/agent/connection.h"

#include <stdatomic.h>

typedef struct {
    uint64_t id; /* never reused, unlike a handle */
    bool is_timeline;
    _Atomic uint64_t promised;  /* the highest value whose signal has been submitted */
    _Atomic uint64_t unclaimed; /* of a binary one: the signal that no wait has taken yet */
} DrtSemaphore;

typedef struct {
    uint64_t semaphore;
    uint64_t value;
    uint64_t previous; /* of a signal: it releases the waits for values above this */
} DrtSyncPoint;

/* The value is ignored for a binary semaphore. */
DrtSyncPoint drt_semaphore_signal(DrtSemaphore *semaphore, uint64_t value);
DrtSyncPoint drt_semaphore_wait(DrtSemaphore *semaphore, uint64_t value);

typedef struct {
    DrtSyncPoint point;
    int64_t ns;
    uint32_t track;
    bool is_overdue;
} DrtLinkEnd;

typedef struct {
    DrtLinkEnd signals[256]; /* the latest */
    size_t signal_count;
    DRT_ARRAY(DrtLinkEnd) waits;
} DrtLinks;

void drt_links_add_signal(DrtLinks *links, DrtLinkEnd signal);
void drt_links_add_wait(DrtLinks *links, DrtLinkEnd wait);
/* Sends the links that are known. Queues are polled one after another, so a wait may be seen to
 * finish just before its signal; it is kept until the end of the next round. */
void drt_links_send(DrtLinks *links, DrtConnection *connection, uint32_t stream, bool ends_round);

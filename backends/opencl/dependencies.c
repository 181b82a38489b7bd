#include "backends/opencl/dependencies.h"

#define MAX_WAITS 64
#define KNOWN_BITS 12

typedef struct {
    cl_event event;
    uint64_t serial;
} Known;

static _Atomic bool is_following;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t serial_count;
static Known known_events[1 << KNOWN_BITS];

static Known *get_place(cl_event event)
{
    return &known_events[(uintptr_t)event * DRT_GOLDEN_RATIO >> (64 - KNOWN_BITS)];
}

void drt_cl_follow_dependencies(void)
{
    is_following = true;
}

static void add_wait(DrtClTrack *track, DrtSubmission *submission, uint64_t serial)
{
    if (submission && submission->waits.count < MAX_WAITS)
        drt_array_push(&submission->waits, (DrtSyncPoint){serial, 1});
    else if (!submission && track->deferred_count < DRT_COUNT(track->deferred_waits))
        track->deferred_waits[track->deferred_count++] = serial;
}

void drt_cl_add_waits(DrtClTrack *track, DrtSubmission *submission, cl_uint count,
                      const cl_event *events)
{
    if (!is_following || !events)
        return;
    pthread_mutex_lock(&lock);
    for (cl_uint i = 0; i < count; i++) {
        const Known *known = get_place(events[i]);
        if (known->event == events[i] && known->serial)
            add_wait(track, submission, known->serial);
    }
    pthread_mutex_unlock(&lock);
}

void drt_cl_add_signal(DrtClTrack *track, DrtSubmission *submission, cl_event event)
{
    if (!is_following)
        return;
    pthread_mutex_lock(&lock);
    if (submission) {
        while (track->deferred_count)
            add_wait(track, submission, track->deferred_waits[--track->deferred_count]);
        track->last_serial = ++serial_count;
        drt_array_push(&submission->signals, (DrtSyncPoint){track->last_serial, 1});
    }
    if (event)
        *get_place(event) = (Known){event, track->last_serial};
    pthread_mutex_unlock(&lock);
}

void drt_cl_forget_event(cl_event event)
{
    if (!is_following)
        return;
    pthread_mutex_lock(&lock);
    if (get_place(event)->event == event)
        *get_place(event) = (Known){0};
    pthread_mutex_unlock(&lock);
}

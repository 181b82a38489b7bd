#include "engine/agent/links.h"

DrtSyncPoint drt_semaphore_signal(DrtSemaphore *semaphore, uint64_t value)
{
    uint64_t previous = semaphore->promised;
    if (!semaphore->is_timeline)
        semaphore->unclaimed = value = previous + 1;
    while (previous < value &&
           !atomic_compare_exchange_weak(&semaphore->promised, &previous, value))
        continue;
    return (DrtSyncPoint){semaphore->id, value, DRT_MIN(previous, value - 1)};
}

DrtSyncPoint drt_semaphore_wait(DrtSemaphore *semaphore, uint64_t value)
{
    return (DrtSyncPoint){
        semaphore->id, semaphore->is_timeline ? value : atomic_exchange(&semaphore->unclaimed, 0)};
}

void drt_links_add_signal(DrtLinks *links, DrtLinkEnd signal)
{
    links->signals[links->signal_count++ % DRT_COUNT(links->signals)] = signal;
}

void drt_links_add_wait(DrtLinks *links, DrtLinkEnd wait)
{
    if (wait.point.value && links->waits.count < DRT_COUNT(links->signals))
        drt_array_push(&links->waits, wait);
}

static const DrtLinkEnd *find_signal(const DrtLinks *links, DrtSyncPoint wait)
{
    size_t kept = DRT_MIN(links->signal_count, DRT_COUNT(links->signals));
    const DrtLinkEnd *found = NULL;
    for (size_t i = 0; i < kept; i++) {
        const DrtLinkEnd *signal = &links->signals[i];
        if (signal->point.semaphore == wait.semaphore && signal->point.previous < wait.value &&
            wait.value <= signal->point.value &&
            (!found || signal->point.value < found->point.value))
            found = signal;
    }
    return found;
}

void drt_links_send(DrtLinks *links, DrtConnection *connection, uint32_t stream, bool ends_round)
{
    size_t kept = 0;
    for (size_t i = 0; i < links->waits.count; i++) {
        DrtLinkEnd wait = links->waits.at[i];
        const DrtLinkEnd *signal = find_signal(links, wait.point);
        if (signal && signal->track != wait.track) {
            DrtLinkMessage link = {signal->ns, wait.ns, signal->track, wait.track};
            drt_connection_send(connection, &(DrtPacket){DRT_MESSAGE_LINK, stream, DRT_BODY(link)});
        } else if (!signal && !(ends_round && wait.is_overdue)) {
            wait.is_overdue |= ends_round;
            links->waits.at[kept++] = wait;
        }
    }
    links->waits.count = kept;
}

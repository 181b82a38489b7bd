/* Packs counters into the fewest passes, given a driver that says which fit in one.
 *
 * The result depends on the set of counters and the set of groups, never on their order. Groups
 * are kept in one pass wherever that costs no further pass. The search is exact until it has used
 * up its questions or its steps, and then gives the best that it has found.
 *
 * Any thread; the callback runs on the caller's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DRT_GROUP_END UINT32_MAX
#define DRT_NO_PASS UINT32_MAX
#define DRT_MAX_SCHEDULED 4096

/* Whether these counters, in ascending order, can be collected in one pass. What holds for a set
 * must hold for its subsets. No set is asked about twice. */
typedef bool (*DrtFitsFunc)(const uint32_t *counters, uint32_t count, void *data);

typedef struct {
    const uint32_t *counters; /* numbers of the caller's choosing; repeats do no harm */
    uint32_t count;
    /* Runs of numbers, each ended by DRT_GROUP_END. They may overlap. Numbers that are not among
     * the counters are passed over. */
    const uint32_t *groups;
    uint32_t groups_length;
    DrtFitsFunc fits;
    void *data;
    uint32_t max_questions; /* for improving on the first packing; 0 is 20,000 */
} DrtScheduleRequest;

typedef struct {
    uint32_t pass_count;
    uint32_t split_groups; /* groups that lie in more than one pass */
} DrtSchedule;

/* Sets passes[i] to the pass of counters[i], from 0, or to DRT_NO_PASS if that counter alone needs
 * several. False without memory, or with more than DRT_MAX_SCHEDULED different counters. */
bool drt_schedule(const DrtScheduleRequest *request, uint32_t *passes, DrtSchedule *schedule);

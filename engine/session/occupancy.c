#include "engine/session/occupancy.h"

#include "engine/session/wave-coding.h"

#define GROUP_STEPS 64

/* The level that holds from a time until the next change. */
typedef struct {
    DrtBlobColumn changes;
    int64_t time;
    uint32_t level;
} Cursor;

typedef struct {
    int64_t time;
    uint64_t area;
    uint32_t offset;
    uint32_t level;
    uint32_t min;
    uint32_t max;
} Group;

struct DrtOccupancy {
    GBytes *changes;
    GArray *groups; /* the last one is empty, and lies at the end */
    int64_t end;
    DrtOccupancyTotals totals;
};

static inline void step(Cursor *cursor, int64_t end)
{
    if (cursor->changes.at >= cursor->changes.size_bytes) {
        cursor->time = end;
        return;
    }
    uint64_t change = drt_take_unsigned(&cursor->changes);
    cursor->time += (int64_t)MIN(change >> 1, (uint64_t)(end - cursor->time));
    /* Starts and ends come in no order, so a branch would be guessed wrong. */
    const int64_t level = (int64_t)cursor->level + 1 - 2 * (int64_t)(change & 1);
    cursor->level = MAX(level, 0);
}

static Cursor place_cursor(const DrtOccupancy *self, const Group *group)
{
    Cursor cursor = {{.at = group->offset}, group->time, group->level};
    cursor.changes.bytes = g_bytes_get_data(self->changes, &cursor.changes.size_bytes);
    return cursor;
}

static Group read_group(DrtOccupancy *self, Cursor *cursor)
{
    DrtOccupancyTotals *totals = &self->totals;
    Group group = {cursor->time, 0, cursor->changes.at, cursor->level, UINT32_MAX};
    for (int i = 0; i < GROUP_STEPS && cursor->time < self->end; i++) {
        const int64_t from = cursor->time;
        const uint32_t level = cursor->level;
        step(cursor, self->end);
        const int64_t cycles = cursor->time - from;
        const uint32_t is_instant = -(uint32_t)(cycles == 0);
        group.area += (uint64_t)cycles * level;
        group.min = MIN(group.min, level | is_instant);
        group.max = MAX(group.max, level & ~is_instant);
        if (!level)
            continue;
        totals->first = totals->busy_cycles ? totals->first : from;
        totals->last = cursor->time;
        totals->busy_cycles += cycles;
    }
    totals->wave_cycles += group.area;
    totals->peak = MAX(totals->peak, group.max);
    return group;
}

DrtOccupancy *drt_occupancy_new(GBytes *changes, uint32_t early_waves, int64_t end)
{
    DrtOccupancy *self = g_new(DrtOccupancy, 1);
    *self = (DrtOccupancy){g_bytes_ref(changes), g_array_new(FALSE, FALSE, sizeof(Group)), end};
    Cursor cursor = place_cursor(self, &(Group){.level = early_waves});
    for (bool is_last = false; !is_last;) {
        is_last = cursor.time >= end;
        Group group = read_group(self, &cursor);
        g_array_append_val(self->groups, group);
    }
    return self;
}

void drt_occupancy_free(DrtOccupancy *self)
{
    g_bytes_unref(self->changes);
    g_array_unref(self->groups);
    g_free(self);
}

DrtOccupancyTotals drt_occupancy_get_totals(const DrtOccupancy *self)
{
    return self->totals;
}

/* The last that starts no later. */
static const Group *find_group(const DrtOccupancy *self, int64_t time)
{
    const Group *groups = (const Group *)self->groups->data;
    guint low = 0;
    for (guint high = self->groups->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        *(groups[middle].time <= time ? &low : &high) = middle;
    }
    return groups + low;
}

static void add_levels(Group *sum, uint64_t area, uint32_t min, uint32_t max)
{
    sum->area += area;
    sum->min = MIN(sum->min, min);
    sum->max = MAX(sum->max, max);
}

DrtSampleTotal drt_occupancy_sum(const DrtOccupancy *self, int64_t start, int64_t end)
{
    start = MAX(start, 0);
    end = MIN(end, self->end);
    if (start >= end)
        return DRT_NO_SAMPLES;
    Group sum = {.min = UINT32_MAX};
    for (const Group *group = find_group(self, start); group->time < end; group++) {
        if (group->time >= start && group[1].time <= end) {
            add_levels(&sum, group->area, group->min, group->max);
            continue;
        }
        Cursor cursor = place_cursor(self, group);
        while (cursor.time < MIN(end, group[1].time)) {
            const int64_t from = MAX(cursor.time, start);
            const uint32_t level = cursor.level;
            step(&cursor, self->end);
            const int64_t cycles = MIN(cursor.time, end) - from;
            if (cycles > 0)
                add_levels(&sum, (uint64_t)cycles * level, level, level);
        }
    }
    const double cycles = (double)(end - start);
    return (DrtSampleTotal){sum.min, sum.max,         1, (double)sum.area / cycles,
                            cycles,  (double)sum.area};
}

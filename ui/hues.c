#include "ui/hues.h"

#include "widgets/paint/palette.h"

struct DrtHues {
    GMutex lock;
    DrtColourKey owners[DRT_HUE_COUNT];
};

static const uint8_t kind_hues[DRT_KIND_COUNT] = {
    [DRT_KIND_CPU_RECORD] = 1,  [DRT_KIND_CPU_SUBMIT] = 3,  [DRT_KIND_CPU_ACQUIRE] = 6,
    [DRT_KIND_CPU_PRESENT] = 9, [DRT_KIND_CPU_COMPILE] = 7, [DRT_KIND_CPU_ALLOCATE] = 3,
};

DrtHues *drt_hues_new(void)
{
    DrtHues *self = g_new0(DrtHues, 1);
    g_mutex_init(&self->lock);
    return self;
}

void drt_hues_free(DrtHues *self)
{
    g_mutex_clear(&self->lock);
    g_free(self);
}

uint32_t drt_hues_get(DrtHues *self, DrtColourKey key, DrtKind kind)
{
    if (key == DRT_NO_COLOUR)
        return kind_hues[kind];

    /* Once all are taken, the search comes round to where it began. */
    uint32_t slot = key % DRT_HUE_COUNT;
    g_mutex_lock(&self->lock);
    for (uint32_t i = 0; i < DRT_HUE_COUNT && self->owners[slot] != key; i++) {
        if (self->owners[slot] == DRT_NO_COLOUR)
            self->owners[slot] = key;
        else
            slot = (slot + 1) % DRT_HUE_COUNT;
    }
    g_mutex_unlock(&self->lock);
    return slot + 1;
}

#include "config.h"

#include "engine/record/counter-checker.h"

#include "engine/counters/naming.h"

#include <glib.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#define BAD_SIZE _("a message of the wrong size")
#define BAD_NUMBER _("a counter that was not defined, or out of turn")
#define BAD_ROWS _("counter values that belong to no events")

typedef struct {
    bool has[DRT_MAX_COUNTERS];
} Numbers;

/* False unless it is defined, and new to the list. */
static bool add_number(const DrtCounterChecker *self, Numbers *numbers, uint32_t number)
{
    if (number == 0 || number > self->counters || numbers->has[number - 1])
        return false;
    numbers->has[number - 1] = true;
    return true;
}

const char *drt_check_counter(DrtCounterChecker *self, const DrtCounterMessage *message,
                              const char *id)
{
    const DrtCounterTraits *traits = &message->traits;
    if (message->number != self->counters + 1 || message->number > DRT_MAX_COUNTERS)
        return BAD_NUMBER;
    if (traits->unit >= DRT_UNITS || traits->type > DRT_COUNTER_REAL ||
        traits->sampling != DRT_SAMPLING_DISCRETE || traits->aggregation >= DRT_AGGREGATE_FORMULA ||
        traits->flags & ~(DRT_COUNTER_RAW | DRT_COUNTER_DEFAULT) || !drt_counter_id_is_valid(id))
        return _("a malformed counter");
    self->counters++;
    return NULL;
}

const char *drt_check_plan(const DrtCounterChecker *self, const DrtMessageHeader *header)
{
    const DrtCounterPlanMessage *message = (const void *)(header + 1);
    const DrtPlannedCounter *planned = (const void *)(message + 1);
    if (header->size_bytes !=
        sizeof *header + sizeof *message + (uint64_t)message->count * sizeof *planned)
        return BAD_SIZE;

    Numbers numbers = {0};
    bool has_passes = message->pass_count <= DRT_MAX_COUNTERS;
    for (uint32_t i = 0; i < message->count; i++) {
        if (!add_number(self, &numbers, planned[i].number))
            return BAD_NUMBER;
        has_passes &= planned[i].pass < message->pass_count || planned[i].pass == DRT_EVERY_PASS;
    }
    return has_passes ? NULL : _("a counter pass that does not exist");
}

const char *drt_check_values(DrtCounterChecker *self, DrtMessageHeader *header)
{
    const DrtValuesMessage *message = (const void *)(header + 1);
    if (message->counter_count > self->counters)
        return BAD_NUMBER;
    const uint64_t cells = (uint64_t)message->counter_count * message->row_count;
    if (header->size_bytes != sizeof *header + sizeof *message +
                                  ((message->counter_count + 1) / 2 + cells) * sizeof(double))
        return BAD_SIZE;
    if (self->waiting_rows || message->row_count == 0)
        return BAD_ROWS;

    Numbers numbers = {0};
    for (uint32_t i = 0; i < message->counter_count; i++) {
        if (!add_number(self, &numbers, ((const uint32_t *)(message + 1))[i]))
            return BAD_NUMBER;
    }
    double *values = drt_values_get_columns(message);
    for (uint64_t i = 0; i < cells; i++)
        values[i] = isinf(values[i]) ? NAN : values[i];
    self->waiting_rows = message->row_count;
    return NULL;
}

const char *drt_check_rows(DrtCounterChecker *self, const DrtEventsMessage *message,
                           DrtTrackKind kind)
{
    const uint32_t rows = self->waiting_rows;
    self->waiting_rows = 0;
    return !rows || (kind == DRT_TRACK_QUEUE && rows == MAX(message->event_count, 1)) ? NULL
                                                                                      : BAD_ROWS;
}

void drt_catalogue_add_message(DrtCatalogue *catalogue, const DrtCounterMessage *message,
                               const char *const texts[DRT_COUNTER_TEXTS])
{
    g_autofree char *name = g_utf8_make_valid(texts[1], -1);
    g_autofree char *group = g_utf8_make_valid(texts[2], -1);
    g_autofree char *description = g_utf8_make_valid(texts[3], -1);
    drt_catalogue_add(catalogue, &(DrtCounter){texts[0], name, group, description, _("Driver"),
                                               .traits = message->traits});
}

#include "tests/backends/sources/intel/reading.h"

#include "engine/formats/import.h"
#include "engine/session/events.h"

Reading open_reading(const char *path)
{
    g_autoptr(GError) error = NULL;
    Reading self = {drt_open_any(path, NULL, &error)};
    g_assert_no_error(error);
    self.counters = drt_counters_load(self.session, 1, NULL, &error);
    g_assert_no_error(error);
    return self;
}

void clear_reading(Reading *self)
{
    drt_counters_unref(self->counters);
    drt_session_free(self->session);
}

static DrtCounterReader *begin(const Reading *self, const char *id)
{
    const uint32_t index = drt_catalogue_find_id(self->counters->catalogue, id);
    if (!drt_counters_is_recorded(self->counters, index))
        g_error("%s has no values", id);
    drt_session_begin(self->session);
    return drt_counter_reader_new(self->counters, self->session, index);
}

static void end(const Reading *self, DrtCounterReader *reader)
{
    drt_counter_reader_free(reader);
    g_assert_true(drt_session_end(self->session, NULL));
}

GArray *read_samples(const Reading *self, const char *id)
{
    DrtCounterReader *reader = begin(self, id);
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(DrtSample));
    for (DrtSample sample; drt_counter_reader_read(reader, samples->len, 1, &sample);)
        g_array_append_val(samples, sample);
    end(self, reader);
    return samples;
}

double read_mean(const Reading *self, const char *id)
{
    DrtCounterReader *reader = begin(self, id);
    DrtCounterSummary summary;
    drt_counter_reader_summarise(reader, INT64_MIN, INT64_MAX, 1, &summary);
    end(self, reader);
    return summary.mean;
}

double attribute(const Reading *self, const char *id, int64_t start_ns, int64_t end_ns)
{
    DrtCounterReader *reader = begin(self, id);
    const double value = drt_counter_reader_attribute(reader, start_ns, end_ns);
    end(self, reader);
    return value;
}

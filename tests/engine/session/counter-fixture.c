#include "tests/engine/session/counter-fixture.h"

Fixture *fixture_new_with_counters(void)
{
    static const char *const ids[] = {"pipeline.input_vertices", "pipeline.vertex_invocations",
                                      "pipeline.fragment_invocations", "hw.hits"};
    Fixture *self = fixture_new();
    for (uint32_t number = VERTICES; number <= HITS; number++) {
        DrtCounterMessage message = {.number = number};
        if (number == HITS)
            message.traits = (DrtCounterTraits){.unit = DRT_UNIT_PERCENT,
                                                .type = DRT_COUNTER_REAL,
                                                .aggregation = DRT_AGGREGATE_NONE};
        drt_writer_add_agent_counter(self->writer, STREAM, &message, ids[number - 1], "", "", "");
    }
    return self;
}

void fixture_add_values(Fixture *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    DrtValuesMessage message = {g_strv_length(lines)};
    g_autofree uint32_t *numbers = g_new(uint32_t, message.counter_count);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (uint32_t i = 0; i < message.counter_count; i++) {
        g_auto(GStrv) words = g_strsplit(lines[i], " ", -1);
        numbers[i] = g_ascii_strtoull(words[0], NULL, 10);
        message.row_count = g_strv_length(words) - 1;
        for (char **word = words + 1; *word; word++) {
            double value = g_str_equal(*word, "-") ? NAN : g_ascii_strtod(*word, NULL);
            g_array_append_val(values, value);
        }
    }
    drt_writer_add_values(self->writer, STREAM, &message, numbers, (const double *)values->data);
}

uint32_t fixture_add_streaming(Fixture *self, const char *id, DrtAggregation aggregation,
                               int64_t period_ns)
{
    DrtCounter counter = {id, .source = "Sensor", .period_ns = period_ns,
                          .traits = {.aggregation = aggregation}};
    return drt_writer_add_counter(self->writer, STREAM, &counter);
}

DrtCounters *fixture_load_counters(Fixture *self, const char *formulas)
{
    static const char *const no_errors[] = {NULL};
    g_autoptr(DrtFormulaFiles) files =
        formulas ? drt_formula_files_with(&(DrtFormulaFiles){.errors = no_errors}, "mine", formulas)
                 : NULL;
    g_autoptr(GError) error = NULL;
    DrtCounters *counters = drt_counters_load(self->session, STREAM, files, &error);
    g_assert_no_error(error);
    return counters;
}

uint32_t find_counter(const DrtCounters *counters, const char *id)
{
    uint32_t index = drt_catalogue_find_id(counters->catalogue, id);
    g_assert_cmpuint(index, !=, DRT_NO_COUNTER);
    return index;
}

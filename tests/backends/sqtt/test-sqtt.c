/* The decoder, through the session that it writes. */
#include "backends/amd/sqtt-decoder.h"
#include "engine/analysis/counters.h"
#include "engine/analysis/wave-summary.h"
#include "engine/wire/each.h"
#include "tests/backends/sources/fixtures.h"
#include "tests/backends/sources/notes.h"
#include "tests/backends/sqtt/encoder.h"
#include "tests/backends/sqtt/traces.h"
#include "tests/support/support.h"

typedef struct {
    DrtSession *session;
    DrtWaveTrace *trace;
    char *notes;
} Opened;

static void opened_clear(Opened *self)
{
    drt_wave_trace_unref(self->trace);
    drt_session_free(self->session);
    g_free(self->notes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opened, opened_clear)

/* Takes the bytes. */
static Opened open_bytes(GBytes *bytes, uint64_t clock_hz)
{
    g_autofree char *path = drt_test_dup_temp_path("trace" DRT_SESSION_SUFFIX);
    write_trace(path, &bytes, 1, clock_hz);
    g_bytes_unref(bytes);
    Opened self = {drt_session_open(path, NULL)};
    self.trace = drt_wave_trace_load(self.session, 1, NULL);
    self.notes = dup_notes(self.session);
    return self;
}

static DrtUnitWaves *load_unit(const Opened *opened, uint32_t index)
{
    g_assert_cmpuint(index, <, opened->trace->unit_count);
    return drt_unit_waves_load(opened->trace, opened->session, &opened->trace->units[index], NULL);
}

static DrtWaveInstructions *load_instructions(const Opened *opened, const DrtUnitWaves *unit,
                                              uint32_t index)
{
    return drt_wave_instructions_load(opened->trace, opened->session, unit->unit,
                                      &unit->waves[index], NULL);
}

static const DrtOccupancy *get_occupancy(const Opened *opened)
{
    return drt_wave_trace_get_occupancy(opened->trace, opened->session, opened->trace->engines,
                                        NULL);
}

static void assert_figures(const Opened *opened, const double expected[DRT_WAVE_FIGURES])
{
    for (DrtWaveFigure figure = 0; figure < DRT_WAVE_FIGURES; figure++)
        g_assert_cmpfloat_with_epsilon(drt_wave_trace_get_figure(opened->trace, NULL, figure),
                                       expected[figure], 1e-9);
}

static void test_waves(gconstpointer generation)
{
    const Place a = {0, 1, 2, 3}, b = {1, 7, 3, 19};
    Encoder encoder = encoder_begin(GPOINTER_TO_INT(generation), (Place){0});
    encode_start(&encoder, 1000000, a, 32);
    encode_other_clock(&encoder);
    encode_start(&encoder, 1000010, b, 64);
    encode_end(&encoder, 1000100, a);
    encode_start(&encoder, 1000102, a, 32);
    encode_end(&encoder, 1000200, b);
    encode_end(&encoder, 1000202, a);
    encode_start(&encoder, 1005000, b, 32);
    encode_end(&encoder, 1005010, b);
    g_auto(Opened) opened = open_bytes(encoder_finish(&encoder), 2000000000);
    g_assert_cmpstr(opened.notes, ==, "");
    g_assert_cmpint(opened.trace->format[strlen("RDNA ")] - '0', ==, GPOINTER_TO_INT(generation));
    assert_figures(&opened, (double[]){4, 212, 400.0 / 212, 2, 100, 190});

    g_autoptr(DrtUnitWaves) unit = load_unit(&opened, 1);
    g_assert_cmpstr(unit->unit->name, ==, "SA 1, WGP 7");
    g_assert_cmpuint(unit->waves[1].lane, ==, 3 * DRT_SIMD_SLOTS + 19);
    g_assert_cmpint(unit->waves[1].start, ==, 1005000);
    g_assert_cmpint(unit->waves[1].end, ==, 1005010);
    const DrtSampleTotal total = drt_occupancy_sum(get_occupancy(&opened), 1000095, 1000105);
    g_assert_true(total.min == 1 && total.max == 2 && total.area == 18);

    g_autoptr(DrtCounters) counters = drt_counters_load(opened.session, 1, NULL, NULL);
    DrtCounterSummary sample;
    g_assert_cmpstr(drt_catalogue_get(counters->catalogue, counters->recorded[0])->id, ==,
                    "waves.se0");
    g_assert_true(drt_counters_read_summary(counters, opened.session, counters->recorded[0],
                                            1000 + 500500, 1000 + 500501, &sample, NULL));
    g_assert_cmpfloat_with_epsilon(sample.mean, 390.0 / 2000, 1e-6);
}

/* The header's mode 3 names the work group in a fifth byte; the others add two. */
static void test_long_starts(void)
{
    for (unsigned mode = 1; mode <= 3; mode++) {
        Encoder encoder = encoder_begin(4, (Place){0});
        encoder.bytes->data[3] |= mode << 1;
        encode_bits(&encoder, 0x1c | 32 << 25 | UINT64_C(0x777e) << 32, mode == 3 ? 40 : 48);
        encode_end(&encoder, 7, (Place){0});
        g_auto(Opened) opened = open_bytes(encoder_finish(&encoder), 0);
        g_assert_cmpstr(opened.notes, ==, "");
        assert_figures(&opened, (double[]){1, 7, 1, 1, 7, 7});
    }
}

static void assert_instruction(const DrtWaveInstructions *all, DrtInstructionClass type,
                               uint32_t number, DrtInstruction expected)
{
    g_assert_cmpuint(all->firsts[type] + number, <, all->firsts[type + 1]);
    const DrtInstruction *found = &all->instructions[all->firsts[type] + number];
    g_assert_cmpint(found->start, ==, expected.start);
    g_assert_cmpuint(found->cycles, ==, expected.cycles);
    g_assert_cmpuint(found->stall_cycles, ==, expected.stall_cycles);
}

static void test_instructions(gconstpointer data)
{
    const int generation = GPOINTER_TO_INT(data);
    const Place traced = {1, 2, 1, 5}, beside = {1, 2, 0, 5};
    Encoder encoder = encoder_begin(generation, traced);
    encode_start(&encoder, 100, traced, 32);
    encode_start(&encoder, 100, beside, 32);
    encode_instruction(&encoder, 110, 5, OP_SAMPLE);
    encode_instruction(&encoder, 111, 5, OP_NEXT_DOOR);
    encode_vector(&encoder, 111, 6); /* no wave is there */
    encode_wait(&encoder, 500, 5);
    encode_ready(&encoder, 505, 1 << 5);
    encode_vector(&encoder, 510, 5);
    encode_instruction(&encoder, 511, 5, OP_TRANSCENDENTAL);
    encode_instruction(&encoder, 513, 5, OP_SCALAR);
    encode_instruction(&encoder, generation == 4 ? 599 : 514, 5, OP_BARRIER);
    encode_instruction(&encoder, 600, 5, OP_EXPORT);
    encode_waits(&encoder, 650, 1 << 5 | 1 << 9);
    encode_instruction(&encoder, 660, 5, 126);
    encode_end(&encoder, 700, traced);
    encode_end(&encoder, 700, beside);
    g_auto(Opened) opened = open_bytes(encoder_finish(&encoder), 0);
    drt_test_assert_contains(opened.notes, "such as 0x7e, count as “Other”: 1.");

    g_autoptr(DrtUnitWaves) unit = load_unit(&opened, 0);
    g_assert_cmpuint(unit->waves[0].instruction_count, ==, 0);
    g_assert_cmpuint(unit->waves[1].instruction_count, ==, 9);
    g_autoptr(DrtWaveInstructions) all = load_instructions(&opened, unit, 1);
    assert_instruction(all, DRT_INSTRUCTION_IMAGE, 0, (DrtInstruction){110, 2});
    assert_instruction(all, DRT_INSTRUCTION_WAIT, 0, (DrtInstruction){112, 389});
    assert_instruction(all, DRT_INSTRUCTION_VECTOR_ALU, 0, (DrtInstruction){504, 7, 6});
    assert_instruction(all, DRT_INSTRUCTION_VECTOR_ALU, 1, (DrtInstruction){511, 2});
    assert_instruction(all, DRT_INSTRUCTION_SCALAR_ALU, 0, (DrtInstruction){513, 1});
    assert_instruction(all, DRT_INSTRUCTION_BARRIER, 0, (DrtInstruction){514, 86});
    assert_instruction(all, DRT_INSTRUCTION_EXPORT, 0, (DrtInstruction){600, 1});
    assert_instruction(all, DRT_INSTRUCTION_WAIT, 1, (DrtInstruction){601, 50});
    g_assert_cmpmem(&all->costs, sizeof all->costs, &opened.trace->costs, sizeof all->costs);

    DrtWaveShare shares[DRT_WAVE_SHARES];
    g_assert_cmpuint(drt_wave_costs_rank(&all->costs, shares), ==, 8);
    g_assert_cmpuint(shares[2].type, ==, DRT_BETWEEN_INSTRUCTIONS);
    g_assert_cmpuint(shares[2].total.cycles, ==, 10 + 3 + 9 + 39);
}

static char *dup_markers(const Opened *opened)
{
    const GArray *markers = drt_wave_trace_get_markers(opened->trace, opened->session, NULL);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < markers->len; i++) {
        const DrtMarker *marker = &g_array_index(markers, DrtMarker, i);
        g_string_append_printf(text, "%u %s %d-%d %s\n", marker->queue, drt_kind_name(marker->kind),
                               (int)marker->start, (int)marker->end, marker->name);
    }
    return g_string_free(text, FALSE);
}

static void test_markers(gconstpointer generation)
{
    Encoder encoder = encoder_begin(GPOINTER_TO_INT(generation), (Place){0});
    ENCODE_MARKER(&encoder, 10, 0, 1 | 0x2a << 7, 0, 0, 0);
    ENCODE_MARKER(&encoder, 20, 0, 5 | 2 << 12, 8, 0x64616853, 0x776f); /* "Shadow" */
    ENCODE_MARKER(&encoder, 25, 0, 6 | 5 << 7, 12, 0x89abcdef, 0x01234567);
    ENCODE_MARKER(&encoder, 30, 0, 1 << 7, 0); /* another queue comes between its words */
    ENCODE_MARKER(&encoder, 31, 1, 6u << 7 | 1u << 31, 0, 0, 8, 4, 1);
    ENCODE_MARKER(&encoder, 32, 0, 0);
    ENCODE_MARKER(&encoder, 40, 0, 3, 0, 9, 0);
    ENCODE_MARKER(&encoder, 90, 0, 4, 0, 5 | 1 << 12);
    ENCODE_MARKER(&encoder, 95, 0, 2, 0, 0);
    ENCODE_MARKER(&encoder, 96, 0, 15, 0, 0, 0);
    encode_start(&encoder, 100, (Place){0}, 32);
    encode_end(&encoder, 200, (Place){0});
    g_auto(Opened) opened = open_bytes(encoder_finish(&encoder), 0);
    g_autofree char *markers = dup_markers(&opened);
    g_assert_cmpstr(markers, ==,
                    "0 commandbuffer 10-95 Command buffer 2a\n"
                    "0 label 20-90 Shadow\n"
                    "0 draw 30-40 vkCmdDrawIndexed · 0123456789abcdef\n"
                    "0 barrier 40-90 Barrier\n"
                    "1 dispatch 31-200 vkCmdDispatch 8×4×1\n");
    drt_test_assert_contains(opened.notes, "marker 0x0000000f at cycle 96 is not known");
}

static void test_partial_waves(gconstpointer generation)
{
    const Place early = {.slot = 1}, twice = {.slot = 2}, saved = {.slot = 3};
    Encoder encoder = encoder_begin(GPOINTER_TO_INT(generation), (Place){0});
    encode_start(&encoder, 10, twice, 32);
    encode_start(&encoder, 10, saved, 32);
    encode_start(&encoder, 15, saved, 66);
    encode_end(&encoder, 20, early);
    encode_loss(&encoder);
    encode_start(&encoder, 30, twice, 32);
    encode_start(&encoder, 35, saved, 68);
    encode_end(&encoder, 40, twice);
    g_auto(Opened) opened = open_bytes(encoder_finish(&encoder), 0);
    assert_figures(&opened, (double[]){5, 40, 60.0 / 40, 3, 10, 10});
    g_assert_cmpfloat(drt_occupancy_sum(get_occupancy(&opened), 0, 10).sum, ==, 1);
    drt_test_assert_contains(opened.notes, "dropped tokens, first at cycle 20.");
    drt_test_assert_contains(opened.notes, "Unmatched tokens: 1.");
    drt_test_assert_contains(opened.notes, "Waves without an end: 1.");
}

static Encoder encode_one_wave(int generation)
{
    Encoder encoder = encoder_begin(generation, (Place){0});
    encode_start(&encoder, 1, (Place){0}, 32);
    encode_end(&encoder, 8, (Place){0});
    encode_bits(&encoder, 0, 4);
    return encoder;
}

static void assert_damage(GBytes *bytes, const char *note)
{
    g_auto(Opened) opened = open_bytes(bytes, 0);
    assert_figures(&opened, (double[]){1, 7, 1, 1, 7, 7});
    drt_test_assert_contains(opened.notes, note);
}

static void test_damage(void)
{
    Encoder encoder = encode_one_wave(3);
    encode_bits(&encoder, 0x37, 8);
    encode_start(&encoder, 9, (Place){0}, 32);
    assert_damage(encoder_finish(&encoder), "token 0x37 at byte 15 of 32 is not one of RDNA 3");

    encoder = encode_one_wave(2);
    encode_bits(&encoder, 0x0c, 16);
    assert_damage(g_byte_array_free_to_bytes(encoder.bytes), "cut short at byte 17");

    encoder = encode_one_wave(4);
    encode_start(&encoder, INT64_C(1) << 51, (Place){0}, 32);
    assert_damage(encoder_finish(&encoder), "timestamp at byte 15 of 32");

    encoder = encode_one_wave(3);
    g_autoptr(GBytes) whole = encoder_finish(&encoder);
    assert_damage(g_bytes_new_from_bytes(whole, 8, 24), "no header");
}

/* Enough for several pages and groups. The occupancy is worked out again from the waves. */
static void test_workload(void)
{
    uint32_t waves;
    g_auto(Opened) opened = open_bytes(encode_workload(4, 7, 1500000, 400, &waves), 0);
    g_assert_cmpstr(opened.notes, ==, "");
    g_assert_cmpuint(opened.trace->engines->whole_waves, ==, waves);
    const int64_t end = opened.trace->engines->end;
    g_autofree int *levels = g_new0(int, end + 1);
    DrtWaveCosts costs = {0};
    for (uint32_t i = 0; i < opened.trace->unit_count; i++) {
        g_autoptr(DrtUnitWaves) unit = load_unit(&opened, i);
        for (uint32_t j = 0; j < unit->unit->waves; j++) {
            levels[unit->waves[j].start]++;
            levels[unit->waves[j].end]--;
            g_autoptr(DrtWaveInstructions) all = load_instructions(&opened, unit, j);
            for (uint32_t k = 0; k < unit->waves[j].instruction_count; k++)
                drt_wave_costs_add(&costs, &all->instructions[k]);
        }
        uint32_t found;
        g_autoptr(GArray) listed = drt_unit_waves_list(unit, 0, end, 1, &found);
        g_assert_cmpuint(found, ==, unit->unit->waves);
        if (i)
            g_assert_cmpint(drt_wave_get_lifetime(&unit->waves[g_array_index(listed, uint32_t, 0)]),
                            ==, drt_wave_get_lifetime(drt_unit_waves_find_longest(unit)));
    }
    g_assert_cmpmem(costs.of, sizeof costs.of, opened.trace->costs.of, sizeof costs.of);
    for (int64_t time = 1; time < end; time++)
        levels[time] += levels[time - 1];
    for (int64_t start = 0, length = 1; start + length <= end; start += 977, length += 331) {
        DrtSampleTotal expected = DRT_NO_SAMPLES;
        for (int64_t time = start; time < start + length; time++) {
            const DrtSampleTotal one = drt_sample_total_of(levels[time], 1);
            drt_sample_total_add(&expected, &one, 1);
        }
        const DrtSampleTotal total =
            drt_occupancy_sum(get_occupancy(&opened), start, start + length);
        g_assert_true(total.min == expected.min && total.max == expected.max);
        g_assert_cmpfloat(total.area, ==, expected.area);
    }
}

/* Each is alone in its allocation, for the sanitizers. */
static void test_mutations(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    for (int round = 0; round < (g_test_thorough() ? 30000 : 600); round++) {
        uint32_t waves;
        g_autoptr(GBytes) whole = encode_workload(2 + round % 3, round, 1000, 200, &waves);
        const int size_bytes = g_rand_int_range(random, 9, (int)g_bytes_get_size(whole));
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(whole, NULL), size_bytes);
        for (int i = round % 8; i; i--)
            bytes[g_rand_int_range(random, 8, size_bytes)] = g_rand_int(random);
        g_autoptr(DrtSqttDecoder) decoder = drt_sqtt_decoder_new(bytes, size_bytes, 0);
        while (drt_sqtt_decoder_run(decoder, 100))
            ;
        g_assert_cmpuint(decoder->nibble, <=, 2 * (size_t)size_bytes);
        g_assert_true(round % 8 || decoder->state == DRT_SQTT_DONE);
        if (round % 50)
            continue;
        g_auto(Opened) opened = open_bytes(g_bytes_new(bytes, size_bytes), 1);
        for (uint32_t i = 0; i < opened.trace->unit_count; i++) {
            g_autoptr(DrtUnitWaves) unit = load_unit(&opened, i);
            g_assert_nonnull(unit);
        }
    }
}

static int compare_numbers(const void *first, const void *second)
{
    return (*(const int64_t *)first > *(const int64_t *)second) -
           (*(const int64_t *)first < *(const int64_t *)second);
}

/* Each is [time, processor, SIMD, slot], where the shader array is the processor's top bit. */
static void assert_moments(GArray *found, JsonArray *list, int processor_bits)
{
    g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < json_array_get_length(list); i++) {
        JsonArray *moment = json_array_get_array_element(list, i);
        const int64_t processor = json_array_get_int_element(moment, 1);
        const int64_t unit = processor >> processor_bits << 4 | processor % (1 << processor_bits);
        const int64_t key = json_array_get_int_element(moment, 0) << 12 | unit << 7 |
                            json_array_get_int_element(moment, 2) << 5 |
                            json_array_get_int_element(moment, 3);
        g_array_append_val(expected, key);
    }
    g_array_sort(expected, compare_numbers);
    g_array_sort(found, compare_numbers);
    g_assert_cmpmem(found->data, found->len * sizeof(int64_t), expected->data,
                    expected->len * sizeof(int64_t));
}

static void check_real_trace(JsonObject *all, const char *name, JsonNode *node, gpointer folder)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_auto(Opened) opened = open_bytes(g_file_load_bytes(file, NULL, NULL, NULL), 0);
    g_test_message("%s", name);
    g_assert_cmpstr(opened.notes, ==, "");
    g_assert_cmpuint(opened.trace->markers[DRT_KIND_DISPATCH], ==, 1);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (uint32_t i = 0; i < opened.trace->unit_count; i++) {
        g_autoptr(DrtUnitWaves) unit = load_unit(&opened, i);
        DRT_FOR_EACH (const DrtWave, wave, unit->waves, unit->unit->waves) {
            const int64_t place = unit->unit->number << 7 | wave->lane;
            g_array_append_vals(starts, &(int64_t){wave->start << 12 | place}, 1);
            g_array_append_vals(ends, &(int64_t){wave->end << 12 | place}, 1);
        }
    }
    JsonObject *expected = json_node_get_object(node);
    const int processor_bits = g_str_has_prefix(name, "gfx11") ? 3 : 4;
    assert_moments(starts, json_object_get_array_member(expected, "wave_starts"), processor_bits);
    assert_moments(ends, json_object_get_array_member(expected, "wave_ends"), processor_bits);
}

static void test_real_traces(void)
{
    g_autofree char *folder = dup_fixture_path("sqtt");
    if (!folder)
        return;
    g_autofree char *path = g_build_filename(folder, "expected.json", NULL);
    g_autoptr(JsonParser) parser = json_parser_new();
    g_assert_true(json_parser_load_from_file(parser, path, NULL));
    JsonObject *all = json_node_get_object(json_parser_get_root(parser));
    g_assert_cmpuint(json_object_get_size(all), >, 0);
    json_object_foreach_member(all, check_real_trace, folder);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc run;
    } for_each_generation[] = {{"waves", test_waves},
                               {"instructions", test_instructions},
                               {"markers", test_markers},
                               {"partial-waves", test_partial_waves}};
    g_test_init(&argc, &argv, NULL);
    for (int generation = 2; generation <= 4; generation++) {
        for (size_t i = 0; i < G_N_ELEMENTS(for_each_generation); i++) {
            g_autofree char *path =
                g_strdup_printf("/sqtt/rdna%d/%s", generation, for_each_generation[i].name);
            g_test_add_data_func(path, GINT_TO_POINTER(generation), for_each_generation[i].run);
        }
    }
    g_test_add_func("/sqtt/damage", test_damage);
    g_test_add_func("/sqtt/workload", test_workload);
    g_test_add_func("/sqtt/mutations", test_mutations);
    g_test_add_func("/sqtt/real-traces", test_real_traces);
    g_test_add_func("/sqtt/long-starts", test_long_starts);
    return g_test_run();
}

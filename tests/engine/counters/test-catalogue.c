/* Looking counters up, the shipped formulas, and what a choice comes to. */
#include "engine/counters/choice.h"
#include "engine/counters/naming.h"
#include "engine/counters/schedule.h"
#include "tests/engine/counters/device.h"

static const char formulas[] = "[ratio]\nname = A + B\nformula = t.a / t.b\n"
                               "[deep]\nformula = ratio * t.raw + 1 ms / elapsed\n"
                               "[units]\nformula = sum(t.unit.*)\n"
                               "[needy]\nformula = t.gone\n"
                               "[set mine]\nname = My set\ncounters = ratio, t.gone, nothing\n"
                               "  s.clock, mine\n";

static void test_lookup(void)
{
    g_autoptr(DrtCatalogue) catalogue = device_new(formulas);
    uint32_t index = drt_catalogue_find_id(catalogue, "t.b");
    char uuid[DRT_UUID_TEXT_BYTES];
    drt_uuid_format(drt_catalogue_get(catalogue, index)->traits.uuid, uuid);
    g_assert_cmpstr(uuid, ==, "829c52ad-b48d-88c3-bcc4-84a6fe091665"); /* users keep these */
    g_autofree char *capitals = g_ascii_strup(uuid, -1);
    g_assert_cmpuint(drt_catalogue_find(catalogue, capitals), ==, index);
    g_assert_cmpuint(drt_catalogue_find(catalogue, "T.B"), ==, index);
    g_assert_cmpuint(drt_catalogue_find(catalogue, "the t.b"), ==, index);
    g_assert_cmpuint(drt_catalogue_find(catalogue, "t."), ==, DRT_NO_COUNTER);
    g_assert_false(drt_counter_is_listed(device_get(catalogue, "t.raw"), false));
    g_assert_cmpstr(device_get(catalogue, "needy")->unavailable, ==,
                    "It needs t.gone. It needs root.");

    g_assert_true(drt_catalogue_add(catalogue, &(DrtCounter){"t.gone", .traits.uuid = {7}}));
    g_assert_true(drt_catalogue_compile(catalogue));
    g_assert_null(device_get(catalogue, "needy")->unavailable);
    g_assert_cmpuint(device_get(catalogue, "t.gone")->traits.uuid[0], ==, 7);

    char id[24];
    drt_counter_make_id("hw.", " L0 cache (hit) ratio!", id, sizeof id);
    g_assert_cmpstr(id, ==, "hw.l0_cache_hit_ratio");
    drt_counter_make_id("hw.", "L0 cache", id, 7);
    g_assert_cmpstr(id, ==, "hw.l0");
    g_assert_false(drt_counter_id_is_valid("a..b") || drt_counter_id_is_valid("a.") ||
                   drt_counter_id_is_valid("a,b") || drt_counter_id_is_valid("aB"));
}

static void add_all(DrtCatalogue *catalogue, const char *prefix, const char *names, DrtUnit unit)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **name = list; *name; name++) {
        char id[DRT_MAX_ID_BYTES];
        drt_counter_make_id(prefix, *name, id, sizeof id);
        device_add(catalogue, id, unit,
                   *prefix == 'g' ? DRT_SAMPLING_STREAMING : DRT_SAMPLING_DISCRETE);
    }
}

static void assert_shipped(DrtCatalogue *catalogue, bool available)
{
    g_assert_true(drt_catalogue_compile(catalogue));
    uint32_t count;
    const DrtFormulaProblem *problem = drt_catalogue_get_problems(catalogue, &count);
    g_assert_cmpstr(count ? problem->message : NULL, ==, NULL);
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(catalogue, i);
        g_assert_cmpstr(!counter->unavailable == available ? NULL : counter->id, ==, NULL);
        g_assert_true(!counter->formula || *counter->description);
    }
}

static void test_shipped(void)
{
    g_autoptr(DrtCatalogue) catalogue = drt_catalogue_new();
    g_assert_true(drt_catalogue_add_shipped(catalogue));
    assert_shipped(catalogue, false);
    g_assert_cmpstr(device_get(catalogue, "overdraw")->unavailable, ==,
                    "It needs pipeline.fragment_invocations, which this device does not offer.");

    add_all(
        catalogue, "pipeline.",
        "input vertices,input primitives,vertex invocations,geometry invocations,geometry "
        "primitives,clipping invocations,clipping primitives,fragment invocations,tessellation "
        "control patches,tessellation evaluation invocations,compute invocations,samples passed",
        DRT_UNIT_COUNT);
    /* RADV's names. */
    add_all(catalogue, "hw.",
            "Waves,Instructions,VALU Instructions,VMEM Load Instructions,VMEM Store Instructions",
            DRT_UNIT_COUNT);
    add_all(catalogue, "hw.", "GPU active cycles", DRT_UNIT_CYCLES);
    add_all(catalogue, "hw.", "VRAM read size,VRAM write size", DRT_UNIT_BYTES);
    add_all(catalogue, "gpu.", "memory used,memory total", DRT_UNIT_BYTES);
    assert_shipped(catalogue, true);
}

static void assert_ids(const DrtCatalogue *catalogue, const uint32_t *indices, uint32_t count,
                       const char *expected)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(
            ids, i ? " %s" : "%s",
            indices[i] == DRT_GROUP_END ? "|" : drt_catalogue_get(catalogue, indices[i])->id);
    g_assert_cmpstr(ids->str, ==, expected);
}

static void test_choice(void)
{
    static const char *const cases[][5] = {
        /* The request; then what is chosen, measured, grouped, and sent to the agent. */
        {"", "", "", "", ""},
        {" T.B ,, the t.a,t.b", "t.b t.a", "t.a t.b", "", "t.b,t.a"},
        {"deep,default", "deep s.busy", "t.a t.b t.raw s.busy", "t.a t.b t.raw |", "t.a+t.b+t.raw"},
        {"my set", "ratio s.clock", "t.a t.b s.clock", "t.a t.b |", "t.a+t.b"},
        {"a + b", "ratio", "t.a t.b", "t.a t.b |", "t.a+t.b"},
        {"t.bytes+t.a,t.b", "t.bytes t.a t.b", "t.a t.b t.bytes", "t.a t.bytes |",
         "t.a+t.bytes,t.b"},
        {"s.*", "s.busy s.clock", "s.busy s.clock", "", ""},
    };
    g_autoptr(DrtCatalogue) catalogue = device_new(formulas);
    DrtChoice choice;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(drt_choice_init(&choice, catalogue, cases[i][0]));
        assert_ids(catalogue, choice.chosen, choice.chosen_count, cases[i][1]);
        assert_ids(catalogue, choice.measured, choice.measured_count, cases[i][2]);
        assert_ids(catalogue, choice.groups, choice.groups_length, cases[i][3]);
        g_assert_cmpstr(choice.agent_text, ==, cases[i][4]);
        g_assert_cmpuint(choice.unknown_count + choice.unavailable_count, ==, 0);
        drt_choice_finish(&choice);
    }

    g_assert_true(drt_choice_init(&choice, catalogue, "t.*,needy,t.c,u.*"));
    assert_ids(catalogue, choice.chosen, choice.chosen_count, "t.a t.b t.bytes t.cycles t.share");
    assert_ids(catalogue, choice.unavailable, choice.unavailable_count, "needy");
    g_assert_cmpuint(choice.unknown_count, ==, 2);
    g_assert_cmpstr(choice.unknown[0], ==, "t.c");
    drt_choice_finish(&choice);
}

static void test_blind_choice(void)
{
    g_autoptr(DrtCatalogue) bare = drt_catalogue_new();
    g_assert_true(drt_catalogue_add_formulas(bare, &(DrtFormulaFile){"mine", formulas}));
    g_assert_true(drt_catalogue_compile(bare));
    char *text = drt_choice_expand_blindly(bare, "deep, The t.bytes, units, mine");
    g_assert_cmpstr(text, ==, "t.raw+t.a+t.b,The t.bytes,t.unit.*,t.a+t.b,t.gone,nothing,s.clock");

    g_autoptr(DrtCatalogue) device = device_new("");
    DrtChoice choice;
    g_assert_true(drt_choice_init(&choice, device, text));
    assert_ids(device, choice.measured, choice.measured_count,
               "t.a t.b t.raw t.unit.0 t.unit.1 t.unit.5 t.bytes s.clock");
    drt_choice_finish(&choice);
    free(text);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/catalogue/lookup", test_lookup);
    g_test_add_func("/catalogue/shipped", test_shipped);
    g_test_add_func("/catalogue/choice", test_choice);
    g_test_add_func("/catalogue/blind-choice", test_blind_choice);
    return g_test_run();
}

/* The window on a thread trace. */
#include "tests/backends/sqtt/encoder.h"
#include "tests/backends/sqtt/traces.h"
#include "tests/ui/driver.h"
#include "ui/compare/comparison-page.h"
#include "ui/table-view.h"

static void open_trace(GBytes *stream)
{
    g_autofree char *path = drt_test_dup_temp_path("trace" DRT_SESSION_SUFFIX);
    write_trace(path, &stream, 1, 0);
    g_bytes_unref(stream);
    drt_window_open(open_window(), path);
}

static int64_t get_cycles_in_view(void)
{
    const DrtTimeRange range = drt_timeline_view_get_range(find("DrtTimelineView"));
    return range.end_ns - range.start_ns;
}

static void test_waves(void)
{
    const Place traced = {0}, beside = {.simd = 1}, far = {.processor = 2, .slot = 7};
    Encoder encoder = encoder_begin(3, traced);
    encode_start(&encoder, 100, traced, 32);
    encode_start(&encoder, 110, beside, 32);
    encode_instruction(&encoder, 120, 0, OP_SAMPLE);
    encode_wait(&encoder, 421, 0);
    encode_end(&encoder, 500, traced);
    encode_end(&encoder, 610, beside);
    encode_start(&encoder, 700, far, 32);
    encode_end(&encoder, 900, far);
    open_trace(encoder_finish(&encoder));
    wait_for_text("DrtTraceOverview", "3 waves in 710 cycles");

    press("alt+8");
    wait_for_text("DrtWavesPage", "does not give the clock’s rate");
    wait_for_text("DrtInstructionView", "400 cycles from cycle 100 · 2 instructions");
    wait_for_text("DrtInstructionView", "75.0 %");
    press("f");
    drt_test_wait_until(get_cycles_in_view() == 520);
    press("shift+f");
    drt_test_wait_until(get_cycles_in_view() == 848);
    settle();
    drt_table_view_select(find("DrtTableView"), 1);
    wait_for_text("DrtInstructionView", "were not traced");
    gtk_drop_down_set_selected(find("units"), 1);
    wait_for_text("DrtInstructionView", "Wave in SIMD 0, slot 7");
    close_window();
}

/* The longest wave is chosen while the list is being filled. */
static void test_long_list(void)
{
    Encoder encoder = encoder_begin(3, (Place){0});
    for (int64_t i = 0; i < 600; i++) {
        encode_start(&encoder, i * 1000, (Place){0}, 32);
        encode_end(&encoder, i * 1000 + (i == 500 ? 777 : i == 499 ? 666 : 10), (Place){0});
    }
    open_trace(encoder_finish(&encoder));
    wait_for_text("DrtTraceOverview", "600 waves");
    show_page("waves");
    wait_for_text("DrtTableView", "777");
    wait_for_text("DrtTableView", "666");
    close_window();
}

static void test_empty(void)
{
    open_trace(g_bytes_new(NULL, 0));
    wait_for_text("DrtTraceOverview", "No waves ran");
    show_page("waves");
    wait_for_text("DrtWavesPage", "No Waves");
    close_window();
}

static void test_compare(void)
{
    g_autofree char *before = drt_test_dup_temp_path("before" DRT_SESSION_SUFFIX);
    g_autofree char *after = drt_test_dup_temp_path("after" DRT_SESSION_SUFFIX);
    const DrtRunChoice choices[] = {{NULL, before, DRT_BASELINE, .count = UINT32_MAX},
                                    {NULL, after, DRT_CANDIDATE, .count = UINT32_MAX}};
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        Encoder encoder = encoder_begin(4, (Place){0});
        encode_start(&encoder, 0, (Place){0}, 32);
        encode_end(&encoder, side == DRT_BASELINE ? 1000 : 600, (Place){0});
        g_autoptr(GBytes) stream = encoder_finish(&encoder);
        write_trace(choices[side].path, &stream, 1, 0);
    }
    drt_comparison_page_present(open_window(), choices, DRT_SIDES);
    wait_for_text("DrtComparisonPage", "Faster: the waves take 40.0 % fewer cycles");
    wait_for_text("DrtComparisonPage", "Busy cycles");
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/waves-page/waves", test_waves);
    g_test_add_func("/waves-page/long-list", test_long_list);
    g_test_add_func("/waves-page/empty", test_empty);
    g_test_add_func("/waves-page/compare", test_compare);
    return g_test_run();
}

/* Counters in the real window: on the real demo, agent and driver, and on a hand-written session.
 */
#include "engine/record/backends.h"
#include "engine/session/formula-files.h"
#include "tests/engine/session/counter-fixture.h"
#include "tests/ui/driver.h"
#include "ui/preferences.h"
#include "ui/start/launch-form.h"
#include "ui/tree-pane.h"

#define VERTICES_ID "pipeline.input_vertices"
#define PRIMITIVES_ID "pipeline.input_primitives"

static const DrtSource *const sources[] = {&drt_process_source, NULL};
static DrtBackends backends = {sources, NULL, ""};

static void toggle(GtkWidget *label)
{
    GtkCheckButton *check = GTK_CHECK_BUTTON(gtk_widget_get_ancestor(label, GTK_TYPE_CHECK_BUTTON));
    gtk_check_button_set_active(check, !gtk_check_button_get_active(check));
}

static void toggle_in(gpointer parent, const char *text)
{
    drt_test_wait_until(find_text(parent, text));
    toggle(find_text(parent, text));
}

static void activate(gpointer parent, const char *name)
{
    g_signal_emit_by_name(find_in(parent, name), "clicked");
}

static DrtTimelineLayout get_layout(void)
{
    return drt_timeline_view_get_layout(find("DrtTimelineView"));
}

/* NULL unless it is in the timeline, with its values. */
static const DrtSceneTrack *get_graph_track(const char *id)
{
    const GPtrArray *tracks = get_layout().scene->tracks;
    for (guint i = 0; i < tracks->len; i++) {
        const DrtSceneTrack *track = tracks->pdata[i];
        if (track->graph && track->graph->columns && g_str_equal(track->graph->id, id))
            return track;
    }
    return NULL;
}

static double get_graph_max(const char *id)
{
    const DrtSceneTrack *track = get_graph_track(id);
    return track ? drt_graph_merge(track->graph, track->graph->range).max : NAN;
}

static gboolean has_figures(const char *id, const char *text)
{
    GHashTable *figures = get_layout().figures;
    return figures && g_strcmp0(g_hash_table_lookup(figures, id), text) == 0;
}

/* With no session open, the machine is what a formula is checked against. */
static void try_formula(GtkWindow *picker)
{
    activate(picker, "formulas_button");
    GtkWindow *editor = wait_for_dialog("DrtFormulaEditor");
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(find_in(editor, "text")),
                             "[odd]\nformula = process.memory + 1 ms", -1);
    drt_test_wait_until(find_text(editor, "The units differ"));
    gtk_window_close(editor);
    answer("discard");
}

static void choose_before_launching(void)
{
    g_signal_emit_by_name(find("counters_row"), "activated");
    GtkWindow *picker = wait_for_dialog("DrtCounterPicker");
    GtkWidget *list = find_in(picker, "checklist");
    gtk_editable_set_text(find_in(picker, "search"), "BANDWIDTH vram_read");
    drt_test_wait_until(find_text(list, "Unavailable") && !find_text(list, "Input vertices"));
    g_assert_false(gtk_widget_is_sensitive(find_text(list, "It needs hw.vram_read_size")));
    gtk_editable_set_text(find_in(picker, "search"), "input_");
    toggle_in(list, "Input vertices");
    drt_test_wait_until(find_text(picker, "1 chosen · 1 pass"));
    g_assert_null(find_text(picker, "Stable Clocks"));

    try_formula(picker);

    gtk_menu_button_popup(find_in(picker, "save_menu"));
    gtk_editable_set_text(find_in(picker, "set_name"), "A <b> & c");
    activate(picker, "save_button");
    drt_test_wait_until(find_text(find_in(picker, "sets"), "A <b> & c"));
    activate(picker, "clear_button");
    g_assert_nonnull(find_text(find("counters_row"), "always on"));
    toggle_in(find_in(picker, "sets"), "A <b> & c");
    activate(find_in(picker, "sets"), "GtkButton");
    answer("delete");
    drt_test_wait_until(!find_text(find_in(picker, "sets"), "Saved Sets"));
    gtk_window_close(picker);
    g_assert_nonnull(find_text(find("counters_row"), "1 counter"));
}

/* Selects the frame's first indexed draw, and returns how many vertices it asks for. */
static uint64_t select_draw(void)
{
    drt_document_set_live(get_document(), FALSE);
    DrtTree *tree = drt_document_get_selection(get_document())->tree;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const DrtEvent *event = &tree->nodes[i].event;
        if (g_str_equal(drt_tree_get_command(tree, i), "vkCmdDrawIndexed")) {
            drt_document_select_node(get_document(), tree, i, DRT_REVEAL_NOTHING);
            return (uint64_t)event->args[0] * event->args[1];
        }
    }
    g_assert_not_reached();
}

static void add_formula(void)
{
    activate(get_window(), "formulas_button");
    GtkWindow *editor = wait_for_dialog("DrtFormulaEditor");
    GtkTextBuffer *text = gtk_text_view_get_buffer(find_in(editor, "text"));
    gtk_text_buffer_set_text(text, "[corners]\nname = Corners\nformula = 1 + pipeline.nope", -1);
    drt_test_wait_until(find_text(editor, "Line 3, column 15: There is no counter"));
    gtk_text_buffer_set_text(
        text, "[corners]\nname = Corners\nformula = " VERTICES_ID " / " PRIMITIVES_ID, -1);
    drt_test_wait_until(find_text(editor, "1 formula, no problems"));

    g_assert_true(drt_formula_file_save("mine" DRT_FORMULA_SUFFIX, "# Edited elsewhere\n", NULL));
    gtk_widget_activate_action(GTK_WIDGET(editor), "editor.save", NULL);
    g_assert_nonnull(find_text(editor, "Another program has changed"));
    gtk_window_close(editor);
    answer("save");
}

static void test_whole_job(void)
{
    open_window();
    choose_before_launching();
    launch_built("app/demo/drawtime-demo", "--headless --size 96x54 --draws 100");
    drt_test_wait_until(get_frame() != DRT_NO_FRAME && get_frame() > 3);
    drt_test_wait_until(get_fact("Input vertices"));
    uint64_t vertices = select_draw();
    g_assert_cmpstr(get_fact("Input vertices"), ==, drt_format_count(vertices).text);
    g_assert_null(get_fact("Input primitives"));
    wait_for_text("table", "Input vertices");
    drt_test_wait_until(find_text(find("table"), drt_format_count(vertices).text));

    show_page("counters");
    drt_document_set_live(get_document(), TRUE);
    drt_test_wait_until(get_graph_max(VERTICES_ID) > (double)vertices);
    g_assert_null(get_graph_track(PRIMITIVES_ID));
    drt_test_wait_until(get_graph_max("process.memory") > 1e6);
    activate(get_window(), "counters_button");
    GtkWindow *picker = wait_for_dialog("DrtCounterPicker");
    toggle_in(find_in(picker, "checklist"), "Input primitives");
    drt_test_wait_until(get_graph_max(PRIMITIVES_ID) > 0);
    drt_test_wait_until(find_text(picker, "2 chosen · 1 pass"));
    gtk_window_close(picker);
    uint32_t frames = get_status()->frames;
    drt_test_wait_until(get_status()->frames > frames + 6);

    g_autofree char *path = g_strdup(drt_document_get_path(get_document()));
    drt_recorder_quit_program(drt_document_get_recorder(get_document()));
    activate(get_window(), "again_button");
    g_assert_cmpstr(drt_recorder_get_counters(drt_document_get_recorder(get_document())), ==,
                    VERTICES_ID "," PRIMITIVES_ID);
    gtk_widget_activate_action(GTK_WIDGET(get_window()), "win.back", NULL);
    answer("quit");
    wait_for_text("launches", "1 counter");

    open_session(path);
    show_page("counters");
    add_formula();
    drt_test_wait_until(get_graph_max("corners") > 0);
    show_page("frames");
    settle();
    vertices = select_draw();
    g_assert_cmpstr(get_fact("Input primitives"), ==, drt_format_count(vertices / 3).text);
    g_assert_cmpstr(get_fact("Corners"), ==, "3.00");

    g_autofree char *folder = drt_formula_files_dup_folder();
    g_autofree char *file = g_build_filename(folder, "mine.counters", NULL);
    g_assert_cmpint(remove(file), ==, 0);
    close_window();
}

static gboolean serve_all(const DrtGpu *gpu)
{
    return TRUE;
}

static void test_stable_clocks(void)
{
    static const DrtClockControl clocks = {serve_all};
    backends.clocks = &clocks;
    open_window();
    g_signal_emit_by_name(find("counters_row"), "activated");
    GtkWindow *picker = wait_for_dialog("DrtCounterPicker");
    gtk_switch_set_active(find_in(picker, "clocks"), TRUE);
    gtk_window_close(picker);

    g_autoptr(DrtRecipe) recipe =
        drt_launch_form_dup_recipe(find("DrtLaunchForm"), DRT_TARGET_LAUNCH, "");
    const DrtLaunch *launch = recipe->launch;
    g_assert_true(launch->stable_clocks);
    g_assert_nonnull(find_text(find("counters_row"), "Stable clocks"));
    close_window();
    backends.clocks = NULL;
}

/* Four frames of 10 ms. Vertices and fragments take turns, and a sensor fails in the third. */
static Fixture *write_session(void)
{
    Fixture *fixture = fixture_new_with_counters();
    const DrtPlannedCounter planned[] = {{VERTICES, 0}, {FRAGMENTS, 1}};
    drt_writer_add_plan(fixture->writer, STREAM,
                        &(DrtCounterPlanMessage){.pass_count = 2, .count = 2}, planned);
    uint32_t sensor = fixture_add_streaming(fixture, "sensor", DRT_AGGREGATE_MEAN, 2 * MS);
    int64_t start_ns = fixture->boundary_ns;
    for (int frame = 0; frame < 4; frame++) {
        fixture_add_values(fixture, frame % 2 ? "3 900 900 100 800" : "1 70 70 61 9");
        fixture_add(fixture, QUEUE,
                    "0 submit 0 8000000\n1 pass 0 8000000 =Sky\n"
                    "2 draw 0 4000000 p1\n2 draw 4000000 4000000 p3");
        fixture_end_frame(fixture, 10 * MS, 0, 8 * MS);
        for (int64_t ms = frame * 10; ms < frame * 10 + 10 && frame != 2; ms += 2)
            drt_writer_add_sample(fixture->writer, STREAM, sensor, start_ns + ms * MS,
                                  start_ns + (ms + 2) * MS, 10 + frame * 30);
    }
    drt_writer_add_gap(fixture->writer, STREAM, "Sensor", start_ns + 20 * MS, start_ns + 30 * MS,
                       "It fell off.");
    fixture_finish(fixture);
    return fixture;
}

static uint32_t get_node_in_row(uint32_t row)
{
    return drt_tree_view_get_node(drt_tree_pane_get_rows(find("DrtTreePane")), row);
}

static void sort_by(const char *title)
{
    GListModel *columns = gtk_column_view_get_columns(find("table"));
    for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
        g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
        if (g_str_equal(gtk_column_view_column_get_title(column), title))
            gtk_column_view_sort_by_column(find("table"), column, GTK_SORT_ASCENDING);
    }
    settle();
}

static void test_tree(void)
{
    g_autoptr(Fixture) fixture = write_session();
    open_window();
    open_session(fixture->path);
    DrtTree *tree = drt_document_get_selection(get_document())->tree;
    drt_document_select_node(get_document(), tree, 2, DRT_REVEAL_NOTHING);
    g_assert_cmpstr(get_fact(VERTICES_ID), ==, "61, from frame 2");
    g_assert_cmpstr(get_fact("pipeline.fragment_invocations"), ==, "100");
    g_assert_null(get_fact("sensor"));
    drt_document_select_node(get_document(), tree, 1, DRT_REVEAL_NOTHING);
    g_assert_cmpstr(get_fact("sensor"), ==, "100");
    g_assert_cmpstr(gtk_widget_get_tooltip_text(find_text(find("table"), "61")), ==,
                    "Measured in frame 2");

    sort_by("pipeline.fragment_invocations");
    g_assert_cmpuint(get_node_in_row(2), ==, 3);
    drt_document_step(get_document(), -1);
    settle();
    g_assert_cmpuint(get_node_in_row(2), ==, 3);
    sort_by(VERTICES_ID);
    g_assert_cmpuint(get_node_in_row(2), ==, 2);

    gtk_menu_button_popup(find("columns_button"));
    toggle_in(find("column_list"), VERTICES_ID);
    toggle_in(find("column_list"), "sensor");
    gtk_menu_button_popdown(find("columns_button"));
    wait_for_text("table", "sensor");
    g_assert_null(find_text(find("table"), VERTICES_ID));
    close_window();
}

static void test_whole_columns(void)
{
    g_autoptr(Fixture) fixture = write_session();
    open_window();
    open_session(fixture->path);
    GtkColumnView *table = find("table");
    for (int width_px = 1000; width_px > 600; width_px -= 110) {
        gtk_paned_set_position(find_in(find("DrtFramesPane"), "GtkPaned"), width_px);
        drt_test_wait_until(gtk_widget_get_width(GTK_WIDGET(table)) == width_px &&
                            cuts_no_column(table));
    }
    drt_document_show_counter(get_document(), VERTICES_ID, DRT_SHOWN_AS_COLUMN, FALSE);
    drt_test_wait_until(!find_text(table, VERTICES_ID) && cuts_no_column(table));
    close_window();
}

static void test_graphs(void)
{
    g_autoptr(Fixture) fixture = write_session();
    open_window();
    open_session(fixture->path);
    show_page("counters");
    drt_test_wait_until(has_figures("sensor", "Min 10  ·  Mean 50  ·  Max 100"));
    const GArray *gaps = get_graph_track("sensor")->gaps;
    g_assert_cmpuint(gaps->len, ==, 1);
    g_assert_cmpstr(g_array_index(gaps, DrtSpan, 0).detail, ==, "It fell off.");
    g_assert_cmpuint(get_graph_track(VERTICES_ID)->gaps->len, ==, 0);
    drt_document_select_frames(get_document(), (DrtFrameRange){0, 2}, DRT_REVEAL_NOTHING);
    drt_test_wait_until(has_figures("sensor", "Selection:  Min 10  ·  Mean 25  ·  Max 40"));
    drt_document_select_frames(get_document(), (DrtFrameRange){2, 1}, DRT_REVEAL_FIT);
    settle();
    drt_timeline_view_zoom(find("DrtTimelineView"), 0.5);
    drt_test_wait_until(has_figures("sensor", "No values in view"));

    GtkWidget *check = gtk_widget_get_parent(find_text(find("graph_list"), "sensor"));
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(gtk_widget_get_next_sibling(check)), TRUE);
    toggle_in(find("graph_list"), "sensor");
    toggle_in(find("graph_list"), VERTICES_ID);
    toggle_in(find("graph_list"), "pipeline.fragment_invocations");
    wait_for_text("no_graphs", "No Graphs Shown");
    DrtTimeRange range = get_layout().axis.range;
    show_page("frames");
    settle();
    g_assert_nonnull(get_graph_track("sensor"));
    g_assert_null(get_graph_track(VERTICES_ID));
    g_assert_cmpint(get_layout().axis.range.start_ns, ==, range.start_ns);
    g_assert_cmpint(get_layout().axis.range.end_ns, ==, range.end_ns);

    /* Pins last. */
    open_session(fixture->path);
    g_assert_cmpfloat(get_graph_max("sensor"), ==, 100);
    g_settings_reset(drt_preferences_get(), DRT_PINNED_COUNTERS_KEY);

    g_autoptr(Fixture) plain = fixture_new();
    fixture_end_frame(plain, MS, 0, MS);
    fixture_finish(plain);
    open_session(plain->path);
    show_page("counters");
    wait_for_text("no_graphs", "No Counters Recorded");
    close_window();
}

int main(int argc, char **argv)
{
    g_autofree char *config = drt_test_make_folder();
    g_setenv("XDG_CONFIG_HOME", config, TRUE);
    drt_backends_set(&backends);
    driver_init(&argc, &argv);
    g_test_add_func("/counters/tree", test_tree);
    g_test_add_func("/counters/whole-columns", test_whole_columns);
    g_test_add_func("/counters/graphs", test_graphs);
    g_test_add_func("/counters/stable-clocks", test_stable_clocks);
    g_test_add_func("/counters/whole-job", test_whole_job);
    return g_test_run();
}

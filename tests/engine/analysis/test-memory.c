/* Heaps, resources, barriers and targets, on sessions with exact values. */
#include "engine/analysis/barriers.h"
#include "engine/analysis/heaps.h"
#include "engine/analysis/resources.h"
#include "engine/analysis/targets.h"
#include "engine/formats/report.h"
#include "engine/session/copy.h"
#include "engine/session/row-blocks.h"
#include "engine/wire/each.h"
#include "tests/engine/session/fixture.h"

#include <inttypes.h>
#include <math.h>

#define NONE DRT_UNMEASURED
#define BARRIER (DRT_KIND_BARRIER + 1)

/* Sets the first columns, but those that are NONE. */
#define ADD_ROW(fixture, table, id, ...)                                                           \
    add_row(fixture, &(DrtRow){table, id}, (const int64_t[]){__VA_ARGS__},                         \
            sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static void add_row(Fixture *fixture, DrtRow *row, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] != NONE)
            drt_row_set(row, i, values[i]);
    }
    drt_writer_add_row(fixture->writer, STREAM, row);
}

static void name_resource(Fixture *fixture, uint64_t id, const char *name)
{
    DrtRow row = {DRT_TABLE_RESOURCES, id};
    drt_row_set_text(&row, DRT_RESOURCE_NAME, name);
    drt_writer_add_row(fixture->writer, STREAM, &row);
}

static void test_heaps(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    ADD_ROW(fixture, DRT_TABLE_HEAPS, 0, 1000, DRT_HEAP_ON_DEVICE);
    ADD_ROW(fixture, DRT_TABLE_HEAPS, 1, 400, DRT_HEAP_MAPPABLE);
    ADD_ROW(fixture, DRT_TABLE_HEAPS, 99, 1, 0);
    ADD_ROW(fixture, DRT_TABLE_HEAP_SAMPLES, 1, 10, 0, 100, 300, 150, 800);
    ADD_ROW(fixture, DRT_TABLE_HEAP_SAMPLES, 2, 10, 1, 100, 200);
    ADD_ROW(fixture, DRT_TABLE_HEAP_SAMPLES, 3, 20, 0, 200, 200, 250, 200);
    ADD_ROW(fixture, DRT_TABLE_HEAP_SAMPLES, 4, 30, 0, 50, 200, 100, 800);
    ADD_ROW(fixture, DRT_TABLE_HEAP_SAMPLES, 5, 30, 99, 1, 1);
    g_autoptr(DrtHeaps) heaps = drt_heaps_load(fixture_finish(fixture), STREAM, NULL);
    g_assert_cmpuint(heaps->count, ==, 2);

    DrtHeapSummary all = drt_heap_summarise(&heaps->at[0], INT64_MIN, INT64_MAX);
    g_assert_true(all.has_budget);
    g_assert_cmpint(all.peak_allocated_bytes, ==, 300);
    g_assert_cmpfloat(all.fullness, ==, 1.25);
    g_assert_cmpint(all.fullest_ns, ==, 20);
    /* Between two samples the first holds, without its peak. */
    DrtHeapSummary between = drt_heap_summarise(&heaps->at[0], 12, 18);
    g_assert_cmpint(between.peak_allocated_bytes, ==, 100);
    g_assert_cmpint(between.least_limit_bytes, ==, 800);
    g_assert_true(isnan(drt_heap_summarise(&heaps->at[0], 0, 9).fullness));

    DrtHeapSummary own = drt_heap_summarise(&heaps->at[1], INT64_MIN, INT64_MAX);
    g_assert_false(own.has_budget);
    g_assert_cmpint(own.peak_usage_bytes, ==, NONE);
    g_assert_cmpfloat(own.fullness, ==, 0.5);
}

typedef struct {
    int64_t created_ns;
    int64_t destroyed_ns;
    int64_t size_bytes;
} Life;

static bool is_alive(const Life *life, int64_t time_ns)
{
    return life->created_ns <= time_ns &&
           (life->destroyed_ns == NONE || life->destroyed_ns > time_ns);
}

static bool belongs(const Life *life, const DrtResourceQuery *query)
{
    bool at_end = is_alive(life, query->end_ns);
    switch (query->set) {
    case DRT_RESOURCES_ALIVE:
        return at_end;
    case DRT_RESOURCES_CHANGED:
        return at_end != is_alive(life, query->start_ns);
    case DRT_RESOURCES_SHORT_LIVED:
        return !at_end && life->created_ns > query->start_ns && life->created_ns <= query->end_ns;
    default:
        return life->destroyed_ns == NONE;
    }
}

/* Few different times, so that many fall on a span's very edges. */
static void test_sets(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Fixture) fixture = fixture_new();
    Life lives[200];
    for (size_t i = 0; i < G_N_ELEMENTS(lives); i++) {
        int64_t created_ns = (int64_t)i / 8 - 1;
        lives[i] = (Life){created_ns, i % 5 ? created_ns + g_rand_int_range(random, 0, 8) : NONE,
                          g_rand_int_range(random, 1, 100)};
        ADD_ROW(fixture, DRT_TABLE_RESOURCES, i + 1, created_ns, lives[i].destroyed_ns,
                DRT_RESOURCE_BUFFER, lives[i].size_bytes);
    }
    DrtSession *session = fixture_finish(fixture);

    for (int round = 0; round < 200; round++) {
        int64_t start_ns = g_rand_int_range(random, -1, round % 3 ? 25 : 1);
        DrtResourceQuery query = {round % 4, start_ns, start_ns + g_rand_int_range(random, 0, 25),
                                  10};
        g_autoptr(DrtResources) found = drt_resources_load(session, STREAM, &query, NULL);
        uint64_t count = 0, size_bytes = 0, above_last = 0;
        for (const Life *life = lives; life < lives + G_N_ELEMENTS(lives); life++) {
            if (!belongs(life, &query))
                continue;
            count++;
            size_bytes += life->size_bytes;
            above_last += life->size_bytes > found->listed[found->listed_count - 1].size_bytes;
        }
        g_assert_cmpuint(found->count, ==, count);
        g_assert_cmpuint(found->totals[DRT_RESOURCE_BUFFER].size_bytes +
                             found->gone[DRT_RESOURCE_BUFFER].size_bytes,
                         ==, size_bytes);
        g_assert_cmpuint(found->listed_count, ==, MIN(count, 10));
        g_assert_cmpint(found->has_more, ==, count > 10);
        g_assert_cmpuint(above_last, <, MAX(found->listed_count, 1));
        for (uint32_t i = 0; i < found->listed_count; i++)
            g_assert_true(belongs(&lives[found->listed[i].id - 1], &query));
    }
}

static void test_search(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    ADD_ROW(fixture, DRT_TABLE_HEAPS, 0, 1000, 0);
    ADD_ROW(fixture, DRT_TABLE_RESOURCES, 1, -5, NONE, DRT_RESOURCE_ALLOCATION, 900);
    ADD_ROW(fixture, DRT_TABLE_RESOURCES, 2, 1, NONE, DRT_RESOURCE_BUFFER, 20, 0, 1);
    ADD_ROW(fixture, DRT_TABLE_RESOURCES, 3, 1, NONE, DRT_RESOURCE_IMAGE, 10, 0, 1);
    ADD_ROW(fixture, DRT_TABLE_RESOURCES, 4, 1, NONE, 77, 5);
    name_resource(fixture, 3, "Ärger (\033[31m");
    fixture_end_frame(fixture, MS, 0, NONE);
    fixture_end_frame(fixture, MS, 0, NONE);
    DrtSession *session = fixture_finish(fixture);

    DrtResourceQuery query = {DRT_RESOURCES_LEFT, .limit = 1, .search = "äRGER ("};
    g_autoptr(DrtResources) named = drt_resources_load(session, STREAM, &query, NULL);
    g_assert_cmpuint(named->count, ==, 3);
    g_assert_cmpuint(named->listed[0].id, ==, 3);
    g_assert_cmpstr(named->listed[0].parent_title, ==, "Allocation 1");
    g_assert_false(named->has_more);
    g_assert_cmpint(named->fate, ==, DRT_FATE_STILL_ALIVE);

    query =
        (DrtResourceQuery){DRT_RESOURCES_LEFT, .limit = 9, .kinds = 1 << DRT_RESOURCE_ALLOCATION};
    g_autoptr(DrtResources) pools = drt_resources_load(session, STREAM, &query, NULL);
    g_assert_cmpuint(pools->listed_count, ==, 1);
    g_assert_cmpuint(pools->listed[0].contents.size_bytes, ==, 30);
    g_assert_cmpuint(pools->listed[0].created_frame, ==, DRT_NO_FRAME);

    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_autofree char *text = drt_report_to_text(report, session, NULL);
    drt_test_assert_contains(text, "Ärger (\\x1b[31m");
    g_assert_null(strstr(text, "Never freed"));
}

/* They are destroyed in the opposite order, and the gaps between their ids vary. */
static void test_search_many(void)
{
    static const struct {
        const char *text;
        uint32_t count;
        uint64_t largest;
    } cases[] = {
        {" odd ", 10, 361},  {"buffer", 10, 400}, {"FER 14", 1, 144}, {"00", 2, 400},
        {"uniform", 6, 324}, {"d32", 6, 324},     {"absent"},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    DrtRow type = {DRT_TABLE_RESOURCE_TYPES, 1};
    drt_row_set_text(&type, DRT_RESOURCE_TYPE_USAGE, "UNIFORM");
    drt_row_set_text(&type, DRT_RESOURCE_TYPE_FORMAT, "D32_SFLOAT");
    drt_writer_add_row(fixture->writer, STREAM, &type);
    for (int64_t i = 1; i <= 20; i++) {
        ADD_ROW(fixture, DRT_TABLE_RESOURCES, i * i, 1, 100 - i, DRT_RESOURCE_BUFFER, i, NONE, NONE,
                NONE, i % 3 ? NONE : 1);
        if (i % 2)
            name_resource(fixture, i * i, "An Odd one");
    }
    DrtSession *session = fixture_finish(fixture);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DrtResourceQuery query = {.end_ns = 2, .limit = 3, .search = cases[i].text};
        g_autoptr(DrtResources) found = drt_resources_load(session, STREAM, &query, NULL);
        g_assert_cmpuint(found->listed_count, ==, MIN(cases[i].count, 3));
        g_assert_cmpint(found->has_more, ==, cases[i].count > 3);
        g_assert_cmpuint(found->listed_count ? found->listed[0].id : 0, ==, cases[i].largest);
    }
}

/* A submit of passes and barriers, a letter for each: capitals begin a pass of that name, "d" is a
 * draw, and "f" and "n" are a full and a narrow barrier, which take 100 and 10 ns. Each text gets a
 * new id every time. */
static void add_work(Fixture *fixture, const char *plan)
{
    DrtEvent events[32] = {{fixture->boundary_ns, 10000, .kind = DRT_KIND_SUBMIT}};
    DrtEventsMessage message = {QUEUE, fixture->frames, 1, 0, NONE, NONE};
    uint8_t depth = 1;
    for (; *plan; plan++) {
        DrtEvent *event = &events[message.event_count++];
        *event = (DrtEvent){fixture->boundary_ns + INT64_C(200) * message.event_count, 100,
                            .kind = DRT_KIND_DRAW, .depth = depth};
        if (g_ascii_isupper(*plan)) {
            event->kind = DRT_KIND_PASS;
            event->name = fixture_add_string(fixture, (char[]){*plan, 0});
            event->args[DRT_PASS_WIDTH] = 8;
            event->args[DRT_PASS_ATTACHMENTS] = fixture_add_string(fixture, "R8_UNORM, D16_UNORM");
            event->depth = 1;
            depth = 2;
        } else if (*plan != 'd') {
            event->kind = DRT_KIND_BARRIER;
            event->duration_ns = *plan == 'f' ? 100 : 10;
            event->args[DRT_BARRIER_FROM] = fixture_add_string(fixture, "HOST | BOTTOM_OF_PIPE");
            event->args[DRT_BARRIER_TO] =
                fixture_add_string(fixture, *plan == 'f' ? "TOP_OF_PIPE" : "BOTTOM_OF_PIPE");
            event->args[DRT_BARRIER_IMAGES] = 2;
            message.counts.of[DRT_KIND_BARRIER - DRT_KIND_DRAW]++;
        }
        event->command = event->kind + 1;
    }
    drt_writer_add_events(fixture->writer, STREAM, &message, events);
    fixture_end_frame(fixture, MS, 0, 10000);
}

static Fixture *record_work(uint32_t frames)
{
    Fixture *fixture = fixture_new();
    drt_writer_add_command(fixture->writer, STREAM, BARRIER, "Barrier", DRT_BARRIER_SIGNATURE);
    for (uint32_t i = 0; i < frames; i++)
        add_work(fixture, "AdndffBdf");
    fixture_finish(fixture);
    return fixture;
}

static void test_barriers(void)
{
    static const struct {
        const char *place;
        int64_t frame_ns;
        double adjacent;
    } expected[] = {{"Before B", 200, 1}, {"After B", 100, 0}, {"Inside A", 10, 0}};
    g_autoptr(Fixture) fixture = record_work(4);
    g_autoptr(DrtBarriers) barriers =
        drt_barriers_load(fixture->session, STREAM, 0, UINT32_MAX, true, NULL);
    g_assert_cmpuint(barriers->sample.read, ==, 3);
    g_assert_cmpuint(barriers->group_count, ==, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const DrtBarrierGroup *group = &barriers->groups[i];
        g_autofree char *place = drt_barrier_group_dup_place(group);
        g_assert_cmpstr(place, ==, expected[i].place);
        g_assert_cmpint(drt_barriers_get_frame_ns(barriers, &group->sum), ==, expected[i].frame_ns);
        g_assert_cmpfloat(drt_barriers_get_per_frame(barriers, group->sum.adjacent), ==,
                          expected[i].adjacent);
        g_assert_cmpint(group->drains, ==, i < 2);

        g_autoptr(DrtTree) tree =
            drt_tree_load(fixture->session, STREAM, group->longest.frame, DRT_TREE_GPU, NULL);
        g_assert_true(drt_barriers_find(barriers, tree, drt_tree_find(tree, group->longest)) ==
                      group);
    }
    g_assert_cmpfloat(drt_barriers_get_share(barriers, &barriers->draining), ==, 0.03);

    g_autoptr(DrtBarriers) kinds = drt_barriers_load(fixture->session, STREAM, 2, 1, false, NULL);
    g_assert_cmpuint(kinds->group_count, ==, 2);
    g_assert_cmpint(kinds->groups[0].place, ==, DRT_PLACE_ANY);
    g_assert_cmpuint(kinds->groups[0].images, ==, 6);
    g_assert_cmpstr(kinds->groups[1].pass, ==, "A");
}

static void test_sample(void)
{
    g_autoptr(Fixture) fixture = record_work(15000);
    g_autoptr(DrtBarriers) barriers =
        drt_barriers_load(fixture->session, STREAM, 0, UINT32_MAX, true, NULL);
    g_assert_cmpuint(barriers->sample.eligible, ==, 14999);
    g_assert_cmpuint(barriers->sample.read, <, 14999);
    g_assert_cmpint(drt_barriers_get_frame_ns(barriers, &barriers->all), ==, 310);
    g_autofree char *origin = drt_barriers_dup_origin(barriers);
    drt_test_assert_contains(origin, "From a sample of");
}

/* As in a session of format 1. */
static void test_only_formats(void)
{
    g_autoptr(Fixture) fixture = record_work(3);
    g_autoptr(DrtTargets) targets = drt_targets_load(fixture->session, STREAM, 0, UINT32_MAX, NULL);
    g_assert_cmpuint(targets->pass_count, ==, 2);
    g_assert_cmpuint(targets->passes[1].runs, ==, 2);
    g_assert_cmpint(targets->passes[1].frame_ns, ==, 100);
    const DrtAttachments *attachments = targets->passes[1].attachments;
    g_assert_cmpuint(attachments->count, ==, 2);
    g_assert_cmpstr(attachments->at[1].format, ==, "D16_UNORM");
    g_assert_cmpstr(drt_attachment_format_role(&attachments->at[1]).text, ==, "Attachment 1");

    g_autoptr(DrtReport) report = drt_report_new(fixture->session, 0, 0, UINT32_MAX, NULL, NULL);
    g_autofree char *json = drt_report_to_json(report, fixture->session, NULL);
    g_autoptr(JsonNode) root = json_from_string(json, NULL);
    g_assert_true(json_object_get_null_member(json_node_get_object(root), "memory"));
}

static void test_largest(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int64_t id = 1; id <= 100; id++) {
        DrtRow row = {DRT_TABLE_RESOURCES, id};
        drt_row_set(&row, DRT_RESOURCE_CREATED, id);
        drt_row_set(&row, DRT_RESOURCE_KIND, DRT_RESOURCE_BUFFER);
        drt_row_set(&row, DRT_RESOURCE_SIZE, id * 37 % 101);
        drt_writer_add_row(fixture->writer, STREAM, &row);
    }
    const DrtResourceQuery query = {DRT_RESOURCES_LEFT, .limit = 4, .wanted = 99};
    g_autoptr(DrtResources) found =
        drt_resources_load(fixture_finish(fixture), STREAM, &query, NULL);
    g_assert_true(found->has_more && found->count == 100 && found->listed_count == 4);
    g_assert_cmpuint(found->totals[DRT_RESOURCE_BUFFER].size_bytes, ==, 5050);
    g_assert_cmpuint(found->listed[0].id, ==, 99);
    for (int i = 1; i < 4; i++)
        g_assert_cmpint(found->listed[i].size_bytes, ==, 101 - i);
}

static char *dup_answer(DrtSession *session, const DrtResourceQuery *query)
{
    g_autoptr(DrtResources) found = drt_resources_load(session, STREAM, query, NULL);
    GString *text = g_string_new(found->has_more ? "more" : "all");
    for (DrtResourceKind kind = 0; kind < DRT_RESOURCE_KINDS; kind++)
        g_string_append_printf(text, " %" PRIu64 ":%" PRIu64 "-%" PRIu64 ":%" PRIu64,
                               found->totals[kind].count, found->totals[kind].size_bytes,
                               found->gone[kind].count, found->gone[kind].size_bytes);
    DRT_FOR_EACH (const DrtResource, at, found->listed, found->listed_count)
        g_string_append_printf(text, ", %s %d %" PRIu64 " %s", at->title, at->is_gone,
                               at->contents.size_bytes, at->largest_title);
    return g_string_free(text, FALSE);
}

static int64_t maybe(GRand *random, int64_t value)
{
    return g_rand_int_range(random, 0, 8) ? value : NONE;
}

static void add_long_tables(Fixture *fixture)
{
    static const char *const names[] = {"Sky", "Sky", "Ärger", "Terrain"};
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_autofree char *long_name = g_strnfill(200000, 'x');
    DrtRow type = {DRT_TABLE_RESOURCE_TYPES, 2};
    drt_row_set_text(&type, DRT_RESOURCE_TYPE_USAGE, "UNIFORM");
    drt_writer_add_row(fixture->writer, STREAM, &type);
    ADD_ROW(fixture, DRT_TABLE_HEAPS, 0, 1000, 0);
    for (int64_t id = 1; id <= DRT_BLOCKED_ROWS; id++) {
        int64_t created_ns = (id / 1000 - 2) * 400 * MS;
        ADD_ROW(fixture, DRT_TABLE_RESOURCES, id, id % 999 ? created_ns : NONE,
                maybe(random, created_ns + 400 * MS * g_rand_int_range(random, 0, 5)), id % 7,
                maybe(random, id < 5 ? 900 : g_rand_int_range(random, 0, 500)), NONE,
                maybe(random, id % 5), NONE, maybe(random, id % 9));
        if (id % 3)
            name_resource(fixture, id, id % 4000 < 3 ? long_name : names[id % 4]);
        ADD_ROW(fixture, DRT_TABLE_HEAP_SAMPLES, id, maybe(random, id * MS), id % 3 / 2, id, 2 * id,
                maybe(random, 3 * id), maybe(random, INT64_C(1) << 40));
    }
}

static void ask_many(DrtSession *session, GPtrArray *answers)
{
    static const char *const searches[] = {NULL, NULL, "äR", "uniform", "ffer 12", "x", "absent"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 28; round++) {
        int64_t start_ns = 400 * MS * g_rand_int_range(random, -3, 12);
        DrtResourceQuery query = {round % 4, start_ns,
                                  start_ns + 400 * MS * g_rand_int_range(random, 1, 6), 12,
                                  .search = searches[round % G_N_ELEMENTS(searches)]};
        g_ptr_array_add(answers, dup_answer(session, &query));
    }
    g_autoptr(DrtHeaps) heaps = drt_heaps_load(session, STREAM, NULL);
    g_assert_cmpuint(heaps->at->sample_count, >, DRT_BLOCKED_ROWS / 2);
    g_ptr_array_add(answers,
                    g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)heaps->at->samples,
                                                heaps->at->sample_count * sizeof(DrtHeapSample)));
}

static bool has_blocks(DrtSession *session)
{
    drt_session_begin(session);
    bool exist = drt_row_blocks_exist(session, STREAM, DRT_ROWS_OF_RESOURCES) &&
                 drt_row_blocks_exist(session, STREAM, DRT_ROWS_OF_HEAP_SAMPLES);
    g_assert_true(drt_session_end(session, NULL));
    return exist;
}

static void test_blocks(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GPtrArray) from_rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) from_blocks = g_ptr_array_new_with_free_func(g_free);
    add_long_tables(fixture);
    fixture_commit(fixture);
    g_assert_false(has_blocks(fixture_read(fixture)));
    ask_many(fixture->session, from_rows);
    g_assert_true(has_blocks(fixture_finish(fixture)));
    ask_many(fixture->session, from_blocks);
    for (guint i = 0; i < from_rows->len; i++)
        g_assert_cmpstr(from_blocks->pdata[i], ==, from_rows->pdata[i]);

    /* A copy makes its own. */
    g_autofree char *path = drt_test_dup_temp_path("blocks.drawtime");
    g_assert_true(drt_session_save_copy(fixture->session, path, &(DrtCopyOptions){0}, NULL, NULL));
    g_autoptr(DrtSession) copy = drt_session_open(path, NULL);
    g_assert_true(has_blocks(copy));
    g_ptr_array_set_size(from_blocks, 0);
    ask_many(copy, from_blocks);
    for (guint i = 0; i < from_rows->len; i++)
        g_assert_cmpstr(from_blocks->pdata[i], ==, from_rows->pdata[i]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/memory/heaps", test_heaps);
    g_test_add_func("/memory/sets", test_sets);
    g_test_add_func("/memory/search", test_search);
    g_test_add_func("/barriers/groups", test_barriers);
    g_test_add_func("/barriers/sample", test_sample);
    g_test_add_func("/targets/only-formats", test_only_formats);
    g_test_add_func("/memory/blocks", test_blocks);
    g_test_add_func("/memory/largest", test_largest);
    g_test_add_func("/memory/search-many", test_search_many);
    return g_test_run();
}

/* The limits of docs/limits.md that no command reaches cheaply, in a process with little memory
 * and little time. The slow cases need "-m thorough". */
#include "backends/amd/sqtt.h"
#include "engine/analysis/tree.h"
#include "engine/counters/choice.h"
#include "engine/record/sockets.h"
#include "engine/record/trigger-listener.h"
#include "engine/remote/link.h"
#include "engine/session/annotations.h"
#include "engine/session/counter-writer.h"
#include "engine/session/wave-model.h"
#include "engine/wire/attach.h"
#include "tests/backends/sqtt/encoder.h"
#include "tests/backends/sqtt/traces.h"
#include "tests/engine/counters/device.h"
#include "tests/engine/session/fixture.h"
#include "tests/support/sessions.h"

#include <glib-unix.h>
#include <malloc.h>
#include <sqlite3.h>
#include <sys/resource.h>

static void edit(const char *path, const char *sql)
{
    sqlite3 *database;
    sqlite3_open(path, &database);
    g_assert_cmpint(sqlite3_exec(database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(database);
}

static void try_counters_and_gaps(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < 4200; i++) {
        g_autofree char *id = g_strdup_printf("gpu.c%d", i);
        const uint32_t number = drt_writer_add_counter(
            fixture->writer, STREAM,
            &(DrtCounter){id, id, "", "", "Source", .traits.sampling = DRT_SAMPLING_STREAMING});
        g_assert_cmpint(number != 0, ==, i < 4096);
        drt_writer_add_sample(fixture->writer, STREAM, number, 0, MS, 1);
        if (i < 1100)
            drt_writer_add_gap(fixture->writer, STREAM, "Source", i, i + 1, "Why");
    }
    DrtSession *session = fixture_finish(fixture);
    g_assert_cmpint(drt_test_select(session, "SELECT count(*) FROM counters"), ==, 4096);
    g_assert_cmpint(drt_test_select(session, "SELECT count(*) FROM source_gaps"), ==, 1000);
}

static void try_annotations(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_finish(fixture);
    const char *path = fixture->path;
    edit(path, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 99998)"
               " INSERT INTO marks (stream, id, time_ns) SELECT 0, i, i FROM n");
    for (int excess = 0; excess <= 1; excess++) {
        g_autofree char *line = g_strnfill(1024 + excess, 'x');
        g_autofree char *comment = g_strnfill(65536 + excess, 'x');
        g_autoptr(GPtrArray) tags = g_ptr_array_new_null_terminated(0, g_free, TRUE);
        for (int i = 0; i < 64 + excess; i++)
            g_ptr_array_add(tags, g_strdup_printf("%d", i));
        const DrtAnnotations changes[] = {{.title = line},
                                          {.comment = comment},
                                          {.tags = DRT_STRV(line)},
                                          {.tags = (const char *const *)tags->pdata}};
        for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
            g_assert_cmpint(drt_session_annotate(path, &changes[i], NULL), ==, !excess);
        g_assert_cmpint(drt_session_add_mark(path, 0, line, NULL) != 0, ==, !excess);
    }
    g_assert_cmpuint(drt_session_add_mark(path, 0, "The last", NULL), ==, 100000);
    g_assert_cmpuint(drt_session_add_mark(path, 0, "One more", NULL), ==, 0);
}

static void try_output(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree char *line = g_strnfill(1 << 20, 'x');
    for (int i = 0; i < 300; i++)
        drt_writer_add_output(fixture->writer, line, 1 << 20);
    drt_writer_add_output(fixture->writer, "end", 3);
    g_autofree char *kept = drt_session_dup_output(fixture_finish(fixture), NULL);
    g_assert_cmpstr(kept + (1 << 20) - 4, ==, "xend");
}

/* The block past the limit tells, so the others need not be there. */
static void try_frames(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_finish(fixture);
    edit(fixture->path, "INSERT INTO frame_blocks VALUES (1, 131072, '')");
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_session_open(fixture->path, &error));
    drt_test_assert_contains(error->message, "more than 134 million frames");
}

static void try_tree(void)
{
    enum {
        EVENTS = 100000,
        SUBMITS = 81
    };
    g_autoptr(Fixture) fixture = fixture_new();
    g_autofree DrtEvent *events = g_new(DrtEvent, EVENTS);
    for (int64_t start_ns = 0; start_ns < SUBMITS * MS; start_ns += MS) {
        events[0] = (DrtEvent){start_ns, EVENTS, .kind = DRT_KIND_SUBMIT};
        for (int i = 1; i < EVENTS; i++)
            events[i] = (DrtEvent){start_ns + i, 1, .kind = DRT_KIND_DRAW, .depth = 1};
        drt_writer_add_events(
            fixture->writer, STREAM,
            &(DrtEventsMessage){QUEUE, 0, EVENTS, 0, start_ns, start_ns + EVENTS, {{EVENTS - 1}}},
            events);
    }
    fixture_end_frame(fixture, SUBMITS * MS, 0, SUBMITS * MS);
    DrtSession *session = fixture_finish(fixture);
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_tree_load(session, STREAM, 0, DRT_TREE_GPU, &error));
    drt_test_assert_contains(error->message, "more than 8000000 events");
    g_autoptr(DrtTimeline) timeline =
        drt_timeline_query(session, &(DrtTimelineQuery){STREAM, 0, SUBMITS * MS, 1000}, NULL);
    g_assert_nonnull(find_slice(timeline->tracks, 0, (SUBMITS - 1) * MS, MS / 2));
}

static void assert_trace(Encoder *encoder, const char *note, const char *sql, int64_t count)
{
    g_autoptr(GBytes) stream = encoder_finish(encoder);
    g_autofree char *path = drt_test_dup_temp_path("trace");
    write_trace(path, &stream, 1, 0);
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    drt_test_assert_contains(drt_session_get_info(session)->notes->text, note);
    g_assert_cmpint(drt_test_select(session, sql), ==, count);
}

static void try_waves(void)
{
    Encoder encoder = encoder_begin(DRT_SQTT_RDNA3, (Place){0});
    for (int64_t i = 0; i <= DRT_MAX_ENGINE_WAVES; i++) {
        encode_start(&encoder, 2 * i, (Place){0}, 32);
        encode_end(&encoder, 2 * i + 1, (Place){0});
    }
    assert_trace(&encoder, "Only the first 16777216 waves", "SELECT waves FROM wave_engines",
                 1 << 24);
}

static void try_instructions(void)
{
    Encoder encoder = encoder_begin(DRT_SQTT_RDNA3, (Place){0});
    encode_start(&encoder, 0, (Place){0}, 32);
    for (int64_t i = 0; i < DRT_MAX_WAVE_INSTRUCTIONS + 5; i++)
        encode_vector(&encoder, i, 0);
    encode_end(&encoder, encoder.time + 1, (Place){0});
    assert_trace(&encoder, "Left out: 5.", "SELECT waves FROM wave_engines", 1);
}

static void try_markers(void)
{
    Encoder encoder = encoder_begin(DRT_SQTT_RDNA3, (Place){0});
    for (uint32_t i = 0; i <= DRT_MAX_MARKERS; i++)
        ENCODE_MARKER(&encoder, i, 0, 0, 0, i);
    assert_trace(&encoder, "Only the first 1048576 markers", "SELECT count(*) FROM wave_markers",
                 1 << 20);
}

/* A header alone, on a link that then stays silent. */
static DrtLinkResult claim(DrtLinkType type, uint64_t size_bytes)
{
    const uint64_t header[] = {(uint64_t)type << 32 | 0x4c545244, size_bytes};
    int fds[2];
    g_assert_true(g_unix_open_pipe(fds, FD_CLOEXEC, NULL));
    DrtLink *link = drt_link_new(fds[0], fds[1], header, sizeof header);
    const DrtLinkResult result = drt_link_receive(link, &type, &(GVariant *){NULL});
    drt_link_free(link);
    return result;
}

static void try_link(void)
{
    g_assert_cmpint(claim(DRT_LINK_CHANGES, 256 << 20), ==, DRT_LINK_GOT_NOTHING);
    g_assert_cmpint(claim(DRT_LINK_CHANGES, (256 << 20) + 1), ==, DRT_LINK_GOT_NONSENSE);
    g_assert_cmpint(claim(DRT_LINK_NOTE, 16 << 20), ==, DRT_LINK_GOT_NOTHING);
    g_assert_cmpint(claim(DRT_LINK_NOTE, (16 << 20) + 1), ==, DRT_LINK_GOT_NONSENSE);
}

static bool is_closed(int fd)
{
    return recv(fd, &(char){0}, 1, 0) == 0;
}

/* Of one silent caller too many, the first alone is turned away. */
static void call_silently(const char *prefix, int limit)
{
    g_auto(GStrv) names = NULL;
    drt_test_wait_until((g_strfreev(names), names = drt_list_sockets(prefix), *names));
    g_autofree int *fds = g_new(int, limit + 1);
    for (int i = 0; i <= limit; i++)
        g_assert_no_errno(fds[i] = drt_connect_to(*names, &(struct ucred){0}));
    drt_test_wait_until(is_closed(fds[0]));
    g_assert_false(is_closed(fds[1]));
}

static void try_trigger(void)
{
    DrtTriggerListener *listener = drt_trigger_listener_new(NULL, NULL);
    call_silently("drawtime-trigger/", 64);
    drt_trigger_listener_free(listener);
}

static void try_door(void)
{
    g_autofree char *program = drt_test_dup_built_path("tests/limits/greedy-program");
    g_autoptr(DrtTestRun) run = drt_test_start(DRT_STRV(program, "rest", "0"), NULL);
    call_silently(DRT_AGENT_SOCKET_PREFIX, 8);
    g_subprocess_force_exit(run->process);
    drt_test_finish(run);
}

static void add_instances(DrtCatalogue *catalogue, int count)
{
    for (int i = 0; i < count; i++) {
        g_autofree char *id = g_strdup_printf("t.core.%d", i);
        device_add(catalogue, id, DRT_UNIT_COUNT, DRT_SAMPLING_DISCRETE);
    }
    g_assert_true(drt_catalogue_compile(catalogue));
}

/* A sum that left some out would be a wrong number. */
static void try_instances(void)
{
    for (int excess = 0; excess <= 1; excess++) {
        g_autoptr(DrtCatalogue) catalogue = device_new("[all]\nformula = sum(t.core.*)");
        add_instances(catalogue, 512 + excess);
        g_assert_cmpint(device_get(catalogue, "all")->unavailable != NULL, ==, excess);
    }
}

static void try_sets_in_sets(void)
{
    g_autoptr(GString) text = g_string_new("[set s1023]\ncounters = t.a\n");
    for (int i = 0; i < 1023; i++)
        g_string_append_printf(text, "[set s%d]\ncounters = s%d\n", i, i + 1);
    g_autoptr(DrtCatalogue) catalogue = device_new(text->str);
    g_autofree char *ids = drt_choice_expand_blindly(catalogue, "s0");
    g_assert_cmpstr(ids, ==, "t.a");
}

typedef struct {
    const char *path;
    void (*try)(void);
    rlim_t memory_mib;
    rlim_t cpu_s;
} Trial;

static const Trial trials[] = {
    {"/quick/counters-and-gaps", try_counters_and_gaps, 256, 5},
    {"/quick/annotations", try_annotations, 256, 5},
    {"/quick/output", try_output, 256, 5},
    {"/quick/frames", try_frames, 256, 3},
    {"/quick/link", try_link, 256, 3},
    {"/quick/trigger", try_trigger, 256, 3},
    {"/quick/door", try_door, 256, 3},
    {"/quick/instances", try_instances, 256, 3},
    {"/quick/sets-in-sets", try_sets_in_sets, 256, 3},
    {"/slow/tree", try_tree, 256, 10},
    {"/slow/waves", try_waves, 1024, 30},
    {"/slow/instructions", try_instructions, 256, 10},
    {"/slow/markers", try_markers, 256, 20},
};

static void set_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    g_assert_no_errno(getrlimit(resource, &limit));
    limit.rlim_cur = MIN(limit.rlim_max, most);
    g_assert_no_errno(setrlimit(resource, &limit));
}

static void run_trial(gconstpointer data)
{
    const Trial *trial = data;
    set_limit(RLIMIT_AS, trial->memory_mib << 20);
    set_limit(RLIMIT_CPU, clock() / CLOCKS_PER_SEC + 1 + trial->cpu_s);
    trial->try();
}

int main(int argc, char **argv)
{
    mallopt(M_ARENA_MAX, 1);
    enter_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        if (g_test_thorough() || g_str_has_prefix(trials[i].path, "/quick/"))
            g_test_add_data_func(trials[i].path, &trials[i], run_trial);
    }
    return g_test_run();
}

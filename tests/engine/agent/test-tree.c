/* Records seeded random command buffers against a simulated GPU, on which each command has a known
 * cost, and checks every time in the resulting tree against that. */
#include "engine/agent/tree.h"

#include <glib.h>

#define COMMAND DRT_COMMAND_FIRST_OWN
#define EDGE (DRT_COMMAND_FIRST_OWN + 1)
#define EDGE_NS 7
#define START_NS 1000

typedef struct {
    DrtRecording base;
    GArray *ticks;
} Recording;

typedef struct {
    GRand *rand;
    DrtRecordingOptions options;
    int64_t now_ns;
    bool forbids_timestamps;
    bool is_suspended;
    DrtCounts counts;
    int label_count;
    GHashTable *label_costs; /* of the work while each was open */
    GPtrArray *label_stack;
} Gpu;

static Gpu gpu;

static uint32_t write_timestamp(DrtRecording *base)
{
    GArray *ticks = ((Recording *)base)->ticks;
    g_assert_false(gpu.forbids_timestamps);
    g_assert_false(gpu.is_suspended);
    g_array_append_val(ticks, gpu.now_ns);
    return ticks->len - 1;
}

static void free_recording(DrtRecording *base)
{
    g_array_unref(((Recording *)base)->ticks);
    g_free(base);
}

static DrtRecording *begin(DrtRecordingOptions options)
{
    static const DrtRecordingClass class = {write_timestamp, .free = free_recording};
    Recording *recording = g_new0(Recording, 1);
    drt_recording_init(&recording->base, &class);
    recording->ticks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    drt_recording_begin(&recording->base, options, 1);
    return &recording->base;
}

static bool one_in(int n)
{
    return g_rand_int_range(gpu.rand, 0, n) == 0;
}

static void add_command(DrtRecording *recording, DrtKind kind)
{
    uint32_t cost_ns = g_rand_int_range(gpu.rand, 10, 1000);
    bool has_pipeline = kind == DRT_KIND_DRAW || kind == DRT_KIND_DISPATCH;
    DrtRecord *record = drt_recording_begin_command(recording, COMMAND, kind,
                                                    has_pipeline ? kind * 2 + one_in(3) : 0);
    gpu.now_ns += cost_ns;
    gpu.counts.of[kind - DRT_KIND_DRAW]++;
    for (guint i = 0; i < gpu.label_stack->len; i++)
        *(int64_t *)gpu.label_stack->pdata[i] += cost_ns;
    if (record) {
        record->args[0] = cost_ns;
        drt_recording_end_command(recording, record);
    }
}

static void begin_label(DrtRecording *recording)
{
    char *text = g_strdup_printf("Label %d", gpu.label_count++);
    int64_t *cost_ns = g_new0(int64_t, 1);
    g_hash_table_insert(gpu.label_costs, text, cost_ns);
    g_ptr_array_add(gpu.label_stack, cost_ns);
    drt_recording_begin_label(recording, text, false);
}

static void end_label(DrtRecording *recording)
{
    drt_recording_end_label(recording, false);
    g_ptr_array_set_size(gpu.label_stack, (int)gpu.label_stack->len - 1);
}

static void add_pass(DrtRecording *recording, bool resumes, bool suspends, int nesting);
static void add_secondary(DrtRecording *recording, bool is_in_pass, int nesting);

/* Labels begin and end anywhere, but a secondary's are its own. */
static void add_steps(DrtRecording *recording, bool is_in_pass, int nesting, guint label_floor)
{
    static const DrtKind outside[] = {DRT_KIND_DISPATCH, DRT_KIND_TRANSFER, DRT_KIND_BARRIER};
    for (int steps = g_rand_int_range(gpu.rand, 0, 9); steps > 0; steps--) {
        if (one_in(5) && gpu.label_stack->len < 10)
            begin_label(recording);
        else if (one_in(4) && gpu.label_stack->len > label_floor)
            end_label(recording);
        else if (one_in(8) && nesting < 2)
            add_secondary(recording, is_in_pass, nesting + 1);
        else if (one_in(4) && !is_in_pass && !nesting)
            add_pass(recording, false, false, nesting);
        else
            add_command(recording,
                        is_in_pass ? DRT_KIND_DRAW : outside[g_rand_int_range(gpu.rand, 0, 3)]);
    }
}

/* The simulated GPU runs things as they are recorded, so a secondary is recorded after its parent
 * has set its own marks, and must be known to have work before that. */
static void add_secondary(DrtRecording *recording, bool is_in_pass, int nesting)
{
    DrtRecordingOptions options = gpu.options;
    options.inherits_pass = is_in_pass;
    bool forbade = gpu.forbids_timestamps;
    int64_t start_ns = gpu.now_ns;
    guint label_floor = gpu.label_stack->len;

    gpu.forbids_timestamps = is_in_pass && options.is_tiled;
    DrtRecording *secondary = begin(options);
    add_command(secondary, is_in_pass ? DRT_KIND_DRAW : DRT_KIND_DISPATCH);
    add_steps(secondary, is_in_pass, nesting, label_floor);
    while (gpu.label_stack->len > label_floor)
        end_label(secondary);
    drt_recording_end(secondary);
    gpu.forbids_timestamps = forbade;

    int64_t end_ns = gpu.now_ns;
    gpu.now_ns = start_ns;
    bool is_timed = drt_recording_times_secondary(recording, secondary);
    drt_recording_execute(recording, secondary);
    gpu.now_ns = end_ns;
    if (is_timed)
        drt_recording_end_execute(recording);
    drt_recording_unref(secondary);
}

static void add_pass(DrtRecording *recording, bool resumes, bool suspends, int nesting)
{
    DrtPassInfo pass = {EDGE, resumes, suspends};
    bool only_secondaries = one_in(4);
    drt_recording_before_pass(recording, &pass);
    gpu.now_ns += resumes ? 0 : EDGE_NS;
    gpu.is_suspended = false;
    gpu.forbids_timestamps = only_secondaries || gpu.options.is_tiled;
    drt_recording_enter_pass(recording, &pass, only_secondaries);
    if (only_secondaries)
        add_secondary(recording, true, nesting + 1);
    else
        add_steps(recording, true, nesting, 0);
    drt_recording_leave_pass(recording);
    gpu.now_ns += suspends ? 0 : EDGE_NS;
    gpu.is_suspended = suspends;
    gpu.forbids_timestamps = false;
    drt_recording_after_pass(recording, EDGE);
}

static void add_primaries(DrtSubmission *submission)
{
    for (int left = 3; left > 0; left--) {
        DrtRecording *recording = begin(gpu.options);
        if (gpu.is_suspended)
            add_pass(recording, true, false, 0);
        add_steps(recording, false, 0, 0);
        if (left > 1 && one_in(3))
            add_pass(recording, false, true, 0);
        drt_recording_end(recording);
        g_assert_true(drt_submission_add(submission, recording));
        drt_recording_unref(recording);
        gpu.now_ns += gpu.is_suspended ? 0 : 50;
    }
}

static GArray *gather_ticks(DrtSubmission *submission)
{
    GArray *ticks = g_array_new(FALSE, TRUE, sizeof(int64_t));
    g_array_set_size(ticks, DRT_TICK_FIRST_PART);
    for (size_t i = 0; i < submission->parts.count; i++) {
        const GArray *own = ((Recording *)submission->parts.at[i].recording)->ticks;
        submission->parts.at[i].first_tick = ticks->len;
        g_array_append_vals(ticks, own->data, own->len);
    }
    submission->ticks = (const uint64_t *)ticks->data;
    return ticks;
}

static void check_nesting(const DrtTree *tree)
{
    int64_t ends_ns[DRT_MAX_DEPTH] = {0};
    const DrtEvent *path[DRT_MAX_DEPTH];
    for (size_t i = 0; i < tree->events.count; i++) {
        const DrtEvent *event = &tree->events.at[i];
        g_assert_cmpint(event->depth, <=, i ? event[-1].depth + 1 : 0);
        path[event->depth] = event;
        if (event->start_ns == DRT_UNMEASURED) {
            g_assert_cmpint(event->duration_ns, ==, DRT_UNMEASURED);
            continue;
        }
        g_assert_cmpint(event->duration_ns, >=, 0);
        g_assert_cmpint(event->start_ns, >=, ends_ns[event->depth]);
        ends_ns[event->depth] = event->start_ns + event->duration_ns;
        for (int depth = 0; depth < event->depth; depth++) {
            if (path[depth]->start_ns == DRT_UNMEASURED)
                continue;
            g_assert_cmpint(event->start_ns, >=, path[depth]->start_ns);
            g_assert_cmpint(ends_ns[event->depth], <=, ends_ns[depth]);
        }
    }
}

static DrtMode finest_mode_without(DrtKind kind)
{
    static const DrtMode modes[] = {
        [DRT_KIND_SUBMIT] = DRT_LEVEL_COUNT,       [DRT_KIND_COMMAND_BUFFER] = DRT_MODE_SUBMIT,
        [DRT_KIND_LABEL] = DRT_MODE_COMMANDBUFFER, [DRT_KIND_PASS] = DRT_MODE_COMMANDBUFFER,
        [DRT_KIND_PIPELINE] = DRT_MODE_RENDERPASS,
    };
    return drt_kind_is_command(kind) ? DRT_MODE_PIPELINE : modes[kind];
}

static void check_times(const DrtTree *tree)
{
    uint32_t commands = 0;
    for (size_t i = 0; i < tree->events.count; i++) {
        const DrtEvent *event = &tree->events.at[i];
        bool is_measured = event->duration_ns != DRT_UNMEASURED;
        if (event->command == EDGE) {
            g_assert_true(!is_measured || event->duration_ns == EDGE_NS);
            continue;
        }
        g_assert_cmpint(gpu.options.level, <, finest_mode_without(event->kind));
        if (event->kind == DRT_KIND_LABEL) {
            int64_t *cost_ns = g_hash_table_lookup(
                gpu.label_costs, drt_strings_get_text(tree->strings, event->name));
            *cost_ns -= is_measured ? event->duration_ns : 0;
        } else if (!gpu.options.is_tiled && event->kind != DRT_KIND_COMMAND_BUFFER &&
                   event->kind != DRT_KIND_PASS) {
            g_assert_true(is_measured);
        }
        if (event->command == COMMAND && is_measured)
            g_assert_cmpint(event->duration_ns, ==, event->args[0]);
        commands += event->command == COMMAND;
    }
    if (gpu.options.level == DRT_MODE_DRAWCALL)
        g_assert_cmpuint(commands, ==, drt_counts_total(&gpu.counts));

    /* A label's pieces hold its work, and beyond that only whole loads and stores. */
    GHashTableIter iter;
    int64_t *left_ns;
    g_hash_table_iter_init(&iter, gpu.label_costs);
    while (gpu.options.level <= DRT_MODE_PIPELINE && !gpu.options.is_tiled &&
           g_hash_table_iter_next(&iter, NULL, (gpointer *)&left_ns)) {
        g_assert_cmpint(*left_ns, <=, 0);
        g_assert_cmpint(*left_ns % EDGE_NS, ==, 0);
    }
}

static void run_seed(DrtMode level, guint32 seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GHashTable) costs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    gpu = (Gpu){rand,
                {level, .times_edges = seed % 2, .is_tiled = seed % 5 == 0},
                START_NS,
                .label_costs = costs,
                .label_stack = stack};
    DrtSubmission submission = {.level = level};
    add_primaries(&submission);
    g_autoptr(GArray) ticks = gather_ticks(&submission);

    DrtConnection connection = {.fd = -1};
    DrtStrings strings = {&connection};
    DrtTree tree = {&strings};
    DrtLabels labels = {0};
    DrtClock clock;
    drt_clock_init(&clock, 1, 64);
    DrtGpuSpan span = {START_NS, gpu.now_ns - START_NS, START_NS, gpu.now_ns};
    g_assert_true(drt_tree_build(&tree, &submission, &labels, &clock, &span));

    DrtCounts counts = drt_submission_count_commands(&submission);
    g_assert_cmpmem(&counts, sizeof counts, &gpu.counts, sizeof counts);
    g_assert_cmpuint(labels.count, ==, stack->len);
    if (level >= DRT_MODE_SUBMIT)
        g_assert_cmpuint(ticks->len, ==, DRT_TICK_FIRST_PART);
    check_nesting(&tree);
    check_times(&tree);

    drt_labels_clear(&labels);
    drt_tree_finish(&tree);
    drt_strings_finish(&strings);
    drt_submission_finish(&submission);
}

static void test_random(gconstpointer level)
{
    for (guint32 seed = 1; seed <= 2000; seed++)
        run_seed(GPOINTER_TO_INT(level), seed);
}

static void test_one_timestamp_a_draw(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    gpu = (Gpu){rand, .label_stack = stack};
    DrtRecording *recording = begin(gpu.options);
    DrtPassInfo pass = {EDGE};
    drt_recording_before_pass(recording, &pass);
    drt_recording_enter_pass(recording, &pass, false);
    for (int i = 0; i < 1000; i++) {
        drt_recording_begin_label(recording, "Object", false);
        add_command(recording, DRT_KIND_DRAW);
        drt_recording_end_label(recording, false);
    }
    drt_recording_leave_pass(recording);
    drt_recording_after_pass(recording, EDGE);
    drt_recording_end(recording);
    /* The start, and the ends of the load and the store. */
    g_assert_cmpuint(((Recording *)recording)->ticks->len, ==, 1000 + 3);
    drt_recording_unref(recording);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (DrtMode level = 0; level < DRT_LEVEL_COUNT; level++) {
        g_autofree char *path = g_strconcat("/tree/random/", drt_mode_name(level), NULL);
        g_test_add_data_func(path, GINT_TO_POINTER(level), test_random);
    }
    g_test_add_func("/tree/one-timestamp-a-draw", test_one_timestamp_a_draw);
    return g_test_run();
}

#include "tests/backends/counters/counted.h"

#include <math.h>

void counted_init(int *argc, char ***argv)
{
    g_setenv(SIZED_DRAWS, "1", TRUE);
    takes_init(argc, argv);
}

Take *counted_start(const Case *self, const Scene *scene, DrtMode mode)
{
    Take *take = take_new(scene, mode);
    g_autofree char *drawtime = dup_built_path("app/drawtime");
    g_auto(GStrv) workload = scene_dup_argv(scene, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, drawtime, "record", "-o", take->path, "--mode",
                            drt_mode_name(mode), "--counters", self->counters, "--", NULL);
    g_strv_builder_addv(builder, (const char **)workload);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) environment = scene_dup_environment(scene);
    take->run = drt_test_start((const char *const *)argv, (const char *const *)environment);
    return take;
}

static DrtCounters *get_counters(const Take *take)
{
    static DrtCounters *counters;
    static char *path;
    if (g_strcmp0(path, take->path) != 0) {
        g_clear_pointer(&counters, drt_counters_unref);
        counters = drt_counters_load(take->session, take->stream->id, NULL, NULL);
        g_free(path);
        path = g_strdup(take->path);
    }
    return counters;
}

DrtTreeCounters *counted_load(const Take *take, const DrtTree *tree, const char *id)
{
    DrtCounters *counters = get_counters(take);
    uint32_t counter = drt_catalogue_find_id(counters->catalogue, id);
    if (counter == DRT_NO_COUNTER)
        g_error("%s: the session has no counter %s, after:\n%s", take->scene->name, id,
                take->run->err);
    return drt_tree_counters_load(take->session, counters, (DrtTree *)tree, &counter, 1, NULL);
}

double counted_get_own(const DrtTreeCounters *values, uint32_t node)
{
    const DrtCounterColumn *column = values->columns;
    return !column->value_frames || column->value_frames[node].first == values->tree->frame.number
               ? column->values[node]
               : NAN;
}

void check_lock(const Take *take)
{
    const GArray *changes = script_get_values(take->script, "lock");
    EXPECT_EQUAL(take, changes->len % 2, 0);
    for (guint i = 0; i < changes->len; i++)
        EXPECT_EQUAL(take, g_array_index(changes, gint64, i), i % 2 == 0);
}

/* An export has what was measured in each row's own frame. */
static void check_export(const Take *take, const DrtTestCsv *csv, const char *id)
{
    guint row = 0;
    for (guint i = 0; i < take->trees->len; i++) {
        g_autoptr(DrtTreeCounters) values = counted_load(take, take->trees->pdata[i], id);
        for (uint32_t node = 0; node < values->tree->node_count; node++) {
            const char *cell = drt_test_csv_get(csv, row++, id);
            double value = counted_get_own(values, node);
            EXPECT(take,
                   *cell ? fabs(g_ascii_strtod(cell, NULL) - value) <= 1e-9 * fabs(value)
                         : isnan(value),
                   "row %u of the export has \"%s\" for %s, not %g", row, cell, id, value);
        }
    }
}

static void check_take(const Case *self, const Take *take, const Take *finest, const Take *bare)
{
    check_unharmed(take, bare);
    EXPECT_EQUAL(take, take->stream->dropped_events, 0);
    if (take == finest)
        check_session(take);
    for (guint i = 0; i < MIN(take->trees->len, finest->trees->len); i++) {
        const DrtTree *tree = take->trees->pdata[i], *twin = finest->trees->pdata[i];
        EXPECT_EQUAL(take, tree->frame.time.gpu_busy_ns == DRT_UNMEASURED,
                     twin->frame.time.gpu_busy_ns == DRT_UNMEASURED);
    }
    g_autoptr(DrtTestRun) run =
        take == finest ? take_run_verb(take, DRT_STRV("export", "--format", "csv")) : NULL;
    g_autoptr(DrtTestCsv) csv = run ? drt_test_csv_parse(run->out) : NULL;
    g_auto(GStrv) ids = g_strsplit(self->counters, ",", -1);
    for (char **id = ids; *id; id++) {
        check_values(self, take, finest, *id);
        if (csv)
            check_export(take, csv, *id);
    }
}

Take *check_case(const Case *self, bool is_thorough)
{
    g_autoptr(Take) bare = take_play(&self->scene, BARE);
    if (!bare)
        return NULL;
    Scene as_gpu = self->scene;
    as_gpu.environment[g_strv_length((char **)as_gpu.environment)] = AS_GPU;

    is_thorough = g_test_thorough() || (is_thorough && !IS_SANITIZED);
    int other_mode = 1 + g_str_hash(g_test_get_path()) % (DRT_LEVEL_COUNT - 1);
    g_autoptr(Take) finest = counted_start(self, &self->scene, DRT_MODE_DRAWCALL);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)take_free);
    for (int mode = 0; mode < DRT_LEVEL_COUNT; mode++) {
        if (is_thorough && mode != DRT_MODE_DRAWCALL)
            g_ptr_array_add(others, counted_start(self, &self->scene, mode));
        if (is_thorough || mode == other_mode)
            g_ptr_array_add(others, counted_start(self, &as_gpu, mode));
    }

    bool has_finest = take_finish(finest);
    if (has_finest)
        check_take(self, finest, finest, bare);
    for (guint i = 0; i < others->len; i++) {
        if (take_finish(others->pdata[i]) && has_finest)
            check_take(self, others->pdata[i], finest, bare);
    }
    return has_finest ? g_steal_pointer(&finest) : NULL;
}

JsonObject *counted_list(const Scene *scene, const char *request)
{
    g_autofree char *drawtime = dup_built_path("app/drawtime");
    g_auto(GStrv) environment = scene_dup_environment(scene);
    g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV(drawtime, "counters", "--json", request),
                                             (const char *const *)environment);
    drt_test_assert_status(run, 0);
    g_autoptr(JsonNode) root = json_from_string(run->out, NULL);
    JsonArray *devices = json_object_get_array_member(json_node_get_object(root), "devices");
    return json_object_ref(json_array_get_object_element(devices, 0));
}

char *counted_describe(JsonObject *device, const char *id)
{
    JsonArray *counters = json_object_get_array_member(device, "counters");
    for (guint i = 0; i < json_array_get_length(counters); i++) {
        JsonObject *counter = json_array_get_object_element(counters, i);
        if (g_str_equal(json_object_get_string_member(counter, "id"), id))
            return g_strjoin(" ", json_object_get_string_member(counter, "unit"),
                             json_object_get_string_member(counter, "type"),
                             json_object_get_string_member(counter, "aggregation"), NULL);
    }
    return g_strconcat("no ", id, NULL);
}

#include "tests/backends/vulkan/take.h"

#include <vulkan/vulkan.h>

#define EXIT_UNSUPPORTED 77
#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define TEST_LAYER "VK_LAYER_DRAWTIME_faults"
/* An older one passes newer commands on without unwrapping their handles. */
#define RECENT_VALIDATION_VERSION VK_MAKE_API_VERSION(0, 1, 3, 296)
#define MAX_FAILURES_SHOWN 12

static uint32_t validation_version; /* 0 if there is no such layer */

/* ThreadSanitizer cannot see GLib's locks, so it keeps quiet about these tests and the recorder. It
 * is there for the workload and the agent in it, which scene_dup_argv() gives their own options. */
#define QUIET_TSAN "report_bugs=0"
static char *workload_tsan_options;

const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return QUIET_TSAN;
}

char *dup_built_path(const char *relative_path)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(self, "../../../..", relative_path, NULL);
    return g_canonicalize_filename(path, NULL);
}

/* Old loaders stack layers in the order in which they find them, so the test layer comes last. */
static void set_layer_path(void)
{
    g_autoptr(GString) path = g_string_new(g_getenv("VK_LAYER_PATH"));
    if (path->len == 0) {
        for (const char *const *data = g_get_system_data_dirs(); *data; data++)
            g_string_append_printf(path, "%s%s/vulkan/explicit_layer.d", path->len ? ":" : "",
                                   *data);
    }
    g_autofree char *faults = dup_built_path("tests/backends/vulkan/faults");
    g_string_append_printf(path, ":%s", faults);
    g_setenv("VK_LAYER_PATH", path->str, TRUE);
}

void takes_init(int *argc, char ***argv)
{
    const char *driver = g_getenv("DRT_TEST_ICD");
    if (driver) {
        g_setenv("VK_ICD_FILENAMES", driver, TRUE);
        g_setenv("VK_DRIVER_FILES", driver, TRUE);
    }
    set_layer_path();
    workload_tsan_options = g_strconcat("TSAN_OPTIONS=", g_getenv("TSAN_OPTIONS"), NULL);
    g_setenv("TSAN_OPTIONS", QUIET_TSAN, TRUE);
    /* Or the driver compiles every shader again for each take. */
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    g_test_init(argc, argv, NULL);
    g_test_set_nonfatal_assertions();

    VkLayerProperties layers[64];
    uint32_t count = G_N_ELEMENTS(layers);
    g_assert_cmpint(vkEnumerateInstanceLayerProperties(&count, layers), ==, VK_SUCCESS);
    for (uint32_t i = 0; i < count; i++) {
        /* Under a sanitizer it is most of the time taken, and its locks would hide races. */
        if (g_str_equal(layers[i].layerName, VALIDATION_LAYER) && !IS_SANITIZED)
            validation_version = layers[i].specVersion;
    }
}

void add_scenes(const char *group, const void *array, size_t count, size_t element_bytes,
                GTestDataFunc test)
{
    for (size_t i = 0; i < count; i++) {
        const Scene *scene = (const void *)((const char *)array + i * element_bytes);
        g_autofree char *path =
            g_strdup_printf("/%s/%s", group, scene->test_name ? scene->test_name : scene->name);
        g_test_add_data_func(path, scene, test);
    }
}

bool scene_is_validated(const Scene *scene)
{
    return !(scene->flags & SCENE_NO_VALIDATION) &&
           validation_version >= (scene->flags & SCENE_RECENT ? RECENT_VALIDATION_VERSION : 1);
}

GStrv scene_dup_environment(const Scene *scene)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool has_faults = scene->flags & SCENE_TEST_LAYER;
    for (const char *const *variable = scene->environment; *variable; variable++) {
        g_strv_builder_add(builder, *variable);
        has_faults |= g_str_has_prefix(*variable, "DRT_FAULT_");
    }
    g_autofree char *layers =
        g_strconcat("VK_INSTANCE_LAYERS=", scene_is_validated(scene) ? VALIDATION_LAYER ":" : "",
                    has_faults ? TEST_LAYER : "", NULL);
    g_strv_builder_add_many(builder, layers,
                            "VK_LAYER_ENABLES="
                            "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
                            "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
                            NULL);
    return g_strv_builder_end(builder);
}

GStrv scene_dup_argv(const Scene *scene, const char *gate_folder)
{
    g_autofree char *workload = dup_built_path("tests/workloads/workload");
    return g_strdupv(
        (char **)DRT_STRV("env", workload_tsan_options, workload, scene->name, gate_folder));
}

Take *take_new(const Scene *scene, int mode)
{
    Take *take = g_new0(Take, 1);
    take->scene = scene;
    take->mode = mode;
    take->folder = drt_test_make_folder();
    take->path = g_build_filename(take->folder, "take" DRT_SESSION_SUFFIX, NULL);
    return take;
}

/* The scene, after a command that may have no words. */
static void start_under(Take *take, GStrvBuilder *command, bool has_gates)
{
    g_auto(GStrv) workload = scene_dup_argv(take->scene, has_gates ? take->folder : NULL);
    g_strv_builder_addv(command, (const char **)workload);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(GStrv) environment = scene_dup_environment(take->scene);
    take->run = drt_test_start((const char *const *)argv, (const char *const *)environment);
}

Take *take_start(const Scene *scene, int mode, bool has_gates)
{
    Take *take = take_new(scene, mode);
    g_autofree char *drawtime = dup_built_path("app/drawtime");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    if (mode != BARE)
        g_strv_builder_add_many(command, drawtime, "record", "-o", take->path, "--mode",
                                drt_mode_name(mode), "--", NULL);
    start_under(take, command, has_gates);
    return take;
}

Take *take_start_dormant(const Scene *scene, const char *option)
{
    Take *take = take_new(scene, DRT_MODE_AUTO);
    g_autofree char *drawtime = dup_built_path("app/drawtime");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, drawtime, "run", option, NULL);
    g_strv_builder_add(command, "--");
    start_under(take, command, true);
    return take;
}

static bool has_stream(const char *path)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    return session && drt_session_get_info(session)->stream_count > 0;
}

bool take_attach_at(Take *take, const char *gate)
{
    g_autofree char *line = g_strconcat("gate\t", gate, NULL);
    script_free(take_wait_for(take, line));
    g_autofree char *drawtime = dup_built_path("app/drawtime");
    g_autofree char *pid = g_strdup_printf("%d", take->run->pid);
    g_autoptr(DrtTestRun) recorder =
        drt_test_start(DRT_STRV(drawtime, "attach", pid, "-o", take->path), NULL);
    drt_test_wait_until(has_stream(take->path));
    take_open_gate(take, gate);
    drt_test_finish(recorder);
    drt_test_assert_status(recorder, 0);
    return take_finish(take);
}

static DrtTree *load_tree(const Take *take, uint32_t stream, uint32_t frame, DrtTreeSide side)
{
    g_autoptr(GError) error = NULL;
    DrtTree *tree = drt_tree_load(take->session, stream, frame, side, &error);
    if (!tree)
        g_error("%s", error->message);
    return tree;
}

DrtTree *take_load_tree(const Take *take, uint32_t frame, DrtTreeSide side)
{
    return load_tree(take, take->stream->id, frame, side);
}

static int compare_submits(gconstpointer a, gconstpointer b)
{
    const TakeSubmit *first = a;
    const TakeSubmit *second = b;
    return first->tree->stream != second->tree->stream
               ? (int)first->tree->stream - (int)second->tree->stream
               : (int)first->track->number - (int)second->track->number;
}

void take_load(Take *take)
{
    g_autoptr(GError) error = NULL;
    take->session = drt_session_open(take->path, &error);
    if (!take->session)
        g_error("%s", error->message);
    take->info = drt_session_get_info(take->session);
    take->stream = drt_session_info_get_default_stream(take->info);
    take->trees = g_ptr_array_new_with_free_func((GDestroyNotify)drt_tree_unref);
    take->submits = g_array_new(FALSE, FALSE, sizeof(TakeSubmit));

    for (uint32_t i = 0; i < take->info->stream_count; i++) {
        const DrtStream *stream = &take->info->streams[i];
        for (uint32_t frame = 0; frame < drt_frame_list_get_length(stream->frames); frame++) {
            DrtTree *tree = load_tree(take, stream->id, frame, DRT_TREE_GPU);
            g_ptr_array_add(take->trees, tree);
            for (uint32_t node = 0; node < tree->node_count; node = tree->nodes[node].end) {
                TakeSubmit submit = {tree, node, &stream->tracks[tree->nodes[node].ref.track - 1]};
                g_array_append_val(take->submits, submit);
            }
        }
    }
    g_array_sort(take->submits, compare_submits);
}

bool has_complaint(const char *output)
{
    return strstr(output, "Sanitizer") || strstr(output, "runtime error:");
}

bool take_finish(Take *take)
{
    DrtTestRun *run = take->run;
    drt_test_finish(run);
    if (run->status == EXIT_UNSUPPORTED || strstr(run->err, "unsupported here")) {
        g_autofree char *reason = g_strndup(run->err, strcspn(run->err, "\n"));
        g_test_skip(reason);
        return false;
    }
    if (!EXPECT(take, run->status == 0 && !has_complaint(run->err), "the status is %d, after:\n%s",
                run->status, run->err))
        return false;
    take->script = script_parse(run->out);
    if (take->mode != BARE)
        take_load(take);
    return true;
}

Take *take_play(const Scene *scene, int mode)
{
    g_autoptr(Take) take = take_start(scene, mode, false);
    return take_finish(take) ? g_steal_pointer(&take) : NULL;
}

void take_free(Take *take)
{
    g_clear_pointer(&take->submits, g_array_unref);
    g_clear_pointer(&take->trees, g_ptr_array_unref);
    g_clear_pointer(&take->session, drt_session_free);
    g_clear_pointer(&take->script, script_free);
    g_clear_pointer(&take->run, drt_test_run_free);
    g_free(take->path);
    g_free(take->folder);
    g_free(take);
}

static Script *parse_if_printed(const Take *take, const char *text)
{
    g_autofree char *out = NULL;
    g_file_get_contents(take->run->out_path, &out, NULL, NULL);
    return out && strstr(out, text) ? script_parse(out) : NULL;
}

Script *take_wait_for(const Take *take, const char *text)
{
    Script *script = NULL;
    drt_test_wait_until((script = parse_if_printed(take, text)));
    return script;
}

static uint32_t count_frames(const char *path)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtStream *stream =
        session ? drt_session_info_get_default_stream(drt_session_get_info(session)) : NULL;
    return stream ? drt_frame_list_get_length(stream->frames) : 0;
}

void take_wait_for_frames(const Take *take, uint32_t count)
{
    drt_test_wait_until(count_frames(take->path) >= count);
}

void take_open_gate(const Take *take, const char *name)
{
    g_autofree char *path = g_build_filename(take->folder, name, NULL);
    g_assert_true(g_file_set_contents(path, "", 0, NULL));
}

DrtTestRun *take_run_verb(const Take *take, const char *const *arguments)
{
    g_autofree char *drawtime = dup_built_path("app/drawtime");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, drawtime);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_strv_builder_add(builder, take->path);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    DrtTestRun *run = drt_test_run((const char *const *)argv, NULL);
    drt_test_assert_status(run, 0);
    return run;
}

JsonObject *take_report(const Take *take)
{
    g_autoptr(DrtTestRun) run = take_run_verb(take, DRT_STRV("report", "--json"));
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(run->out, &error);
    if (!root)
        g_error("The report is not JSON: %s", error->message);
    return json_node_dup_object(root);
}

bool take_fail(const Take *take, const char *where, const char *format, ...)
{
    static guint shown;
    shown = g_test_failed() ? shown + 1 : 0;
    g_test_fail();
    if (shown >= MAX_FAILURES_SHOWN)
        return false;

    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *variables = g_strjoinv(" ", (char **)take->scene->environment);
    g_autofree char *message = g_utf8_make_valid(text, -1);
    g_test_message("%s: %s %s, %s: %s", where, variables, take->scene->name,
                   take->mode == BARE ? "bare" : drt_mode_name(take->mode), message);
    return false;
}

bool take_expect_equal(const Take *take, const char *where, const char *what, gint64 seen,
                       gint64 expected)
{
    return seen == expected ||
           take_fail(take, where, "%s is %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT, what, seen,
                     expected);
}

/* Shows the texts from the start of the line in which they first differ. */
bool take_expect_text(const Take *take, const char *where, const char *what, const char *seen,
                      const char *expected)
{
    size_t line = 0;
    for (size_t i = 0; seen[i] == expected[i]; i++) {
        if (seen[i] == '\0')
            return true;
        if (seen[i] == '\n')
            line = i + 1;
    }
    return take_fail(take, where, "%s has\n%.400s\nin place of\n%.400s", what, seen + line,
                     expected + line);
}

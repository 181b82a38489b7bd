#include "tests/backends/opengl/gl-take.h"

#include "engine/session/rows.h"
#include "engine/wire/each.h"

/* It depends on the load of the machine. */
#define PACE_NOTE "kept pace"

static bool is_on_device(void)
{
    return !g_strcmp0(g_getenv("DRT_TEST_GL"), "device");
}

void gl_takes_init(int *argc, char ***argv)
{
    if (!is_on_device()) {
        g_setenv("LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
        g_setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", TRUE);
    }
    /* The drivers are unloaded before the check, which then cannot tell whose a leak is. */
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", TRUE);
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    g_test_init(argc, argv, NULL);
    g_test_set_nonfatal_assertions();
}

bool skip_on_device(void)
{
    if (is_on_device())
        g_test_skip("It needs Mesa or an X server.");
    return is_on_device();
}

char *gl_dup_program(const char *name)
{
    g_autofree char *path = g_build_filename("tests/backends/opengl", name, NULL);
    return drt_test_dup_built_path(path);
}

static GStrv dup_argv(const char *const *before, const char *const *options,
                      const char *const *command)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *program = gl_dup_program(command[0]);
    if (before)
        g_strv_builder_addv(builder, (const char **)before);
    if (options)
        g_strv_builder_addv(builder, (const char **)options);
    if (before)
        g_strv_builder_add(builder, "--");
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)command + 1);
    return g_strv_builder_end(builder);
}

GlTake *gl_take_open(const char *path)
{
    g_autoptr(GError) error = NULL;
    GlTake *take = g_new0(GlTake, 1);
    take->path = g_strdup(path);
    take->session = drt_session_open(path, &error);
    if (!take->session)
        g_error("%s", error->message);
    take->stream = drt_session_info_get_default_stream(drt_session_get_info(take->session));
    take->frame_count = drt_frame_list_get_length(take->stream->frames);
    return take;
}

GlTake *gl_take_record(const char *const *command, const char *const *options,
                       const char *const *environment)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "take.drawtime", NULL);
    g_auto(GStrv) arguments = dup_argv(DRT_STRV("record", "-o", path), options, command);
    DrtTestRun *run = drt_test_run_drawtime((const char *const *)arguments, environment);
    drt_test_assert_status(run, 0);
    GlTake *take = gl_take_open(path);
    take->run = run;

    const uint64_t *counts = take->stream->counts.of;
    g_autofree char *executed =
        g_strdup_printf("executed %" G_GUINT64_FORMAT " draws %" G_GUINT64_FORMAT " dispatches",
                        counts[0], counts[DRT_KIND_DISPATCH - DRT_KIND_DRAW]);
    drt_test_assert_contains(run->out, executed);
    unsigned swaps =
        g_ascii_strtoull(strstr(run->out, "dispatches ") + strlen("dispatches "), NULL, 10);
    if (swaps)
        g_assert_cmpuint(drt_frame_list_get_counted(take->stream->frames), ==, swaps);
    g_assert_true(g_str_has_prefix(take->stream->about.api, "OpenGL"));
    g_assert_null(strstr(run->err, "runtime error:"));
    return take;
}

GlTake *gl_take_scene(const char *scene, const char *mode, const char *const *environment)
{
    return gl_take_record(DRT_STRV("gl-workload", scene), DRT_STRV("--mode", mode), environment);
}

void gl_take_free(GlTake *take)
{
    g_clear_pointer(&take->run, drt_test_run_free);
    drt_session_free(take->session);
    g_free(take->path);
    g_free(take);
}

void gl_take_assert_unchanged(const GlTake *take, const char *const *command,
                              const char *const *environment)
{
    g_auto(GStrv) argv = dup_argv(NULL, NULL, command);
    g_autoptr(DrtTestRun) bare = drt_test_run((const char *const *)argv, environment);
    drt_test_assert_status(bare, 0);
    g_assert_cmpstr(take->run->out, ==, bare->out);
}

void gl_take_assert_note(const GlTake *take, const char *part)
{
    const DrtSessionInfo *info = drt_session_get_info(take->session);
    unsigned found = 0;
    DRT_FOR_EACH (const DrtNote, note, info->notes, info->note_count) {
        if (note->stream != take->stream->id || strstr(note->text, PACE_NOTE))
            continue;
        if (part && strstr(note->text, part))
            found++;
        else
            g_assert_cmpstr(note->text, ==, part);
    }
    g_assert_cmpuint(found, ==, part != NULL);
}

DrtTree *gl_take_load_tree(const GlTake *take, uint32_t frame, DrtTreeSide side)
{
    g_autoptr(GError) error = NULL;
    DrtTree *tree = drt_tree_load(take->session, take->stream->id, frame, side, &error);
    if (!tree)
        g_error("%s", error->message);
    return tree;
}

void gl_take_assert_timed(const GlTake *take)
{
    for (uint32_t frame = 0; frame < take->frame_count; frame++) {
        g_autoptr(DrtTree) tree = gl_take_load_tree(take, frame, DRT_TREE_GPU);
        if (tree->frame.submits)
            g_assert_cmpint(tree->frame.time.gpu_busy_ns, >=, 0);
        for (uint32_t i = 0; i < tree->node_count; i++) {
            const DrtNode *node = &tree->nodes[i];
            if (node->event.kind != DRT_KIND_LABEL || node->end > i + 1)
                g_assert_cmpint(node->self_ns, >=, 0);
        }
    }
}

char *gl_take_dup_outline(const GlTake *take, uint32_t frame, unsigned depth)
{
    g_autoptr(DrtTree) tree = gl_take_load_tree(take, frame, DRT_TREE_GPU);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const DrtEvent *event = &tree->nodes[i].event;
        if (event->depth < depth)
            continue;
        g_string_append_printf(text, "%*s%s%s%s", (int)(event->depth - depth), "",
                               tree->nodes[i].name, event->flags & DRT_EVENT_CONTINUED ? "+" : "",
                               event->duration_ns == DRT_UNMEASURED ? "?" : "");
        g_auto(GStrv) arguments = drt_tree_dup_arguments(tree, i);
        for (char **pair = arguments; drt_kind_is_command(event->kind) && *pair; pair += 2)
            g_string_append_printf(text, " %s", pair[1]);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

char *gl_take_dup_column(const GlTake *take, const char *sql)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GStringChunk) pool = g_string_chunk_new(256);
    drt_session_begin(take->session);
    {
        g_auto(DrtQuery) query = DRT_SELECT(take->session, sql, take->stream->id);
        while (drt_query_step(&query))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   drt_query_read_text(&query, pool));
    }
    g_assert_true(drt_session_end(take->session, NULL));
    return g_string_free(text, FALSE);
}

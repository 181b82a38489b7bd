/* The OpenGL agent on the workload's scenes: what the session holds, and that the program sees
 * nothing of it. */
#include "engine/analysis/pipeline-details.h"
#include "engine/analysis/report.h"
#include "engine/wire/each.h"
#include "tests/backends/opengl/gl-take.h"
#include "tests/backends/opengl/workload/sizes.h"

#include <signal.h>
#include <unistd.h>

#define EVERY_DRAW DRT_STRV("--mode", "drawcall")

#define GAME_COMMANDS                                                                              \
    "Shadows\n"                                                                                    \
    " Near\n"                                                                                      \
    "  Render pass 32×32\n"                                                                       \
    "   glClear DEPTH\n"                                                                           \
    "   Stone\n"                                                                                   \
    "    glDrawArrays TRIANGLES 3 0\n"                                                             \
    " Far\n"                                                                                       \
    "  Render pass 16×16\n"                                                                       \
    "   glClear DEPTH\n"                                                                           \
    "   Stone\n"                                                                                   \
    "    glDrawArrays TRIANGLES 3 0\n"                                                             \
    "GBuffer\n"                                                                                    \
    " Wall\n"                                                                                      \
    "  Stone\n"                                                                                    \
    "   glDrawArraysInstanced TRIANGLES 3 2 0\n"                                                   \
    "  glBufferSubData SHADER_STORAGE_BUFFER 4 bytes 4 bytes\n"                                    \
    " Window\n"                                                                                    \
    "  Glass\n"                                                                                    \
    "   glDrawArraysInstanced TRIANGLES 3 2 0\n"                                                   \
    "  glBufferSubData SHADER_STORAGE_BUFFER 4 bytes 4 bytes\n"                                    \
    "Compute pass\n"                                                                               \
    " Counter\n"                                                                                   \
    "  glDispatchCompute 4 2 1\n"                                                                  \
    " glBufferSubData SHADER_STORAGE_BUFFER 4 bytes 8 bytes\n"                                     \
    " Counter\n"                                                                                   \
    "  glDispatchCompute 4 2 1\n"                                                                  \
    " glBufferSubData SHADER_STORAGE_BUFFER 4 bytes 8 bytes\n"                                     \
    " glMemoryBarrier UNIFORM | SHADER_STORAGE\n"                                                  \
    "Render pass 128×96\n"                                                                        \
    " Glass\n"                                                                                     \
    "  glDrawArrays TRIANGLES 3 0\n"                                                               \
    "Render pass 128×96+\n"                                                                       \
    " Glass\n"                                                                                     \
    "  glDrawArrays TRIANGLES 3 0\n"                                                               \
    "Copy pass\n"                                                                                  \
    " glBlitFramebuffer 32 16 COLOR LINEAR\n"

#define GAME_PASSES                                                                                \
    "Shadows\n Near\n  Render pass 32×32\n Far\n  Render pass 16×16\nGBuffer\nCompute pass\n"    \
    "Render pass 128×96\nRender pass 128×96+\nCopy pass\n"

/* Records it, and checks what holds for every sound scene. */
static GlTake *play(const char *scene, const char *mode)
{
    GlTake *take = gl_take_scene(scene, mode, NULL);
    gl_take_assert_unchanged(take, DRT_STRV("gl-workload", scene), NULL);
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
    return take;
}

static char *dup_targets(const GlTake *take, uint32_t frame)
{
    g_autoptr(DrtTree) tree = gl_take_load_tree(take, frame, DRT_TREE_GPU);
    GString *text = g_string_new(NULL);
    for (uint32_t node = 0; node < tree->node_count; node++) {
        const DrtAttachments *targets = drt_tree_get_attachments(tree, node);
        DRT_FOR_EACH (const DrtAttachment, each, targets->at, targets->count)
            g_string_append_printf(text, "%s %s %ux%u/%u%s", drt_role_name(each->role),
                                   each->format, each->width, each->height, each->level,
                                   each + 1 < targets->at + targets->count ? ", " : "\n");
    }
    return g_string_free(text, FALSE);
}

#define PBUFFER                                                                                    \
    "color RGBA8 128x96/0, depth DEPTH24_STENCIL8 128x96/0, stencil DEPTH24_STENCIL8 128x96/0\n"

static void test_game(const void *scene)
{
    g_autoptr(GlTake) take = play(scene, "drawcall");
    g_assert_cmpstr(take->stream->about.api, ==,
                    g_str_has_suffix(scene, "_es") ? "OpenGL ES" : "OpenGL");
    g_assert_cmpint(take->stream->delimiter, ==, DRT_DELIMITER_PRESENT);
    assert_outline(take, 2, 2, GAME_COMMANDS);
    g_autofree char *targets = dup_targets(take, 2);
    g_assert_cmpstr(targets, ==,
                    "depth DEPTH_COMPONENT16 32x32/0\ndepth DEPTH_COMPONENT16 16x16/0\n"
                    "color RGBA8 64x32/1, color RG8 64x32/0, depth DEPTH24_STENCIL8 64x32/0, "
                    "stencil DEPTH24_STENCIL8 64x32/0\n" PBUFFER PBUFFER);

    /* Each piece of a frame is the same work in the next. */
    g_autoptr(DrtTree) tree = gl_take_load_tree(take, 2, DRT_TREE_GPU);
    g_autoptr(DrtTree) next = gl_take_load_tree(take, 3, DRT_TREE_GPU);
    g_autofree uint32_t *matches = drt_tree_match(tree, next);
    for (uint32_t node = 0; node < tree->node_count; node++)
        g_assert_cmpuint(matches[node], ==, node);
}

static void test_modes(void)
{
    static const struct {
        const char *mode;
        unsigned depth;
        const char *outline;
    } modes[] = {
        {"pipeline", 3,
         "Near\n Render pass 32×32\n  Stone\nFar\n Render pass 16×16\n  Stone\nWall\n Stone\n"
         "Window\n Glass\nCounter\nCounter\nGlass\nGlass\n"},
        {"renderpass", 2, GAME_PASSES},
        {"commandbuffer", 0, "Submit\n Command buffer\nSubmit\n Command buffer\n"},
        {"submit", 0, "Submit\nSubmit\n"},
        {"frame", 0, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(GlTake) take = gl_take_scene("game", modes[i].mode, NULL);
        gl_take_assert_note(take, NULL);
        gl_take_assert_timed(take);
        assert_outline(take, 2, modes[i].depth, modes[i].outline);
    }
}

static void test_auto(void)
{
    g_autoptr(GlTake) take =
        gl_take_record(DRT_STRV("gl-workload", "game"), DRT_STRV("--overlay"), NULL);
    gl_take_assert_note(take, "only over Vulkan programs");
    gl_take_assert_timed(take);
    uint32_t first = take->stream->startup_frames;
    g_assert_true(drt_frame_list_get(take->stream->frames, first + 1).flags & DRT_FRAME_DETAIL);
    assert_outline(take, first + 1, 2, GAME_COMMANDS);
    assert_outline(take, first + 3, 2, GAME_PASSES);
}

/* The shortest of several frames is the one that other programs disturbed least. */
static void check_heavy(const char *scene, const char *const *environment)
{
    g_autoptr(GlTake) take = gl_take_scene(scene, "drawcall", environment);
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
    int64_t least_ns[HEAVY_SCENE_DRAWS];
    for (uint32_t frame = 0; frame < take->frame_count; frame++) {
        g_autoptr(DrtTree) tree = gl_take_load_tree(take, frame, DRT_TREE_GPU);
        size_t draw = 0;
        DRT_FOR_EACH (const DrtNode, node, tree->nodes, tree->node_count) {
            if (node->event.kind == DRT_KIND_DRAW) {
                least_ns[draw] = MIN(frame ? least_ns[draw] : INT64_MAX, node->event.duration_ns);
                draw++;
            }
        }
        g_assert_cmpuint(draw, ==, HEAVY_SCENE_DRAWS);
    }
    for (size_t draw = 0; take->frame_count && draw < HEAVY_SCENE_DRAWS; draw++) {
        g_test_message("draw %zu: %" G_GINT64_FORMAT " ns", draw, least_ns[draw]);
        if (draw != HEAVY_DRAW)
            g_assert_cmpint(least_ns[HEAVY_DRAW], >, 3 * least_ns[draw]);
    }
}

static void test_heavy(const void *scene)
{
    check_heavy(scene, NULL);
}

static void test_heavy_on_zink(void)
{
    if (!skip_on_device())
        check_heavy("heavy", DRT_STRV(ON_ZINK));
}

static DrtPipelineDetails *load_pipeline(const GlTake *take, const char *name)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT id FROM pipelines WHERE stream = ? AND name = '%s'", name);
    g_autofree char *id = gl_take_dup_column(take, sql);
    return drt_pipeline_details_load(take->session, take->stream->id,
                                     g_ascii_strtoull(id, NULL, 10), NULL);
}

static void test_programs(void)
{
    g_autoptr(GlTake) take = play("programs", "pipeline");
    assert_outline(take, 0, 3, "Place + Shade\nWhole\nDeleted\nNamed\n");
    const char *hashes = "SELECT DISTINCT shader_hash FROM pipelines WHERE stream = ?"
                         " AND name NOT IN ('Place', 'Shade')";
    g_autofree char *hash = gl_take_dup_column(take, hashes);
    g_assert_cmpuint(strlen(hash), ==, 16);
    assert_column(take,
                  "SELECT name FROM compiles JOIN pipelines ON pipelines.id = pipeline"
                  " WHERE compiles.stream = ? AND compiles.kind = 0 ORDER BY compiles.id",
                  "Whole, Deleted, Place, Shade");
    assert_column(take,
                  "SELECT name FROM pipelines WHERE stream = ? AND id NOT IN"
                  " (SELECT id FROM pipeline_details WHERE stages LIKE '%VERTEX%FRAGMENT%')",
                  "Place, Shade");

    g_autoptr(DrtPipelineDetails) set = load_pipeline(take, "Place + Shade");
    g_assert_cmpuint(set->code_count, ==, 2);
    drt_test_assert_contains(drt_pipeline_explain_no_state(set), "between its commands");
    drt_test_assert_contains(drt_pipeline_explain_no_statistics(set), "source text");

    g_autoptr(DrtTree) spans = gl_take_load_tree(take, 0, DRT_TREE_CPU);
    unsigned links = 0, swaps = 0;
    DRT_FOR_EACH (const DrtNode, node, spans->nodes, spans->node_count) {
        links +=
            node->event.kind == DRT_KIND_CPU_COMPILE && g_str_equal(node->name, "glLinkProgram");
        swaps += node->event.kind == DRT_KIND_CPU_PRESENT;
    }
    g_assert_cmpuint(links, ==, 2);
    g_assert_cmpuint(swaps, ==, 1);

    /* Another run has the same hash for the same sources, under other names. */
    g_autoptr(GlTake) other = gl_take_scene("offscreen", "frame", NULL);
    assert_column(other, hashes, hash);
}

static void test_textures(void)
{
    g_autoptr(GlTake) take = play("textures", "drawcall");
    assert_column(take,
                  "SELECT printf('%dx%dx%d %d %d', width, height, depth, layers, size_bytes)"
                  " FROM resources WHERE stream = ? AND width ORDER BY id",
                  "16x16x1 6 6144, 8x8x8 1 2304, 8x4x1 1 192, 4x4x1 6 384, 4x4x0 0 0, 4x4x1 1 256, "
                  "2x2x1 1 20, 2x2x1 1 20, 4x4x1 1 80");
    assert_outline(take, 0, 3,
                   "glGenerateMipmap TEXTURE_2D\nglGenerateMipmap TEXTURE_2D\nglTexImage2D 4 4 "
                   "RGBA8 0\nglClear COLOR\n");
}

static void test_legacy(void)
{
    g_autoptr(GlTake) take = play("legacy", "drawcall");
    assert_outline(take, 0, 3,
                   "Fixed function\n glBegin TRIANGLES\nCompiled?\nFixed function\n glCallList 1\n"
                   " glBegin POINTS\n glNewList 4\n glCallList 3\n"
                   "Painter\n glDrawArrays TRIANGLES 3 0\n");
    g_autoptr(DrtPipelineDetails) fixed = load_pipeline(take, "Fixed function");
    drt_test_assert_contains(drt_pipeline_explain_no_code(fixed, take->stream),
                             "no shader program");
    drt_test_assert_contains(drt_pipeline_explain_no_statistics(fixed), "no shader program");
}

static void test_split_list(void)
{
    g_autoptr(GlTake) take = gl_take_scene("split_list", "drawcall", NULL);
    gl_take_assert_unchanged(take, DRT_STRV("gl-workload", "split_list"), NULL);
    gl_take_assert_note(take, "without the other");
    assert_outline(
        take, 1, 0,
        "Submit?\n Command buffer?\n  Render pass?\n   Fixed function?\n    glCallList? 1\n");
}

static void test_queries(void)
{
    g_autoptr(GlTake) take = gl_take_scene("queries", "drawcall", NULL);
    gl_take_assert_unchanged(take, DRT_STRV("gl-workload", "queries"), NULL);
    drt_test_assert_contains(take->run->out, "strange queries 0\nerrors logged 1\n");
    /* Queries that the program took may have cost earlier frames their times. */
    g_assert_cmpint(drt_frame_list_get(take->stream->frames, 5).gpu_busy_ns, >, 0);
}

static void test_offscreen(void)
{
    g_autoptr(GlTake) take = play("offscreen", "renderpass");
    g_assert_cmpint(take->stream->delimiter, ==, DRT_DELIMITER_SUBMIT);
    g_assert_cmpuint(drt_frame_list_get_counted(take->stream->frames), ==, 5);
    for (uint32_t frame = 0; frame < 6; frame++)
        assert_outline(take, frame, 2,
                       frame == 3 ? "Render pass 128×96\nCopy pass\n" : "Render pass 128×96\n");
}

static void test_threads(void)
{
    g_autoptr(GlTake) take = gl_take_scene("threads", "drawcall", NULL);
    gl_take_assert_note(take, NULL);
    unsigned shared_draws = 0;
    for (uint32_t frame = 0; frame < take->frame_count; frame++) {
        g_autoptr(DrtTree) tree = gl_take_load_tree(take, frame, DRT_TREE_GPU);
        DRT_FOR_EACH (const DrtNode, node, tree->nodes, tree->node_count) {
            if (node->event.kind != DRT_KIND_DRAW)
                continue;
            bool is_main = take->stream->tracks[node->ref.track - 1].number == 0;
            g_assert_cmpstr(node->pipeline, ==, is_main ? "Painter" : "Shared");
            g_assert_cmpint(node->event.duration_ns, >=, 0);
            shared_draws += !is_main;
        }
    }
    g_assert_cmpuint(shared_draws, ==, 2 * (FRAMES + 1));
}

static void test_forks(void)
{
    g_autoptr(GlTake) take = gl_take_scene("forks", "drawcall", NULL);
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
    g_assert_cmpuint(drt_session_get_info(take->session)->stream_count, ==, 1);
}

static void test_no_timers(void)
{
    if (skip_on_device())
        return;
    g_autoptr(GlTake) take = gl_take_scene(
        "game_es", "auto", DRT_STRV("MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query"));
    gl_take_assert_note(take, "no timestamp queries (GL_EXT_disjoint_timer_query)");
    drt_test_assert_contains(take->run->out, "error 0\n");
    DrtFrameTime frame = drt_frame_list_get(take->stream->frames, 3);
    g_assert_cmpint(drt_frame_get_time_ns(&frame), >, 0);
    g_assert_cmpint(frame.gpu_busy_ns, ==, DRT_UNMEASURED);
}

static GlTake *play_on_stand_in(const char *scene, const char *fault, const char *const *options)
{
    g_autofree char *library = gl_dup_program("libstand-in-egl.so");
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *link = g_build_filename(folder, "libEGL.so.1", NULL);
    g_assert_no_errno(symlink(library, link));
    g_autofree char *path = g_strconcat("LD_LIBRARY_PATH=", folder, NULL);
    return skip_on_device()
               ? NULL
               : gl_take_record(DRT_STRV("gl-workload", scene), options, DRT_STRV(path, fault));
}

static void test_late_results(void)
{
    g_autoptr(GlTake) take = play_on_stand_in("slow_es", NULL, EVERY_DRAW);
    if (!take)
        return;
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
    drt_test_assert_contains(take->run->out, "disjoint 0 times");
}

static void test_disjoint(void)
{
    g_autoptr(GlTake) take = play_on_stand_in("slow_es", "DRT_FAULT_DISJOINT=1", EVERY_DRAW);
    if (!take)
        return;
    gl_take_assert_note(take, "had jumped");
    g_assert_cmpint(drt_frame_list_get(take->stream->frames, 1).gpu_busy_ns, ==, DRT_UNMEASURED);
    g_assert_cmpint(drt_frame_list_get(take->stream->frames, 7).gpu_busy_ns, >, 0);
    drt_test_assert_contains(take->run->out, "disjoint 1 times");
}

static void test_tiled(void)
{
    g_autoptr(GlTake) take = play_on_stand_in("slow_es", "DRT_FAULT_RENDERER=Mali-G52", EVERY_DRAW);
    if (!take)
        return;
    gl_take_assert_note(take, "renders in tiles");
    assert_outline(take, 1, 2, "Render pass 128×96\n Painter?\n  glDrawArrays? TRIANGLES 3 0\n");
}

static void test_resting(void)
{
    g_autoptr(GlTake) take = play_on_stand_in("resting", NULL, DRT_STRV("--frames", "2", "--kill"));
    if (!take)
        return;
    gl_take_assert_note(take, "before a pause");
    g_assert_cmpint(drt_frame_list_get(take->stream->frames, 1).gpu_busy_ns, ==, DRT_UNMEASURED);
}

/* The stand-in fails if it is waited for before the end, when the context is no longer current. */
static void test_all_timed(const void *scene)
{
    g_autoptr(GlTake) take = play_on_stand_in(scene, NULL, EVERY_DRAW);
    if (!take)
        return;
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
}

/* The second detail frame waits for the queries of the first, and then takes the same. */
static void test_crowded(void)
{
    g_autoptr(GlTake) take = play_on_stand_in("crowded", NULL, NULL);
    if (!take)
        return;
    gl_take_assert_timed(take);
    g_autoptr(GString) kinds = g_string_new(NULL);
    for (uint32_t frame = take->stream->startup_frames; frame < take->frame_count; frame++)
        g_string_append_c(
            kinds,
            drt_frame_list_get(take->stream->frames, frame).flags & DRT_FRAME_DETAIL ? 'D' : '.');
    g_assert_cmpstr(kinds->str, ==, "D..D....");

    g_autoptr(DrtReport) report =
        drt_report_new(take->session, take->stream->id, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpfloat(report->commands.tiny_draws, ==, CROWD_DRAWS);
}

/* The second frame has to take queries of the first, whose last ones are not ready. A query that is
 * read too late would give a time of the second. */
static void test_teeming(void)
{
    g_autoptr(GlTake) take = play_on_stand_in("teeming", "DRT_FAULT_LAG=6000", EVERY_DRAW);
    if (!take)
        return;
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
    int64_t end_ns = 0;
    unsigned draws = 0;
    for (uint32_t frame = 0; frame < take->frame_count; frame++) {
        g_autoptr(DrtTree) tree = gl_take_load_tree(take, frame, DRT_TREE_GPU);
        DRT_FOR_EACH (const DrtNode, node, tree->nodes, tree->node_count) {
            draws += node->event.kind == DRT_KIND_DRAW && node->event.duration_ns > 0 &&
                     node->event.start_ns >= end_ns;
        }
        end_ns = tree->frame.gpu_end_ns;
    }
    g_assert_cmpuint(draws, ==, 2 * TEEMING_DRAWS);
}

static void test_dawdling(void)
{
    g_autoptr(GlTake) take = play_on_stand_in("dawdling", "DRT_FAULT_INSTANT=1", EVERY_DRAW);
    if (take)
        assert_column(take, "SELECT substr(text, 1, 17) FROM notes WHERE stream = ?",
                      "The GPU kept pace");
}

static void attach(const char *pid)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "attached.drawtime", NULL);
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
        DRT_STRV("attach", pid, "-o", path, "--frames", "5", "--mode", "pipeline"), NULL);
    drt_test_assert_status(run, 0);
    g_autoptr(GlTake) take = gl_take_open(path);
    g_assert_cmpuint(take->stream->counts.of[0], >=, 5 * 3);
    g_assert_cmpuint(take->stream->counts.of[0], <=, 6 * 3);
    for (uint32_t frame = 1; frame <= 5; frame++)
        assert_outline(take, frame, 2, "Render pass 128×96\n Painter\n");
}

static bool has_printed(const DrtTestRun *run)
{
    g_autofree char *out = NULL;
    return g_file_get_contents(run->out_path, &out, NULL, NULL) && *out;
}

static void test_attach(void)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *workload = gl_dup_program("gl-workload");
    g_autoptr(DrtTestRun) run =
        drt_test_start(DRT_STRV(drawtime, "run", "--", workload, "endless"), NULL);
    drt_test_wait_until(has_printed(run));
    g_autofree char *pid = g_strdup_printf("%d", run->pid);
    attach(pid);
    attach(pid);
    kill(run->pid, SIGTERM);
    drt_test_finish(run);
    drt_test_assert_status(run, 128 + SIGTERM);
}

static void test_api(void)
{
    g_autofree char *workload = gl_dup_program("gl-workload");
    g_autoptr(DrtTestRun) bare = drt_test_run(DRT_STRV(workload, "api"), NULL);
    drt_test_assert_contains(bare->out, "no profiler");
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(DRT_STRV("run", "--", workload, "api"), NULL);
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->out, "log: Ignoring \"never\" for \"sampling_mode\"");
    drt_test_assert_contains(
        run->out, "frame 3 has 3 draws\nSubmit (timed)\n Command buffer\n  Scene (timed)\n");
}

int main(int argc, char **argv)
{
    gl_takes_init(&argc, &argv);
    g_test_add_data_func("/trees/game", "game", test_game);
    g_test_add_data_func("/trees/game-es", "game_es", test_game);
    g_test_add_func("/trees/modes", test_modes);
    g_test_add_func("/trees/auto", test_auto);
    g_test_add_func("/trees/programs", test_programs);
    g_test_add_func("/trees/textures", test_textures);
    g_test_add_func("/trees/legacy", test_legacy);
    g_test_add_func("/trees/split-list", test_split_list);
    g_test_add_data_func("/times/heavy", "heavy", test_heavy);
    g_test_add_data_func("/times/heavy-immediate", "heavy_immediate", test_heavy);
    g_test_add_func("/times/heavy-on-zink", test_heavy_on_zink);
    g_test_add_func("/times/no-timers", test_no_timers);
    g_test_add_func("/times/late-results", test_late_results);
    g_test_add_func("/times/disjoint", test_disjoint);
    g_test_add_func("/times/resting", test_resting);
    g_test_add_data_func("/times/releasing", "releasing", test_all_timed);
    g_test_add_data_func("/times/pausing", "pausing", test_all_timed);
    g_test_add_func("/times/crowded", test_crowded);
    g_test_add_func("/times/teeming", test_teeming);
    g_test_add_func("/times/dawdling", test_dawdling);
    g_test_add_func("/times/tiled", test_tiled);
    g_test_add_func("/process/queries", test_queries);
    g_test_add_func("/process/offscreen", test_offscreen);
    g_test_add_func("/process/threads", test_threads);
    g_test_add_func("/process/forks", test_forks);
    g_test_add_func("/process/attach", test_attach);
    g_test_add_func("/process/api", test_api);
    return g_test_run();
}

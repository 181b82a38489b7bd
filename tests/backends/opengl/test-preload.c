/* The ways in which a GLX program finds its functions, and programs that have no OpenGL. */
#include "tests/backends/opengl/gl-take.h"

static void check_window(const char *const *command)
{
    g_autoptr(GlTake) take = gl_take_record(command, DRT_STRV("--mode", "renderpass"), NULL);
    drt_test_assert_contains(take->run->out, "error 0\n");
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
    assert_outline(take, 2, 2, "Render pass 64×48\n");
    assert_outline(take, 3, 2, "Render pass 80×60\n");
}

static void test_linked(void)
{
    check_window(DRT_STRV("gl-linked"));
}

/* Only on zink is the last frame still under way when the context is released. */
static void test_released(void)
{
    g_autoptr(GlTake) take =
        gl_take_record(DRT_STRV("gl-linked", "release"), NULL, DRT_STRV(ON_ZINK));
    gl_take_assert_note(take, NULL);
    gl_take_assert_timed(take);
}

/* The agent asks for the size of a window that is no more, and an X error would end the program. */
static void test_vanished(void)
{
    g_autoptr(GlTake) take = gl_take_record(DRT_STRV("gl-linked", "vanish"), NULL, NULL);
    gl_take_assert_unchanged(take, DRT_STRV("gl-linked", "vanish"), NULL);
}

static void test_looked_up(const void *way)
{
    check_window(DRT_STRV("gl-looking-up", way));
}

/* Its host links a library with a function of OpenGL's name, which the plug-in does not call. */
static void test_plug_in(void)
{
    g_autofree char *plug_in = gl_dup_program("libgl-plug-in.so");
    check_window(DRT_STRV("bystander", plug_in));
}

static void test_bystander(const void *name)
{
    g_autofree char *program = gl_dup_program(name);
    g_autoptr(DrtTestRun) bare = drt_test_run(DRT_STRV(program), NULL);
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(DRT_STRV("run", "--", program), NULL);
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(bare->out, ".so, missing, next\ngetpid: libc.so.6, libc.so.6, next\n"
                                        "glXSwapBuffers: missing, missing, none\n");
    g_assert_cmpstr(run->out, ==, bare->out);
    g_assert_cmpstr(run->err, ==, "");
}

static void test_agent_stays_out(void)
{
    g_autoptr(DrtTestRun) run =
        drt_test_run_drawtime(DRT_STRV("run", "--", "cat", "/proc/self/maps"), NULL);
    drt_test_assert_contains(run->out, "libdrawtime-preload.so");
    g_assert_null(strstr(run->out, "libdrawtime-opengl.so"));
}

/* One that an older C library lacks would keep every program in a container from starting. */
static void test_needs_no_version(const void *built)
{
    g_autofree char *library = drt_test_dup_built_path(built);
    g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV("readelf", "--dynamic", library), NULL);
    drt_test_assert_contains(run->out, "[libdl.so.2]");
    g_assert_null(strstr(run->out, "VERNEED"));
}

/* There, an agent with this flag would not fail cleanly. */
static void test_agents_fail_cleanly(void)
{
    g_autofree char *agent = drt_test_dup_built_path("backends/opengl/libdrawtime-opengl.so");
    g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV("readelf", "--dynamic", agent), NULL);
    drt_test_assert_contains(run->out, "[libc.so.6]");
    g_assert_null(strstr(run->out, "NODELETE"));
}

int main(int argc, char **argv)
{
    gl_takes_init(&argc, &argv);
    drt_test_start_display();
    g_test_add_func("/glx/linked", test_linked);
    g_test_add_func("/glx/released", test_released);
    g_test_add_func("/glx/vanished", test_vanished);
    g_test_add_data_func("/glx/dlsym", "dlsym", test_looked_up);
    g_test_add_data_func("/glx/default", "default", test_looked_up);
    g_test_add_data_func("/glx/proc-address", "proc", test_looked_up);
    g_test_add_func("/glx/plug-in", test_plug_in);
    g_test_add_data_func("/bystanders/dlsym", "bystander", test_bystander);
    g_test_add_data_func("/bystanders/old-libc", "backends/opengl/libdrawtime-preload.so",
                         test_needs_no_version);
#ifdef HAS_32_BITS
    g_test_add_data_func("/bystanders/old-libc-32", "backends/opengl/i386/libdrawtime-preload.so",
                         test_needs_no_version);
    g_test_add_data_func("/bystanders/dlsym-32", "bystander-32", test_bystander);
#endif
    g_test_add_func("/bystanders/old-libc-agent", test_agents_fail_cleanly);
    g_test_add_func("/bystanders/agent-stays-out", test_agent_stays_out);
    return g_test_run();
}

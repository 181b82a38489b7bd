#include "tests/backends/presenting/showing.h"

#include "app/overlay.h"

#include <xcb/xcb.h>

void showings_init(int *argc, char ***argv)
{
    static const DrtSource *const sources[] = {&drt_process_source, NULL};
    static const DrtBackends backends = {sources, .root = "", .overlay = &drt_app_overlay_painter};
    takes_init(argc, argv);
    drt_backends_set(&backends);
    drt_test_start_display();
}

static uint32_t read_window(const DrtTestRun *run)
{
    g_autofree char *text = NULL;
    g_file_get_contents(run->out_path, &text, NULL, NULL);
    const char *line = text ? strstr(text, "window ") : NULL;
    return line ? g_ascii_strtoull(line + strlen("window "), NULL, 10) : 0;
}

Showing showing_start(const Scene *scene)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *presenter = drt_test_dup_built_path("tests/backends/presenting/presenter");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, drawtime, "run", "--", presenter, NULL);
    g_auto(GStrv) options = g_strsplit(scene->name, " ", -1);
    g_strv_builder_addv(builder, (const char **)options);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) environment = scene_dup_environment(scene);

    Showing self = {drt_test_start((const char *const *)argv, (const char *const *)environment)};
    drt_test_wait_until((self.window = read_window(self.run)) ||
                        !g_subprocess_get_identifier(self.run->process));
    if (!self.window)
        g_error("The presenter ended before it had a window");
    return self;
}

void showing_attach(Showing *self, bool has_overlay)
{
    g_autoptr(DrtLaunch) choices = drt_launch_new("", NULL);
    if (has_overlay)
        choices->settings[DRT_SETTING_OVERLAY] = true;
    g_free(self->path);
    self->path = drt_test_dup_temp_path("session");
    g_autoptr(GError) error = NULL;
    self->recorder = drt_recorder_new(&(DrtTarget){DRT_TARGET_ATTACH, choices, self->run->pid},
                                      &(DrtRecorderOptions){self->path, .replace = TRUE}, &error);
    g_assert_no_error(error);
}

void showing_detach(Showing *self)
{
    drt_recorder_stop(self->recorder);
    drt_test_wait_until(drt_recorder_get_status(self->recorder)->state == DRT_RECORDER_FINISHED);
    g_assert_no_error((GError *)drt_recorder_get_error(self->recorder));
    g_clear_object(&self->recorder);
}

void showing_end(Showing *self)
{
    g_subprocess_send_signal(self->run->process, SIGTERM);
    drt_test_finish(self->run);
    drt_test_assert_status(self->run, 0);
    if (strstr(self->run->out, "Validation Error") || has_complaint(self->run->err))
        g_test_fail_printf("%.3000s%.3000s", self->run->out, self->run->err);
    if (self->recorder)
        showing_detach(self);
}

void showing_clear(Showing *self)
{
    drt_test_run_free(self->run);
    g_free(self->path);
}

void showing_wait_for_frames(Showing *self, uint32_t more)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(self->recorder);
    const uint32_t frames = status->frames + more;
    drt_test_wait_until(status->frames >= frames);
}

void showing_resize(const Showing *self, uint32_t width, uint32_t height)
{
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    g_assert_null(xcb_request_check(
        connection, xcb_configure_window_checked(connection, self->window,
                                                 XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
                                                 (uint32_t[]){width, height})));
    xcb_disconnect(connection);
}

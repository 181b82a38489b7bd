/* What the near end of a link stores is English, and what it shows is in the user's language. */
#include "config.h"

#include "engine/remote/machine.h"
#include "engine/remote/protocol.h"
#include "engine/session/language.h"
#include "tests/engine/record/harness.h"

#include <libintl.h>

/* A session without work is removed once it is finished. */
static void read_while_there(DrtRecorder *recorder, DrtSessionInfo **info)
{
    *info = read_session(drt_recorder_get_path(recorder));
}

static void test_lost_link(void)
{
    if (!*dgettext(GETTEXT_PACKAGE, "")) {
        g_test_skip("From glibc 2.39 on, the tests' locale translates nothing");
        return;
    }
    g_autofree char *ssh =
        g_strdup_printf("sh -c 'echo \"" DRT_GREETING_START "%s\"'", drt_protocol_get_identity());
    g_setenv("DRAWTIME_SSH", ssh, TRUE);
    g_autoptr(DrtMachine) machine = drt_machine_new("far", NULL);
    g_autoptr(DrtLaunch) launch = drt_launch_new("game", NULL);
    g_autoptr(DrtRecorder) recorder =
        drt_machine_record(machine, &(DrtTarget){DRT_TARGET_LAUNCH, launch}, NULL, NULL);
    g_autoptr(DrtSessionInfo) info = NULL;
    g_signal_connect(recorder, "finishing", G_CALLBACK(read_while_there), &info);
    wait_until_finished(recorder);
    drt_test_assert_contains(info->notes[0].text, "The link to far was lost");
    drt_test_assert_contains(drt_recorder_get_error(recorder)->message, "Verbindung zu far");
}

int main(int argc, char **argv)
{
    g_setenv("LANGUAGE", "de", TRUE);
    g_autofree char *catalogues = drt_test_dup_built_path("po");
    drt_language_init(catalogues);
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/language/lost-link", test_lost_link);
    return g_test_run();
}

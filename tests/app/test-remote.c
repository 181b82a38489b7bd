/* Another machine, through the real ssh and an sshd on loopback; and through stand-ins for ssh
 * where the far end is to misbehave. */
#include "engine/remote/machine.h"
#include "tests/app/cli-harness.h"

#define DEMO "drawtime-demo --headless --size 64x64 --draws 100"

static char *far_folder;
static DrtTestRun *sshd;

static guint16 find_free_port(void)
{
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_assert_true(g_socket_bind(socket, any, FALSE, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
    return g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
}

static gboolean has_said(const DrtTestRun *run, const char *words)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(run->err_path, &text, NULL, NULL));
    if (!g_subprocess_get_identifier(run->process) && !strstr(text, words))
        g_error("It ended without \"%s\", after:\n%s", words, text);
    return strstr(text, words) != NULL;
}

/* Returns why not. */
static const char *start_far_machine(void)
{
    g_autoptr(DrtTestRun) found = drt_test_run(
        DRT_STRV("sh", "-c", "ls /usr/sbin/sshd || ls \"$G_TEST_BUILDDIR/programs/sshd\""), NULL);
    g_autoptr(DrtTestRun) allowed = drt_test_run(
        DRT_STRV("sh", "-c", "unshare -rT bwrap --dev-bind / / --unshare-user ssh -V"), NULL);
    if (found->status != 0)
        return "There is no sshd: tests/support/fetch-programs gets one";
    if (allowed->status != 0)
        return "There is no ssh or bubblewrap, or no right to make namespaces";

    far_folder = drt_test_make_folder();
    g_autofree char *script = g_test_build_filename(G_TEST_DIST, "tests/app/far-machine", NULL);
    g_autofree char *port = g_strdup_printf("%u", find_free_port());
    sshd = drt_test_start(DRT_STRV(script, far_folder, port, g_getenv("G_TEST_BUILDDIR")), NULL);
    drt_test_wait_until(has_said(sshd, "Server listening"));
    g_autofree char *command = g_strdup_printf("ssh -F '%s/config'", far_folder);
    g_setenv("DRAWTIME_SSH", command, TRUE);
    g_setenv("FAR", far_folder, TRUE);
    g_setenv("FAR_PORT", port, TRUE);
    return NULL;
}

static char *dup_far_path(const char *name)
{
    return g_build_filename(far_folder, "home", name, NULL);
}

static gboolean far_exists(const char *name)
{
    g_autofree char *path = dup_far_path(name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void far_touch(const char *name)
{
    g_autofree char *path = dup_far_path(name);
    g_assert_true(g_file_set_contents(path, "", 0, NULL));
}

static gboolean is_far_cache_empty(void)
{
    g_autofree char *path = dup_far_path(".cache/drawtime");
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    return !g_dir_read_name(entries);
}

static DrtRecorder *launch_far(DrtMachine *machine, const char *script)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("sh", DRT_STRV("-c", script));
    g_autofree char *path = drt_test_dup_temp_path("s");
    g_autoptr(GError) error = NULL;
    DrtRecorder *recorder = drt_machine_record(machine, &(DrtTarget){DRT_TARGET_LAUNCH, launch},
                                               &(DrtRecorderOptions){path}, &error);
    g_assert_no_error(error);
    return recorder;
}

static void test_live(void)
{
    g_autoptr(DrtMachine) machine = drt_machine_new("far", NULL);
    g_autoptr(DrtRecorder) recorder =
        launch_far(machine, "agent stream frames=5 note=Hello setting await=go frames=2 exit=7");
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    g_autoptr(DrtSession) live = drt_session_open(drt_recorder_get_path(recorder), NULL);
    drt_test_wait_until(status->frames == 5 && status->state == DRT_RECORDER_RECORDING &&
                        drt_session_refresh(live, NULL) && drt_session_get_info(live)->note_count);
    g_assert_cmpint(drt_session_get_info(live)->state, ==, DRT_SESSION_RECORDING);
    assert_frames(drt_session_get_info(live), 1, 5, 5 * FAKE_DRAWS);
    g_clear_pointer(&live, drt_session_free);

    drt_recorder_set_setting(recorder, DRT_SETTING_SAMPLING_MODE, DRT_MODE_SUBMIT);
    drt_test_wait_until(strstr(drt_recorder_get_output(recorder), "sampling_mode=submit"));
    g_assert_true(drt_recorder_trigger(recorder, DRT_TRIGGER_MARK, "from here"));
    drt_test_wait_until(status->marks == 1);
    DrtTriggerResult result = {0};
    g_assert_true(drt_machine_trigger(machine, DRT_TRIGGER_MARK, "from there", 0, &result, NULL));
    g_assert_cmpuint(result.obeyed, ==, 1);
    drt_test_wait_until(status->marks == 2);
    far_touch("go");
    wait_until_finished(recorder);
    g_assert_no_error((GError *)drt_recorder_get_error(recorder));
    g_assert_cmpint(status->exit_status, ==, 7);

    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 7, 7 * FAKE_DRAWS);
    g_assert_cmpint(info->state, ==, DRT_SESSION_FINISHED);
    g_assert_cmpint(info->ending, ==, DRT_ENDING_EXITED);
    g_assert_cmpint(info->status, ==, 7);
    g_assert_cmpstr(info->system, ==, "Far OS");
    g_assert_true(g_str_has_prefix(info->folder, far_folder));
    g_assert_cmpuint(info->output_bytes, ==, strlen("sampling_mode=submit\n"));
    g_assert_cmpuint(info->mark_count, ==, 2);
    g_assert_cmpstr(info->marks[0].text, ==, "from here");
    /* The far clock is days ahead of ours. */
    g_assert_cmpint(info->marks[0].time_ns, >, info->streams[0].about.start_ns);
    g_assert_cmpint(info->streams[0].about.start_ns, >=, 0);
    g_assert_cmpint(info->marks[1].time_ns, <=, status->elapsed_ns);
    g_assert_cmpint(status->elapsed_ns, <, INT64_C(1000000000) * 3600);
    g_assert_true(is_far_cache_empty());
}

static void test_dropped_link(void)
{
    g_autoptr(DrtMachine) machine = drt_machine_new("far", NULL);
    /* The recorder's parent is this login's sshd. */
    g_autoptr(DrtRecorder) recorder =
        launch_far(machine, "agent stream frames=5 await=drop; "
                            "kill -KILL $(cut -d ' ' -f 4 /proc/$PPID/stat); "
                            "while kill -0 $PPID; do sleep 0.05; done; echo more; touch survived");
    drt_test_wait_until(drt_recorder_get_status(recorder)->frames == 5);
    far_touch("drop");
    wait_until_finished(recorder);
    drt_test_assert_contains(drt_recorder_get_error(recorder)->message, "link to far was lost");

    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 5, 5 * FAKE_DRAWS);
    g_assert_cmpint(info->ending, ==, DRT_ENDING_FAILED);
    drt_test_assert_contains(info->notes[0].text, "link to far was lost");
    drt_test_wait_until(far_exists("survived"));
    g_assert_true(is_far_cache_empty());
}

static const DrtRunningProgram *find_demo(DrtDiscovery *discovery)
{
    const GPtrArray *programs = drt_discovery_get_programs(discovery);
    const DrtRunningProgram *first = programs && programs->len ? programs->pdata[0] : NULL;
    return first && first->has_agent && !first->is_recorded ? first : NULL;
}

static void test_attach(void)
{
    g_autoptr(DrtMachine) machine = drt_machine_new("far", NULL);
    g_autoptr(DrtDiscovery) discovery = drt_machine_watch(machine);
    g_autoptr(DrtTestRun) game =
        start_shell("exec ssh -F $FAR/config -T far 'PATH=~/.local/bin; drawtime run " DEMO "'");
    drt_test_wait_until(find_demo(discovery));
    g_assert_cmpstr(find_demo(discovery)->name, ==, "drawtime-demo");
    drt_test_assert_contains(find_demo(discovery)->device, "llvmpipe");
    const pid_t pid = find_demo(discovery)->pid;
    g_clear_object(&discovery);

    g_autoptr(DrtLaunch) how = drt_launch_new("", NULL);
    how->settings[DRT_SETTING_SAMPLING_MODE] = DRT_MODE_DRAWCALL;
    g_autofree char *path = drt_test_dup_temp_path("s");
    g_autoptr(DrtRecorder) recorder = drt_machine_record(
        machine, &(DrtTarget){DRT_TARGET_ATTACH, how, pid}, &(DrtRecorderOptions){path}, NULL);
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    drt_test_wait_until(status->frames >= 5 && status->mode == DRT_MODE_DRAWCALL);
    g_assert_cmpstr(drt_recorder_get_launch(recorder)->arguments[0], ==, "--headless");
    drt_recorder_set_setting(recorder, DRT_SETTING_SAMPLING_MODE, DRT_MODE_FRAME);
    drt_test_wait_until(status->mode == DRT_MODE_FRAME);
    drt_recorder_stop(recorder);
    wait_until_finished(recorder);
    g_assert_true(status->running);
    g_assert_cmpint(get_reported("s", "draws"), >=, 5 * 100);

    g_autoptr(DrtTestRun) again = run_shell(
        "drawtime list --host far | grep drawtime-demo && drawtime attach --host far drawtime-demo "
        "-o t --frames 4 --counters pipeline.input_vertices --kill && "
        "drawtime export t --format csv | grep -E ',pass,.*,[1-9][0-9]*$' >/dev/null");
    drt_test_assert_status(again, 0);
    g_assert_cmpint(get_reported("t", "frames"), ==, 4);
    drt_test_finish(game);
}

static void test_unreachable_watch(void)
{
    g_autofree char *host = g_strdup_printf("far:%u", find_free_port());
    g_autoptr(DrtMachine) machine = drt_machine_new(host, NULL);
    g_autoptr(DrtDiscovery) discovery = drt_machine_watch(machine);
    drt_test_wait_until(drt_discovery_get_error(discovery));
    drt_test_assert_contains(drt_discovery_get_error(discovery)->message, "Connection refused");
    g_assert_cmpuint(drt_discovery_get_programs(discovery)->len, ==, 0);
}

#define AWKWARD "'' ' a  b ' '$HOME;`id`' \"it's\" '*' -oX=y \"$(printf 'x\\377\\ny')\" '\\' '~'"

static const ShellCase far_cases[] = {
    {"arguments",
     "set -- sh -c 'printf \"[%s]\" \"$@\" >\"$0\"; agent stream frames=1'; "
     "\"$@\" $PWD/near " AWKWARD " 2>err; "
     "drawtime record --host player@far:$FAR_PORT -- \"$@\" $PWD/far " AWKWARD,
     0, "Recorded 1 frame", "cmp near far"},
    {"output", "drawtime record --host far -- sh -c 'agent stream frames=1; echo hi; exit 3' >out",
     3, NULL, "[ \"$(cat out)\" = hi ]"},
    {"no-program", "echo old >s; drawtime record --host far -o s --force -- nothing-there", 127,
     "On far: Cannot start \"nothing-there\"", "[ $(cat s) = old ]; [ $(ls) = s ]"},
    {"no-pid", "drawtime attach --host far 999999", 2, "On far: Cannot attach to 999999"},
    {"refused-once",
     "drawtime record --host far -o s -- agent version=99 stream 2>err; [ $? = 125 ]", 0, NULL,
     "[ $(grep -c 'another version' err) = 1 ]; grep 'On far: Process' err"},
    /* The program starts as soon as it is asked for. */
    {"wait",
     "drawtime attach --host far --wait drawtime-demo -o s --frames 2 2>err & "
     "until grep -q Waiting err; do sleep 0.05; done; "
     "ssh -F $FAR/config -T far 'PATH=~/.local/bin; drawtime run " DEMO
     " --frames 5' >out; wait $!",
     0, NULL, "grep 'Recorded 2 frames' err"},
    {"no-drawtime", "DRAWTIME_FAR_PATH='~/no such' drawtime list --host far", 2,
     "There is no drawtime to run on far"},
    /* timeout passes it on to the whole group, and so to ssh. */
    {"signal",
     "timeout 200 drawtime record --host far -o s -- agent stream frames=2 note=ready hang 2>err & "
     "until grep -q ready err; do sleep 0.05; done; kill $!; wait $!",
     143, NULL, "grep 'Recorded 2 frames' err; drawtime report s | grep 'was stopped'"},
    {"counters",
     "export XDG_CONFIG_HOME=$PWD; mkdir -p drawtime/counters; "
     "printf '[twice]\\nformula = 2 * pipeline.input_vertices' >drawtime/counters/a.counters; "
     "drawtime counters --json --raw >near; drawtime counters --json --raw --host far >far; "
     "drawtime counters twice --host far >plan; "
     "drawtime record --host far -o s --counters twice -- agent stream counters plan=1 frames=1",
     0, NULL,
     "cmp near far; grep 'Passes: 1' plan; rm -r drawtime; "
     "drawtime export s --format csv | grep ',draw,.*,100,200$'"},
    {"doctor", "drawtime doctor --host far >out", 0, NULL, "grep \"$FAR/home\" out"},
};

/* ssh's place is taken by a script. */
#define FAKE(script) "export DRAWTIME_SSH='sh fake'; cat >fake <<'END'\n" script "\nEND\n"
#define GREETING "drawtime serve </dev/null; "

static const ShellCase near_cases[] = {
    {"option-as-host",
     FAKE("touch ran") "for host in -oProxyCommand=x a@-b 'a b' 'a;b' '$(a)' ssh://-a ''; do "
                       "drawtime list --host=\"$host\"; [ $? = 2 ] || exit; done",
     0, "is not a machine’s name", "[ ! -e ran ]"},
    {"command-line", FAKE("printf '%s\\n' \"$@\" >>line") "drawtime record --host ' a@b ' secret",
     125, "Drawtime did not start on a@b",
     "grep -x -A1 -- -- line | grep -x a@b; ! grep secret line"},
    {"no-ssh", "DRAWTIME_SSH=no-ssh drawtime list --host b", 2, "Install OpenSSH"},
    {"too-old", FAKE("echo '\"serve\" is not a command' >&2; exit 2") "drawtime list --host b", 2,
     "The Drawtime on b is too old"},
    {"other-version", FAKE("printf '\\ndrawtime-link 9.8 x\\n'") "drawtime list --host b", 2,
     "b has Drawtime 9.8, and this is"},
    {"other-build", FAKE(GREETING) "sed -i 's/; $/ | sed s,.$,z,/' fake; drawtime list --host b", 2,
     "b has another build"},
    {"endless-noise", FAKE("exec yes") "drawtime list --host b", 2, "more than a megabyte"},
    {"later-noise", FAKE(GREETING "exec yes") "drawtime record --host b -o s game", 125,
     "b sent something that makes no sense", "[ ! -e s ]"},
    {"escapes", FAKE("printf '\\033]0;x\\007' >&2; exit 255") "drawtime list --host b 2>err", 2,
     NULL, "grep 'Cannot reach b' err; [ $(tr -cd '\\033' <err | wc -c) = 0 ]"},
    {"stop-while-connecting",
     FAKE("touch ran; exec sleep 100") "drawtime attach --host b -o s --wait 2>err & "
                                       "until [ -e ran ]; do sleep 0.05; done; kill $!; wait $!",
     2, NULL, "grep 'ended before b had answered' err; [ ! -e s ]; ! grep Waiting err"},
};

/* What a far end really sent, played again with a byte changed or the end cut off. */
static void test_damaged_link(void)
{
    g_autoptr(DrtTestRun) first = run_shell(
        FAKE("drawtime serve | tee said") "XDG_CACHE_HOME=$PWD drawtime record --host b -o s -- "
                                          "sh -c 'agent stream frames=3 note=x; echo y'");
    drt_test_assert_status(first, 0);
    g_autofree char *said_path = drt_test_dup_temp_path("said");
    g_autofree char *said = NULL;
    size_t size_bytes;
    g_assert_true(g_file_get_contents(said_path, &said, &size_bytes, NULL));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < (g_test_thorough() ? 500 : 12); round++) {
        /* Most of it is formulas, and the rest matters more. */
        const int at = (int)size_bytes - 1 - g_rand_int_range(random, 0, round % 2 ? 900 : 4000);
        const char flip = (char)(1 << round % 8);
        said[at] ^= flip;
        g_assert_true(
            g_file_set_contents(said_path, said, round % 4 ? size_bytes : (size_t)at, NULL));
        said[at] ^= flip;
        g_autoptr(DrtTestRun) run =
            run_shell(FAKE("exec cat said") "rm -f s; drawtime record --host b -o s game 2>err; "
                                            "grep -E 'Recorded|sense|lost' err || exit; "
                                            "[ ! -e s ] || drawtime report s || [ $? = 2 ]");
        drt_test_assert_status(run, 0);
    }
}

static GVariant *get_environment(GDBusConnection *bus, const char *sender, const char *path,
                                 const char *interface, const char *name, GError **error,
                                 gpointer data)
{
    return g_variant_new_strv(DRT_STRV("SECRET=1", "DISPLAY=:77", "WAYLAND_DISPLAY=far-0"), -1);
}

/* With a stand-in for systemd. */
static void test_screen(void)
{
    g_autofree char *daemon = g_find_program_in_path("dbus-daemon");
    if (!daemon) {
        g_test_skip("There is no dbus-daemon");
        return;
    }
    g_autofree char *folder = drt_test_dup_temp_path("");
    g_autofree char *address = g_strdup_printf("unix:path=%s/bus", folder);
    g_autoptr(DrtTestRun) server =
        start_shell("exec dbus-daemon --session --address unix:path=$PWD/bus --print-address=2");
    drt_test_wait_until(has_said(server, "unix:"));
    g_autoptr(GDBusConnection) bus =
        g_dbus_connection_new_for_address_sync(address,
                                               G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                   G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                               NULL, NULL, NULL);
    g_autoptr(GDBusNodeInfo) node = g_dbus_node_info_new_for_xml(
        "<node><interface name='org.freedesktop.systemd1.Manager'>"
        "<property name='Environment' type='as' access='read'/></interface></node>",
        NULL);
    static const GDBusInterfaceVTable table = {.get_property = get_environment};
    g_dbus_connection_register_object(bus, "/org/freedesktop/systemd1", node->interfaces[0], &table,
                                      NULL, NULL, NULL);
    g_variant_unref(g_dbus_connection_call_sync(
        bus, "org.freedesktop.DBus", "/", "org.freedesktop.DBus", "RequestName",
        g_variant_new("(su)", "org.freedesktop.systemd1", 0), NULL, 0, -1, NULL, NULL));

    g_autoptr(DrtTestRun) run = run_shell(FAKE(
        "unset DISPLAY WAYLAND_DISPLAY; export DBUS_SESSION_BUS_ADDRESS=unix:path=$PWD/bus; "
        "exec drawtime serve") "drawtime record --host b -- sh -c "
                               "'echo $DISPLAY $WAYLAND_DISPLAY $SECRET; agent stream frames=1'");
    drt_test_assert_status(run, 0);
    g_assert_cmpstr(run->out, ==, ":77 far-0\n");
}

static void skip(gconstpointer reason)
{
    g_test_skip(reason);
}

int main(int argc, char **argv)
{
    try_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    const char *obstacle = start_far_machine();
    if (obstacle) {
        g_test_add_data_func("/remote/far", obstacle, skip);
    } else {
        g_test_add_func("/remote/far/live", test_live);
        g_test_add_func("/remote/far/dropped-link", test_dropped_link);
        g_test_add_func("/remote/far/attach", test_attach);
        g_test_add_func("/remote/far/unreachable", test_unreachable_watch);
        add_shell_cases("/remote/far", "true", far_cases, G_N_ELEMENTS(far_cases));
    }
    add_shell_cases("/remote/near", "true", near_cases, G_N_ELEMENTS(near_cases));
    g_test_add_func("/remote/near/damaged-link", test_damaged_link);
    g_test_add_func("/remote/near/screen", test_screen);
    const int status = g_test_run();
    g_clear_pointer(&sshd, drt_test_run_free);
    return status;
}

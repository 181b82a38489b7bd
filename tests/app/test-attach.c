/* run, list, attach, trigger and everywhere, with the real agent in a real program. */
#include "engine/record/discovery.h"
#include "engine/record/greeting.h"
#include "engine/record/sockets.h"
#include "tests/app/cli-harness.h"
#include "tests/support/targets.h"

#include <poll.h>

#define NOBODY 65534

/* `game endless .` draws six times a frame, three of them from a buffer recorded at its start,
 * until there is a file "stop". `ends_well` has it stop, and checks that it does. */
#define PRELUDE                                                                                    \
    "set -e; trap 'touch stop' EXIT\n"                                                             \
    "await() { n=0; until \"$@\" >/dev/null 2>&1; do [ $((n += 1)) -lt 2000 ]; sleep 0.05; done; " \
    "}\n"                                                                                          \
    "is() { drawtime list | grep \"^ *$1 .*$2\"; }\n"                                              \
    "start() { drawtime run \"$@\" -- game endless . >game.out & G=$!; await is $G ready; }\n"     \
    "ends_well() { touch stop; wait $G; }\n"                                                       \
    "has() { drawtime report $1 --json | grep -E \"$2\"; }\n"                                      \
    "draws() { drawtime export $1 --format csv | grep -c '^[0-9]*,[0-9]*,[0-9]*,draw,'; }\n"       \
    "working() { has $1 '^  \"frames\" : [1-9]'; }\n"
#define NO_SESSION "[ ! -e s ]"

static const ShellCase run_cases[] = {
    {"same-process", "sh -c 'echo $$; exec drawtime run -- sh -c \"echo \\$\\$; exit 7\"' >pids", 7,
     NULL, "[ $(sort -u pids | wc -l) = 1 ]"},
    {"settings", "drawtime run --mode submit --budget 5% --shaders --indirect-arguments env >env",
     0, NULL,
     "grep -x DRAWTIME_SAMPLING_MODE=submit env; grep -x DRAWTIME_OVERHEAD_BUDGET=5 env; grep -x "
     "DRAWTIME_SHADERS=keep env;"
     "grep -x DRAWTIME_INDIRECT_ARGUMENTS=true env; grep -x DRAWTIME_ENABLE=1 env; ! grep "
     "DRAWTIME_SOCKET env"},
    {"arguments", "drawtime run --shaders isa printf '[%s]' --shaders '' 'a b' -- --help >out", 0,
     NULL, "grep -Fx '[--shaders][][a b][--][--help]' out"},
    {"dispositions",
     "trap '' HUP; grep '^Sig[IB]' /proc/self/status >bare; drawtime run -- grep '^Sig[IB]' "
     "/proc/self/status >ours",
     0, NULL, "cmp bare ours"},
    {"script", "echo 'exit 3' >script; chmod +x script; drawtime run -- ./script", 3},
    {"missing", "drawtime run -- ./gone", 127, "\"./gone\""},
    {"no-program", "drawtime run", 125, "drawtime run -- PROGRAM"},
    {"bad-budget", "drawtime run --budget 101 -- true", 125, "from 0 to 100"},
    {"labels", "unset DXVK_DEBUG VKD3D_CONFIG; drawtime run -- env >env", 0, NULL,
     "grep -x DXVK_DEBUG=markers env; grep -x VKD3D_CONFIG=debug_utils env"},
    {"own-labels", "DXVK_DEBUG=validation VKD3D_CONFIG=dxr drawtime record -- env >env", 125, NULL,
     "grep -x DXVK_DEBUG=validation env; grep -x VKD3D_CONFIG=dxr,debug_utils env"},
    {"no-labels", "DXVK_DEBUG= VKD3D_CONFIG= drawtime run -- env >env", 0, NULL,
     "grep -x DXVK_DEBUG= env; grep -x VKD3D_CONFIG= env"},
    {"steam",
     "line=$(drawtime run --steam | sed 's|%command%|/usr/bin/env|'); PATH=/nowhere /bin/sh -c "
     "\"$line\" >env",
     0, NULL, "grep -x DRAWTIME_ENABLE=1 env"},
};

static const ShellCase attach_cases[] = {
    {"nothing-listed", "drawtime list --json >out; drawtime list", 0, "drawtime run -- PROGRAM",
     "! grep '\"agent\" : true' out"},
    {"twice",
     PRELUDE "start; drawtime list --json >list; drawtime attach $G -o s --frames 10 --mode "
             "drawcall; drawtime attach GAME -o t --frames 10 --mode submit; "
             "[ $(draws s) -ge 27 ]; [ $(draws t) = 0 ]; has s '\"frames\" : 10,'; has s "
             "'\"endless\"'; is $G ready; ends_well",
     0, "Recorded 10 frames",
     "drawtime report s | grep 'timed whole'; grep '\"name\" : \"game\"' list; grep '\"api\" : "
     "\"Vulkan\"' list; grep '\"agent\" : true' "
     "list; grep '\"gpu\" : \"llvmpipe' list"},
    {"signals",
     PRELUDE
     "start; drawtime attach $G -o s & R=$!; await working s; is $G 'being recorded'; kill $R; "
     "wait $R; has s '\"stopped\"';"
     "drawtime attach $G -o t & R=$!; await working t; kill -9 $R; await is $G ready; working t;"
     "drawtime attach $G -o u & R=$!; await working u; ends_well; wait $R; has u '\"gone\"'",
     0},
    {"second-profiler",
     PRELUDE "start; drawtime attach $G -o t & R=$!; await working t; echo old >s; drawtime attach "
             "$G -o s --force --kill || echo $? >status; ends_well; wait $R",
     0, "another profiler is recording it", "grep -x 2 status; grep -x old s"},
    {"kill", PRELUDE "start; drawtime attach $G -o s --frames 2 --kill; wait $G", 128 + SIGTERM},
    {"odd-name",
     PRELUDE "name=$(printf 'g\\377\\033 x'); ln -s $(command -v game) \"$name\"; drawtime run -- "
             "\"./$name\" endless . >game.out & G=$!; await is $G ready;"
             "drawtime attach \"$name\" -o s --kill 2>err & R=$!; await grep 'and the program' "
             "err; kill $R; wait $R; wait $G",
     128 + SIGTERM, NULL, "grep -F 'x1b x' err"},
    {"launcher",
     PRELUDE "drawtime run -- sh -c 'touch up; until [ -e go ]; do sleep 0.02; done; (setsid game "
             "endless . >game.out &)' & L=$!; await ls up;"
             "drawtime attach $L -o s 2>err & R=$!; await grep waited err; touch go; await working "
             "s; wait $L; touch stop; wait $R; has s '\"process\" : \"game\"'",
     0},
    {"launcher-of-running",
     PRELUDE "drawtime run -- sh -c 'game endless . >a & game endless . >b; wait' & G=$!; await sh "
             "-c '[ $(drawtime list | grep -c ready) = 2 ]';"
             "drawtime attach $G -o s & R=$!; await has 's --stream 2' '^  \"frames\" : [1-9]'; "
             "ends_well; wait $R",
     0},
    {"missing", "drawtime attach 2147483647 -o s", 2, "no such process", NO_SESSION},
    {"bad-pid", "drawtime attach 0 -o s", 2, "no process id", NO_SESSION},
    {"bad-name", "drawtime attach nameless -o s", 2, "\"nameless\"", NO_SESSION},
    {"no-pid", "drawtime attach", 2, "one process id"},
    {"no-agent", "sleep 300 & drawtime attach $! -o s --kill; s=$?; kill $! && exit $s", 2,
     "(sleep): it was started without the agent", NO_SESSION},

    {"wait",
     PRELUDE "drawtime attach --wait Game -o s --frames 10 --mode drawcall 2>err & R=$!; await "
             "grep Waiting err;"
             "ln -s $(command -v game) other; mkdir done; touch done/stop; drawtime run -- ./other "
             "endless done >other.out; [ -z \"$(working s)\" ];"
             "drawtime run -- game endless . >game.out & G=$!; wait $R; [ $(draws s) = 54 ]; has s "
             "'\"endless\"'; ends_well",
     0},
    {"wait-past-probe",
     PRELUDE "drawtime attach --wait -o s --frames 5 2>err & R=$!; await grep Waiting err; "
             "drawtime run -- vulkaninfo --summary >info;"
             "drawtime run -- game endless . >game.out & G=$!; wait $R; has s '\"program\" : "
             "\"game\"'; ends_well",
     0},
    {"wait-in-vain",
     PRELUDE
     "drawtime attach --wait game -o s 2>err & R=$!; await grep Waiting err; kill $R; wait $R",
     2, NULL, "grep 'did not appear' err;" NO_SESSION},

    {"delay",
     PRELUDE "drawtime record -o s --delay 0.3 --frames 5 --kill -- game endless . >game.out; has "
             "s '\"frames\" : 5,'",
     0},
    {"delay-too-long", "drawtime record -o s --delay 1000 -- game endless >game.out", 125,
     "before the delay was over", NO_SESSION},
    {"bad-keep", "drawtime record -o s --keep 0 -- true", 125, "--keep", NO_SESSION},
    {"triggers",
     PRELUDE
     "drawtime record -o s --delay trigger --keep 60 -- game endless . >game.out & G=$!; await sh "
     "-c 'drawtime list | grep ready';"
     "drawtime trigger mark && exit 1; [ -z \"$(working s)\" ]; drawtime trigger start; await "
     "working s; drawtime trigger start && exit 1;"
     "drawtime trigger mark --pid 1 && exit 1; XDG_RUNTIME_DIR=/ drawtime trigger stop && exit 1;"
     "drawtime trigger mark Boss fight; drawtime trigger detail --pid $G; drawtime trigger toggle; "
     "await has s '\"stopped\"'; ends_well",
     0, "running already"},
    {"trigger-on-game",
     PRELUDE "start; drawtime trigger toggle -o s & R=$!; await working s; drawtime trigger "
             "toggle; wait $R; ends_well",
     0, "Recording \"game\""},
    {"trigger-no-game", "drawtime trigger start", 2, "no game to record"},
    {"trigger-no-recording", "drawtime trigger stop", 2, "No recording is running"},
    {"trigger-unknown", "drawtime trigger pause", 2, "mark"},

    /* Beside the manifest that needs the variable, as when Drawtime is installed. */
    {"everywhere",
     PRELUDE "[ $(drawtime everywhere) = off ]; drawtime everywhere on; drawtime everywhere on; [ "
             "$(drawtime everywhere) = on ];"
             "export XDG_DATA_DIRS=$G_TEST_BUILDDIR/backends/vulkan;"
             "game endless . >game.out & G=$!; await is $G ready; drawtime attach $G -o s --frames "
             "3; ends_well;"
             "drawtime record -o t --mode drawcall -- game endless >game.out; [ $(draws t) = 6 ]; "
             "drawtime report t --stream 2 && exit 1;"
             "drawtime everywhere off; drawtime everywhere off; [ $(drawtime everywhere) = off ]",
     0, NULL, "[ ! -e data ]"},
    {"everywhere-among-others",
     "mkdir -p data/vulkan; drawtime everywhere on; touch data/vulkan/implicit_layer.d/other.json; "
     "drawtime everywhere off; find data >a;"
     "rm -r data/vulkan/*; drawtime everywhere on; drawtime everywhere off; find data >b",
     0, NULL, "[ $(wc -l <a) = 4 ]; [ $(wc -l <b) = 2 ]"},
    {"everywhere-blocked", "touch data; drawtime everywhere on", 2, "Cannot change"},
};

/* What the only agent answers to these bytes: a DrtRefusal, or 0. */
static DrtRefusal knock(const GByteArray *bytes)
{
    g_auto(GStrv) sockets = drt_list_sockets(DRT_AGENT_SOCKET_PREFIX);
    struct ucred peer;
    struct pollfd ready = {drt_connect_to(sockets[0], &peer), POLLIN};
    send(ready.fd, bytes->data, bytes->len, MSG_NOSIGNAL);
    struct {
        DrtMessageHeader header;
        DrtRefusalMessage body;
    } answer = {0};
    poll(&ready, 1, DRT_TEST_TIMEOUT_S * 1000);
    recv(ready.fd, &answer, sizeof answer, 0);
    close(ready.fd);
    return answer.header.type == DRT_MESSAGE_REFUSAL ? answer.body.reason : 0;
}

static DrtTestRun *start_game(void)
{
    DrtTestRun *run = start_shell(PRELUDE "start; echo $G >new; mv new pid; await ls go; drawtime "
                                          "attach $G -o s --frames 3; ends_well");
    wait_for_pid("pid");
    return run;
}

static void assert_unharmed(DrtTestRun *game)
{
    touch("go");
    drt_test_finish(game);
    drt_test_assert_status(game, 0);
    g_assert_cmpint(get_reported("s", "frames"), ==, 3);
}

static void test_bad_profilers(void)
{
    g_autoptr(DrtTestRun) game = start_game();
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    drt_append_message(bytes, DRT_MESSAGE_GREETING, &(DrtGreetingMessage){DRT_WIRE_MAGIC, 99},
                       sizeof(DrtGreetingMessage));
    g_assert_cmpint(knock(bytes), ==, DRT_REFUSED_VERSION);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20; round++) {
        g_byte_array_set_size(bytes, g_rand_int_range(random, 32, 5000));
        for (guint i = 0; i < bytes->len; i++)
            bytes->data[i] = g_rand_int(random);
        g_assert_cmpint(knock(bytes), ==, DRT_REFUSED_NONSENSE);
    }
    assert_unharmed(game);
}

/* As another user, who may not be able to reach the built files. Returns a bit for each fault. */
static int try_as_nobody(pid_t game)
{
    if (setresuid(NOBODY, NOBODY, NOBODY) != 0)
        return 1;
    g_autoptr(GByteArray) greeting = g_byte_array_new();
    drt_append_greeting(greeting, DRT_PURPOSE_RECORD);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtRecorder) recorder = drt_test_record_running(game, NULL, NULL, &error);
    g_autoptr(GPtrArray) programs = drt_discover();
    return (knock(greeting) != DRT_REFUSED_USER) << 1 |
           (recorder || !strstr(error->message, "belongs to another user")) << 2 |
           (programs->len != 0) << 3 |
           (drt_trigger_send(DRT_TRIGGER_STOP, NULL, 0).heard != 0) << 4;
}

static void test_other_user(void)
{
    if (geteuid() != 0) {
        g_test_skip("only root can become another user");
        return;
    }
    g_autoptr(DrtTestRun) game = start_game();
    g_autoptr(DrtRecorder) ours = start_script("agent stream frames=1 hang", NO_OPTIONS);
    g_autofree char *pid = wait_and_read("pid");
    g_autoptr(DrtTestRun) nobody =
        drt_test_start(DRT_STRV("/proc/self/exe", "--as-nobody", pid), NULL);
    drt_test_wait_until(!is_alive(nobody->pid));
    drt_test_finish(nobody);
    drt_test_assert_status(nobody, 0);
    g_assert_cmpint(drt_recorder_get_status(ours)->state, <, DRT_RECORDER_FINISHING);
    quit_and_wait(ours);
    assert_unharmed(game);
}

int main(int argc, char **argv)
{
    if (argc == 3 && g_str_equal(argv[1], "--as-nobody"))
        return try_as_nobody((pid_t)g_ascii_strtoll(argv[2], NULL, 10));
    enter_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/run", "", run_cases, G_N_ELEMENTS(run_cases));
    add_shell_cases("/attach", "", attach_cases, G_N_ELEMENTS(attach_cases));
    g_test_add_func("/attach/bad-profilers", test_bad_profilers);
    g_test_add_func("/attach/other-user", test_other_user);
    return g_test_run();
}

/* Capturing thread traces from the real RADV, over Mesa's stand-in for a GPU. Nothing executes
 * there, so the traces hold pipelines, but no waves. */
#include "tests/app/cli-harness.h"
#include "tests/backends/counters/shim.h"

/* RADV's files are named after the program, so each test's has a name of its own. */
#define PREPARATION                                                                                \
    "echo cube$(cut -c-8 /proc/sys/kernel/random/uuid) >name; printf '%s\\n' '#!/bin/bash' "       \
    "'export LD_PRELOAD=$SHIM AMDGPU_GPU_ID=${GPU:-navi21} MESA_VK_WSI_DEBUG=sw,linear' "          \
    "'export VK_ICD_FILENAMES=$ICD VK_DRIVER_FILES=$ICD' "                                         \
    "\"exec -a $(cat name) vkcube --width 64 --height 64 --c \\${1:-9999999}\" >cube; chmod +x "   \
    "cube"

#define SEEN_GPU "LD_PRELOAD=$SHIM AMDGPU_GPU_ID=$GPU VK_ICD_FILENAMES=$ICD VK_DRIVER_FILES=$ICD "
#define OLD_GPU "export GPU=bonaire; " SEEN_GPU
#define RECORD "drawtime record -o s "
#define UNTIL(condition) "timeout 100 sh -c 'until " condition "; do sleep 0.05; done'; "
#define TRACE UNTIL("drawtime trigger trace 2>/dev/null")
#define KEPT(count) UNTIL("drawtime traces s 2>/dev/null | grep -q \"^ *" #count " \"")
#define STOP "drawtime trigger stop; wait $!"
#define NO_TRACE "drawtime traces s 2>&1 | grep 'keeps no'; "
#define NOTHING_LEFT "test -z \"$(find /tmp -maxdepth 1 -name \"*$(cat name)*\")\"; "
#define PLANTED "/tmp/$(cat name)_2020.01.01_00.00.00.rgp"
#define TRACED_FRAMES "drawtime export s --format csv --table frames | grep traced"

static const ShellCase cases[] = {
    {"frame", RECORD "--trace-frame 30 -- ./cube 1000", 0, "It keeps 1 thread trace",
     NOTHING_LEFT
     "" TRACED_FRAMES " | grep ^29,; "
     "test $(" TRACED_FRAMES " | wc -l) -lt 900; "
     "drawtime report s | grep 'thread trace'; "
     "drawtime traces s -o a.rgp; drawtime report a.rgp | grep NAVI21; "
     "drawtime pipelines a.rgp 1 | grep VGPRs; drawtime compare a.rgp a.rgp; "
     "drawtime import a.rgp -o imported 2>notes; test -z \"$(grep chunk notes)\"; "
     "drawtime copy s -o whole; mv whole moved; drawtime traces moved -o - | cmp - a.rgp; "
     "drawtime copy s --frames 15-200 -o with; drawtime traces with 1 -o - | cmp - a.rgp; "
     "drawtime copy s --frames 990-995 -o s2; drawtime traces s2 2>&1 | grep 'keeps no'; "
     "drawtime copy s --no-shaders -o s3; drawtime traces s3 2>&1 | grep 'keeps no'"},
    {"last-frame", RECORD "--trace-frame 5 --frames 5 --kill -- ./cube", 0, "It keeps 1",
     NOTHING_LEFT},
    {"triggers",
     RECORD "--thread-traces --kill -- ./cube & " TRACE KEPT(1) TRACE KEPT(2) TRACE KEPT(3) STOP, 0,
     "It keeps 3 thread traces",
     NOTHING_LEFT TRACED_FRAMES "; drawtime traces s 3 -o c.rgp; drawtime report c.rgp; "
                                "drawtime traces s -o d.rgp 2>&1 | grep 'Give the number'"},
    {"time", RECORD "--trace-after 0.1 --kill -- ./cube & " KEPT(1) STOP, 0, "It keeps 1"},
    {"attached",
     "drawtime run --thread-traces -- ./cube & game=$!; " UNTIL(
         "drawtime list | grep -q cube") "drawtime attach $game -o s --kill & " TRACE KEPT(1) STOP,
     0, "It keeps 1", NOTHING_LEFT},
    {"own-tmp",
     RECORD "--thread-traces --kill -- bwrap --die-with-parent --dev-bind / / --tmpfs /tmp "
            "--ro-bind-try /tmp/.X11-unix /tmp/.X11-unix --bind $PWD $PWD ./cube & " TRACE KEPT(1)
                STOP,
     0, "It keeps 1"},
    {"links-in-the-way",
     "for later in $(seq 0 120); do "
     "ln -s $PWD/other /tmp/$(cat name)_$(date -d +${later}sec +%Y.%m.%d_%H.%M.%S).rgp; "
     "done; " RECORD "--thread-traces --kill -- ./cube 2>err & " TRACE UNTIL("grep -q heard err")
         STOP "; rm /tmp/$(cat name)_*.rgp; cat err >&2",
     0, "Its buffer may be too small", NO_TRACE "test -s other"},
    /* The program holds a file of three parts open, as if RADV were slow to write it. */
    {"byte-for-byte",
     "head -c 9000000 /dev/urandom >big; " RECORD "--thread-traces -- sh -c "
     "\"exec 9>" PLANTED "; cat big >&9; echo \\$\\$ >pid; exec ./cube\" & " TRACE KEPT(
         1) "cmp big " PLANTED " || exit; kill $(cat pid); wait $!",
     143, "It keeps 2", NOTHING_LEFT "drawtime traces s 2 -o - | cmp - big"},
    {"unasked",
     RECORD "--thread-traces --kill -- sh -c \"sleep 0.1; echo trace >" PLANTED
            "; exec ./cube\" & " TRACE KEPT(1) STOP "; rm " PLANTED,
     0, "was not asked for", "test $(drawtime traces s | wc -l) = 2"},
    /* The file is planted: one that the program is seen writing is beyond doubt. */
    {"namesake",
     "RADV_THREAD_TRACE=0 bash -c \"exec -a $(cat name) sleep 100\" & other=$!; " RECORD
     "--thread-traces --kill -- sh -c \"sleep 0.1; echo trace >" PLANTED
     "; exec ./cube\" & " TRACE UNTIL(
         "drawtime report s 2>&1 | tr -s \" \\n\" \" \" | grep -q \"may be that\"") STOP
     "; kill $other; cat " PLANTED " && rm /tmp/$(cat name)_*.rgp",
     0, "another program of the same name"},
    {"not-set-up",
     RECORD "--kill -- ./cube & " UNTIL(
         "drawtime trigger mark 2>/dev/null") "drawtime trigger trace; status=$?; " STOP
                                              "; exit $status",
     2, "started with --thread-traces"},
    {"too-late", RECORD "--trace-frame 50 -- ./cube 5", 0, "ended before frame 50", NO_TRACE},
    {"foreseen-abort", OLD_GPU RECORD "--thread-traces -- ./cube 5", 0,
     "runs without thread traces: with them, the driver cannot open AMD Radeon",
     NO_TRACE "drawtime report s >report; grep 'without thread traces' report; "
              "test -z \"$(grep 'was lost' report)\""},
    {"foreseen-by-run", OLD_GPU "drawtime run --thread-traces -- ./cube 5", 0,
     "runs without thread traces"},
    {"foreseen-success", "GPU=navi21; " SEEN_GPU RECORD "--trace-frame 3 -- ./cube 5", 0,
     "It keeps 1"},
    /* The script chooses the GPU, so the helper sees another. */
    {"unsupported-gpu", "GPU=bonaire " RECORD "--thread-traces -- ./cube 5", 125,
     "a GPU that it cannot trace"},
    {"other-driver", RECORD "--trace-frame 2 -- vkcube --c 5", 0, "with Mesa’s driver RADV"},
    {"first-frame", RECORD "--trace-frame 1 -- ./cube 5", 125, "a trace begins at a present"},
    {"past-the-limit", RECORD "--trace-frame 9 --frames 8 -- ./cube", 125, "would end before"},
};

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_setenv("SHIM", get_shim(), TRUE);
    g_setenv("ICD", get_radv_icd(), TRUE);
    drt_test_start_display();
    enter_own_namespaces();
    if (has_shim())
        add_shell_cases("/radv-traces", PREPARATION, cases, G_N_ELEMENTS(cases));
    else
        g_test_add_func("/radv-traces/all", skip_for_lack_of_shim);
    return g_test_run();
}

/* Input at and past the limits of docs/limits.md, given to a drawtime that has little memory and
 * little time. The slow cases need "-m thorough". */
#include "tests/app/cli-harness.h"

/* capped MiB CPU-SECONDS ARGUMENT...; repeat COUNT AWK-FORMAT, which is given the number. */
#define PRELUDE                                                                                    \
    "export MALLOC_ARENA_MAX=1 XDG_CONFIG_HOME=$PWD; mkdir -p drawtime/counters\n"                 \
    "capped() { (ulimit -v $(($1 * 1024)); ulimit -t $2; shift 2; exec drawtime \"$@\"); }\n"      \
    "greedy() { capped $1 $2 record -o s -- $G_TEST_BUILDDIR/tests/limits/greedy-agent $3 $4; }\n" \
    "program() { capped $1 $2 record -o s -- $G_TEST_BUILDDIR/tests/limits/greedy-program $3 $4; " \
    "}\n"                                                                                          \
    "opencl() { export OCL_ICD_VENDORS=pocl.icd POCL_MAX_PTHREAD_COUNT=1 DRAWTIME_APIS=opencl;"    \
    " capped 2048 60 record -o s -- $G_TEST_BUILDDIR/tests/limits/greedy-opencl $1 $2; }\n"        \
    "await() { until [ -e $1 ]; do sleep 0.01; done; }\n"                                          \
    "stall() { size=$1; shift; ulimit -v 2097152; drawtime record \"$@\" -o s --"                  \
    " $G_TEST_BUILDDIR/tests/limits/greedy-program flood $size & await ready; kill -STOP $!;"      \
    " touch stopped; await flooded; kill -CONT $!; wait $!; }\n"                                   \
    "repeat() { awk -v n=$1 -v f=\"$2\" 'BEGIN { for (i = 1; i <= n; i++) printf f, i }'; }\n"     \
    "fill() { head -c $1 /dev/zero | tr '\\0' \"$2\"; }\n"                                         \
    "formulas() { cat >drawtime/counters/mine.counters; capped 256 3 report"                       \
    " $G_TEST_SRCDIR/tests/engine/session/samples/format-2.drawtime >out 2>&1; }\n"                \
    "nested() { printf '[a]\\nformula = '; fill $1 '('; printf pipeline.fragment_invocations;"     \
    " fill $1 ')'; }\n"                                                                            \
    "chains() { echo Application,ProcessID,SwapChainAddress,MsBetweenPresents,MsGPUBusy;"          \
    " repeat $1 'a,7,%d,10,4\\n'; }\n"                                                             \
    "event() { printf '{\"ph\":\"%s\",\"cat\":\"%s\",\"tid\":\"VkQueue %s\",\"ts\":1,\"dur\":0},'" \
    " \"$@\"; }\n"                                                                                 \
    "trace() { printf '{\"traceEvents\":['; event B Frames 1; cat; event E Frames 1; echo ']}'; "  \
    "}\n"                                                                                          \
    "queues() { repeat $1 \"$(event X 'Command buffers' %d)\"'{\"ph\":\"i\",\"cat\":\"API\","      \
    "\"name\":\"vkQueueSubmit\",\"ts\":1},' | trace; }\n"

#define METRICS                                                                                    \
    PRELUDE "set_of() { printf \"<set name='S' chipset='TGLGT2' symbol_name='S%s'"                 \
            " underscore_name='s%s' hw_config_guid='11111111-2222-4333-8444-555555555555'>\" $1 "  \
            "$1; }\n"                                                                              \
            "install() { { echo '<metrics>'; cat; echo '</metrics>'; } >xml;"                      \
            " capped 256 5 doctor --install xml; }\n"                                              \
            "sets() { repeat $1 \"$(set_of '')</set>\"; }\n"                                       \
            "counters() { set_of 1; repeat $1 \"<counter name='N' symbol_name='C' "                \
            "underscore_name='c%d'"                                                                \
            " data_type='float' equation='1'/>\"; echo '</set>'; }\n"                              \
            "registers() { set_of 1; echo \"<register_config type='OA'>\";"                        \
            " repeat $1 \"<register address='0x4' value='0x1'/>\"; echo "                          \
            "'</register_config></set>'; }\n"

/* How many of the exported events match, and what the session answers. */
#define EVENTS(pattern, count)                                                                     \
    "test $(drawtime export s --format csv | grep -Ec '" pattern "') = " #count "; "
#define SQL(query, answer)                                                                         \
    "test $(python3 -Sc 'import sqlite3, sys; print(*sqlite3.connect(\"s\").execute(sys.argv[1])"  \
    ".fetchone())' \"" query "\") = " #answer "; "
#define REPORTED(member, count)                                                                    \
    "drawtime report s --json | grep -E '^  ." member ". ?: " #count ",'; "
#define OPENS "drawtime report s >out"
#define NO_SESSION "[ ! -e s ]"

static const ShellCase quick_cases[] = {
    {"label", PRELUDE "program 256 3 label 10000000", 0, NULL, EVENTS(",x{4095},", 1)},
    {"labels", PRELUDE "program 256 3 labels 100000", 0, NULL, EVENTS(",label,", 32)},
    {"buffers", PRELUDE "program 256 3 buffers 1000", 0, NULL,
     EVENTS(",draw,", 16) REPORTED("draws", 1000)},
    {"semaphores", PRELUDE "program 256 3 semaphores 100", 0, NULL,
     SQL("SELECT count(*) FROM links", 64)},
    {"threads", PRELUDE "program 256 3 threads 200", 0, NULL,
     SQL("SELECT count(*) FROM tracks WHERE name = 'Job'", 128)
         SQL("SELECT count(*) FROM tracks WHERE name = 'Other threads'", 1)},
    {"spans", PRELUDE "program 256 3 spans 1000", 0, NULL,
     SQL("SELECT sum(events) FROM event_blocks WHERE track = 2", 8)},
    {"lanes", PRELUDE "program 256 3 lanes 40", 0, "More than 32 commands",
     SQL("SELECT count(*) FROM tracks", 32) EVENTS(",draw,", 40)},
    {"settings",
     PRELUDE "truncate -s 20G vk_layer_settings.txt; capped 1024 5 record -o s -- game known", 0,
     "larger than 4 MB", OPENS},

    {"small-message-at", PRELUDE "greedy 256 3 note 65536", 0, NULL, OPENS},
    {"small-message-past", PRELUDE "greedy 256 3 note 65544", 125, "wrong size", OPENS},
    {"sampled", PRELUDE "greedy 512 5 working 40", 0, "more than 32", OPENS},
    {"message-at", PRELUDE "greedy 256 3 claim 268435456", 0, "last frames are missing", OPENS},
    {"message-past", PRELUDE "greedy 256 3 claim 268435464", 125, "wrong size", OPENS},
    {"depth-at", PRELUDE "greedy 256 3 depths 64", 0, NULL, OPENS},
    {"depth-past", PRELUDE "greedy 256 3 depths 65", 125, "no tree", OPENS},
    {"pipeline-at", PRELUDE "greedy 256 3 pipeline 16777216", 0, NULL,
     PRELUDE "capped 256 3 report s"},
    {"pipeline-past", PRELUDE "greedy 256 3 pipeline 16777217", 125, "16 million pipelines", OPENS},
    {"open-at", PRELUDE "greedy 256 3 open 256", 0, NULL, OPENS},
    {"open-past", PRELUDE "greedy 256 3 open 65536", 125, "open at once", OPENS},
    {"notes", PRELUDE "greedy 256 5 notes 20000", 0, NULL, OPENS "; ! grep 'Note 1001' out"},

    {"row-at",
     PRELUDE
     "{ echo fps,frametime,x,elapsed; printf 80,12.5,; fill 900000 x; echo ,12500000; } >log;"
     "capped 256 3 import log -o s",
     0, NULL, OPENS},
    {"preamble-at",
     PRELUDE "{ fill 65000 x; printf '\\nfps,frametime,elapsed\\n80,12.5,12500000\\n'; } >log; "
             "capped 256 3 import log -o s",
     0, NULL, OPENS},
    {"preamble-past",
     PRELUDE "{ fill 65536 x; printf '\\nfps,frametime,elapsed\\n80,12.5,12500000\\n'; } >log; "
             "capped 256 3 import log -o s",
     2, "known kind", NO_SESSION},
    {"length-at", PRELUDE "{ chains 0; echo a,7,1,9.9e9,4; } >log; capped 256 3 import log -o s", 0,
     NULL, PRELUDE "capped 256 3 report s"},
    {"length-past", PRELUDE "{ chains 0; echo a,7,1,1e10,4; } >log; capped 256 3 import log -o s",
     2, "months", NO_SESSION},
    {"row-past",
     PRELUDE "echo fps,frametime,elapsed >log; truncate -s 20G log; capped 256 3 import log -o s",
     2, "does not end", NO_SESSION},
    {"no-log", PRELUDE "truncate -s 20G log; capped 256 3 import log -o s", 2, "known kind",
     NO_SESSION},
    {"queues-at", PRELUDE "queues 64 >log; capped 256 3 import log -o s", 0, NULL, OPENS},
    {"queues-past", PRELUDE "queues 65 >log; capped 256 3 import log -o s", 2,
     "more than 64 queues", NO_SESSION},
    {"json-nesting",
     PRELUDE
     "{ printf '{\"args\":{\"a\":'; fill 1000000 [; fill 1000000 ]; printf '}},'; } | trace >log;"
     "capped 256 3 import log -o s",
     0, NULL, OPENS},
    {"label-nesting",
     PRELUDE "{ event B 'Command buffers' 1; repeat 5000 \"$(event B Debug 1)\"; } | trace >log;"
             "capped 256 3 import log -o s",
     0, NULL, OPENS},

    {"formula-nesting-at", PRELUDE "nested 31 | formulas", 0, NULL, "! grep mine.counters out"},
    {"formula-nesting-past", PRELUDE "nested 400000 | formulas", 0, NULL,
     "grep 'mine.counters.*32' out"},
    {"formula-file-at", PRELUDE "{ nested 1; echo; fill 1048000 '#'; } | formulas", 0, NULL,
     "! grep mine.counters out"},
    {"formula-file-past",
     PRELUDE "truncate -s 20G drawtime/counters/big.counters; formulas </dev/null", 0, NULL,
     "grep big.counters out"},
    {"formula-doubling",
     PRELUDE "{ printf '[a0]\\nformula = pipeline.fragment_invocations\\n'; for i in $(seq 60); do "
             "printf '[a%d]\\nformula = a%d + a%d\\n' $i $((i - 1)) $((i - 1)); done; } | formulas",
     0, NULL, "grep mine.counters out"},
    {"formula-id-at", PRELUDE "printf '[%s]\\nformula = 1' $(fill 127 a) | formulas", 0, NULL,
     "! grep mine.counters out"},
    {"formula-id-past", PRELUDE "printf '[%s]\\nformula = 1' $(fill 128 a) | formulas", 0, NULL,
     "grep mine.counters out"},
    {"formula-steps", PRELUDE "{ nested 1; repeat 200000 ' + 1'; } | formulas", 0, NULL,
     "grep 'mine.counters.*4096 steps' out"},
    {"formula-sets", PRELUDE "repeat 20000 '[set s%d]\\ncounters = a\\n' | formulas", 0, NULL,
     "grep 'mine.counters.*1024 sets' out"},

    {"metric-set-count-past", METRICS "sets 4097 | install", 2, "4096"},
    {"metric-counters-at", METRICS "counters 512 | install", 0},
    {"metric-counters-past", METRICS "counters 513 | install", 2, "512"},
    {"metric-registers-at", METRICS "registers 16384 | install", 0},
    {"metric-registers-past", METRICS "registers 16385 | install", 2, "16384"},
    {"metric-sets-past", PRELUDE "truncate -s 65M xml; capped 256 3 doctor --install xml", 2,
     "larger than 64 MiB"},
    {"xml-nesting",
     PRELUDE "{ echo '<metrics>'; repeat 3000000 '<a>'; } >xml; capped 256 3 doctor --install xml",
     2, "nested more than 32"},
};

static const ShellCase slow_cases[] = {
    {"draws-at", PRELUDE "program 2048 30 draws 5500000", 0, NULL, REPORTED("dropped_events", 0)},
    {"draws-past", PRELUDE "program 1024 10 draws 5600000", 0, "dropped", OPENS},
    {"values-at", PRELUDE "program 2048 30 values 128000", 0, NULL,
     OPENS "; ! grep 'too many' out"},
    {"values-past", PRELUDE "program 256 5 values 132000", 0, "they had too many", OPENS},
    {"records-at", PRELUDE "program 512 10 records 1000000", 0, NULL,
     REPORTED("dropped_events", 0)},
    {"records-past", PRELUDE "program 512 10 records 1100000", 0, "dropped", OPENS},
    {"backlog", PRELUDE "stall 30", 0, "dropped", "grep stays flooded"},
    {"backlog-past", PRELUDE "stall 530", 0, NULL, "grep left flooded; " OPENS},
    {"slow-link",
     PRELUDE "echo exec drawtime serve >ssh; export DRAWTIME_SSH='sh ssh'; stall 200 --host b", 0,
     "dropped", "grep stays flooded; " OPENS},
    {"opencl-waits", PRELUDE "opencl waits 100", 0, NULL, SQL("SELECT count(*) FROM links", 64)},
    {"opencl-barrier", PRELUDE "opencl barrier 20", 0, NULL, SQL("SELECT count(*) FROM links", 8)},
    {"opencl-unfinished", PRELUDE "opencl unfinished 300", 0, NULL, EVENTS(",transfer,", 301)},
    {"opencl-devices", PRELUDE "export POCL_DEVICES=\"$(repeat 18 'basic ')\"; opencl devices 18",
     0, NULL,
     SQL("SELECT count(*) FROM streams", 18)
         SQL("SELECT count(*) FROM pipelines WHERE name = 'rest'", 16)},
    {"agents", PRELUDE "greedy 512 10 agents 300", 0, "more than 256",
     SQL("SELECT count(*) FROM streams", 256)},
    {"submit-events",
     PRELUDE "{ event B 'Command buffers' 1; yes \"$(event X Drawcalls 1)\" | head -n 8400000; } | "
             "trace >log; capped 1024 30 import log -o s",
     2, "more than 8388608 events", NO_SESSION},
    {"formula-files",
     PRELUDE "for i in $(seq 1100); do : >drawtime/counters/$i.counters; done; formulas </dev/null",
     0, NULL, "grep 'too many formula files' out"},
    {"formula-counters", PRELUDE "repeat 20000 '[c%d]\\nformula = 1\\n' | formulas", 0, NULL,
     "grep 'mine.counters.*no room' out"},
    {"metric-set-count-at", METRICS "sets 4096 | install", 0},
    {"streams-at", PRELUDE "greedy 512 30 streams 65536", 0, NULL,
     PRELUDE "capped 512 20 report s"},
    {"streams-past", PRELUDE "greedy 512 30 streams 65537", 125, "65,536 devices"},
    {"tracks-at", PRELUDE "greedy 512 30 tracks 65536", 0, NULL, PRELUDE "capped 512 20 report s"},
    {"tracks-past", PRELUDE "greedy 512 30 tracks 65537", 125, "65,536 queues"},
    {"counters-at", PRELUDE "greedy 256 5 counters 4096", 0, NULL, OPENS},
    {"counters-past", PRELUDE "greedy 256 5 counters 4097", 125, "counter"},
    {"cell-at", PRELUDE "greedy 512 10 cell 67108864", 0, NULL, OPENS},
    {"cell-past", PRELUDE "greedy 512 10 cell 67108865", 125, "fits no table", OPENS},
    {"chains-at", PRELUDE "chains 1024 >log; capped 256 10 import log -o s", 0, NULL, OPENS},
    {"chains-past", PRELUDE "chains 1025 >log; capped 256 10 import log -o s", 2,
     "1024 swap chains", NO_SESSION},
    {"metric-sets-at",
     PRELUDE "{ echo '<metrics>'; fill 67108000 ' '; } >xml; capped 512 10 doctor --install xml", 2,
     "Cannot install"},
};

int main(int argc, char **argv)
{
    enter_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/quick", "", quick_cases, G_N_ELEMENTS(quick_cases));
    if (g_test_thorough())
        add_shell_cases("/slow", "", slow_cases, G_N_ELEMENTS(slow_cases));
    return g_test_run();
}

/* Input at and past the limits of docs/limits.md, given to a drawtime that has little memory and
 * little time. The slow cases need "-m thorough". */
#include "tests/app/cli-harness.h"

/* capped MiB CPU-SECONDS ARGUMENT...; repeat COUNT AWK-FORMAT, which is given the number. */
#define PRELUDE                                                                                    \
    "export MALLOC_ARENA_MAX=1 XDG_CONFIG_HOME=$PWD; mkdir -p drawtime/counters\n"                 \
    "capped() { (ulimit -v $(($1 * 1024)); ulimit -t $2; shift 2; exec drawtime \"$@\"); }\n"      \
    "greedy() { capped $1 $2 record -o s -- $G_TEST_BUILDDIR/tests/limits/greedy-agent $3 $4; }\n" \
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

#define OPENS "drawtime report s >out"
#define NO_SESSION "[ ! -e s ]"

static const ShellCase quick_cases[] = {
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

    {"metric-sets-past", PRELUDE "truncate -s 65M xml; capped 256 3 doctor --install xml", 2,
     "larger than 64 MiB"},
    {"xml-nesting",
     PRELUDE "{ echo '<metrics>'; repeat 3000000 '<a>'; } >xml; capped 256 3 doctor --install xml",
     2, "nested more than 32"},
};

static const ShellCase slow_cases[] = {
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

/* Running the built drawtime from shell scripts, in the test's own folder, with `drawtime`,
 * `agent` (the fake one) and `game` (the workloads) in PATH. Main thread. */
#pragma once

#include "tests/engine/record/harness.h"

DrtTestRun *start_shell(const char *script);
DrtTestRun *run_shell(const char *script);

/* A script, and what must come of it. */
typedef struct {
    const char *name;
    const char *script;
    int status;
    const char *err;   /* a part of standard error, or NULL */
    const char *check; /* a script that must then succeed, or NULL */
} ShellCase;

/* Each runs after the preparation, which must succeed. */
void add_shell_cases(const char *prefix, const char *preparation, const ShellCase *cases,
                     size_t count);

/* A member of the report on a session in the test's folder. */
gint64 get_reported(const char *name, const char *member);

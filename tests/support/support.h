/* Helpers for all tests. They assert rather than return errors. Call them on the main thread. */
#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

/* Generous, for a loaded machine: no helper waits longer. */
#define DRT_TEST_TIMEOUT_S 120

/* A new empty folder, or a path in the current test's own folder. Both are removed, with all that
 * is in them, when the test program exits normally. */
char *drt_test_make_folder(void);
char *drt_test_dup_temp_path(const char *name);

/* The absolute path of a built file: "app/drawtime". It must exist. */
char *drt_test_dup_built_path(const char *relative_path);

/* Starts a private Xvfb, once, and sets DISPLAY. It dies with the test program. Call it before
 * there are other threads, and so before gtk_init(). */
void drt_test_start_display(void);

/* For main(), before there are threads and after any display is started: from here on, the test and
 * its children see only their own processes, agents, waiters, triggers and loopback, and all of
 * them end with it. Where the system forbids that, it skips the whole test program, which must not
 * touch the user's games and recordings. A second call does nothing. */
void enter_own_namespaces(void);
/* The same for a test that only lists programs, and so can do without. */
gboolean try_own_namespaces(void);

/* Runs the default main context until the condition holds; fails after DRT_TEST_TIMEOUT_S. */
#define drt_test_wait_until(condition)                                                             \
    do {                                                                                           \
        const gint64 drt_since_us = g_get_monotonic_time();                                        \
        while (!(condition))                                                                       \
            drt_test_wait_step(drt_since_us, #condition);                                          \
    } while (0)
void drt_test_wait_step(gint64 since_us, const char *condition);

/* A NULL-terminated list: DRT_STRV("vkcube", "--c", "100"). */
#define DRT_STRV(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    GSubprocess *process;
    int pid;
    /* Once it has ended: */
    int status; /* as a shell gives it: 128 + the signal if one ended it */
    char *out;
    char *err;
    /* Where its output is collected meanwhile. */
    char *out_path;
    char *err_path;
} DrtTestRun;

/* Runs a program to its end, without input. environment may be NULL; in it, "NAME=value" sets and
 * "NAME" unsets. The program is killed if the test program dies. */
DrtTestRun *drt_test_run(const char *const *argv, const char *const *environment);
/* The same for the built drawtime; arguments begin with the verb. */
DrtTestRun *drt_test_run_drawtime(const char *const *arguments, const char *const *environment);
/* The two halves of drt_test_run(). */
DrtTestRun *drt_test_start(const char *const *argv, const char *const *environment);
void drt_test_finish(DrtTestRun *run);
/* Shows the program's standard error if the status is another. */
#define drt_test_assert_status(run, expected) drt_test_check_status(run, expected, G_STRLOC)
void drt_test_check_status(const DrtTestRun *run, int expected, const char *where);
void drt_test_run_free(DrtTestRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTestRun, drt_test_run_free)

#define drt_test_assert_contains(text, part) drt_test_check_contains(text, part, G_STRLOC)
void drt_test_check_contains(const char *text, const char *part, const char *where);

/* `drawtime report --json SESSION`, which must succeed. options may be NULL. */
JsonObject *drt_test_report(const char *session, const char *const *options);

/* A table of text, without its header row. */
typedef struct {
    GStrv header;
    GPtrArray *rows; /* of GStrv, each as long as the header */
} DrtTestCsv;

/* `drawtime export SESSION --format csv`, which must succeed. options may be NULL. */
DrtTestCsv *drt_test_export(const char *session, const char *const *options);
DrtTestCsv *drt_test_csv_parse(const char *text);
/* The column must exist; for a number, the cell must hold one. */
const char *drt_test_csv_get(const DrtTestCsv *csv, guint row, const char *column);
gint64 drt_test_csv_get_int(const DrtTestCsv *csv, guint row, const char *column);
/* How many rows have this value in this column. */
guint drt_test_csv_count(const DrtTestCsv *csv, const char *column, const char *value);
void drt_test_csv_free(DrtTestCsv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTestCsv, drt_test_csv_free)

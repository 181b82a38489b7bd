/* What works on this machine, and for each thing that does not, why and the remedy.
 *
 * The drivers are tried in programs of their own, one for each architecture, started as a recorded
 * program would be. That takes up to seconds, so a window calls it on a worker thread. Any thread.
 */
#pragma once

#include <gio/gio.h>

typedef enum {
    DRT_HEALTH_WORKS,
    DRT_HEALTH_LIMITED, /* recording works, but some programs or figures are out of reach */
    DRT_HEALTH_BROKEN,  /* nothing can be recorded until this is put right */
    DRT_HEALTH_COUNT
} DrtHealth;

/* The id of a check whose remedy ends with drt_source_data_install(). */
#define DRT_CHECK_NEEDS_FILE "source-file"

/* Its text is translated and valid UTF-8, and may quote a driver: show it as text, not markup. */
typedef struct {
    DrtHealth health;
    char *id;      /* for scripts: "loader", "agent-32", "timestamps" */
    char *group;   /* a heading, the same for neighbours: "64-bit programs", or a device's name */
    char *title;   /* "Loader" */
    char *detail;  /* what was found, or why it does not work */
    char *remedy;  /* what to do; empty if it works, or if nothing can be done */
    char *command; /* to copy into a terminal, where that is the remedy; else empty */
} DrtCheck;

/* Returns the DrtChecks, in the order to show them. It never fails: once cancelled, they are only
 * incomplete. The cancellable may be NULL. */
GPtrArray *drt_doctor_examine(GCancellable *cancellable);

/* One sentence that sums them up. */
const char *drt_checks_get_verdict(const GPtrArray *checks);
DrtHealth drt_checks_get_health(const GPtrArray *checks); /* the worst */

/* An empty list that owns its checks, and a way to add one. The texts are copied, and made valid;
 * the last two may be NULL. */
GPtrArray *drt_checks_new(void);
void drt_checks_add(GPtrArray *checks, const DrtCheck *check);

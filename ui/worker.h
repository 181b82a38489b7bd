/* The thread that owns the session reader and runs the window's slow jobs, one at a time.
 *
 * A job replaces a waiting one of its type, so the latest request wins and no backlog builds up.
 * Call these functions on the main thread. */
#pragma once

#include "engine/session/session.h"

typedef struct DrtWorker DrtWorker;

typedef struct {
    /* On the worker. */
    gboolean (*run)(gpointer job, DrtSession *session, GError **error);
    /* On the main thread, after a run that succeeded. */
    void (*done)(gpointer owner, gpointer job);
    GDestroyNotify free;
} DrtJobType;

typedef void (*DrtWorkerFailed)(gpointer data, const GError *error);

/* The session is opened for the first job. A worker that holds on to a live file reads it faster,
 * but must be suspended before the recorder finishes. */
DrtWorker *drt_worker_new(const char *path, gboolean holds_on, DrtWorkerFailed failed,
                          gpointer data);
/* Waits for the job that is running. No callback follows. */
void drt_worker_free(DrtWorker *self);

/* Takes the job. The owner must outlive the worker. */
void drt_worker_submit(DrtWorker *self, const DrtJobType *type, gpointer owner, gpointer job);
/* Whether any job has yet to be delivered. */
gboolean drt_worker_is_busy(DrtWorker *self);
gboolean drt_worker_is_busy_for(DrtWorker *self, gconstpointer owner);
/* How much of a log has been read, from 0 to 1. It stays 0 for a session. */
double drt_worker_get_opened_share(DrtWorker *self);

/* Returns once the session is closed; jobs wait until the worker is resumed. */
void drt_worker_suspend(DrtWorker *self);
void drt_worker_resume(DrtWorker *self);

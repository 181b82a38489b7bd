/* What passes between the recorder's owner and its thread. Each side keeps its own state, and
 * touches the mailbox only under its lock, briefly. It has an atomic reference count, because the
 * thread stays behind to see the program out. */
#pragma once

#include "engine/record/recorder.h"

#define DRT_RECENT_OUTPUT_BYTES (1u << 20)

typedef struct {
    gboolean start;
    gboolean take_detail;
    gboolean take_trace;
    gboolean stop;
    gboolean quit;
    gboolean may_finish; /* the session's readers have let go */
    uint64_t signals;    /* to send; bit 0 is signal 1 */
    uint32_t changed_settings;
    uint32_t settings[DRT_SETTING_COUNT];
    char *counters;   /* a new request, which its taker frees; or NULL */
    GPtrArray *marks; /* their texts, in the same way */
} DrtRequests;

typedef struct {
    GMutex lock;

    /* To the thread, which polls wake_fd. */
    int wake_fd;
    DrtRequests requests;

    /* To the owner. */
    GSource *source; /* made ready when there is news; NULL once the owner has gone */
    GCond finished;
    DrtRecorderStatus status;
    DrtLaunch *launch; /* when more is known of the program; or NULL */
    GError *error;
    GString *output;
    GPtrArray *notes;
} DrtMailbox;

DrtMailbox *drt_mailbox_new(GError **error);
DrtMailbox *drt_mailbox_ref(DrtMailbox *self);
void drt_mailbox_unref(DrtMailbox *self);

/* The owner locks, changes the requests, and unlocks with this. */
void drt_mailbox_unlock_and_wake(DrtMailbox *self);
DrtRequests drt_mailbox_take_requests(DrtMailbox *self);

/* The thread hands over its status, and with the last its error. FALSE if there is no owner. */
gboolean drt_mailbox_publish(DrtMailbox *self, const DrtRecorderStatus *status, GError **error);

/* Makes the session and starts the thread behind a mailbox. Returns the session's path. */
typedef char *(*DrtWorkerStart)(const DrtTarget *target, const DrtRecorderOptions *options,
                                DrtMailbox *mailbox, gpointer data, GError **error);

/* As drt_recorder_new(), with another thread than the usual. */
DrtRecorder *drt_recorder_new_with(DrtWorkerStart start, gpointer data, const DrtTarget *target,
                                   const DrtRecorderOptions *options, GError **error);

/* Calls the function in the thread's default main context, from when any thread sets the source's
 * ready time to 0 until it is set to -1. */
GSource *drt_news_source_new(GSourceFunc on_news, gpointer data);

/* Appends, and now and then drops all but the last DRT_RECENT_OUTPUT_BYTES. */
void drt_append_recent_output(GString *output, const char *text);

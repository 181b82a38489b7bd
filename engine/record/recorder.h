/* The recorder: launches a program and writes what its agents send into a session file.
 *
 * The work is done on a thread of its own. Call these functions on the thread that made the
 * recorder; signals arrive in that thread's default main context. None of them blocks, except as
 * noted. To show a live recording, open its path with the session reader and refresh on "changed".
 *
 * Signals:
 *   "changed" (void)                the status changed or more was committed; about 5 a second
 *   "output" (const char *text)     more captured output, in valid UTF-8, not cut at line ends
 *   "note" (const char *text)       a sentence on what could not be done; also in the session
 *   "finishing" (void)              close every reader of the session now, in the handler: the
 *                                   file is about to be made whole. Reopen it on "finished".
 *   "finished" (void)               the state became DRT_RECORDER_FINISHED; "changed" came first
 *
 * The recording ends when the program and every process with an agent have ended, at a limit, on
 * an error, or when it is stopped. The program's end is reported ("changed") even after that. */
#pragma once

#include "engine/record/error.h"
#include "engine/record/launch.h"

#include <glib-object.h>

typedef struct {
    const char *path; /* of the session, or NULL for a new file in the library */
    gboolean replace; /* an existing file, which comes back if no GPU work is recorded */
    /* TRUE for a window: the program gets a process group of its own and no input, and its
     * standard output and error go, merged, to the session and to "output". It comes to no harm
     * when we stop reading or die. FALSE leaves all of that as ours. */
    gboolean capture_output;
    uint32_t frame_limit;      /* end after this many frames of one stream; 0 for no limit */
    int64_t duration_limit_ns; /* end this long after the launch; 0 for no limit */
} DrtRecorderOptions;

typedef enum {
    DRT_RECORDER_WAITING, /* the program was started, and no GPU work has come yet */
    DRT_RECORDER_RECORDING,
    DRT_RECORDER_FINISHING,
    DRT_RECORDER_FINISHED,
} DrtRecorderState;

typedef struct {
    DrtRecorderState state;
    /* There is GPU work in the session. If it finishes without any, there is an error that says
     * why, and the file is removed: the output is then only in drt_recorder_get_output(). */
    gboolean has_work;
    uint32_t streams;
    uint32_t frames; /* of the stream with the most, without start-up */
    uint64_t events;
    uint64_t dropped_events;
    int mode; /* the DrtMode of the latest frame, or DRT_SETTING_UNSET before the first */
    /* Over how many frames the discrete counters take turns, in the stream where that is most; 0
     * if none is collected. The session has the whole plan. */
    uint32_t counter_passes;
    int64_t elapsed_ns;
    uint64_t size_bytes;
    uint64_t growth_bytes_per_s; /* over the last few seconds */

    int pid;          /* of the launched program */
    gboolean running; /* it, or a process with an agent, is still there to be quit */
    gboolean exited;  /* the launched program ended, and the next two hold */
    int exit_status;  /* as a shell gives it: 128 + the signal if one ended it */
    int exit_signal;  /* or 0 */
    gboolean quit;    /* drt_recorder_quit_program() found it running */
} DrtRecorderStatus;

#define DRT_TYPE_RECORDER (drt_recorder_get_type())
G_DECLARE_FINAL_TYPE(DrtRecorder, drt_recorder, DRT, RECORDER, GObject)

/* Makes the session, then starts the program; this takes some milliseconds. On a DRT_RECORD_ERROR
 * nothing runs and no file was made or changed. options may be NULL.
 *
 * Dropping the last reference stops the recording and waits for the file to be finished, so close
 * its readers first. The program goes on running. */
DrtRecorder *drt_recorder_launch(const DrtLaunch *launch, const DrtRecorderOptions *options,
                                 GError **error);

const DrtLaunch *drt_recorder_get_launch(DrtRecorder *self);

/* The session, which can be opened from the start. */
const char *drt_recorder_get_path(DrtRecorder *self);

/* These four change only just before a signal. */
const DrtRecorderStatus *drt_recorder_get_status(DrtRecorder *self);
/* Why the recording failed or was cut short, or NULL. With has_work, what came before is saved. */
const GError *drt_recorder_get_error(DrtRecorder *self);
/* The latest megabyte or so of captured output. */
const char *drt_recorder_get_output(DrtRecorder *self);
/* A sentence on how the program ended, if it crashed or failed and we did not quit it; or NULL. */
char *drt_recorder_dup_exit_text(DrtRecorder *self);

/* For every process of the program, those that connect later too. */
void drt_recorder_set_setting(DrtRecorder *self, DrtSettingId id, uint32_t value);

/* Replaces the launch's counters, in the same way; NULL leaves only the default ones. It reads the
 * user's formulas and sets again. Discrete counters change as command buffers are recorded anew. */
void drt_recorder_set_counters(DrtRecorder *self, const char *request);
/* The latest request, or an empty one. */
const char *drt_recorder_get_counters(DrtRecorder *self);

/* Ends the recording; "finished" follows. The program goes on running. */
void drt_recorder_stop(DrtRecorder *self);

/* Sends a signal to the program and its processes with agents. */
void drt_recorder_signal_program(DrtRecorder *self, int signal_number);

/* Sends SIGTERM to the program and its processes with agents, and SIGKILL to what is left some
 * seconds later. A recording that is still going ends with them. */
void drt_recorder_quit_program(DrtRecorder *self);

/* The recorder: launches a program, attaches to one or awaits one, and writes what its agents send
 * into a session file.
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
#include "engine/record/trigger.h"
#include "engine/session/mirror.h"

#include <glib-object.h>

typedef enum {
    DRT_TARGET_LAUNCH,
    DRT_TARGET_ATTACH,
    DRT_TARGET_AWAIT,
} DrtTargetKind;

/* What to record. */
typedef struct {
    DrtTargetKind kind;
    /* Unless it is launched, only the settings, counters and clocks count; and of one that is
     * awaited, the program, which is its name or empty. */
    const DrtLaunch *launch;
    pid_t pid; /* to attach to */
    /* For a launch with thread traces, drt_tracing_find_refused_device()'s answer. With NULL,
     * making the recorder waits for one. */
    const char *refused_device;
} DrtTarget;

/* A delay that only DRT_TRIGGER_START ends. */
#define DRT_DELAY_UNTIL_START INT64_MAX

typedef struct {
    const char *path; /* of the session, or NULL for a new file in the library */
    gboolean replace; /* an existing file, which comes back if no GPU work is recorded */
    /* TRUE for a window: the program gets a process group of its own and no input, and its
     * standard output and error go, merged, to the session and to "output". It comes to no harm
     * when we stop reading or die. FALSE leaves all of that as ours. */
    gboolean capture_output;
    uint32_t frame_limit;      /* end after this many frames of one stream; 0 for no limit */
    int64_t duration_limit_ns; /* end this long after the recording began; 0 for no limit */
    /* The recording begins this long after the launch, the attaching or the awaited program's
     * appearance. Until then the agents are dormant. */
    int64_t delay_ns;
    /* A flight recording: events and counters stay only for this much of the latest time, and for
     * the seconds around each hitch and mark. All frame times stay. 0 keeps everything. */
    int64_t keep_ns;
    DrtMirrorFunc mirror; /* may be NULL; it is called on the recorder's thread */
    void *mirror_data;
} DrtRecorderOptions;

typedef enum {
    DRT_RECORDER_WAITING, /* for the program, the end of the delay or the first GPU work */
    DRT_RECORDER_RECORDING,
    DRT_RECORDER_FINISHING,
    DRT_RECORDER_FINISHED,
} DrtRecorderState;

typedef struct {
    DrtRecorderState state;
    /* There is GPU work in the session. If it finishes without any, there is an error that says
     * why, and the file is removed: the output is then only in drt_recorder_get_output(). */
    gboolean has_work;
    gboolean is_connecting; /* to another machine, where nothing has begun, not even a wait */
    gboolean counters_only; /* the program has no agent: the work is counters, with no frames */
    int64_t delay_left_ns;  /* 0 once the recording has begun; or DRT_DELAY_UNTIL_START */
    uint32_t marks;
    gboolean can_trace;  /* the driver is set up for thread traces */
    gboolean is_tracing; /* one was asked for, and is not yet in the session */
    uint32_t traces;     /* that are */
    uint32_t frames;     /* of the stream with the most, without start-up */
    uint64_t events;
    uint64_t dropped_events;
    int mode; /* the DrtMode of the latest frame, or DRT_SETTING_UNSET before the first */
    /* Over how many frames the discrete counters take turns, in the stream where that is most; 0
     * if none is collected. The session has the whole plan. */
    uint32_t counter_passes;
    int64_t elapsed_ns;
    uint64_t size_bytes;

    int pid;          /* of the program; 0 while it is awaited */
    gboolean running; /* it, or a process with an agent, is still there to be quit */
    gboolean exited;  /* a launched program ended, and the next two hold */
    int exit_status;  /* as a shell gives it: 128 + the signal if one ended it */
    int exit_signal;  /* or 0 */
    gboolean quit;    /* drt_recorder_quit_program() found it running */
} DrtRecorderStatus;

#define DRT_TYPE_RECORDER (drt_recorder_get_type())
G_DECLARE_FINAL_TYPE(DrtRecorder, drt_recorder, DRT, RECORDER, GObject)

/* Makes the session, then starts the program; this takes some milliseconds. On a DRT_RECORD_ERROR
 * nothing runs and no file was made or changed. options may be NULL.
 *
 * Attaching takes a running process, with those that it has started and will start. Without an
 * agent, only counters are recorded, and a note says how to get draws. A missing pid or another
 * user's fails at once; an agent's refusal, or the lack of both agent and GPU, is the error with
 * which it finishes. Stopping detaches; to attach again, make another recorder.
 *
 * Awaiting takes the next program that starts with a dormant agent, from its first frame. The name
 * is the process's, as drt_discover() gives it, in any letter case; an empty one takes any program.
 *
 * Dropping the last reference stops the recording and waits for the file to be finished, so close
 * its readers first. The program goes on running. */
DrtRecorder *drt_recorder_new(const DrtTarget *target, const DrtRecorderOptions *options,
                              GError **error);
DrtTargetKind drt_recorder_get_kind(DrtRecorder *self);

/* After attaching, it has the process's command and folder. While a program is awaited, it has the
 * name or an empty one; it changes just before the "changed" that brings the pid. */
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

/* Marks this moment, takes a detail frame or a thread trace, or ends the delay or the recording.
 * The text is a mark's, and may be NULL. FALSE if it has no effect now. Triggers from other
 * processes come in the main context, and need nothing of the owner. */
gboolean drt_recorder_trigger(DrtRecorder *self, DrtTrigger trigger, const char *text);

/* Ends the recording; "finished" follows. The program goes on running. */
void drt_recorder_stop(DrtRecorder *self);

/* Sends a signal to the program and its processes with agents. */
void drt_recorder_signal_program(DrtRecorder *self, int signal_number);

/* Sends SIGTERM to the program and its processes with agents, and SIGKILL to what is left some
 * seconds later. A recording that is still going ends with them. */
void drt_recorder_quit_program(DrtRecorder *self);

/* Triggers: what a player can do to a recording without leaving the game.
 *
 * Every recorder listens for them, in the window as on the command line, so a key can be bound to
 * "drawtime trigger mark". Only the same user is heard, with the same runtime folder. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef enum {
    DRT_TRIGGER_MARK,
    DRT_TRIGGER_DETAIL,
    DRT_TRIGGER_START, /* ends a delay */
    DRT_TRIGGER_STOP,
    DRT_TRIGGER_TOGGLE, /* start during a delay, else stop */
    DRT_TRIGGER_TRACE,
    DRT_TRIGGER_COUNT
} DrtTrigger;

typedef struct {
    const char *name;        /* "mark" */
    const char *description; /* untranslated: "Mark this moment" */
} DrtTriggerInfo;

extern const DrtTriggerInfo drt_triggers[DRT_TRIGGER_COUNT];

typedef struct {
    guint heard;  /* how many recordings are running */
    guint obeyed; /* and in how many it had an effect */
} DrtTriggerResult;

/* To every recording; with a pid, to those made by or of that process. The text is a mark's, and
 * may be NULL. It blocks, for up to five seconds if a recorder does not answer. Any thread. */
DrtTriggerResult drt_trigger_send(DrtTrigger trigger, const char *text, pid_t pid);

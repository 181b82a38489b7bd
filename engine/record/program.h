/* The running program: the process that we launched or attached to, and those whose agents
 * connected. Its functions never block. One thread at a time. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    gboolean is_child;   /* only then is its end known */
    gboolean is_running; /* any of its processes, at the last update */
    gboolean has_group;  /* it leads a process group of its own */
    gboolean exited;
    int exit_status; /* 128 + the signal, if one ended it */
    int exit_signal;
    gboolean must_quit;
    gboolean quit;     /* it was running when it was told to quit */
    gint64 kill_at_us; /* or 0 */
    GArray *others;
} DrtProgram;

void drt_program_init(DrtProgram *self);
void drt_program_set_child(DrtProgram *self, pid_t pid, gboolean has_group);
/* Forgets all processes but this one, which is no child of ours; with 0, all. */
void drt_program_adopt(DrtProgram *self, pid_t pid);
/* Until then a child's pid cannot pass to another process, so signals are safe. */
void drt_program_reap(DrtProgram *self);
void drt_program_finish(DrtProgram *self);

void drt_program_add_process(DrtProgram *self, pid_t pid);

/* Looks at every process, and kills those that were slow to quit. TRUE while one is running. */
gboolean drt_program_update(DrtProgram *self);

void drt_program_signal(DrtProgram *self, int signal_number);
void drt_program_quit(DrtProgram *self);

/* A sentence on how a program crashed or failed; NULL if all went well. */
char *drt_describe_exit(const char *name, int exit_status, int exit_signal);

/* A driver that writes thread traces by itself. Variables set it up as the program starts. It then
 * traces one frame whenever it finds a certain file, the trigger, which it removes; and it writes
 * the trace into the same folder, under a name of its own choice. Any thread. */
#pragma once

#include "engine/session/model.h"

#include <sys/types.h>

typedef struct {
    const char *folder;
    const char *api;    /* the id of the API whose checkup can open its devices */
    const char *driver; /* and what that knows it by */

    /* In the manner of g_environ_setenv(). Unless it is 0, that presented frame is traced unasked:
     * they count from 1, and the first cannot be. */
    GStrv (*prepare)(GStrv environment, const char *trigger_path, uint32_t frame);
    gboolean (*is_set_up)(GStrv environment);
    const char *(*get_trigger_path)(GStrv environment); /* or NULL */

    gboolean (*serves)(const DrtStreamDescription *stream);
    /* What the driver may call a process, and what it called the one that wrote a file. The latter
     * is NULL for any other file. */
    GStrv (*list_process_names)(pid_t pid, GStrv environment);
    char *(*dup_process_name)(const char *file_name);

    /* Untranslated sentences. */
    const char *scope;          /* which drivers it serves */
    const char *cost;           /* what else a program goes without, once it is set up */
    const char *no_file;        /* why a trigger may be taken in vain */
    const char *too_new_or_old; /* why a device may not open once it is set up */
    const char *program_abort;  /* why the program may abort as it starts */
} DrtTracer;

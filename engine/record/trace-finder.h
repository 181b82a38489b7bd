/* Pulls a driver's trigger and finds the files that it writes (tracer.h).
 *
 * Their folder is shared with other programs and users, and the names can be guessed. So a file
 * counts only if it is the user's own plain file, is new, has the name of one of the recording's
 * processes, and none of those has it open any more. Each process's folder is reached through its
 * own root, and so in a sandbox too.
 *
 * Times are CLOCK_MONOTONIC, and up to drt_file_time_get_lag_ns() early. One thread at a time. */
#pragma once

#include "engine/record/tracer.h"

#define DRT_TRIGGER_PREFIX "drawtime-trace-"

typedef struct DrtTraceFinder DrtTraceFinder;

typedef struct {
    int fd;
    int folder_fd;
    char *name;
    uint64_t size_bytes;
    int64_t written_ns;
    gboolean is_proven;        /* one of the processes was seen writing it */
    gboolean has_rival;        /* another program of that name is set up for traces too */
    gboolean has_unruly_rival; /* and not by Drawtime, so it takes no turns */
} DrtFoundTrace;

/* The kernel dates files by its tick. */
int64_t drt_file_time_get_lag_ns(void);

void drt_found_trace_free(DrtFoundTrace *self);

DrtTraceFinder *drt_trace_finder_new(const DrtTracer *tracer);
void drt_trace_finder_free(DrtTraceFinder *self);

/* The name and environment stand in if it has ended already. Without an error, FALSE means that it
 * was not set up with a trigger. */
gboolean drt_trace_finder_add_process(DrtTraceFinder *self, pid_t pid, const char *name,
                                      GStrv environment, GError **error);
gboolean drt_trace_finder_has_living_process(const DrtTraceFinder *self);

/* For a process that was added, or the latest if that one is forgotten. There is one trigger at a
 * time. */
gboolean drt_trace_finder_pull(DrtTraceFinder *self, pid_t pid, GError **error);
gboolean drt_trace_finder_is_pulled(const DrtTraceFinder *self);
/* TRUE once, when the driver has removed it. */
gboolean drt_trace_finder_was_taken(DrtTraceFinder *self, int64_t *time_ns);

/* A file that is complete and was not returned before, or NULL. Cheap while nothing changes. */
DrtFoundTrace *drt_trace_finder_find(DrtTraceFinder *self);
/* Whether that saw one that is not complete. */
gboolean drt_trace_finder_is_writing(const DrtTraceFinder *self);

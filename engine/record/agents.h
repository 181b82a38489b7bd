/* All the agents of one recording: reads their connections in turn, and keeps them up to date with
 * the settings and the choice of counters. It never blocks. One thread at a time. */
#pragma once

#include "engine/record/connection.h"

#include <poll.h>

#define DRT_MAX_CONNECTIONS 256

typedef struct {
    DrtSink *sink; /* borrowed */
    GPtrArray *connections;
    DrtWishes wishes;

    gint64 added_us;      /* when the latest connection came */
    gboolean has_greeted; /* some process said HELLO */
    GError *fault;        /* the first nonsense from a process that had said HELLO */
    GError *refusal;      /* the first reason why a process was not recorded at all */
} DrtAgents;

void drt_agents_init(DrtAgents *self, DrtSink *sink);
void drt_agents_finish(DrtAgents *self);

/* Takes the descriptor. The origin is the session's start. */
void drt_agents_add(DrtAgents *self, int fd, pid_t pid, int64_t origin_ns, DrtMeeting meeting);
/* A sentence on why a process is not recorded. */
void drt_agents_refuse(DrtAgents *self, const char *reason);

gboolean drt_agents_has_process(const DrtAgents *self, pid_t pid);
/* The other processes' agents become dormant. */
void drt_agents_keep_only(DrtAgents *self, pid_t pid);

/* Fills in one for each connection to wait on, and returns how many; then serve those, before any
 * is added. */
int drt_agents_fill_fds(const DrtAgents *self, struct pollfd *fds);
void drt_agents_serve(DrtAgents *self, const struct pollfd *fds);

void drt_agents_set_setting(DrtAgents *self, DrtSettingId id, uint32_t value);
void drt_agents_choose_counters(DrtAgents *self, const char *text);
void drt_agents_take_detail(DrtAgents *self);

/* Takes all that has been sent so far, and closes every connection. */
void drt_agents_drain(DrtAgents *self);

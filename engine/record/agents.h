/* All the agents of one recording: accepts their connections, reads them in turn, and keeps them
 * up to date with the settings and the choice of counters. It never blocks. One thread at a time.
 */
#pragma once

#include "engine/record/listener.h"
#include "engine/record/program.h"
#include "engine/record/sink.h"

#include <poll.h>

#define DRT_MAX_CONNECTIONS 256
#define DRT_MAX_AGENT_FDS (DRT_LISTENER_SOCKETS + DRT_MAX_CONNECTIONS)

typedef struct {
    DrtListener *listener; /* these three are borrowed */
    DrtProgram *program;
    DrtSink *sink;
    int64_t origin_ns;
    GPtrArray *connections;
    uint32_t chosen_settings; /* a bit for each DrtSettingId */
    uint32_t settings[DRT_SETTING_COUNT];
    GBytes *choice; /* a whole CHOOSE_COUNTERS message, or NULL while the launch's holds */

    gboolean has_greeted; /* some process said HELLO */
    GError *fault;        /* the first nonsense from a process that had said HELLO */
    GError *refusal;      /* the first reason why a process was not recorded at all */
} DrtAgents;

void drt_agents_init(DrtAgents *self, DrtListener *listener, DrtProgram *program, DrtSink *sink,
                     int64_t origin_ns);
void drt_agents_finish(DrtAgents *self);

/* Fills in at most DRT_MAX_AGENT_FDS to wait on, and returns how many; then serve those. */
int drt_agents_fill_fds(const DrtAgents *self, struct pollfd *fds);
void drt_agents_serve(DrtAgents *self, const struct pollfd *fds);

void drt_agents_set_setting(DrtAgents *self, DrtSettingId id, uint32_t value);
void drt_agents_choose_counters(DrtAgents *self, const char *text);

/* Takes all that has been sent so far, and closes every connection. */
void drt_agents_drain(DrtAgents *self);

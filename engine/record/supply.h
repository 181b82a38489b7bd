/* Where a recording's agents come from: a program that is launched, attached to or awaited.
 *
 * The supply knows the program and its processes, finds their agents, and hands the connections on
 * once the delay is over. It says when there is nothing more to come, and why nothing came. What
 * differs between the three is a DrtSupplyKind. One thread at a time. */
#pragma once

#include "engine/record/agents.h"
#include "engine/record/capture.h"
#include "engine/record/listener.h"
#include "engine/record/program.h"
#include "engine/record/recorder.h"

typedef struct DrtSupply DrtSupply;

typedef struct {
    DrtMeeting meeting; /* with the agents that come to the listener */
    /* All that can fail before there is a session. It leaves no trace. */
    gboolean (*prepare)(DrtSupply *self, const DrtTarget *target, GError **error);
    gboolean (*start)(DrtSupply *self, const DrtRecorderOptions *options, GError **error);
    void (*admit)(DrtSupply *self, pid_t pid); /* one that came to the listener; may be NULL */
    void (*update)(DrtSupply *self, gint64 now_us);
    gboolean (*is_relative)(const DrtSupply *self, pid_t pid); /* whose agent is to be recorded */
    /* Why the program, when it ended by itself, had done no work; untranslated. It takes its
     * name, and may take the names of the APIs. */
    const char *(*explain)(const DrtSupply *self);
} DrtSupplyKind;

extern const DrtSupplyKind drt_launched_supply;
extern const DrtSupplyKind drt_attached_supply;
extern const DrtSupplyKind drt_awaited_supply;

struct DrtSupply {
    const DrtSupplyKind *kind;
    DrtAgents *agents; /* borrowed, from drt_supply_start() on */

    /* The program. Its pid is 0 while it is awaited. */
    DrtProgram program;
    DrtLaunch *launch;
    guint revision; /* rises when the launch changes */
    char *name;
    char *file;
    GStrv environment;
    char *trace_obstacle; /* why that is not set up for the thread traces asked for; or NULL */
    char *marker;         /* a "NAME=value" that its descendants inherit */
    GArray *gpu_uses;     /* of DrtGpuUse, once it has been looked at and has no agent */

    DrtListener *listener; /* both may be NULL */
    DrtCapture *capture;

    gint64 delay_us;
    gint64 begin_at_us;
    gint64 begun_us;     /* the session's start, or 0 before it */
    GArray *turned_away; /* the pids of agents that are dormant until then */

    gboolean calls_relatives; /* as they do not come by themselves */
    gboolean calls_sandboxed; /* only those in other network namespaces */
    gboolean has_sandboxed;   /* one of those was called */
    GHashTable *called;       /* the names of sockets */
    gint64 call_at_us;

    gboolean is_patient;  /* it outlasts the program */
    gint64 chosen_us;     /* when it stopped being so; or 0 */
    GError *failure;      /* which ends it */
    gint64 idle_since_us; /* with no process and no connection; or 0 */
    int looks_without_relatives;
};

/* Finish it whether or not this fails. */
gboolean drt_supply_init(DrtSupply *self, const DrtTarget *target,
                         const DrtRecorderOptions *options, GError **error);
gboolean drt_supply_start(DrtSupply *self, DrtAgents *agents, const DrtRecorderOptions *options,
                          GError **error);
void drt_supply_finish(DrtSupply *self);

/* Fills in DRT_LISTENER_SOCKETS to wait on; when one is ready, accept. */
void drt_supply_fill_fds(const DrtSupply *self, struct pollfd *fds);
void drt_supply_accept(DrtSupply *self);
/* Takes the agents that are waiting, and then no more. */
void drt_supply_close(DrtSupply *self);

/* Call it often. FALSE once nothing more will come. */
gboolean drt_supply_update(DrtSupply *self, gint64 now_us);

void drt_supply_end_delay(DrtSupply *self);
int64_t drt_supply_get_delay_left_ns(const DrtSupply *self);
/* What counts towards a limit. The wait for a program that does work does not. */
int64_t drt_supply_get_duration_ns(const DrtSupply *self, gint64 now_us);

GError *drt_supply_explain_no_work(const DrtSupply *self, gboolean was_cut_short);

/* For the kinds. The program has been there since then, and its delay runs from then. */
void drt_supply_expect(DrtSupply *self, gint64 since_us);
/* Looks for dormant agents at once. */
void drt_supply_call_agents(DrtSupply *self);

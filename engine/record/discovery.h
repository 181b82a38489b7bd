/* Finds the running programs of this user that can be attached to: those with an agent, and those
 * without one that use a GPU. */
#pragma once

#include <gio/gio.h>
#include <sys/types.h>

/* It owns its text, which is valid UTF-8 but comes from the program: it may hold markup and control
 * characters. Of several devices, the one that presents most frames is described. */
typedef struct {
    pid_t pid;
    char *name;
    char *api;           /* "Vulkan"; empty where only an agent could tell */
    char *device;        /* the GPU's name, or empty */
    double frames_per_s; /* NaN if it is not known */
    gboolean has_agent;  /* else attaching gives counters only */
    gboolean presents;
    gboolean is_recorded; /* by some profiler, so attaching is refused */
    char *problem;        /* a sentence on why else attaching would fail, or NULL */
    guint64 start_ticks;  /* of its machine's clock */
    gboolean serves;      /* as DRT_STREAM_SERVING */
} DrtRunningProgram;

/* With its name, and nothing else known. */
DrtRunningProgram *drt_running_program_new(pid_t pid);
void drt_running_program_free(DrtRunningProgram *self);

/* Borrowed from the array; NULL if it is not there. */
DrtRunningProgram *drt_find_running_program(const GPtrArray *programs, pid_t pid);

/* An array of DrtRunningProgram: those with agents first, then by name and pid. It blocks, for up
 * to a second if a program does not answer. Any thread. */
GPtrArray *drt_discover(void);
/* The same from the agents' sockets and an array of DrtGpuUse that were found already. */
GPtrArray *drt_list_running_programs(GStrv sockets, const GArray *uses);

/* The one that a player most likely means: it has an agent that nobody records, and presents if any
 * does; of several, the one that started last. NULL if there is none. */
const DrtRunningProgram *drt_choose_game(const GPtrArray *programs);

/* Keeps such a list up to date, on a thread of its own: an agent shows within half a second, and
 * frame rates are renewed every two. Asking wakes each agent's thread, so drop it while the list is
 * out of sight; that does not block.
 *
 * Call these on the thread that made it. "changed" (void) arrives in that thread's default main
 * context: once when the first list is there, and then whenever it differs. */
#define DRT_TYPE_DISCOVERY (drt_discovery_get_type())
G_DECLARE_FINAL_TYPE(DrtDiscovery, drt_discovery, DRT, DISCOVERY, GObject)

DrtDiscovery *drt_discovery_new(void);

/* With lists from elsewhere. The function is called on that thread about once a second, until it
 * fails: then the list is empty for good, and there is an error. */
typedef GPtrArray *(*DrtListFunc)(gpointer data, GCancellable *cancellable, GError **error);
DrtDiscovery *drt_discovery_new_for(DrtListFunc list, gpointer data, GDestroyNotify free_data);
const GError *drt_discovery_get_error(DrtDiscovery *self);

/* As from drt_discover(), and never changed: take a reference to keep it past the next "changed".
 * NULL before the first. */
GPtrArray *drt_discovery_get_programs(DrtDiscovery *self);

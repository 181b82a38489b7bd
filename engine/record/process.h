/* What /proc says about another process. It may end at any moment, so each function has an answer
 * for one that is gone. Any thread. */
#pragma once

#include "engine/record/launch.h"

#include <sys/types.h>

/* `drawtime run` sets this, so that a launcher's descendants are known even when orphaned. */
#define DRT_ENV_FAMILY "DRAWTIME_FAMILY"

typedef struct {
    pid_t parent;
    pid_t group;
    pid_t session;
    guint64 start_ticks; /* tells two processes of one pid apart */
} DrtProcessState;

/* FALSE if it has ended. */
gboolean drt_process_read_state(pid_t pid, DrtProcessState *state);
gboolean drt_process_is_alive(pid_t pid);

/* Every pid, as an array of pid_t. The root is as in DrtGpu. */
GArray *drt_list_processes(const char *root);

/* In such an array. The index may be NULL. */
gboolean drt_find_pid(const GArray *pids, pid_t pid, guint *index);

/* The process that a thread belongs to, and its effective user. FALSE if there is none. */
gboolean drt_process_read_owner(pid_t thread, pid_t *pid, uid_t *user);

/* As its agent would give it, in UTF-8; empty if it is gone. */
char *drt_process_dup_name(pid_t pid);

/* Empty if it is hidden. */
GStrv drt_process_dup_environment(pid_t pid);
gboolean drt_process_has_variable(pid_t pid, const char *name_and_value);

/* Puts its command and folder into the launch. */
void drt_process_describe(pid_t pid, DrtLaunch *launch);

/* The value of DRT_ENV_FAMILY that stands for it. */
char *drt_process_dup_family(pid_t pid);

/* Whether it is that process, was started by it at any remove, or is in a group or session that
 * that process leads or led. */
gboolean drt_process_descends_from(pid_t pid, pid_t ancestor);

/* Whether our abstract sockets and its own are out of each other's reach. */
gboolean drt_process_has_own_network(pid_t pid);

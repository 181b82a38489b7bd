#include "engine/record/discovery.h"

#include "engine/record/gpu-users.h"
#include "engine/record/process.h"
#include "engine/record/roll-call.h"
#include "engine/record/sockets.h"

#include <math.h>

DrtRunningProgram *drt_running_program_new(pid_t pid)
{
    DrtProcessState state = {0};
    drt_process_read_state(pid, &state);
    const DrtRunningProgram self = {pid,          drt_process_dup_name(pid),
                                    g_strdup(""), g_strdup(""),
                                    NAN,          .start_ticks = state.start_ticks};
    return g_memdup2(&self, sizeof self);
}

void drt_running_program_free(DrtRunningProgram *self)
{
    g_free(self->name);
    g_free(self->api);
    g_free(self->device);
    g_free(self->problem);
    g_free(self);
}

static int compare_programs(gconstpointer a, gconstpointer b)
{
    const DrtRunningProgram *first = *(DrtRunningProgram *const *)a;
    const DrtRunningProgram *second = *(DrtRunningProgram *const *)b;
    const int order = first->has_agent != second->has_agent
                          ? second->has_agent - first->has_agent
                          : g_ascii_strcasecmp(first->name, second->name);
    return order ? order : first->pid - second->pid;
}

DrtRunningProgram *drt_find_running_program(const GPtrArray *programs, pid_t pid)
{
    for (guint i = 0; i < programs->len; i++) {
        if (((DrtRunningProgram *)programs->pdata[i])->pid == pid)
            return programs->pdata[i];
    }
    return NULL;
}

GPtrArray *drt_list_running_programs(GStrv sockets, const GArray *uses)
{
    GPtrArray *programs = g_ptr_array_new_with_free_func((GDestroyNotify)drt_running_program_free);
    drt_call_roll(sockets, programs);
    for (guint i = 0; i < uses->len; i++) {
        const DrtGpuUse *use = &g_array_index(uses, DrtGpuUse, i);
        if (drt_find_running_program(programs, use->pid) || !drt_process_is_alive(use->pid))
            continue;
        DrtRunningProgram *program = drt_running_program_new(use->pid);
        g_free(program->device);
        program->device = g_utf8_make_valid(use->name, -1);
        g_ptr_array_add(programs, program);
    }
    g_ptr_array_sort(programs, compare_programs);
    return programs;
}

GPtrArray *drt_discover(void)
{
    g_autoptr(GArray) uses = drt_find_gpu_uses(0);
    g_auto(GStrv) sockets = drt_list_agent_sockets();
    return drt_list_running_programs(sockets, uses);
}

const DrtRunningProgram *drt_choose_game(const GPtrArray *programs)
{
    const DrtRunningProgram *best = NULL;
    for (guint i = 0; i < programs->len; i++) {
        const DrtRunningProgram *program = programs->pdata[i];
        if (program->has_agent && !program->is_recorded && !program->problem &&
            (!best || program->presents > best->presents ||
             (program->presents == best->presents && program->start_ticks >= best->start_ticks)))
            best = program;
    }
    return best;
}

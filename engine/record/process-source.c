#include "config.h"

#include "engine/record/source.h"

#include <glib/gi18n-lib.h>
#include <time.h>
#include <unistd.h>

enum {
    CPU,
    MEMORY,
};

static const DrtSourceCounter rows[] = {
    [CPU] = {"process.cpu", .reading = DRT_READING_TOTAL},
    [MEMORY] = {"process.memory"},
};

typedef struct {
    clockid_t clock; /* finer than the ticks in /proc */
    char statm_path[32];
} Process;

static void *open_process(const DrtGpu *gpu, pid_t pid, GError **error)
{
    Process self;
    int result = clock_getcpuclockid(pid, &self.clock);
    if (result != 0) {
        g_set_error(error, DRT_SOURCE_ERROR, 0, _("The process cannot be read: %s."),
                    g_strerror(result));
        return NULL;
    }
    g_snprintf(self.statm_path, sizeof self.statm_path, "/proc/%d/statm", pid ? pid : getpid());
    return g_memdup2(&self, sizeof self);
}

/* It fails only once the process has ended, which needs no reason. */
static gboolean read_process(void *data, const gboolean *wanted, double *values, GError **error)
{
    const Process *self = data;
    struct timespec used;
    if (clock_gettime(self->clock, &used) == 0)
        values[CPU] = (used.tv_sec + used.tv_nsec / 1e9) * 100;

    g_autofree char *text = NULL;
    const char *resident =
        g_file_get_contents(self->statm_path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    double pages = resident ? g_ascii_strtod(resident, NULL) : 0;
    if (pages > 0)
        values[MEMORY] = pages * getpagesize();
    return TRUE;
}

const DrtSource drt_process_source = {
    .name = N_("Process"),
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .open = open_process,
    .close = g_free,
    .read = read_process,
};

#include "config.h"

#include "app/stand-in-source.h"

#include "app/demo/stand-in.h"
#include "backends/drm/sensor-files.h"
#include "engine/record/process.h"

#include <glib/gi18n.h>

#define MADE_UP N_("Made up by the demo to plant a hitch. It is no measurement of any GPU.")

enum {
    CLOCK,
    THROTTLED,
};

static const DrtSourceCounter rows[] = {
    [CLOCK] = {"demo.clock", N_("Made-up clock"), N_("The demo’s stand-in"), MADE_UP,
               DRT_UNIT_HERTZ, DRT_COUNTER_DEFAULT},
    [THROTTLED] = {"demo.throttled", N_("Made-up throttling"), N_("The demo’s stand-in"), MADE_UP,
                   DRT_UNIT_PERCENT, DRT_COUNTER_DEFAULT},
};

/* NULL if the process has none. */
static char *find_sensor(pid_t pid)
{
    g_autofree char *name = drt_process_dup_name(pid);
    g_autofree char *files = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) folder = g_str_equal(name, "drawtime-demo") ? g_dir_open(files, 0, NULL) : NULL;
    for (const char *number; folder && (number = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(files, number, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (g_strcmp0(target, "/memfd:" DEMO_SENSOR_NAME " (deleted)") == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

static gboolean serves_process(pid_t pid)
{
    g_autofree char *path = find_sensor(pid);
    return path != NULL;
}

static void *open_sensor(const DrtGpu *gpu, pid_t pid, GError **error)
{
    char *path = find_sensor(pid);
    if (!path)
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0, _("The demo has ended."));
    return path;
}

/* It fails only once the demo has ended, which needs no reason. */
static gboolean read_sensor(void *path, const gboolean *wanted, double *values, GError **error)
{
    DemoSensor sensor;
    if (drt_read_kernel_file(path, &sensor, sizeof sensor, NULL) == sizeof sensor) {
        values[CLOCK] = sensor.clock_mhz * 1e6;
        values[THROTTLED] = sensor.is_throttled ? 100 : 0;
    }
    return TRUE;
}

const DrtSource drt_stand_in_source = {
    .name = N_("The demo’s stand-in"),
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .serves_process = serves_process,
    .open = open_sensor,
    .close = g_free,
    .read = read_sensor,
};

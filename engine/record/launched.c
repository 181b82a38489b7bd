/* The supply of a program that we start. Its agents know our address, and come by themselves. */
#include "config.h"

#include "engine/record/meters.h"
#include "engine/record/process.h"
#include "engine/record/spawn.h"
#include "engine/record/supply.h"
#include "engine/record/tracing.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

static gboolean prepare(DrtSupply *self, const DrtTarget *target, GError **error)
{
    self->name = drt_launch_dup_name(self->launch);
    self->environment = drt_spawn_dup_environment(self->launch, error);
    if (self->environment)
        self->environment =
            drt_meters_prepare(self->launch,
                               drt_tracing_prepare(self->launch, self->environment,
                                                   target->refused_device, &self->trace_obstacle),
                               error);
    self->file =
        self->environment ? drt_spawn_find_program(self->launch, self->environment, error) : NULL;
    self->listener = self->file ? drt_listener_new(error) : NULL;
    return self->listener != NULL;
}

static gboolean start(DrtSupply *self, const DrtRecorderOptions *options, GError **error)
{
    self->environment = drt_listener_announce(self->listener, self->environment);
    self->marker =
        g_strconcat(DRT_ENV_SOCKET "=", g_environ_getenv(self->environment, DRT_ENV_SOCKET), NULL);

    int output_fd = -1;
    if (options->capture_output) {
        self->capture = drt_capture_new(&output_fd, error);
        if (!self->capture)
            return FALSE;
    }
    drt_supply_expect(self, g_get_monotonic_time());
    const pid_t pid = drt_spawn(self->launch, self->file, self->environment, output_fd, error);
    if (output_fd >= 0)
        close(output_fd);
    if (pid)
        drt_program_set_child(&self->program, pid, options->capture_output);
    return pid != 0;
}

/* In a sandbox with neither our network nor our /tmp, an agent cannot come, and is dormant. */
static void update(DrtSupply *self, gint64 now_us)
{
    self->calls_sandboxed =
        self->begun_us && (!self->agents->sink->has_work || self->has_sandboxed);
}

static gboolean is_relative(const DrtSupply *self, pid_t pid)
{
    return drt_process_has_variable(pid, self->marker);
}

static const char *explain(const DrtSupply *self)
{
    if (self->agents->sink->streams->len > 0)
        return N_("Nothing was recorded: \"%s\" opened a device but submitted no work to it. Run "
                  "it so that it renders or computes something.");
    if (self->agents->has_greeted)
        return N_("Nothing was recorded: \"%s\" loaded an agent but opened no device. Check with "
                  "\"drawtime doctor\" that a driver works.");
    if (self->program.exit_status != 0)
        return N_("Nothing was recorded: \"%s\" ended before it used %s. Check that it runs "
                  "without Drawtime.");
    return N_("Nothing was recorded: \"%s\" never used %s. If a launcher that was already running "
              "starts it, have that use \"drawtime run\", and attach. \"drawtime doctor\" checks "
              "the rest.");
}

const DrtSupplyKind drt_launched_supply = {
    .meeting = DRT_MEETING_LAUNCHED,
    .prepare = prepare,
    .start = start,
    .update = update,
    .is_relative = is_relative,
    .explain = explain,
};

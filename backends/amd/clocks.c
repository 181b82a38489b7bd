/* Stable clocks. The kernel ties them to a context, so they end with it or with its process. One
 * context at a time can have them, and RADV wants them too in some of its modes. */
#include "config.h"

#include "backends/amd/sources.h"

#include "backends/amd/device.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#define RADV_LEVEL "RADV_PROFILE_PSTATE"
#define FIRST_MINOR_VERSION 45

typedef struct {
    DrtAmdDevice *device;
    amdgpu_context_handle context;
} Hold;

static GStrv prepare(GStrv environment)
{
    return g_environ_setenv(environment, RADV_LEVEL, "standard", FALSE);
}

static char *explain_driver_hold(const char *driver, GStrv environment,
                                 gboolean has_hardware_counters)
{
    if (!strcasestr(driver, "radv") ||
        !(has_hardware_counters || drt_radv_tracer.is_set_up(environment)))
        return NULL;
    const char *level = g_environ_getenv(environment, RADV_LEVEL);
    if (!level || g_str_equal(level, "peak"))
        return g_strdup(_("RADV sets the GPU’s clocks itself while it is set up for a trace, so "
                          "times differ from those of a plain run. The level is “peak”."));
    return g_strdup_printf(
        _("RADV sets the GPU’s clocks itself while it collects a trace, so "
          "times differ from those of a plain run. The level is “%s”, or “peak” if this Mesa is "
          "too old to read %s."),
        level, RADV_LEVEL);
}

static void release(void *data)
{
    Hold *self = data;
    if (self->context)
        self->device->amdgpu_cs_ctx_free(self->context);
    drt_amd_device_close(self->device);
    g_free(self);
}

static void *hold(const DrtGpu *gpu, GError **error)
{
    DrtAmdDevice *device = drt_amd_device_open(gpu, error);
    if (!device)
        return NULL;
    Hold *self = g_new0(Hold, 1);
    self->device = device;

    int result = device->amdgpu_cs_ctx_create(device->handle, &self->context);
    if (result == 0)
        result = device->amdgpu_cs_ctx_stable_pstate(self->context, AMDGPU_CTX_OP_SET_STABLE_PSTATE,
                                                     AMDGPU_CTX_STABLE_PSTATE_STANDARD, NULL);
    if (result == 0)
        return self;

    if (result == -EBUSY)
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0,
                            _("Another program has set them. Close other profilers."));
    else if (device->minor_version < FIRST_MINOR_VERSION)
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0, _("That needs Linux 5.18 or later."));
    else
        g_set_error(error, DRT_SOURCE_ERROR, 0, _("The kernel refused: %s."), g_strerror(-result));
    release(self);
    return NULL;
}

const DrtClockControl drt_amd_clock_control = {
    .serves = drt_amd_has_render_node,
    .prepare = prepare,
    .explain_driver_hold = explain_driver_hold,
    .hold = hold,
    .release = release,
};

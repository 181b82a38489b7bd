#include "config.h"

#include "engine/doctor/parts.h"
#include "engine/record/backends.h"
#include "engine/record/probe.h"
#include "engine/record/source-set.h"
#include "engine/session/language.h"

#include <glib/gi18n-lib.h>
#include <glob.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

static void judge_timestamps(GPtrArray *checks, char *group, const DrtExaminedDevice *device)
{
    DrtCheck check = {DRT_HEALTH_LIMITED, "timestamps", group, _("Timestamps")};
    if (device->timed_families == 0) {
        check.detail = g_strdup(_("The driver has none, so work is counted but not timed."));
    } else if (device->timed_families < device->queue_families) {
        check.detail = g_strdup_printf(_("Only %u of its %u kinds of queue have them. Work on the "
                                         "others is counted but not timed."),
                                       device->timed_families, device->queue_families);
    } else if (!device->can_calibrate) {
        check.detail = g_strdup(_("Durations are exact, but the driver cannot calibrate its clock, "
                                  "so GPU work is placed beside the CPU’s only roughly."));
    } else {
        check.health = DRT_HEALTH_WORKS;
        check.detail = g_strdup_printf(_("Every %s ns, on all queues that draw or compute, and "
                                         "calibrated against the CPU’s clock."),
                                       device->tick_ns);
    }
    if (check.health != DRT_HEALTH_WORKS)
        check.remedy = g_strdup(_("Update the driver."));
    drt_checks_take(checks, check);
}

static void add_limit(GPtrArray *checks, DrtCheck check, const char *message)
{
    check.health = DRT_HEALTH_LIMITED;
    drt_check_explain(&check, message);
    drt_checks_take(checks, check);
}

static void judge_discrete_counters(GPtrArray *checks, char *group, const DrtProbedDevice *device)
{
    DrtCheck check = {DRT_HEALTH_WORKS, "counters", group, _("Counters for each draw")};
    const guint count = drt_catalogue_get_count(device->counters);
    if (count > 0) {
        check.detail = g_strdup_printf(_("The driver offers %u."), count);
        drt_checks_take(checks, check);
    }
    for (guint i = 0; i < device->notes->len; i++)
        add_limit(checks, (DrtCheck){0, "more-counters", group, _("Further counters")},
                  drt_translate_message(device->notes->pdata[i]));
}

/* Some drivers ask for permission only when sampling starts. */
static gboolean try_sampling(const DrtOpenSource *open, GError **error)
{
    const DrtBatchSource *batch = open->source->batch;
    for (uint32_t row = 0; batch && row < open->table.count; row++) {
        if (open->counters[row] == DRT_NO_COUNTER || !batch->fits(open->state, &row, 1))
            continue;
        if (!batch->start(open->state, &row, 1, error))
            return FALSE;
        batch->stop(open->state);
        break;
    }
    return TRUE;
}

static void judge_sources(GPtrArray *checks, char *device, const DrtGpu *gpu,
                          const DrtSource *batch)
{
    g_autoptr(DrtSourceSet) set = drt_source_set_open(batch, gpu, 0);
    for (guint i = 0; i < set->sources->len; i++) {
        const DrtOpenSource *open = &g_array_index(set->sources, DrtOpenSource, i);
        guint count = 0;
        for (uint32_t row = 0; row < open->table.count; row++)
            count += open->counters[row] != DRT_NO_COUNTER;
        DrtCheck check = {DRT_HEALTH_WORKS, "source", device, _(open->source->name)};
        g_autoptr(GError) error = NULL;
        if (!try_sampling(open, &error)) {
            add_limit(checks, check, error->message);
        } else if (count > 0) {
            check.detail = g_strdup_printf(
                ngettext("%u counter over time.", "%u counters over time.", count), count);
            drt_checks_take(checks, check);
        }
    }
    for (guint i = 0; i < set->offer.failures->len; i++) {
        const DrtSourceFailure *failure = &g_array_index(set->offer.failures, DrtSourceFailure, i);
        add_limit(checks,
                  (DrtCheck){0, failure->needs_file ? DRT_CHECK_NEEDS_FILE : "source", device,
                             (char *)failure->source},
                  drt_translate_message(failure->reason));
    }
}

static void judge_streaming_counters(GPtrArray *checks, char *group, const DrtProbedDevice *device)
{
    g_autoptr(DrtGpu) gpu = drt_gpu_find(drt_backends_get()->root, &device->message);
    judge_sources(checks, group, gpu, NULL);
    for (const DrtSource *const *source = drt_backends_get()->sources; *source; source++) {
        if ((*source)->batch)
            judge_sources(checks, group, gpu, *source);
    }
}

/* A login at the screen is given access for its duration, and one through ssh is not. */
static void judge_access(GPtrArray *checks)
{
    g_autofree char *pattern = g_strconcat(drt_backends_get()->root, "/dev/dri/renderD*", NULL);
    glob_t nodes = {0};
    glob(pattern, 0, NULL, &nodes);
    for (size_t i = 0; i < nodes.gl_pathc; i++) {
        DrtCheck check = {DRT_HEALTH_WORKS, "access", _("Access to the GPUs"), nodes.gl_pathv[i]};
        struct stat status = {0};
        struct group group, *found = NULL;
        char room[1 << 14];
        if (access(nodes.gl_pathv[i], R_OK | W_OK) == 0) {
            check.detail = g_strdup(_("You may use it."));
        } else {
            check.health = DRT_HEALTH_LIMITED;
            check.detail = g_strdup(_("You may not open it, so programs do not find this GPU."));
            check.remedy = g_strdup(_("Join the group that owns it, then log in again."));
            if (stat(nodes.gl_pathv[i], &status) == 0 && status.st_gid != 0)
                getgrgid_r(status.st_gid, &group, room, sizeof room, &found);
            check.command = g_strdup_printf("sudo usermod -aG %s %s",
                                            found ? found->gr_name : "render", g_get_user_name());
        }
        drt_checks_take(checks, check);
    }
    globfree(&nodes);
}

/* The devices of one API, in the order in which its probe finds them too. */
static void judge_devices(GPtrArray *checks, const DrtExaminedDevice *devices, guint count,
                          gboolean with_sources, GCancellable *cancellable)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) probed =
        drt_probe_run(devices->api, NULL, NULL, notes, cancellable, &error);
    for (guint i = 0; i < count && !g_cancellable_is_cancelled(cancellable); i++) {
        g_autofree char *group =
            g_strdup_printf(_("%s with %s"), devices[i].name, devices->api->name);
        judge_timestamps(checks, group, &devices[i]);
        if (i < probed->len)
            judge_discrete_counters(checks, group, probed->pdata[i]);
        else if (error)
            add_limit(checks, (DrtCheck){0, "counters", group, _("Counters")}, error->message);
        if (i < probed->len && with_sources)
            judge_streaming_counters(checks, group, probed->pdata[i]);
    }
}

void drt_examine_hardware(GPtrArray *checks, const GArray *devices, GCancellable *cancellable)
{
    judge_access(checks);
    const DrtExaminedDevice *all = (const void *)devices->data;
    for (guint first = 0, end = 0; first < devices->len; first = end) {
        while (end < devices->len && all[end].api == all[first].api)
            end++;
        /* Counters over time are the GPU's, and the same for every API. */
        judge_devices(checks, all + first, end - first, first == 0, cancellable);
    }
}

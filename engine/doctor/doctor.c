#include "config.h"

#include "engine/doctor/doctor.h"

#include "engine/doctor/parts.h"
#include "engine/record/library.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SCARCE_BYTES (256u << 20)

static void free_check(gpointer data)
{
    DrtCheck *check = data;
    g_free(check->id);
    g_free(check->group);
    g_free(check->title);
    g_free(check->detail);
    g_free(check->remedy);
    g_free(check->command);
    g_free(check);
}

GPtrArray *drt_checks_new(void)
{
    return g_ptr_array_new_with_free_func(free_check);
}

/* A line break in a command would run it as it is pasted. */
static char *dup_valid(const char *text)
{
    return g_strdelimit(g_utf8_make_valid(text ? text : "", -1), "\n\r", ' ');
}

void drt_checks_add(GPtrArray *checks, const DrtCheck *check)
{
    DrtCheck *copy = g_new(DrtCheck, 1);
    *copy = (DrtCheck){
        check->health,
        dup_valid(check->id),
        dup_valid(check->group),
        dup_valid(check->title),
        dup_valid(check->detail),
        dup_valid(check->remedy),
        dup_valid(check->command),
    };
    g_ptr_array_add(checks, copy);
}

void drt_checks_take(GPtrArray *checks, DrtCheck check)
{
    drt_checks_add(checks, &check);
    g_free(check.detail);
    g_free(check.remedy);
    g_free(check.command);
}

void drt_check_explain(DrtCheck *check, const char *message)
{
    const char *end = strstr(message, ". ");
    check->detail = end ? g_strndup(message, end + 1 - message) : g_strdup(message);
    check->remedy = end ? g_strdup(end + 2) : NULL;
}

DrtHealth drt_checks_get_health(const GPtrArray *checks)
{
    DrtHealth worst = DRT_HEALTH_WORKS;
    for (guint i = 0; i < checks->len; i++)
        worst = MAX(worst, ((const DrtCheck *)checks->pdata[i])->health);
    return worst;
}

const char *drt_checks_get_verdict(const GPtrArray *checks)
{
    static const char *const verdicts[DRT_HEALTH_COUNT] = {
        N_("Everything works."),
        N_("Programs can be recorded, with some limits."),
        N_("Nothing can be recorded until what is broken is put right."),
    };
    return _(verdicts[drt_checks_get_health(checks)]);
}

static void judge_library(GPtrArray *checks)
{
    g_autofree char *folder = drt_library_dup_folder();
    /* It is made with the first recording, in the nearest folder that exists. */
    g_autofree char *existing = g_strdup(folder);
    while (!g_file_test(existing, G_FILE_TEST_EXISTS)) {
        g_autofree char *missing = existing;
        existing = g_path_get_dirname(missing);
    }

    DrtCheck check = {DRT_HEALTH_LIMITED, "library", _("Drawtime"), _("Session library")};
    g_autofree char *inside = g_strconcat(existing, "/.", NULL);
    struct statvfs disk;
    if (access(inside, W_OK | X_OK) != 0 || statvfs(inside, &disk) != 0) {
        check.detail = g_strdup_printf(_("Cannot write in %s: %s."), existing, g_strerror(errno));
        check.remedy = g_strdup(_("Make it a folder that you can write to, or point XDG_DATA_HOME "
                                  "at one. Until then, record with -o FILE."));
    } else {
        const uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
        g_autofree char *size = g_format_size(free_bytes);
        check.detail = g_strdup_printf(_("%s, with %s free."), folder, size);
        if (free_bytes < SCARCE_BYTES)
            check.remedy = g_strdup(_("Free some space, or record to another disk with -o FILE."));
        else
            check.health = DRT_HEALTH_WORKS;
    }
    drt_checks_take(checks, check);
}

static void judge_ssh(GPtrArray *checks)
{
    g_autofree char *path = g_find_program_in_path("ssh");
    DrtCheck check = {DRT_HEALTH_WORKS, "ssh", _("Drawtime"), _("Other machines")};
    if (path) {
        check.detail = g_strdup_printf(_("They are reached through %s."), path);
    } else {
        check.health = DRT_HEALTH_LIMITED;
        check.detail = g_strdup(_("They are out of reach from here: there is no ssh in PATH."));
        check.remedy = g_strdup(_("Install OpenSSH’s client."));
        check.command = drt_package_dup_command(DRT_PACKAGE_SSH);
    }
    drt_checks_take(checks, check);
}

GPtrArray *drt_doctor_examine(GCancellable *cancellable)
{
    GPtrArray *checks = drt_checks_new();
    g_autoptr(GArray) devices = drt_examine_architectures(checks, cancellable);
    drt_examine_hardware(checks, devices, cancellable);
    judge_library(checks);
    judge_ssh(checks);
    return checks;
}

#include "config.h"

#include "engine/doctor/parts.h"
#include "engine/record/entry.h"
#include "engine/record/helper.h"
#include "engine/record/loaders.h"
#include "engine/record/spawn.h"
#include "engine/wire/message.h"

#include <glib/gi18n-lib.h>

#define DEVICE_WORDS 9

typedef struct {
    const DrtApi *api;
    gboolean is_narrow; /* for 32-bit programs on a 64-bit machine */
    GPtrArray *checks;
    char *group;
    DrtHelperEnd end;     /* of the checkup */
    char *loader_version; /* or else */
    char *loader_fault;
    char *loader_complaint; /* it takes no layers */
    gboolean has_instance;
    gboolean has_agent;
    GArray *devices;
} Examination;

static void clear_device(gpointer data)
{
    DrtExaminedDevice *device = data;
    g_free(device->name);
    g_free(device->driver);
    g_free(device->version);
    g_free(device->tick_ns);
}

static void take_line(Examination *self, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, "\t", -1);
    const guint count = g_strv_length(words);
    if (count == 2 && g_str_equal(words[0], "loader") && !self->loader_version) {
        self->loader_version = g_strdup(words[1]);
    } else if (count == 2 && g_str_equal(words[0], "no-loader") && !self->loader_fault) {
        self->loader_fault = g_strdup(words[1]);
    } else if (count == 2 && g_str_equal(words[0], "agent")) {
        self->has_instance = TRUE;
        self->has_agent = *words[1] == '1';
    } else if (count == DEVICE_WORDS && g_str_equal(words[0], "device")) {
        const DrtExaminedDevice device = {
            .api = self->api,
            .name = g_strdup(words[1]),
            .driver = g_strdup(words[2]),
            .version = g_strdup(words[3]),
            .is_software = *words[4] == '1',
            .queue_families = g_ascii_strtoull(words[5], NULL, 10),
            .timed_families = g_ascii_strtoull(words[6], NULL, 10),
            .tick_ns = g_strdup(words[7]),
            .can_calibrate = *words[8] == '1',
        };
        g_array_append_val(self->devices, device);
    }
}

static void run_checkup(Examination *self, const char *path, GStrv environment,
                        GCancellable *cancellable)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = drt_helper_dup_text((const char *const[]){path, NULL}, environment,
                                                &self->end, cancellable, &error);
    /* A machine without the architecture's C library cannot even start it. */
    if (error)
        self->loader_fault = g_strdup(error->message);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; *line; line++)
        take_line(self, *line);
}

/* Takes the check's detail, remedy and command. */
static void add(const Examination *self, DrtCheck check)
{
    const gboolean is_first = self->api == drt_apis_get()[0];
    g_autofree char *id = g_strconcat(is_first ? "" : self->api->id, is_first ? "" : "-", check.id,
                                      self->is_narrow ? "-32" : "", NULL);
    check.id = id;
    check.group = self->group;
    if (self->is_narrow)
        check.health = MIN(check.health, DRT_HEALTH_LIMITED);
    drt_checks_take(self->checks, check);
}

static void judge_loader(const Examination *self)
{
    DrtCheck check = {.id = "loader", .title = _("Loader")};
    if (self->loader_version) {
        check.detail = g_strdup_printf(_("Version %s."), self->loader_version);
    } else {
        check.health = DRT_HEALTH_BROKEN;
        check.detail = g_strdup_printf(_("It cannot be loaded: %s."),
                                       self->loader_fault ? self->loader_fault : _("no answer"));
        check.remedy =
            g_strdup_printf(self->is_narrow ? _("To run 32-bit games, install the 32-bit %s loader "
                                                "and your GPU’s 32-bit driver.")
                                            : _("Install the %s loader and your GPU’s driver."),
                            self->api->name);
        check.command = drt_api_dup_install_command(self->api, TRUE, self->is_narrow);
    }
    add(self, check);
}

static const char *find_set_variable(const char *const *names)
{
    while (names && *names && !g_getenv(*names))
        names++;
    return names ? *names : NULL;
}

static void blame_variable(DrtCheck *check, const char *name)
{
    check->remedy = g_strdup_printf(_("The variable %s is set to “%s”. Correct it, or unset it "
                                      "wherever it is set."),
                                    name, g_getenv(name));
    check->command = g_strconcat("unset ", name, NULL);
}

static void judge_drivers(const Examination *self)
{
    g_autoptr(GString) found = g_string_new(NULL);
    gboolean has_gpu = FALSE;
    for (guint i = 0; i < self->devices->len; i++) {
        const DrtExaminedDevice *device = &g_array_index(self->devices, DrtExaminedDevice, i);
        g_string_append_printf(found, _("%s%s with %s, %s %s"), i ? "; " : "", device->name,
                               device->driver, self->api->name, device->version);
        has_gpu |= !device->is_software;
    }

    DrtCheck check = {found->len ? DRT_HEALTH_LIMITED : DRT_HEALTH_BROKEN, "drivers",
                      .title = _("Drivers")};
    if (self->end != DRT_HELPER_ANSWERED) {
        check.detail = g_strdup_printf(self->end == DRT_HELPER_HUNG
                                           ? _("A driver or a layer did not answer as %s started.")
                                           : _("A driver or a layer crashed as %s started."),
                                       self->api->name);
        check.remedy = g_strdup(_("Find out which, and update or remove it: it is the last one "
                                  "that the loader names."));
        check.command = g_strdup(self->api->driver_trial);
    } else if (has_gpu) {
        check.health = DRT_HEALTH_WORKS;
        check.detail = g_strconcat(found->str, ".", NULL);
    } else {
        check.detail = found->len ? g_strdup_printf(_("There is only a software renderer, so the "
                                                      "times are not a GPU’s: %s."),
                                                    found->str)
                                  : g_strdup_printf(_("%s finds no device."), self->api->name);
        const char *variable = find_set_variable(self->api->driver_variables);
        if (variable) {
            blame_variable(&check, variable);
        } else {
            check.remedy = g_strdup_printf(_("If this machine has a GPU, install its %s driver: "
                                             "Mesa’s for AMD and Intel, or NVIDIA’s own."),
                                           self->api->name);
            check.command = drt_api_dup_install_command(self->api, FALSE, self->is_narrow);
        }
    }
    add(self, check);
}

static void judge_agent(const Examination *self, const GError *setup_error)
{
    DrtCheck check = {DRT_HEALTH_BROKEN, "agent", .title = _("Agent")};
    const char *variable =
        find_set_variable((const char *const[]){DRT_ENV_DISABLE, DRT_ENV_APIS, NULL});
    if (!variable)
        variable = find_set_variable(self->api->agent_variables);
    if (setup_error) {
        drt_check_explain(&check, setup_error->message);
    } else if (self->loader_complaint) {
        drt_check_explain(&check, self->loader_complaint);
    } else if (!self->has_instance) {
        check.health = DRT_HEALTH_LIMITED;
        check.detail =
            g_strdup_printf(_("It is there, but cannot be tried until %s works."), self->api->name);
    } else if (self->has_agent && !g_getenv(DRT_ENV_DISABLE)) {
        check.health = DRT_HEALTH_WORKS;
        check.detail = g_strdup(_("It gets into programs that Drawtime starts."));
    } else {
        check.detail = g_strdup(_("It is kept out of programs that Drawtime starts."));
        if (variable) {
            blame_variable(&check, variable);
        } else {
            check.remedy = g_strdup(_("Build or install Drawtime again. If that does not help, the "
                                      "loader tells why."));
            check.command = g_strdup(self->api->agent_trial);
        }
    }
    add(self, check);
}

static void judge_missing_narrow_agent(const Examination *self)
{
    add(self, (DrtCheck){
                  DRT_HEALTH_LIMITED,
                  "agent",
                  .title = _("Agent"),
                  .detail = g_strdup(_("Drawtime was built without it, because the compiler could "
                                       "not make 32-bit programs, so they cannot be recorded.")),
                  .remedy = g_strdup(_("Install the compiler’s 32-bit support, then run “meson "
                                       "setup --reconfigure build” and build Drawtime again.")),
                  .command = drt_package_dup_command(DRT_PACKAGE_COMPILER_32),
              });
}

static void try_out(Examination *self, GCancellable *cancellable)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *agent = drt_entry_dup_agent(self->api, &error);
    g_autofree char *path =
        agent ? drt_where_dup_path(self->is_narrow ? &self->api->checkup_32 : &self->api->checkup,
                                   &error)
              : NULL;
    if (!path) {
        if (self->is_narrow && agent)
            judge_missing_narrow_agent(self);
        else
            judge_agent(self, error);
        return;
    }

    g_autoptr(DrtLaunch) launch = drt_launch_new(path, NULL);
    g_auto(GStrv) environment = drt_spawn_dup_environment(launch, &error);
    run_checkup(self, path, environment, cancellable);
    if (self->loader_version && !self->has_agent && environment)
        self->loader_complaint = drt_loader_dup_complaint(self->api, path, environment);
    judge_loader(self);
    if (self->loader_version)
        judge_drivers(self);
    judge_agent(self, error);
    g_free(self->loader_version);
    g_free(self->loader_fault);
    g_free(self->loader_complaint);
}

/* Returns its devices. */
static GArray *examine(const DrtApi *api, gboolean is_narrow, GPtrArray *checks,
                       GCancellable *cancellable)
{
    g_autofree char *group = g_strdup_printf(
        _("%d-bit %s programs"), is_narrow ? 32 : CHAR_BIT * (int)sizeof(void *), api->name);
    Examination self = {api, is_narrow, checks, group,
                        .devices = g_array_new(FALSE, FALSE, sizeof(DrtExaminedDevice))};
    g_array_set_clear_func(self.devices, clear_device);
    try_out(&self, cancellable);
    return self.devices;
}

static gboolean is_any_broken(const GPtrArray *checks, guint first)
{
    while (first < checks->len && ((DrtCheck *)checks->pdata[first])->health != DRT_HEALTH_BROKEN)
        first++;
    return first < checks->len;
}

GArray *drt_examine_architectures(GPtrArray *checks, GCancellable *cancellable)
{
    GArray *devices = g_array_new(FALSE, FALSE, sizeof(DrtExaminedDevice));
    g_array_set_clear_func(devices, clear_device);
    gboolean can_record = FALSE;
    for (const DrtApi *const *api = drt_apis_get(); *api; api++) {
        if (!(*api)->checkup.built)
            continue;
        const guint first = checks->len;
        g_autoptr(GArray) found = examine(*api, FALSE, checks, cancellable);
        can_record |= !is_any_broken(checks, first);
        g_array_append_vals(devices, found->data, found->len);
        g_array_set_clear_func(found, NULL);
        if (DRT_RUNS_32_BIT_PROGRAMS && (*api)->checkup_32.built)
            g_array_unref(examine(*api, TRUE, checks, cancellable));
    }
    /* While one API works, another that does not is only a limit. */
    for (guint i = 0; can_record && i < checks->len; i++) {
        DrtCheck *check = checks->pdata[i];
        check->health = MIN(check->health, DRT_HEALTH_LIMITED);
    }
    return devices;
}

#include "engine/record/run.h"

#include "engine/record/paths.h"
#include "engine/record/process.h"
#include "engine/record/spawn.h"
#include "engine/record/tracing.h"

#include <unistd.h>

void drt_run(const DrtLaunch *launch, void (*say)(const char *format, ...), GError **error)
{
    g_auto(GStrv) environment = drt_spawn_dup_environment(launch, error);
    g_autofree char *file = environment ? drt_spawn_find_program(launch, environment, error) : NULL;
    if (!file)
        return;
    g_autofree char *family = drt_process_dup_family(getpid());
    environment = g_environ_setenv(environment, DRT_ENV_FAMILY, family, TRUE);
    g_autofree char *obstacle = NULL;
    environment = drt_tracing_prepare(launch, environment, NULL, &obstacle);
    if (obstacle)
        say("%s", obstacle);
    drt_spawn_in_place(launch, file, environment, error);
}

char *drt_run_dup_steam_option(GError **error)
{
    g_autofree char *path = drt_part_dup_path(DRT_PART_COMMAND, error);
    if (!path)
        return NULL;
    /* Steam hands the line to a shell, outside its container. */
    g_autoptr(DrtLaunch) launch =
        drt_launch_new(path, (const char *const[]){"run", "--", "%command%", NULL});
    return drt_launch_dup_command_text(launch);
}

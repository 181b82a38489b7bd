/* Times what the Memory, Barriers and Targets pages load, on a session of 100 million events with a
 * million resources and an hour's samples of two heaps. An argument scales it. */
#include "engine/analysis/barriers.h"
#include "engine/analysis/heaps.h"
#include "engine/analysis/resources.h"
#include "engine/analysis/targets.h"
#include "tests/engine/session/generate-pages.h"
#include "tests/engine/session/stopwatch.h"

#include <glib/gstdio.h>

#define STREAM DRT_GENERATED_STREAM
#define LISTED 2000

static void measure(const char *name, const char *path)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtStream *stream = drt_session_get_stream(session, STREAM, NULL);
    printf("%-14s %7.1f", name, (double)stream->tracks[0].event_count / 1e6);
    double clock_ms = get_ms();
    drt_barriers_unref(drt_barriers_load(session, STREAM, 0, UINT32_MAX, true, NULL));
    printf(" %8.1f", lap(&clock_ms));
    drt_targets_unref(drt_targets_load(session, STREAM, 0, UINT32_MAX, NULL));
    printf(" %7.1f", lap(&clock_ms));
    drt_heaps_unref(drt_heaps_load(session, STREAM, NULL));
    printf(" %7.1f", lap(&clock_ms));
    for (int i = 0; i < 6; i++) {
        DrtResourceQuery query = {i % 4, .limit = LISTED};
        if (i == 5)
            query = (DrtResourceQuery){DRT_RESOURCES_ALIVE, .limit = LISTED, .search = "absent"};
        drt_resource_query_set_frames(&query, stream, 1, i == 4);
        drt_resources_unref(drt_resources_load(session, STREAM, &query, NULL));
        printf(" %7.1f", lap(&clock_ms));
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? g_ascii_strtod(argv[1], NULL) : 1;
    g_autofree char *folder = g_dir_make_tmp("drawtime-bench-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "bench" DRT_SESSION_SUFFIX, NULL);
    printf("%-14s %s\n%-14s %s\n", "Resources",
           " events barriers targets   heaps   alive changed   brief    left frame 1  search", "",
           "      M       ms      ms      ms      ms      ms      ms      ms      ms      ms");
    drt_generate_with_memory(path, scale, 10000, 50);
    measure("2 % kept", path);
    drt_generate_with_memory(path, scale, 100, 1);
    measure("all leaked", path);
    g_unlink(path);
    g_rmdir(folder);
    return 0;
}

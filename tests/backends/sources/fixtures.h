/* Data recorded from real GPUs, in the folder that DRT_FIXTURES names. Main thread. */
#pragma once

#include <glib.h>

/* Or NULL, and then the test is marked as skipped. */
static inline char *dup_fixture_path(const char *name)
{
    const char *folder = g_getenv("DRT_FIXTURES");
    if (folder)
        return g_build_filename(folder, name, NULL);
    g_test_skip("DRT_FIXTURES names no folder of recorded data");
    return NULL;
}

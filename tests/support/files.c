#include "tests/support/support.h"

#include <ftw.h>
#include <stdio.h>

static char *root;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    remove(path);
    return 0;
}

static void remove_root(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *get_root(void)
{
    if (!root) {
        g_autoptr(GError) error = NULL;
        root = g_dir_make_tmp("drawtime-test-XXXXXX", &error);
        g_assert_no_error(error);
        atexit(remove_root);
    }
    return root;
}

char *drt_test_make_folder(void)
{
    char *path = g_build_filename(get_root(), "XXXXXX", NULL);
    g_assert_nonnull(g_mkdtemp(path));
    return path;
}

char *drt_test_dup_temp_path(const char *name)
{
    const char *test = g_test_get_path();
    g_autofree char *folder = g_build_filename(get_root(), test ? test : "", NULL);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
    return g_build_filename(folder, name, NULL);
}

char *drt_test_dup_built_path(const char *relative_path)
{
    char *path = g_build_filename(DRT_BUILD_DIR, relative_path, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        g_error("%s was not built: name it in the test's `depends`", path);
    return path;
}

#include "tests/fuzz/fuzz.h"

#include "tests/support/support.h"

bool fuzz_is_always_deep;
static char *folder;

void fuzz_init(void)
{
    folder = drt_test_make_folder();
    const char *const variables[] = {"XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_CONFIG_HOME",
                                     "XDG_RUNTIME_DIR", "TMPDIR"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_setenv(variables[i], folder, TRUE);
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
}

GPtrArray *fuzz_prepare(const FuzzTarget *target)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    target->prepare(seeds);
    return seeds;
}

void fuzz_add_seed(GPtrArray *seeds, const void *bytes, size_t size_bytes)
{
    g_ptr_array_add(seeds, g_bytes_new(bytes, size_bytes));
}

void fuzz_add_text_seed(GPtrArray *seeds, const char *text)
{
    fuzz_add_seed(seeds, text, strlen(text));
}

void fuzz_add_tagged_seed(GPtrArray *seeds, uint8_t tag, const void *bytes, size_t size_bytes)
{
    GByteArray *seed = g_byte_array_append(g_byte_array_new(), &tag, 1);
    if (size_bytes)
        g_byte_array_append(seed, bytes, size_bytes);
    g_ptr_array_add(seeds, g_byte_array_free_to_bytes(seed));
}

const char *fuzz_get_path(const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *fuzz_write(const char *name, const void *bytes, size_t size_bytes)
{
    const char *path = fuzz_get_path(name);
    unlink(path);
    g_assert_true(g_file_set_contents_full(path, size_bytes ? bytes : "", (gssize)size_bytes,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

char *fuzz_dup_text(const uint8_t *bytes, size_t size_bytes)
{
    return size_bytes ? g_strndup((const char *)bytes, strnlen((const char *)bytes, size_bytes))
                      : g_strdup("");
}

bool fuzz_is_one_in(unsigned count, const uint8_t *bytes, size_t size_bytes)
{
    g_autoptr(GBytes) input = g_bytes_new_static(bytes, size_bytes);
    return (g_bytes_hash(input) * 2654435761u >> 16) % count == 0;
}

bool fuzz_goes_deep(unsigned count, const uint8_t *bytes, size_t size_bytes)
{
    return fuzz_is_always_deep || fuzz_is_one_in(count, bytes, size_bytes);
}

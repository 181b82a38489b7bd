/* Usage: PROGRAM TARGET CPU-SECONDS FOLDER [libFuzzer's flags]    fuzzes, with its corpus in there
 *        PROGRAM TARGET 0 FILE...                                 runs those, with all checks
 *        PROGRAM                                                  lists the targets */
#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

static const FuzzTarget *target;
static clock_t end_clocks;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    char **arguments = *argv;
    for (const FuzzTarget *const *each = fuzz_targets; *each; each++) {
        if (*argc == 1)
            puts((*each)->name);
        else if (g_str_equal(arguments[1], (*each)->name))
            target = *each;
    }
    if (!target || *argc < 4)
        exit(*argc == 1 ? 0 : 2);

    fuzz_init();
    g_autoptr(GPtrArray) seeds = fuzz_prepare(target);
    const gint64 seconds = g_ascii_strtoll(arguments[2], NULL, 10);
    for (guint i = 0; seconds && i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/seed-%u", arguments[3], i);
        g_assert_true(g_file_set_contents_full(path, g_bytes_get_data(seeds->pdata[i], NULL),
                                               (gssize)g_bytes_get_size(seeds->pdata[i]),
                                               G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    }
    fuzz_is_always_deep = !seconds;
    end_clocks = seconds ? clock() + seconds * CLOCKS_PER_SEC : 0;
    arguments[2] = arguments[0];
    *argv += 2;
    *argc -= 2;
    return 0;
}

/* libFuzzer's own limit counts the time on the wall. It takes this signal as a request to stop. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    target->run(bytes, size_bytes);
    if (end_clocks && clock() > end_clocks) {
        end_clocks = 0;
        raise(SIGUSR1);
    }
    return 0;
}

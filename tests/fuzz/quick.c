/* The fuzz targets without libFuzzer: their seeds, the inputs that once found a fault, and seeded
 * changes to the seeds. "-m thorough" makes a hundred times as many. */
#include "tests/fuzz/fuzz.h"

/* A run costs about this many times more, so there are fewer. */
#ifdef __SANITIZE_ADDRESS__
#define SLOWNESS 4
#else
#define SLOWNESS 1
#endif

static guint pick(GRand *random, size_t count)
{
    return g_rand_int_range(random, 0, (gint32)count);
}

static void change(GArray *input, GRand *random)
{
    static const int64_t edges[] = {0, 1, -1, 255, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    static const char signs[] = "0123456789-.,e\"\n([{<$ ";
    const guint at = pick(random, input->len);
    const guint left = input->len - at;
    const guint most = 1 + pick(random, 32);
    g_autofree char *piece = g_memdup2(input->data + at, MIN(most, left));
    const guint word_at = at & ~3u;
    const guint word_bytes = 4u << pick(random, 2);
    switch (pick(random, 8)) {
    case 0:
        g_array_remove_range(input, at, MIN(most, left - 1));
        break;
    case 1:
        g_array_insert_vals(input, pick(random, input->len), piece, MIN(most, left));
        break;
    case 2:
    case 3:
        memcpy(input->data + word_at, &edges[pick(random, G_N_ELEMENTS(edges))],
               MIN(word_bytes, input->len - word_at));
        break;
    case 4:
        input->data[at] = signs[pick(random, sizeof signs - 1)];
        break;
    default:
        input->data[at] = (char)(input->data[at] ^ 1 << pick(random, 8));
    }
}

static void replay_cases(const FuzzTarget *target)
{
    g_autofree char *path = g_build_filename(CASES, target->name, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_autofree char *bytes = NULL;
        size_t size_bytes;
        g_test_message("%s", file);
        g_assert_true(g_file_get_contents(file, &bytes, &size_bytes, NULL));
        (target->replay ? target->replay : target->run)((const uint8_t *)bytes, size_bytes);
    }
}

static void test_target(gconstpointer data)
{
    const FuzzTarget *target = data;
    g_autoptr(GPtrArray) seeds = fuzz_prepare(target);
    fuzz_is_always_deep = true;
    for (guint i = 0; i < seeds->len; i++) {
        if (!target->run(g_bytes_get_data(seeds->pdata[i], NULL),
                         g_bytes_get_size(seeds->pdata[i])))
            g_error("Seed %u of %s is refused, and so reaches little", i, target->name);
    }
    replay_cases(target);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const int runs = target->quick_runs * (g_test_thorough() ? 100 : 1) / SLOWNESS;
    int taken = 0;
    for (int run = 0; run < runs; run++) {
        GBytes *seed = seeds->pdata[pick(random, seeds->len)];
        g_autoptr(GArray) input = g_array_new(FALSE, FALSE, 1);
        g_array_append_vals(input, g_bytes_get_data(seed, NULL), g_bytes_get_size(seed));
        for (int i = 0; i <= run % 4; i++)
            change(input, random);
        fuzz_is_always_deep = run % 32 == 0;
        /* Of just its size, so that a sanitizer sees a read past its end. */
        g_autofree uint8_t *bytes = g_memdup2(input->data, input->len);
        taken += target->run(bytes, input->len);
    }
    g_test_message("%u seeds; of %d changed inputs, %d were taken", seeds->len, runs, taken);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    fuzz_init();
    for (const FuzzTarget *const *target = fuzz_targets; *target; target++) {
        g_autofree char *path = g_strconcat("/", (*target)->name, NULL);
        g_test_add_data_func(path, *target, test_target);
    }
    return g_test_run();
}

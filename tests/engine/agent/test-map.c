#include "engine/agent/map.h"

#include <glib.h>

#define KEYS 2000

static void test_matches_an_array(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    DrtMap map = DRT_MAP_INIT;
    uint64_t expected[KEYS] = {0};
    for (uint64_t step = 1; step < 200000; step++) {
        int index = g_rand_int_range(rand, 0, KEYS);
        uint64_t key = (uint64_t)(index + 1) * 4096;
        g_assert_cmpuint(drt_map_get(&map, key), ==, expected[index]);
        if (g_rand_boolean(rand)) {
            g_assert_true(drt_map_set(&map, key, step));
            expected[index] = step;
        } else {
            g_assert_cmpuint(drt_map_remove(&map, key), ==, expected[index]);
            expected[index] = 0;
        }
    }
    g_assert_false(drt_map_set(&map, 0, 1));
    g_assert_cmpuint(drt_map_get(&map, 0), ==, 0);
    drt_map_finish(&map, NULL);
}

static _Atomic bool is_done;

static gpointer churn(gpointer map)
{
    for (uint64_t key = KEYS + 1; key < 100000; key++) {
        drt_map_set(map, key, 1);
        if (key % 8)
            drt_map_remove(map, key - 1 > KEYS ? key - 1 : key);
    }
    is_done = true;
    return NULL;
}

static void test_readers_see_past_writers(void)
{
    DrtMap map = DRT_MAP_INIT;
    for (uint64_t key = 1; key <= KEYS; key++)
        drt_map_set(&map, key, key * 3);
    GThread *writer = g_thread_new("writer", churn, &map);
    do {
        for (uint64_t key = 1; key <= KEYS; key++)
            g_assert_cmpuint(drt_map_get(&map, key), ==, key * 3);
    } while (!is_done);
    g_thread_join(writer);
    drt_map_finish(&map, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/map/matches-an-array", test_matches_an_array);
    g_test_add_func("/map/readers-see-past-writers", test_readers_see_past_writers);
    return g_test_run();
}

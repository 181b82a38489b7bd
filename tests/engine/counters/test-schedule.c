/* The scheduler against brute force, on made-up drivers. */
#include "engine/counters/schedule.h"

#include <glib.h>

#define MAX_SMALL 9
#define MAX_COUNTERS 600
#define MAX_BLOCKS 8
#define MAX_GROUPS 4

/* Each counter takes registers in some blocks of the GPU, and some pairs exclude each other. */
typedef struct {
    uint32_t count;
    uint8_t needs[MAX_COUNTERS][MAX_BLOCKS];
    uint32_t registers;
    uint32_t excludes[MAX_COUNTERS]; /* a bit for each of the first 32 */
    uint32_t groups[MAX_GROUPS];     /* likewise */
    GHashTable *asked;
} Driver;

static bool can_share(const Driver *self, const uint32_t *counters, uint32_t count)
{
    uint32_t used[MAX_BLOCKS] = {0};
    uint32_t members = 0;
    uint32_t excluded = 0;
    bool fits = true;
    for (uint32_t i = 0; i < count; i++) {
        members |= counters[i] < 32 ? 1u << counters[i] : 0;
        excluded |= self->excludes[counters[i]];
        for (uint32_t block = 0; block < MAX_BLOCKS; block++)
            fits &= (used[block] += self->needs[counters[i]][block]) <= self->registers;
    }
    return fits && !(members & excluded);
}

static bool ask(const uint32_t *counters, uint32_t count, void *data)
{
    Driver *self = data;
    for (uint32_t i = 1; i < count; i++)
        g_assert_cmpuint(counters[i - 1], <, counters[i]);
    g_assert_true(g_hash_table_add(self->asked, g_bytes_new(counters, count * sizeof *counters)));
    return can_share(self, counters, count);
}

static void shuffle(GRand *random, uint32_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = g_rand_int_range(random, 0, (int32_t)i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
}

/* Asks in a random order, and gives the passes by counter. Returns the number of questions. */
static uint32_t schedule(Driver *self, GRand *random, uint32_t *passes, DrtSchedule *result)
{
    uint32_t counters[MAX_COUNTERS + 1] = {0};
    shuffle(random, counters, self->count);
    counters[self->count] = counters[0];
    uint32_t order[MAX_GROUPS] = {0};
    shuffle(random, order, MAX_GROUPS);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t group = 0; group < MAX_GROUPS; group++) {
        for (uint32_t i = 0; i < self->count; i++) {
            if (counters[i] < 32 && self->groups[order[group]] >> counters[i] & 1)
                g_array_append_val(groups, counters[i]);
        }
        g_array_append_vals(groups, (uint32_t[]){9999, DRT_GROUP_END}, 2);
    }
    g_autoptr(GHashTable) asked = self->asked =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    uint32_t given[MAX_COUNTERS + 1];
    g_assert_true(
        drt_schedule(&(DrtScheduleRequest){counters, self->count + 1, (uint32_t *)groups->data,
                                           groups->len, ask, self},
                     given, result));
    g_assert_cmpuint(given[self->count], ==, given[0]);
    for (uint32_t i = 0; i < self->count; i++)
        passes[counters[i]] = given[i];
    return g_hash_table_size(asked);
}

static bool is_valid(const Driver *self, const uint32_t *passes, uint32_t pass_count)
{
    bool valid = true;
    for (uint32_t pass = 0; pass < pass_count && valid; pass++) {
        uint32_t members[MAX_COUNTERS];
        uint32_t count = 0;
        for (uint32_t i = 0; i < self->count; i++) {
            if (passes[i] == pass)
                members[count++] = i;
        }
        valid = count && can_share(self, members, count);
    }
    return valid;
}

static uint32_t count_splits(const Driver *self, const uint32_t *passes)
{
    uint32_t seen[MAX_GROUPS] = {0};
    uint32_t splits = 0;
    for (uint32_t group = 0; group < MAX_GROUPS; group++) {
        uint32_t used = 0;
        for (uint32_t i = 0; i < self->count; i++) {
            if (self->groups[group] >> i & 1 && passes[i] != DRT_NO_PASS) {
                used |= 1u << passes[i];
                seen[group] |= 1u << i;
            }
        }
        bool is_repeat = false;
        for (uint32_t earlier = 0; earlier < group; earlier++)
            is_repeat |= seen[earlier] == seen[group];
        splits += !is_repeat && used & (used - 1);
    }
    return splits;
}

/* The least of passes * 100 + split groups, over all partitions. */
static uint32_t try_all(const Driver *self, uint32_t *passes, uint32_t placed, uint32_t pass_count)
{
    if (placed == self->count)
        return is_valid(self, passes, pass_count) ? pass_count * 100 + count_splits(self, passes)
                                                  : UINT32_MAX;
    passes[placed] = DRT_NO_PASS;
    if (!can_share(self, &placed, 1))
        return try_all(self, passes, placed + 1, pass_count);
    uint32_t best = UINT32_MAX;
    for (uint32_t pass = 0; pass <= pass_count; pass++) {
        passes[placed] = pass;
        uint32_t score = try_all(self, passes, placed + 1, pass_count + (pass == pass_count));
        best = MIN(best, score);
    }
    return best;
}

static Driver make_small(GRand *random)
{
    Driver driver = {g_rand_int_range(random, 1, MAX_SMALL + 1),
                     .registers = g_rand_int_range(random, 4, 12)};
    double exclusion = g_rand_boolean(random) ? 0 : 0.3;
    for (uint32_t i = 0; i < driver.count; i++) {
        for (uint32_t block = 0; block < 2; block++)
            driver.needs[i][block] = g_rand_int_range(random, 0, 6);
        for (uint32_t other = 0; other < i; other++)
            driver.excludes[i] |= (uint32_t)(g_rand_double(random) < exclusion) << other;
        for (uint32_t group = 0; group < MAX_GROUPS; group++)
            driver.groups[group] |= (uint32_t)(g_rand_double(random) < 0.25) << i;
    }
    return driver;
}

static void test_against_brute_force(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 1500; round++) {
        Driver driver = make_small(random);
        uint32_t passes[MAX_COUNTERS] = {0};
        uint32_t again[MAX_COUNTERS] = {0};
        DrtSchedule result;
        schedule(&driver, random, again, &result);
        schedule(&driver, random, passes, &result);
        g_assert_cmpmem(passes, sizeof passes, again, sizeof again);
        for (uint32_t i = 0; i < driver.count; i++)
            g_assert_true(can_share(&driver, &i, 1) ? passes[i] < result.pass_count
                                                    : passes[i] == DRT_NO_PASS);
        g_assert_true(is_valid(&driver, passes, result.pass_count));
        g_assert_cmpuint(result.split_groups, ==, count_splits(&driver, passes));
        g_assert_cmpuint(result.pass_count * 100 + result.split_groups, ==,
                         try_all(&driver, again, 0, 0));
    }
}

/* With one register of one block for each counter, the fullest block decides. */
static void test_large(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (uint32_t count = 75; count <= MAX_COUNTERS; count *= 2) {
        Driver driver = {count, .registers = 4, .groups = {0x7, 0x1c, 0x300, 0x80000001}};
        uint32_t loads[MAX_BLOCKS] = {0};
        uint32_t fullest = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t block = g_rand_int_range(random, 0, MAX_BLOCKS);
            driver.needs[i][block] = 1;
            loads[block]++;
            fullest = MAX(fullest, loads[block]);
        }
        uint32_t passes[MAX_COUNTERS] = {0};
        DrtSchedule result;
        uint32_t questions = schedule(&driver, random, passes, &result);
        g_assert_true(is_valid(&driver, passes, result.pass_count));
        g_assert_cmpuint(result.pass_count, ==, (fullest + 3) / 4);
        g_assert_cmpuint(result.split_groups, ==, 0);
        g_assert_cmpuint(questions, <, 20000 + 3 * count * result.pass_count);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/schedule/against-brute-force", test_against_brute_force);
    g_test_add_func("/schedule/large", test_large);
    return g_test_run();
}

#include "tests/backends/sources/machine.h"

#include "app/backends.h"

static char *prepare_path(const char *path)
{
    char *whole = drt_test_dup_temp_path(path);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
    return whole;
}

void put_file(const char *path, const char *text)
{
    g_autofree char *whole = prepare_path(path);
    g_assert_true(
        text ? g_file_set_contents_full(whole, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL)
             : unlink(whole) == 0);
}

void put_link(const char *path, const char *target)
{
    g_autofree char *whole = prepare_path(path);
    g_assert_no_errno(symlink(target, whole));
}

Machine *machine_open(const DrtStreamMessage *device, const DrtSource *batch, pid_t pid)
{
    drt_backends_set(&drt_app_backends);
    g_autofree char *root = drt_test_dup_temp_path(".");
    Machine *self = g_new(Machine, 1);
    self->gpu = drt_gpu_find(root, device);
    self->set = drt_source_set_open(batch, self->gpu, pid);
    return self;
}

void machine_free(Machine *self)
{
    drt_source_set_free(self->set);
    drt_gpu_free(self->gpu);
    g_free(self);
}

DrtStreamMessage at_pci(uint32_t vendor_id, uint32_t bus, uint32_t device)
{
    return (DrtStreamMessage){.vendor_id = vendor_id,
                              .address = {.pci_bus = bus, .pci_device = device, .has_pci = 1}};
}

const char *get_reason(const Machine *self, const char *id)
{
    const DrtCatalogue *counters = self->set->offer.counters;
    const uint32_t index = drt_catalogue_find_id(counters, id);
    return index == DRT_NO_COUNTER ? "unknown" : drt_catalogue_get(counters, index)->unavailable;
}

static GHashTable *read_source(const DrtOpenSource *open, GError **error)
{
    g_autofree gboolean *wanted = g_new(gboolean, open->table.count);
    g_autofree double *values = g_new(double, open->table.count);
    for (uint32_t row = 0; row < open->table.count; row++) {
        wanted[row] = open->counters[row] != DRT_NO_COUNTER;
        values[row] = NAN;
    }
    open->source->read(open->state, wanted, values, error);

    GHashTable *reading = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (uint32_t row = 0; row < open->table.count; row++) {
        if (wanted[row])
            g_hash_table_insert(reading, (char *)drt_source_table_get(&open->table, row)->id,
                                g_memdup2(&values[row], sizeof(double)));
    }
    return reading;
}

GHashTable *read_source_of(const Machine *self, const char *id, GError **error)
{
    drt_source_set_choose(self->set, DRT_STRV(id), NULL);
    for (guint i = 0; i < self->set->sources->len; i++) {
        const DrtOpenSource *open = &g_array_index(self->set->sources, DrtOpenSource, i);
        if (open->chosen->len > 0)
            return read_source(open, error);
    }
    g_error("%s is not on offer: %s", id, get_reason(self, id));
}

double get_value(GHashTable *reading, const char *id)
{
    const double *value = g_hash_table_lookup(reading, id);
    return value ? *value : NAN;
}

void assert_close(const char *what, double value, double expected)
{
    if (isnan(expected) ? !isnan(value) : !(fabs(value - expected) <= fabs(expected) * 1e-9))
        g_error("%s is %.12g, not %.12g", what, value, expected);
}

void assert_readings(const Machine *self, const Expected *expected)
{
    for (; expected->id; expected++) {
        if (isnan(expected->value)) {
            g_assert_nonnull(get_reason(self, expected->id));
            continue;
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(GHashTable) reading = read_source_of(self, expected->id, &error);
        g_assert_no_error(error);
        assert_close(expected->id, get_value(reading, expected->id), expected->value);
    }
}

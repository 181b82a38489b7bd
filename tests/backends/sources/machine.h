/* A machine of made-up or recorded kernel files in the test's folder, read through the built-in
 * sources. Main thread. */
#pragma once

#include "engine/record/source-set.h"
#include "tests/backends/sources/fixtures.h"
#include "tests/support/support.h"

#include <math.h>

#define CARD "sys/class/drm/card0/"
#define NO_VALUE NAN

/* Makes the folders too. With NULL, it removes the file. */
void put_file(const char *path, const char *text);
void put_link(const char *path, const char *target);

typedef struct {
    DrtGpu *gpu;
    DrtSourceSet *set;
} Machine;

/* The source is as for drt_source_set_open(). */
Machine *machine_open(const DrtStreamMessage *device, const DrtSource *batch, pid_t pid);
void machine_free(Machine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

DrtStreamMessage at_pci(uint32_t vendor_id, uint32_t bus, uint32_t device);

/* NULL if it is on offer. */
const char *get_reason(const Machine *self, const char *id);

/* One reading of all that the counter's source offers, by id; a running total is as it stands. */
GHashTable *read_source_of(const Machine *self, const char *id, GError **error);
/* NaN if there is none. */
double get_value(GHashTable *reading, const char *id);

typedef struct {
    const char *id;
    double value;
} Expected;

/* The list ends with a NULL id. NO_VALUE is for a counter that must not be on offer. */
void assert_readings(const Machine *self, const Expected *expected);
void assert_close(const char *what, double value, double expected);

/* A source whose counters are numbers in a GPU's sysfs files. One thread at a time. */
#pragma once

#include "engine/record/source.h"

#define DRT_MAX_SENSOR_FILES 4

typedef struct {
    DrtSourceCounter counter;
    double scale; /* from the file's unit to the counter's */
    /* Within the card's folder; "hwmon/" is the device's hwmon folder. The value is the largest of
     * those in the files that exist. */
    const char *files[DRT_MAX_SENSOR_FILES];
    gboolean zero_is_none; /* the kernel gives 0 where it has no value */
} DrtSensorFile;

/* For a source's `open`; its `close` and `read` are the next two. */
void *drt_sensor_files_open(const DrtSourceTable *table, const DrtGpu *gpu);
void drt_sensor_files_close(void *data);
gboolean drt_sensor_files_read(void *data, const gboolean *wanted, double *values, GError **error);

/* Reads up to size_bytes of a kernel's file. Returns how many, or -1 and a DRT_SOURCE_ERROR. */
gssize drt_read_kernel_file(const char *path, void *bytes, size_t size_bytes, GError **error);

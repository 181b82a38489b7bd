#include "config.h"

#include "backends/drm/sensor-files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <unistd.h>

#define HWMON "hwmon/"

typedef struct {
    const DrtSensorFile *rows;
    GPtrArray *paths; /* for each row, a GStrv of those that existed at the start */
} SensorFiles;

gssize drt_read_kernel_file(const char *path, void *bytes, size_t size_bytes, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    gssize length = fd < 0 ? -1 : read(fd, bytes, size_bytes);
    if (length < 0)
        g_set_error(error, DRT_SOURCE_ERROR, 0, _("Cannot read %s: %s."), path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return length;
}

/* Its number changes from boot to boot. */
static char *dup_hwmon_folder(const DrtGpu *gpu)
{
    g_autofree char *path = g_build_filename(gpu->card_folder, "device", "hwmon", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    return g_build_filename(path, folder ? g_dir_read_name(folder) : NULL, NULL);
}

void *drt_sensor_files_open(const DrtSourceTable *table, const DrtGpu *gpu)
{
    g_autofree char *hwmon = dup_hwmon_folder(gpu);
    SensorFiles *self = g_new(SensorFiles, 1);
    self->rows = table->rows;
    self->paths = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (uint32_t row = 0; row < table->count; row++) {
        g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
        for (int i = 0; i < DRT_MAX_SENSOR_FILES && self->rows[row].files[i]; i++) {
            const char *file = self->rows[row].files[i];
            g_autofree char *path = g_str_has_prefix(file, HWMON)
                                        ? g_build_filename(hwmon, file + strlen(HWMON), NULL)
                                        : g_build_filename(gpu->card_folder, file, NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS))
                g_strv_builder_add(paths, path);
        }
        g_ptr_array_add(self->paths, g_strv_builder_end(paths));
    }
    return self;
}

void drt_sensor_files_close(void *data)
{
    SensorFiles *self = data;
    g_ptr_array_unref(self->paths);
    g_free(self);
}

static double read_number(const char *path, GError **error)
{
    char text[32] = "";
    if (drt_read_kernel_file(path, text, sizeof text - 1, error) < 0)
        return NAN;
    char *end = NULL;
    gint64 number = g_ascii_strtoll(text, &end, 10);
    if (end != text)
        return (double)number;
    g_set_error(error, DRT_SOURCE_ERROR, 0, _("%s holds no number."), path);
    return NAN;
}

static double read_largest(GStrv paths, GError **error)
{
    double largest = NAN;
    for (; *paths; paths++) {
        double number = read_number(*paths, error);
        if (isnan(number))
            return NAN;
        largest = fmax(largest, number);
    }
    return largest;
}

gboolean drt_sensor_files_read(void *data, const gboolean *wanted, double *values, GError **error)
{
    const SensorFiles *self = data;
    GError *first = NULL;
    for (guint row = 0; row < self->paths->len; row++) {
        if (!wanted[row])
            continue;
        const double number = read_largest(self->paths->pdata[row], first ? NULL : &first);
        if (number != 0 || !self->rows[row].zero_is_none)
            values[row] = number * self->rows[row].scale;
    }
    if (first)
        g_propagate_error(error, first);
    return !first;
}

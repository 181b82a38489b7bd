#include "config.h"

#include "engine/record/isolated-source.h"

#include "engine/record/source-calls.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Other sensors wait for a reading. Opening, or decoding a backlog, can take seconds. */
#define READ_TIMEOUT_S 5
#define TIMEOUT_S 20

#define FIRST_DELAY_US G_TIME_SPAN_SECOND
#define MAX_DELAY_US (5 * G_TIME_SPAN_MINUTE)

typedef struct {
    DrtSourceCounter counter;
    gboolean is_offered;
} Row;

typedef struct {
    DrtSource stand_in;
    DrtBatchSource batch;
    DrtOpenCall opening;
    GVariant *table; /* the first answer, which holds the rows' texts */
    Row *rows;
    uint32_t started_count;

    GSubprocess *host; /* both NULL while there is none */
    GSocketConnection *peer;
    GError *loss; /* why not */
    gint64 retry_at_us;
    gint64 delay_us;
} Isolated;

/* Takes the reason. One that is stuck in the kernel is not waited for. */
static void end_host(Isolated *self, GError *reason)
{
    if (self->host)
        g_subprocess_force_exit(self->host);
    g_clear_object(&self->host);
    g_clear_object(&self->peer);
    g_clear_error(&self->loss);
    self->loss = reason;
    self->retry_at_us = g_get_monotonic_time() + self->delay_us;
    self->delay_us = MIN(self->delay_us * 4, MAX_DELAY_US);
}

static gboolean tell_loss(const Isolated *self, GError **error)
{
    g_propagate_error(error, g_error_copy(self->loss));
    return FALSE;
}

/* With a result of this type, if there is one, also when the call fails. */
static gboolean call(Isolated *self, DrtSourceCall which, const void *argument, size_t size_bytes,
                     const char *type, GVariant **result, GError **error)
{
    if (!self->host)
        return tell_loss(self, error);
    g_socket_set_timeout(g_socket_connection_get_socket(self->peer),
                         which == DRT_CALL_READ ? READ_TIMEOUT_S : TIMEOUT_S);
    GVariant *message = g_variant_new(
        "(u@ay)", which, g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, argument, size_bytes, 1));
    g_autoptr(GError) cause = NULL;
    g_autoptr(GVariant) answer =
        drt_source_send(G_IO_STREAM(self->peer), message, &cause)
            ? drt_source_receive(G_IO_STREAM(self->peer), DRT_ANSWER_TYPE, &cause)
            : NULL;
    if (!answer) {
        end_host(self, g_error_new_literal(
                           DRT_SOURCE_ERROR, 0,
                           g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT)
                               ? DRT_SOURCE_STUCK
                               : _("Its library crashed. Check that it is of the same version as "
                                   "the driver.")));
        return tell_loss(self, error);
    }

    const char *fault = NULL;
    g_autoptr(GVariant) value = NULL;
    g_variant_get(answer, "(m&sv)", &fault, &value);
    if (type && g_variant_is_of_type(value, G_VARIANT_TYPE(type)))
        *result = g_steal_pointer(&value);
    if (fault)
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0, fault);
    return !fault;
}

/* The terminal's signals are not for it, and it must not outlive us even if it hangs. */
static void set_up_child(gpointer data)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static gboolean spawn(Isolated *self, GError **error)
{
    int fds[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0) {
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0, g_strerror(errno));
        return FALSE;
    }
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_take_stdin_fd(launcher, fds[1]);
    g_subprocess_launcher_set_child_setup(launcher, set_up_child, NULL, NULL);
    self->peer = drt_source_connect(fds[0], error);
    if (self->peer)
        self->host = g_subprocess_launcher_spawn(launcher, error, "/proc/self/exe",
                                                 DRT_SOURCE_HOST_OPTION, self->stand_in.name, NULL);
    return self->host != NULL;
}

static gboolean start_host(Isolated *self, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GVariant) table = NULL;
    GError *fault = NULL;
    if (!spawn(self, &cause)) {
        fault = g_error_new(DRT_SOURCE_ERROR, 0,
                            _("Its process cannot be started: %s. Close some programs."),
                            cause->message);
    } else if (call(self, DRT_CALL_OPEN, &self->opening, sizeof self->opening, "a" DRT_ROW_TYPE,
                    &table, &fault)) {
        if (table && !self->table)
            self->table = g_variant_ref(table);
        /* Rows go by their numbers. */
        if (table && g_variant_equal(table, self->table))
            return TRUE;
        fault = g_error_new_literal(DRT_SOURCE_ERROR, 0,
                                    _("It no longer offers the same counters. Record again."));
    }
    end_host(self, fault);
    return tell_loss(self, error);
}

static gboolean revive(Isolated *self, GError **error)
{
    if (self->host)
        return TRUE;
    return g_get_monotonic_time() < self->retry_at_us ? tell_loss(self, error)
                                                      : start_host(self, error);
}

static void close_source(void *data)
{
    Isolated *self = data;
    call(self, DRT_CALL_CLOSE, NULL, 0, NULL, NULL, NULL);
    end_host(self, NULL);
    g_clear_pointer(&self->table, g_variant_unref);
    g_free(self->rows);
    g_free(self);
}

static gboolean offers(void *data, uint32_t row)
{
    const Isolated *self = data;
    return row < g_variant_n_children(self->table) && self->rows[row].is_offered;
}

/* NULL unless there are just so many. */
static const double *get_values(GVariant *array, uint32_t count)
{
    size_t length = 0;
    const double *values = array ? g_variant_get_fixed_array(array, &length, sizeof *values) : NULL;
    return length == count ? values : NULL;
}

static gboolean read_source(void *data, const gboolean *wanted, double *values, GError **error)
{
    Isolated *self = data;
    const uint32_t count = self->stand_in.table.count;
    g_autoptr(GVariant) result = NULL;
    const gboolean is_read =
        revive(self, error) &&
        call(self, DRT_CALL_READ, wanted, count * sizeof *wanted, "ad", &result, error);
    const double *given = get_values(result, count);
    if (given)
        memcpy(values, given, count * sizeof *values);
    return is_read;
}

static DrtSourceTable get_table(void *data)
{
    const Isolated *self = data;
    return (DrtSourceTable){self->rows, sizeof(Row), g_variant_n_children(self->table)};
}

/* Without an answer they stay chosen, so that starting them tells what is wrong. */
static gboolean fits(void *data, const uint32_t *rows, uint32_t count)
{
    g_autoptr(GVariant) result = NULL;
    if (revive(data, NULL))
        call(data, DRT_CALL_FITS, rows, count * sizeof *rows, "b", &result, NULL);
    return !result || g_variant_get_boolean(result);
}

static gboolean start(void *data, const uint32_t *rows, uint32_t count, GError **error)
{
    Isolated *self = data;
    self->started_count = count;
    return revive(self, error) &&
           call(self, DRT_CALL_START, rows, count * sizeof *rows, NULL, NULL, error);
}

static gboolean collect(void *data, DrtSampleFunc take, void *take_data, GError **error)
{
    Isolated *self = data;
    g_autoptr(GVariant) samples = NULL;
    const gboolean is_collected =
        call(self, DRT_CALL_COLLECT, NULL, 0, "a" DRT_SAMPLE_TYPE, &samples, error);
    for (size_t i = 0; samples && i < g_variant_n_children(samples); i++) {
        int64_t start_ns = 0, end_ns = 0;
        g_autoptr(GVariant) array = NULL;
        g_variant_get_child(samples, i, "(xx@ad)", &start_ns, &end_ns, &array);
        const double *values = get_values(array, self->started_count);
        if (values)
            take(start_ns, end_ns, values, take_data);
    }
    return is_collected;
}

static void stop(void *data)
{
    call(data, DRT_CALL_STOP, NULL, 0, NULL, NULL, NULL);
}

static void read_rows(Isolated *self)
{
    const size_t count = g_variant_n_children(self->table);
    self->rows = g_new(Row, count);
    for (size_t i = 0; i < count; i++) {
        DrtSourceCounter *row = &self->rows[i].counter;
        g_variant_get_child(self->table, i, "(&sm&sm&sm&suuub)", &row->id, &row->name, &row->group,
                            &row->description, &row->unit, &row->flags, &row->reading,
                            &self->rows[i].is_offered);
    }
}

void *drt_isolated_source_open(const DrtSource *source, const DrtGpu *gpu, pid_t pid,
                               const DrtSource **stand_in, GError **error)
{
    Isolated *self = g_new0(Isolated, 1);
    self->stand_in = *source;
    self->stand_in.close = close_source;
    self->stand_in.offers = source->offers ? offers : NULL;
    self->stand_in.read = source->read ? read_source : NULL;
    if (source->batch) {
        self->batch =
            (DrtBatchSource){source->batch->id_prefix, get_table, fits, start, collect, stop};
        self->stand_in.batch = &self->batch;
    }
    self->opening.device.vendor_id = gpu->vendor_id;
    self->opening.device.device_id = gpu->device_id;
    self->opening.device.address = gpu->address;
    self->opening.pid = pid;
    self->delay_us = FIRST_DELAY_US;

    if (!start_host(self, error)) {
        close_source(self);
        return NULL;
    }
    read_rows(self);
    *stand_in = &self->stand_in;
    return self;
}

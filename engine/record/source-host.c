#include "engine/record/source-host.h"

#include "engine/record/backends.h"
#include "engine/record/source-calls.h"
#include "engine/session/language.h"

#include <math.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    const DrtSource *source;
    DrtGpu *gpu;
    void *state;
    uint32_t started_count;
    GVariantBuilder samples;
} Host;

static char *dup_valid(const char *text)
{
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

static GVariant *open_source(Host *self, const DrtOpenCall *call, GError **error)
{
    const DrtSource *source = self->source;
    self->gpu = drt_gpu_find(drt_backends_get()->root, &call->device);
    self->state = source->open(self->gpu, call->pid, error);
    if (!self->state)
        return NULL;

    const DrtSourceTable table =
        source->batch ? source->batch->get_table(self->state) : source->table;
    GVariantBuilder rows;
    g_variant_builder_init(&rows, G_VARIANT_TYPE("a" DRT_ROW_TYPE));
    for (uint32_t i = 0; i < table.count; i++) {
        const DrtSourceCounter *row = drt_source_table_get(&table, i);
        g_autofree char *name = dup_valid(row->name);
        g_autofree char *description = dup_valid(row->description);
        g_variant_builder_add(&rows, DRT_ROW_TYPE, row->id, name, row->group, description,
                              row->unit, row->flags, row->reading,
                              source->offers && source->offers(self->state, i));
    }
    return g_variant_builder_end(&rows);
}

static GVariant *wrap_values(const double *values, uint32_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, values, count, sizeof *values);
}

static GVariant *read_source(const Host *self, const gboolean *wanted, GError **error)
{
    const uint32_t count = self->source->table.count;
    g_autofree double *values = g_new(double, count);
    for (uint32_t row = 0; row < count; row++)
        values[row] = NAN;
    self->source->read(self->state, wanted, values, error);
    return wrap_values(values, count);
}

static void take_sample(int64_t start_ns, int64_t end_ns, const double *values, void *data)
{
    Host *self = data;
    g_variant_builder_add(&self->samples, "(xx@ad)", start_ns, end_ns,
                          wrap_values(values, self->started_count));
}

/* NULL if the call has no result. */
static GVariant *obey(Host *self, DrtSourceCall call, const void *argument, size_t size_bytes,
                      GError **error)
{
    const DrtBatchSource *batch = self->source->batch;
    const uint32_t row_count = size_bytes / sizeof(uint32_t);
    switch (call) {
    case DRT_CALL_OPEN:
        return open_source(self, argument, error);
    case DRT_CALL_READ:
        return read_source(self, argument, error);
    case DRT_CALL_FITS:
        return g_variant_new_boolean(batch->fits(self->state, argument, row_count));
    case DRT_CALL_START:
        self->started_count = row_count;
        batch->start(self->state, argument, row_count, error);
        return NULL;
    case DRT_CALL_COLLECT:
        g_variant_builder_init(&self->samples, G_VARIANT_TYPE("a" DRT_SAMPLE_TYPE));
        batch->collect(self->state, take_sample, self, error);
        return g_variant_builder_end(&self->samples);
    case DRT_CALL_STOP:
        batch->stop(self->state);
        return NULL;
    case DRT_CALL_CLOSE:
        self->source->close(self->state);
        return NULL;
    }
    return NULL;
}

static gboolean answer_one(Host *self, GIOStream *peer)
{
    g_autoptr(GVariant) message = drt_source_receive(peer, DRT_CALL_TYPE, NULL);
    if (!message)
        return FALSE;
    uint32_t call = 0;
    g_autoptr(GVariant) bytes = NULL;
    g_variant_get(message, "(u@ay)", &call, &bytes);
    const size_t size_bytes = g_variant_get_size(bytes);
    g_autofree void *aligned = g_memdup2(g_variant_get_data(bytes), size_bytes);

    g_autoptr(GError) error = NULL;
    GVariant *result = obey(self, call, aligned, size_bytes, &error);
    g_autofree char *fault = dup_valid(error ? error->message : NULL);
    return drt_source_send(
        peer, g_variant_new(DRT_ANSWER_TYPE, fault, result ? result : g_variant_new("()")), NULL);
}

void drt_source_host_run_if_asked(char **argv)
{
    if (!argv[0] || g_strcmp0(argv[1], DRT_SOURCE_HOST_OPTION) != 0)
        return;
    const DrtSource *const *source = drt_backends_get()->sources;
    while (*source && g_strcmp0((*source)->name, argv[2]) != 0)
        source++;
    g_autoptr(GSocketConnection) peer = *source ? drt_source_connect(STDIN_FILENO, NULL) : NULL;
    if (!peer)
        return;

    prctl(PR_SET_NAME, "drawtime-source");
    DRT_IN_ENGLISH(NULL);
    Host self = {*source};
    while (answer_one(&self, G_IO_STREAM(peer)))
        continue;
    /* Not through the library's own handlers, which may wait for its threads. */
    _exit(EXIT_SUCCESS);
}

#include "config.h"

#include "engine/record/sampler.h"

#include "engine/record/backends.h"
#include "engine/session/language.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define COLLECT_INTERVAL_NS INT64_C(100000000)
#define RESTART_INTERVAL_NS INT64_C(1000000000)
/* A level that was read this many periods after the one before does not stand for all that time. */
#define MAX_LEVEL_PERIODS 3
#define STUCK_AFTER_NS INT64_C(2000000000)

struct DrtSampler {
    const DrtSource *batch;
    DrtStreamMessage device;
    pid_t pid;
    DrtGpu *gpu; /* these two are the thread's */
    DrtSourceSet *set;

    GMutex lock;
    GCond changed;
    GStrv ids; /* a choice that the thread has not yet taken */
    gboolean is_stopping;
    DrtSamplerNews news;

    /* A stuck thread cannot speak, so the owner tells this gap if the call takes too long. */
    DrtSampleGap call; /* without a source between calls */
    int64_t stuck_at_ns;
    gboolean is_stuck;
};

/* The thread's state for one source. */
typedef struct {
    DrtSampler *sampler;
    DrtOpenSource *open;
    int64_t due_ns;
    int64_t read_ns;  /* the end of the latest sample or reading; 0 before the first */
    double *totals;   /* a polled source's latest reading */
    GArray *started;  /* a batch source's rows, while it runs; else NULL */
    DrtSampleGap gap; /* with a reason while it lasts */
} Reader;

static int64_t get_time_ns(void)
{
    return g_get_monotonic_time() * 1000;
}

static void clear_gap(gpointer data)
{
    g_clear_pointer(&((DrtSampleGap *)data)->reason, g_free);
}

static void renew_lists(DrtSamplerNews *news)
{
    news->samples = g_array_new(FALSE, FALSE, sizeof(DrtSample));
    news->gaps = g_array_new(FALSE, FALSE, sizeof(DrtSampleGap));
    g_array_set_clear_func(news->gaps, clear_gap);
    news->left_out = g_ptr_array_new_with_free_func(g_free);
}

void drt_sampler_news_clear(DrtSamplerNews *news)
{
    g_array_unref(news->samples);
    g_array_unref(news->gaps);
    g_ptr_array_unref(news->left_out);
}

static void tell_gap(Reader *reader)
{
    DrtSampleGap gap = reader->gap;
    gap.reason = g_strdup(gap.reason);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->sampler->lock);
    g_array_append_val(reader->sampler->news.gaps, gap);
}

static void watch_call(DrtSampler *self, const char *source, int64_t since_ns, int64_t stuck_at_ns)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->call = (DrtSampleGap){source, NULL, since_ns, DRT_UNMEASURED};
    self->stuck_at_ns = stuck_at_ns;
}

/* If its gap was told, the caller gets it to end. */
static void end_call(DrtSampler *self, DrtSampleGap *gap)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->is_stuck && gap) {
        *gap = self->call;
        gap->reason = g_strdup(DRT_SOURCE_STUCK);
    }
    self->call.source = NULL;
    self->is_stuck = FALSE;
}

/* With the lock held. */
static void tell_stuck(DrtSampler *self, const char *reason)
{
    if (!self->call.source || self->is_stuck)
        return;
    DrtSampleGap gap = self->call;
    gap.reason = g_strdup(reason);
    g_array_append_val(self->news.gaps, gap);
    self->is_stuck = TRUE;
}

static int64_t get_gap_start_ns(const Reader *reader)
{
    return reader->read_ns ? reader->read_ns : get_time_ns();
}

/* A batch source keeps its samples meanwhile, so it is late only once the recording has ended. */
static void watch_reader(Reader *reader)
{
    const DrtSource *source = reader->open->source;
    if (!reader->gap.reason)
        watch_call(reader->sampler, _(source->name), get_gap_start_ns(reader),
                   source->batch ? INT64_MAX : get_time_ns() + STUCK_AFTER_NS);
}

static void begin_gap(Reader *reader, const char *reason)
{
    if (reader->gap.reason)
        return;
    reader->gap = (DrtSampleGap){_(reader->open->source->name), g_strdup(reason),
                                 get_gap_start_ns(reader), DRT_UNMEASURED};
    tell_gap(reader);
}

static void end_gap(Reader *reader, int64_t end_ns)
{
    if (!reader->gap.reason)
        return;
    reader->gap.end_ns = MAX(end_ns, reader->gap.start_ns);
    tell_gap(reader);
    clear_gap(&reader->gap);
}

static void tell_sample(Reader *reader, uint32_t row, int64_t start_ns, int64_t end_ns,
                        double value)
{
    const DrtSample sample = {start_ns, end_ns, value, reader->open->counters[row]};
    if (!isfinite(value))
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->sampler->lock);
    g_array_append_val(reader->sampler->news.samples, sample);
}

static int64_t get_level_start_ns(const Reader *reader, int64_t now_ns)
{
    const int64_t period_ns = reader->open->source->period_ns;
    return now_ns - reader->read_ns > MAX_LEVEL_PERIODS * period_ns ? now_ns - period_ns
                                                                    : reader->read_ns;
}

static void tell_reading(Reader *reader, uint32_t row, int64_t now_ns, double value)
{
    const DrtOpenSource *open = reader->open;
    const int64_t elapsed_ns = now_ns - reader->read_ns;
    if (drt_source_table_get(&open->table, row)->reading == DRT_READING_TOTAL) {
        if (value >= reader->totals[row])
            tell_sample(reader, row, reader->read_ns, now_ns,
                        (value - reader->totals[row]) * 1e9 / elapsed_ns);
    } else {
        tell_sample(reader, row, get_level_start_ns(reader, now_ns), now_ns, value);
    }
}

static void poll_source(Reader *reader)
{
    const DrtOpenSource *open = reader->open;
    g_autofree gboolean *wanted = g_new0(gboolean, open->table.count);
    double *values = g_new(double, open->table.count);
    for (uint32_t row = 0; row < open->table.count; row++)
        values[row] = NAN;
    for (guint i = 0; i < open->chosen->len; i++)
        wanted[g_array_index(open->chosen, uint32_t, i)] = TRUE;

    g_autoptr(GError) error = NULL;
    const gboolean is_asleep = open->source->serves && drt_gpu_is_asleep(reader->sampler->gpu);
    watch_reader(reader);
    const gboolean is_read = is_asleep || open->source->read(open->state, wanted, values, &error);
    end_call(reader->sampler, &reader->gap);
    const int64_t now_ns = get_time_ns();
    if (is_read)
        end_gap(reader, get_level_start_ns(reader, now_ns));
    else
        begin_gap(reader, error->message);

    for (uint32_t row = 0; reader->read_ns && row < open->table.count; row++) {
        if (wanted[row])
            tell_reading(reader, row, now_ns, values[row]);
    }
    g_free(reader->totals);
    reader->totals = values;
    reader->read_ns = now_ns;
    reader->due_ns = now_ns + open->source->period_ns;
}

static void take_batch_sample(int64_t start_ns, int64_t end_ns, const double *values, void *data)
{
    Reader *reader = data;
    if (!values) {
        begin_gap(reader, DRT_SOURCE_LOST);
        return;
    }
    end_gap(reader, start_ns);
    for (guint i = 0; i < reader->started->len; i++)
        tell_sample(reader, g_array_index(reader->started, uint32_t, i), start_ns, end_ns,
                    values[i]);
    reader->read_ns = end_ns;
}

static void collect(Reader *reader, gboolean is_last)
{
    const DrtBatchSource *batch = reader->open->source->batch;
    g_autoptr(GError) error = NULL;
    watch_reader(reader);
    const gboolean is_collected =
        batch->collect(reader->open->state, take_batch_sample, reader, &error);
    end_call(reader->sampler, NULL);
    if (!is_collected)
        begin_gap(reader, error->message);
    if (error || is_last) {
        batch->stop(reader->open->state);
        g_clear_pointer(&reader->started, g_array_unref);
    }
}

static void run_batch(Reader *reader)
{
    const DrtOpenSource *open = reader->open;
    if (reader->started) {
        collect(reader, FALSE);
    } else {
        g_autoptr(GError) error = NULL;
        watch_reader(reader);
        if (open->source->batch->start(open->state, (const void *)open->chosen->data,
                                       open->chosen->len, &error))
            reader->started = g_array_copy(open->chosen);
        end_call(reader->sampler, NULL);
        if (!reader->started)
            begin_gap(reader, error->message);
    }
    reader->due_ns = get_time_ns() + (reader->started ? COLLECT_INTERVAL_NS : RESTART_INTERVAL_NS);
}

static gboolean is_started_as_chosen(const Reader *reader)
{
    const GArray *chosen = reader->open->chosen;
    return reader->started->len == chosen->len &&
           memcmp(reader->started->data, chosen->data, chosen->len * sizeof(uint32_t)) == 0;
}

static void apply_choice(DrtSampler *self, Reader *readers, GStrv ids)
{
    GPtrArray *left_out = g_ptr_array_new_with_free_func(g_free);
    drt_source_set_choose(self->set, (const char *const *)ids, left_out);
    g_mutex_lock(&self->lock);
    g_ptr_array_extend_and_steal(self->news.left_out, left_out);
    g_mutex_unlock(&self->lock);

    for (Reader *reader = readers; reader->open; reader++) {
        if (reader->started && !is_started_as_chosen(reader))
            collect(reader, TRUE);
        if (reader->open->chosen->len == 0) {
            end_gap(reader, get_time_ns());
            reader->read_ns = 0;
        }
    }
}

/* Returns when the next one is due. */
static int64_t read_those_due(Reader *readers)
{
    int64_t due_ns = get_time_ns() + RESTART_INTERVAL_NS;
    for (Reader *reader = readers; reader->open; reader++) {
        if (reader->open->chosen->len == 0)
            continue;
        if (get_time_ns() >= reader->due_ns)
            (reader->open->source->batch ? run_batch : poll_source)(reader);
        due_ns = MIN(due_ns, reader->due_ns);
    }
    return due_ns;
}

/* FALSE when it is time to stop. */
static gboolean wait_for_choice(DrtSampler *self, int64_t until_ns, GStrv *ids)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->ids && !self->is_stopping &&
           g_cond_wait_until(&self->changed, &self->lock, until_ns / 1000))
        continue;
    *ids = g_steal_pointer(&self->ids);
    return !self->is_stopping;
}

static void sample_until_stopped(DrtSampler *self)
{
    GArray *sources = self->set->sources;
    g_autofree Reader *readers = g_new0(Reader, sources->len + 1);
    for (guint i = 0; i < sources->len; i++)
        readers[i] = (Reader){self, &g_array_index(sources, DrtOpenSource, i)};

    for (;;) {
        g_auto(GStrv) ids = NULL;
        if (!wait_for_choice(self, read_those_due(readers), &ids))
            break;
        if (ids)
            apply_choice(self, readers, ids);
    }

    for (Reader *reader = readers; reader->open; reader++) {
        if (reader->started)
            collect(reader, TRUE);
        clear_gap(&reader->gap);
        g_free(reader->totals);
    }
}

static void clear_sampler(gpointer data)
{
    DrtSampler *self = data;
    drt_source_set_free(self->set);
    drt_gpu_free(self->gpu);
    drt_sampler_news_clear(&self->news);
    g_strfreev(self->ids);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
}

static gpointer run(gpointer data)
{
    DRT_IN_ENGLISH(NULL);
    DrtSampler *self = data;
    self->gpu = drt_gpu_find(drt_backends_get()->root, &self->device);
    watch_call(self, self->batch ? _(self->batch->name) : _("Sensors"), get_time_ns(), INT64_MAX);
    self->set = drt_source_set_open(self->batch, self->gpu, self->pid);
    end_call(self, NULL);
    g_mutex_lock(&self->lock);
    self->news.offer = &self->set->offer;
    g_mutex_unlock(&self->lock);

    sample_until_stopped(self);
    drt_source_set_close(self->set);

    g_mutex_lock(&self->lock);
    self->news.has_ended = TRUE;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
    g_atomic_rc_box_release_full(self, clear_sampler);
    return NULL;
}

DrtSampler *drt_sampler_start(const DrtSource *batch, const DrtStreamMessage *device, pid_t pid)
{
    DrtSampler *self = g_atomic_rc_box_new0(DrtSampler);
    self->batch = batch;
    self->device = *device;
    self->pid = pid;
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    renew_lists(&self->news);
    g_thread_unref(g_thread_new("drt-sampler", run, g_atomic_rc_box_acquire(self)));
    return self;
}

void drt_sampler_choose(DrtSampler *self, const char *const *ids)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_strfreev(self->ids);
    self->ids = g_strdupv((GStrv)ids);
    g_cond_broadcast(&self->changed);
}

DrtSamplerNews drt_sampler_take_news(DrtSampler *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (get_time_ns() >= self->stuck_at_ns)
        tell_stuck(self, DRT_SOURCE_STUCK);
    DrtSamplerNews news = self->news;
    renew_lists(&self->news);
    return news;
}

void drt_sampler_stop(DrtSampler *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->is_stopping = TRUE;
    g_cond_broadcast(&self->changed);
}

void drt_sampler_wait(DrtSampler *self, gint64 until_us)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->news.has_ended && !self->is_stuck &&
           g_cond_wait_until(&self->changed, &self->lock, until_us))
        continue;
    tell_stuck(self, _("It had not answered when the recording ended."));
}

void drt_sampler_free(DrtSampler *self)
{
    drt_sampler_stop(self);
    g_atomic_rc_box_release_full(self, clear_sampler);
}

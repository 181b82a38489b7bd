#include "ui/worker.h"

#include "engine/formats/import.h"

typedef struct {
    const DrtJobType *type;
    gpointer owner;
    gpointer job;
    GError *error;
} Task;

struct DrtWorker {
    char *path;
    DrtWorkerFailed failed;
    gpointer failed_data;
    GThread *thread;
    GCancellable *opening; /* a large log takes a while */
    gboolean holds_on;
    int opened_permille; /* of that; atomic */
    DrtSession *session; /* the thread's while it runs a task; otherwise under the lock */

    GMutex lock; /* guards all below */
    GCond changed;
    GQueue waiting;
    Task *running;
    GQueue finished;
    guint delivery_source;
    gboolean suspended;
    gboolean quitting;
};

static void task_free(gpointer data)
{
    Task *task = data;
    task->type->free(task->job);
    g_clear_error(&task->error);
    g_free(task);
}

static int compare_type(gconstpointer task, gconstpointer type)
{
    return ((const Task *)task)->type != type;
}

gboolean drt_worker_is_busy(DrtWorker *self)
{
    g_mutex_lock(&self->lock);
    gboolean busy = self->waiting.length > 0 || self->running || self->finished.length > 0;
    g_mutex_unlock(&self->lock);
    return busy;
}

static int compare_owner(gconstpointer task, gconstpointer owner)
{
    return ((const Task *)task)->owner != owner;
}

gboolean drt_worker_is_busy_for(DrtWorker *self, gconstpointer owner)
{
    g_mutex_lock(&self->lock);
    gboolean busy = g_queue_find_custom(&self->waiting, owner, compare_owner) ||
                    (self->running && self->running->owner == owner) ||
                    g_queue_find_custom(&self->finished, owner, compare_owner);
    g_mutex_unlock(&self->lock);
    return busy;
}

/* One task a call, and nothing is touched after its callback, which may free the worker. */
static gboolean deliver(gpointer data)
{
    DrtWorker *self = data;
    g_mutex_lock(&self->lock);
    Task *task = g_queue_pop_head(&self->finished);
    gboolean more = !g_queue_is_empty(&self->finished);
    if (!more)
        self->delivery_source = 0;
    g_mutex_unlock(&self->lock);

    if (task->error)
        self->failed(self->failed_data, task->error);
    else
        task->type->done(task->owner, task->job);
    task_free(task);
    return more;
}

static void note_opened(double fraction, void *self)
{
    g_atomic_int_set(&((DrtWorker *)self)->opened_permille, (int)(fraction * 1000));
}

double drt_worker_get_opened_share(DrtWorker *self)
{
    return g_atomic_int_get(&self->opened_permille) / 1000.0;
}

static gpointer work(gpointer data)
{
    DrtWorker *self = data;
    g_mutex_lock(&self->lock);
    while (!self->quitting) {
        Task *task = self->suspended ? NULL : g_queue_pop_head(&self->waiting);
        if (!task) {
            g_cond_wait(&self->changed, &self->lock);
            continue;
        }
        self->running = task;
        g_mutex_unlock(&self->lock);

        if (!self->session)
            self->session = drt_open_any_full(self->path, &(DrtImportOptions){note_opened, self},
                                              self->opening, &task->error);
        if (self->session && self->holds_on)
            drt_session_hold_on(self->session);
        if (self->session)
            task->type->run(task->job, self->session, &task->error);

        g_mutex_lock(&self->lock);
        self->running = NULL;
        g_queue_push_tail(&self->finished, task);
        if (!self->delivery_source)
            self->delivery_source = g_idle_add_full(G_PRIORITY_DEFAULT, deliver, self, NULL);
        g_cond_broadcast(&self->changed);
    }
    g_mutex_unlock(&self->lock);
    return NULL;
}

DrtWorker *drt_worker_new(const char *path, gboolean holds_on, DrtWorkerFailed failed,
                          gpointer data)
{
    DrtWorker *self = g_new0(DrtWorker, 1);
    self->path = g_strdup(path);
    self->holds_on = holds_on;
    self->failed = failed;
    self->failed_data = data;
    self->opening = g_cancellable_new();
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    self->thread = g_thread_new("session-reader", work, self);
    return self;
}

void drt_worker_free(DrtWorker *self)
{
    g_mutex_lock(&self->lock);
    self->quitting = TRUE;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
    g_cancellable_cancel(self->opening);
    g_thread_join(self->thread);
    g_object_unref(self->opening);

    g_clear_handle_id(&self->delivery_source, g_source_remove);
    g_queue_clear_full(&self->waiting, task_free);
    g_queue_clear_full(&self->finished, task_free);
    g_clear_pointer(&self->session, drt_session_free);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
    g_free(self->path);
    g_free(self);
}

void drt_worker_submit(DrtWorker *self, const DrtJobType *type, gpointer owner, gpointer job)
{
    Task *task = g_new(Task, 1);
    *task = (Task){type, owner, job};

    g_mutex_lock(&self->lock);
    GList *link = g_queue_find_custom(&self->waiting, type, compare_type);
    Task *replaced = link ? link->data : NULL;
    if (link)
        link->data = task;
    else
        g_queue_push_tail(&self->waiting, task);
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);

    if (replaced)
        task_free(replaced);
}

void drt_worker_suspend(DrtWorker *self)
{
    g_mutex_lock(&self->lock);
    self->suspended = TRUE;
    while (self->running)
        g_cond_wait(&self->changed, &self->lock);
    g_clear_pointer(&self->session, drt_session_free);
    g_mutex_unlock(&self->lock);
}

void drt_worker_resume(DrtWorker *self)
{
    g_mutex_lock(&self->lock);
    self->suspended = FALSE;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
}

/* DrtDiscovery: a list of running programs that a thread keeps up to date. */
#include "engine/record/discovery.h"
#include "engine/record/gpu-users.h"
#include "engine/record/mailbox.h"
#include "engine/record/sockets.h"

#include <math.h>

/* Looking for sockets wakes nobody. Asking does, and going through every process's files is slow.
 */
#define LOOK_INTERVAL_US (400 * G_TIME_SPAN_MILLISECOND)
#define ASK_INTERVAL_US (2 * G_TIME_SPAN_SECOND)
#define SEARCH_TIME_SHARE 50
#define MAX_SEARCH_INTERVAL_US (15 * G_TIME_SPAN_SECOND)

/* Shared with the thread, which may outlast its owner. */
typedef struct {
    GMutex lock;
    GCond dropped;
    GSource *source; /* made ready when there is a new list; NULL once the owner has gone */
    GPtrArray *programs;
    GError *error;

    DrtListFunc list; /* for lists from elsewhere */
    gpointer list_data;
    GDestroyNotify free_list_data;
    GCancellable *cancellable;
} Watch;

struct _DrtDiscovery {
    GObject parent;
    Watch *watch;
    GPtrArray *programs;
    GError *error;
};

G_DEFINE_FINAL_TYPE(DrtDiscovery, drt_discovery, G_TYPE_OBJECT)

static guint changed_signal;

static void clear_watch(gpointer data)
{
    Watch *watch = data;
    g_mutex_clear(&watch->lock);
    g_cond_clear(&watch->dropped);
    g_clear_pointer(&watch->programs, g_ptr_array_unref);
    g_clear_error(&watch->error);
    g_object_unref(watch->cancellable);
}

static gboolean is_same_program(const DrtRunningProgram *a, const DrtRunningProgram *b)
{
    return a->pid == b->pid && a->has_agent == b->has_agent && a->presents == b->presents &&
           a->is_recorded == b->is_recorded && g_str_equal(a->name, b->name) &&
           g_str_equal(a->api, b->api) && g_str_equal(a->device, b->device) &&
           g_strcmp0(a->problem, b->problem) == 0 &&
           (a->frames_per_s == b->frames_per_s ||
            (isnan(a->frames_per_s) && isnan(b->frames_per_s)));
}

static gboolean is_same_list(const GPtrArray *a, const GPtrArray *b)
{
    gboolean is_same = a->len == b->len;
    for (guint i = 0; is_same && i < a->len; i++)
        is_same = is_same_program(a->pdata[i], b->pdata[i]);
    return is_same;
}

/* Takes the list, if there is one, and waits for the next look. FALSE once the owner has gone. */
static gboolean hand_over(Watch *watch, GPtrArray *programs)
{
    g_mutex_lock(&watch->lock);
    if (programs) {
        g_clear_pointer(&watch->programs, g_ptr_array_unref);
        watch->programs = programs;
    }
    if (programs && watch->source)
        g_source_set_ready_time(watch->source, 0);
    if (watch->source)
        g_cond_wait_until(&watch->dropped, &watch->lock, g_get_monotonic_time() + LOOK_INTERVAL_US);
    const gboolean has_owner = watch->source != NULL;
    g_mutex_unlock(&watch->lock);
    return has_owner;
}

static gpointer keep_watch(gpointer data)
{
    g_autoptr(GArray) uses = NULL;
    g_auto(GStrv) asked = NULL;
    gint64 ask_at_us = 0;
    gint64 search_at_us = 0;
    GPtrArray *programs = NULL;
    do {
        const gint64 now_us = g_get_monotonic_time();
        g_auto(GStrv) sockets = drt_list_agent_sockets();
        programs = NULL;
        if (now_us < ask_at_us &&
            g_strv_equal((const char *const *)sockets, (const char *const *)asked))
            continue;
        if (!uses || now_us >= search_at_us) {
            g_clear_pointer(&uses, g_array_unref);
            uses = drt_find_gpu_uses(0);
            search_at_us = now_us + MIN((g_get_monotonic_time() - now_us) * SEARCH_TIME_SHARE,
                                        MAX_SEARCH_INTERVAL_US);
        }
        programs = drt_list_running_programs(sockets, uses);
        ask_at_us = now_us + ASK_INTERVAL_US;
        g_strfreev(asked);
        asked = g_steal_pointer(&sockets);
    } while (hand_over(data, programs));
    g_atomic_rc_box_release_full(data, clear_watch);
    return NULL;
}

static gpointer keep_asking(gpointer data)
{
    Watch *watch = data;
    GError *error = NULL;
    for (GPtrArray *programs;
         (programs = watch->list(watch->list_data, watch->cancellable, &error));) {
        if (!hand_over(watch, programs) || !hand_over(watch, NULL))
            break;
    }
    watch->free_list_data(watch->list_data);
    if (error) {
        g_mutex_lock(&watch->lock);
        watch->error = error;
        g_mutex_unlock(&watch->lock);
        hand_over(watch, g_ptr_array_new());
    }
    g_atomic_rc_box_release_full(watch, clear_watch);
    return NULL;
}

static gboolean on_news(gpointer data)
{
    /* A handler may drop the last reference. */
    g_autoptr(DrtDiscovery) self = g_object_ref(data);
    g_mutex_lock(&self->watch->lock);
    g_source_set_ready_time(self->watch->source, -1);
    g_autoptr(GPtrArray) programs = g_steal_pointer(&self->watch->programs);
    if (programs && programs->len == 0 && self->watch->error)
        self->error = g_steal_pointer(&self->watch->error);
    g_mutex_unlock(&self->watch->lock);

    if (programs && (self->error || !self->programs || !is_same_list(programs, self->programs))) {
        g_clear_pointer(&self->programs, g_ptr_array_unref);
        self->programs = g_steal_pointer(&programs);
        g_signal_emit(self, changed_signal, 0);
    }
    return G_SOURCE_CONTINUE;
}

static void drt_discovery_finalize(GObject *object)
{
    DrtDiscovery *self = DRT_DISCOVERY(object);
    g_mutex_lock(&self->watch->lock);
    g_autoptr(GSource) source = g_steal_pointer(&self->watch->source);
    g_cond_signal(&self->watch->dropped);
    g_mutex_unlock(&self->watch->lock);
    g_source_destroy(source);
    g_cancellable_cancel(self->watch->cancellable);
    g_clear_error(&self->error);
    g_atomic_rc_box_release_full(self->watch, clear_watch);
    g_clear_pointer(&self->programs, g_ptr_array_unref);
    G_OBJECT_CLASS(drt_discovery_parent_class)->finalize(object);
}

static void drt_discovery_class_init(DrtDiscoveryClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_discovery_finalize;
    changed_signal = g_signal_new("changed", DRT_TYPE_DISCOVERY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void drt_discovery_init(DrtDiscovery *self)
{
    self->watch = g_atomic_rc_box_new0(Watch);
    g_mutex_init(&self->watch->lock);
    g_cond_init(&self->watch->dropped);
    self->watch->source = drt_news_source_new(on_news, self);
    self->watch->cancellable = g_cancellable_new();
}

static DrtDiscovery *start(DrtDiscovery *self, GThreadFunc run)
{
    g_thread_unref(g_thread_new("drt-discovery", run, g_atomic_rc_box_acquire(self->watch)));
    return self;
}

DrtDiscovery *drt_discovery_new(void)
{
    return start(g_object_new(DRT_TYPE_DISCOVERY, NULL), keep_watch);
}

DrtDiscovery *drt_discovery_new_for(DrtListFunc list, gpointer data, GDestroyNotify free_data)
{
    DrtDiscovery *self = g_object_new(DRT_TYPE_DISCOVERY, NULL);
    self->watch->list = list;
    self->watch->list_data = data;
    self->watch->free_list_data = free_data;
    return start(self, keep_asking);
}

const GError *drt_discovery_get_error(DrtDiscovery *self)
{
    return self->error;
}

GPtrArray *drt_discovery_get_programs(DrtDiscovery *self)
{
    return self->programs;
}

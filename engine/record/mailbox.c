#include "config.h"

#include "engine/record/mailbox.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/eventfd.h>
#include <unistd.h>

DrtMailbox *drt_mailbox_new(GError **error)
{
    int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wake_fd < 0) {
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("Cannot start the recorder: %s. Close some programs and try again."),
                    g_strerror(errno));
        return NULL;
    }

    DrtMailbox *self = g_atomic_rc_box_new0(DrtMailbox);
    g_mutex_init(&self->lock);
    g_cond_init(&self->finished);
    self->wake_fd = wake_fd;
    self->status.mode = DRT_SETTING_UNSET;
    self->output = g_string_new(NULL);
    self->notes = g_ptr_array_new_with_free_func(g_free);
    return self;
}

DrtMailbox *drt_mailbox_ref(DrtMailbox *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data)
{
    DrtMailbox *self = data;
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->finished);
    close(self->wake_fd);
    g_free(self->requests.counters);
    g_clear_pointer(&self->requests.marks, g_ptr_array_unref);
    g_clear_pointer(&self->launch, drt_launch_free);
    g_clear_error(&self->error);
    g_string_free(self->output, TRUE);
    g_ptr_array_unref(self->notes);
}

void drt_mailbox_unref(DrtMailbox *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

void drt_mailbox_unlock_and_wake(DrtMailbox *self)
{
    g_mutex_unlock(&self->lock);
    eventfd_write(self->wake_fd, 1);
}

DrtRequests drt_mailbox_take_requests(DrtMailbox *self)
{
    eventfd_t wakes = 0;
    eventfd_read(self->wake_fd, &wakes);
    g_mutex_lock(&self->lock);
    DrtRequests requests = self->requests;
    self->requests = (DrtRequests){0};
    g_mutex_unlock(&self->lock);
    return requests;
}

gboolean drt_mailbox_publish(DrtMailbox *self, const DrtRecorderStatus *status, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->status = *status;
    if (status->state == DRT_RECORDER_FINISHED) {
        if (*error && !self->error)
            self->error = g_steal_pointer(error);
        g_cond_signal(&self->finished);
    }
    if (self->source)
        g_source_set_ready_time(self->source, 0);
    return self->source != NULL;
}

static gboolean dispatch(GSource *source, GSourceFunc callback, gpointer data)
{
    return callback(data);
}

GSource *drt_news_source_new(GSourceFunc on_news, gpointer data)
{
    static GSourceFuncs functions = {.dispatch = dispatch};
    GSource *source = g_source_new(&functions, sizeof(GSource));
    g_source_set_callback(source, on_news, data, NULL);
    g_source_attach(source, g_main_context_get_thread_default());
    return source;
}

void drt_append_recent_output(GString *output, const char *text)
{
    g_string_append(output, text);
    if (output->len > 2 * DRT_RECENT_OUTPUT_BYTES) {
        const char *kept =
            g_utf8_find_next_char(output->str + output->len - DRT_RECENT_OUTPUT_BYTES, NULL);
        g_string_erase(output, 0, kept - output->str);
    }
}

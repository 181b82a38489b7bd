#include "ui/progress.h"

#define STEPS 1000
#define INTERVAL_MS 100

typedef struct {
    GtkProgressBar *bar; /* weak */
    int steps;           /* atomic */
} Progress;

void drt_progress_note(double fraction, void *progress)
{
    g_atomic_int_set(&((Progress *)progress)->steps, (int)(fraction * STEPS));
}

static gboolean show(gpointer data)
{
    Progress *self = data;
    if (self->bar && gtk_widget_is_visible(GTK_WIDGET(self->bar))) {
        const int steps = g_atomic_int_get(&self->steps);
        if (steps > 0)
            gtk_progress_bar_set_fraction(self->bar, (double)steps / STEPS);
        else
            gtk_progress_bar_pulse(self->bar);
        return G_SOURCE_CONTINUE;
    }
    g_clear_weak_pointer(&self->bar);
    g_atomic_rc_box_release(self);
    return G_SOURCE_REMOVE;
}

gpointer drt_progress_begin(GtkProgressBar *bar)
{
    Progress *self = g_atomic_rc_box_new0(Progress);
    g_set_weak_pointer(&self->bar, bar);
    gtk_progress_bar_set_fraction(bar, 0);
    gtk_widget_set_visible(GTK_WIDGET(bar), TRUE);
    g_timeout_add(INTERVAL_MS, show, g_atomic_rc_box_acquire(self));
    return self;
}

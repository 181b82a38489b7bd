#include "ui/icon-guard.h"

#include <gtk/gtk.h>

static GThread *main_thread;
static void (*real_dispose)(GObject *icon);

/* An object that gains a reference in its dispose lives on. */
static void dispose(GObject *icon)
{
    if (g_thread_self() == main_thread)
        real_dispose(icon);
    else
        g_idle_add_once(g_object_unref, g_object_ref(icon));
}

void drt_guard_icons(void)
{
    if (main_thread)
        return;
    main_thread = g_thread_self();
    GObjectClass *klass = g_type_class_ref(GTK_TYPE_ICON_PAINTABLE);
    real_dispose = klass->dispose;
    klass->dispose = dispose;
}

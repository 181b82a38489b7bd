/* A private display for tests of widgets, with a real pointer and keyboard. Main thread. */
#pragma once

#include "tests/support/support.h"

#include <gtk/gtk.h>

/* In place of g_test_init() and gtk_init(). Warnings are fatal. */
void desktop_init(int *argc, char ***argv);

/* Returns once the widget's window has been laid out and drawn anew. */
void wait_for_redraw(gpointer widget);

/* Runs xdotool's commands, separated by spaces, with the pointer first moved to a point of the
 * widget. What they cause may come later: wait for it. */
G_GNUC_PRINTF(4, 5) void input_at(gpointer widget, double x, double y, const char *format, ...);
void click(gpointer widget);

/* How the widget looks now, on a clear background. */
cairo_surface_t *render_widget(gpointer widget);
guint32 get_pixel(cairo_surface_t *image, int x, int y);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_surface_t, cairo_surface_destroy)

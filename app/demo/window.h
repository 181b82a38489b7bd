/* The demo's X11 window and its events.
 *
 * One thread at a time. */
#pragma once

#include "app/demo/kit/kit.h"

#include <xcb/xcb.h>

typedef struct {
    xcb_connection_t *connection;
    xcb_screen_t *screen;
    xcb_window_t id;
    xcb_atom_t delete_atom;
    VkExtent2D extent;
    bool resized; /* the caller clears it */
    bool closed;
} DemoWindow;

/* The instance extensions that a window needs, ended by NULL. */
extern const char *const window_extensions[];

/* False if there is no display. */
bool window_connect(DemoWindow *window);
void window_disconnect(DemoWindow *window);

/* Shows the window. Gives no surface, and shows nothing, if the device cannot present there. */
VkSurfaceKHR window_show(DemoWindow *window, const Kit *kit, const char *title, VkExtent2D extent);

/* Handles the events that are waiting. Escape closes the window. */
void window_poll(DemoWindow *window);

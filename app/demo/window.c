#include "app/demo/window.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_xcb.h>

#define KEYSYM_ESCAPE 0xff1b
#define SENT_BY_CLIENT 0x80

const char *const window_extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME,
                                         VK_KHR_XCB_SURFACE_EXTENSION_NAME, NULL};

bool window_connect(DemoWindow *window)
{
    int screen_number = 0;
    *window = (DemoWindow){.connection = xcb_connect(NULL, &screen_number)};
    if (xcb_connection_has_error(window->connection)) {
        window_disconnect(window);
        return false;
    }
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(window->connection));
    for (int i = 0; i < screen_number; i++)
        xcb_screen_next(&screens);
    window->screen = screens.data;
    return true;
}

void window_disconnect(DemoWindow *window)
{
    g_clear_pointer(&window->connection, xcb_disconnect);
}

static xcb_atom_t get_atom(const DemoWindow *window, const char *name)
{
    g_autofree xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(
        window->connection, xcb_intern_atom(window->connection, false, strlen(name), name), NULL);
    return reply ? reply->atom : XCB_ATOM_NONE;
}

static void set_property(const DemoWindow *window, const char *name, xcb_atom_t type, uint8_t bits,
                         uint32_t count, const void *data)
{
    xcb_change_property(window->connection, XCB_PROP_MODE_REPLACE, window->id,
                        get_atom(window, name), type, bits, count, data);
}

VkSurfaceKHR window_show(DemoWindow *window, const Kit *kit, const char *title, VkExtent2D extent)
{
    if (!vkGetPhysicalDeviceXcbPresentationSupportKHR(kit->physical_device, kit->queues[0].family,
                                                      window->connection,
                                                      window->screen->root_visual))
        return VK_NULL_HANDLE;

    const uint32_t values[] = {window->screen->black_pixel,
                               XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_STRUCTURE_NOTIFY};
    window->id = xcb_generate_id(window->connection);
    window->extent = extent;
    xcb_create_window(window->connection, XCB_COPY_FROM_PARENT, window->id, window->screen->root, 0,
                      0, extent.width, extent.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      window->screen->root_visual, XCB_CW_BACK_PIXEL | XCB_CW_EVENT_MASK, values);

    static const char class[] = "drawtime-demo\0Drawtime-demo";
    xcb_atom_t utf8 = get_atom(window, "UTF8_STRING");
    window->delete_atom = get_atom(window, "WM_DELETE_WINDOW");
    set_property(window, "WM_PROTOCOLS", XCB_ATOM_ATOM, 32, 1, &window->delete_atom);
    set_property(window, "WM_CLASS", XCB_ATOM_STRING, 8, sizeof class, class);
    set_property(window, "WM_NAME", utf8, 8, strlen(title), title);
    set_property(window, "_NET_WM_NAME", utf8, 8, strlen(title), title);
    xcb_map_window(window->connection, window->id);
    xcb_flush(window->connection);

    VkXcbSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
        .connection = window->connection,
        .window = window->id,
    };
    VkSurfaceKHR surface;
    KIT_CHECK(vkCreateXcbSurfaceKHR(kit->instance, &info, NULL, &surface));
    return surface;
}

static bool is_escape(const DemoWindow *window, xcb_keycode_t key)
{
    g_autofree xcb_get_keyboard_mapping_reply_t *mapping = xcb_get_keyboard_mapping_reply(
        window->connection, xcb_get_keyboard_mapping(window->connection, key, 1), NULL);
    return mapping && xcb_get_keyboard_mapping_keysyms_length(mapping) > 0 &&
           xcb_get_keyboard_mapping_keysyms(mapping)[0] == KEYSYM_ESCAPE;
}

static void handle_event(DemoWindow *window, const xcb_generic_event_t *event)
{
    switch (event->response_type & ~SENT_BY_CLIENT) {
    case XCB_KEY_PRESS:
        window->closed |= is_escape(window, ((const xcb_key_press_event_t *)event)->detail);
        break;
    case XCB_CLIENT_MESSAGE:
        window->closed |=
            ((const xcb_client_message_event_t *)event)->data.data32[0] == window->delete_atom;
        break;
    case XCB_DESTROY_NOTIFY:
        window->closed = true;
        break;
    case XCB_CONFIGURE_NOTIFY: {
        const xcb_configure_notify_event_t *change = (const xcb_configure_notify_event_t *)event;
        window->resized |=
            change->width != window->extent.width || change->height != window->extent.height;
        window->extent = (VkExtent2D){change->width, change->height};
        break;
    }
    default:
        break;
    }
}

void window_poll(DemoWindow *window)
{
    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(window->connection)); free(event))
        handle_event(window, event);
    window->closed |= xcb_connection_has_error(window->connection) != 0;
}

/* A module that gives headless Weston the pointer and the keyboard that it lacks: those of the X
 * server in DISPLAY, which xdotool drives. Nothing is shown there. */
#include <libweston/libweston.h>
#include <linux/input-event-codes.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>

/* libweston 10 exports these for its back ends, but installs no header of them. */
void weston_seat_init(struct weston_seat *seat, struct weston_compositor *compositor,
                      const char *name);
void weston_seat_init_pointer(struct weston_seat *seat);
int weston_seat_init_keyboard(struct weston_seat *seat, struct xkb_keymap *keymap);
void notify_motion_absolute(struct weston_seat *seat, const struct timespec *time, double x,
                            double y);
void notify_button(struct weston_seat *seat, const struct timespec *time, int32_t button,
                   enum wl_pointer_button_state state);
void notify_axis(struct weston_seat *seat, const struct timespec *time,
                 struct weston_pointer_axis_event *event);
void notify_pointer_frame(struct weston_seat *seat);
void notify_key(struct weston_seat *seat, const struct timespec *time, uint32_t key,
                enum wl_keyboard_key_state state, enum weston_key_state_update update);

WL_EXPORT int wet_module_init(struct weston_compositor *compositor, int *argc, char **argv);

enum {
    X_KEYCODE_OFFSET = 8,
    WHEEL_STEP = 10
};

static struct weston_seat the_seat;

/* X numbers the buttons from 1 to 3; 4 to 7 are the wheel's steps up, down, left and right. */
static void forward_button(const struct timespec *time, int button, bool is_pressed)
{
    static const int32_t codes[] = {BTN_LEFT, BTN_MIDDLE, BTN_RIGHT};
    if (button <= 3) {
        notify_button(&the_seat, time, codes[button - 1], is_pressed);
    } else if (is_pressed) {
        const int steps = button % 2 ? 1 : -1;
        struct weston_pointer_axis_event event = {button <= 5 ? WL_POINTER_AXIS_VERTICAL_SCROLL
                                                              : WL_POINTER_AXIS_HORIZONTAL_SCROLL,
                                                  steps * WHEEL_STEP, true, steps};
        notify_axis(&the_seat, time, &event);
    }
}

/* Events of keys, buttons and motion have one layout. */
static void forward(const xcb_key_press_event_t *event)
{
    const struct timespec time = {event->time / 1000, event->time % 1000 * 1000000L};
    const int type = event->response_type;
    if (type == XCB_KEY_PRESS || type == XCB_KEY_RELEASE) {
        notify_key(&the_seat, &time, event->detail - X_KEYCODE_OFFSET, type == XCB_KEY_PRESS,
                   STATE_UPDATE_AUTOMATIC);
    } else if (type == XCB_BUTTON_PRESS || type == XCB_BUTTON_RELEASE) {
        forward_button(&time, event->detail, type == XCB_BUTTON_PRESS);
        notify_pointer_frame(&the_seat);
    } else if (type == XCB_MOTION_NOTIFY) {
        notify_motion_absolute(&the_seat, &time, event->root_x, event->root_y);
        notify_pointer_frame(&the_seat);
    }
}

static int on_input(int fd, uint32_t mask, void *connection)
{
    for (void *event; (event = xcb_poll_for_event(connection)); free(event))
        forward(event);
    return 0;
}

/* Weston refuses a menu that names any but the latest key event, and xdotool releases a key sooner
 * than a busy window can ask. */
static void allow_menus(void *unused, enum wl_protocol_logger_type direction,
                        const struct wl_protocol_logger_message *message)
{
    if (strcmp(wl_resource_get_class(message->resource), "xdg_popup") == 0 &&
        strcmp(message->message->name, "grab") == 0)
        weston_seat_get_keyboard(&the_seat)->grab_serial = message->arguments[1].u;
}

int wet_module_init(struct weston_compositor *compositor, int *argc, char **argv)
{
    xcb_connection_t *x = xcb_connect(NULL, NULL);
    if (xcb_connection_has_error(x))
        return -1;

    /* Grabbed, so that the windows of profiled programs take none of it. */
    const xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(x)).data->root;
    const uint16_t events =
        XCB_EVENT_MASK_BUTTON_PRESS | XCB_EVENT_MASK_BUTTON_RELEASE | XCB_EVENT_MASK_POINTER_MOTION;
    const uint8_t mode = XCB_GRAB_MODE_ASYNC;
    xcb_grab_pointer(x, false, root, events, mode, mode, XCB_NONE, XCB_NONE, XCB_CURRENT_TIME);
    free(xcb_grab_keyboard_reply(x, xcb_grab_keyboard(x, false, root, XCB_CURRENT_TIME, mode, mode),
                                 NULL));

    weston_seat_init(&the_seat, compositor, "xdotool");
    weston_seat_init_pointer(&the_seat);
    wl_event_loop_add_fd(wl_display_get_event_loop(compositor->wl_display),
                         xcb_get_file_descriptor(x), WL_EVENT_READABLE, on_input, x);
    wl_display_add_protocol_logger(compositor->wl_display, allow_menus, NULL);
    return weston_seat_init_keyboard(&the_seat, NULL);
}

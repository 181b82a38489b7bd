#include "backends/opengl/xlib.h"

#include "backends/opengl/preload.h"

#include <stddef.h>
#include <stdint.h>

#define ERROR_CODES 256

/* It drops the error if it returns 0. The second byte of `wire` is the code. */
typedef int (*Converter)(void *display, void *event, const uint8_t *wire);

static const int *(*_Atomic add_extension)(void *display);
static void (*_Atomic set_closer)(void *display, int extension, int (*closer)(void *, void *));
static Converter (*_Atomic set_converter)(void *display, int code, Converter converter);
static int (*_Atomic synchronise)(void *display, int discards);

static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static _Thread_local bool is_hiding;
static Converter usual_converters[ERROR_CODES];

void drt_gl_xlib_load(void *library)
{
    DrtGlDlsym find = drt_gl_get_real_dlsym();
    add_extension = find(library, "XAddExtension");
    set_closer = find(library, "XESetCloseDisplay");
    set_converter = find(library, "XESetWireToError");
    synchronise = find(library, "XSync");
    dlerror();
}

void drt_gl_xlib_watch_closing(void *display, int (*handler)(void *display, void *codes))
{
    const int *extension = add_extension && set_closer ? add_extension(display) : NULL;
    if (extension)
        set_closer(display, *extension, handler);
}

static int convert(void *display, void *event, const uint8_t *wire)
{
    return !is_hiding &&
           (!usual_converters[wire[1]] || usual_converters[wire[1]](display, event, wire));
}

/* The handler of errors is the whole process's, and toolkits swap it. Converters are a display's.
 */
bool drt_gl_xlib_hide_errors(void *display)
{
    if (!set_converter || !synchronise)
        return false;
    /* The errors that are on their way are the program's. */
    synchronise(display, false);
    if (atomic_flag_test_and_set(&is_taken))
        return false;
    for (int code = 1; code < ERROR_CODES; code++)
        usual_converters[code] = set_converter(display, code, convert);
    return is_hiding = true;
}

void drt_gl_xlib_show_errors(void *display)
{
    synchronise(display, false);
    is_hiding = false;
    for (int code = 1; code < ERROR_CODES; code++)
        set_converter(display, code, usual_converters[code]);
    atomic_flag_clear(&is_taken);
}

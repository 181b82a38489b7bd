#include "backends/opengl/window-system.h"

#include "backends/opengl/flushes.h"
#include "backends/opengl/preload.h"
#include "backends/opengl/read-back.h"
#include "backends/opengl/xlib.h"
#include "engine/agent/thread.h"
#include "engine/agent/worker.h"

#include <signal.h>

struct DrtGlSystem {
    const char *libraries[2];
    const char *names[4]; /* of the functions below */
    int size_attributes[2];

    void *library;
    void *(*look_up)(const char *name);
    void *(*get_current)(void);
    void (*query)(void *display, uintptr_t drawable, int attribute, uint32_t *value);
    int (*make_current)(void *display, uintptr_t drawable, uintptr_t readable, void *handle);
};

DrtGlSystem drt_gl_glx = {
    {"libGLX.so.0", "libGL.so.1"},
    {"glXGetProcAddressARB", "glXGetCurrentContext", "glXQueryDrawable", "glXMakeContextCurrent"},
    {0x801d, 0x801e}, /* GLX_WIDTH, GLX_HEIGHT */
};

DrtGlSystem drt_gl_egl = {
    {"libEGL.so.1"},
    {"eglGetProcAddress", "eglGetCurrentContext", "eglQuerySurface", "eglMakeCurrent"},
    {0x3057, 0x3056}, /* EGL_WIDTH, EGL_HEIGHT */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static DrtGlContext *contexts;

bool drt_gl_enter_window_call(void)
{
    DrtGlThread *thread = &drt_gl_thread;
    if (thread->is_in_window_call ||
        (!thread->context && thread->current && thread->current->device))
        return false;
    thread->is_in_window_call = true;
    thread->context = NULL;
    return true;
}

void drt_gl_leave_window_call(void)
{
    DrtGlThread *thread = &drt_gl_thread;
    thread->is_in_window_call = false;
    thread->context = thread->current && thread->current->device ? thread->current : NULL;
}

/* The agent's own calls go straight to the system's library, past any overlay or tracer. The
 * loader's lock is never taken inside the agent's, since constructors call OpenGL. */
static bool load(DrtGlSystem *system)
{
    pthread_mutex_lock(&lock);
    bool is_loaded = system->look_up;
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; !is_loaded && i < DRT_COUNT(system->libraries); i++) {
        const char *name = system->libraries[i];
        void *library = name ? drt_gl_open_loaded(name) : NULL;
        void *functions[DRT_COUNT(system->names)];
        is_loaded = library;
        for (size_t j = 0; is_loaded && j < DRT_COUNT(functions); j++)
            is_loaded = (functions[j] = drt_gl_get_real_dlsym()(library, system->names[j]));
        dlerror();
        pthread_mutex_lock(&lock);
        if (is_loaded && !system->look_up) {
            system->library = library;
            system->look_up = functions[0];
            system->get_current = functions[1];
            system->query = functions[2];
            system->make_current = functions[3];
        }
        pthread_mutex_unlock(&lock);
    }
    return is_loaded;
}

/* The child cannot use its parent's contexts, and any that it makes get streams of their own. */
static void handle_fork_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    contexts = NULL;
    drt_gl_thread = (DrtGlThread){0};
    drt_gl_forget_devices();
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, handle_fork_child);
}

/* These three need the lock. */
static DrtGlContext *find(const DrtGlSystem *system, const void *handle)
{
    DrtGlContext *context = contexts;
    while (context &&
           (context->handle != handle || context->system != system || context->is_destroyed))
        context = context->next;
    return context;
}

/* A destroyed context lives on for as long as it is current. */
static void sweep(void)
{
    for (DrtGlContext **link = &contexts; *link;) {
        DrtGlContext *context = *link;
        if (context->is_destroyed && !context->users) {
            *link = context->next;
            drt_gl_context_free(context);
        } else {
            link = &context->next;
        }
    }
}

static DrtGlContext *add(DrtGlSystem *system, void *display, void *handle, void *shared)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    DrtGlContext *context = drt_gl_context_new(find(system, shared));
    if (context) {
        context->system = system;
        context->display = display;
        context->handle = handle;
        context->next = contexts;
        contexts = context;
    }
    return context;
}

void drt_gl_add_context(DrtGlSystem *system, void *display, void *handle, void *shared)
{
    if (!handle)
        return;
    pthread_mutex_lock(&lock);
    /* One that went with its X connection, never having been current. */
    DrtGlContext *old = find(system, handle);
    if (old)
        old->is_destroyed = true;
    sweep();
    add(system, display, handle, shared);
    pthread_mutex_unlock(&lock);
}

/* The thread's context, if it is profiled and no call that went unseen has taken it away. */
static DrtGlContext *get_usable(void)
{
    DrtGlContext *context = drt_gl_thread.current;
    return context && context->device && context->system->get_current() == context->handle ? context
                                                                                           : NULL;
}

static bool is_meant(const DrtGlContext *context, const DrtGlSystem *system, const void *display,
                     const void *handle)
{
    return context->system == system &&
           (handle ? context->handle == handle : context->display == display);
}

static bool hide_errors(const DrtGlContext *context)
{
    return context->system != &drt_gl_glx || drt_gl_xlib_hide_errors(context->display);
}

static void show_errors(const DrtGlContext *context)
{
    if (context->system == &drt_gl_glx)
        drt_gl_xlib_show_errors(context->display);
}

/* With no drawable, since the program's may have gone. An old context or driver refuses that. */
static bool make_current(const DrtGlContext *context, void *handle)
{
    if (!hide_errors(context))
        return false;
    bool is_made = context->system->make_current(context->display, 0, 0, handle);
    show_errors(context);
    return is_made;
}

/* SDL and GLFW release a context before they destroy it, and a release must not wait. So it is
 * made current once more. */
static void drain_released(DrtGlContext *context)
{
    if (!make_current(context, context->handle))
        return;
    drt_gl_drain(context);
    if (!make_current(context, NULL))
        context->system->make_current(context->display, 0, 0, NULL);
}

/* Marks them as destroyed, up to one that is current nowhere and has work to be read. That is
 * returned, with the caller as its user. Needs the lock. */
static DrtGlContext *mark_destroyed(const DrtGlSystem *system, const void *display,
                                    const void *handle, bool may_drain)
{
    for (DrtGlContext *context = contexts; context; context = context->next) {
        if (context->is_destroyed || !is_meant(context, system, display, handle))
            continue;
        context->is_destroyed = true;
        if (may_drain && !context->users && drt_gl_has_unread(context)) {
            context->users++;
            return context;
        }
    }
    return NULL;
}

void drt_gl_destroy_contexts(DrtGlSystem *system, void *display, void *handle)
{
    DrtGlContext *own = get_usable();
    if (own && is_meant(own, system, display, handle))
        drt_gl_drain(own);
    bool may_drain = !drt_gl_thread.current && load(system) && !system->get_current();
    pthread_mutex_lock(&lock);
    for (DrtGlContext *released; (released = mark_destroyed(system, display, handle, may_drain));) {
        pthread_mutex_unlock(&lock);
        drain_released(released);
        pthread_mutex_lock(&lock);
        released->users--;
    }
    sweep();
    pthread_mutex_unlock(&lock);
}

static bool is_destroyed(const DrtGlContext *context)
{
    pthread_mutex_lock(&lock);
    bool result = context->is_destroyed;
    pthread_mutex_unlock(&lock);
    return result;
}

void drt_gl_prepare_switch(DrtGlSystem *system, void *handle, uintptr_t drawable)
{
    DrtGlContext *context = get_usable();
    if (!context || (context->handle == handle && context->surface.drawable == drawable) ||
        (!handle && context->system != system))
        return;
    if (is_destroyed(context))
        drt_gl_drain(context);
    else
        drt_gl_release(context, !handle);
}

static void set_current(DrtGlContext *context)
{
    DrtGlContext *old = drt_gl_thread.current;
    drt_gl_thread.current = context;
    if (context)
        context->users++;
    if (old && !--old->users && old->is_destroyed)
        sweep();
}

/* Then the signal may have interrupted the driver. A thread that always blocks these only loses
 * the times of its last frames. */
static bool may_be_in_signal_handler(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGSEGV, SIGABRT};
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < DRT_COUNT(signals); i++) {
        if (sigismember(&blocked, signals[i]))
            return true;
    }
    return false;
}

/* At the end of the thread, and first of all when it calls exit(). */
static void handle_thread_end(void *data)
{
    if (!drt_gl_thread.context || may_be_in_signal_handler() || !get_usable())
        return;
    DrtGlContext *context = drt_gl_enter();
    drt_gl_drain(context);
    drt_gl_leave(context);
}

static void watch_thread_end(void)
{
    static _Thread_local bool is_watched;
    if (is_watched)
        return;
    is_watched = true;
    /* The worker's own handler is registered first, so that it runs later. */
    drt_worker_wake();
    drt_thread_call_at_end(handle_thread_end);
}

static void *_Atomic watched_display;

static int handle_display_closing(void *display, void *codes)
{
    watched_display = NULL;
    if (!drt_gl_enter_window_call())
        return 0;
    drt_gl_destroy_contexts(&drt_gl_glx, display, NULL);
    if (drt_gl_thread.current && drt_gl_thread.current->display == display)
        drt_gl_switch(&drt_gl_glx, display, NULL, 0);
    drt_gl_leave_window_call();
    return 0;
}

/* Many programs end their context by closing its X connection. */
static void watch_display(void *display)
{
    drt_gl_xlib_load(drt_gl_glx.library);
    if (atomic_exchange(&watched_display, display) != display)
        drt_gl_xlib_watch_closing(display, handle_display_closing);
}

void drt_gl_switch(DrtGlSystem *system, void *display, void *handle, uintptr_t drawable)
{
    DrtGlContext *old = drt_gl_thread.current;
    if (!handle && (!old || old->system != system))
        return;
    bool is_real = handle && load(system) && system->get_current() == handle;
    pthread_mutex_lock(&lock);
    DrtGlContext *context = NULL;
    if (is_real)
        context = find(system, handle)
                      ?: old && old->handle == handle ? old
                                                      : add(system, display, handle, NULL);
    if (context)
        context->display = display;
    set_current(context);
    pthread_mutex_unlock(&lock);
    if (!context)
        return;

    if (context->surface.drawable != drawable) {
        context->surface = (DrtGlSurface){drawable};
        context->pass.is_stale = true;
    }
    if (!context->can.version) {
        drt_gl_context_start(context, system->look_up);
        if (system == &drt_gl_glx)
            watch_display(display);
    }
    if (context->device)
        watch_thread_end();
}

bool drt_gl_measure_drawable(const DrtGlContext *context, uint32_t *width, uint32_t *height)
{
    const DrtGlSystem *system = context->system;
    if (!hide_errors(context))
        return false;
    system->query(context->display, context->surface.drawable, system->size_attributes[0], width);
    system->query(context->display, context->surface.drawable, system->size_attributes[1], height);
    show_errors(context);
    return true;
}

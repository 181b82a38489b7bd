#include "engine/agent/thread.h"

#include "engine/agent/array.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The C library has these, but no header for them. */
extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*handler)(void *), void *data, void *library);

static _Thread_local DrtThreadIdentity identity;

bool drt_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
    /* These are raised by the thread's own doing, and end the process if they are blocked. Tracing
     * layers handle them to watch mapped memory, and sandboxes to stand in for system calls. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < DRT_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool is_running = !pthread_create(thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is_running)
        pthread_setname_np(*thread, name);
    return is_running;
}

/* A forked child's one thread has a new id. */
static void forget_identity(void)
{
    identity.id = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_identity);
}

const DrtThreadIdentity *drt_thread_get_identity(void)
{
    if (!identity.id) {
        identity.id = gettid();
        prctl(PR_GET_NAME, identity.name);
    }
    return &identity;
}

void drt_thread_call_at_end(void (*handler)(void *unused))
{
    __cxa_thread_atexit_impl(handler, NULL, &__dso_handle);
}

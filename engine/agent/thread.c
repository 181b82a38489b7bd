#include "engine/agent/thread.h"

#include "engine/agent/array.h"

#include <signal.h>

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

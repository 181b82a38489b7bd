#include "engine/agent/worker.h"

#include "engine/agent/library.h"
#include "engine/agent/profiler.h"
#include "engine/agent/thread.h"

#include <sys/eventfd.h>
#include <unistd.h>

#define ROUND_MS 4
#define IDLE_ROUNDS 64
#define STUCK_DOOR_MS 1000

/* Of the second that a drain may take, the GPU gets most and the socket the rest. */
#define DRAIN_GPU_NS (800 * DRT_MS)
#define DRAIN_NS (1000 * DRT_MS)

/* The C library has these, but no header for them. */
extern void *__dso_handle;
int __cxa_atexit(void (*handler)(void *), void *data, void *library);

/* An agent's exit and fork handlers and its connection outlive whoever loaded it. The linker's flag
 * for this will not do: before glibc 2.31, a library that has it and fails to load, as for a symbol
 * version, stays half loaded and crashes the program's next dlopen(). */
__attribute__((constructor)) static void stay_loaded(void)
{
    drt_library_pin(&__dso_handle);
}

typedef struct {
    pthread_mutex_t life_lock; /* of starting and stopping; taken first */
    pthread_t thread;
    _Atomic int wake_fd;
    _Atomic bool is_running;
    _Atomic bool is_asleep;
    _Atomic bool is_stopping;
    _Atomic bool is_exiting;

    pthread_mutex_t lock; /* of the rest, and of every pump */
    DrtPump *pumps;
    DrtProfiler profiler;
} Worker;

#define WORKER_INIT                                                                                \
    {                                                                                              \
        .life_lock = PTHREAD_MUTEX_INITIALIZER, .wake_fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER,  \
        .profiler = DRT_PROFILER_INIT,                                                             \
    }

static Worker worker = WORKER_INIT;

/* The C library's lock of exit handlers stays taken in a child that is forked while one is being
 * registered, and that child's exit() would never end. So a fork waits for this. */
static pthread_mutex_t registering_lock = PTHREAD_MUTEX_INITIALIZER;

static void begin_registering(void)
{
    pthread_mutex_lock(&registering_lock);
}

static void end_registering(void)
{
    pthread_mutex_unlock(&registering_lock);
}

/* Runs one pump, or all. Returns whether any had work. */
static bool run_round(const DrtPump *only)
{
    bool is_busy = false;
    drt_profiler_follow(&worker.profiler, worker.pumps);
    for (DrtPump *pump = worker.pumps; pump; pump = pump->next)
        is_busy |= (!only || pump == only) && drt_pump_run(pump);
    drt_connection_flush(&worker.profiler.connection);
    return is_busy;
}

static void drain(const DrtPump *only)
{
    DrtConnection *connection = &worker.profiler.connection;
    int64_t start_ns = drt_now_ns();
    for (DrtPump *pump = worker.pumps; pump; pump = pump->next)
        pump->is_draining |= !only || pump == only;
    while (run_round(only) && drt_now_ns() - start_ns < DRAIN_GPU_NS) {
        bool has_pending = false;
        for (DrtPump *pump = worker.pumps; pump; pump = pump->next)
            has_pending |= (!only || pump == only) && drt_pump_has_pending(pump);
        /* At exit nothing is freed, so only a recorder is worth waiting for. */
        if (!has_pending || (!only && !drt_connection_is_open(connection)))
            break;
        drt_connection_wait(connection, 1);
    }
    for (DrtPump *pump = worker.pumps; pump; pump = pump->next) {
        if (!only || pump == only)
            drt_pump_end(pump);
    }
    drt_connection_flush(connection);
    while (drt_connection_backlog_bytes(connection) && drt_now_ns() - start_ns < DRAIN_NS) {
        drt_connection_wait(connection, ROUND_MS);
        run_round(only);
    }
}

/* The worker does the draining, because exit() may come from a signal handler that interrupted
 * this thread while it held one of the agent's locks. Only then is the limit reached. */
static void handle_exit(void *data)
{
    if (!worker.is_running || atomic_exchange(&worker.is_exiting, true))
        return;
    eventfd_write(worker.wake_fd, 1);
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += 2;
    if (atomic_exchange(&worker.is_running, false))
        pthread_timedjoin_np(worker.thread, NULL, &limit);
}

/* The worker must be done before exit() destroys the statics of the driver and of other layers,
 * which it does in the reverse order of their making. They are made as they are first needed, so
 * the handler is registered anew, ever more rarely. */
static void watch_exit(void)
{
    begin_registering();
    __cxa_atexit(handle_exit, NULL, &__dso_handle);
    end_registering();
}

static void *work(void *data)
{
    uint64_t busy_rounds = 0;
    uint64_t watched_rounds = 0;
    bool has_visitors = false;
    for (unsigned idle_rounds = 0; !worker.is_stopping && !worker.is_exiting;) {
        /* Announced before the round, so that whatever it misses wakes it. */
        bool may_sleep = idle_rounds >= IDLE_ROUNDS;
        worker.is_asleep = may_sleep;

        pthread_mutex_lock(&worker.lock);
        DrtProfiler *profiler = &worker.profiler;
        profiler->has_visitors = has_visitors || profiler->door.is_stuck;
        idle_rounds = run_round(NULL) ? 0 : idle_rounds + 1;
        struct pollfd fds[2 + DRT_DOOR_FDS] = {{worker.wake_fd, POLLIN},
                                               drt_connection_get_poll(&profiler->connection)};
        size_t fd_count = 2 + drt_door_list_fds(&profiler->door, fds + 2);
        int sleep_ms = profiler->door.is_stuck ? STUCK_DOOR_MS : -1;
        pthread_mutex_unlock(&worker.lock);

        busy_rounds += !idle_rounds;
        if (busy_rounds > watched_rounds + watched_rounds / 8) {
            watched_rounds = busy_rounds;
            watch_exit();
        }
        poll(fds, fd_count, may_sleep && idle_rounds ? sleep_ms : ROUND_MS);
        if (fds[0].revents)
            eventfd_read(worker.wake_fd, &(eventfd_t){0});
        has_visitors = false;
        for (size_t i = 2; i < fd_count; i++)
            has_visitors |= fds[i].revents != 0;
    }
    if (worker.is_exiting) {
        pthread_mutex_lock(&worker.lock);
        drain(NULL);
        pthread_mutex_unlock(&worker.lock);
    }
    return NULL;
}

/* The first handler that exit() runs is one of the exiting thread's own. Any other thread's would
 * also run when only that thread ends. */
static void watch_main_thread(void)
{
    static _Thread_local bool is_known;
    if (!is_known && gettid() == getpid())
        drt_thread_call_at_end(handle_exit);
    is_known = true;
}

void drt_worker_wake(void)
{
    watch_main_thread();
    if (worker.is_asleep && atomic_exchange(&worker.is_asleep, false))
        eventfd_write(worker.wake_fd, 1);
}

bool drt_worker_is_exiting(void)
{
    return worker.is_exiting;
}

/* The child has no worker, and must not keep the recorder waiting on the parent's socket. */
static void handle_fork_child(void)
{
    drt_connection_unshelve(&worker.profiler.connection);
    if (drt_connection_is_open(&worker.profiler.connection))
        close(worker.profiler.connection.fd);
    drt_door_close(&worker.profiler.door);
    if (worker.wake_fd >= 0)
        close(worker.wake_fd);
    worker = (Worker)WORKER_INIT;
    end_registering();
}

static void watch_forks(void)
{
    pthread_atfork(begin_registering, end_registering, handle_fork_child);
}

static bool start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (worker.is_exiting)
        return false;
    if (worker.is_running)
        return true;
    drt_connection_unshelve(&worker.profiler.connection);
    if (worker.wake_fd < 0)
        worker.wake_fd = drt_fd_move_past_standard(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (worker.wake_fd < 0)
        return false;

    worker.is_stopping = false;
    worker.is_running = drt_thread_start(&worker.thread, "drawtime", work, NULL);
    return worker.is_running;
}

/* Takes the life lock as held and the other as free. */
static void stop_if_unused(void)
{
    if (worker.pumps || !atomic_exchange(&worker.is_running, false))
        return;
    worker.is_stopping = true;
    eventfd_write(worker.wake_fd, 1);
    pthread_join(worker.thread, NULL);
    close(atomic_exchange(&worker.wake_fd, -1));
    drt_door_close(&worker.profiler.door);
    drt_connection_shelve(&worker.profiler.connection);
}

bool drt_worker_add(DrtStream *stream, const DrtStreamInfo *info)
{
    pthread_mutex_lock(&worker.life_lock);
    if (start()) {
        pthread_mutex_lock(&worker.lock);
        if (!worker.pumps)
            drt_profiler_open(&worker.profiler);
        clockid_t clock;
        if (!pthread_getcpuclockid(worker.thread, &clock))
            stream->pump = drt_pump_new(stream, info, &worker.profiler.connection, clock);
        if (stream->pump) {
            DrtPump **link = &worker.pumps;
            while (*link)
                link = &(*link)->next;
            *link = stream->pump;
            drt_pump_introduce(stream->pump, ++worker.profiler.stream_count, false);
            run_round(stream->pump);
        }
        pthread_mutex_unlock(&worker.lock);
        stop_if_unused();
        watch_exit();
    }
    pthread_mutex_unlock(&worker.life_lock);
    drt_worker_wake();
    return stream->pump;
}

void drt_worker_remove(DrtStream *stream)
{
    pthread_mutex_lock(&worker.life_lock);
    pthread_mutex_lock(&worker.lock);
    DrtPump **link = &worker.pumps;
    while (*link && *link != stream->pump)
        link = &(*link)->next;
    if (*link) {
        drain(stream->pump);
        *link = stream->pump->next;
        drt_pump_free(stream->pump);
    }
    pthread_mutex_unlock(&worker.lock);
    stop_if_unused();
    pthread_mutex_unlock(&worker.life_lock);
}

void drt_worker_flush(DrtStream *stream)
{
    pthread_mutex_lock(&worker.lock);
    run_round(stream->pump);
    pthread_mutex_unlock(&worker.lock);
}

void drt_worker_set_log(DrtStream *stream, DrawtimeLogCallback log, void *data)
{
    pthread_mutex_lock(&worker.lock);
    stream->pump->log = log;
    stream->pump->log_data = data;
    stream->pump->logged_notes = 0;
    pthread_mutex_unlock(&worker.lock);
    drt_worker_wake();
}

#include "engine/agent/worker.h"

#include "engine/agent/pump.h"

#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define ROUND_MS 4
#define IDLE_ROUNDS 64

/* Of the second that a drain may take, the GPU gets most and the socket the rest. */
#define DRAIN_GPU_NS (800 * DRT_MS)
#define DRAIN_NS (1000 * DRT_MS)

/* The C library has these, but no header for them. */
extern void *__dso_handle;
int __cxa_atexit(void (*handler)(void *), void *data, void *library);
int __cxa_thread_atexit_impl(void (*handler)(void *), void *data, void *library);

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
    uint32_t stream_count;
    DrtConnection connection;
    DrtConfig profiler;
    uint32_t pinned;
    char *choice; /* of counters */
    uint32_t choice_serial;
} Worker;

#define WORKER_INIT                                                                                \
    {                                                                                              \
        .life_lock = PTHREAD_MUTEX_INITIALIZER, .wake_fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER,  \
        .connection.fd = -1,                                                                       \
    }

static Worker worker = WORKER_INIT;

/* Returns the bit of what it pins. */
static uint32_t take_message(const DrtMessageHeader *header)
{
    if (header->type == DRT_MESSAGE_SETTING) {
        const DrtSettingMessage *message = (const DrtSettingMessage *)(header + 1);
        worker.profiler.values[message->setting] = message->value;
        return 1u << message->setting;
    }
    free(worker.choice);
    worker.choice = strdup((const char *)(header + 1));
    worker.choice_serial++;
    return DRT_PINNED_COUNTERS;
}

static void follow_profiler(void)
{
    uint32_t changed = 0;
    for (const DrtMessageHeader *header; (header = drt_connection_receive(&worker.connection));)
        changed |= take_message(header);
    bool is_connected = drt_connection_is_open(&worker.connection);
    worker.pinned = is_connected ? worker.pinned | changed : 0;

    for (DrtPump *pump = worker.pumps; pump; pump = pump->next) {
        DrtStream *stream = pump->stream;
        if (worker.choice && pump->choice_serial != worker.choice_serial && !pump->has_ended)
            drt_counting_choose(stream->counting, worker.choice, false);
        pump->choice_serial = worker.choice_serial;
        for (int id = 0; id < DRT_SETTING_COUNT; id++) {
            if (worker.pinned >> id & 1 && stream->settings[id] != worker.profiler.values[id])
                stream->settings[id] = worker.profiler.values[id];
        }
        /* The program's threads read these all the time, so leave their cache line be. */
        if (stream->pinned != worker.pinned)
            stream->pinned = worker.pinned;
        if (stream->has_recorder != is_connected)
            stream->has_recorder = is_connected;
    }
}

/* Runs one pump, or all. Returns whether any had work. */
static bool run_round(const DrtPump *only)
{
    bool is_busy = false;
    follow_profiler();
    for (DrtPump *pump = worker.pumps; pump; pump = pump->next)
        is_busy |= (!only || pump == only) && drt_pump_run(pump);
    drt_connection_flush(&worker.connection);
    return is_busy;
}

static void drain(const DrtPump *only)
{
    DrtConnection *connection = &worker.connection;
    int64_t start_ns = drt_now_ns();
    while (run_round(only) && drt_now_ns() - start_ns < DRAIN_GPU_NS) {
        bool has_pending = false;
        for (DrtPump *pump = worker.pumps; pump; pump = pump->next)
            has_pending |= (!only || pump == only) && drt_pump_has_pending(pump);
        /* At exit nothing is freed, so only a recorder is worth waiting for. */
        if (!has_pending || (!only && !drt_connection_is_open(connection)))
            break;
        drt_connection_wait(connection->fd, drt_connection_backlog_bytes(connection), -1, 1);
    }
    for (DrtPump *pump = worker.pumps; pump; pump = pump->next) {
        if (!only || pump == only)
            drt_pump_end(pump);
    }
    drt_connection_flush(connection);
    while (drt_connection_backlog_bytes(connection) && drt_now_ns() - start_ns < DRAIN_NS) {
        drt_connection_wait(connection->fd, true, -1, ROUND_MS);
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
    __cxa_atexit(handle_exit, NULL, &__dso_handle);
}

static void *work(void *data)
{
    uint64_t busy_rounds = 0;
    uint64_t watched_rounds = 0;
    for (unsigned idle_rounds = 0; !worker.is_stopping && !worker.is_exiting;) {
        /* Announced before the round, so that whatever it misses wakes it. */
        bool may_sleep = idle_rounds >= IDLE_ROUNDS;
        worker.is_asleep = may_sleep;

        pthread_mutex_lock(&worker.lock);
        idle_rounds = run_round(NULL) ? 0 : idle_rounds + 1;
        int fd = worker.connection.fd;
        bool has_backlog = drt_connection_backlog_bytes(&worker.connection);
        pthread_mutex_unlock(&worker.lock);

        busy_rounds += !idle_rounds;
        if (busy_rounds > watched_rounds + watched_rounds / 8) {
            watched_rounds = busy_rounds;
            watch_exit();
        }
        int timeout_ms = may_sleep && idle_rounds ? -1 : ROUND_MS;
        if (drt_connection_wait(fd, has_backlog, worker.wake_fd, timeout_ms))
            eventfd_read(worker.wake_fd, &(eventfd_t){0});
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
        __cxa_thread_atexit_impl(handle_exit, NULL, &__dso_handle);
    is_known = true;
}

void drt_worker_wake(void)
{
    watch_main_thread();
    if (worker.is_asleep && atomic_exchange(&worker.is_asleep, false))
        eventfd_write(worker.wake_fd, 1);
}

/* The child has no worker, and must not keep the recorder waiting on the parent's socket. */
static void handle_fork_child(void)
{
    if (drt_connection_is_open(&worker.connection))
        close(worker.connection.fd);
    if (worker.wake_fd >= 0)
        close(worker.wake_fd);
    worker = (Worker)WORKER_INIT;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, handle_fork_child);
}

static bool start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (worker.is_exiting)
        return false;
    if (worker.is_running)
        return true;
    if (worker.wake_fd < 0)
        worker.wake_fd = drt_fd_move_past_standard(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (worker.wake_fd < 0)
        return false;

    /* These are raised by the thread's own doing, and end the process if they are blocked. Tracing
     * layers handle them to watch mapped memory, and sandboxes to stand in for system calls. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < DRT_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    worker.is_stopping = false;
    worker.is_running = !pthread_create(&worker.thread, NULL, work, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (worker.is_running)
        pthread_setname_np(worker.thread, "drawtime");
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
}

bool drt_worker_add(DrtStream *stream, const DrtStreamInfo *info)
{
    pthread_mutex_lock(&worker.life_lock);
    if (start()) {
        pthread_mutex_lock(&worker.lock);
        if (!worker.stream_count)
            drt_connection_open(&worker.connection);
        stream->pump = drt_pump_new(stream, info, &worker.connection, ++worker.stream_count);
        if (stream->pump) {
            stream->pump->next = worker.pumps;
            worker.pumps = stream->pump;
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

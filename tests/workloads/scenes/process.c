/* What a process does besides Vulkan, and what it may expect of a guest. */
#include "tests/workloads/scenes.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Exits the moment that its last frame is done, and destroys nothing. */
SCENE(abrupt_exit)
{
    Stage *stage = STAGE_OPEN(0);
    run_frames(stage, 5);
    stage_print_output(stage);
    stage_abandon(stage);
}

/* How many of the numbers in a folder of /proc pass the test; all, without one. */
static int count_entries(const char *path, bool (*test)(int number))
{
    DIR *folder = opendir(path);
    if (!folder)
        kit_fail("cannot read %s", path);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.' && (!test || test(strtol(entry->d_name, NULL, 10)));
    closedir(folder);
    return count;
}

static bool is_socket(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
}

static bool survives_exec(int descriptor)
{
    return !(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
}

static uint64_t read_signal_set(int thread, const char *field)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/self/task/%d/status", thread);
    FILE *status = fopen(line, "re");
    uint64_t set = UINT64_MAX;
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, field, strlen(field)) == 0)
            set = strtoull(line + strlen(field), NULL, 16);
    }
    if (status)
        fclose(status);
    return set;
}

static bool takes_signals(int thread)
{
    const int signals[] = {SIGINT, SIGTERM, SIGUSR1, SIGALRM, SIGCHLD, SIGRTMIN + 1};
    uint64_t blocked = read_signal_set(thread, "SigBlk:");
    for (uint32_t i = 0; i < KIT_COUNT(signals); i++) {
        if (!(blocked >> (signals[i] - 1) & 1))
            return true;
    }
    return false;
}

/* Tracing layers and sandboxes handle these, and a thread that blocks one is killed by it. */
static bool blocks_faults(int thread)
{
    return read_signal_set(thread, "SigBlk:") & (1u << (SIGSEGV - 1) | 1u << (SIGSYS - 1));
}

static bool has_agent(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    bool found = false;
    for (char line[4096]; maps && !found && fgets(line, sizeof line, maps);)
        found = strstr(line, "libdrawtime-vulkan.so");
    if (maps)
        fclose(maps);
    return found;
}

/* Everything in the process that a guest must leave as it found it. */
SCENE(guest)
{
    int inherited = count_entries("/proc/self/fd", survives_exec);
    uint64_t ignored = read_signal_set(getpid(), "SigIgn:");
    Stage *stage = STAGE_OPEN(0);
    run_frames(stage, 3);
    print_value("agent", has_agent());
    print_fact("descriptors that a child would inherit",
               count_entries("/proc/self/fd", survives_exec) - inherited);
    print_fact("threads that take signals", count_entries("/proc/self/task", takes_signals));
    print_fact("threads that block faults", count_entries("/proc/self/task", blocks_faults));
    print_fact("signals blocked here", read_signal_set(getpid(), "SigBlk:"));
    print_fact("signals with handlers", read_signal_set(getpid(), "SigCgt:"));
    print_fact("signals newly ignored", read_signal_set(getpid(), "SigIgn:") ^ ignored);
    print_fact("has children", waitpid(-1, NULL, WNOHANG) >= 0);
    stage_finish(stage);
}

/* The loader unloads every layer with the last instance. A thread that outlived its code would
 * crash, and one that was started anew each time would show in the count. */
SCENE(reload)
{
    int threads = 0;
    int descriptors = 0;
    for (uint32_t round = 0; round < 4; round++) {
        scene_plain();
        usleep(50000);
        if (round == 0) {
            threads = count_entries("/proc/self/task", NULL);
            descriptors = count_entries("/proc/self/fd", NULL);
        }
    }
    print_fact("threads gained", count_entries("/proc/self/task", NULL) > threads);
    print_fact("descriptors gained", count_entries("/proc/self/fd", NULL) - descriptors);
}

/* Probes for a GPU, closes all descriptors as a daemon does, and gives their numbers to sockets
 * that each hold a byte. */
SCENE(sweep)
{
    Stage *stage = STAGE_OPEN(0);
    stage_require_software(stage);
    run_frames(stage, 2);
    stage_finish(stage);
    closefrom(STDERR_FILENO + 1);
    int pairs[32][2];
    for (uint32_t i = 0; i < KIT_COUNT(pairs); i++) {
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pairs[i]) != 0 ||
            write(pairs[i][0], "x", 1) != 1 || write(pairs[i][1], "x", 1) != 1)
            kit_fail("cannot make sockets");
    }
    scene_plain();
    int touched = 0;
    for (uint32_t i = 0; i < 2 * KIT_COUNT(pairs); i++)
        touched += read(pairs[i / 2][i % 2], (char[2]){0}, 2) != 1;
    print_fact("sockets read, written or closed", touched);
}

/* Children that exit through their parent's exit handlers, between its frames. */
SCENE(forking)
{
    int inherited = count_entries("/proc/self/fd", is_socket);
    Stage *stage = STAGE_OPEN(0);
    stage_require_software(stage);
    for (uint32_t round = 0; round < 3; round++) {
        run_frames(stage, 2);
        fflush(stdout);
        pid_t child = fork();
        if (child == 0) {
            alarm(20);
            print_fact("sockets in the child",
                       count_entries("/proc/self/fd", is_socket) - inherited);
            fflush(stdout);
            exit(EXIT_SUCCESS);
        }
        int status = -1;
        waitpid(child, &status, 0);
        print_fact("the child's status", status);
    }
    stage_finish(stage);
}

/* A million draws that cost the driver little, between two gates. SIGPIPE would kill it. */
SCENE(flood)
{
    signal(SIGPIPE, SIG_DFL);
    Stage *stage = STAGE_OPEN(0);
    Commands *empty_draws = new_secondary(stage);
    begin_secondary(empty_draws, SIMULTANEOUS, &stage->in_pass);
    bind_graphics(empty_draws, stage->red);
    const uint32_t draws_each = 5000;
    for (uint32_t i = 0; i < draws_each; i++)
        vkCmdDraw(empty_draws->vk, 0, 0, 0, i);
    end(empty_draws);

    Commands *commands = new_primary(stage, 0);
    begin(commands, 0);
    begin_pass(commands, SECONDARIES);
    EXECUTE(commands, empty_draws, empty_draws);
    end_pass(commands);
    end(commands);

    const uint32_t frames = 100;
    gate_pass("flood");
    for (uint32_t frame = 0; frame < frames; frame++)
        run(commands);
    /* They are too many for the journal. */
    print_value("draws", frames * 2 * draws_each);
    gate_pass("finish");
    stage_finish(stage);
}

/* Frames of one new and one pre-recorded buffer, until it is told to stop. */
SCENE(endless)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *old = record_frame(new_primary(stage, 0), 0, 1);
    KIT_NAME(&stage->kit, COMMAND_BUFFER, old->vk, "Old");
    KIT_NAME(&stage->kit, COMMAND_BUFFER, stage->commands->vk, "New");
    do {
        SUBMIT(stage, {{{record_frame(stage->commands, ONCE, 2), old}}}, .fence = stage->fence);
        kit_wait_and_reset(&stage->kit, stage->fence);
        usleep(5000);
    } while (!gate_is_open("stop"));
    stage_finish(stage);
}

/* One buffer is run once and left, as for an upload. Frames of another follow until it is told to
 * stop. */
SCENE(spent)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *commands = new_primary(stage, 0);
    do {
        SUBMIT(stage, {{{record_frame(commands, ONCE, 1)}}}, .fence = stage->fence);
        kit_wait_and_reset(&stage->kit, stage->fence);
        commands = stage->commands;
        usleep(5000);
    } while (!gate_is_open("stop"));
    stage_finish(stage);
}

/* Light frames, each with new labels and a new buffer, until a signal ends it. */
SCENE(steady)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *old = record_frame(new_primary(stage, 0), 0, 1);
    for (unsigned frame = 0;; frame++) {
        char name[32];
        snprintf(name, sizeof name, "Frame %u", frame);
        KitBuffer buffer = kit_create_buffer(
            &stage->kit, &(KitBufferInfo){name, 256, VK_BUFFER_USAGE_TRANSFER_DST_BIT});
        begin(stage->commands, ONCE);
        for (uint32_t i = 0; i < 40; i++) {
            snprintf(name, sizeof name, "Fill %u", 40 * frame + i);
            begin_label(stage->commands, name);
            DO(stage->commands, transfer, vkCmdFillBuffer, buffer.handle, 4 * i, 4, frame);
            end_label(stage->commands);
        }
        end(stage->commands);
        SUBMIT(stage, {{{stage->commands, old}}}, .fence = stage->fence);
        kit_wait_and_reset(&stage->kit, stage->fence);
        kit_destroy_buffer(&stage->kit, &buffer);
        usleep(getenv("DRT_HURRY") ? 1000 : 15000);
    }
}

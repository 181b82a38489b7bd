/* Vulkan work of known content. It prints what it executed (see journal.h) and hashes of its
 * output, and exits with 77 if the driver lacks something that the scene needs. */
#include "tests/workloads/scenes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define GATE_TIMEOUT_NS INT64_C(120000000000)

#define LIST_SCENE(name) {#name, scene_##name},
static struct {
    char name[32];
    void (*play)(void);
} scenes[] = {SCENES(LIST_SCENE)};

static const char *gate_folder;
static int64_t start_ns;

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool gate_is_open(const char *name)
{
    if (!gate_folder)
        return true;
    if (now_ns() - start_ns > GATE_TIMEOUT_NS)
        kit_fail("nobody opened the gate %s/%s", gate_folder, name);
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", gate_folder, name);
    return access(path, F_OK) == 0;
}

void gate_pass(const char *name)
{
    printf("gate\t%s\n", name);
    fflush(stdout);
    while (!gate_is_open(name))
        usleep(2000);
}

int main(int argc, char **argv)
{
    start_ns = now_ns();
    gate_folder = argc > 2 ? argv[2] : NULL;
    for (uint32_t i = 0; i < KIT_COUNT(scenes); i++) {
        for (char *underscore; (underscore = strchr(scenes[i].name, '_'));)
            *underscore = '-';
        if (argc > 1 && strcmp(argv[1], scenes[i].name) == 0) {
            print_value("pid", getpid());
            scenes[i].play();
            print_value("end_ns", now_ns());
            fflush(stdout);
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "Usage: %s SCENE [GATE-FOLDER]\nScenes:\n", argv[0]);
    for (uint32_t i = 0; i < KIT_COUNT(scenes); i++)
        fprintf(stderr, "  %s\n", scenes[i].name);
    return 2;
}

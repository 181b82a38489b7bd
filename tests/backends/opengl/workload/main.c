/* Usage: gl-workload SCENE */
#include "tests/backends/opengl/workload/scenes.h"

#include <string.h>

#define LIST_SCENE(name) {#name, scene_##name},

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENES(LIST_SCENE)};
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (!strcmp(argv[1], scenes[i].name)) {
            scenes[i].play();
            print_executed();
            return 0;
        }
    }
    fputs("Name a scene:", stderr);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        fprintf(stderr, " %s", scenes[i].name);
    fputs("\n", stderr);
    return 2;
}

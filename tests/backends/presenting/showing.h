/* A showing: one run of presenter.c with a dormant agent, under the validation layer, and the
 * recorders that attach to it from this process. Main thread. */
#pragma once

#include "engine/record/recorder.h"
#include "tests/backends/vulkan/take.h"

typedef struct {
    DrtTestRun *run;
    uint32_t window;
    DrtRecorder *recorder; /* while one is attached */
    char *path;            /* of the latest session */
} Showing;

void showings_init(int *argc, char ***argv);

/* The scene's name is the presenter's options. Returns once the program has its swapchains. */
Showing showing_start(const Scene *scene);
void showing_attach(Showing *self, bool has_overlay);
void showing_detach(Showing *self);
/* Ends the program, which must exit cleanly without a word from the validation layer. */
void showing_end(Showing *self);

void showing_clear(Showing *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Showing, showing_clear)

void showing_wait_for_frames(Showing *self, uint32_t more);
void showing_resize(const Showing *self, uint32_t width, uint32_t height);

/* What must hold for every scene, in every mode. A failed check fails the test and goes on.
 *
 * Main thread. */
#pragma once

#include "tests/backends/vulkan/take.h"

/* How far a loaded machine may put GPU work off the CPU's clock. A wrong clock is seconds off. */
#define CLOCK_SLACK_NS 200000000

/* Plays the scene bare, in drawcall mode, AS_GPU and in other modes, checks each take, and compares
 * their trees. Which others differs by scene, unless the run is thorough. */
void check_scene(const Scene *scene);
/* The same for one mode. Returns the take for further checks, or NULL as take_play() does. */
Take *check_mode(const Scene *scene, DrtMode mode);

/* The same again, for a scene that is to wait at a gate until that many frames are recorded. */
Take *check_gated(const Scene *scene, DrtMode mode, const char *gate, uint32_t frames);

/* The program came to no harm: the same facts, and no new validation message. */
void check_unharmed(const Take *take, const Take *bare);
/* The session holds what the journal says. */
void check_session(const Take *take);

/* checks-tree.c */

/* Parents hold their children, in order, and equal them plus their own time. */
void check_times(const Take *take, const DrtTree *tree);
/* The rows of a submit are those of its journal. */
void check_submit(const Take *take, const TakeSubmit *submit, const ScriptSubmit *script);
/* A line for each row that a mode, as coarse as the take's or coarser, keeps: "  pass Canvas". */
void append_outline(GString *outline, const TakeSubmit *submit, DrtMode mode);

/* With SIZED_DRAWS set in the environment, draw() in any scene does an amount of work that its seed
 * decides: whole triangles that each cover a scissor rectangle exactly.
 *
 * Any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SIZED_DRAWS "DRT_SIZED_DRAWS"
#define SIZED_WIDTH(seed) (1 + (seed) % 13)
#define SIZED_HEIGHT(seed) (2 + (seed) % 5)

/* The labels around work that the program measures with a query of its own. */
#define OWN_OCCLUSION "Own occlusion"
#define OWN_STATISTICS "Own statistics"

/* The scene changing-draws has this many frames, whose middle draw has a seed from here on. */
#define CHANGING_FRAMES 12
#define CHANGING_SEED 100

/* More than the agent makes room for when it can have only one pool. */
#define MANY_DRAWS 1100

struct Commands;

/* False, having done nothing, without that variable. */
bool draw_sized(struct Commands *commands, uint32_t seed);

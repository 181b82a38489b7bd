/* What the OpenGL scenes and their tests agree on. */
#pragma once

#define WIDTH 128
#define HEIGHT 96
#define FRAMES 4

#define CROWD_DRAWS 1100
#define TEEMING_DRAWS 9000

#define HEAVY_SCENE_DRAWS 10 /* in each frame */
#define HEAVY_DRAW 5

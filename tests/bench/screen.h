/* A small window that is presented to after each frame, as fast as the display allows. Nothing is
 * drawn in it: it is there for layers that work at a present.
 *
 * One thread. */
#pragma once

#include "app/demo/window.h"

typedef struct Screen Screen;

/* Opens the kit too, with what a window needs. */
Screen *screen_open(Kit *kit, KitOptions options);
void screen_present(Screen *screen);
/* Before the kit is closed. */
void screen_close(Screen *screen);

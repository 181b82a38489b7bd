/* What the fake agent's frames hold: a submit, a command buffer, a pass, and draws. */
#pragma once

#include "engine/wire/message.h"

#define FAKE_AGENT "tests/engine/record/fake-agent"

#define FAKE_FIRST_DRAW 3 /* its index among the submit's events */
#define FAKE_DRAWS 4
#define FAKE_DRAW_NS 1000
#define FAKE_FRAME_NS 2000000
#define FAKE_VERTICES(frame) (100 + (frame)) /* of each draw */

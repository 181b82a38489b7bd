/* Asks dormant agents, all at once, what their programs are doing. Nothing that they say is
 * trusted. Any thread. */
#pragma once

#include "engine/record/discovery.h"

/* Takes the names of their sockets, and appends a DrtRunningProgram for each process of this user.
 * It blocks, for up to a second if one does not answer. */
void drt_call_roll(GStrv sockets, GPtrArray *programs);

/* What one agent said. Nonsense becomes the program's problem. */
void drt_read_roll_answer(DrtRunningProgram *program, const GByteArray *answer);

/* Finds a loader that knows no layers, and so keeps an agent out, as the one that CUDA ships does.
 *
 * It runs ldd, and blocks meanwhile. Any thread. */
#pragma once

#include "engine/record/apis.h"

/* Translated sentences on the API's loader that the program gets in this environment, and what to
 * do about it; NULL if that one takes layers, or there is none. */
char *drt_loader_dup_complaint(const DrtApi *api, const char *program, GStrv environment);

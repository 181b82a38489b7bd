/* Deals with a loader that takes no layers, and so keeps an agent out, as CUDA's for OpenCL does.
 *
 * It asks the dynamic linker, and blocks for the few milliseconds of that. Any thread. */
#pragma once

#include "engine/record/apis.h"

/* The path of the API's loader that the program gets in this environment, if that takes no layers;
 * else NULL. */
char *drt_loader_dup_unlayered(const DrtApi *api, const char *program, GStrv environment);

/* The same as translated sentences, with what to do. */
char *drt_loader_dup_complaint(const DrtApi *api, const char *program, GStrv environment);

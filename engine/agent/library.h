/* The libraries of the process. Any thread. */
#pragma once

#include <stdbool.h>

/* Keeps the one that holds this address for good, whoever closes it. */
void drt_library_pin(const void *address);
bool drt_library_is_loaded(const char *file_name);

/* Whether a library is in this process. Any thread. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <string.h>

static inline int drt_library_is_named(struct dl_phdr_info *library, size_t size_bytes, void *name)
{
    return strstr(library->dlpi_name, name) != NULL;
}

static inline bool drt_library_is_loaded(const char *file_name)
{
    return dl_iterate_phdr(drt_library_is_named, (void *)file_name);
}

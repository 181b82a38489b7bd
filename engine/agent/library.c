#include "engine/agent/library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

void drt_library_pin(const void *address)
{
    Dl_info library;
    if (dladdr(address, &library) &&
        !dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

static int is_named(struct dl_phdr_info *library, size_t size_bytes, void *name)
{
    return strstr(library->dlpi_name, name) != NULL;
}

bool drt_library_is_loaded(const char *file_name)
{
    return dl_iterate_phdr(is_named, (void *)file_name);
}

#include "engine/agent/library.h"

#include <dlfcn.h>

void drt_library_pin(const void *address)
{
    Dl_info library;
    if (dladdr(address, &library) &&
        !dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

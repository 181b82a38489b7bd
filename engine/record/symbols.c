#include "engine/record/symbols.h"

#include <dlfcn.h>

static gboolean find_symbols(void *library, const DrtSymbol *symbol, char *functions)
{
    for (; symbol->name; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address && !symbol->is_optional)
            return FALSE;
        memcpy(functions + symbol->offset, &address, sizeof address);
    }
    return TRUE;
}

gboolean drt_load_symbols(const char *const *files, const DrtSymbol *symbols, void *functions)
{
    for (; *files; files++) {
        void *library = dlopen(*files, RTLD_NOW | RTLD_LOCAL);
        if (library && find_symbols(library, symbols, functions))
            return TRUE;
        if (library)
            dlclose(library);
    }
    return FALSE;
}

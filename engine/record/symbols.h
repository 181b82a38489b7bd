/* Loads a vendor's library at run time, so that Drawtime starts without it. Any thread. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the caller's structure */
    gboolean is_optional;
} DrtSymbol;

/* clang-format off */
#define DRT_SYMBOL(type, name) {#name, offsetof(type, name)}
#define DRT_OPTIONAL_SYMBOL(type, name) {#name, offsetof(type, name), TRUE}
/* clang-format on */

/* Fills in `functions` from the first of the files that loads and has all the symbols. Both lists
 * end with NULL. The library then stays loaded, since vendors' libraries leave threads behind. */
gboolean drt_load_symbols(const char *const *files, const DrtSymbol *symbols, void *functions);

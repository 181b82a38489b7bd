#include "backends/amd/slab.h"

char *drt_slab_dup_text(DrtSlab slab)
{
    const char *bytes = slab.size_bytes ? (const char *)slab.bytes : "";
    char *text = g_utf8_make_valid(bytes, (gssize)strnlen(bytes, slab.size_bytes));
    for (char *at = text; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return g_strstrip(text);
}

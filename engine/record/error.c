#include "engine/record/error.h"

G_DEFINE_QUARK(drt_record_error, drt_record_error)

void drt_keep_first_error(GError **first, GError *error)
{
    if (*first)
        g_error_free(error);
    else
        *first = error;
}

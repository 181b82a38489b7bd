#include "engine/record/backends.h"

static const DrtSource *const no_sources[] = {NULL};
static const DrtBackends none = {no_sources, NULL, ""};
static const DrtBackends *current = &none;

void drt_backends_set(const DrtBackends *backends)
{
    current = backends;
}

const DrtBackends *drt_backends_get(void)
{
    return current;
}

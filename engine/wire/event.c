#include "engine/wire/event.h"

const char *drt_kind_name(DrtKind kind)
{
    static const char *const names[DRT_KIND_COUNT] = {
        [DRT_KIND_SUBMIT] = "submit",
        [DRT_KIND_COMMAND_BUFFER] = "commandbuffer",
        [DRT_KIND_LABEL] = "label",
        [DRT_KIND_PASS] = "pass",
        [DRT_KIND_PIPELINE] = "pipeline",
        [DRT_KIND_DRAW] = "draw",
        [DRT_KIND_DISPATCH] = "dispatch",
        [DRT_KIND_RAYTRACE] = "raytrace",
        [DRT_KIND_BUILD] = "build",
        [DRT_KIND_TRANSFER] = "transfer",
        [DRT_KIND_BARRIER] = "barrier",
        [DRT_KIND_OTHER] = "other",
        [DRT_KIND_CPU_RECORD] = "cpu-record",
        [DRT_KIND_CPU_SUBMIT] = "cpu-submit",
        [DRT_KIND_CPU_ACQUIRE] = "cpu-acquire",
        [DRT_KIND_CPU_PRESENT] = "cpu-present",
        [DRT_KIND_CPU_WAIT] = "cpu-wait",
        [DRT_KIND_CPU_COMPILE] = "cpu-compile",
        [DRT_KIND_CPU_ALLOCATE] = "cpu-allocate",
    };
    return names[kind];
}

#include "backends/opencl/commands.h"

#define WITH_ARGUMENTS(function, kind, signature, pass) {#function, signature},
#define BARE(function, ...) {#function, ""},
#define ENQUEUE(function, kind, signature, pass) [DRT_CL_##function] = {DRT_KIND_##kind, pass},

const DrtCommand drt_cl_commands[DRT_CL_COMMAND_COUNT] = {
    {"Submit", "e:Queued,e:Submitted"},
    DRT_CL_ENQUEUES(WITH_ARGUMENTS) DRT_CL_CALLS(BARE) DRT_CL_ENQUEUES(BARE)};

const DrtClEnqueue drt_cl_enqueues[DRT_CL_FIRST_CALL] = {DRT_CL_ENQUEUES(ENQUEUE)};

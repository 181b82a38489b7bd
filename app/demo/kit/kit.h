/* The kit: the Vulkan set-up that the demo, the benchmarks and the test workloads share.
 *
 * It serves small programs, so a failure ends the process with a message: status 1, or 77 when
 * this machine lacks what was asked for. A field left zero in a description takes the default
 * noted beside it. Vulkan's own threading rules apply. */
#pragma once

#include "app/demo/kit/command.h"
#include "app/demo/kit/device.h"
#include "app/demo/kit/pipeline.h"
#include "app/demo/kit/resource.h"

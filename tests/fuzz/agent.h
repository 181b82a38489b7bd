/* The targets inside the profiled program. Main thread. */
#pragma once

#include "tests/fuzz/fuzz.h"

extern const FuzzTarget fuzz_host;

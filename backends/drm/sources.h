/* The source for every kernel driver that says what a process does with its GPU. */
#pragma once

#include "engine/record/source.h"

extern const DrtSource drt_fdinfo_source;

/* The APIs that are built in, each with its agent. */
#pragma once

#include "engine/record/apis.h"

extern const DrtApi *const drt_app_apis[];

/* A bare SQTT stream as a kind of log. Any thread. */
#pragma once

#include "engine/formats/log-formats.h"

extern const DrtLogFormat drt_sqtt_log_format;

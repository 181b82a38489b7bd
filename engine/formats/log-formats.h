/* The kinds of log, a file for each. Private to engine/formats. Any thread. */
#pragma once

#include "engine/formats/log.h"

typedef struct {
    const char *name;
    bool (*recognise)(DrtLog *log); /* by its head */
    void (*read)(DrtLog *log);      /* into its writer */
} DrtLogFormat;

extern const DrtLogFormat drt_mangohud_format;
extern const DrtLogFormat drt_presentmon_format;
extern const DrtLogFormat drt_vulkanprofiler_format;

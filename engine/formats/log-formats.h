/* The kinds of log, a file for each. Those of one vendor's hardware live in its back end, and
 * app/backends.c lists them. Any thread. */
#pragma once

#include "engine/formats/log.h"

typedef struct {
    const char *name;
    bool (*recognise)(DrtLog *log); /* by its head */
    void (*read)(DrtLog *log);      /* into its writer */
    bool is_frameless;              /* it needs no frames, and itself refuses an empty log */
} DrtLogFormat;

/* The back ends' formats, ended by NULL and borrowed for good. They are asked before those below.
 * For main(), before any other thread runs. */
void drt_log_formats_set(const DrtLogFormat *const *further);

extern const DrtLogFormat drt_mangohud_format;
extern const DrtLogFormat drt_presentmon_format;
extern const DrtLogFormat drt_vulkanprofiler_format;

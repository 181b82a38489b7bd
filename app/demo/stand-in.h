/* The sensor that the demo makes up to plant "throttle", since no program can make a GPU hot.
 *
 * The demo holds a file in memory with one DemoSensor, and the recorder's source in
 * app/stand-in-source.c finds it among that process's open files. */
#pragma once

#include <stdint.h>

#define DEMO_SENSOR_NAME "drawtime-demo-stand-in"

typedef struct {
    uint32_t clock_mhz;
    uint32_t is_throttled;
} DemoSensor;

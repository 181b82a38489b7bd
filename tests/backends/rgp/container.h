/* Writes .rgp files with known contents, laid out as Mesa does. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define SHADER_HZ 2000000000
#define TIMESTAMP_HZ 100000000
#define CALIBRATED_TICKS UINT64_C(5000000000)
#define PIPELINE_HASH UINT64_C(0xfedcba9876543210)

#define SAMPLES 4
#define SAMPLE_CYCLES 4000
#define SAMPLE_NS 2000
/* Of the L2 cache in each sample, over two instances. */
#define L2_REQUESTS(sample) (100 + 200 * (sample))
#define L2_MISSES(sample) (50 - 10 * (sample))

typedef enum {
    RAW_1,   /* Mesa 22.3, here with timestamps in cycles */
    RAW_2,   /* Mesa 25.0 */
    DERIVED, /* later */
} CounterLayout;

/* The header, the CPU and the device. */
GByteArray *container_new(uint32_t level);
/* Takes the body. */
void container_add(GByteArray *file, uint8_t type, uint16_t major, GByteArray *body);

/* "Terrain", whose vertex and geometry shaders run as one. */
void container_add_pipeline(GByteArray *file);
/* On the graphics queue, buffers at 10 to 30 and 25 to 50 µs; on the transfer queue, one at 20 to
 * 40; on the compute queue, after a semaphore from each of those, one at 60 to 70; and a present
 * at 80. */
void container_add_queues(GByteArray *file);
/* The first sample ends 6 µs after the calibration. */
void container_add_counters(GByteArray *file, CounterLayout layout);
void container_add_stream(GByteArray *file, uint32_t engine, const void *bytes, size_t size_bytes);

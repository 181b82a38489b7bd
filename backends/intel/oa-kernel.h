/* What the two kernel drivers, i915 and xe, each do in their own way. A function that fails leaves
 * the cause in errno. One thread at a time for each DrtOaKernel. */
#pragma once

#include "backends/intel/oa-counters.h"

#include <errno.h>
#include <sys/ioctl.h>

/* The request of a driver's own ioctl. */
#define DRT_OA_REQUEST(direction, number, type) direction('d', 0x40 + (number), type)

typedef struct {
    int fd; /* the render node */
    DrtOaDevice device;
    uint64_t engine_hz; /* of the clock that `read_clock` reads */
    uint32_t unit;      /* these two are xe's: the OA unit of the render engine, and its GT */
    uint32_t gt;
} DrtOaKernel;

typedef struct {
    uint64_t engine_ticks;
    int64_t time_ns; /* of CLOCK_MONOTONIC */
    int64_t doubt_ns;
} DrtOaMoment;

typedef enum {
    DRT_OA_READ_MORE,
    DRT_OA_READ_DONE,
    DRT_OA_READ_OVERRUN, /* the buffer is a mix of old and new reports: open the stream again */
    DRT_OA_READ_FAILED,
} DrtOaRead;

typedef struct {
    const char *name;
    const char *sysctl; /* that allows everyone, at 0 */
    /* Fills in all but the fd. ENXIO is for a chip without metric sets. */
    bool (*describe)(DrtOaKernel *kernel);
    bool (*remove_config)(const DrtOaKernel *kernel, uint64_t id);
    /* These two return an id and an fd that does not block; or -1. */
    int (*add_config)(const DrtOaKernel *kernel, const DrtOaCounters *counters);
    /* The period is 2 << exponent ticks. */
    int (*open_stream)(const DrtOaKernel *kernel, uint64_t config, uint32_t exponent);
    DrtOaRead (*read)(int stream, uint8_t *buffer, size_t buffer_bytes, DrtOaDecoder *decoder);
    bool (*read_clock)(const DrtOaKernel *kernel, DrtOaMoment *moment);
} DrtOaDriver;

extern const DrtOaDriver drt_oa_i915;
extern const DrtOaDriver drt_oa_xe;

static inline int drt_oa_call(int fd, unsigned long request, void *argument)
{
    int result;
    do
        result = ioctl(fd, request, argument);
    while (result < 0 && (errno == EINTR || errno == EAGAIN));
    return result;
}

static inline bool drt_oa_refuse(int code)
{
    errno = code;
    return false;
}

/* What the scenes of drawtime-opencl-workload share: a device with one program, and a journal of
 * what they executed. A line of it is a word and its fields, separated by tabs:
 *
 *   command QUEUE FUNCTION NAME ARGUMENTS      QUEUE counts from 0; "size=64,region=8 × 8"
 *   times INDEX QUEUED SUBMITTED START END     of the command with that index, by its own event
 *   frame                                      a wait that ends a frame
 *   fact NAME VALUE                            must be the same with and without a profiler
 *   value NAME NUMBER                          may differ from run to run
 *
 * It uses the first device of the first platform, and nothing but libc and the loader. Any error
 * ends it with status 1. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ITEMS 4096
#define BUFFER_BYTES (ITEMS * sizeof(cl_uint))

typedef struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_program program;
    cl_mem buffer;  /* of ITEMS words, which start as 0 */
    cl_kernel stir; /* both take the buffer, and a number of rounds */
    cl_kernel grind;
    const char *argument; /* the word after the scene's name, or "" */
} Lab;

extern const char *const lab_source;

#define CHECK(call) check((call), #call)
/* For a function whose last parameter, which is left out, takes the error. */
#define MAKE(function, ...)                                                                        \
    ({                                                                                             \
        cl_int made_error = CL_SUCCESS;                                                            \
        typeof(function(__VA_ARGS__, NULL)) made = function(__VA_ARGS__, &made_error);             \
        check(made_error, #function);                                                              \
        made;                                                                                      \
    })
void check(cl_int result, const char *call);

/* Opens a context for the devices, of which the first is the lab's. */
void lab_open(Lab *lab, const cl_device_id *devices, cl_uint count);
void lab_close(Lab *lab);
cl_kernel lab_make_kernel(const Lab *lab, cl_program program, const char *name);
cl_command_queue lab_make_queue(const Lab *lab, cl_command_queue_properties flags);

/* Returns the command's index. */
__attribute__((format(printf, 4, 5))) int note_command(int queue, const char *function,
                                                       const char *name, const char *format, ...);
/* Releases the event, which must be complete. */
void note_times(int index, cl_event event);
void note_frame(void);
void note_fact(const char *name, uint64_t value);
void note_value(const char *name, int64_t value);
/* Of all the words in the lab's buffer; it is a blocking read. */
void note_checksum(const Lab *lab, cl_command_queue queue, int number);

typedef struct {
    cl_command_queue queue;
    int number;
    cl_kernel kernel;
    cl_uint rounds;
    cl_event wait;   /* may be NULL */
    cl_event *event; /* likewise */
} Launch;

/* Runs a kernel over the buffer, and returns the command's index. */
#define LAUNCH(...) launch((Launch){__VA_ARGS__})
int launch(Launch what);
/* clFinish, where it ends a frame. */
void finish_frame(cl_command_queue queue);

void play_kernels(Lab *lab);
void play_programs(Lab *lab);
void play_planted(Lab *lab);
void play_frames(Lab *lab);
void play_transfers(Lab *lab);
void play_memory(Lab *lab);
void play_hidden(Lab *lab);
void play_queues(Lab *lab);
void play_overlap(Lab *lab);
void play_threads(Lab *lab);
void play_devices(Lab *lab);
void play_failures(Lab *lab);
void play_abandoned(Lab *lab);
void play_endless(Lab *lab);
void play_cost(Lab *lab);
void play_cost_with_events(Lab *lab);

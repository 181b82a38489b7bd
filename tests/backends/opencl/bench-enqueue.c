/* What the agent adds to each enqueue: dormant, or recording if it is run by `drawtime record`.
 *
 * A driver's own cost is far larger and varies by more, so this stands in for the loader. It puts
 * the agent, whose path it is given, over the real driver, but with enqueues and events that do
 * nothing. The quickest of many short runs counts. */
#include "engine/agent/clock.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define RUN 250
#define TURNS 400
#define PAUSE_NS 500000

typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffer;
} Objects;

/* An event is the time of its enqueue. */
static cl_int make_event(cl_event *event)
{
    if (event)
        *event = (cl_event)(uintptr_t)drt_now_ns();
    return CL_SUCCESS;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local,
                             cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return make_event(event);
}

static cl_int enqueue_copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size_bytes, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    return make_event(event);
}

static cl_int get_status(cl_event event, cl_event_info name, size_t room_bytes, void *room,
                         size_t *size_bytes)
{
    *(cl_int *)room = CL_COMPLETE;
    return CL_SUCCESS;
}

static cl_int get_time(cl_event event, cl_profiling_info name, size_t room_bytes, void *room,
                       size_t *size_bytes)
{
    *(cl_ulong *)room = (uintptr_t)event + (name - CL_PROFILING_COMMAND_QUEUED);
    return CL_SUCCESS;
}

static cl_int count_reference(cl_event event)
{
    return CL_SUCCESS;
}

static void launch(const cl_icd_dispatch *cl, const Objects *with)
{
    cl->clEnqueueNDRangeKernel(with->queue, with->kernel, 1, NULL, &(size_t){64}, NULL, 0, NULL,
                               NULL);
}

static void launch_with_event(const cl_icd_dispatch *cl, const Objects *with)
{
    cl->clEnqueueNDRangeKernel(with->queue, with->kernel, 1, NULL, &(size_t){64}, NULL, 0, NULL,
                               &(cl_event){0});
}

static void copy(const cl_icd_dispatch *cl, const Objects *with)
{
    cl->clEnqueueCopyBuffer(with->queue, with->buffer, with->buffer, 0, 64, 64, 0, NULL, NULL);
}

static const struct Case {
    const char *name;
    void (*enqueue)(const cl_icd_dispatch *cl, const Objects *with);
} cases[] = {{"kernel", launch}, {"kernel with an event", launch_with_event}, {"copy", copy}};

static int64_t read_clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * DRT_MS + time.tv_nsec;
}

static int64_t get_other_threads_ns(void)
{
    return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void measure(const struct Case *what, const cl_icd_dispatch *const *tables,
                    const Objects *objects)
{
    int64_t best_ns[2] = {INT64_MAX, INT64_MAX};
    int64_t worker_ns = -get_other_threads_ns();
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        int64_t start_ns = drt_now_ns();
        for (int i = 0; i < RUN; i++)
            what->enqueue(tables[turn % 2], objects);
        int64_t took_ns = drt_now_ns() - start_ns;
        best_ns[turn % 2] = took_ns < best_ns[turn % 2] ? took_ns : best_ns[turn % 2];
        tables[turn % 2]->clFinish(objects->queue);
        drt_sleep_ns(PAUSE_NS);
    }
    worker_ns += get_other_threads_ns();
    printf("  %-24s%+10.1f%10.0f\n", what->name, (double)(best_ns[1] - best_ns[0]) / RUN,
           (double)worker_ns / RUN / TURNS);
}

static Objects make_objects(const cl_icd_dispatch *cl, cl_device_id device)
{
    const char *source = "kernel void idle(void) {}";
    cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    return (Objects){cl->clCreateCommandQueue(context, device, 0, NULL),
                     cl->clCreateKernel(program, "idle", NULL),
                     cl->clCreateBuffer(context, 0, 128, NULL, NULL)};
}

int main(int argc, char **argv)
{
    unsetenv("OPENCL_LAYERS");
    void *agent = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    pfn_clInitLayer init = agent ? (pfn_clInitLayer)dlsym(agent, "clInitLayer") : NULL;
    cl_platform_id platform;
    cl_device_id device;
    if (!init || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fputs("This needs the path of libdrawtime-opencl.so, and an OpenCL device.\n", stderr);
        return 1;
    }

    /* Each of a driver's objects begins with its table. */
    cl_icd_dispatch driver = **(const cl_icd_dispatch *const *)platform;
    driver.clEnqueueNDRangeKernel = enqueue_kernel;
    driver.clEnqueueCopyBuffer = enqueue_copy;
    driver.clGetEventInfo = get_status;
    driver.clGetEventProfilingInfo = get_time;
    driver.clRetainEvent = driver.clReleaseEvent = count_reference;
    const cl_icd_dispatch *tables[2] = {&driver};
    if (init(sizeof driver / sizeof(void *), &driver, &(cl_uint){0}, &tables[1]))
        return 1;

    Objects objects = make_objects(tables[1], device);
    if (!objects.kernel)
        return 1;
    printf("The OpenCL agent, %s, in ns an enqueue:\n  %-24s%10s%10s\n",
           getenv("DRAWTIME_SOCKET") ? "recording" : "dormant", "", "added", "worker");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        measure(&cases[i], tables, &objects);
    return 0;
}

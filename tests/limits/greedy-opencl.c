/* Usage: greedy-opencl WHAT COUNT
 * An OpenCL program that has so many of something. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <glib.h>

#define MOST 512

static cl_device_id devices[MOST];
static cl_context context;

static cl_command_queue make_queue(cl_command_queue_properties flags)
{
    return clCreateCommandQueue(context, *devices, flags, NULL);
}

static cl_event fill(cl_command_queue queue, cl_uint wait_count, const cl_event *waits)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    cl_event event = NULL;
    g_assert_cmpint(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, wait_count, waits, &event), ==,
                    CL_SUCCESS);
    return event;
}

/* Each on a queue of its own, or they would be one arrow. */
static void wait_for_others(cl_uint count, gboolean has_barrier)
{
    cl_event events[MOST];
    cl_command_queue queue = make_queue(0);
    for (cl_uint i = 0; i < count; i++)
        events[i] = fill(make_queue(0), 0, NULL);
    clWaitForEvents(count, events);
    if (has_barrier)
        clEnqueueMarkerWithWaitList(queue, count, events, NULL);
    fill(queue, has_barrier ? 0 : count, has_barrier ? NULL : events);
    clFinish(queue);
}

/* One command finishes behind all those that wait. */
static void overtake(cl_uint count)
{
    cl_command_queue queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = clCreateUserEvent(context, NULL);
    for (cl_uint i = 0; i < count; i++)
        fill(queue, 1, &gate);
    clWaitForEvents(1, (cl_event[]){fill(queue, 0, NULL)});
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
}

static void run_everywhere(cl_uint count)
{
    const char *source = "kernel void rest() {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    g_assert_cmpint(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), ==, CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "rest", NULL);
    for (cl_uint i = 0; i < count; i++) {
        cl_command_queue queue = clCreateCommandQueue(context, devices[i], 0, NULL);
        g_assert_cmpint(clEnqueueTask(queue, kernel, 0, NULL, NULL), ==, CL_SUCCESS);
        clFinish(queue);
    }
}

int main(int argc, char **argv)
{
    const cl_uint count = argc == 3 ? g_ascii_strtoull(argv[2], NULL, 10) : 0;
    g_assert_true(count && count <= MOST);
    const cl_uint device_count = g_str_equal(argv[1], "devices") ? count : 1;
    cl_platform_id platform = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, device_count, devices, NULL);
    context = clCreateContext(NULL, device_count, devices, NULL, NULL, NULL);
    g_assert_nonnull(context);
    if (g_str_equal(argv[1], "devices"))
        run_everywhere(count);
    else if (g_str_equal(argv[1], "unfinished"))
        overtake(count);
    else
        wait_for_others(count, g_str_equal(argv[1], "barrier"));
    return 0;
}

/* Scenes of queues, threads and devices, and of what goes wrong. */
#include "tests/backends/opencl/lab.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define THREADS 4

static void note_queue(const Lab *lab, cl_command_queue queue, int number)
{
    cl_command_queue_properties flags;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    note_fact("flags", flags);
    cl_queue_properties list[8];
    size_t size_bytes = 0;
    note_fact("list_result", -clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list,
                                                    list, &size_bytes));
    note_fact("list_bytes", size_bytes);
    for (size_t i = 0; i < size_bytes / sizeof *list; i++)
        note_fact("list", list[i]);
    if (size_bytes)
        note_fact("short_list_result",
                  -clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));

    cl_event event;
    LAUNCH(queue, number, lab->stir, 1, .event = &event);
    finish_frame(queue);
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++)
        note_fact("profiling_result",
                  -clGetEventProfilingInfo(event, name, sizeof(cl_ulong), &(cl_ulong){0}, NULL));
    CHECK(clReleaseCommandQueue(queue));
    note_fact("late_profiling_result",
              -clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                       &(cl_ulong){0}, NULL));
    CHECK(clReleaseEvent(event));
}

/* While it waits for a user event, the driver's own references do not change. */
static void note_references(const Lab *lab, cl_command_queue queue, int number)
{
    cl_event gate = MAKE(clCreateUserEvent, lab->context), event;
    LAUNCH(queue, number, lab->stir, 1, gate, &event);
    cl_uint count;
    CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
    note_fact("event_references", count);
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL));
    note_fact("queue_references", count);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    finish_frame(queue);
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
}

/* Whatever a program can ask of its queues and events. All the queues live at once. */
void play_hidden(Lab *lab)
{
    const cl_queue_properties *lists[] = {
        NULL,
        (cl_queue_properties[]){0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, 0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
    };
    cl_command_queue queues[COUNT(lists) + 2] = {lab_make_queue(lab, 0),
                                                 lab_make_queue(lab, CL_QUEUE_PROFILING_ENABLE)};
    for (size_t i = 0; i < COUNT(lists); i++)
        queues[i + 2] =
            MAKE(clCreateCommandQueueWithProperties, lab->context, lab->device, lists[i]);
    note_references(lab, queues[0], 0);
    for (size_t i = 0; i < COUNT(queues); i++)
        note_queue(lab, queues[i], (int)i);

    cl_int error;
    note_fact("bad_queue", clCreateCommandQueueWithProperties(lab->context, lab->device,
                                                              (cl_queue_properties[]){0x7777, 1, 0},
                                                              &error) != NULL);
    note_fact("bad_queue_error", -error);
}

/* In each frame the second queue waits for the first, and the first for it through a barrier. */
void play_queues(Lab *lab)
{
    cl_command_queue first = lab_make_queue(lab, 0), second = lab_make_queue(lab, 0);
    for (int frame = 0; frame < 5; frame++) {
        cl_event events[3];
        LAUNCH(first, 0, lab->stir, 50, .event = &events[0]);
        CHECK(clFlush(first));
        LAUNCH(second, 1, lab->grind, 50, events[0]);
        CHECK(clEnqueueMarkerWithWaitList(second, 0, NULL, &events[1]));
        CHECK(clFlush(second));
        CHECK(clEnqueueBarrierWithWaitList(first, 1, &events[1], &events[2]));
        LAUNCH(first, 0, lab->stir, 50);
        finish_frame(first);
        CHECK(clFinish(second));
        for (size_t i = 0; i < COUNT(events); i++)
            CHECK(clReleaseEvent(events[i]));
    }
    note_checksum(lab, first, 0);
    CHECK(clReleaseCommandQueue(first));
    CHECK(clReleaseCommandQueue(second));
}

/* An out-of-order queue: kernels that are free to overlap, then some that run last to first. */
void play_overlap(Lab *lab)
{
    cl_command_queue queue =
        lab_make_queue(lab, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    cl_event events[6], gates[COUNT(events)];
    cl_mem buffers[COUNT(events)];
    int first = 0;
    for (size_t i = 0; i < COUNT(events); i++)
        buffers[i] = MAKE(clCreateBuffer, lab->context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL);
    for (int frame = 0; frame < 4; frame++) {
        bool is_reversed = frame == 3;
        for (size_t i = 0; i < COUNT(events); i++) {
            gates[i] = is_reversed ? MAKE(clCreateUserEvent, lab->context) : NULL;
            CHECK(clSetKernelArg(lab->grind, 0, sizeof(cl_mem), &buffers[i]));
            first = LAUNCH(queue, 0, lab->grind, 400, gates[i], &events[i]) - (int)i;
        }
        for (size_t i = COUNT(events); is_reversed && i-- > 0;) {
            CHECK(clSetUserEventStatus(gates[i], CL_COMPLETE));
            CHECK(clReleaseEvent(gates[i]));
            nanosleep(&(struct timespec){.tv_nsec = 6000000}, NULL);
        }
        finish_frame(queue);
        for (size_t i = 0; i < COUNT(events); i++)
            note_times(first + (int)i, events[i]);
    }
    for (size_t i = 0; i < COUNT(events); i++)
        CHECK(clReleaseMemObject(buffers[i]));
    CHECK(clReleaseCommandQueue(queue));
}

typedef struct {
    Lab lab;
    cl_command_queue shared;
} Job;

static void *run_job(void *data)
{
    Job *job = data;
    job->lab.buffer = MAKE(clCreateBuffer, job->lab.context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL);
    for (int i = 0; i < 25; i++) {
        cl_kernel kernel = lab_make_kernel(&job->lab, job->lab.program, "stir");
        cl_command_queue own = lab_make_queue(&job->lab, 0);
        LAUNCH(own, 1, kernel, 1);
        CHECK(clFinish(own));
        LAUNCH(job->shared, 0, kernel, 1);
        CHECK(clFinish(job->shared));
        CHECK(clReleaseCommandQueue(own));
        CHECK(clReleaseKernel(kernel));
    }
    CHECK(clReleaseMemObject(job->lab.buffer));
    return NULL;
}

/* Threads share one queue, and make another for each job. Frames and numbers are left open. */
void play_threads(Lab *lab)
{
    cl_command_queue shared = lab_make_queue(lab, 0);
    LAUNCH(shared, 0, lab->stir, 1);
    CHECK(clFinish(shared));
    pthread_t threads[THREADS];
    Job jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (Job){*lab, shared};
        CHECK(pthread_create(&threads[i], NULL, run_job, &jobs[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CHECK(clReleaseCommandQueue(shared));
}

/* A second context has all the devices, each of which runs one kernel more than the last. */
void play_devices(Lab *lab)
{
    cl_device_id devices[8];
    cl_uint count;
    CHECK(clGetDeviceIDs(lab->platform, CL_DEVICE_TYPE_ALL, COUNT(devices), devices, &count));
    count = count < COUNT(devices) ? count : COUNT(devices);
    note_fact("devices", count);
    Lab wide;
    lab_open(&wide, devices, count);
    for (cl_uint i = 0; i < count; i++) {
        cl_command_queue queue = MAKE(clCreateCommandQueue, wide.context, devices[i], 0);
        for (cl_uint j = 0; j <= i; j++)
            LAUNCH(queue, 0, wide.stir, 1);
        CHECK(clFinish(queue));
        CHECK(clReleaseCommandQueue(queue));
    }
    lab_close(&wide);
}

/* Calls that are refused have no rows. A command whose event fails has one, without times. */
void play_failures(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, 0), doomed = lab_make_queue(lab, 0);
    LAUNCH(queue, 0, lab->stir, 1);
    cl_event untouched = NULL;
    char room[8];
    note_fact("no_dimensions",
              -clEnqueueNDRangeKernel(queue, lab->stir, 0, NULL, NULL, NULL, 0, NULL, &untouched));
    note_fact("past_the_end", -clEnqueueReadBuffer(queue, lab->buffer, CL_TRUE, BUFFER_BYTES,
                                                   sizeof room, room, 0, NULL, &untouched));
    note_fact("no_region", -clEnqueueCopyBufferRect(queue, lab->buffer, lab->buffer, NULL, NULL,
                                                    NULL, 0, 0, 0, 0, 0, NULL, NULL));
    note_fact("no_queue", -clEnqueueTask(NULL, lab->stir, 0, NULL, NULL));
    note_fact("no_finish", -clFinish(NULL));
    note_fact("no_kernel", clCreateKernel(lab->program, "missing", NULL) != NULL);
    note_fact("no_buffer", clCreateBuffer(lab->context, 0, 0, NULL, NULL) != NULL);
    note_fact("untouched", untouched == NULL);
    finish_frame(queue);

    cl_event gate = MAKE(clCreateUserEvent, lab->context), event;
    LAUNCH(doomed, 1, lab->grind, 1, gate, &event);
    CHECK(clSetUserEventStatus(gate, -5));
    note_fact("failed_wait", -clWaitForEvents(1, &event));
    note_frame();
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseCommandQueue(doomed));
    CHECK(clReleaseCommandQueue(queue));
}

/* It forks a child that exits, and later exits itself while a command waits for ever. */
void play_abandoned(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, 0), stuck = lab_make_queue(lab, 0);
    LAUNCH(queue, 0, lab->stir, 1);
    finish_frame(queue);
    pid_t child = fork();
    if (child == 0) {
        cl_uint count;
        _exit(clGetContextInfo(lab->context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count,
                               NULL) == CL_SUCCESS
                  ? 7
                  : 1);
    }
    int status;
    waitpid(child, &status, 0);
    note_fact("child", status);

    LAUNCH(stuck, 1, lab->grind, 1, MAKE(clCreateUserEvent, lab->context));
    cl_kernel apart = MAKE(clCreateKernel, lab->program, "stir");
    cl_mem buffer = MAKE(clCreateBuffer, lab->context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL);
    CHECK(clSetKernelArg(apart, 0, sizeof(cl_mem), &buffer));
    for (int frame = 0; frame < 3; frame++) {
        LAUNCH(queue, 0, apart, 1);
        finish_frame(queue);
    }
    exit(0);
}

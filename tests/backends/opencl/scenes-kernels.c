/* Scenes of kernels, programs and frames. */
#include "tests/backends/opencl/lab.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define RANGE "clEnqueueNDRangeKernel"

void play_kernels(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, CL_QUEUE_PROFILING_ENABLE);
    for (cl_uint frame = 0; frame < 4; frame++) {
        cl_event events[5];
        int first = LAUNCH(queue, 0, lab->stir, 10 + frame, .event = &events[0]);
        LAUNCH(queue, 0, lab->grind, 200, .event = &events[1]);
        CHECK(clEnqueueNDRangeKernel(queue, lab->stir, 2, (size_t[]){16, 8}, (size_t[]){32, 16},
                                     (size_t[]){8, 4}, 0, NULL, &events[2]));
        note_command(0, RANGE, "stir", "global size=32 × 16,local size=8 × 4,global offset=16 × 8");
        CHECK(clEnqueueNDRangeKernel(queue, lab->stir, 3, NULL, (size_t[]){4, 3, 2}, NULL, 0, NULL,
                                     &events[3]));
        note_command(0, RANGE, "stir", "global size=4 × 3 × 2");
        CHECK(clEnqueueTask(queue, lab->grind, 0, NULL, &events[4]));
        note_command(0, "clEnqueueTask", "grind", "%s", "");
        /* One that is made anew is the same pipeline. */
        cl_kernel again = lab_make_kernel(lab, lab->program, "grind");
        LAUNCH(queue, 0, again, 1);
        CHECK(clReleaseKernel(again));
        finish_frame(queue);
        for (int i = 0; i < (int)COUNT(events); i++)
            note_times(first + i, events[i]);
    }
    note_checksum(lab, queue, 0);
    CHECK(clReleaseCommandQueue(queue));
}

static cl_program make_program(const Lab *lab, const char *source)
{
    return MAKE(clCreateProgramWithSource, lab->context, 1, &source, NULL);
}

static void run_once(Lab *lab, cl_command_queue queue, cl_program program, const char *name)
{
    cl_kernel kernel = lab_make_kernel(lab, program, name);
    CHECK(clReleaseProgram(program));
    LAUNCH(queue, 0, kernel, 3);
    finish_frame(queue);
    CHECK(clReleaseKernel(kernel));
}

static cl_program reload(const Lab *lab, cl_program program)
{
    size_t size_bytes;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size_bytes, &size_bytes, NULL));
    const unsigned char *binary = malloc(size_bytes);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program loaded =
        MAKE(clCreateProgramWithBinary, lab->context, 1, &lab->device, &size_bytes, &binary, NULL);
    free((void *)binary);
    CHECK(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    return loaded;
}

void play_programs(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, 0);
    cl_program parts[] = {
        make_program(lab, "uint twice(uint word) { return 2 * word + 1; }\n"),
        make_program(lab, "uint twice(uint word);\n"
                          "kernel void linked(global uint *words, uint rounds)\n"
                          "{ words[get_global_id(0)] = twice(rounds); }\n"),
    };
    for (size_t i = 0; i < COUNT(parts); i++)
        CHECK(clCompileProgram(parts[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    run_once(lab, queue,
             MAKE(clLinkProgram, lab->context, 0, NULL, NULL, COUNT(parts), parts, NULL, NULL),
             "linked");
    for (size_t i = 0; i < COUNT(parts); i++)
        CHECK(clReleaseProgram(parts[i]));
    run_once(lab, queue, reload(lab, lab->program), "stir");
    cl_program rebuilt = make_program(lab, "kernel void tuned(global uint *words, uint rounds)\n"
                                           "{ words[get_global_id(0)] = rounds + TUNE; }\n");
    CHECK(clBuildProgram(rebuilt, 0, NULL, "-DTUNE=1", NULL, NULL));
    CHECK(clBuildProgram(rebuilt, 0, NULL, "-DTUNE=2", NULL, NULL));
    run_once(lab, queue, rebuilt, "tuned");

    cl_kernel all[2];
    CHECK(clCreateKernelsInProgram(lab->program, COUNT(all), all, NULL));
    for (size_t i = 0; i < COUNT(all); i++) {
        CHECK(clSetKernelArg(all[i], 0, sizeof(cl_mem), &lab->buffer));
        cl_kernel clone = MAKE(clCloneKernel, all[i]);
        LAUNCH(queue, 0, clone, 2);
        CHECK(clReleaseKernel(clone));
        CHECK(clReleaseKernel(all[i]));
    }
    finish_frame(queue);
    note_checksum(lab, queue, 0);
    CHECK(clReleaseCommandQueue(queue));
}

static int64_t get_now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* How many rounds take about so long on this device. */
static cl_uint find_rounds(Lab *lab, cl_command_queue queue, int64_t wanted_ns)
{
    for (cl_uint rounds = 256;; rounds *= 2) {
        int64_t least_ns = INT64_MAX;
        for (int i = 0; i < 3; i++) {
            int64_t start_ns = get_now_ns(CLOCK_MONOTONIC);
            LAUNCH(queue, 0, lab->stir, rounds);
            CHECK(clFinish(queue));
            int64_t took_ns = get_now_ns(CLOCK_MONOTONIC) - start_ns;
            least_ns = took_ns < least_ns ? took_ns : least_ns;
            note_frame();
        }
        if (least_ns > wanted_ns / 32)
            return (cl_uint)((double)rounds * (double)wanted_ns / (double)least_ns);
    }
}

/* Among light kernels, "grind" is heavy in one frame, and a program is built in another. */
void play_planted(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, 0);
    LAUNCH(queue, 0, lab->grind, 1);
    cl_uint heavy_rounds = find_rounds(lab, queue, 400000000);
    for (int frame = 0; frame < 120; frame++) {
        if (frame == 80) {
            /* No cache may know it. */
            char source[128];
            snprintf(source, sizeof source, "kernel void late(global long *to) { *to = %lldL; }",
                     (long long)get_now_ns(CLOCK_REALTIME));
            cl_program late = make_program(lab, source);
            CHECK(clBuildProgram(late, 0, NULL, NULL, NULL, NULL));
            CHECK(clReleaseProgram(late));
        }
        for (int i = 0; i < 6; i++)
            LAUNCH(queue, 0, i == 4 ? lab->grind : lab->stir,
                   i == 4 && frame == 40 ? heavy_rounds : 4);
        finish_frame(queue);
    }
    CHECK(clReleaseCommandQueue(queue));
}

static void write_word(const Lab *lab, cl_command_queue queue)
{
    CHECK(clEnqueueWriteBuffer(queue, lab->buffer, CL_TRUE, 0, 4, &(cl_uint){7}, 0, NULL, NULL));
    note_command(0, "clEnqueueWriteBuffer", "Write buffer", "size=4");
}

/* Each way of waiting. */
void play_frames(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, 0);
    for (int turn = 0; turn < 3; turn++) {
        write_word(lab, queue);
        LAUNCH(queue, 0, lab->stir, 1);
        CHECK(clFlush(queue));
        note_checksum(lab, queue, 0);
        note_frame();
        CHECK(clFinish(queue));
    }

    cl_event event;
    LAUNCH(queue, 0, lab->stir, 1, .event = &event);
    CHECK(clWaitForEvents(1, &event));
    note_frame();
    CHECK(clReleaseEvent(event));

    LAUNCH(queue, 0, lab->stir, 1, .event = &event);
    CHECK(clFlush(queue));
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE;) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        CHECK(
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    }
    note_frame();
    CHECK(clReleaseEvent(event));

    for (int i = 0; i < 35; i++) {
        write_word(lab, queue);
        if (i >= 32)
            note_frame();
    }
    CHECK(clReleaseCommandQueue(queue));
}

/* Until the file that its argument names exists. */
void play_endless(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, 0);
    for (FILE *end = NULL; !end || fclose(end); end = fopen(lab->argument, "re")) {
        cl_event event;
        LAUNCH(queue, 0, lab->stir, 1);
        LAUNCH(queue, 0, lab->grind, 1, .event = &event);
        finish_frame(queue);
        if (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                    &(cl_ulong){0}, NULL) != CL_PROFILING_INFO_NOT_AVAILABLE)
            exit(1);
        CHECK(clReleaseEvent(event));
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    }
    CHECK(clReleaseCommandQueue(queue));
}

/* The best of several batches of tiny kernels, in ns for each. It lists no commands. */
static void measure_cost(Lab *lab, bool has_events)
{
    enum {
        launches = 1000
    };
    cl_event events[launches];
    cl_command_queue queue = lab_make_queue(lab, has_events ? CL_QUEUE_PROFILING_ENABLE : 0);
    CHECK(clSetKernelArg(lab->stir, 1, sizeof(cl_uint),
                         &(cl_uint){strtoul(lab->argument, NULL, 10)}));
    int64_t enqueue_ns = INT64_MAX, whole_ns = INT64_MAX;
    for (int batch = 0; batch < 40; batch++) {
        int64_t start_ns = get_now_ns(CLOCK_MONOTONIC);
        int64_t spent_ns = -get_now_ns(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < launches; i++)
            CHECK(clEnqueueNDRangeKernel(queue, lab->stir, 1, NULL, &(size_t){64}, &(size_t){64}, 0,
                                         NULL, has_events ? &events[i] : NULL));
        spent_ns += get_now_ns(CLOCK_THREAD_CPUTIME_ID);
        CHECK(clFinish(queue));
        int64_t took_ns = get_now_ns(CLOCK_MONOTONIC) - start_ns;
        for (int i = 0; has_events && i < launches; i++)
            CHECK(clReleaseEvent(events[i]));
        enqueue_ns = spent_ns < enqueue_ns ? spent_ns : enqueue_ns;
        whole_ns = took_ns < whole_ns ? took_ns : whole_ns;
    }
    note_value("enqueue_cpu_ns", enqueue_ns / launches);
    note_value("kernel_wall_ns", whole_ns / launches);
    CHECK(clReleaseCommandQueue(queue));
}

void play_cost(Lab *lab)
{
    measure_cost(lab, false);
}

/* The floor: what the driver takes to time each kernel. */
void play_cost_with_events(Lab *lab)
{
    measure_cost(lab, true);
}

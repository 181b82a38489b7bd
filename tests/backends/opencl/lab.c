#include "tests/backends/opencl/lab.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each kernel and each build costs a compiler's time, so there are few. */
const char *const lab_source = "uint churn(uint word, uint rounds)\n"
                               "{\n"
                               "    for (uint i = 0; i < rounds; i++)\n"
                               "        word = (word ^ word >> 7) * 2654435761u + i + 1;\n"
                               "    return word;\n"
                               "}\n"
                               "kernel void stir(global uint *words, uint rounds)\n"
                               "{\n"
                               "    size_t i = get_global_id(0) + 64 * get_global_id(1);\n"
                               "    if (get_global_id(2) == 0)\n"
                               "        words[i] = churn(words[i] + i, rounds);\n"
                               "}\n"
                               "kernel void grind(global uint *words, uint rounds)\n"
                               "{\n"
                               "    size_t i = get_global_id(0);\n"
                               "    words[i] = churn(~words[i], rounds);\n"
                               "}\n";

static const struct {
    const char *name;
    void (*play)(Lab *lab);
} scenes[] = {
    {"kernels", play_kernels},     {"programs", play_programs},
    {"planted", play_planted},     {"frames", play_frames},
    {"transfers", play_transfers}, {"memory", play_memory},
    {"hidden", play_hidden},       {"queues", play_queues},
    {"overlap", play_overlap},     {"threads", play_threads},
    {"devices", play_devices},     {"failures", play_failures},
    {"abandoned", play_abandoned}, {"endless", play_endless},
    {"cost", play_cost},           {"cost-with-events", play_cost_with_events},
};

void check(cl_int result, const char *call)
{
    if (result != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", call, result);
        exit(1);
    }
}

cl_kernel lab_make_kernel(const Lab *lab, cl_program program, const char *name)
{
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &lab->buffer));
    return kernel;
}

cl_command_queue lab_make_queue(const Lab *lab, cl_command_queue_properties flags)
{
    return MAKE(clCreateCommandQueue, lab->context, lab->device, flags);
}

void lab_open(Lab *lab, const cl_device_id *devices, cl_uint count)
{
    static cl_uint zeros[ITEMS];
    const char *source = lab_source;
    lab->device = devices[0];
    lab->context = MAKE(clCreateContext, NULL, count, devices, NULL, NULL);
    lab->buffer = MAKE(clCreateBuffer, lab->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                       sizeof zeros, zeros);
    lab->program = MAKE(clCreateProgramWithSource, lab->context, 1, &source, NULL);
    CHECK(clBuildProgram(lab->program, 0, NULL, "-DLAB=1", NULL, NULL));
    lab->stir = lab_make_kernel(lab, lab->program, "stir");
    lab->grind = lab_make_kernel(lab, lab->program, "grind");
}

void lab_close(Lab *lab)
{
    CHECK(clReleaseKernel(lab->stir));
    CHECK(clReleaseKernel(lab->grind));
    CHECK(clReleaseProgram(lab->program));
    CHECK(clReleaseMemObject(lab->buffer));
    CHECK(clReleaseContext(lab->context));
}

int note_command(int queue, const char *function, const char *name, const char *format, ...)
{
    static int count;
    va_list args;
    va_start(args, format);
    flockfile(stdout);
    printf("command\t%d\t%s\t%s\t", queue, function, name);
    vprintf(format, args);
    putchar('\n');
    int index = count++;
    funlockfile(stdout);
    va_end(args);
    return index;
}

void note_times(int index, cl_event event)
{
    cl_ulong ns[4];
    for (cl_uint i = 0; i < COUNT(ns); i++)
        CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *ns, &ns[i],
                                      NULL));
    printf("times\t%d\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", index, ns[0], ns[1],
           ns[2], ns[3]);
    CHECK(clReleaseEvent(event));
}

void note_frame(void)
{
    puts("frame");
}

void note_fact(const char *name, uint64_t value)
{
    printf("fact\t%s\t%" PRIu64 "\n", name, value);
}

void note_value(const char *name, int64_t value)
{
    printf("value\t%s\t%" PRId64 "\n", name, value);
}

void note_checksum(const Lab *lab, cl_command_queue queue, int number)
{
    cl_uint words[ITEMS];
    CHECK(clEnqueueReadBuffer(queue, lab->buffer, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL));
    note_command(number, "clEnqueueReadBuffer", "Read buffer", "size=%zu", sizeof words);
    uint64_t sum = 0;
    for (size_t i = 0; i < ITEMS; i++)
        sum = sum * 31 + words[i];
    note_fact("checksum", sum);
}

int launch(Launch what)
{
    char name[64];
    CHECK(clGetKernelInfo(what.kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
    CHECK(clSetKernelArg(what.kernel, 1, sizeof what.rounds, &what.rounds));
    CHECK(clEnqueueNDRangeKernel(what.queue, what.kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){64},
                                 what.wait != NULL, what.wait ? &what.wait : NULL, what.event));
    return note_command(what.number, "clEnqueueNDRangeKernel", name, "global size=%d,local size=64",
                        ITEMS);
}

void finish_frame(cl_command_queue queue)
{
    CHECK(clFinish(queue));
    note_frame();
}

int main(int argc, char **argv)
{
    size_t scene = 0;
    while (argc > 1 && scene < COUNT(scenes) && strcmp(scenes[scene].name, argv[1]) != 0)
        scene++;
    if (argc < 2 || scene == COUNT(scenes)) {
        fputs("Usage: drawtime-opencl-workload SCENE [ARGUMENT]\nScenes:", stderr);
        for (size_t i = 0; i < COUNT(scenes); i++)
            fprintf(stderr, " %s", scenes[i].name);
        fputc('\n', stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    Lab lab = {.argument = argc > 2 ? argv[2] : ""};
    cl_device_id device;
    CHECK(clGetPlatformIDs(1, &lab.platform, NULL));
    CHECK(clGetDeviceIDs(lab.platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    lab_open(&lab, &device, 1);
    scenes[scene].play(&lab);
    lab_close(&lab);
    return 0;
}

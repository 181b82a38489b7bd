#include "backends/opencl/kernels.h"

#include "backends/opencl/enqueue.h"
#include "backends/opencl/programs.h"
#include "engine/agent/text.h"
#include "engine/wire/translatable.h"

#include <inttypes.h>

typedef struct {
    cl_kernel handle;
    cl_program program_handle;
    const DrtClProgram *program;
    const char *name;
    uint64_t hash;
} Kernel;

/* What the driver says of a kernel. The sizes of memory are cl_ulong, and the rest size_t. */
static const struct {
    cl_kernel_work_group_info name;
    bool is_memory;
    const char *title;
    const char *description;
} figures[] = {
    {CL_KERNEL_WORK_GROUP_SIZE, false, N_("Largest work-group"), N_("In work-items")},
    {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, false, N_("Preferred multiple"),
     N_("Work-groups of a multiple of this size run best")},
    {CL_KERNEL_LOCAL_MEM_SIZE, true, N_("Local memory"),
     N_("Bytes for each work-group, without arguments")},
    {CL_KERNEL_PRIVATE_MEM_SIZE, true, N_("Private memory"), N_("Bytes for each work-item")},
};

/* One of the program's devices, or sub-devices, that this is and that it is built for; or NULL. */
static cl_device_id find_built_device(const Kernel *kernel, const DrtClDevice *device)
{
    size_t size_bytes;
    cl_device_id found = NULL;
    cl_device_id *handles =
        DRT_CL_DUP(clGetProgramInfo, &size_bytes, kernel->program_handle, CL_PROGRAM_DEVICES);
    for (size_t i = 0; handles && !found && i < size_bytes / sizeof(cl_device_id); i++) {
        cl_build_status status;
        if (drt_cl_get_device(handles[i]) == device &&
            DRT_CL_GET(clGetProgramBuildInfo, &status, kernel->program_handle, handles[i],
                       CL_PROGRAM_BUILD_STATUS) &&
            status == CL_BUILD_SUCCESS)
            found = handles[i];
    }
    free(handles);
    return found;
}

/* Takes the value. */
static void add_fact(DrtLines *facts, const char *name, char *value)
{
    if (value && *value) {
        drt_lines_add_field(facts, name, '\t');
        drt_lines_add_field(facts, value, '\n');
    }
    free(value);
}

/* Returns its id, or 0. */
static uint64_t send_state(DrtClDevice *device, const Kernel *kernel, cl_device_id built_for)
{
    DrtLines facts = {0};
    size_t size_bytes;
    cl_uint argument_count;
    if (built_for)
        add_fact(&facts, "Build options",
                 DRT_CL_DUP(clGetProgramBuildInfo, &size_bytes, kernel->program_handle, built_for,
                            CL_PROGRAM_BUILD_OPTIONS));
    add_fact(&facts, "Attributes",
             DRT_CL_DUP(clGetKernelInfo, &size_bytes, kernel->handle, CL_KERNEL_ATTRIBUTES));
    if (DRT_CL_GET(clGetKernelInfo, &argument_count, kernel->handle, CL_KERNEL_NUM_ARGS))
        drt_lines_print(&facts, "Arguments\t%u\n", argument_count);

    uint64_t id = drt_shelve_state(&device->shelf, &device->stream, &facts);
    drt_array_finish(&facts.bytes);
    return id;
}

static void send_figures(DrtClDevice *device, const Kernel *kernel, cl_device_id built_for,
                         uint32_t pipeline)
{
    DrtLines lines = {0};
    for (size_t i = 0; i < DRT_COUNT(figures); i++) {
        cl_ulong size_bytes = 0;
        size_t count = 0;
        if (figures[i].is_memory ? DRT_CL_GET(clGetKernelWorkGroupInfo, &size_bytes, kernel->handle,
                                              built_for, figures[i].name)
                                 : DRT_CL_GET(clGetKernelWorkGroupInfo, &count, kernel->handle,
                                              built_for, figures[i].name))
            drt_lines_print(&lines, "%s\t%" PRIu64 "\t%s\n", figures[i].title,
                            (uint64_t)size_bytes + count, figures[i].description);
    }
    DrtRow row = {DRT_TABLE_EXECUTABLES, DRT_PART_ID(pipeline, 0)};
    drt_row_set_text(&row, DRT_EXECUTABLE_NAME, "Kernel");
    drt_row_set_lines(&row, DRT_EXECUTABLE_STATISTICS, &lines);
    drt_stream_keep_row(&device->stream, &row);
    drt_array_finish(&lines.bytes);
}

static void send_details(DrtClDevice *device, const Kernel *kernel, uint32_t pipeline)
{
    const DrtClProgram *program = kernel->program;
    DrtLines stages = {0};
    /* Which of a link's sources holds the kernel is not known. */
    for (uint32_t i = 0; i < DRT_MAX(program->source_count, 1); i++) {
        drt_lines_print(&stages, program->source_count > 1 ? "SOURCE_%u" : "KERNEL", i + 1);
        drt_lines_print(&stages, program->source_count ? "\t%016" PRIx64 "\t" : "\t\t",
                        program->sources[i].id);
        drt_lines_add_field(&stages, kernel->name, '\t');
        drt_lines_put(&stages, program->sources[i].is_text ? "\t\tOpenCL C\n" : "\n");
    }
    cl_device_id built_for = find_built_device(kernel, device);
    uint64_t state = send_state(device, kernel, built_for);

    DrtRow row = {DRT_TABLE_PIPELINE_DETAILS, pipeline};
    drt_row_set(&row, DRT_DETAILS_MADE_AS, DRT_COMPILED_PIPELINE);
    drt_row_set(&row, DRT_DETAILS_CREATED, drt_now_ns());
    if (program->build_ns)
        drt_row_set(&row, DRT_DETAILS_COMPILE_NS, program->build_ns);
    if (state)
        drt_row_set(&row, DRT_DETAILS_STATES + DRT_PART_CREATION, (int64_t)state);
    drt_row_set_lines(&row, DRT_DETAILS_STAGES, &stages);
    drt_stream_keep_row(&device->stream, &row);
    drt_array_finish(&stages.bytes);
    if (built_for && device->stream.settings[DRT_SETTING_SHADERS] != DRT_SHADERS_NONE)
        send_figures(device, kernel, built_for, pipeline);
}

static void add_pipeline(DrtClDevice *device, const Kernel *kernel)
{
    DrtPipelineMessage message = {kernel->hash, 0, DRT_PIPELINE_COMPUTE};
    size_t name_bytes = strlen(kernel->name) + 1;
    pthread_mutex_lock(&device->lock);
    DrtClPipeline *pipeline = drt_map_get(&device->pipelines, kernel->hash)
                                  ? NULL
                                  : malloc(sizeof *pipeline + name_bytes);
    if (pipeline) {
        drt_stream_define_pipeline(&device->stream, &message, kernel->name);
        pipeline->id = message.id;
        memcpy(pipeline->name, kernel->name, name_bytes);
        if (!drt_map_set(&device->pipelines, kernel->hash, (uintptr_t)pipeline))
            free(pipeline);
    }
    pthread_mutex_unlock(&device->lock);
    if (message.id)
        send_details(device, kernel, message.id);
}

static void set_hash(cl_kernel handle, uint64_t hash)
{
    if (hash)
        drt_map_set(&drt_cl_objects.kernels, (uintptr_t)handle, hash);
    else
        drt_map_remove(&drt_cl_objects.kernels, (uintptr_t)handle);
}

static void add_kernel(cl_kernel handle, cl_program program_handle, const DrtClProgram *program)
{
    size_t size_bytes;
    char *name = DRT_CL_DUP(clGetKernelInfo, &size_bytes, handle, CL_KERNEL_FUNCTION_NAME);
    Kernel kernel = {handle, program_handle, program, name};
    if (program && name) {
        name[strnlen(name, DRT_MAX_TEXT_BYTES - 1)] = '\0';
        kernel.hash = drt_hash_bytes(drt_cl_hash_program(program), name, strlen(name)) | 1;
        for (uint32_t i = 0; i < program->devices.count; i++)
            add_pipeline(program->devices.at[i], &kernel);
    }
    set_hash(handle, kernel.hash);
    free(name);
}

static cl_kernel create(cl_program handle, const char *name, cl_int *error)
{
    const DrtClProgram *program = drt_cl_find_program(handle);
    int64_t start_ns = program ? drt_cl_begin_spans(&program->devices) : 0;
    cl_kernel kernel = drt_cl_next.clCreateKernel(handle, name, error);
    if (start_ns)
        drt_cl_end_spans(&program->devices, start_ns, DRT_KIND_CPU_COMPILE, DRT_CL_clCreateKernel);
    if (kernel)
        add_kernel(kernel, handle, program);
    return kernel;
}

static cl_int create_all(cl_program handle, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    cl_uint own_count = 0;
    count = count ? count : &own_count;
    const DrtClProgram *program = drt_cl_find_program(handle);
    int64_t start_ns = program && kernels ? drt_cl_begin_spans(&program->devices) : 0;
    cl_int result = drt_cl_next.clCreateKernelsInProgram(handle, room, kernels, count);
    if (start_ns)
        drt_cl_end_spans(&program->devices, start_ns, DRT_KIND_CPU_COMPILE,
                         DRT_CL_clCreateKernelsInProgram);
    for (cl_uint i = 0; result == CL_SUCCESS && kernels && i < DRT_MIN(*count, room); i++)
        add_kernel(kernels[i], handle, program);
    return result;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *error)
{
    cl_kernel kernel = drt_cl_next.clCloneKernel(original, error);
    if (kernel)
        set_hash(kernel, drt_map_get(&drt_cl_objects.kernels, (uintptr_t)original));
    return kernel;
}

DRT_CL_HOOK(enqueue_range, clEnqueueNDRangeKernel,
            (cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
             const size_t *local),
            (kernel, dimensions, offset, global, local), .kernel = kernel, .dimensions = dimensions,
            .extents = {global, local, offset})

DRT_CL_HOOK(enqueue_task, clEnqueueTask, (cl_kernel kernel), (kernel), .kernel = kernel)

DRT_CL_HOOK(enqueue_native, clEnqueueNativeKernel,
            (void(CL_CALLBACK * function)(void *), void *data, size_t size_bytes, cl_uint count,
             const cl_mem *objects, const void **places),
            (function, data, size_bytes, count, objects, places))

void drt_cl_hook_kernels(DrtClTable *hooks)
{
    hooks->clCreateKernel = create;
    hooks->clCreateKernelsInProgram = create_all;
    hooks->clCloneKernel = clone_kernel;
    hooks->clEnqueueNDRangeKernel = enqueue_range;
    hooks->clEnqueueTask = enqueue_task;
    hooks->clEnqueueNativeKernel = enqueue_native;
}

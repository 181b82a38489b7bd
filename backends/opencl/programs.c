#include "backends/opencl/programs.h"

#include "engine/agent/compiles.h"

typedef void(CL_CALLBACK *Notify)(cl_program, void *);

static DrtClProgram *add_program(cl_program handle, const DrtClProgram *program)
{
    return handle && program->devices.count
               ? drt_map_set_copy(&drt_cl_objects.programs, (uintptr_t)handle, program,
                                  sizeof *program)
               : NULL;
}

static DrtClProgram make_program(cl_context context)
{
    return (DrtClProgram){*drt_cl_get_context_devices(context), .references = 1};
}

static void add_code(DrtClProgram *program, bool is_text, const void *code, size_t size_bytes)
{
    for (uint32_t i = 0; i < program->devices.count; i++) {
        DrtClDevice *device = program->devices.at[i];
        program->code_hash = drt_shelve_code(&device->shelf, &device->stream, code, size_bytes);
    }
    program->sources[program->source_count++] = (DrtClSource){program->code_hash, is_text};
}

/* Asks the driver what it was made from. It knows nothing of a binary or a link. */
static DrtClProgram *adopt(cl_program handle)
{
    cl_context context;
    if (!handle || !DRT_CL_GET(clGetProgramInfo, &context, handle, CL_PROGRAM_CONTEXT))
        return NULL;
    DrtClProgram program = make_program(context);
    size_t size_bytes;
    char *source = DRT_CL_DUP(clGetProgramInfo, &size_bytes, handle, CL_PROGRAM_SOURCE);
    if (source && *source)
        add_code(&program, true, source, strlen(source));
    free(source);
    return add_program(handle, &program);
}

DrtClProgram *drt_cl_find_program(cl_program handle)
{
    DrtClProgram *program = drt_cl_find(&drt_cl_objects.programs, handle);
    if (!program) {
        pthread_mutex_lock(&drt_cl_objects.lock);
        program = drt_cl_find(&drt_cl_objects.programs, handle) ?: adopt(handle);
        pthread_mutex_unlock(&drt_cl_objects.lock);
    }
    return program;
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *error)
{
    cl_program handle =
        drt_cl_next.clCreateProgramWithSource(context, count, texts, lengths, error);
    adopt(handle);
    return handle;
}

static cl_program create_with_il(cl_context context, const void *code, size_t size_bytes,
                                 cl_int *error)
{
    cl_program handle = drt_cl_next.clCreateProgramWithIL(context, code, size_bytes, error);
    DrtClProgram program = make_program(context);
    if (handle)
        add_code(&program, false, code, size_bytes);
    add_program(handle, &program);
    return handle;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error)
{
    cl_program handle = drt_cl_next.clCreateProgramWithBinary(context, count, devices, lengths,
                                                              binaries, statuses, error);
    DrtClProgram program = make_program(context);
    for (cl_uint i = 0; handle && i < count; i++)
        program.code_hash = drt_hash_bytes(program.code_hash, binaries[i], lengths[i]);
    add_program(handle, &program);
    return handle;
}

static cl_program create_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                  const char *names, cl_int *error)
{
    cl_program handle =
        drt_cl_next.clCreateProgramWithBuiltInKernels(context, count, devices, names, error);
    DrtClProgram program = make_program(context);
    add_program(handle, &program);
    return handle;
}

static cl_int set_constant(cl_program handle, cl_uint id, size_t size_bytes, const void *value)
{
    cl_int result = drt_cl_next.clSetProgramSpecializationConstant(handle, id, size_bytes, value);
    DrtClProgram *program = result == CL_SUCCESS ? drt_cl_find_program(handle) : NULL;
    if (program)
        program->constants_hash =
            drt_hash_bytes(drt_hash_add(program->constants_hash, id), value, size_bytes);
    return result;
}

/* Before the call, whose callback may make kernels, or release the program. */
static DrtClProgram begin_build(cl_program handle, const char *options)
{
    DrtClProgram *program = drt_cl_find_program(handle);
    if (!program)
        return (DrtClProgram){0};
    program->options_hash = options && *options ? drt_hash_bytes(0, options, strlen(options)) : 0;
    program->build_ns = 0;
    return *program;
}

/* With a callback, the driver may go on building after the call. */
static void end_build(cl_program handle, const DrtClProgram *built, int64_t start_ns, Notify notify,
                      uint8_t command)
{
    DrtClProgram *program = notify ? NULL : drt_cl_find(&drt_cl_objects.programs, handle);
    if (program)
        program->build_ns += drt_now_ns() - start_ns;
    for (uint32_t i = 0; i < built->devices.count; i++) {
        DrtStream *stream = &built->devices.at[i]->stream;
        DrtCompiling call = {start_ns, .count = 1};
        drt_compiling_end(stream, &call, command);
        DrtRow row = drt_compiling_describe(&call, 0, DRT_COMPILED_SHADER, built->code_hash);
        drt_stream_send_row(stream, &row);
    }
}

static cl_int build(cl_program handle, cl_uint count, const cl_device_id *devices,
                    const char *options, Notify notify, void *data)
{
    DrtClProgram program = begin_build(handle, options);
    int64_t start_ns = drt_now_ns();
    cl_int result = drt_cl_next.clBuildProgram(handle, count, devices, options, notify, data);
    end_build(handle, &program, start_ns, notify, DRT_CL_clBuildProgram);
    return result;
}

static cl_int compile(cl_program handle, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **header_names, Notify notify, void *data)
{
    DrtClProgram program = begin_build(handle, options);
    int64_t start_ns = drt_now_ns();
    cl_int result = drt_cl_next.clCompileProgram(handle, count, devices, options, header_count,
                                                 headers, header_names, notify, data);
    end_build(handle, &program, start_ns, notify, DRT_CL_clCompileProgram);
    return result;
}

static cl_program link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                const char *options, cl_uint input_count, const cl_program *inputs,
                                Notify notify, void *data, cl_int *error)
{
    DrtClProgram program = make_program(context);
    for (cl_uint i = 0; inputs && i < input_count; i++) {
        const DrtClProgram *input = drt_cl_find(&drt_cl_objects.programs, inputs[i]);
        if (!input)
            continue;
        program.code_hash = drt_hash_add(program.code_hash, drt_cl_hash_program(input));
        program.build_ns += input->build_ns;
        for (uint32_t j = 0; j < input->source_count && program.source_count < DRT_CL_MAX_SOURCES;
             j++)
            program.sources[program.source_count++] = input->sources[j];
    }
    if (options)
        program.code_hash = drt_hash_bytes(program.code_hash, options, strlen(options));

    int64_t start_ns = drt_now_ns();
    cl_program handle = drt_cl_next.clLinkProgram(context, count, devices, options, input_count,
                                                  inputs, notify, data, error);
    /* A callback on another thread may be using what it has adopted meanwhile. */
    pthread_mutex_lock(&drt_cl_objects.lock);
    if (!notify || !drt_cl_find(&drt_cl_objects.programs, handle))
        add_program(handle, &program);
    pthread_mutex_unlock(&drt_cl_objects.lock);
    end_build(handle, &program, start_ns, notify, DRT_CL_clLinkProgram);
    return handle;
}

static cl_int retain(cl_program handle)
{
    DrtClProgram *program = drt_cl_find(&drt_cl_objects.programs, handle);
    if (program)
        program->references++;
    return drt_cl_next.clRetainProgram(handle);
}

static cl_int release(cl_program handle)
{
    DrtClProgram *program = drt_cl_find(&drt_cl_objects.programs, handle);
    if (program && --program->references == 0)
        free(drt_map_remove_pointer(&drt_cl_objects.programs, (uintptr_t)handle));
    return drt_cl_next.clReleaseProgram(handle);
}

void drt_cl_hook_programs(DrtClTable *hooks)
{
    hooks->clCreateProgramWithSource = create_with_source;
    hooks->clCreateProgramWithIL = create_with_il;
    hooks->clCreateProgramWithBinary = create_with_binary;
    hooks->clCreateProgramWithBuiltInKernels = create_built_in;
    hooks->clSetProgramSpecializationConstant = set_constant;
    hooks->clBuildProgram = build;
    hooks->clCompileProgram = compile;
    hooks->clLinkProgram = link_programs;
    hooks->clRetainProgram = retain;
    hooks->clReleaseProgram = release;
}

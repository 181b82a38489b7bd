/* The hooks that make and free memory. */
#include "backends/opencl/enqueue.h"
#include "backends/opencl/resources.h"

/* Makes the call, as a span of the context's threads, and is its result. */
#define ALLOCATING(command, call)                                                                  \
    ({                                                                                             \
        const DrtClDevices *devices = drt_cl_get_context_devices(context);                         \
        int64_t start_ns = drt_cl_begin_spans(devices);                                            \
        void *made = drt_cl_next.call;                                                             \
        drt_cl_end_spans(devices, start_ns, DRT_KIND_CPU_ALLOCATE, DRT_CL_##command);              \
        made;                                                                                      \
    })
#define CREATE(command, call) drt_cl_add_memory(context, ALLOCATING(command, call))

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size_bytes, void *host,
                            cl_int *error)
{
    return CREATE(clCreateBuffer, clCreateBuffer(context, flags, size_bytes, host, error));
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties,
                                 cl_mem_flags flags, size_t size_bytes, void *host, cl_int *error)
{
    return CREATE(clCreateBuffer, clCreateBufferWithProperties(context, properties, flags,
                                                               size_bytes, host, error));
}

static cl_mem create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *error)
{
    cl_mem handle = drt_cl_next.clCreateSubBuffer(buffer, flags, type, region, error);
    cl_context context;
    return handle && DRT_CL_GET(clGetMemObjectInfo, &context, handle, CL_MEM_CONTEXT)
               ? drt_cl_add_memory(context, handle)
               : handle;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *error)
{
    return CREATE(clCreateImage, clCreateImage(context, flags, format, shape, host, error));
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties,
                                cl_mem_flags flags, const cl_image_format *format,
                                const cl_image_desc *shape, void *host, cl_int *error)
{
    return CREATE(clCreateImage, clCreateImageWithProperties(context, properties, flags, format,
                                                             shape, host, error));
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row, void *host, cl_int *error)
{
    return CREATE(clCreateImage,
                  clCreateImage2D(context, flags, format, width, height, row, host, error));
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row, size_t slice,
                              void *host, cl_int *error)
{
    return CREATE(clCreateImage, clCreateImage3D(context, flags, format, width, height, depth, row,
                                                 slice, host, error));
}

static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_bytes,
                          cl_uint packets, const cl_pipe_properties *properties, cl_int *error)
{
    return CREATE(clCreatePipe,
                  clCreatePipe(context, flags, packet_bytes, packets, properties, error));
}

/* Most releases only count down, and are not worth a span. */
static cl_int release(cl_mem handle)
{
    DrtClDevice *device = drt_cl_find_memory_device(handle);
    int64_t start_ns = device ? drt_stream_begin_span(&device->stream) : 0;
    if (!start_ns)
        return drt_cl_next.clReleaseMemObject(handle);
    unsigned destroyed = drt_cl_count_destroyed();
    cl_int result = drt_cl_next.clReleaseMemObject(handle);
    if (drt_cl_count_destroyed() != destroyed)
        drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_ALLOCATE,
                            DRT_CL_clReleaseMemObject, 0);
    return result;
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size_bytes,
                          cl_uint alignment)
{
    return drt_cl_add_svm(context,
                          ALLOCATING(clSVMAlloc, clSVMAlloc(context, flags, size_bytes, alignment)),
                          flags, size_bytes);
}

static void free_svm(cl_context context, void *pointer)
{
    DrtClDevices devices = *drt_cl_get_context_devices(context);
    drt_cl_remove_svm(pointer);
    int64_t start_ns = drt_cl_begin_spans(&devices);
    drt_cl_next.clSVMFree(context, pointer);
    drt_cl_end_spans(&devices, start_ns, DRT_KIND_CPU_ALLOCATE, DRT_CL_clSVMFree);
}

/* Before the call, since the address may be given out again at once. A callback frees by itself. */
static cl_int enqueue_free_svm(cl_command_queue queue, cl_uint count, void **pointers,
                               void(CL_CALLBACK *callback)(cl_command_queue, cl_uint, void **,
                                                           void *),
                               void *data, DRT_CL_EVENTS)
{
    for (cl_uint i = 0; pointers && !callback && i < count; i++)
        drt_cl_remove_svm(pointers[i]);
    return drt_cl_next.clEnqueueSVMFree(queue, count, pointers, callback, data, wait_count, waits,
                                        event);
}

void drt_cl_hook_memory(DrtClTable *hooks)
{
    hooks->clCreateBuffer = create_buffer;
    hooks->clCreateBufferWithProperties = create_buffer_with;
    hooks->clCreateSubBuffer = create_sub_buffer;
    hooks->clCreateImage = create_image;
    hooks->clCreateImageWithProperties = create_image_with;
    hooks->clCreateImage2D = create_image_2d;
    hooks->clCreateImage3D = create_image_3d;
    hooks->clCreatePipe = create_pipe;
    hooks->clReleaseMemObject = release;
    hooks->clSVMAlloc = allocate_svm;
    hooks->clSVMFree = free_svm;
    hooks->clEnqueueSVMFree = enqueue_free_svm;
}

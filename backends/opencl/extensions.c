/* The functions of extensions, which a program fetches from the driver and so calls past the layer.
 */
#include "backends/opencl/extensions.h"

#include "backends/opencl/queue.h"

#define CREATE_QUEUE "clCreateCommandQueueWithPropertiesKHR"

static _Atomic bool has_unseen_commands;

void drt_cl_note_extensions(DrtStream *stream)
{
    if (has_unseen_commands)
        drt_stream_note(stream,
                        "The program has looked up functions of extensions that enqueue work, such "
                        "as command buffers. Any such work is not listed, and shows as idle time.");
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     const cl_queue_properties *properties, cl_int *error)
{
    cl_platform_id platform;
    DrtClCreateQueue create =
        DRT_CL_GET(clGetDeviceInfo, &platform, device, CL_DEVICE_PLATFORM)
            ? drt_cl_next.clGetExtensionFunctionAddressForPlatform(platform, CREATE_QUEUE)
            : NULL;
    if (!create && error)
        *error = CL_INVALID_DEVICE;
    return create ? drt_cl_create_queue(create, context, device, properties, error) : NULL;
}

static void *replace(const char *name, void *function)
{
    if (!function)
        return NULL;
    /* The loader has its own for sharing with OpenGL and EGL, which do come through the layer. */
    if (!strncmp(name, "clEnqueue", strlen("clEnqueue")) && !strstr(name, "GLObjects"))
        has_unseen_commands = true;
    return strcmp(name, CREATE_QUEUE) ? function : (void *)create_queue;
}

static void *get_address(const char *name)
{
    return replace(name, drt_cl_next.clGetExtensionFunctionAddress(name));
}

static void *get_platform_address(cl_platform_id platform, const char *name)
{
    return replace(name, drt_cl_next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

void drt_cl_hook_extensions(DrtClTable *hooks)
{
    hooks->clGetExtensionFunctionAddress = get_address;
    hooks->clGetExtensionFunctionAddressForPlatform = get_platform_address;
}

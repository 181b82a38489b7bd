/* drawtime-opencl-checkup: see engine/wire/checkup.h. */
#include "engine/wire/checkup.h"

#include <CL/cl.h>

#define MAX_LISTED 32
#define CALL(name) ((typeof(&(name)))dlsym(loader, #name))

/* Both loaders answer this, from the extension cl_loader_info. */
#define LOADER_VERSION 2
typedef cl_int (*GetLoaderInfo)(cl_uint name, size_t room_bytes, void *room, size_t *size_bytes);

static void describe(FILE *out, void *loader, cl_platform_id platform, cl_device_id device)
{
    char name[256] = "", driver[256] = "", version[256] = "";
    cl_device_type type = 0;
    size_t tick_ns = 0;
    CALL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof driver, driver, NULL);
    CALL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    CALL(clGetDeviceInfo)(device, CL_DEVICE_VERSION, sizeof version, version, NULL);
    CALL(clGetDeviceInfo)(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    CALL(clGetDeviceInfo)
    (device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof tick_ns, &tick_ns, NULL);
    char *number = version + strcspn(version, "0123456789");
    number[strcspn(number, " ")] = '\0';

    fputs("device", out);
    drt_checkup_put_text(out, name);
    drt_checkup_put_text(out, driver);
    drt_checkup_put_text(out, number);
    fprintf(out, "\t%d\t1\t%d\t%zu\t1\n", (type & CL_DEVICE_TYPE_CPU) != 0, tick_ns > 0, tick_ns);
}

static void examine(FILE *out, void *loader)
{
    void *(*get_address)(const char *) = dlsym(loader, "clGetExtensionFunctionAddress");
    GetLoaderInfo get_info = get_address ? get_address("clGetICDLoaderInfoOCLICD") : NULL;
    char version[64] = "unknown";
    if (get_info)
        get_info(LOADER_VERSION, sizeof version, version, NULL);
    fputs("loader", out);
    drt_checkup_put_text(out, version);
    fputc('\n', out);

    /* Without a driver, ocl-icd loads no layer. */
    cl_platform_id platforms[MAX_LISTED];
    cl_uint count = 0;
    if (CALL(clGetPlatformIDs)(MAX_LISTED, platforms, &count) != CL_SUCCESS || !count)
        return;
    drt_checkup_put_agent(out, "/libdrawtime-opencl.so");
    for (cl_uint i = 0; i < count && i < MAX_LISTED; i++) {
        cl_device_id devices[MAX_LISTED];
        cl_uint found = 0;
        CALL(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &found);
        for (cl_uint j = 0; j < found && j < MAX_LISTED; j++)
            describe(out, loader, platforms[i], devices[j]);
    }
}

int main(void)
{
    return drt_checkup_run("libOpenCL.so.1", "clGetPlatformIDs", examine);
}

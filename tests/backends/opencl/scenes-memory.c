/* Scenes of transfers, and of the lives of memory objects. */
#include "tests/backends/opencl/lab.h"

#define NO_EVENTS 0, NULL, NULL
#define SIDE 32

/* Enqueues and notes a transfer. Its arguments are in brackets. */
#define UNWRAP(...) __VA_ARGS__
#define MOVE(function, arguments, name, listed)                                                    \
    (CHECK(function(queue, UNWRAP arguments, NO_EVENTS)),                                          \
     note_command(0, #function, name, "%s", listed))

static cl_uint host[ITEMS];
static const size_t origin[3];

static cl_mem make_image(const Lab *lab, size_t depth)
{
    cl_image_desc shape = {depth > 1 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, SIDE,
                           SIDE / 2, depth};
    return MAKE(clCreateImage, lab->context, CL_MEM_READ_WRITE,
                &((cl_image_format){CL_RGBA, CL_UNORM_INT8}), &shape, NULL);
}

static void *allocate_svm(const Lab *lab, size_t size_bytes)
{
    cl_device_svm_capabilities capabilities = 0;
    clGetDeviceInfo(lab->device, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities,
                    NULL);
    note_fact("has_svm", capabilities != 0);
    return capabilities ? clSVMAlloc(lab->context, CL_MEM_READ_WRITE, size_bytes, 0) : NULL;
}

static void move_buffers(const Lab *lab, cl_command_queue queue, cl_mem other)
{
    cl_mem buffer = lab->buffer;
    const size_t flat[] = {16, 4, 1}, deep[] = {16, 4, 2};
    cl_event event;
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, &event));
    int index = note_command(0, "clEnqueueWriteBuffer", "Write buffer", "size=%zu", sizeof host);
    MOVE(clEnqueueFillBuffer, (other, &(cl_uint){5}, 4, 0, 2048), "Fill buffer", "size=2048");
    MOVE(clEnqueueCopyBuffer, (other, buffer, 0, 64, 1000), "Copy buffer", "size=1000");
    MOVE(clEnqueueCopyBufferRect, (other, buffer, origin, origin, deep, 64, 512, 64, 512),
         "Copy buffer", "size=128,region=16 × 4 × 2");
    MOVE(clEnqueueWriteBufferRect, (other, CL_TRUE, origin, origin, flat, 64, 0, 64, 0, host),
         "Write buffer", "size=64,region=16 × 4");
    MOVE(clEnqueueReadBufferRect, (other, CL_TRUE, origin, origin, deep, 64, 512, 64, 512, host),
         "Read buffer", "size=128,region=16 × 4 × 2");
    MOVE(clEnqueueMigrateMemObjects, (1, &other, 0), "Migrate", "objects=1");
    note_times(index, event);

    static const struct {
        cl_map_flags flags;
        const char *fetched;
        const char *stored;
    } maps[] = {{CL_MAP_READ, "size=256", ""},
                {CL_MAP_READ | CL_MAP_WRITE, "size=256", "size=256"},
                {CL_MAP_WRITE_INVALIDATE_REGION, "", "size=256"}};
    for (size_t i = 0; i < COUNT(maps); i++) {
        void *mapped =
            MAKE(clEnqueueMapBuffer, queue, other, CL_TRUE, maps[i].flags, 128, 256, NO_EVENTS);
        note_command(0, "clEnqueueMapBuffer", "Map buffer", "%s", maps[i].fetched);
        MOVE(clEnqueueUnmapMemObject, (other, mapped), "Unmap", maps[i].stored);
    }
}

static void move_images(const Lab *lab, cl_command_queue queue, cl_mem buffer)
{
    cl_mem image = make_image(lab, 1), other = make_image(lab, 1);
    const size_t region[] = {8, 4, 1};
    const char *listed = "size=128,region=8 × 4";
    MOVE(clEnqueueFillImage, (image, ((float[]){1, 0, 1, 0}), origin, region), "Fill image",
         listed);
    MOVE(clEnqueueWriteImage, (other, CL_TRUE, origin, region, 0, 0, host), "Write image", listed);
    MOVE(clEnqueueCopyImage, (image, other, origin, origin, region), "Copy image", listed);
    MOVE(clEnqueueCopyImageToBuffer, (other, lab->buffer, origin, region, 4096),
         "Copy image to buffer", listed);
    MOVE(clEnqueueCopyBufferToImage, (buffer, image, 0, origin, region), "Copy buffer to image",
         listed);
    MOVE(clEnqueueReadImage, (image, CL_TRUE, origin, region, 0, 0, host), "Read image", listed);
    void *mapped = MAKE(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_WRITE, origin, region,
                        &(size_t){0}, NULL, NO_EVENTS);
    note_command(0, "clEnqueueMapImage", "Map image", "%s", listed);
    MOVE(clEnqueueUnmapMemObject, (image, mapped), "Unmap", "size=128");
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseMemObject(other));
}

static void move_svm(const Lab *lab, cl_command_queue queue)
{
    char *shared = allocate_svm(lab, 4096);
    if (!shared)
        return;
    MOVE(clEnqueueSVMMemFill, (shared, &(cl_uint){9}, 4, 1024), "Fill SVM", "size=1024");
    MOVE(clEnqueueSVMMemcpy, (CL_TRUE, shared + 2048, shared, 512), "Copy SVM", "size=512");
    MOVE(clEnqueueSVMMap, (CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, shared, 4096), "Map SVM",
         "size=4096");
    note_fact("shared_byte", shared[2048]);
    MOVE(clEnqueueSVMUnmap, (shared), "Unmap SVM", "size=4096");
    CHECK(clFinish(queue));
    clSVMFree(lab->context, shared);
}

void play_transfers(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, CL_QUEUE_PROFILING_ENABLE);
    cl_mem other = MAKE(clCreateBuffer, lab->context, CL_MEM_READ_WRITE, 2048, NULL);
    move_buffers(lab, queue, other);
    move_images(lab, queue, other);
    move_svm(lab, queue);
    note_checksum(lab, queue, 0);
    CHECK(clReleaseMemObject(other));
    CHECK(clReleaseCommandQueue(queue));
}

/* It leaves one buffer of 3 MiB behind. */
void play_memory(Lab *lab)
{
    cl_command_queue queue = lab_make_queue(lab, 0);
    MAKE(clCreateBuffer, lab->context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 3 << 20, NULL);
    cl_mem whole = MAKE(clCreateBuffer, lab->context, CL_MEM_WRITE_ONLY, 1 << 20, NULL);
    cl_mem part = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                       &((cl_buffer_region){65536, 8192}));
    cl_mem image = make_image(lab, 4);
    void *shared = allocate_svm(lab, 40000);
    /* Its part keeps it. */
    CHECK(clReleaseMemObject(whole));
    LAUNCH(queue, 0, lab->stir, 1);
    finish_frame(queue);

    CHECK(clReleaseMemObject(part));
    CHECK(clReleaseMemObject(image));
    if (shared)
        clSVMFree(lab->context, shared);
    LAUNCH(queue, 0, lab->stir, 1);
    finish_frame(queue);
    CHECK(clReleaseCommandQueue(queue));
}

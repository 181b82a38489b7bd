/* The hooks of the commands that move data. */
#include "backends/opencl/enqueue.h"

/* The fields of DrtClWork for a block of bytes, and for one of an image's elements. */
#define RECTANGLE .extents = {region}
#define ELEMENTS(of) .image = (of), .extents = {region}

#define PITCHES size_t row_a, size_t slice_a, size_t row_b, size_t slice_b
#define ORIGINS const size_t *origin_a, const size_t *origin_b, const size_t *region
#define RECTANGLE_ARGUMENTS origin_a, origin_b, region, row_a, slice_a, row_b, slice_b

DRT_CL_HOOK(read_buffer, clEnqueueReadBuffer,
            (cl_mem buffer, cl_bool blocks, size_t offset, size_t size_bytes, void *host),
            (buffer, blocks, offset, size_bytes, host), blocks, size_bytes)

DRT_CL_HOOK(write_buffer, clEnqueueWriteBuffer,
            (cl_mem buffer, cl_bool blocks, size_t offset, size_t size_bytes, const void *host),
            (buffer, blocks, offset, size_bytes, host), blocks, size_bytes)

DRT_CL_HOOK(copy_buffer, clEnqueueCopyBuffer,
            (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size_bytes),
            (from, to, from_offset, to_offset, size_bytes), .amount = size_bytes)

DRT_CL_HOOK(fill_buffer, clEnqueueFillBuffer,
            (cl_mem buffer, const void *pattern, size_t pattern_bytes, size_t offset,
             size_t size_bytes),
            (buffer, pattern, pattern_bytes, offset, size_bytes), .amount = size_bytes)

DRT_CL_HOOK(read_rectangle, clEnqueueReadBufferRect,
            (cl_mem buffer, cl_bool blocks, ORIGINS, PITCHES, void *host),
            (buffer, blocks, RECTANGLE_ARGUMENTS, host), blocks, RECTANGLE)

DRT_CL_HOOK(write_rectangle, clEnqueueWriteBufferRect,
            (cl_mem buffer, cl_bool blocks, ORIGINS, PITCHES, const void *host),
            (buffer, blocks, RECTANGLE_ARGUMENTS, host), blocks, RECTANGLE)

DRT_CL_HOOK(copy_rectangle, clEnqueueCopyBufferRect, (cl_mem from, cl_mem to, ORIGINS, PITCHES),
            (from, to, RECTANGLE_ARGUMENTS), RECTANGLE)

DRT_CL_HOOK(read_image, clEnqueueReadImage,
            (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, size_t row,
             size_t slice, void *host),
            (image, blocks, origin, region, row, slice, host), blocks, ELEMENTS(image))

DRT_CL_HOOK(write_image, clEnqueueWriteImage,
            (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, size_t row,
             size_t slice, const void *host),
            (image, blocks, origin, region, row, slice, host), blocks, ELEMENTS(image))

DRT_CL_HOOK(copy_image, clEnqueueCopyImage, (cl_mem from, cl_mem to, ORIGINS),
            (from, to, origin_a, origin_b, region), ELEMENTS(from))

DRT_CL_HOOK(fill_image, clEnqueueFillImage,
            (cl_mem image, const void *colour, const size_t origin[3], const size_t region[3]),
            (image, colour, origin, region), ELEMENTS(image))

DRT_CL_HOOK(copy_image_to_buffer, clEnqueueCopyImageToBuffer,
            (cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region,
             size_t offset),
            (image, buffer, origin, region, offset), ELEMENTS(image))

DRT_CL_HOOK(copy_buffer_to_image, clEnqueueCopyBufferToImage,
            (cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
             const size_t *region),
            (buffer, image, offset, origin, region), ELEMENTS(image))

/* Mapping to overwrite fetches nothing, and unmapping what was only read stores nothing. Those have
 * no size, and so no bandwidth. */
static cl_int end_map(const DrtClCall *call, cl_int result, DrtClWork work, cl_map_flags flags,
                      const void *pointer)
{
    if (call->execution && result == CL_SUCCESS && pointer && flags != CL_MAP_READ)
        drt_map_set(&drt_cl_objects.mappings, (uintptr_t)pointer, drt_cl_measure(&work));
    if (flags & CL_MAP_WRITE_INVALIDATE_REGION)
        work.amount = DRT_CL_UNKNOWN_SIZE;
    return drt_cl_end(call, result, &work);
}

static uint64_t take_mapped_bytes(const void *pointer)
{
    return drt_map_remove(&drt_cl_objects.mappings, (uintptr_t)pointer) ?: DRT_CL_UNKNOWN_SIZE;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size_bytes, DRT_CL_EVENTS, cl_int *error)
{
    cl_int own_error = CL_SUCCESS;
    error = error ? error : &own_error;
    DrtClCall call = drt_cl_begin(queue, wait_count, waits, event);
    void *pointer = drt_cl_next.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size_bytes,
                                                   wait_count, waits, call.event, error);
    end_map(&call, *error, (DrtClWork){DRT_CL_clEnqueueMapBuffer, blocks, size_bytes}, flags,
            pointer);
    return pointer;
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row, size_t *slice,
                       DRT_CL_EVENTS, cl_int *error)
{
    cl_int own_error = CL_SUCCESS;
    error = error ? error : &own_error;
    DrtClCall call = drt_cl_begin(queue, wait_count, waits, event);
    void *pointer = drt_cl_next.clEnqueueMapImage(queue, image, blocks, flags, origin, region, row,
                                                  slice, wait_count, waits, call.event, error);
    end_map(&call, *error, (DrtClWork){DRT_CL_clEnqueueMapImage, blocks, ELEMENTS(image)}, flags,
            pointer);
    return pointer;
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *pointer, DRT_CL_EVENTS)
{
    uint64_t size_bytes = take_mapped_bytes(pointer);
    DRT_CL_ENQUEUE(clEnqueueUnmapMemObject, (memory, pointer), .amount = size_bytes);
}

DRT_CL_HOOK(migrate, clEnqueueMigrateMemObjects,
            (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags),
            (count, objects, flags), .amount = count)

DRT_CL_HOOK(copy_svm, clEnqueueSVMMemcpy,
            (cl_bool blocks, void *to, const void *from, size_t size_bytes),
            (blocks, to, from, size_bytes), blocks, size_bytes)

DRT_CL_HOOK(fill_svm, clEnqueueSVMMemFill,
            (void *pointer, const void *pattern, size_t pattern_bytes, size_t size_bytes),
            (pointer, pattern, pattern_bytes, size_bytes), .amount = size_bytes)

static cl_int map_svm(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *pointer,
                      size_t size_bytes, DRT_CL_EVENTS)
{
    DrtClCall call = drt_cl_begin(queue, wait_count, waits, event);
    cl_int result = drt_cl_next.clEnqueueSVMMap(queue, blocks, flags, pointer, size_bytes,
                                                wait_count, waits, call.event);
    return end_map(&call, result, (DrtClWork){DRT_CL_clEnqueueSVMMap, blocks, size_bytes}, flags,
                   pointer);
}

static cl_int unmap_svm(cl_command_queue queue, void *pointer, DRT_CL_EVENTS)
{
    uint64_t size_bytes = take_mapped_bytes(pointer);
    DRT_CL_ENQUEUE(clEnqueueSVMUnmap, (pointer), .amount = size_bytes);
}

DRT_CL_HOOK(migrate_svm, clEnqueueSVMMigrateMem,
            (cl_uint count, const void **pointers, const size_t *sizes,
             cl_mem_migration_flags flags),
            (count, pointers, sizes, flags), .amount = count)

#define HAND_OVER(hook, function)                                                                  \
    static cl_int hook(cl_command_queue queue, cl_uint count, const cl_mem *objects,               \
                       DRT_CL_EVENTS)                                                              \
    {                                                                                              \
        /* With no objects, a driver need not make an event. */                                    \
        if (!count)                                                                                \
            return drt_cl_next.function(queue, count, objects, wait_count, waits, event);          \
        DRT_CL_ENQUEUE(function, (count, objects), .amount = count);                               \
    }

HAND_OVER(acquire_from_gl, clEnqueueAcquireGLObjects)
HAND_OVER(release_to_gl, clEnqueueReleaseGLObjects)
HAND_OVER(acquire_from_egl, clEnqueueAcquireEGLObjectsKHR)
HAND_OVER(release_to_egl, clEnqueueReleaseEGLObjectsKHR)

void drt_cl_hook_transfers(DrtClTable *hooks)
{
    hooks->clEnqueueReadBuffer = read_buffer;
    hooks->clEnqueueWriteBuffer = write_buffer;
    hooks->clEnqueueCopyBuffer = copy_buffer;
    hooks->clEnqueueFillBuffer = fill_buffer;
    hooks->clEnqueueReadBufferRect = read_rectangle;
    hooks->clEnqueueWriteBufferRect = write_rectangle;
    hooks->clEnqueueCopyBufferRect = copy_rectangle;
    hooks->clEnqueueReadImage = read_image;
    hooks->clEnqueueWriteImage = write_image;
    hooks->clEnqueueCopyImage = copy_image;
    hooks->clEnqueueFillImage = fill_image;
    hooks->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
    hooks->clEnqueueCopyBufferToImage = copy_buffer_to_image;
    hooks->clEnqueueMapBuffer = map_buffer;
    hooks->clEnqueueMapImage = map_image;
    hooks->clEnqueueUnmapMemObject = unmap;
    hooks->clEnqueueMigrateMemObjects = migrate;
    hooks->clEnqueueSVMMemcpy = copy_svm;
    hooks->clEnqueueSVMMemFill = fill_svm;
    hooks->clEnqueueSVMMap = map_svm;
    hooks->clEnqueueSVMUnmap = unmap_svm;
    hooks->clEnqueueSVMMigrateMem = migrate_svm;
    hooks->clEnqueueAcquireGLObjects = acquire_from_gl;
    hooks->clEnqueueReleaseGLObjects = release_to_gl;
    hooks->clEnqueueAcquireEGLObjectsKHR = acquire_from_egl;
    hooks->clEnqueueReleaseEGLObjectsKHR = release_to_egl;
}

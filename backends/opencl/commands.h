/* Every call that has a row: on a queue, on a thread, or both.
 *
 * Constant tables: any thread. */
#pragma once

#include "engine/agent/stream.h"

#define DRT_CL_SIZED "b:size"
#define DRT_CL_REGION "b:size,s:region"
#define DRT_CL_RANGE "s:global size,s:local size,s:global offset"

/* The function, the kind of its command, its signature, and the name of its pass. */
#define DRT_CL_ENQUEUES(X)                                                                         \
    X(clEnqueueNDRangeKernel, DISPATCH, DRT_CL_RANGE, "")                                          \
    X(clEnqueueTask, DISPATCH, "", "")                                                             \
    X(clEnqueueNativeKernel, DISPATCH, "", "Native kernel")                                        \
    X(clEnqueueReadBuffer, TRANSFER, DRT_CL_SIZED, "Read buffer")                                  \
    X(clEnqueueReadBufferRect, TRANSFER, DRT_CL_REGION, "Read buffer")                             \
    X(clEnqueueWriteBuffer, TRANSFER, DRT_CL_SIZED, "Write buffer")                                \
    X(clEnqueueWriteBufferRect, TRANSFER, DRT_CL_REGION, "Write buffer")                           \
    X(clEnqueueCopyBuffer, TRANSFER, DRT_CL_SIZED, "Copy buffer")                                  \
    X(clEnqueueCopyBufferRect, TRANSFER, DRT_CL_REGION, "Copy buffer")                             \
    X(clEnqueueFillBuffer, TRANSFER, DRT_CL_SIZED, "Fill buffer")                                  \
    X(clEnqueueReadImage, TRANSFER, DRT_CL_REGION, "Read image")                                   \
    X(clEnqueueWriteImage, TRANSFER, DRT_CL_REGION, "Write image")                                 \
    X(clEnqueueCopyImage, TRANSFER, DRT_CL_REGION, "Copy image")                                   \
    X(clEnqueueFillImage, TRANSFER, DRT_CL_REGION, "Fill image")                                   \
    X(clEnqueueCopyImageToBuffer, TRANSFER, DRT_CL_REGION, "Copy image to buffer")                 \
    X(clEnqueueCopyBufferToImage, TRANSFER, DRT_CL_REGION, "Copy buffer to image")                 \
    X(clEnqueueMapBuffer, TRANSFER, DRT_CL_SIZED, "Map buffer")                                    \
    X(clEnqueueMapImage, TRANSFER, DRT_CL_REGION, "Map image")                                     \
    X(clEnqueueUnmapMemObject, TRANSFER, DRT_CL_SIZED, "Unmap")                                    \
    X(clEnqueueMigrateMemObjects, TRANSFER, "u:objects", "Migrate")                                \
    X(clEnqueueSVMMemcpy, TRANSFER, DRT_CL_SIZED, "Copy SVM")                                      \
    X(clEnqueueSVMMemFill, TRANSFER, DRT_CL_SIZED, "Fill SVM")                                     \
    X(clEnqueueSVMMap, TRANSFER, DRT_CL_SIZED, "Map SVM")                                          \
    X(clEnqueueSVMUnmap, TRANSFER, DRT_CL_SIZED, "Unmap SVM")                                      \
    X(clEnqueueSVMMigrateMem, TRANSFER, "u:objects", "Migrate SVM")                                \
    X(clEnqueueAcquireGLObjects, TRANSFER, "u:objects", "Acquire from OpenGL")                     \
    X(clEnqueueReleaseGLObjects, TRANSFER, "u:objects", "Release to OpenGL")                       \
    X(clEnqueueAcquireEGLObjectsKHR, TRANSFER, "u:objects", "Acquire from EGL")                    \
    X(clEnqueueReleaseEGLObjectsKHR, TRANSFER, "u:objects", "Release to EGL")

/* These have only a thread's span, but for barriers, which have only a row without times. */
#define DRT_CL_CALLS(X)                                                                            \
    X(clEnqueueBarrier)                                                                            \
    X(clFlush)                                                                                     \
    X(clFinish)                                                                                    \
    X(clWaitForEvents)                                                                             \
    X(clBuildProgram)                                                                              \
    X(clCompileProgram)                                                                            \
    X(clLinkProgram)                                                                               \
    X(clCreateKernel)                                                                              \
    X(clCreateKernelsInProgram)                                                                    \
    X(clCreateBuffer)                                                                              \
    X(clCreateImage)                                                                               \
    X(clCreatePipe)                                                                                \
    X(clReleaseMemObject)                                                                          \
    X(clSVMAlloc)                                                                                  \
    X(clSVMFree)

#define DRT_CL_LIST_ID(function, ...) DRT_CL_##function,

enum {
    DRT_CL_SUBMIT = DRT_COMMAND_FIRST_OWN,
    DRT_CL_FIRST_ENQUEUE,
    DRT_CL_BEFORE_ENQUEUES = DRT_CL_SUBMIT,
    DRT_CL_ENQUEUES(DRT_CL_LIST_ID) DRT_CL_FIRST_CALL,
    DRT_CL_ENQUEUE_COUNT = DRT_CL_FIRST_CALL - DRT_CL_FIRST_ENQUEUE,
};

enum {
    DRT_CL_BEFORE_CALLS = DRT_CL_FIRST_CALL - 1,
    DRT_CL_CALLS(DRT_CL_LIST_ID) DRT_CL_FIRST_BARE,
    DRT_CL_COMMAND_COUNT = DRT_CL_FIRST_BARE + DRT_CL_ENQUEUE_COUNT - DRT_COMMAND_FIRST_OWN,
};

/* The same enqueue without arguments: for its span, and where its size is not known. */
static inline uint8_t drt_cl_get_bare_command(uint8_t enqueue)
{
    return enqueue - DRT_CL_FIRST_ENQUEUE + DRT_CL_FIRST_BARE;
}

typedef struct {
    DrtKind kind;
    const char *pass_name; /* empty where the kernel gives it */
} DrtClEnqueue;

extern const DrtCommand drt_cl_commands[DRT_CL_COMMAND_COUNT];
extern const DrtClEnqueue drt_cl_enqueues[DRT_CL_FIRST_CALL];

/* Lists buffers, images, pipes and shared virtual memory in the inventory. Each has an allocation
 * of its own, unless it lies in another. A memory object ends when the driver destroys it, which
 * may be after the program has released it.
 *
 * Any thread. */
#pragma once

#include "backends/opencl/context.h"

/* Both pass NULL on. */
cl_mem drt_cl_add_memory(cl_context context, cl_mem handle);
void *drt_cl_add_svm(cl_context context, void *pointer, cl_svm_mem_flags flags, size_t size_bytes);
void drt_cl_remove_svm(const void *pointer);

/* The device under which it is listed, or NULL. */
DrtClDevice *drt_cl_find_memory_device(cl_mem handle);
/* How many memory objects the driver has destroyed on this thread. */
unsigned drt_cl_count_destroyed(void);

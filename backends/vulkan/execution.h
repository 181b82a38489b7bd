/* One execution of a batch of command buffers, and the way its timestamps come back.
 *
 * On the GPU, which always works: the agent adds a command buffer of its own before the batch,
 * which resets the queries, and one after, which copies them to mapped memory that belongs to this
 * execution. The program may then submit the same buffers again at once. Where a buffer comes
 * twice in the batch, a third stands between and does both.
 *
 * One stands between two buffers also where one of them has no timestamps of its own, because it
 * was recorded before the profiler attached, say. Each of the agent's buffers writes a timestamp.
 *
 * On the host, which costs the GPU nothing: for a batch of newly recorded buffers, and on a queue
 * that cannot reset or copy. If the buffers mark their own start and end, nothing is added at all.
 * Should one be submitted again before the worker has read it, that thread reads it first. Such a
 * batch needs no signal either: it is done when its last timestamp is there, and its queries are
 * not used again before the program itself has seen it finish.
 *
 * For the thread that holds the queue's lock, except the two that the worker calls. */
#pragma once

#include "backends/vulkan/queue.h"

/* One of the agent's command buffers, and the index of the program's that it goes before. */
typedef struct {
    VkCommandBuffer handle;
    uint32_t position;
    uint32_t first_part; /* of those that follow it */
} DrtVkInsert;

typedef struct DrtVkExecution {
    DrtSubmission base;
    struct DrtVkExecution *next_made;
    struct DrtVkExecution *next_spare;
    uint64_t serial;
    bool is_on_host;
    const DrtPart *last_marked; /* if its last timestamp tells when the batch is done, or NULL */
    bool is_signalled;

    DRT_ARRAY(DrtVkInsert) inserts; /* they are kept, and the first insert_count are in use */
    uint32_t insert_count;
    uint32_t plain_inserts; /* so many hold nothing but their timestamps, and can be reused */
    DrtVkBlock queries;     /* for their timestamps */
    DrtVkBlock results;
    DRT_ARRAY(uint64_t) host_ticks;
    uint64_t *ticks; /* in one of those two, or NULL if the batch is not timed */
} DrtVkExecution;

/* The program's command buffers. */
typedef struct {
    const void *handles;
    size_t stride_bytes;
    uint32_t count;
} DrtVkBatch;

bool drt_vk_batch_has_queries(DrtVkBatch batch);

/* NULL if memory ran out. */
DrtVkExecution *drt_vk_execution_prepare(DrtVkQueue *queue, DrtVkBatch batch, bool may_insert);

bool drt_vk_execution_poll(DrtSubmission *submission);
void drt_vk_execution_release(DrtSubmission *submission);

void drt_vk_free_executions(DrtVkQueue *queue);

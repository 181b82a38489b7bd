/* Command buffers that keep a journal, which is printed whenever they are submitted.
 *
 * A line is a word and its fields, separated by tabs:
 *
 *   submit DEVICE QUEUE timed|untimed    one batch; its buffers follow
 *   buffer single|simultaneous ... end-buffer     nested for a secondary
 *   label TEXT ... end-label
 *   pass ... end-pass                    a render pass, or one part of a suspended one
 *   bind KIND NAME                       the pipeline for commands of that kind; "?" is unnamed
 *   command KIND NAME
 *   argument NAME VALUE                  of the last command
 *   mentions WORD                        which its arguments hold, after the last such word
 *   heavy [INDEX]                        that command, or the last, is its submit's longest
 *   link QUEUE QUEUE                     the second waited for a semaphore of the first
 *   call                                 the end of a call that submitted command buffers
 *   fact NAME VALUE                      must be the same with and without a profiler
 *   value NAME NUMBER                    may differ from run to run
 *
 * One thread at a time for each Commands; different queues may be used at once. */
#pragma once

#include "app/demo/kit/kit.h"

#include <stdio.h>

typedef struct Stage Stage;

typedef struct Commands {
    VkCommandBuffer vk;
    Stage *stage;
    const Kit *kit;
    VkCommandPool pool;
    FILE *journal;
    char *text;
    size_t text_bytes;
    struct Commands *next; /* among those that the stage frees */
} Commands;

/* Notes a command and records it. The second calls it by another name: NAME with a suffix. */
#define DO(commands, kind, name, ...)                                                              \
    (note((commands), "command\t" #kind "\t" #name), name((commands)->vk, __VA_ARGS__))
#define DO_PROC(commands, kind, name, suffix, ...)                                                 \
    (note((commands), "command\t" #kind "\t" #name),                                               \
     KIT_PROC((commands)->kit, name##suffix)((commands)->vk, __VA_ARGS__))

void note(Commands *commands, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For the last command: "groupCountX=2 groupCountY=3". */
void note_arguments(Commands *commands, const char *pairs);

void print_fact(const char *name, uint64_t value);
void print_value(const char *name, int64_t value);

/* They last as long as the stage, and are made on its thread. */
Commands *new_primary(Stage *stage, uint32_t queue);
Commands *new_secondary(Stage *stage);
/* Frees the Vulkan object early. */
void free_commands(Commands *commands);

void begin(Commands *commands, VkCommandBufferUsageFlags usage);
/* inheritance is NULL outside a render pass. */
void begin_secondary(Commands *commands, VkCommandBufferUsageFlags usage,
                     const VkCommandBufferInheritanceInfo *inheritance);
void end(Commands *commands);

void begin_label(Commands *commands, const char *text);
void end_label(Commands *commands);

#define MAX_BUFFERS 8
#define MAX_BATCHES 4

#define EXECUTE(commands, ...) execute((commands), (Commands * [MAX_BUFFERS + 1]){__VA_ARGS__})
void execute(Commands *commands, Commands *const *secondaries);

typedef struct {
    Commands *buffers[MAX_BUFFERS + 1]; /* as many as are set */
    VkSemaphore wait;
    VkSemaphore signal;
    uint64_t wait_value; /* these two for timeline semaphores */
    uint64_t signal_value;
    const void *next;
} Batch;

typedef struct {
    Batch batches[MAX_BATCHES];
    uint32_t batch_count; /* 1 */
    uint32_t queue;       /* an index into the kit's */
    VkFence fence;
    bool submit2;
    bool never_ends;
} Submission;

#define SUBMIT(stage, ...) submit((stage), &(Submission){__VA_ARGS__})
void submit(Stage *stage, const Submission *submission);

/* Submits one buffer to the main queue, and waits for it. The second ends it first. */
void run(Commands *commands);
void end_and_run(Commands *commands);

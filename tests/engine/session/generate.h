/* Makes up sessions of any size through the real writer, for tests and benchmarks.
 *
 * Stream 1 has queue 0 (track 1) and one thread (track 2). A frame is one submit: command buffer >
 * label "Frame N" > a label for each pass > pass > runs of 8 draws > vkCmdDrawIndexed. Arguments
 * differ from draw to draw and repeat in each frame; durations jitter. Any one thread. */
#pragma once

#include "engine/session/writer.h"

enum {
    DRT_GENERATED_STREAM = 1,
    DRT_GENERATED_QUEUE = 1,
    DRT_GENERATED_THREAD = 2,
};

/* What is 0 takes the default. */
typedef struct {
    uint32_t frames;      /* 100; only drt_generate_session() reads it */
    uint32_t passes;      /* 4: "Shadow", "Geometry", "Lighting", "Post", then "Pass 4", ... */
    uint32_t draws;       /* 100 in a frame, shared among the passes */
    uint32_t pipelines;   /* 16, named "Material N" */
    uint32_t hitch_frame; /* none; in this frame the last pass's first draw takes 50 ms more */
    uint32_t counters;    /* none; else 2, 4, 6 or 8 pipeline statistics, in two passes */
    bool label_each_draw; /* with a new string every time */
    int64_t period_ns;    /* none; frames end at its multiples, unless they are late */
} DrtGenerateOptions;

/* Writes and finishes a session, replacing the file. Aborts on failure. */
void drt_generate_session(const char *path, const DrtGenerateOptions *options);

/* The same frame by frame, for a live session: the caller commits and finishes the writer. */
typedef struct DrtGenerator DrtGenerator;
DrtGenerator *drt_generator_new(DrtWriter *writer, const DrtGenerateOptions *options);
void drt_generator_add_frame(DrtGenerator *self);
void drt_generator_free(DrtGenerator *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtGenerator, drt_generator_free)

/* How long the writer has taken over this generator's frames, without the making of them. */
int64_t drt_generator_get_writer_us(const DrtGenerator *self);

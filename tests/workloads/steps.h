/* The steps that scenes are made of. Each records commands and notes them in the journal.
 *
 * One thread at a time for each Commands. */
#pragma once

#include "tests/workloads/stage.h"

/* Orders everything before it and everything after it. */
void barrier(Commands *commands);
void transition(Commands *commands, const KitImage *image, VkImageLayout from, VkImageLayout to);

/* The stage's pass, of either sort. A dynamic one that does not resume has a barrier before it. */
void begin_pass(Commands *commands, VkRenderingFlags flags);
void end_pass(Commands *commands);
#define SECONDARIES VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT

void push_seed(Commands *commands, uint32_t seed);
void bind_graphics(Commands *commands, Pipeline pipeline);
void bind_compute(Commands *commands, Pipeline pipeline);

/* Their arguments differ with the seed, so that one draw cannot pass for another. */
void draw(Commands *commands, uint32_t seed);
void draws(Commands *commands, Pipeline pipeline, uint32_t first_seed, uint32_t count);
void heavy_draw(Commands *commands);
/* The stage's pass around draws(). */
void paint(Commands *commands, uint32_t first_seed, uint32_t count);

/* Each of these is followed by a barrier. */
void accumulate(Commands *commands, uint32_t groups);
void fill(Commands *commands, VkBuffer buffer, uint32_t value);
void clear(Commands *commands, const KitImage *image, float value);

/* A whole secondary: draws for the stage's pass. */
Commands *record_draws(Stage *stage, VkCommandBufferUsageFlags usage, uint32_t first_seed,
                       uint32_t count);
/* A whole primary: a label around a pass of three draws, then a dispatch. */
Commands *record_frame(Commands *commands, VkCommandBufferUsageFlags usage, uint32_t seed);
/* A whole primary for any queue: a copy within a buffer of its own, and a barrier. */
Commands *record_transfer(Stage *stage, uint32_t queue, VkCommandBufferUsageFlags usage);
/* Records and runs that many. */
void run_frames(Stage *stage, uint32_t count);

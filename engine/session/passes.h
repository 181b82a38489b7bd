/* Decides which passes are the same pass, across frames and runs.
 *
 * A pass is known by its label path: the labels around it, then its own name. A number that
 * changes every frame ("Frame 1234", but not "Cascade 2") is left out of it. That shows only after
 * a few frames, and the passes seen until then are merged when it does. A pass that has no other
 * label is known by its look: its type, size, attachments and first shaders.
 *
 * Private to engine/session. One thread at a time. */
#pragma once

#include "engine/session/database.h"

/* A program that keeps making up names gets one pass for all the rest. */
#define DRT_MAX_PASSES 16384

typedef struct DrtPasses DrtPasses;

typedef struct {
    GString *path;       /* each part added with drt_pass_path_append() */
    const char *command; /* "Render pass" */
    const char *attachments;
    uint64_t shader_hash;
    bool is_exact; /* its path is its pipeline's name, whose numbers always count */
    const DrtEvent *event;
} DrtPassSighting;

void drt_pass_path_append(GString *path, const char *label);

DrtPasses *drt_passes_new(void);
void drt_passes_free(DrtPasses *self);

/* Returns the pass's id, from 1. */
uint32_t drt_passes_add(DrtPasses *self, uint32_t frame, const DrtPassSighting *sighting);

uint32_t drt_passes_count(const DrtPasses *self);
uint32_t drt_passes_count_merges(const DrtPasses *self);

/* The id that stands for all that proved to be the same pass. */
uint32_t drt_passes_resolve(const DrtPasses *self, uint32_t id);

/* The frames so far were start-up: forgets what their numbers seemed to do. */
void drt_passes_restart(DrtPasses *self);

/* No more frames will come: judges the numbers by the last one too. */
void drt_passes_settle(DrtPasses *self);

/* Writes the rows that have changed. */
void drt_passes_save(DrtPasses *self, DrtDatabase *database, uint32_t stream);

/* The single commands of a range, from the frames that time every one: the costliest, the tiny
 * draws, and the binds.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/analysis/frame-sample.h"
#include "engine/analysis/inquiry.h"
#include "engine/session/costs.h"

#define DRT_MAX_COSTLY_COMMANDS 20
/* At most one wave of the vertex shader. */
#define DRT_TINY_DRAW_VERTICES 32

/* The calls of one command with the same pass, pipeline and arguments. Text may be empty. */
typedef struct {
    const char *command;
    const char *arguments; /* "vertexCount 3, instanceCount 1" */
    const char *pipeline;
    const char *pass;
    DrtColourKey colour;
    DrtKind kind;
    uint64_t calls;
    int64_t mean_ns;
    int64_t max_ns;
    DrtEventRef longest;
    double bytes_per_s; /* of a transfer, at its mean; else NAN */
} DrtCommandCost;

/* The place that has the most of something. */
typedef struct {
    const char *name; /* may be empty */
    DrtEventRef event;
} DrtWorstPlace;

typedef struct {
    DrtFrameSample sample;
    bool is_complete; /* they are usual frames, and list most of their commands */
    DrtCommandCost costliest[DRT_MAX_COSTLY_COMMANDS]; /* by mean_ns */
    uint32_t count;

    /* Means for a frame. */
    double executed;
    double commands; /* of those, the ones that are listed */
    double draws;
    double barriers;
    double tiny_draws;
    int64_t tiny_ns; /* their part of the usual time of their passes; may be unmeasured */
    DrtWorstPlace tiny_pass;
    double binds;
    double redundant_binds;
    DrtWorstPlace redundant_buffer;
} DrtCommands;

/* The passes' costs are of the same range. */
void drt_commands_read(DrtCommands *self, const DrtInquiry *inquiry, uint32_t first, uint32_t count,
                       const DrtCostList *passes);

/* Translated sentences on what the costliest were chosen from; empty if that is all there is. */
char *drt_commands_describe(const DrtCommands *self);

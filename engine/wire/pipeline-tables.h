/* The columns of the tables (tables.h) on pipelines, shaders and indirect commands.
 *
 * Text with several fields has a line for each item, and tabs between its fields.
 *
 * Plain data: any thread. Sessions store these numbers: only ever append. */
#pragma once

#include <stdint.h>

typedef enum {
    DRT_COMPILED_PIPELINE,
    DRT_COMPILED_LIBRARY,
    DRT_COMPILED_LINK,   /* a pipeline from libraries */
    DRT_COMPILED_SHADER, /* a module or a shader object; as a pipeline, shader objects together */
    DRT_COMPILED_FIRST_USE, /* OpenGL: a slow first draw, in which the driver finishes a program */
    DRT_COMPILED_KINDS
} DrtCompileKind;

/* One thing that a call made, or tried to make, while a profiler was recording. */
enum {
    DRT_COMPILE_START, /* of the call */
    DRT_COMPILE_END,
    DRT_COMPILE_THREAD,
    DRT_COMPILE_POSITION, /* among the things of its call, from 0 */
    DRT_COMPILE_KIND,
    DRT_COMPILE_PIPELINE,
    DRT_COMPILE_HASH,
    DRT_COMPILE_DURATION,  /* the call's if it made one thing; else the driver's figure, if any */
    DRT_COMPILE_CACHE_HIT, /* in the program's own cache */
};

/* A pipeline's state is in the parts that libraries can have, since those repeat. */
typedef enum {
    DRT_PART_CREATION,
    DRT_PART_INPUT,
    DRT_PART_GEOMETRY,
    DRT_PART_FRAGMENT,
    DRT_PART_OUTPUT,
    DRT_STATE_PARTS
} DrtStatePart;

/* By a pipeline's id. */
enum {
    DRT_DETAILS_MADE_AS, /* DrtCompileKind */
    DRT_DETAILS_CREATED,
    DRT_DETAILS_COMPILE_NS,
    DRT_DETAILS_CACHE_HIT,
    DRT_DETAILS_STAGES, /* with the fields below */
    DRT_DETAILS_STATES, /* for each DrtStatePart, an id in pipeline_states */
};

enum {
    DRT_STAGE_KIND, /* "VERTEX", "CLOSEST_HIT" */
    DRT_STAGE_CODE, /* its id in shader_code, in hexadecimal; empty if the code is not known */
    DRT_STAGE_ENTRY,
    DRT_STAGE_CONSTANTS, /* "0=1, 3=0x3f800000" */
    DRT_STAGE_NAME,
    DRT_STAGE_LANGUAGE, /* of code that came as text: "GLSL"; left out for SPIR-V */
    DRT_STAGE_FIELDS
};

/* By a hash of the text, whose fields are a name and a value. */
enum {
    DRT_STATE_TEXT
};

/* By a hash of the code. */
enum {
    DRT_CODE_SPIRV /* or text, where its stages name a language */
};

/* What the driver made of a pipeline's shaders. The id is DRT_PART_ID(pipeline, index), and that of
 * one of its listings DRT_PART_ID(that id, index). */
#define DRT_PART_ID(whole, index) ((int64_t)(whole) << 12 | (index))
#define DRT_MAX_PARTS 4096

enum {
    DRT_EXECUTABLE_NAME,
    DRT_EXECUTABLE_DESCRIPTION,
    DRT_EXECUTABLE_SUBGROUP_SIZE,
    DRT_EXECUTABLE_STATISTICS, /* text: a name, a value and a description */
};

enum {
    DRT_LISTING_NAME,
    DRT_LISTING_DESCRIPTION,
    DRT_LISTING_TEXT,
};

/* The real arguments of one submit's indirect commands. */
enum {
    DRT_INDIRECT_SUBMIT, /* its end */
    DRT_INDIRECT_TRACK,
    DRT_INDIRECT_COMMANDS, /* for each a DrtIndirectCommand and its words */
};

typedef enum {
    DRT_INDIRECT_DRAW,
    DRT_INDIRECT_DRAW_INDEXED,
    DRT_INDIRECT_GROUPS,
    DRT_INDIRECT_TASKS,
    DRT_INDIRECT_LAYOUTS
} DrtIndirectLayout;

#define DRT_MAX_INDIRECT_WORDS 5

static inline uint32_t drt_indirect_count_words(DrtIndirectLayout layout)
{
    return (const uint8_t[]){4, 5, 3, 2}[layout];
}

typedef struct {
    uint32_t event; /* its index in the submit's tree */
    uint32_t layout;
    uint32_t executed; /* how many draws or dispatches */
    uint32_t listed;   /* of which this many follow */
} DrtIndirectCommand;
